"""Take an upload in. Once this returns, its bytes and its place in the queue are durable."""

import json
import logging
import os
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, BinaryIO, NamedTuple
from urllib.parse import quote

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, StringConstraints

from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.intake import s3
from pagemill.pipeline.intake.inputs import local_path, name_in, opened
from pagemill.pipeline.jobs.freshness import PAGES_ONLY
from pagemill.pipeline.jobs.schemas import save_schema
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.entries import Input
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import PagemillError, UsageError
from pagemill.pipeline.types.record import Frozen, Link, Relation
from pagemill.serve.service import Service

log = logging.getLogger(__name__)
OUTAGE_SECONDS = 5  # an upload that waited as long as a job does would hold one of the API's threads
Short = Annotated[str, StringConstraints(max_length=1024, pattern=r"^[^\x00]*$")]


def _ids(sent: Any) -> Any:
    if not isinstance(sent, str):
        return sent
    return json.loads(sent) if sent.startswith("[") else sent.replace(",", " ").split()


def _parsed_json(sent: Any) -> Any:
    return json.loads(sent) if isinstance(sent, str) else sent


class Upload(BaseModel):
    """Send `file` or `upload_reference`. `attachments` are ids of stored documents or, in a form, more files."""

    model_config = ConfigDict(extra="forbid")

    upload_reference: Short | None = None
    request_id: Short | None = None
    document_family: Short = "auto"
    amends: Short | None = None
    attached_to: Short | None = None
    attachments: Annotated[list[Short], BeforeValidator(_ids), Field(max_length=100)] = []
    metadata: Annotated[dict[str, JsonValue], BeforeValidator(_parsed_json)] = {}


class Sent(NamedTuple):
    uri: str
    opened: Callable[[], BinaryIO]

    @classmethod
    def of(cls, name: str | None, file: BinaryIO) -> "Sent":
        def rewound() -> BinaryIO:
            file.seek(0)
            return open(file.fileno(), "rb", closefd=False)

        file.fileno()  # moves it to disk, if it was small enough for memory
        base = (name or "").replace("\\", "/").rpartition("/")[2][-255:] or "upload"
        return cls(f"upload://{uuid.uuid4().hex}/{quote(base, errors='replace')}", rewound)


class Accepted(Frozen):
    document_id: str
    version: int


def accept(
    service: Service,
    catalog: Catalog,
    upload: Upload,
    file: Sent | None,
    attached: Sequence[Sent],
    version_of: str | None = None,
) -> Accepted:
    tenant = catalog.tenant
    job_id = service.dispatcher.job_id
    schema = service.schema(upload.document_family)
    former = catalog.version(version_of) if version_of else None
    if bool(file) == bool(upload.upload_reference):
        raise UsageError("bad_upload", "Send either a `file` or an `upload_reference`.")
    if former and former.parent_id:
        raise UsageError("is_a_part", f"It is part of a file. Send a new version of {former.parent_id}.")
    with catalog.reading() as tx:
        if answer := _first_answer(tx, tenant, upload.request_id):
            return answer
        _check_room(tx, service, tenant)
    named: dict[Relation, str | None] = {"amends": upload.amends, "attached_to": upload.attached_to}
    links = [
        Link(relation=relation, document_id=catalog.version(target).document_id)
        for relation, target in named.items()
        if target
    ]
    stored = [catalog.version(document_id) for document_id in upload.attachments]
    file = file or _referenced(service, tenant, upload.upload_reference or "")
    kept = _keep(service, tenant, file)
    kept_attachments = [_keep(service, tenant, sent) for sent in attached]

    with catalog.transaction() as tx:
        if answer := _first_answer(tx, tenant, upload.request_id):
            return answer
        for sent, document in [(file, kept), *zip(attached, kept_attachments, strict=True)]:
            if not _files(service).has_original(document):  # the same bytes have just been deleted as a document
                _keep(service, tenant, sent)

        def enqueue(document: Document, uri: str, wanted: Schema, own_links: list[Link]) -> None:
            tx.documents.add_arrival(document, uri, upload.metadata)
            for link in own_links:
                tx.documents.add_link(document, link)
            job_input = Input(job_id, uri, tenant, save_schema(tx, wanted), document, upload.metadata, tuple(own_links))
            tx.queue.add([(job_input, uuid.uuid4().hex)])

        if version_of:
            document = _next_version(tx, tenant, version_of, kept)
        else:
            document = tx.documents.get_or_add(kept, tenant).document
        belongs = Link(relation="attached_to", document_id=document.document_id)
        for attachment in stored:
            tx.documents.add_link(attachment, belongs)
        for sent, attachment in zip(attached, kept_attachments, strict=True):
            enqueue(tx.documents.get_or_add(attachment, tenant).document, sent.uri, named_schema(PAGES_ONLY), [belongs])
        enqueue(document, file.uri, schema, links)
        if upload.request_id:
            tx.queue.add_request(tenant, upload.request_id, document.key)
    service.dispatcher.wake()
    log.info("Queued version %d of document %s", document.version, document.document_id)
    return Accepted(document_id=document.document_id, version=document.version)


def _files(service: Service) -> Files:
    return Files(service.config.store, min(service.settings.limits.outage_seconds, OUTAGE_SECONDS))


def _keep(service: Service, tenant: str, sent: Sent) -> Document:
    max_bytes = service.settings.limits.file_bytes
    return _files(service).keep_original(tenant, name_in(sent.uri), sent.opened, max_bytes).document


def _first_answer(tx: Transaction, tenant: str, request_id: str | None) -> Accepted | None:
    key = tx.queue.find_request(tenant, request_id) if request_id else None
    return Accepted(document_id=key.document_id, version=key.version) if key else None


def _check_room(tx: Transaction, service: Service, tenant: str) -> None:
    if tx.queue.count_waiting(service.dispatcher.job_id, tenant=tenant) >= service.settings.service.queue:
        raise PagemillError("queue_full", "Too many of your uploads are waiting. Send it again later.")


def _next_version(tx: Transaction, tenant: str, document_id: str, kept: Document) -> Document:
    latest = tx.documents.latest(document_id)
    if latest is None:
        raise UsageError("no_document", "The document has been deleted.")
    if latest.document.file_key == kept.file_key:
        return latest.document
    successor = kept._replace(document_id=document_id, version=latest.document.version + 1)
    return tx.documents.add(successor, tenant).document


def _referenced(service: Service, tenant: str, reference: str) -> Sent:
    """Links are followed before the place is judged. The store is never allowed: it holds other tenants' files."""

    def resolved(place: str) -> str:
        return place.rstrip("/") if s3.is_uri(place) else Path(os.path.realpath(local_path(place) or place)).as_uri()

    uri = resolved(reference)
    is_allowed = any(uri.startswith(f"{resolved(place)}/") for place in service.settings.tenant(tenant).upload_from)
    is_in_store = uri.startswith(f"{resolved(service.config.store)}/")
    # Links that come after a loop of links have not been followed.
    may_lead_elsewhere = resolved(uri) != uri or ".." in uri.split("/") or "?" in uri
    if not is_allowed or is_in_store or may_lead_elsewhere:
        raise PagemillError("forbidden", "That reference is outside the places that this tenant may upload from.")
    return Sent(uri, partial(opened, uri, service.settings.limits.file_bytes))
