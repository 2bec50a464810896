"""The log of reviewers' decisions, and the lessons drawn from them."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from pagemill.pipeline.store.tables import decisions, lessons


class DecisionEntry(NamedTuple):
    """`changes` has, for each field that the reviewer dealt with, its value before and after."""

    tenant: str
    document_id: str
    version: int
    revision: int
    by: str
    at: datetime
    decision: str
    changes: dict[str, Any]
    corrected: bool
    schema: str
    was_audit: bool
    seconds: float | None
    vendor: str | None


class Reviews:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add_decision(self, decision: DecisionEntry) -> None:
        self._connection.execute(decisions.insert(), decision._asdict())

    def decisions(self, tenant: str, document_id: str | None = None) -> Iterator[dict[str, Any]]:
        """Oldest first, as they are exported."""
        query = select(decisions).filter_by(tenant=tenant).order_by(decisions.c.id)
        if document_id is not None:
            query = query.filter_by(document_id=document_id)
        return (row._asdict() for row in self._connection.execute(query))

    def add_lessons(self, tenant: str, document_id: str, learnt: Sequence[Any]) -> None:
        """Each is kept as JSON."""
        rows = [{"tenant": tenant, "document_id": document_id, "lesson": lesson} for lesson in learnt]
        if rows:
            self._connection.execute(lessons.insert(), rows)

    def newest_lessons(self, tenant: str, limit: int) -> list[Any]:
        """Oldest first."""
        newest = select(lessons.c.lesson).filter_by(tenant=tenant).order_by(lessons.c.id.desc()).limit(limit)
        return list(reversed(self._connection.scalars(newest).all()))
