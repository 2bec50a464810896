"""Pages as Parquet: a row for each page, with its words as flat lists of numbers.

A file holds pages of many documents, in the order of their file keys, so its footer says where to find one of them.
Older stores have files of one document each, which lack that column.
"""

from collections.abc import Collection, Mapping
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


def decode(file: IO[bytes], file_key: str, numbers: Collection[int], reader: str | None, text_only: bool) -> list[Page]:
    """With `text_only`, they have no words and blocks, which is all that a manifest and search need."""
    if text_only:
        names = [name for name in _PAGE_COLUMNS.names if name != "blocks"]
        return [_page(row, reader) for row in _rows(file, file_key, numbers, names).to_pylist()]
    table = _rows(file, file_key, numbers, [*_PAGE_COLUMNS.names, *(f"word_{name}" for name in Words._fields)])
    if not table.num_rows:
        return []
    word_columns = []
    for name, empty in Words()._asdict().items():
        lists = table[f"word_{name}"].combine_chunks()
        parts = np.split(lists.values.to_numpy(), lists.offsets.to_numpy()[1:-1])
        word_columns.append([part.reshape(-1, *empty.shape[1:]) for part in parts])
    pages = []
    for row, *words in zip(table.select(_PAGE_COLUMNS.names).to_pylist(), *word_columns, strict=True):
        row["blocks"] = tuple(map(_block, row["blocks"]))
        row["words"] = Words(*words)
        pages.append(_page(row, reader))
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


def _rows(file: IO[bytes], file_key: str, numbers: Collection[int], columns: list[str]) -> pa.Table:
    parquet = pq.ParquetFile(file, pre_buffer=True)  # one request for neighbouring columns
    if "file_key" in parquet.schema.names:
        wanted = range(min(numbers), max(numbers) + 1)
        groups = range(parquet.num_row_groups)
        holding = [index for index in groups if _may_hold(parquet.metadata.row_group(index), file_key, wanted)]
        table = parquet.read_row_groups(holding, ["file_key", *columns], use_threads=False)
        file_keys = table["file_key"].to_pylist()
    else:
        table = parquet.read(columns, use_threads=False)
        file_keys = [file_key] * table.num_rows
    keys = zip(file_keys, table["number"].to_pylist(), strict=True)
    is_wanted = [key == file_key and number in numbers for key, number in keys]
    return table.select(columns).filter(pa.array(is_wanted, pa.bool_()))


def _may_hold(group: pq.RowGroupMetaData, file_key: str, wanted: range) -> bool:
    keys, numbers = group.column(0).statistics, group.column(1).statistics
    return keys.min <= file_key <= keys.max and numbers.min < wanted.stop and wanted.start <= numbers.max


def _block(row: dict[str, Any]) -> Block:
    row["bbox"] = tuple(row["bbox"])
    row["spans"] = tuple(Span(**span) for span in row.get("spans", ()))  # older stores have none
    return Block(**row)


def _page(row: dict[str, Any], reader: str | None) -> Page:
    row["signals"] = dict(row["signals"])
    return Page(**row, reader=reader)
