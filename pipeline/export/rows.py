"""Records and pages as JSON lines or Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic_core import to_json

from pagemill.pipeline.export.cells import flat_cell
from pagemill.pipeline.export.columns import Column
from pagemill.pipeline.export.shown import Shown
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.page import Mark, Page, Span
from pagemill.pipeline.types.record import Record

Row = dict[str, Any]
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
        words=pa.list_(
            _struct(text=_TEXT, start=_COUNT, bbox=_BOX, confidence=_NUMBER, struck=pa.bool_(), handwritten=pa.bool_())
        ),
    )
)


def page_row(document: Document, page: Page) -> Row:
    boxes = page.words.boxes.astype(float).round(1).tolist()
    confidences = page.words.confidence.astype(float).round(3).tolist()
    words = zip(page.words.spans.tolist(), boxes, confidences, page.words.marks.tolist(), strict=True)
    struck, handwritten = Mark.STRUCK.value, Mark.HANDWRITTEN.value
    return {
        "name": document.name,
        "document_id": document.document_id,
        "version": document.version,
        **page.coverage(),
        "width": round(page.width, 1),
        "height": round(page.height, 1),
        "text": None if page.status == "failed" else page.text,
        "blocks": [
            {"kind": block.kind, "number": block.number, "start": block.start, "end": block.end, "bbox": block.bbox}
            for block in page.blocks
        ],
        "tables": [
            {
                "bbox": block.bbox,
                "header_rows": block.header_rows,
                "continues": block.continues,
                "rows": page.cells(block),
                "spans": [span._asdict() for span in block.spans],
            }
            for block in page.blocks
            if block.kind == "table"
        ],
        "words": [
            {
                "text": page.text[start:end],
                "start": start,
                "bbox": box,
                "confidence": sure,
                "struck": bool(marks & struck),
                "handwritten": bool(marks & handwritten),
            }
            for (start, end), box, sure, marks in words
        ],
    }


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

    return write_parquet(map(row, records), pa.schema(types | nested | types), file)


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


def write_jsonl(rows: Iterable[Row | Record], file: BinaryIO) -> int:
    count = 0
    for row in rows:
        # Some readers end a line at these two characters as well.
        file.write(to_json(row).replace("\u2028".encode(), rb"\u2028").replace("\u2029".encode(), rb"\u2029") + b"\n")
        count += 1
    return count


def write_parquet(rows: Iterator[Row], columns: pa.Schema, file: BinaryIO) -> int:
    count = 0
    with pq.ParquetWriter(file, columns, compression="zstd") as writer:
        while group := list(islice(rows, ROW_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, columns))
            count += len(group)
    return count
