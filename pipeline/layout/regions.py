"""Split rows into regions in reading order: running text, columns and tables.

Columns and tables both show as a gutter. What stands on either side of it tells them apart.
"""

from collections.abc import Iterator
from typing import NamedTuple

from pagemill.pipeline.layout.gutters import FEWEST_PROSE_WORDS, Gutter, are_close, gutters_from
from pagemill.pipeline.layout.patterns import POSTAL_CODE, is_figure, is_marker
from pagemill.pipeline.layout.rows import Row, Rules, Segment, rows_of

# In font sizes.
WIDE_GUTTER = 1.7
SHORTEST_PROSE_LINE = 8
HEADING_SIZE = 1.25
WRAPPED_LINE_GAP = 0.6

DEEPEST_NESTING = 12
FEWEST_TABLE_RULES = 2
FEWEST_PROSE_LINES = 3  # beside a wide gutter
FEWEST_ROWS_BY_NARROW_GUTTER = 6  # justified type lines its spaces up by chance for a few rows
PROSE_SHARE = 0.4  # of a column's lines
WRAPPED_SHARE = 0.15  # of its lines of prose, which open with a small letter
MOST_TWIN_SEGMENTS = 4


class Region(NamedTuple):
    rows: list[Row]
    is_table: bool = False


def regions_of(rows: list[Row], rules: Rules, depth: int = 0) -> Iterator[Region]:
    done = index = 0
    while index < len(rows):
        if len(rows[index].segments) == 1:
            index += 1
            continue
        gutters = gutters_from(rows, index, first=done)
        column_gutter = _column_gutter(rows, gutters, rules) if depth < DEEPEST_NESTING else None
        if column_gutter:
            start = column_gutter.start
            stop = column_gutter.stop
            columns = _columns(rows, column_gutter)
            inner = [region for column in columns for region in regions_of(rows_of(column), rules, depth + 1)]
        elif gutters and _parts_cells(rows, gutters):
            start = index
            stop = _table_stop(rows, gutters[0])
            inner = [Region(rows[start:stop], is_table=True)]
        else:
            index += 1
            continue
        if start > done:
            yield Region(rows[done:start])
        yield from inner
        done = index = stop
    if done < len(rows):
        yield Region(rows[done:])


def _column_gutter(rows: list[Row], gutters: list[Gutter], rules: Rules) -> Gutter | None:
    return next((gutter for gutter in gutters if _parts_columns(rows, gutter, rules)), None)


def _columns(rows: list[Row], gutter: Gutter) -> list[list[Segment]]:
    """The left column, the right one, and any inset between them."""
    segments = [segment for row in rows[gutter.start : gutter.stop] for segment in row.segments]
    middle = gutter.gap.middle
    return [
        [segment for segment in segments if segment.right <= middle],
        [segment for segment in segments if segment.left > middle],
        [segment for segment in segments if segment.left <= middle < segment.right],
    ]


def _parts_columns(rows: list[Row], gutter: Gutter, rules: Rules) -> bool:
    spanned = rows[gutter.start : gutter.stop]
    middle = gutter.gap.middle
    if len(spanned) < 2 or rules.crossing(middle, spanned[0].bottom, spanned[-1].top) >= FEWEST_TABLE_RULES:
        return False
    is_wide = gutter.gap.width > WIDE_GUTTER * rows[gutter.parted[0]].size
    fewest_lines = FEWEST_PROSE_LINES if is_wide else FEWEST_ROWS_BY_NARROW_GUTTER
    if all(_is_prose(side, fewest_lines) for side in _neighbours(spanned, middle)):
        return True
    return is_wide and _are_twin_blocks([rows[index] for index in gutter.parted], middle)


def _neighbours(rows: list[Row], x: float) -> tuple[list[Segment], list[Segment]]:
    """In each row, the nearest segment to the left of `x` and the nearest to its right."""
    before: list[Segment] = []
    after: list[Segment] = []
    for row in rows:
        before += [segment for segment in row.segments if segment.left < x][-1:]
        after += [segment for segment in row.segments if segment.left >= x and not is_marker(segment.text)][:1]
    return before, after


def _is_prose(lines: list[Segment], fewest_lines: int) -> bool:
    full = [
        line
        for line in lines
        if len(line.words) >= FEWEST_PROSE_WORDS and line.right - line.left > SHORTEST_PROSE_LINE * line.size
    ]
    wrapped = sum(line.text[0].islower() for line in full)
    return len(full) >= max(fewest_lines, PROSE_SHARE * len(lines)) and wrapped >= WRAPPED_SHARE * len(full)


def _are_twin_blocks(rows: list[Row], x: float) -> bool:
    """Two signature blocks or two addresses side by side."""
    if len(rows) < 2 or any(len(row.segments) > MOST_TWIN_SEGMENTS for row in rows):
        return False
    left = [" ".join(segment.text for segment in row.segments if segment.left < x) for row in rows]
    right = [" ".join(segment.text for segment in row.segments if segment.left >= x) for row in rows]
    if any(map(is_figure, right)) and _count_ending_in_figure(rows) * 2 > len(rows):
        return False
    if any(map(_have_same_label, left, right)):
        return True
    if left[0].endswith(":") and right[0].endswith(":"):
        return True
    are_addresses = any(map(POSTAL_CODE.search, left)) and any(map(POSTAL_CODE.search, right))
    return are_addresses and all(len(row.segments) == 2 for row in rows)


def _have_same_label(left: str, right: str) -> bool:
    return ":" in left and left.partition(":")[0] == right.partition(":")[0]


def _count_ending_in_figure(rows: list[Row]) -> int:
    return sum(is_figure(row.segments[-1].text) for row in rows)


def _parts_cells(rows: list[Row], gutters: list[Gutter]) -> bool:
    parted = [rows[index] for index in gutters[0].parted]
    wide = WIDE_GUTTER * parted[0].size
    if any(len(gutter.parted) > 1 and gutter.gap.width > wide for gutter in gutters):
        return True
    if len(parted) >= FEWEST_ROWS_BY_NARROW_GUTTER:
        return True
    figures = _count_ending_in_figure(parted)
    return figures > 1 and figures * 2 >= len(parted)


def _table_stop(rows: list[Row], gutter: Gutter) -> int:
    """A table ends with its last row of several cells before any heading, and any lines that wrap from it."""
    first = gutter.parted[0]
    heading_size = HEADING_SIZE * rows[first].size
    headings = (
        index
        for index in range(first, gutter.stop)
        if len(rows[index].segments) == 1 and rows[index].size > heading_size
    )
    limit = next(headings, gutter.stop)
    stop = max(index for index in gutter.parted if index < limit) + 1
    left = min(rows[index].left for index in gutter.parted)
    while stop < limit and are_close(rows[stop - 1], rows[stop], WRAPPED_LINE_GAP):
        row = rows[stop]
        opens_paragraph = row.left < left + row.size and not row.text[0].islower()
        if opens_paragraph:
            break
        stop += 1
    return stop
