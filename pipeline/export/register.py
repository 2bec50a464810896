"""The register: a table of a tenant's records, with columns to choose, an order, filters, pages and totals."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pagemill.pipeline.doctypes.registry import document_types, named_schema, schema_of
from pagemill.pipeline.export.cells import list_summary
from pagemill.pipeline.export.columns import Column, Columns, ColumnType, Group, label_of
from pagemill.pipeline.export.shown import Shown, as_shown
from pagemill.pipeline.export.totals import Totals, totals_of
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.store import register as stored
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.deadlines import roll_forward
from pagemill.pipeline.store.filters import EVERYTHING, Filters
from pagemill.pipeline.types.direction import Direction
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.record import Frozen, RecordStatus
from pagemill.pipeline.types.user_files import keyword

NEWEST_FIRST = "-main_date"


class View(NamedTuple):
    """Which records, which of their columns, and in what order. `sort` is a column, after a minus if it descends."""

    filters: Filters = EVERYTHING
    columns: Sequence[str] = ()
    sort: str | None = None


class Heading(Frozen):
    name: str
    label: str
    type: ColumnType
    group: Group
    sortable: bool


class Kind(Frozen):
    """With no `name` it stands for all kinds together. `default` names the columns that a table has unless told."""

    name: str | None
    label: str
    count: int
    columns: list[Heading]
    default: list[str]
    rules: list[str]


class TableRow(Frozen):
    """`cells` has values as records do, but signed, and a list in short. `unclear` names those that may be missing."""

    document_id: str
    version: int
    name: str
    kind: str
    status: RecordStatus
    direction: Direction | None
    duplicate_of: str | None
    cells: dict[str, Any]
    unclear: list[str]


class Table(Frozen):
    """`count` and `totals` are of all the records that meet the filters, not only of these `rows`."""

    columns: list[Heading]
    sort: str
    rows: list[TableRow]
    count: int
    totals: Totals


def kinds(catalog: Catalog) -> list[Kind]:
    """All kinds together, and then each that the tenant has, the most frequent first."""
    counts = stored.kind_counts(catalog)
    together = columns_for(catalog, EVERYTHING)
    each = [_kind(name, count, columns_for(catalog, Filters(kind=name))) for name, count in counts.items()]
    return [_kind(None, sum(counts.values()), together), *each]


def table(catalog: Catalog, view: View, limit: int, offset: int = 0) -> Table:
    if limit < 1 or offset < 0:
        raise UsageError("bad_table", "The limit must be 1 or more, and the offset 0 or more.")
    offered = columns_for(catalog, view.filters)
    columns = offered.chosen(view.columns) or offered.default
    sort = view.sort or NEWEST_FIRST
    order = offered.order(sort)
    roll_forward(catalog)
    tally = stored.tally(catalog, view.filters)
    ids = stored.page_of_ids(catalog, view.filters, order, range(offset, offset + limit), tally.records)
    return Table(
        columns=list(map(_heading, columns)),
        sort=sort,
        rows=[_row(shown, columns) for shown in as_shown(catalog, catalog.records_with_ids(ids))],
        count=tally.records,
        totals=totals_of(tally, offered.schemas),
    )


def columns_for(catalog: Catalog, filters: Filters, needs_types: bool = False) -> Columns:
    """Those of the kinds that the filters admit. A misspelt kind, rule or field is refused: it would match nothing."""
    found = stored.sample_ids(catalog, filters.kind)
    schemas = list(_schemas(catalog, found, needs_types))
    if filters.kind and not found:
        known = sorted({*document_types(), *stored.kind_counts(catalog)})
        _check_known("kind", keyword(filters.kind), known)
        schemas = [named_schema(keyword(filters.kind))]
    columns = Columns(schemas)
    for name, _ in filters.answers:
        _check_known("rule", name, columns.rules)
    if filters.date_field:
        _check_known("date_field", filters.date_field, columns.date_fields())
    return columns


def checked(catalog: Catalog, filters: Filters) -> Filters:
    """For a question that needs no columns."""
    if filters.rule or filters.date_field or (filters.kind and keyword(filters.kind) not in document_types()):
        columns_for(catalog, filters)
    return filters


def _check_known(what: str, name: str, known: Sequence[str]) -> None:
    if name not in known:
        choices = f"Give one of {', '.join(known)}" if known else "These records have none"
        raise UsageError("bad_filter", f"{what}: there is no {name!r}. {choices}.")


def _schemas(catalog: Catalog, sample_ids: Sequence[str], needs_types: bool) -> Iterator[Schema]:
    """A type that is no longer installed has only the columns that every record has, unless that is too little."""
    for sample in catalog.records_with_ids(sample_ids):
        try:
            yield schema_of(sample)
        except UsageError:
            if needs_types:
                raise


def _kind(name: str | None, count: int, columns: Columns) -> Kind:
    return Kind(
        name=name,
        label=label_of(name) if name else "All",
        count=count,
        columns=list(map(_heading, columns.all)),
        default=[column.name for column in columns.default],
        rules=columns.rules,
    )


def _heading(column: Column) -> Heading:
    return Heading(**column._asdict(), sortable=column.order is not None)


def _row(shown: Shown, columns: Sequence[Column]) -> TableRow:
    record = shown.record
    values = {column.name: column.value(shown) for column in columns}
    return TableRow(
        document_id=record.document_id,
        version=record.version,
        name=record.name,
        kind=record.schema_name,
        status=record.status,
        direction=shown.direction,
        duplicate_of=shown.duplicate_of,
        cells={name: list_summary(value) if isinstance(value, list) else value for name, value in values.items()},
        unclear=[column.name for column in columns if column.is_unclear(shown)],
    )
