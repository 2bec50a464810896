"""Find the tables that rules frame: three or more of one length, with rows of cells between them."""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pagemill.pipeline.layout.gutters import are_close, gaps_in, is_caption, is_prose_line
from pagemill.pipeline.layout.patterns import LIST_SIGN, TABLE_NOTE
from pagemill.pipeline.layout.rows import Row, Segment, rows_of
from pagemill.pipeline.layout.ruling import Parallels, Rule, Ruling
from pagemill.pipeline.layout.tables.bands import Band, Content, content_of, tables_among
from pagemill.pipeline.layout.tables.records import WRAPPED_LINE_GAP

FEWEST_RULES = 3
MOST_STACKS = 40  # bounds the work on a page of hatching
FEWEST_CELLS_PAST_BORDER = 3
DIVIDED_DEPTH = 0.65  # of the space between two rules: a heading may span the columns above it
NEARLY_ALL = 0.8

# In points.
SHORTEST_RULE = 60
SAME_END = 6
CORNER = 4
WIDEST_DOUBLE_RULE = 6
# In font sizes.
OVERHANG = 1.5
NEXT_ROW_GAP = 1.2
SAME_BASELINE = 0.15


class _Stack(NamedTuple):
    """Rules of one length, one above another."""

    left: float
    right: float
    levels: list[float]

    def holds(self, segment: Segment) -> bool:
        return self.left < segment.centre < self.right

    def is_overhung_by(self, row: Row) -> bool:
        return max(self.left - row.left, row.right - self.right) > OVERHANG * row.size


