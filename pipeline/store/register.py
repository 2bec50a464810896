"""The order, the count and the totals of the records in a table. They come from the catalog's columns alone."""

from collections import Counter
from decimal import Decimal
from itertools import groupby
from typing import Any, Literal, NamedTuple

from sqlalchemy import func, select

from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.expressions import InByteOrder
from pagemill.pipeline.store.filters import Filters, conditions_of, stored_key
from pagemill.pipeline.store.sql import AnyRow
from pagemill.pipeline.store.table_keys import AMOUNT_DECIMALS
from pagemill.pipeline.store.tables import IS_IN_TABLE, IS_LISTED, documents
from pagemill.pipeline.types.direction import SIGNS

LeftOut = Literal["rejected", "failed", "duplicate", "amendment", "not_payable", "unsettled", "no_amount"]
_HALF = 10**9  # amounts are summed in two halves, since SQLite refuses a sum beyond 64 bits
_ORDERS = {
    "name": InByteOrder(func.lower(documents.c.name)),
    **{name: InByteOrder(documents.c[name]) for name in ("schema", "status", "direction", "main_party")},
    **{name: InByteOrder(documents.c[name]) for name in ("main_date", "main_currency", "document_id")},
    "main_amount": documents.c.main_amount,
    "received_at": documents.c.received_at,
}


class Order(NamedTuple):
    """By a column of the catalog, or else by a value's `key`. Records without the value come last either way."""

    column: str | None = None
    key: str | None = None
    descending: bool = False


class Sum(NamedTuple):
    """Of the records of one kind, currency and status that count."""

    kind: str
    currency: str | None
    status: str
    records: int
    amount: Decimal


class Tally(NamedTuple):
    """Each of the `records` is either in one of the `sums`, or `left_out` for a reason."""

    records: int
    sums: list[Sum]
    left_out: dict[LeftOut, int]


class StoredKind(NamedTuple):
    """`sample_ids` name a record of each schema that has had this name."""

    name: str
    records: int
    sample_ids: list[str]


def ordered_ids(catalog: Catalog, filters: Filters, order: Order) -> list[str]:
    return [row.document_id for row in _rows(catalog, _ordered(catalog, filters, order))]


def page_of_ids(catalog: Catalog, filters: Filters, order: Order, places: range, count: int) -> list[str]:
    """A late page of the `count` records is found from their end, which spares sorting all before it."""
    places = range(count)[places.start : places.stop]
    is_late = places.start > count - places.stop
    query = _ordered(catalog, filters, order, backwards=is_late).limit(len(places))
    ids = [row.document_id for row in _rows(catalog, query.offset(count - places.stop if is_late else places.start))]
    return ids[::-1] if is_late else ids


def tally(catalog: Catalog, filters: Filters) -> Tally:
    column = documents.c
    # A reviewer who accepts a record in spite of the check says that it is no duplicate.
    is_duplicate = column.duplicate_of.is_not(None) & (column.status != "accepted")
    is_amendment = column.terms_since.is_not(None) & column.term_state.is_(None)  # its sum is in its agreement's
    counts = ~is_duplicate & ~is_amendment
    group = column["schema", "schema_key", "main_currency", "status", "direction"]
    query = select(
        *group,
        func.count().label("records"),
        func.count().filter(is_duplicate).label("duplicates"),
        func.count().filter(is_amendment & ~is_duplicate).label("amendments"),
        func.count(column.main_amount).filter(counts).label("summed"),
        func.sum(column.main_amount // _HALF).filter(counts).label("high"),
        func.sum(column.main_amount % _HALF).filter(counts).label("low"),
    )
    rows = _rows(catalog, query.where(*_conditions(catalog, filters)).group_by(*group))
    left_out = Counter[LeftOut]()
    sums = []
    for row in rows:
        if reason := _why_left_out(row):
            left_out[reason] += row.records
            continue
        left_out["duplicate"] += row.duplicates
        left_out["amendment"] += row.amendments
        left_out["no_amount"] += row.records - row.duplicates - row.amendments - row.summed
        if row.summed:
            amount = Decimal(row.high * _HALF + row.low).scaleb(-AMOUNT_DECIMALS)
            sums.append(Sum(row.schema, row.main_currency, row.status, row.summed, amount))
    return Tally(sum(row.records for row in rows), sums, dict(+left_out))


def stored_kinds(catalog: Catalog, kind: str | None = None) -> list[StoredKind]:
    group = documents.c["schema", "schema_key"]
    query = select(*group, func.count().label("records"), func.min(documents.c.document_id).label("sample_id"))
    rows = _rows(catalog, query.where(*_conditions(catalog, Filters(kind=kind))).group_by(*group))
    kinds = []
    for name, same_name in groupby(sorted(rows, key=lambda row: row.schema), lambda row: row.schema):
        schemas = list(same_name)
        kinds.append(StoredKind(name, sum(row.records for row in schemas), sorted(row.sample_id for row in schemas)))
    return kinds


def _ordered(catalog: Catalog, filters: Filters, order: Order, backwards: bool = False) -> Any:
    value = _ORDERS[order.column] if order.column else InByteOrder(stored_key(order.key or ""))
    by_value = value.asc() if order.descending == backwards else value.desc()
    query = select(documents.c.document_id).where(*_conditions(catalog, filters))
    if backwards:
        return query.order_by(by_value.nulls_first(), _ORDERS["document_id"].desc())
    return query.order_by(by_value.nulls_last(), _ORDERS["document_id"])


def _why_left_out(group: AnyRow) -> Any:
    if group.status in ("rejected", "failed"):
        return group.status
    return None if group.direction in SIGNS else group.direction


def _conditions(catalog: Catalog, filters: Filters) -> list[Any]:
    return [catalog.of_tenant, IS_LISTED, IS_IN_TABLE, *conditions_of(filters)]


def _rows(catalog: Catalog, query: Any) -> list[AnyRow]:
    with catalog.storage.engine.connect() as connection:
        return list(connection.execute(query))
