"""What has gutters and is no table: charts, justified prose, and lists with hanging numbers."""

from collections import Counter
from itertools import pairwise

import numpy as np

from pagemill.pipeline.layout.boxes import BOTTOM_RIGHT, TOP_LEFT, as_boxes, covered_shares
from pagemill.pipeline.layout.patterns import LIST_SIGN, TICK, is_figure
from pagemill.pipeline.layout.rows import Row
from pagemill.pipeline.layout.tables.cells import Cell, space_between
from pagemill.pipeline.layout.tables.grid import Grid
from pagemill.pipeline.layout.tables.segments import spaces_in

FEWEST_TICKS = 4
FEWEST_CHART_SHAPES = 3
MOST_SHAPES = 500  # bounds the work beside a map
FEWEST_ROWS_IN_PICTURE = 3
# In font sizes.
CHART_REACH = 2.5  # from a chart's shapes to its labels
WIDEST_SPACE_IN_CELL = 2
ALIGNED_WITHIN = 0.6
# Shares, as of a grid's places that have text.
SCATTERED = 0.4
HALF = 0.5
FULL = 0.65

FEWEST_JUSTIFIED_WORDS = 3
UNEVEN_SPACES = 2.2  # the widest space of a justified line, in its narrowest: a typewriter adds whole spaces
FEWEST_WORDS_IN_ITEM = 8

_PLAIN_NUMBER = str.maketrans("\u2212", "-", ",")


def is_chart(grid: Grid, is_in_picture: bool, is_framed: bool) -> bool:
    """Labels that line up by chance. Among pictures and drawings, only a full grid counts as a table."""
    filled = sum(cell.rows * cell.columns for cell in grid.cells) / (grid.row_count * grid.column_count)
    columns: list[list[Cell]] = [[] for _ in range(grid.column_count)]
    for cell in grid.cells:
        columns[cell.first].append(cell)
    if filled < SCATTERED and max(map(len, columns)) < FULL * grid.row_count:
        return True
    if filled < 1 and _has_bare_axis(columns, is_in_picture):
        return True
    if not is_in_picture:
        return False
    if any(map(_is_strewn, grid.cells)):
        return True
    if is_framed:
        headed_columns = {cell.last for cell in grid.cells if cell.top < max(1, grid.header_rows)}
        is_labelled = len(columns[0]) >= HALF * grid.row_count and len(headed_columns) >= FULL * grid.column_count
        return filled < FULL and not is_labelled
    has_values = any(_count_aligned_values(column) >= max(2, HALF * grid.row_count) for column in columns[1:])
    return not (grid.row_count >= FEWEST_ROWS_IN_PICTURE and filled >= FULL and has_values)


def is_stray_pair(grid: Grid) -> bool:
    """Two lines of words that each have a gap, as a running foot has, are too little to tell a table by."""
    if grid.row_count > 2 or (grid.header_rows and grid.column_count > 2):
        return False
    return not any(
        is_figure(cell.text) or cell.text.endswith(":") or cell.pieces[0].segment.bold for cell in grid.cells
    )


def is_among_shapes(rows: list[Row], shapes: np.ndarray) -> bool:
    """Whether there are bars, curves or a legend's keys about these rows: shapes that hold none of their text."""
    if len(shapes) < FEWEST_CHART_SHAPES:
        return False
    boxes = as_boxes([(each.left, each.top, each.right, each.bottom) for row in rows for each in row.segments])
    reach = CHART_REACH * rows[0].size
    surroundings = np.concatenate([boxes[:, TOP_LEFT].min(axis=0) - reach, boxes[:, BOTTOM_RIGHT].max(axis=0) + reach])
    near = shapes[covered_shares(shapes, surroundings[None])[:, 0] > 0][:MOST_SHAPES]
    holds_text = (covered_shares(boxes, near) > HALF).any(axis=0)
    return int(np.count_nonzero(~holds_text)) >= FEWEST_CHART_SHAPES


def is_justified_prose(rows: list[Row]) -> bool:
    """A justified line spreads its spare room over all of its spaces, where a table's row has it between cells."""
    parted = [row for row in rows if len(row.segments) > 1]
    return sum(map(_is_justified, parted)) * 2 > len(parted)


def is_list(rows: list[Row]) -> bool:
    """Numbers or signs that hang beside paragraphs."""
    left = min(row.left for row in rows)
    items = [row for row in rows if row.left < left + row.size and len(row.segments) > 1]
    if not items or not all(LIST_SIGN.fullmatch(row.segments[0].text) for row in items):
        return False
    texts = [[segment for segment in row.segments if not LIST_SIGN.fullmatch(segment.text)] for row in rows]
    if any(len(row.segments) > 2 and LIST_SIGN.fullmatch(row.segments[-1].text) for row in rows):
        return False
    return max(map(len, texts)) == 1 and max(len(row.words) for row in rows) >= FEWEST_WORDS_IN_ITEM


def _is_strewn(cell: Cell) -> bool:
    return any(space_between([upper], [lower]) > WIDEST_SPACE_IN_CELL for upper, lower in pairwise(cell.pieces))


def _is_justified(row: Row) -> bool:
    words = row.text.split(" ")
    if len(words) < FEWEST_JUSTIFIED_WORDS or sum(word[0].islower() for word in words) * 2 < len(words):
        return False
    spaces = [after.left - before.right for before, after in pairwise(row.segments)]
    spaces += [space for segment in row.segments for space in spaces_in(segment)]
    return max(spaces) < UNEVEN_SPACES * sorted(spaces)[(len(spaces) - 1) // 2]


def _count_aligned_values(column: list[Cell]) -> int:
    """The most that share an edge or a centre, as those at the ends of a chart's bars do not."""
    values = [cell.pieces[0].segment for cell in column if cell.pieces[0].is_value]
    if not values:
        return 0
    places = np.array([(value.left, value.centre, value.right) for value in values])
    return int((np.abs(places - np.median(places, axis=0)) < ALIGNED_WITHIN * values[0].size).sum(axis=0).max())


def _has_bare_axis(columns: list[list[Cell]], is_in_picture: bool) -> bool:
    """Numbers that fall by equal steps, with little else beside them."""
    tick_rows = [_tick_rows(column, is_in_picture) for column in columns]
    rows = set().union(*tick_rows)
    others = [column for column, ticks in zip(columns, tick_rows, strict=True) if not ticks]
    return bool(rows) and all(sum(cell.top in rows for cell in column) < FULL * len(rows) for column in others)


def _tick_rows(column: list[Cell], is_in_picture: bool) -> set[int]:
    """The rows of the column's numbers, if most of them fall by one and the same step.

    In a picture, what follows a number may be the axis, a curve or the legend, read as text.
    """
    texts = {cell.top: cell.text.partition(" ")[0] if is_in_picture else cell.text for cell in column}
    ticks = {row: tick["number"] for row, text in texts.items() if (tick := TICK.fullmatch(text))}
    if len(ticks) < FEWEST_TICKS:
        return set()
    numbers = [float(tick.translate(_PLAIN_NUMBER)) for tick in ticks.values()]
    ((step, count),) = Counter(round(upper - lower, 6) for upper, lower in pairwise(numbers)).most_common(1)
    is_axis = step > 0 and count >= max(FEWEST_TICKS - 1, FULL * (len(ticks) - 1))
    return set(ticks) if is_axis else set()
