"""A page as a row, and rows as JSON lines."""

from collections.abc import Iterable
from typing import Any, BinaryIO

from pydantic_core import to_json

from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.page import Mark, Page
from pagemill.pipeline.types.record import Record

Row = dict[str, Any]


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


def write_jsonl(rows: Iterable[Row | Record], file: BinaryIO) -> int:
    count = 0
    for row in rows:
        # Some readers end a line at these two characters as well.
        file.write(to_json(row).replace("\u2028".encode(), rb"\u2028").replace("\u2029".encode(), rb"\u2029") + b"\n")
        count += 1
    return count
