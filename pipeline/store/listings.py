"""Lists of a tenant's documents for people to look through. They come from the catalog's columns, not from records."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import func, select

from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.tables import arrivals, documents, pages
from pagemill.pipeline.types.direction import Direction
from pagemill.pipeline.types.document import Document, DocumentKey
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
    conditions: list[Any] = [catalog.of_tenant, documents.c.latest]
    if status:
        conditions.append(status == _STATUS)
    return _newest_first(catalog, *conditions, limit=limit, offset=offset)


def versions_of(catalog: Catalog, document_id: str) -> list[DocumentRow]:
    return _newest_first(catalog, catalog.of_tenant_by_id, documents.c.document_id == document_id)


def newest_versions(catalog: Catalog, rows: list[DocumentRow]) -> dict[str, DocumentRow]:
    """Of each of these documents, by its id."""
    is_later = documents.c.document_id.in_([row.document_id for row in rows]) & (documents.c.version > 1)
    versions = sorted([*rows, *_newest_first(catalog, catalog.of_tenant_by_id, is_later)], key=lambda row: row.version)
    return {row.document_id: row for row in versions}


def count_arrivals(catalog: Catalog, document: Document) -> int:
    """How often its bytes have come, since it became a version."""
    query = select(func.count()).where(
        documents.c.document_id == document.document_id,
        documents.c.version == document.version,
        arrivals.c.file_key == documents.c.file_key,
        arrivals.c.received_at >= documents.c.received_at,
    )
    with catalog.storage.engine.connect() as connection:
        return connection.execute(query).scalar_one()


def count_by_route(catalog: Catalog) -> dict[str, int]:
    """The tenant's pages."""
    is_own = pages.c.file_key.in_(select(documents.c.file_key).where(catalog.of_tenant))
    with catalog.storage.engine.connect() as connection:
        return dict(connection.execute(select(pages.c.route, func.count()).where(is_own).group_by(pages.c.route)).all())


def is_abandoned(catalog: Catalog, key: DocumentKey) -> bool:
    """It has no record, and no job will give it one. The job is asked first, since it may finish in between."""
    with catalog.reading() as tx:
        if tx.queue.is_in_progress([key.document_id]):
            return False
    with catalog.storage.engine.connect() as connection:
        return not connection.scalar(select(documents.c.revision).filter_by(**key._asdict()))


def _newest_first(catalog: Catalog, *conditions: Any, limit: int | None = None, offset: int = 0) -> list[DocumentRow]:
    query = select(*map(_column, DocumentRow._fields)).where(*conditions)
    query = query.order_by(documents.c.received_at.desc(), documents.c.document_id)
    with catalog.storage.engine.connect() as connection:
        rows = list(map(DocumentRow._make, connection.execute(query.limit(limit).offset(offset))))
    return [_failed_if_abandoned(catalog, row) for row in rows]


def _failed_if_abandoned(catalog: Catalog, row: DocumentRow) -> DocumentRow:
    if row.status == "processing" and is_abandoned(catalog, DocumentKey(row.document_id, row.version)):
        return row._replace(status="failed")
    return row


def _column(name: str) -> Any:
    return _LABELLED[name] if name in _LABELLED else documents.c[name]
