"""Pages as Parquet: a row for each page, with its words as flat lists of numbers."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pagemill.pipeline.types.page import Block, Page, Words

_BLOCK = pa.struct(
    {
        "kind": pa.string(),
        "start": pa.int32(),
        "end": pa.int32(),
        "bbox": pa.list_(pa.float64()),
        "number": pa.string(),
        "header_rows": pa.int32(),
        "continues": pa.bool_(),
    }
)
_PAGE_COLUMNS = pa.schema(
    {"number": pa.int32()}
    | dict.fromkeys(["status", "route", "reason", "quality", "label", "detail", "text"], pa.string())
    | dict.fromkeys(["width", "height", "angle"], pa.float64())
    | {"blocks": pa.list_(_BLOCK), "signals": pa.map_(pa.string(), pa.float64())}
)


def encode(pages: Sequence[Page]) -> pa.Buffer:
    columns = {
        field.name: pa.array([getattr(page, field.name) for page in pages], field.type) for field in _PAGE_COLUMNS
    }
    for name, arrays in zip(Words._fields, zip(*(page.words for page in pages), strict=True), strict=True):
        offsets = np.cumsum([0] + [array.size for array in arrays], dtype=np.int32)
        columns[f"word_{name}"] = pa.ListArray.from_arrays(offsets, np.concatenate(arrays, axis=None))
    sink = pa.BufferOutputStream()
    pq.write_table(
        pa.table(columns), sink, compression="zstd", use_dictionary=False, write_statistics=False, store_schema=False
    )
    return sink.getvalue()


def decode_text(parquet: bytes, reader: str | None = None) -> list[Page]:
    """Without words and blocks, which is all that a manifest and search need."""
    names = [name for name in _PAGE_COLUMNS.names if name != "blocks"]
    rows = pq.ParquetFile(pa.BufferReader(parquet)).read(names, use_threads=False).to_pylist()
    return [Page(**row | {"signals": dict(row["signals"])}, reader=reader) for row in rows]


def decode(parquet: bytes, reader: str | None = None) -> list[Page]:
    table = pq.ParquetFile(pa.BufferReader(parquet)).read(use_threads=False)
    word_columns = []
    for name, empty in Words()._asdict().items():
        lists = table[f"word_{name}"].combine_chunks()
        parts = np.split(lists.values.to_numpy(), lists.offsets.to_numpy()[1:-1])
        word_columns.append([part.reshape(-1, *empty.shape[1:]) for part in parts])
    pages = []
    for row, *words in zip(table.select(_PAGE_COLUMNS.names).to_pylist(), *word_columns, strict=True):
        blocks = tuple(Block(**block | {"bbox": tuple(block["bbox"])}) for block in row["blocks"])
        typed = {"blocks": blocks, "signals": dict(row["signals"]), "words": Words(*words)}
        pages.append(Page(**row | typed, reader=reader))
    return pages
