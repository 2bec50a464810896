"""List documents, read their records, and delete them."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from fastapi import APIRouter

from pagemill.pipeline.jobs import deleting
from pagemill.pipeline.store import listings
from pagemill.pipeline.types.direction import Direction, signed_amount
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import NotFoundError
from pagemill.pipeline.types.record import Frozen, Issue, Record, RecordStatus
from pagemill.serve.access import Admin, Caller, Reader
from pagemill.serve.routes.parameters import Limit, Offset

router = APIRouter(tags=["documents"])
_ABANDONED = Issue(code="job_stopped", message="Its job stopped before it was read. Run that again, or upload it anew.")


class Listed(Frozen):
    """Where `newest_version` is not `version`, it is still being read or could not be."""

    document_id: str
    version: int
    name: str
    status: RecordStatus
    kind: str | None
    page_count: int
    first_page: int
    parent_id: str | None
    amount: float | None
    currency: str | None
    direction: Direction | None
    received_at: datetime
    newest_version: int
    newest_status: RecordStatus


class History(Frozen):
    revisions: list[Record]
    decisions: list[dict[str, Any]]


def _listed(caller: Caller, rows: list[listings.DocumentRow]) -> list[Listed]:
    newest = listings.newest_versions(caller, rows)
    return [
        Listed(
            **row._replace(amount=signed_amount(row.amount, row.direction))._asdict(),
            newest_version=newest[row.document_id].version,
            newest_status=newest[row.document_id].status,
        )
        for row in rows
    ]


@router.get("/documents")
def list_documents(
    caller: Reader, status: RecordStatus | None = None, limit: Limit = 100, offset: Offset = 0
) -> list[Listed]:
    """The newest first."""
    return _listed(caller, listings.latest_documents(caller, status, limit, offset))


@router.get("/documents/{document_id}/versions")
def list_versions(caller: Reader, document_id: str) -> list[Listed]:
    """The newest first."""
    return _listed(caller, listings.versions_of(caller, caller.version(document_id).document_id))


@router.get("/documents/{document_id}/attachments")
def list_attachments(caller: Reader, document_id: str) -> list[Record]:
    """The records of its exhibits and amendments."""
    return list(caller.linked_to(caller.version(document_id).document_id))


@router.get("/documents/{document_id}")
def get_latest_record(caller: Reader, document_id: str) -> Record:
    """The record of the newest version that is not broken."""
    return _record(caller, caller.version(document_id))


@router.get("/documents/{document_id}/extractions/{version}")
def get_record(caller: Reader, document_id: str, version: int) -> Record:
    """The record. Its status is `processing` until it exists."""
    return _record(caller, caller.version(document_id, version))


def _record(caller: Caller, document: Document) -> Record:
    with suppress(NotFoundError):
        return caller.record(document)
    identity = {name: getattr(document, name) for name in ("document_id", "version", "name", "sha256")}
    if listings.is_abandoned(caller, document.key):
        return Record(**identity, revision=0, schema="none", status="failed", issues=[_ABANDONED])
    return Record(**identity, revision=0, schema="none", status="processing")


@router.get("/documents/{document_id}/history")
def get_history(caller: Reader, document_id: str) -> History:
    """Every revision of every version, and every decision."""
    revisions = [
        record
        for document in caller.versions(caller.version(document_id).document_id)
        for record in caller.revisions(document)
    ]
    with caller.reading() as tx:
        return History(revisions=revisions, decisions=list(tx.reviews.decisions(caller.tenant, document_id)))


@router.delete("/documents/{document_id}", status_code=204)
def delete_document(caller: Admin, document_id: str) -> None:
    """Delete every version for good: originals, pages, records and search entries."""
    deleting.delete(caller, document_id)
