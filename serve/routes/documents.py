"""Upload documents, and read their records, pages and pictures."""

import io
import json
from contextlib import closing, suppress
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from pagemill.pipeline.export.pdf.exporter import PdfExporter
from pagemill.pipeline.export.rows import page_row
from pagemill.pipeline.jobs import deleting
from pagemill.pipeline.store import listings
from pagemill.pipeline.types.direction import Direction, signed_amount
from pagemill.pipeline.types.document import Document, ReadDocument
from pagemill.pipeline.types.errors import NotFoundError, UsageError
from pagemill.pipeline.types.page import Box
from pagemill.pipeline.types.record import Frozen, Issue, Record, RecordStatus
from pagemill.serve.access import Admin, Caller, Reader, Submitter
from pagemill.serve.pictures import DPI
from pagemill.serve.uploads import Accepted, Sent, Upload, accept

router = APIRouter(tags=["documents"])
Limit = Annotated[int, Query(ge=1, le=1000)]
_FORM: dict[str, Any] = Upload.model_json_schema()
_FORM["$defs"] = {}
_FORM["properties"]["file"] = {"type": "string", "format": "binary"}
_FORM["properties"]["metadata"] = {"type": "object"}
_UPLOAD: dict[str, Any] = {
    "status_code": 202,
    "responses": {429: {"description": "The queue is full. See Retry-After."}},
    "openapi_extra": {
        "requestBody": {"content": {kind: {"schema": _FORM} for kind in ("multipart/form-data", "application/json")}}
    },
}
_ABANDONED = Issue(code="job_stopped", message="Its job stopped before it was read. Run that again, or upload it anew.")
_BBOX = Query(pattern=r"^-?\d{1,6}(\.\d+)?(,-?\d{1,6}(\.\d+)?){3}$", description="left,top,right,bottom")
_JPEG: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"image/jpeg": {}}}}}
_PDF: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"application/pdf": {}}}}}


class Uploaded(Accepted):
    """With `is_repeat`, these bytes had come before, under this `name`, and no document was added."""

    name: str
    is_repeat: bool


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


async def _upload(caller: Caller, request: Request, version_of: str | None = None, **fixed: str) -> Uploaded:
    """One route takes both a form and JSON, which FastAPI cannot declare."""
    async with request.form(max_files=101) as form:
        sent = [(key, value) for key, value in form.multi_items() if isinstance(value, UploadFile)]
        texts = {key: value for key, value in form.items() if isinstance(value, str) and value}
        ids = [value for value in form.getlist("attachments") if isinstance(value, str)]
        if len(ids) > 1:
            texts["attachments"] = ",".join(ids)
        try:
            is_json = request.headers.get("content-type", "").startswith("application/json")
            content = json.loads(await request.body()) if is_json else texts
            upload = Upload.model_validate(content).model_copy(update=fixed)
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from error
        except ValueError as error:
            raise UsageError("bad_request", "The body is not JSON.") from error
        files = [Sent.of(part.filename, part.file) for key, part in sent if key == "file"]
        attached = [Sent.of(part.filename, part.file) for key, part in sent if key == "attachments"]
        if len(files) > 1 or len(files) + len(attached) < len(sent):
            raise UsageError("bad_upload", "Send one `file`, and any others as `attachments`.")
        accepted = await run_in_threadpool(
            accept, caller.service, caller, upload, next(iter(files), None), attached, version_of
        )
    return await run_in_threadpool(_uploaded, caller, accepted)


def _uploaded(caller: Caller, accepted: Accepted) -> Uploaded:
    document = caller.version(accepted.document_id, accepted.version)
    return Uploaded(**dict(accepted), name=document.name, is_repeat=listings.count_arrivals(caller, document) > 1)


@router.post("/documents", **_UPLOAD)
async def upload(caller: Submitter, request: Request) -> Uploaded:
    """Upload a document. It is durable before the answer, and a repeated `request_id` gets the first answer."""
    return await _upload(caller, request)