class Frames:
    """Offers the rows of each framed table in turn. Those that are taken are not offered again."""

    def __init__(self, rows: list[Row], ruling: Ruling) -> None:
        self.rows = rows
        self._ruling = ruling
        self._taken: set[int] = set()

    def __iter__(self) -> Iterator[list[Row]]:
        parted = [row for row in self.rows if len(row.segments) > 1]
        if not any(map(gaps_in, parted)):
            return
        for stack in _stacks(self._ruling.horizontal):
            if any(stack.levels[0] < row.middle < stack.levels[-1] and gaps_in(row) for row in parted):
                yield from self._tables_in(stack)

    def take(self, table: list[Row]) -> None:
        self._taken.update(word for row in table for word in row.words)
        segments = (segment for row in self.rows for segment in row.segments)
        self.rows = rows_of(segment for segment in segments if segment.words[0] not in self._taken)

    def _tables_in(self, stack: _Stack) -> Iterator[list[Row]]:
        rows = rows_of(segment for row in self.rows for segment in row.segments if stack.holds(segment))
        for bands in tables_among(self._bands(stack, rows)):
            framed = [row for band in bands for row in band.rows]
            # The table above may have reached into this one.
            if framed[0].words[0] not in self._taken and not self._goes_on_sideways(framed, stack):
                yield self._with_open_ends(bands, [row for row in rows if row.words[0] not in self._taken], stack)

    def _bands(self, stack: _Stack, rows: list[Row]) -> list[Band]:
        verticals = self._ruling.vertical.between(stack.left - SAME_END, stack.right + SAME_END)
        dividers = self._ruling.vertical.between(stack.left + SAME_END, stack.right - SAME_END)
        middles = [row.middle for row in rows]
        bands = []
        for top, bottom in pairwise(stack.levels):
            inside = rows[bisect(middles, top) : bisect(middles, bottom)]
            if not inside and bottom - top < WIDEST_DOUBLE_RULE:
                continue
            walls = [rule.level for rule in verticals if rule.start < top + CORNER and rule.end > bottom - CORNER]
            is_divided = any(rule.passes(top + DIVIDED_DEPTH * (bottom - top)) for rule in dividers)
            band = Band(top, bottom, inside, Content.OTHER, bool(walls))
            if not any(map(stack.is_overhung_by, inside)):
                band = band._replace(content=content_of(band, is_divided))
            bands.append(band)
        return bands

    def _goes_on_sideways(self, framed: list[Row], stack: _Stack) -> bool:
        """Whether the rules frame only some of a table's columns."""
        beside = [
            segment.middle
            for row in self.rows
            if framed[0].top < row.middle < framed[-1].bottom
            for segment in row.segments
            if not stack.holds(segment) and not self._is_framed(segment, stack)
            if not (is_prose_line(segment) and segment.text[0].islower())
        ]
        continued = sum(any(abs(y - row.middle) < SAME_BASELINE * row.size for y in beside) for row in framed)
        return continued >= NEARLY_ALL * len(framed)

    def _is_framed(self, segment: Segment, beside: _Stack) -> bool:
        """Whether it stands in a boxed table of its own."""
        sides = self._ruling.vertical.around(segment.centre, segment.middle)
        if sides is None:
            return False
        left, right = sides
        return left > beside.right + CORNER or right < beside.left - CORNER

    def _with_open_ends(self, bands: list[Band], rows: list[Row], stack: _Stack) -> list[Row]:
        """With the headings above the first rule and the rows below the last, where the table has no border."""
        middles = [row.middle for row in rows]
        start = bisect(middles, bands[0].top)
        stop = bisect(middles, bands[-1].bottom)
        start -= self._count_outer_rows(rows[start::-1], stack, has_border=all(band.is_walled for band in bands[:2]))
        stop += self._count_outer_rows(rows[stop - 1 :], stack, has_border=all(band.is_walled for band in bands[-2:]))
        return rows[start:stop]

    def _count_outer_rows(self, rows: list[Row], stack: _Stack, has_border: bool) -> int:
        """`rows` lead away from the table, and the first is its own. One that is not of it may lie between two."""
        count = 0
        for number, (inner, row) in enumerate(pairwise(rows), 1):
            if number > count + 2 or stack.is_overhung_by(row) or is_caption(row) or TABLE_NOTE.match(row.text):
                break
            upper, lower = (inner, row) if inner.top < row.top else (row, inner)
            dividers = self._ruling.vertical.crossing(row.middle, stack.left + SAME_END, stack.right - SAME_END)
            is_as_full = len(row.segments) >= max(FEWEST_CELLS_PAST_BORDER, NEARLY_ALL * len(inner.segments))
            may_wrap = 0 < count == number - 1 and are_close(upper, lower, WRAPPED_LINE_GAP)
            if any(divider.passes(inner.middle) for divider in dividers):
                count = number
            elif (has_border and not is_as_full) or not are_close(upper, lower, NEXT_ROW_GAP):
                break
            elif _has_cells(row) or (may_wrap and (row.left > inner.left + row.size or row.text[0].islower())):
                count = number
            elif is_prose_line(row.segments[-1]) and row.right - row.left > (stack.right - stack.left) / 2:
                break
        return count


def _has_cells(row: Row) -> bool:
    is_footnote = len(row.segments) == 2 and LIST_SIGN.fullmatch(row.segments[0].text)
    return bool(gaps_in(row)) and not is_footnote


def _stacks(horizontals: Parallels) -> list[_Stack]:
    """The widest first, since the narrower may part a few cells of the same table."""
    rules = [rule for rule in horizontals.rules if rule.end - rule.start > SHORTEST_RULE]
    stacks: list[_Stack] = []
    while len(rules) >= FEWEST_RULES and len(stacks) < MOST_STACKS:
        widest = max(rules, key=lambda rule: rule.end - rule.start)
        stacks.append(_Stack(widest.start, widest.end, [rule.level for rule in rules if _are_alike(rule, widest)]))
        rules = [rule for rule in rules if not _are_alike(rule, widest)]
    return [stack for stack in stacks if len(stack.levels) >= FEWEST_RULES]


def _are_alike(rule: Rule, other: Rule) -> bool:
    return abs(rule.start - other.start) < SAME_END and abs(rule.end - other.end) < SAME_END
