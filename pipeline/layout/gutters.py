"""Trace gutters: strips of white that run down through several rows."""

from itertools import pairwise
from typing import NamedTuple

from pagemill.pipeline.layout.patterns import CAPTION, is_figure, is_marker, is_typed_rule
from pagemill.pipeline.layout.rows import Row, Segment

# In font sizes.
NARROWEST_GUTTER = 0.5
PINCHED_GUTTER = 0.25  # what may be left of one after the ragged edges of all its rows
LONGEST_BREAK = 3.0
COLUMN_EDGE_TOLERANCE = 0.6
BESIDE_INSET = 1.5
SHORTEST_PROSE_LINE = 8

ESTABLISHED_ROWS = 6  # once a gutter has parted this many, an inset or one crowded row does not end it
MOST_HEADING_ROWS = 3
FEWEST_PROSE_WORDS = 3
PROSE_SHARE = 0.4  # of a column's lines
WRAPPED_SHARE = 0.15  # of its lines of prose, which open with a small letter


class Gap(NamedTuple):
    left: float
    right: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


class Gutter(NamedTuple):
    """It runs from row `start` to just before row `stop`. `parted` are the rows with text on both sides."""

    gap: Gap
    start: int
    stop: int
    parted: list[int]


def rows_beside_others(rows: list[Row]) -> list[int]:
    """The indexes of those where a gutter may begin: they have several segments, or the next is to one side."""
    pairs = enumerate(pairwise(rows + rows[-1:]))
    return [
        index
        for index, (row, following) in pairs
        if len(row.segments) > 1 or following.left > row.right or following.right < row.left
    ]


def gutters_from(rows: list[Row], index: int, first: int) -> list[Gutter]:
    """The gutters through row `index`, the longest first. None reaches above row `first`.

    A row below that runs across a gutter by accident is replaced, in `rows`, by one that is split there.
    """
    gaps = gaps_in(rows[index]) or _staggered_gaps(rows[index : index + 2])
    gutters = [trace(rows, index, gap, first) for gap in gaps]
    return sorted(gutters, key=lambda gutter: -len(gutter.parted))


def are_close(upper: Row, lower: Row, font_sizes: float) -> bool:
    return lower.top - upper.bottom < font_sizes * max(upper.size, lower.size)


def is_prose_line(line: Segment) -> bool:
    return len(line.words) >= FEWEST_PROSE_WORDS and line.right - line.left > SHORTEST_PROSE_LINE * line.size


def is_prose(lines: list[Segment], fewest_lines: int) -> bool:
    full = [line for line in lines if is_prose_line(line)]
    wrapped = sum(line.text[0].islower() for line in full)
    return len(full) >= max(fewest_lines, PROSE_SHARE * len(lines)) and wrapped >= WRAPPED_SHARE * len(full)


def is_caption(row: Row) -> bool:
    if len(row.segments) > 2 or not CAPTION.match(row.segments[0].text):
        return False
    return len(row.segments) == 1 or not is_figure(row.segments[1].text)


def gaps_in(row: Row) -> list[Gap]:
    """Those that may be part of a gutter. The one after a hanging number or a caption's is not."""
    if len(row.segments[0].words) == 2 and is_caption(row):
        return []
    return [
        Gap(before.right, after.left)
        for before, after in pairwise(row.segments)
        if after.left - before.right >= NARROWEST_GUTTER * row.size and not is_marker(before.text)
    ]


def _staggered_gaps(rows: list[Row]) -> list[Gap]:
    """Where two columns are half a line out of step, no row has text of both."""
    if len(rows) < 2 or rows[1].top > rows[0].bottom or not all(is_prose_line(row.segments[0]) for row in rows):
        return []
    gap = Gap(min(row.right for row in rows), max(row.left for row in rows))
    return [gap] if gap.width >= NARROWEST_GUTTER * rows[0].size else []


def trace(rows: list[Row], index: int, gap: Gap, first: int) -> Gutter:
    narrowest = PINCHED_GUTTER * rows[index].size
    parted = [index]
    stop = index + 1
    for below in range(index + 1, len(rows)):
        if not are_close(rows[below - 1], rows[below], LONGEST_BREAK):
            break
        is_established = len(parted) >= ESTABLISHED_ROWS
        if is_established:
            rows[below] = _split_at_gap(rows, below, gap)
        opening = widest_opening(rows[below], gap)
        if is_established and opening.width < gap.width / 2 and _is_inset(rows, below, gap.middle):
            continue
        if opening.width < narrowest:
            is_under_headings = len(parted) <= MOST_HEADING_ROWS and any(map(gaps_in, rows[below + 1 : below + 2]))
            if is_under_headings and is_typed_rule(rows[below].text):
                continue
            break
        gap = opening
        stop = below + 1
        if rows[below].left < gap.left and rows[below].right > gap.right:
            parted.append(below)

    start = index
    while start > first and are_close(rows[start - 1], rows[start], LONGEST_BREAK / 2):
        if widest_opening(rows[start - 1], gap).width < max(narrowest, gap.width / 2):
            break
        start -= 1
    return Gutter(gap, start, stop, parted)


def _split_at_gap(rows: list[Row], index: int, gap: Gap) -> Row:
    """The row, split at a gutter that only it closes, if a word of it begins where the next column does."""
    row = rows[index]
    position = _segment_across(row, gap.middle)
    if position is None or index + 1 == len(rows):
        return row
    next_row = rows[index + 1]
    if not are_close(row, next_row, 1) or _segment_across(next_row, gap.middle) is not None:
        return row
    segment = row.segments[position]
    for word, left in enumerate(segment.word_lefts[1:], 1):
        if abs(left - gap.right) < COLUMN_EDGE_TOLERANCE * row.size:
            halves = segment.split(word, gap.left, gap.right)
            return Row([*row.segments[:position], *halves, *row.segments[position + 1 :]])
    return row


def _segment_across(row: Row, x: float) -> int | None:
    for position, segment in enumerate(row.segments):
        if segment.left < x < segment.right:
            return position
    return None


def _is_inset(rows: list[Row], index: int, x: float) -> bool:
    """Whether what blocks a gutter has text running on at both its sides, as a caption or a pull quote has."""
    blocker = min(rows[index].segments, key=lambda segment: abs(segment.left + segment.right - 2 * x))
    beside = [
        segment
        for row in rows[index - 1 : index + 2]
        for segment in row.segments
        if len(segment.words) >= FEWEST_PROSE_WORDS
        and abs(segment.middle - blocker.middle) < BESIDE_INSET * segment.size
    ]
    has_text_to_left = any(other.right < blocker.left for other in beside)
    return has_text_to_left and any(other.left > blocker.right for other in beside)


def widest_opening(row: Row, gap: Gap) -> Gap:
    """The widest part of `gap` that the row leaves white."""
    left, right = gap
    widest_left = widest_right = left
    for segment in row.segments:
        if segment.left >= right:
            break
        if segment.right <= left:
            continue
        if segment.left - left > widest_right - widest_left:
            widest_left, widest_right = left, segment.left
        left = segment.right
    return Gap(left, right) if right - left > widest_right - widest_left else Gap(widest_left, widest_right)