@router.post("/documents/{document_id}/versions", **_UPLOAD)
async def upload_version(caller: Submitter, document_id: str, request: Request) -> Uploaded:
    """Upload a new version. The older ones keep their records."""
    await run_in_threadpool(caller.version, document_id)
    return await _upload(caller, request, document_id)


@router.post("/documents/{document_id}/attachments", **_UPLOAD)
async def upload_attachment(caller: Submitter, document_id: str, request: Request) -> Uploaded:
    """Upload an exhibit. The agreement then gets a new revision, which keeps any corrections."""
    await run_in_threadpool(caller.version, document_id)
    return await _upload(caller, request, attached_to=document_id)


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
    caller: Reader,
    status: RecordStatus | None = None,
    limit: Limit = 100,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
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


@router.get("/documents/{document_id}/pages")
def list_pages(
    caller: Reader,
    document_id: str,
    version: int | None = None,
    limit: Limit = 100,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> list[dict[str, Any]]:
    """Pages with their text, blocks, tables and word boxes."""
    document = caller.version(document_id, version)
    return _rows(caller.read(document, document.page_numbers[offset : offset + limit]))


@router.get("/documents/{document_id}/pages/{page}")
def get_page(caller: Reader, document_id: str, page: int, version: int | None = None) -> dict[str, Any]:
    """One page with its text, blocks, tables and word boxes."""
    for row in _rows(caller.read(caller.version(document_id, version), [page])):
        return row
    raise NotFoundError("no_page", "There is no such page, or it has not been read yet.")


def _rows(read: ReadDocument) -> list[dict[str, Any]]:
    return [page_row(read.document, page) for page in read.pages]


def _with_page(caller: Caller, document_id: str, version: int | None, page: int) -> Document:
    document = caller.version(document_id, version)
    if page not in document.page_numbers:
        raise NotFoundError("no_page", "There is no such page.")
    return document


@router.get("/documents/{document_id}/pages/{page}/image", **_JPEG)
def get_image(
    caller: Reader,
    document_id: str,
    page: int,
    version: int | None = None,
    dpi: Annotated[int, Query(ge=18, le=10_000)] = DPI,
    clip: Annotated[str | None, _BBOX] = None,
) -> Response:
    """The page, or the part of it in `clip`, as a picture of at most 16 million pixels."""
    document = _with_page(caller, document_id, version, page)
    picture = caller.service.pictures.page(caller, document, page, dpi, _box(clip) if clip else None)
    return Response(picture, media_type="image/jpeg")


def _box(bbox: str) -> Box:
    left, top, right, bottom = (max(0.0, float(edge)) for edge in bbox.split(","))
    return left, top, right, bottom


@router.get("/documents/{document_id}/pages/{page}/crop", **_JPEG)
def get_crop(
    caller: Reader,
    document_id: str,
    page: int,
    bbox: Annotated[str, _BBOX],
    version: int | None = None,
) -> Response:
    """A piece of evidence, marked, with what stands around it."""
    picture = caller.service.pictures.crop(caller, _with_page(caller, document_id, version, page), page, _box(bbox))
    return Response(picture, media_type="image/jpeg")


@router.get("/documents/{document_id}/pdf", **_PDF)
def get_pdf(caller: Reader, document_id: str, version: int | None = None) -> Response:
    """The original as a PDF with a text layer. The record's coverage says which pages have none."""
    document = caller.version(document_id, version)
    content = io.BytesIO()
    with closing(PdfExporter(caller, caller.service.settings)) as exporter:
        exporter.write(document, content)
    return Response(content.getbuffer(), media_type="application/pdf")


@router.delete("/documents/{document_id}", status_code=204)
def delete_document(caller: Admin, document_id: str) -> None:
    """Delete every version for good: originals, pages, records and search entries."""
    deleting.delete(caller, document_id)
