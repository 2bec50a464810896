"""Records and pages as Parquet."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, starmap
from typing import Any, BinaryIO, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic_core import to_json

from pagemill.pipeline.export.cells import flat_cell
from pagemill.pipeline.export.columns import Column
from pagemill.pipeline.export.rows import Row, row_without_words, word_columns
from pagemill.pipeline.export.shown import Shown
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.page import Page, Span
from pagemill.pipeline.types.record import Record

Item = TypeVar("Item")
ROW_GROUP = 500
SIGNED_AMOUNTS = ("subtotal", "tax", "total", "amount_due")
DECIMALS = 6


def _struct(**fields: pa.DataType) -> pa.DataType:
    return pa.struct(fields)


_TEXT = pa.string()
_TEXTS = pa.list_(_TEXT)
_COUNT = pa.int32()
_NUMBER = pa.float64()
_MONEY = pa.decimal128(38, DECIMALS)
_FLAT_TYPES = {
    "date": pa.date32(),
    "moment": pa.timestamp("us", "UTC"),
    "money": _MONEY,
    "number": _NUMBER,
    "integer": _COUNT,
    "percent": _NUMBER,
    "yes_no": pa.bool_(),
}
_BOX = pa.list_(_NUMBER)
_EVIDENCE = pa.list_(_struct(document_id=_TEXT, span_id=_TEXT, quotation=_TEXT, version=_COUNT, page=_COUNT, bbox=_BOX))
_COVERAGE = _struct(
    label=_TEXT,
    status=_TEXT,
    quality=_TEXT,
    route=_TEXT,
    reason=_TEXT,
    detail=_TEXT,
    page=_COUNT,
    signals=pa.map_(pa.string(), _NUMBER),
)
_FIELD = _struct(
    status=_TEXT,
    value=_TEXT,
    text=_TEXT,
    reason=_TEXT,
    evidence=_EVIDENCE,
    confidence=_NUMBER,
    candidates=pa.list_(_struct(value=_TEXT, text=_TEXT, evidence=_EVIDENCE)),
    derived_from=_TEXTS,
    reviewed=pa.bool_(),
)
_SPAN = _struct(**dict.fromkeys(Span._fields, _COUNT))
_TABLE = _struct(bbox=_BOX, header_rows=_COUNT, continues=pa.bool_(), rows=pa.list_(_TEXTS), spans=pa.list_(_SPAN))
RECORD_COLUMNS = pa.schema(
    _struct(
        document_id=_TEXT,
        name=_TEXT,
        sha256=_TEXT,
        parent_id=_TEXT,
        schema=_TEXT,
        status=_TEXT,
        provenance=_TEXT,
        page_range=pa.list_(_COUNT),
        parts=_TEXTS,
        review=_struct(by=_TEXT, decision=_TEXT, note=_TEXT, at=pa.timestamp("us", "UTC")),
        version=_COUNT,
        revision=_COUNT,
        sources=pa.list_(_struct(uri=_TEXT, metadata=_TEXT, received_at=pa.timestamp("us", "UTC"))),
        links=pa.list_(_struct(relation=_TEXT, document_id=_TEXT)),
        languages=_TEXTS,
        error_estimate=_NUMBER,
        audit=pa.bool_(),
        coverage=_struct(page_count=_COUNT, pages=pa.list_(_COVERAGE)),
        fields=pa.map_(pa.string(), _FIELD),
        rules=pa.map_(pa.string(), _struct(answer=_TEXT, reason=_TEXT, evidence=_EVIDENCE)),
        issues=pa.list_(_struct(code=_TEXT, field=_TEXT, message=_TEXT, blocking=pa.bool_())),
        sections=_struct(used=_TEXTS, left_out=_TEXTS, failed=_TEXTS, unresolved=_TEXTS),
        direction=pa.string(),
        currency=pa.string(),
        **dict.fromkeys(SIGNED_AMOUNTS, _MONEY),
    )
)
PAGE_COLUMNS = pa.schema(
    _struct(
        name=_TEXT,
        document_id=_TEXT,
        text=_TEXT,
        **{field.name: field.type for field in _COVERAGE},
        version=_COUNT,
        width=_NUMBER,
        height=_NUMBER,
        blocks=pa.list_(_struct(kind=_TEXT, number=_TEXT, start=_COUNT, end=_COUNT, bbox=_BOX)),
        tables=pa.list_(_TABLE),
    )
)
_WORD = _struct(text=_TEXT, start=_COUNT, bbox=_BOX, confidence=_NUMBER, struck=pa.bool_(), handwritten=pa.bool_())
_WORDS = pa.field("words", pa.list_(_WORD))


def _nested_row(record: Record) -> Row:
    """For Parquet, where a column has one type: values that are not plain text become JSON."""
    row = record.model_dump()
    holders = [(row, "provenance"), *((source, "metadata") for source in row["sources"])]
    holders += [(holder, "value") for field in row["fields"].values() for holder in (field, *field["candidates"])]
    for holder, key in holders:
        if not isinstance(holder[key], str | None):
            holder[key] = to_json(holder[key]).decode()
    return row


def write_records_parquet(records: Iterator[Shown], columns: Sequence[Column], is_whole: bool, file: BinaryIO) -> int:
    """Flat columns, and if it `is_whole` the record's own nested ones after them."""
    nested = {field.name: field.type for field in RECORD_COLUMNS} if is_whole else {}
    flat = _beside_nested(columns) if is_whole else {column.name: column for column in columns}
    types = {name: _FLAT_TYPES.get(column.type, _TEXT) for name, column in flat.items()}

    def row(shown: Shown) -> Row:
        cells = {
            name: _of_type(flat_cell(column.value(shown), column.type), types[name]) for name, column in flat.items()
        }
        return _nested_row(shown.as_stated) | cells if is_whole else cells

    schema = pa.schema(types | nested | types)  # the flat columns come first, and keep their own types
    return _write(map(row, records), partial(pa.Table.from_pylist, schema=schema), schema, file)


