"""What lies between two rules of one length, and which of these bands make a table."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from pagemill.pipeline.layout.gutters import gaps_in, is_caption, is_prose, widest_opening
from pagemill.pipeline.layout.patterns import LEADING_SIGN, TABLE_NOTE
from pagemill.pipeline.layout.rows import Row
from pagemill.pipeline.layout.tables.lookalikes import is_justified_prose, is_list

MOST_LABEL_LINES = 3
MOST_PROSE_LINES_IN_ROW = 12  # two cells with more are columns of running text
MOST_RULED_PROSE_LINES_IN_ROW = 30
PARTED_SHARE = 0.25  # of the lines of a band that no vertical rule divides

# In font sizes.
WIDEST_PADDING = 2.5
WIDEST_LABEL_PADDING = 1.3
ONE_ROW = 2


class Content(Enum):
    CELLS = auto()
    LABEL = auto()  # or nothing: it is part of a table only beside cells
    OTHER = auto()


class Band(NamedTuple):
    """What lies between two rules. It `is_walled` if a vertical rule joins them."""

    top: float
    bottom: float
    rows: list[Row]
    content: Content
    is_walled: bool


def content_of(band: Band, is_divided: bool) -> Content:
    rows = band.rows
    if not rows:
        return Content.LABEL if band.is_walled else Content.OTHER
    if is_caption(rows[0]) or (not is_divided and any(is_caption(row) for row in rows)):
        return Content.OTHER
    if _is_running_text(rows, MOST_RULED_PROSE_LINES_IN_ROW if is_divided else MOST_PROSE_LINES_IN_ROW):
        return Content.OTHER
    if is_divided:
        return Content.CELLS
    padding = max(rows[0].top - band.top, band.bottom - rows[-1].bottom)
    if padding > WIDEST_PADDING * rows[0].size or TABLE_NOTE.match(rows[0].text):
        return Content.OTHER
    if _has_cells(rows):
        return Content.CELLS
    is_label = len(rows) <= MOST_LABEL_LINES and padding < WIDEST_LABEL_PADDING * rows[0].size
    return Content.LABEL if is_label else Content.OTHER


def _has_cells(rows: list[Row]) -> bool:
    """Many of the lines have gaps, or one has a gap that all the others leave white."""
    gaps = [found[0] for row in rows if (found := gaps_in(row)) and not _is_bulleted(row)]
    if not gaps or is_list(rows) or is_justified_prose(rows):
        return False
    return len(gaps) >= PARTED_SHARE * len(rows) or all(widest_opening(row, gaps[0]).width > row.size for row in rows)


def _is_bulleted(row: Row) -> bool:
    return len(row.segments) == 2 and bool(LEADING_SIGN.fullmatch(row.segments[0].text))


def _is_running_text(rows: list[Row], most_lines: int) -> bool:
    parted = [row.segments for row in rows if len(row.segments) > 1]
    leftmost = [segments[0] for segments in parted]
    rightmost = [segments[-1] for segments in parted]
    return is_prose(leftmost, most_lines) and is_prose(rightmost, most_lines)


def tables_among(bands: list[Band]) -> Iterator[list[Band]]:
    for run in _runs(bands):
        while run and run[-1].content is not Content.CELLS:
            run.pop()
        while run and run[0].content is not Content.CELLS and not _is_spanning_heading(run):
            run.pop(0)
        if sum(bool(band.rows) for band in run) > 1:
            yield run


def _runs(bands: list[Band]) -> Iterator[list[Band]]:
    """Bands that may be of one table. Text between two boxes is in neither."""
    is_boxed = sum(band.is_walled for band in bands) * 2 > len(bands)

    def may_be_in_table(band: Band) -> bool:
        if band.content is Content.LABEL:
            return band.is_walled or not is_boxed or _is_tight(band)
        return band.content is Content.CELLS

    return (list(run) for is_in_table, run in groupby(bands, may_be_in_table) if is_in_table)


def _is_tight(band: Band) -> bool:
    return band.bottom - band.top < ONE_ROW * band.rows[0].size


def _is_spanning_heading(bands: list[Band]) -> bool:
    """Whether the first band is a heading of the table's own, and no title that only stands under another rule."""
    first = bands[0]
    if len(first.rows) != 1:
        return False
    cells = next(band for band in bands if band.content is Content.CELLS)
    return first.is_walled or first.rows[0].left > min(row.segments[0].right for row in cells.rows)
