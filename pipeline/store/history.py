"""A tenant's other records, for a document type to compare a new one with. It implements `types.history.History`."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Any

from sqlalchemy import Boolean, Connection, String, bindparam, false, func, select, true, union

from pagemill.pipeline.store.entries import FIELDS_PAGE
from pagemill.pipeline.store.outbox import BOOKED
from pagemill.pipeline.store.sql import AnyRow
from pagemill.pipeline.store.tables import (
    documents,
    listed_orders,
    outbox,
    passage_text,
    passages,
    record_keys,
    records,
    schemas,
)
from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.facets import Facets
from pagemill.pipeline.types.history import PastRecord, Related
from pagemill.pipeline.types.orders import ORDERS, Order
from pagemill.pipeline.types.record import Record

KEYS_AT_ONCE = 500
LAYOUTS_OF_A_KIND = 100
_IS_OTHER = (
    (documents.c.tenant == bindparam("own_tenant")) & documents.c.latest & (documents.c.document_id != bindparam("own"))
)
_RECORDS = select(*documents.c["document_id", "version", "received_at", *Facets._fields]).where(
    _IS_OTHER,
    documents.c.status != "rejected",
    documents.c.duplicate_of.is_(None) | bindparam("with_duplicates", type_=Boolean),
)
_TYPE_NAME = func.coalesce(schemas.c.definition["extends"].as_string(), documents.c.schema)
_WITH_KEY = _RECORDS.select_from(documents.outerjoin(schemas, schemas.c.key == documents.c.schema_key)).where(
    documents.c.duplicate_key == bindparam("wanted_key"), bindparam("type_name") == _TYPE_NAME
)
_BILLS = _RECORDS.where(documents.c.amount == bindparam("amount"), documents.c.direction.is_not(None))
_BILLS_OF_DAY = _BILLS.where(documents.c.invoice_date.is_not_distinct_from(bindparam("day", type_=String)))
_PAYABLE = _BILLS.where(documents.c.looks_unpayable == false())
# Three looks into an index, so that the cost does not grow with thousands of other bills of one amount.
_BILLS_WITH_KEYS = union(
    _PAYABLE.where(documents.c.duplicate_key.in_(bindparam("keys", expanding=True))),
    _PAYABLE.where(documents.c.duplicate_key.is_(None)),
    _BILLS.where(documents.c.looks_unpayable == true()),
)
_PAYABLE_WITH_KEYS = _RECORDS.where(
    documents.c.duplicate_key.in_(bindparam("keys", expanding=True)),
    documents.c.duplicate_key.is_not(None),  # the index holds only these
    documents.c.direction.is_not(None),
    documents.c.looks_unpayable == false(),
)
_TEXTS = (
    select(passages.c.page, passage_text.c.text)
    .join(passage_text, passages.c.rowid == passage_text.c.rowid)
    .where(passages.c.document_id == bindparam("document_id"), passages.c.version == bindparam("version"))
)
_ACCEPTED_LAYOUTS = (
    select(documents.c.layout)
    .where(documents.c.vendor == bindparam("vendor"), _IS_OTHER, documents.c.layout.is_not(None))
    .filter_by(status="accepted", reviewed=bindparam("reviewed"))
    .limit(LAYOUTS_OF_A_KIND)
)
_NEWEST_LAYOUTS = _ACCEPTED_LAYOUTS.order_by(documents.c.received_at.desc())
_OLDEST_LAYOUTS = _ACCEPTED_LAYOUTS.order_by(documents.c.received_at)
_PLACE = (
    func.coalesce(documents.c.batch_at, documents.c.received_at).label("arrived_at"),
    select(outbox.c.key).filter_by(document_id=documents.c.document_id, state=BOOKED).exists().label("is_posted"),
)
_OWN_PLACE = select(*_PLACE).where(
    documents.c.document_id == bindparam("own"), documents.c.version == bindparam("own_version")
)
_BY_KEY = select(documents.c.document_id, records.c.body, *_PLACE).where(
    record_keys.c.key.in_(bindparam("keys", expanding=True)),
    record_keys.c.tenant == bindparam("own_tenant"),
    record_keys.c.is_own == bindparam("is_own"),
    record_keys.c.document_id != bindparam("own"),
    *(record_keys.c[name] == documents.c[name] for name in ("document_id", "version")),
    *(records.c[name] == documents.c[name] for name in ("document_id", "version", "revision")),
    documents.c.latest,
    documents.c.status.in_(["accepted", "needs_review"]),
)
_ORDER_LIST = select(listed_orders.c.body).filter_by(tenant=bindparam("own_tenant")).limit(1)
_LISTED_ORDERS = _ORDER_LIST.filter_by(key=bindparam("wanted_key"))


class StoredHistory:
    def __init__(self, connection: Connection, tenant: str, document_id: str, with_duplicates: bool) -> None:
        self._connection = connection
        self._scope = {"own_tenant": tenant, "own": document_id, "with_duplicates": with_duplicates}
        self._known: dict[str, list[Related]] = {}
        self._listed: dict[str, list[Order] | None] = {}
        self._parsed: dict[str, Related] = {}
        self.memo: dict[Hashable, Any] = {}

    def known_as(self, key: str) -> list[Related]:
        if key not in self._known:
            self._known[key] = self._by_keys([key], is_own=True)
        return self._known[key]

    def naming(self, keys: Collection[str]) -> Iterator[Related]:
        """Each record that names any of the keys, once."""
        wanted = sorted(keys)
        seen = set()
        for start in range(0, len(wanted), KEYS_AT_ONCE):
            for related in self._by_keys(wanted[start : start + KEYS_AT_ONCE], is_own=False):
                if related.record.document_id not in seen:
                    seen.add(related.record.document_id)
                    yield related
            self._forget()

    def placed(self, record: Record) -> Related:
        """The record that is being checked, which need not be stored yet."""
        row = self._connection.execute(_OWN_PLACE, dict(self._scope, own_version=record.version)).one()
        return Related(record, row.arrived_at, row.is_posted)

    def listed_orders(self, key: str) -> list[Order] | None:
        if key not in self._listed:
            if self._connection.scalar(_ORDER_LIST, self._scope) is None:
                self._listed[key] = None
            else:
                body = self._connection.scalar(_LISTED_ORDERS, dict(self._scope, wanted_key=key))
                self._listed[key] = ORDERS.validate_json(body or "[]")
        return self._listed[key]

    def with_key(self, type_name: str, duplicate_key: str) -> list[PastRecord]:
        return self._records(_WITH_KEY, type_name=type_name, wanted_key=duplicate_key)

    def bills(self, amount: float, keys: Sequence[str] | None = None) -> list[PastRecord]:
        if keys is None:
            return self._records(_BILLS, amount=amount)
        return self._records(_BILLS_WITH_KEYS, amount=amount, keys=keys)

    def bills_of_day(self, amount: float, day: str | None) -> list[PastRecord]:
        return self._records(_BILLS_OF_DAY, amount=amount, day=day)

    def payable_bills(self, keys: Collection[str]) -> list[PastRecord]:
        """Those that have one of these duplicate keys, whatever their amount."""
        return self._records(_PAYABLE_WITH_KEYS, keys=list(keys)) if keys else []

    def page_texts(self, document: DocumentKey) -> dict[int, str]:
        rows = self._connection.execute(_TEXTS, document._asdict())
        return {row.page: row.text for row in rows if row.page != FIELDS_PAGE}

    def accepted_layouts(self, vendor: str) -> Iterator[str]:
        """A layout is first accepted among a vendor's oldest records, or by a reviewer. The newest show any drift."""
        newest = self._layouts(_NEWEST_LAYOUTS, vendor, reviewed=False)
        yield from newest
        yield from self._layouts(_NEWEST_LAYOUTS, vendor, reviewed=True)
        if len(newest) == LAYOUTS_OF_A_KIND:
            yield from self._layouts(_OLDEST_LAYOUTS, vendor, reviewed=False)

    def _layouts(self, query: Any, vendor: str, reviewed: bool) -> Sequence[str]:
        return self._connection.scalars(query, dict(self._scope, vendor=vendor, reviewed=reviewed)).all()

    def _by_keys(self, keys: Sequence[str], is_own: bool) -> list[Related]:
        rows = self._connection.execute(_BY_KEY, dict(self._scope, keys=keys, is_own=is_own)).all()
        for row in rows:
            if row.document_id not in self._parsed:
                record = Record.model_validate_json(row.body)
                self._parsed[row.document_id] = Related(record, row.arrived_at, row.is_posted)
        in_order = sorted(rows, key=lambda row: (row.arrived_at, row.document_id))
        return [self._parsed[row.document_id] for row in in_order]

    def _forget(self) -> None:
        """A new list of orders may touch a whole store, which must not all stay in memory."""
        for remembered in (self._known, self._listed, self._parsed, self.memo):
            remembered.clear()

    def _records(self, query: Any, **values: Any) -> list[PastRecord]:
        rows = self._connection.execute(query, {**self._scope, **values})
        return [_past_record(row) for row in sorted(rows, key=lambda row: row.received_at)]


def _past_record(row: AnyRow) -> PastRecord:
    return PastRecord(DocumentKey(row.document_id, row.version), Facets._make(row[-len(Facets._fields) :]))
