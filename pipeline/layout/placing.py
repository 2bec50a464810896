"""Put a table that was lifted out of the page back among its blocks, in reading order."""

from typing import NamedTuple

import numpy as np

from pagemill.pipeline.layout.blocks import Draft
from pagemill.pipeline.types.page import enclosing


class _Outline(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def is_in_line_with(self, other: "_Outline") -> bool:
        return self.left < other.right and other.left < self.right

    def is_beside(self, other: "_Outline") -> bool:
        return self.top < other.bottom and other.top < self.bottom


def with_tables(drafts: list[Draft], tables: list[Draft], word_boxes: np.ndarray) -> list[Draft]:
    """`word_boxes` are in the level frame."""

    def outline_of(draft: Draft) -> _Outline:
        return _Outline(*enclosing(word_boxes[draft.words]))

    result = list(drafts)
    outlines = [outline_of(draft) for draft in drafts]
    for table in sorted(tables, key=lambda table: outline_of(table).top):
        outline = outline_of(table)
        index = _place(outline, outlines)
        result.insert(index, table)
        outlines.insert(index, outline)
    return result


def _place(table: _Outline, blocks: list[_Outline]) -> int:
    """After what stands above it and before what stands below it. Between those, columns go from left to right."""
    in_line = [index for index, block in enumerate(blocks) if block.is_in_line_with(table)]
    start = max((index + 1 for index in in_line if blocks[index].top < table.top), default=0)
    stop = min((index for index in in_line if index >= start), default=len(blocks))
    has_columns = any(block.is_beside(table) for block in blocks[start:stop])
    for index in range(start, stop):
        block = blocks[index]
        comes_first = block.right <= table.left if has_columns else block.top < table.top
        if not comes_first:
            return index
    return stop
