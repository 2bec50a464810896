"""The records that wait for a reviewer, who is at work on each, and what they have typed so far."""

from collections.abc import Collection
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, Table, case, func, select

from pagemill.pipeline.store.tables import claims, decisions, documents, drafts
from pagemill.pipeline.types.direction import Direction
from pagemill.pipeline.types.document import DocumentKey

BANDS = ("urgent", "normal", "audit", "parked")  # in the queue's order


class Urgent(NamedTuple):
    """What puts a record in the top band, and since when one must have waited there to be late."""

    min_amount: float
    first_deadline: date
    last_deadline: date
    late_before: datetime


class Viewpoint(NamedTuple):
    """Whose queue it is, and the ids of the records that they have passed over."""

    tenant: str
    by: str
    urgent: Urgent
    skipped: Collection[str] = ()


class ReviewRow(NamedTuple):
    document_id: str
    version: int
    revision: int
    name: str
    amount: float | None
    currency: str | None
    direction: Direction | None
    deadline: str | None
    published_at: datetime
    kind: str
    band: str
    claimed_by: str | None
    has_draft: bool


class QueueCounts(NamedTuple):
    total: int
    late: int
    claimed: int
    skipped: int


class ClaimEntry(NamedTuple):
    by: str
    expires_at: datetime


def _of_document(table: Table) -> ColumnElement[bool]:
    return (table.c.document_id == documents.c.document_id) & (table.c.version == documents.c.version)


# Any later revision, such as one for a new issue, takes it out of that band.
_IS_PARKED = (
    select(decisions.c.id)
    .where(_of_document(decisions), decisions.c.revision == documents.c.revision)
    .where(decisions.c.decision.in_(["keep_in_review", "request_attachment"]))
    .exists()
)


class ReviewQueue:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def rows(self, view: Viewpoint, limit: int, offset: int) -> list[ReviewRow]:
        """By band, and within one by money at stake, whichever way it goes, and then by deadline."""
        query = _in_order(_rows(view), view).limit(limit).offset(offset)
        return [ReviewRow._make(row)._replace(band=BANDS[row.band]) for row in self._connection.execute(query)]

    def first_free(self, view: Viewpoint, loaded: Collection[str]) -> DocumentKey | None:
        """One that the reviewer has claimed goes first, so that a reload comes back to it."""
        query = _waiting(view, documents.c.document_id, documents.c.version).where(
            func.coalesce(claims.c.by, view.by) == view.by, documents.c.document_id.not_in([*view.skipped, *loaded])
        )
        row = self._connection.execute(_in_order(query.order_by(claims.c.by.is_(None)), view).limit(1)).first()
        return DocumentKey._make(row) if row else None

    def counts(self, view: Viewpoint) -> QueueCounts:
        is_late = (_band(view.urgent) == BANDS.index("urgent")) & (documents.c.published_at < view.urgent.late_before)
        query = _waiting(
            view,
            func.count(),
            func.count().filter(is_late),
            func.count().filter(claims.c.by != view.by),
            func.count().filter(documents.c.document_id.in_(view.skipped)),
        )
        return QueueCounts._make(self._connection.execute(query).one())


class Claims:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def find(self, document: DocumentKey) -> ClaimEntry | None:
        """None once it has expired."""
        query = select(claims.c.by, claims.c.expires_at).filter_by(**document._asdict())
        row = self._connection.execute(query.where(claims.c.expires_at > datetime.now(UTC))).first()
        return ClaimEntry._make(row) if row else None

    def put(self, document: DocumentKey, claim: ClaimEntry) -> None:
        self._connection.execute(claims.delete().filter_by(**document._asdict()))
        self._connection.execute(claims.insert(), document._asdict() | claim._asdict())

    def release(self, tenant: str, by: str, document_ids: Collection[str]) -> None:
        own = select(documents.c.document_id).where(
            documents.c.tenant == tenant, documents.c.document_id.in_(document_ids)
        )
        self._connection.execute(claims.delete().where(claims.c.by == by, claims.c.document_id.in_(own)))


class Drafts:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def find(self, document: DocumentKey, by: str) -> dict[str, Any] | None:
        return self._connection.scalar(select(drafts.c.body).filter_by(**document._asdict(), by=by))

    def put(self, document: DocumentKey, by: str, body: dict[str, Any]) -> None:
        self.discard(document, by)
        self._connection.execute(drafts.insert(), dict(document._asdict(), by=by, body=body))

    def discard(self, document: DocumentKey, by: str) -> None:
        self._connection.execute(drafts.delete().filter_by(**document._asdict(), by=by))


def _band(urgent: Urgent) -> ColumnElement[int]:
    is_due = documents.c.deadline.between(str(urgent.first_deadline), str(urgent.last_deadline))
    return case(
        (documents.c.audit, BANDS.index("audit")),
        (documents.c.reviewed & _IS_PARKED, BANDS.index("parked")),
        ((documents.c.amount >= urgent.min_amount) | is_due, BANDS.index("urgent")),
        else_=BANDS.index("normal"),
    )


def _waiting(view: Viewpoint, *columns: Any) -> Select[*tuple[Any, ...]]:
    with_claims = documents.outerjoin(claims, _of_document(claims) & (claims.c.expires_at > datetime.now(UTC)))
    is_waiting = documents.c.latest & ((documents.c.status == "needs_review") | documents.c.audit)
    return select(*columns).select_from(with_claims).where(documents.c.tenant == view.tenant, is_waiting)


def _rows(view: Viewpoint) -> Select[*tuple[Any, ...]]:
    worked_out = {
        "kind": documents.c.schema,
        "band": _band(view.urgent).label("band"),
        "claimed_by": claims.c.by,
        "has_draft": select(drafts.c.by).where(_of_document(drafts), drafts.c.by == view.by).exists(),
    }
    columns = dict(documents.c.items()) | worked_out
    return _waiting(view, *(columns[name] for name in ReviewRow._fields))


def _in_order(query: Select[*tuple[Any, ...]], view: Viewpoint) -> Select[*tuple[Any, ...]]:
    column = documents.c
    by_stake = column.amount.desc().nulls_last(), column.deadline.nulls_last()
    return query.order_by(_band(view.urgent), *by_stake, column.published_at, column.document_id)
