"""The history for a batch of new records, each of which sees those before it. It implements `types.history.History`.

Its answers are those of `StoredHistory`, but most cost no query: `prepare` looks up the duplicate keys and each
vendor's last layout for the whole batch at once.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any

from sqlalchemy import Connection, false, select, true

from pagemill.pipeline.store.entries import RecordEntry
from pagemill.pipeline.store.history import StoredHistory
from pagemill.pipeline.store.scratch import ScratchHistory
from pagemill.pipeline.store.sql import as_table
from pagemill.pipeline.store.tables import documents
from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.history import History, PastRecord, Related
from pagemill.pipeline.types.orders import Order


class _Questions(ScratchHistory):
    """An empty history that notes what it is asked."""

    def __init__(self) -> None:
        super().__init__({}, datetime.now(UTC))
        self.duplicate_keys: set[str] = set()
        self.amounts: set[float] = set()
        self.vendors: set[str] = set()

    def with_key(self, type_name: str, duplicate_key: str) -> list[PastRecord]:
        self.duplicate_keys.add(duplicate_key)
        return []

    def bills(self, amount: float, keys: Sequence[str] | None = None) -> list[PastRecord]:
        self.amounts.add(amount)
        self.duplicate_keys.update(keys or ())
        return []

    def accepted_layouts(self, vendor: str) -> Iterator[str]:
        self.vendors.add(vendor)
        return iter(())


class BatchHistory:
    def __init__(self, connection: Connection, tenant: str) -> None:
        self.memo: dict[Hashable, Any] = {}
        self._connection = connection
        self._of_tenant = documents.c.tenant == tenant
        stored = StoredHistory(connection, tenant, document_id="", with_duplicates=False)
        self._stored = stored
        # Not through `self`: that reference cycle would keep the whole batch in the driver's memory.
        self._stored_layouts = cache(lambda vendor: list(stored.accepted_layouts(vendor)))
        self._unsaved = ScratchHistory({}, datetime.now(UTC))
        self._asked_keys: set[str] = set()
        self._unused_keys: set[str] = set()
        self._with_asked_keys: dict[float | None, list[PastRecord]] = defaultdict(list)  # payable bills, by amount
        self._plain_amounts: set[float] = set()  # every stored bill of these is payable, and has a duplicate key
        self._last_layouts: dict[str, str | None] = {}

    def prepare(self, rehearse: Callable[[History], object]) -> None:
        """`rehearse` is to ask the history that it is given all that this one will be asked."""
        asked = _Questions()
        rehearse(asked)
        self._unused_keys = self._unused(asked.duplicate_keys)
        self._asked_keys = asked.duplicate_keys
        for bill in self._stored.payable_bills(asked.duplicate_keys - self._unused_keys):
            self._with_asked_keys[bill.facets.amount].append(bill)
        self._plain_amounts = self._plain(asked.amounts)
        self._last_layouts = self._last_layout_of_each(asked.vendors)

    def add(self, entry: RecordEntry, duplicate_of: str | None) -> None:
        self._unsaved.add(entry, duplicate_of)

    def known_as(self, key: str) -> list[Related]:
        return self._stored.known_as(key) + self._unsaved.known_as(key)

    def listed_orders(self, key: str) -> list[Order] | None:
        return self._stored.listed_orders(key)

    def with_key(self, type_name: str, duplicate_key: str) -> list[PastRecord]:
        stored = [] if duplicate_key in self._unused_keys else self._stored.with_key(type_name, duplicate_key)
        return stored + self._unsaved.with_key(type_name, duplicate_key)

    def bills(self, amount: float, keys: Sequence[str] | None = None) -> list[PastRecord]:
        if keys is not None and amount in self._plain_amounts and self._asked_keys.issuperset(keys):
            stored = [bill for bill in self._with_asked_keys[amount] if bill.facets.duplicate_key in keys]
        else:
            stored = self._stored.bills(amount, keys)
        return stored + self._unsaved.bills(amount, keys)

    def bills_of_day(self, amount: float, day: str | None) -> list[PastRecord]:
        return self._stored.bills_of_day(amount, day) + self._unsaved.bills_of_day(amount, day)

    def page_texts(self, document: DocumentKey) -> dict[int, str]:
        return self._unsaved.page_texts(document) or self._stored.page_texts(document)

    def accepted_layouts(self, vendor: str) -> Iterator[str]:
        yield from self._unsaved.accepted_layouts(vendor)
        if vendor not in self._last_layouts:
            yield from self._stored_layouts(vendor)
        elif last := self._last_layouts[vendor]:
            yield last
            others = list(self._stored_layouts(vendor))
            if last in others:
                others.remove(last)
            yield from others

    def _unused(self, keys: set[str]) -> set[str]:
        if not keys:
            return set()
        asked = as_table(self._connection, documents.c.duplicate_key, keys)
        users = select(documents.c.version).where(documents.c.duplicate_key == asked.c.value, self._of_tenant)
        return keys - set(self._connection.scalars(select(asked.c.value).where(_any(users))))

    def _plain(self, amounts: set[float]) -> set[float]:
        if not amounts:
            return set()
        asked = as_table(self._connection, documents.c.amount, amounts)
        bills = select(documents.c.version).where(documents.c.amount == asked.c.value, self._of_tenant)
        unpayable = bills.where(documents.c.looks_unpayable == true())
        keyless = bills.where(documents.c.looks_unpayable == false(), documents.c.duplicate_key.is_(None))
        plain = select(asked.c.value).where(~_any(unpayable), ~_any(keyless))
        return amounts & set(self._connection.scalars(plain))

    def _last_layout_of_each(self, vendors: set[str]) -> dict[str, str | None]:
        if not vendors:
            return {}
        asked = as_table(self._connection, documents.c.vendor, vendors)
        last = (
            select(documents.c.layout)
            .where(documents.c.vendor == asked.c.value, self._of_tenant, documents.c.layout.is_not(None))
            .where(documents.c.status == "accepted", documents.c.latest)
            .order_by(documents.c.reviewed.desc(), documents.c.received_at.desc())
            .limit(1)
        )
        return dict(self._connection.execute(select(asked.c.value, last.scalar_subquery())).all())


def _any(rows: Any) -> Any:
    """One look into an index for each value. PostgreSQL may plan an EXISTS as a scan of the whole table."""
    return rows.limit(1).scalar_subquery().is_not(None)
