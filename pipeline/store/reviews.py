"""The log of reviewers' decisions, and the lessons drawn from them."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from pagemill.pipeline.store.review_queue import Claims, Drafts, ReviewQueue
from pagemill.pipeline.store.tables import decisions, lessons, records
from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.record import Record

UNDO = "undo"
_EXPORTED = [column for column in decisions.c if column.name not in ("request_id", "edits")]


class DecisionEntry(NamedTuple):
    """`changes` has, for each field that the reviewer dealt with, its value before and after.

    `edits` are as the reviewer typed them, so that an undo can hand them back.
    """

    tenant: str
    document_id: str
    version: int
    revision: int
    by: str
    at: datetime
    decision: str
    schema: str
    changes: dict[str, Any] = {}
    corrected: bool = False
    was_audit: bool = False
    seconds: float | None = None
    vendor: str | None = None
    request_id: str | None = None
    edits: dict[str, Any] | None = None


class Revision(NamedTuple):
    """The record lacks its sources and links. Jobs leave one alone that `is_reviewed`."""

    record: Record
    is_reviewed: bool


class Reviews:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.queue = ReviewQueue(connection)
        self.claims = Claims(connection)
        self.drafts = Drafts(connection)

    def add_decision(self, decision: DecisionEntry) -> None:
        self._connection.execute(decisions.insert(), decision._asdict())

    def decisions(self, tenant: str, document_id: str | None = None) -> Iterator[dict[str, Any]]:
        """Oldest first, as they are exported."""
        query = select(*_EXPORTED).filter_by(tenant=tenant).order_by(decisions.c.id)
        if document_id is not None:
            query = query.filter_by(document_id=document_id)
        return (row._asdict() for row in self._connection.execute(query))

    def has_request(self, document: DocumentKey, request_id: str) -> bool:
        query = select(decisions.c.id).filter_by(**document._asdict(), request_id=request_id)
        return self._connection.scalar(query) is not None

    def last_decision(self, document: DocumentKey) -> DecisionEntry | None:
        """Of those that still stand."""
        query = select(*decisions.c[*DecisionEntry._fields]).filter_by(**document._asdict(), undone=False)
        query = query.where(decisions.c.decision != UNDO).order_by(decisions.c.id.desc())
        row = self._connection.execute(query.limit(1)).first()
        return DecisionEntry._make(row) if row else None

    def mark_undone(self, document: DocumentKey, revision: int) -> None:
        self._connection.execute(
            decisions.update().filter_by(**document._asdict(), revision=revision).values(undone=True)
        )

    def revision(self, document: DocumentKey, number: int) -> Revision | None:
        query = select(records.c.body, records.c.reviewed).filter_by(**document._asdict(), revision=number)
        row = self._connection.execute(query).first()
        if row is None:
            return None
        return Revision(Record.model_validate_json(row.body).model_copy(update={"revision": number}), row.reviewed)

    def replace_lessons(self, tenant: str, document_id: str, learnt: Sequence[Any]) -> None:
        """Each is kept as JSON."""
        self._connection.execute(lessons.delete().filter_by(document_id=document_id))
        rows = [{"tenant": tenant, "document_id": document_id, "lesson": lesson} for lesson in learnt]
        if rows:
            self._connection.execute(lessons.insert(), rows)

    def newest_lessons(self, tenant: str, limit: int) -> list[Any]:
        """Oldest first."""
        newest = select(lessons.c.lesson).filter_by(tenant=tenant).order_by(lessons.c.id.desc()).limit(limit)
        return list(reversed(self._connection.scalars(newest).all()))