def _beside_nested(columns: Sequence[Column]) -> dict[str, Column]:
    """`issues` stays a list, and a user's field gives way to a key of the record."""
    flat = {}
    for column in columns:
        if column.group != "record" and column.name in Record.model_fields:
            flat[f"field_{column.name}"] = column
        elif column.name != "issues":
            flat[column.name] = column
    return flat


def _of_type(cell: Any, wanted: pa.DataType) -> Any:
    """A sum that is a formula has no place among numbers. Its quotation gives it."""
    if cell is None:
        return None
    if wanted == _TEXT:
        return str(cell)
    if isinstance(cell, str):
        return None
    if wanted == _MONEY:
        return round(cell, DECIMALS)
    return float(cell) if wanted == _NUMBER else cell


def write_pages_parquet(pages: Iterator[tuple[Document, Page]], file: BinaryIO) -> int:
    return _write(pages, _pages_table, PAGE_COLUMNS.append(_WORDS), file)


def _pages_table(pages: list[tuple[Document, Page]]) -> pa.Table:
    """The words go from their arrays to Arrow's. As a dictionary each, they would take most of the time."""
    words = [word_columns(page) for _, page in pages]
    texts, *arrays = zip(*words, strict=True)
    start, bbox, confidence, struck, handwritten = map(np.concatenate, arrays)
    boxes = pa.FixedSizeListArray.from_arrays(bbox.ravel(), 4).cast(_BOX)
    columns = pa.array(list(chain.from_iterable(texts)), _TEXT), start, boxes, confidence, struck, handwritten
    offsets = np.cumsum([0, *map(len, texts)], dtype=np.int32)
    lists = pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(columns, type=_WORD))
    return pa.Table.from_pylist(list(starmap(row_without_words, pages)), PAGE_COLUMNS).append_column(_WORDS, lists)


def _write(items: Iterator[Item], as_table: Callable[[list[Item]], pa.Table], schema: pa.Schema, file: BinaryIO) -> int:
    count = 0
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        while group := list(islice(items, ROW_GROUP)):
            writer.write_table(as_table(group))
            count += len(group)
    return count
