"""A page once it is read: its text, and where each word, block and table lies."""

from dataclasses import dataclass, field
from enum import IntFlag
from typing import Any, Literal, NamedTuple

import numpy as np

Box = tuple[float, float, float, float]
PageStatus = Literal["read", "blank", "failed"]
Route = Literal["native", "ocr", "vlm"]
Quality = Literal["good", "poor"]
BlockKind = Literal[
    "heading",
    "paragraph",
    "clause",
    "table",
    "footnote",
    "signature",
    "header",
    "footer",
    "margin",
    "stamp",
    "watermark",
]
# Blocks that are on the page but no part of its running text.
FURNITURE = frozenset({"header", "footer", "margin", "stamp", "watermark"})


class Mark(IntFlag):
    STRUCK = 1
    BOLD = 2
    SCANNED = 4
    CAREFUL = 8
    STAMP = 16
    WATERMARK = 32
    HANDWRITTEN = 64
    AT_SIGNATURE = 128  # the print that is nearest to a signature in ink


class Words(NamedTuple):
    """Columns, in reading order. `spans` are offsets into the page's text."""

    spans: np.ndarray = np.empty((0, 2), np.int32)
    boxes: np.ndarray = np.empty((0, 4), np.float32)
    confidence: np.ndarray = np.empty(0, np.float32)
    marks: np.ndarray = np.empty(0, np.uint8)

    def touching(self, start: int, end: int) -> slice:
        """The words that have a character between two offsets."""
        starts, ends = self.spans.T
        first = ends.searchsorted(start, side="right")
        stop = starts.searchsorted(end)
        return slice(int(first), int(stop))


class Span(NamedTuple):
    """A cell that covers several rows or columns. Its text is at `row` and `column`, from 0, and the rest is empty."""

    row: int
    column: int
    rows: int
    columns: int


class Block(NamedTuple):
    """A table's text has a line for each row and a tab between cells, so its cells need no second copy."""

    kind: BlockKind
    start: int
    end: int
    bbox: Box
    number: str | None = None  # of a numbered clause or heading
    header_rows: int = 0
    spans: tuple[Span, ...] = ()
    continues: bool = False  # a table that goes on from the page before


@dataclass(frozen=True, slots=True)
class Page:
    """Boxes are in points from the top left of the page as a viewer shows it. Its text runs at `angle` degrees.

    `reader` is the fingerprint of what read a stored page. It is None for one that has just been read.
    """

    number: int
    status: PageStatus
    route: Route
    reason: str
    quality: Quality | None = None
    label: str | None = None
    detail: str | None = None
    width: float = 0
    height: float = 0
    angle: float = 0
    text: str = ""
    words: Words = field(default_factory=Words)
    blocks: tuple[Block, ...] = ()
    signals: dict[str, float] = field(default_factory=dict)
    reader: str | None = None
    own_blocks: tuple[Block, ...] | None = None  # as they were before the page was linked with others

    def cells(self, table: Block) -> list[list[str]]:
        return [row.split("\t") for row in self.text[table.start : table.end].split("\n")]

    def coverage(self) -> dict[str, Any]:
        """This page's line in the manifest."""
        return {
            "page": self.number,
            "label": self.label,
            "status": self.status,
            "quality": self.quality,
            "route": self.route,
            "reason": self.reason,
            "detail": self.detail,
            "signals": self.signals,
        }


def enclosing(boxes: np.ndarray) -> Box:
    lefts, tops, rights, bottoms = boxes.T.tolist()  # for a few words, quicker than numpy's own `min`
    return round(min(lefts), 1), round(min(tops), 1), round(max(rights), 1), round(max(bottoms), 1)
