"""The outbox: a row for each record that is to be posted. It outlives the record, so that nothing is booked twice."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from pagemill.pipeline.store.sql import insert_missing
from pagemill.pipeline.store.tables import IS_ACCEPTED_BILL, IS_LISTED, documents, outbox

PENDING = "pending"
UNKNOWN = "unknown"  # it was sent, and no answer says whether it was booked
BOOKED = "booked"
REFUSED = "refused"
ALREADY_BOOKED = "already_booked"  # as another document
IS_SENT = outbox.c.state.in_([UNKNOWN, BOOKED])


class OutboxEntry(NamedTuple):
    """`identity` is a hash of the debt, and `digest` of the values that were last sent.

    `key` is the first idempotency key, which has had `renewals` since. The current one first went with `body_hash`.
    """

    key: str
    tenant: str
    document_id: str
    identity: str
    state: str = PENDING
    attempts: int = 0
    tried_at: datetime | None = None
    digest: str | None = None
    answer: str | None = None
    renewals: int = 0
    body_hash: str | None = None


class Outbox:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, entries: Sequence[OutboxEntry]) -> None:
        """One whose key is already there is passed over."""
        insert_missing(self._connection, outbox, [entry._asdict() for entry in entries])

    def entries(self, tenant: str, states: Sequence[str] | None = None) -> list[OutboxEntry]:
        """One that was never sent drops out when its record is no longer accepted."""
        accepted = select(documents.c.version).where(
            documents.c.document_id == outbox.c.document_id, IS_LISTED, IS_ACCEPTED_BILL
        )
        conditions: list[Any] = [IS_SENT | accepted.exists()]
        if states is not None:
            conditions.append(outbox.c.state.in_(states))
        return self._select(tenant, *conditions)

    def sent(self, tenant: str, identity: str, document_ids: Sequence[str]) -> list[OutboxEntry]:
        """Those with this identity, and those of these documents."""
        return self._select(tenant, IS_SENT, (outbox.c.identity == identity) | outbox.c.document_id.in_(document_ids))

    def unstage(self, document_id: str) -> None:
        """A sender that has already read its record then finds its entry gone, and does not post what is outdated."""
        self._connection.execute(outbox.delete().filter_by(document_id=document_id, state=PENDING, attempts=0))

    def set_answer(self, key: str, state: str, answer: str) -> None:
        self._connection.execute(outbox.update().filter_by(key=key).values(state=state, answer=answer))

    def compare_and_set(self, old: OutboxEntry, new: OutboxEntry) -> bool:
        """False if another sender has changed the entry since it was read."""
        unchanged = outbox.update().filter_by(key=old.key, state=old.state, attempts=old.attempts)
        return bool(self._connection.execute(unchanged.values(new._asdict())).rowcount)

    def _select(self, tenant: str, *conditions: Any) -> list[OutboxEntry]:
        query = select(*outbox.c[*OutboxEntry._fields]).where(outbox.c.tenant == tenant, *conditions)
        return list(map(OutboxEntry._make, self._connection.execute(query)))
