"""The order, the count and the totals of the records in a table. They come from the catalog's columns alone."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from sqlalchemy import func, select

from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.expressions import InByteOrder
from pagemill.pipeline.store.filters import EVERYTHING, Filters, conditions_of, spellings, stored_key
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


def kind_counts(catalog: Catalog) -> dict[str, int]:
    """The most frequent first."""
    query = select(documents.c.schema, func.count()).where(*_conditions(catalog, EVERYTHING))
    return dict(_rows(catalog, query.group_by(documents.c.schema).order_by(func.count().desc(), documents.c.schema)))


def sample_ids(catalog: Catalog, kind: str | None = None) -> list[str]:
    """A record of each schema, or of each that has had this name. Each takes one look into an index."""
    column = documents.c
    first = select(*column["document_id", "schema", "schema_key"]).where(*_conditions(catalog, EVERYTHING)).limit(1)
    samples = []
    with catalog.storage.engine.connect() as connection:

        def one_for_each(name: str, *conditions: Any) -> Iterator[AnyRow]:
            last = ""
            while row := connection.execute(
                first.where(*conditions, column[name] > last).order_by(column[name])
            ).first():
                yield row
                last = row._mapping[name]

        for of_kind in one_for_each("schema"):
            if kind is None or of_kind.schema in spellings(kind):
                # A file that was rejected has no key.
                samples += list(one_for_each("schema_key", column.schema == of_kind.schema)) or [of_kind]
    return [sample.document_id for sample in samples]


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
