"""Split rows into regions in reading order: running text, columns and tables.

Columns and tables both show as a gutter, a strip of white that runs down through several rows. What stands
on either side of it tells them apart.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pagemill.pipeline.layout.patterns import POSTAL_CODE, is_figure, is_marker
from pagemill.pipeline.layout.rows import Row, Rules, Segment, rows_of

NARROWEST_GUTTER = 0.5  # these are in font sizes
PINCHED_GUTTER = 0.25  # what may be left of one after the ragged edges of all its rows
WIDE_GUTTER = 1.7
LONGEST_BREAK = 3.0
DEEPEST_NESTING = 12
FEWEST_BEFORE_INSET = 6  # rows


class Region(NamedTuple):
    rows: list[Row]
    is_table: bool = False


class Gutter(NamedTuple):
    """It runs from row `start` to just before row `stop`. `parted` are the rows with text on both sides."""

    left: float
    right: float
    start: int
    stop: int
    parted: list[int]

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def regions_of(rows: list[Row], rules: Rules, depth: int = 0) -> Iterator[Region]:
    done = index = 0
    while index < len(rows):
        if len(rows[index].segments) == 1:
            index += 1
            continue
        gutters = [_follow(rows, index, gap, done) for gap in _gaps(rows[index])]
        gutters.sort(key=lambda gutter: -len(gutter.parted))
        columns = next((g for g in gutters if depth < DEEPEST_NESTING and _parts_columns(rows, g, rules)), None)
        if columns:
            start, stop = columns.start, columns.stop
            inner = [region for side in _sides(rows, columns) for region in regions_of(rows_of(side), rules, depth + 1)]
        elif gutters and _parts_cells(rows, gutters):
            start, stop = index, _table_stop(rows, gutters[0])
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


def _gaps(row: Row) -> list[tuple[float, float]]:
    return [
        (before.right, after.left)
        for before, after in pairwise(row.segments)
        if after.left - before.right >= NARROWEST_GUTTER * row.size and not is_marker(before.text)
    ]


def _follow(rows: list[Row], index: int, gap: tuple[float, float], first: int) -> Gutter:
    """Trace a gap down from row `index`, and up no further than row `first`."""
    narrowest = PINCHED_GUTTER * rows[index].size
    parted, start, stop = [index], index, index + 1
    for below in range(index + 1, len(rows)):
        if not _is_close(rows[below - 1], rows[below], LONGEST_BREAK):
            break
        if len(parted) >= FEWEST_BEFORE_INSET:
            rows[below] = _opened(rows, below, gap)
        narrowed = _widest_opening(rows[below], *gap)
        width = narrowed[1] - narrowed[0]
        if (
            width < (gap[1] - gap[0]) / 2
            and len(parted) >= FEWEST_BEFORE_INSET
            and _is_inset(rows, below, sum(gap) / 2)
        ):
            continue
        if width < narrowest:
            break
        gap, stop = narrowed, below + 1
        if rows[below].left < gap[0] and rows[below].right > gap[1]:
            parted.append(below)
    while start > first and _is_close(rows[start - 1], rows[start], LONGEST_BREAK / 2):
        narrowed = _widest_opening(rows[start - 1], *gap)
        if narrowed[1] - narrowed[0] < max(narrowest, (gap[1] - gap[0]) / 2):
            break
        start -= 1
    return Gutter(*gap, start, stop, parted)


def _opened(rows: list[Row], index: int, gap: tuple[float, float]) -> Row:
    """The row, cut at a gutter that only it closes, if a word of it begins where the next column does."""
    row, middle = rows[index], sum(gap) / 2
    across = [segment for segment in row.segments if segment.left < middle < segment.right]
    is_last = index + 1 == len(rows) or not _is_close(row, rows[index + 1], 1)
    if (
        not across
        or is_last
        or any(s.left < middle < s.right for near in rows[index + 1 : index + 2] for s in near.segments)
    ):
        return row
    cut = next((n for n, place in enumerate(across[0].places) if n and abs(place - gap[1]) < 0.6 * row.size), None)
    at = row.segments.index(across[0])
    return Row([*row.segments[:at], *across[0].cut(cut, *gap), *row.segments[at + 1 :]]) if cut else row


def _is_inset(rows: list[Row], index: int, x: float) -> bool:
    """Whether what blocks a gutter has text running on at both its sides, as a caption or a pull quote has."""
    row = rows[index]
    blocker = min(row.segments, key=lambda segment: abs(segment.left + segment.right - 2 * x))
    level = [
        segment
        for near in rows[index - 1 : index + 2]
        for segment in near.segments
        if len(segment.words) > 2 and abs(segment.middle - blocker.middle) < 1.5 * segment.size
    ]
    return any(other.right < blocker.left for other in level) and any(other.left > blocker.right for other in level)


def _is_close(upper: Row, lower: Row, sizes: float) -> bool:
    return lower.top - upper.bottom < sizes * max(upper.size, lower.size)


def _widest_opening(row: Row, left: float, right: float) -> tuple[float, float]:
    best = (left, left)
    for segment in row.segments:
        if segment.left >= right:
            break
        if segment.left - left > best[1] - best[0]:
            best = (left, segment.left)
        left = max(left, segment.right)
    return (left, right) if right - left > best[1] - best[0] else best


def _sides(rows: list[Row], gutter: Gutter) -> list[list[Segment]]:
    """The left column, the right one, and any inset between them."""
    segments = [segment for row in rows[gutter.start : gutter.stop] for segment in row.segments]
    return [
        [segment for segment in segments if segment.right <= gutter.middle],
        [segment for segment in segments if segment.left > gutter.middle],
        [segment for segment in segments if segment.left <= gutter.middle < segment.right],
    ]


def _neighbours(rows: list[Row], gutter: Gutter) -> tuple[list[Segment], list[Segment]]:
    """In each row, the nearest segment to the left of the gutter and the nearest to its right."""
    before: list[Segment] = []
    after: list[Segment] = []
    for row in rows[gutter.start : gutter.stop]:
        before += [segment for segment in row.segments if segment.left < gutter.middle][-1:]
        after += [s for s in row.segments if s.left >= gutter.middle and not is_marker(s.text)][:1]
    return before, after


def _parts_columns(rows: list[Row], gutter: Gutter, rules: Rules) -> bool:
    if gutter.stop - gutter.start < 2:
        return False
    top, bottom = rows[gutter.start], rows[gutter.stop - 1]
    if rules.crossing(gutter.middle, top.bottom, bottom.top) >= 2:
        return False
    before, after = _neighbours(rows, gutter)
    # Justified type lines its spaces up by chance for a few rows, so a narrow gutter must run further.
    wide = gutter.right - gutter.left > WIDE_GUTTER * rows[gutter.parted[0]].size
    if all(_is_prose(side, 3 if wide else 6) for side in (before, after)):
        return True
    return wide and _are_twins([rows[index] for index in gutter.parted], gutter)


def _is_prose(lines: list[Segment], fewest: int) -> bool:
    full = [line for line in lines if len(line.words) > 2 and line.right - line.left > 8 * line.size]
    wrapped = sum(line.text[0].islower() for line in full)
    return len(full) >= max(fewest, 0.4 * len(lines)) and wrapped >= 0.15 * len(full)


def _are_twins(parted: list[Row], gutter: Gutter) -> bool:
    """Two signature blocks or two addresses side by side."""
    if len(parted) < 2 or any(len(row.segments) > 4 for row in parted):
        return False
    sides = [
        [[s.text for s in row.segments if (s.left < gutter.middle) == side] for row in parted] for side in (True, False)
    ]
    left, right = ([" ".join(texts) for texts in side] for side in sides)
    if any(map(is_figure, right)) and sum(is_figure(row.segments[-1].text) for row in parted) * 2 > len(parted):
        return False
    same_label = any(":" in a and a.partition(":")[0] == b.partition(":")[0] for a, b in zip(left, right, strict=True))
    headed = left[0].endswith(":") and right[0].endswith(":")
    addresses = all(any(map(POSTAL_CODE.search, side)) for side in (left, right))
    return same_label or headed or (addresses and all(len(row.segments) == 2 for row in parted))


def _parts_cells(rows: list[Row], gutters: list[Gutter]) -> bool:
    main = gutters[0]
    size, count = rows[main.parted[0]].size, len(main.parted)
    shared = [gutter for gutter in gutters if len(gutter.parted) > 1]
    if any(gutter.right - gutter.left > WIDE_GUTTER * size for gutter in shared):
        return True
    figures = sum(is_figure(rows[index].segments[-1].text) for index in main.parted)
    return count >= 6 or (count >= 2 and figures * 2 >= count and figures > 1)


def _table_stop(rows: list[Row], gutter: Gutter) -> int:
    """A table ends with its last row of several cells before any heading, and any lines that wrap from it."""
    size = rows[gutter.parted[0]].size
    lone = (index for index in range(gutter.parted[0], gutter.stop) if len(rows[index].segments) == 1)
    heading = next((index for index in lone if rows[index].size > 1.25 * size), gutter.stop)
    stop = max(index for index in gutter.parted if index < heading) + 1
    left = min(rows[index].left for index in gutter.parted)
    while stop < heading and _is_close(rows[stop - 1], rows[stop], 0.6):
        if rows[stop].left < left + rows[stop].size and not rows[stop].text[0].islower():
            break
        stop += 1
    return stop
