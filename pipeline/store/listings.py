"""Lists of a tenant's documents for people to look through. They come from the catalog's columns, not from records."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import func, select

from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.tables import documents
from pagemill.pipeline.types.direction import Direction
from pagemill.pipeline.types.record import RecordStatus

_STATUS = func.coalesce(documents.c.status, "processing")
_LABELLED = {"status": _STATUS.label("status"), "kind": documents.c.schema.label("kind")}


class DocumentRow(NamedTuple):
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


def latest_documents(catalog: Catalog, status: RecordStatus | None, limit: int, offset: int) -> list[DocumentRow]:
    conditions: list[Any] = [documents.c.latest]
    if status:
        conditions.append(status == _STATUS)
    return _newest_first(catalog, *conditions, limit=limit, offset=offset)


def versions_of(catalog: Catalog, document_id: str) -> list[DocumentRow]:
    return _newest_first(catalog, documents.c.document_id == document_id)


def _newest_first(catalog: Catalog, *conditions: Any, limit: int | None = None, offset: int = 0) -> list[DocumentRow]:
    query = select(*map(_column, DocumentRow._fields)).where(catalog.of_tenant, *conditions)
    query = query.order_by(documents.c.received_at.desc(), documents.c.document_id)
    with catalog.storage.engine.connect() as connection:
        return list(map(DocumentRow._make, connection.execute(query.limit(limit).offset(offset))))


def _column(name: str) -> Any:
    return _LABELLED[name] if name in _LABELLED else documents.c[name]
