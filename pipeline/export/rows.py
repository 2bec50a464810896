"""A page as a row, and rows as JSON lines."""

from collections.abc import Iterable
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from pydantic_core import to_json

from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.page import Mark, Page
from pagemill.pipeline.types.record import Record

Row = dict[str, Any]


class WordColumns(NamedTuple):
    """A page's words as they are exported, with an element for each word in every column."""

    text: list[str]
    start: np.ndarray
    bbox: np.ndarray
    confidence: np.ndarray
    struck: np.ndarray
    handwritten: np.ndarray


def word_columns(page: Page) -> WordColumns:
    words = page.words
    return WordColumns(
        text=[page.text[start:end] for start, end in words.spans.tolist()],
        start=words.spans[:, 0],
        bbox=words.boxes.astype(float).round(1),
        confidence=words.confidence.astype(float).round(3),
        struck=words.marks & Mark.STRUCK.value != 0,
        handwritten=words.marks & Mark.HANDWRITTEN.value != 0,
    )


def page_row(document: Document, page: Page) -> Row:
    texts, *arrays = word_columns(page)
    columns = zip(texts, *(array.tolist() for array in arrays), strict=True)
    words = [
        {"text": text, "start": start, "bbox": bbox, "confidence": sure, "struck": struck, "handwritten": handwritten}
        for text, start, bbox, sure, struck, handwritten in columns
    ]
    return row_without_words(document, page) | {"words": words}


def row_without_words(document: Document, page: Page) -> Row:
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
    }


def write_jsonl(rows: Iterable[Row | Record], file: BinaryIO) -> int:
    count = 0
    for row in rows:
        # Some readers end a line at these two characters as well.
        file.write(to_json(row).replace("\u2028".encode(), rb"\u2028").replace("\u2029".encode(), rb"\u2029") + b"\n")
        count += 1
    return count
