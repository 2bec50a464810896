"""Take an upload in. Once this returns, its bytes and its place in the queue are durable."""

import json
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, BinaryIO, NamedTuple
from urllib.parse import quote

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, StringConstraints
from sqlalchemy import Connection, select

from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.intake import s3
from pagemill.pipeline.intake.inputs import local_path, name_in, opened
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import writing
from pagemill.pipeline.store.entries import Input
from pagemill.pipeline.store.ledger import Ledger
from pagemill.pipeline.store.queue import Queue
from pagemill.pipeline.store.tables import requests
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import PagemillError, UsageError
from pagemill.pipeline.types.record import Frozen, Link, Relation
from pagemill.serve.service import Service

Short = Annotated[str, StringConstraints(max_length=1024, pattern=r"^[^\x00]*$")]


def _ids(given: Any) -> Any:
    return (
        given
        if not isinstance(given, str)
        else json.loads(given)
        if given.startswith("[")
        else given.replace(",", " ").split()
    )


class Upload(BaseModel):
    """Send `file` or `upload_reference`. `attachments` are ids of stored documents or, in a form, more files."""

    model_config = ConfigDict(extra="forbid")

    upload_reference: Short | None = None
    request_id: Short | None = None
    document_family: Short = "auto"
    amends: Short | None = None
    attached_to: Short | None = None
    attachments: Annotated[list[Short], BeforeValidator(_ids), Field(max_length=100)] = []
    metadata: Annotated[
        dict[str, JsonValue], BeforeValidator(lambda one: json.loads(one) if isinstance(one, str) else one)
    ] = {}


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
    tenant, limit, job_id = catalog.tenant, service.settings.limits.file_bytes, service.dispatcher.job_id
    schema, former = service.schema(upload.document_family), version_of and catalog.version(version_of)
    if bool(file) == bool(upload.upload_reference):
        raise UsageError("bad_upload", "Send either a `file` or an `upload_reference`.")
    if former and former.parent_id:
        raise UsageError("is_a_part", f"It is part of a file. Send a new version of {former.parent_id}.")
    with catalog.engine.connect() as connection:
        if answer := _first_answer(connection, tenant, upload.request_id):
            return answer
        _check_room(connection, service, tenant)
    named: dict[Relation, str | None] = {"amends": upload.amends, "attached_to": upload.attached_to}
    links = [
        Link(relation=relation, document_id=catalog.version(target).document_id)
        for relation, target in named.items()
        if target
    ]
    stored = [catalog.version(document_id) for document_id in upload.attachments]
    file = file or _referenced(service, tenant, upload.upload_reference or "")
    kept, *others = (
        service.storage.files.keep_original(tenant, name_in(sent.uri), sent.opened, limit) for sent in (file, *attached)
    )

    with writing(catalog.engine) as connection:
        if answer := _first_answer(connection, tenant, upload.request_id):
            return answer
        ledger, queue = Ledger(connection), Queue(connection)

        def arrive(document: Document, uri: str, wanted: Schema, own_links: list[Link]) -> None:
            ledger.note_arrival(document, uri, upload.metadata)
            for link in own_links:
                ledger.link(document, link)
            given = Input(0, job_id, uri, tenant, queue.schema_key(wanted), document, upload.metadata, tuple(own_links))
            queue.add([(given, uuid.uuid4().hex)])

        document = (
            _next_version(ledger, tenant, version_of, kept) if version_of else ledger.register(kept, tenant).document
        )
        belongs = Link(relation="attached_to", document_id=document.document_id)
        for other in stored:
            ledger.link(other, belongs)
        for sent, other in zip(attached, others, strict=True):
            arrive(ledger.register(other, tenant).document, sent.uri, named_schema("none"), [belongs])
        arrive(document, file.uri, schema, links)
        answer = Accepted(document_id=document.document_id, version=document.version)
        if upload.request_id:
            connection.execute(requests.insert(), dict(answer) | {"tenant": tenant, "request_id": upload.request_id})
    service.dispatcher.wake()
    return answer


def _first_answer(connection: Connection, tenant: str, request_id: str | None) -> Accepted | None:
    row = request_id and connection.execute(select(requests).filter_by(tenant=tenant, request_id=request_id)).first()
    return Accepted(**row._asdict()) if row else None


def _check_room(connection: Connection, service: Service, tenant: str) -> None:
    if Queue(connection).count(service.dispatcher.job_id, tenant=tenant) >= service.settings.service.queue:
        raise PagemillError("queue_full", "Too many of your uploads are waiting. Send it again later.")


def _next_version(ledger: Ledger, tenant: str, document_id: str, kept: Document) -> Document:
    latest = ledger.latest(document_id)
    if latest is None:
        raise UsageError("no_document", "The document has been deleted.")
    if latest.document.file_key == kept.file_key:
        return latest.document
    return ledger.add(kept._replace(document_id=document_id, version=latest.document.version + 1), tenant).document


def _referenced(service: Service, tenant: str, reference: str) -> Sent:
    """Links are followed before the place is judged. The store is never allowed: it holds other tenants' files."""

    def resolved(place: str) -> str:
        return place.rstrip("/") if s3.is_uri(place) else (local_path(place) or Path(place)).resolve().as_uri()

    uri = resolved(reference)
    is_allowed = any(uri.startswith(f"{resolved(place)}/") for place in service.settings.tenant(tenant).upload_from)
    if not is_allowed or uri.startswith(f"{resolved(service.site.store)}/") or ".." in uri.split("/") or "?" in uri:
        raise PagemillError("forbidden", "That reference is outside the places that this tenant may upload from.")
    return Sent(uri, partial(opened, uri, service.settings.limits.file_bytes))
