"""Lists of a tenant's documents for people to look through. They come from the catalog's columns, not from records."""

from datetime import date, datetime
from typing import Any, NamedTuple

from sqlalchemy import case, func, select

from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.tables import documents
from pagemill.pipeline.types.direction import Direction
from pagemill.pipeline.types.record import RecordStatus

BANDS = ("urgent", "normal", "audit", "parked")  # of the review queue, in its order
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


class Urgent(NamedTuple):
    """What puts a record in the top band, and since when one must have waited there to be late."""

    min_amount: float
    first_deadline: date
    last_deadline: date
    late_before: datetime


class ReviewRow(NamedTuple):
    document_id: str
    version: int
    revision: int
    name: str
    kind: str
    amount: float | None
    currency: str | None
    direction: Direction | None
    deadline: str | None
    published_at: datetime
    band: str


class ReviewRows(NamedTuple):
    """`total` and `late` count the whole queue."""

    rows: list[ReviewRow]
    total: int
    late: int


def latest_documents(catalog: Catalog, status: RecordStatus | None, limit: int, offset: int) -> list[DocumentRow]:
    conditions: list[Any] = [documents.c.latest]
    if status:
        conditions.append(status == _STATUS)
    return _newest_first(catalog, *conditions, limit=limit, offset=offset)


def versions_of(catalog: Catalog, document_id: str) -> list[DocumentRow]:
    return _newest_first(catalog, documents.c.document_id == document_id)


def awaiting_review(catalog: Catalog, urgent: Urgent, limit: int) -> ReviewRows:
    """By band, and within one by money at stake, whichever way it goes, and then by deadline."""
    column = documents.c
    is_due = column.deadline.between(str(urgent.first_deadline), str(urgent.last_deadline))
    rank = case(
        (column.audit, BANDS.index("audit")),
        (column.reviewed, BANDS.index("parked")),
        ((column.amount >= urgent.min_amount) | is_due, BANDS.index("urgent")),
        else_=BANDS.index("normal"),
    )
    is_waiting = catalog.of_tenant & column.latest & ((column.status == "needs_review") | column.audit)
    is_late = (rank == BANDS.index("urgent")) & (column.published_at < urgent.late_before)
    shown = [_column(name) for name in ReviewRow._fields if name != "band"]
    query = (
        select(*shown, rank.label("band"))
        .where(is_waiting)
        .order_by("band", column.amount.desc().nulls_last(), column.deadline.nulls_last(), column.published_at)
    )
    with catalog.storage.engine.connect() as connection:
        total, late = connection.execute(select(func.count(), func.count().filter(is_late)).where(is_waiting)).one()
        rows = connection.execute(query.limit(limit)).all()
    return ReviewRows([ReviewRow._make(row)._replace(band=BANDS[row.band]) for row in rows], total, late)


def _newest_first(catalog: Catalog, *conditions: Any, limit: int | None = None, offset: int = 0) -> list[DocumentRow]:
    query = select(*map(_column, DocumentRow._fields)).where(catalog.of_tenant, *conditions)
    query = query.order_by(documents.c.received_at.desc(), documents.c.document_id)
    with catalog.storage.engine.connect() as connection:
        return list(map(DocumentRow._make, connection.execute(query.limit(limit).offset(offset))))


def _column(name: str) -> Any:
    return _LABELLED[name] if name in _LABELLED else documents.c[name]
