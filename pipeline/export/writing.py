"""Write a tenant's records, pages, chunks, line items, labels or decisions in one of the formats."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, starmap
from typing import BinaryIO, Literal

from pagemill.pipeline.doctypes.registry import item_lists
from pagemill.pipeline.export import parquet, sheets, spreadsheets
from pagemill.pipeline.export.cells import flat_cell, readable_cell
from pagemill.pipeline.export.chunks import chunks_of
from pagemill.pipeline.export.labels import labels_of
from pagemill.pipeline.export.register import View, checked, columns_for
from pagemill.pipeline.export.rows import Row, page_row, row_without_words, write_jsonl
from pagemill.pipeline.export.shown import as_shown
from pagemill.pipeline.export.totals import totals_of
from pagemill.pipeline.store import register as stored
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.deadlines import roll_forward
from pagemill.pipeline.store.filters import EVERYTHING, Filters
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.record import Record

What = Literal["records", "pages", "chunks", "line-items", "labels", "decisions"]
Format = Literal["jsonl", "parquet", "csv", "xlsx"]
PAGE_COLUMNS = ["document_id", "name", "page", "label", "status", "quality", "route", "reason", "text"]
WHOLE = View()
PAGES_AT_ONCE = 1000


def pages_of(catalog: Catalog, filters: Filters = EVERYTHING) -> Iterator[tuple[Document, Page]]:
    """The parts of a file are read as that one file, so they share its running heads."""
    files = (list(parts) for _, parts in groupby(catalog.documents(filters), lambda document: document.file_key))
    for batch in _batches(files):
        wholes = catalog.read_all(list(map(_joined, batch)))
        for parts, whole in zip(batch, wholes, strict=True):
            yield from ((part, page) for part in parts for page in whole.pages if page.number in part.page_numbers)


def _chunk_rows(catalog: Catalog, filters: Filters) -> Iterator[Row]:
    for batch in _batches([document] for document in catalog.documents(filters)):
        for document, pages in catalog.read_all(list(chain.from_iterable(batch))):
            yield from (chunk.model_dump() for chunk in chunks_of(document, pages))


def _batches(groups: Iterable[list[Document]]) -> Iterator[list[list[Document]]]:
    """Of about `PAGES_AT_ONCE` pages each."""
    batch = []
    page_count = 0
    for group in groups:
        batch.append(group)
        page_count += sum(max(1, document.page_count) for document in group)
        if page_count >= PAGES_AT_ONCE:
            yield batch
            batch = []
            page_count = 0
    yield batch


def _joined(parts: list[Document]) -> Document:
    first, last = parts[0], parts[-1]
    return first._replace(page_count=last.page_numbers.stop - first.first_page)


def write(catalog: Catalog, what: What, format: Format, everything: bool, file: BinaryIO, view: View = WHOLE) -> int:
    """Records and line items are the accepted ones, unless `everything` is wanted or the filters name a status."""
    _check_applies(view, what, format)
    roll_forward(catalog)
    filters = checked(catalog, view.filters)
    if not (everything or filters.status):
        view = view._replace(filters=filters.model_copy(update={"status": "accepted"}))
    match what, format:
        case "records", "jsonl":
            return write_jsonl(_records(catalog, view), file)
        case "records", "parquet" | "csv" | "xlsx":
            return _write_records(catalog, view, format, file)
        case "pages", "jsonl":
            return write_jsonl(starmap(page_row, pages_of(catalog, filters)), file)
        case "pages", "parquet":
            return parquet.write_pages_parquet(pages_of(catalog, filters), file)
        case "pages", "csv" | "xlsx":
            pages = starmap(row_without_words, pages_of(catalog, filters))
            return _write_table(what, pages, PAGE_COLUMNS, format, file)
        case "chunks", "jsonl":
            return write_jsonl(_chunk_rows(catalog, filters), file)
        case "line-items", "csv" | "xlsx" | "jsonl":
            cell = readable_cell if format == "xlsx" else flat_cell
            shown = as_shown(catalog, _records(catalog, view))
            rows = (row for one in shown for row in sheets.item_rows(one, "line_items", cell))
            return _write_table(what, rows, sheets.item_columns(item_lists()["line_items"]), format, file)
        case "labels", "jsonl":
            return write_jsonl(labels_of(catalog), file)
        case "decisions", "jsonl":
            with catalog.reading() as tx:
                return write_jsonl(tx.reviews.decisions(catalog.tenant), file)
    raise UsageError("bad_export", f"{what} cannot be exported as {format}.")


def _check_applies(view: View, what: What, format: Format) -> None:
    if view.filters != EVERYTHING and what in ("labels", "decisions"):
        raise UsageError("bad_export", f"{what} cannot be filtered.")
    if view.sort and what not in ("records", "line-items"):
        raise UsageError("bad_export", f"{what} cannot be sorted.")
    if view.columns and (what != "records" or format == "jsonl"):
        raise UsageError("bad_export", "Columns can be chosen only for records as csv, xlsx or parquet.")


def _records(catalog: Catalog, view: View) -> Iterator[Record]:
    if not view.sort:
        return catalog.records(view.filters)
    order = columns_for(catalog, view.filters).order(view.sort)
    return catalog.records_with_ids(stored.ordered_ids(catalog, view.filters, order))


def _write_table(name: str, rows: Iterator[Row], columns: list[str], format: Format, file: BinaryIO) -> int:
    if format == "jsonl":
        return write_jsonl(({column: row.get(column) for column in columns} for row in rows), file)
    if format == "csv":
        return spreadsheets.write_csv(rows, columns, file)
    return spreadsheets.write_xlsx(((name, row) for row in rows), {name: columns}, file)


def _write_records(catalog: Catalog, view: View, format: Format, file: BinaryIO) -> int:
    offered = columns_for(catalog, view.filters, needs_types=format != "parquet")
    chosen = offered.chosen(view.columns)
    columns = chosen or offered.all
    records = as_shown(catalog, _records(catalog, view))
    if format == "parquet":
        return parquet.write_records_parquet(records, columns, not chosen, file)
    if format == "xlsx":
        totals = totals_of(stored.tally(catalog, view.filters), offered.schemas)
        return sheets.write_workbook(records, offered, chosen, totals, file)
    rows = ({column.name: flat_cell(column.value(shown), column.type) for column in columns} for shown in records)
    return spreadsheets.write_csv(rows, [column.name for column in columns], file)
