"""Pages as Parquet: a row for each page, with its words as flat lists of numbers.

A file holds pages of many documents, in the order of their file keys, so its footer says where to find one of them.
Older stores have files of one document each, which lack that column.
"""

from collections.abc import Collection, Mapping, Set
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pagemill.pipeline.types.page import Block, Page, Span, Words

GROUP_PAGES = 16  # the least that is read to get at one page
_BLOCK = pa.struct(
    {
        "kind": pa.string(),
        "start": pa.int32(),
        "end": pa.int32(),
        "bbox": pa.list_(pa.float64()),
        "number": pa.string(),
        "header_rows": pa.int32(),
        "spans": pa.list_(pa.struct(dict.fromkeys(Span._fields, pa.int32()))),
        "continues": pa.bool_(),
    }
)
_PAGE_COLUMNS = pa.schema(
    {
        "number": pa.int32(),
        "status": pa.string(),
        "route": pa.string(),
        "reason": pa.string(),
        "quality": pa.string(),
        "label": pa.string(),
        "detail": pa.string(),
        "text": pa.string(),
        "width": pa.float64(),
        "height": pa.float64(),
        "angle": pa.float64(),
        "blocks": pa.list_(_BLOCK),
        "signals": pa.map_(pa.string(), pa.float64()),
    }
)


class PageKey(NamedTuple):
    file_key: str
    number: int


def encode(pages_by_key: Mapping[PageKey, Page]) -> bytes:
    keys = sorted(pages_by_key)
    pages = [pages_by_key[key] for key in keys]
    columns = {"file_key": pa.array([key.file_key for key in keys])}
    for field in _PAGE_COLUMNS:
        columns[field.name] = pa.array([getattr(page, field.name) for page in pages], field.type)
    for name in Words._fields:
        arrays = [getattr(page.words, name) for page in pages]
        offsets = np.cumsum([0] + [array.size for array in arrays], dtype=np.int32)
        columns[f"word_{name}"] = pa.ListArray.from_arrays(offsets, np.concatenate(arrays, axis=None))
    return _as_parquet(pa.table(columns))


def without(parquet: bytes, file_keys: Collection[str]) -> bytes | None:
    """The same object if it has no page of those files, and None if it has no other."""
    table = pq.ParquetFile(pa.BufferReader(parquet)).read(use_threads=False)
    is_kept = [key not in file_keys for key in table["file_key"].to_pylist()]
    if all(is_kept):
        return parquet
    return _as_parquet(table.filter(is_kept)) if any(is_kept) else None


def decode(file: IO[bytes], wanted: Set[PageKey], reader: str | None, text_only: bool) -> dict[PageKey, Page]:
    """With `text_only`, they have no words and blocks, which is all that a manifest and search need."""
    if text_only:
        keys, table = _rows(file, wanted, [name for name in _PAGE_COLUMNS.names if name != "blocks"])
        return {key: _page(row, reader) for key, row in zip(keys, table.to_pylist(), strict=True)}
    keys, table = _rows(file, wanted, [*_PAGE_COLUMNS.names, *(f"word_{name}" for name in Words._fields)])
    word_columns = [
        [np.from_dlpack(row.values).reshape(-1, *empty.shape[1:]).copy() for row in table[f"word_{name}"]]
        for name, empty in Words()._asdict().items()
    ]
    pages = {}
    for key, row, *words in zip(keys, table.select(_PAGE_COLUMNS.names).to_pylist(), *word_columns, strict=True):
        row["blocks"] = tuple(map(_block, row["blocks"]))
        row["words"] = Words(*words)
        pages[key] = _page(row, reader)
    return pages


def _as_parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(
        table,
        sink,
        row_group_size=GROUP_PAGES,
        compression="zstd",
        use_dictionary=False,
        write_statistics=PageKey._fields,
        store_schema=False,
    )
    return sink.getvalue().to_pybytes()


def _rows(file: IO[bytes], wanted: Set[PageKey], columns: list[str]) -> tuple[list[PageKey], pa.Table]:
    parquet = pq.ParquetFile(file, pre_buffer=True)  # one request for neighbouring columns
    if "file_key" in parquet.schema.names:
        groups = range(parquet.num_row_groups)
        holding = [index for index in groups if _may_hold(parquet.metadata.row_group(index), wanted)]
        table = parquet.read_row_groups(holding, ["file_key", *columns], use_threads=False)
        file_keys = table["file_key"].to_pylist()
    else:
        table = parquet.read(columns, use_threads=False)
        file_keys = [min(wanted).file_key] * table.num_rows
    keys = map(PageKey, file_keys, table["number"].to_pylist())
    # Slices, and `from_dlpack` in `decode`: `pa.array` and `to_numpy` import pandas, which takes 0.3 s.
    rows = {key: table.slice(index, 1) for index, key in enumerate(keys) if key in wanted}
    return list(rows), pa.concat_tables([table.slice(0, 0), *rows.values()]).select(columns)


def _may_hold(group: pq.RowGroupMetaData, wanted: Set[PageKey]) -> bool:
    keys, numbers = group.column(0).statistics, group.column(1).statistics
    first_key, last_key = keys.min, keys.max
    held_numbers = range(numbers.min, numbers.max + 1)
    return any(first_key <= key.file_key <= last_key and key.number in held_numbers for key in wanted)


def _block(row: dict[str, Any]) -> Block:
    row["bbox"] = tuple(row["bbox"])
    row["spans"] = tuple(Span(**span) for span in row.get("spans", ()))  # older stores have none
    return Block(**row)


def _page(row: dict[str, Any], reader: str | None) -> Page:
    row["signals"] = dict(row["signals"])
    return Page(**row, reader=reader)
