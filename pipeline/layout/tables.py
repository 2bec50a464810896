"""The rows of a table region to cells."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from pagemill.pipeline.layout.patterns import is_figure
from pagemill.pipeline.layout.rows import Row, Rules, Segment

WRAPPED_LINE_GAP = 0.55  # font sizes
MOST_LINES_PER_RULE = 5  # in a table whose rules part all of its rows
MOST_HEADER_ROWS = 2

Cell = list[Segment]


class Grid(NamedTuple):
    rows: list[list[Cell]]
    header_rows: int
    misfit: float  # the share of segments that straddle columns

    def word_indexes(self) -> list[list[list[int]]]:
        return [[_words_of(cell) for cell in row] for row in self.rows]


@dataclass(order=True, slots=True)
class _Column:
    left: float
    right: float


def grid_of(rows: list[Row], rules: Rules) -> Grid:
    columns = _with_headings_aligned(_columns(rows), rows)
    lines = []
    straddling = 0
    for row in rows:
        cells: list[Cell] = [[] for _ in columns]
        for segment in row.segments:
            touched = _touched(segment, columns)
            cells[touched[0] if touched else 0].append(segment)
            straddling += len(touched) > 1
        lines.append(cells)
    table_rows = _unwrapped(lines, rows, _ruled_off(rows, rules, columns[-1]))
    segment_count = sum(len(row.segments) for row in rows)
    return Grid(table_rows, _header_rows(table_rows), misfit=straddling / segment_count)


def _words_of(cell: Cell) -> list[int]:
    return [word for segment in cell for word in segment.words]


def _touched(segment: Segment, columns: list[_Column]) -> list[int]:
    return [
        index for index, column in enumerate(columns) if segment.left <= column.right and segment.right >= column.left
    ]


def _columns(rows: list[Row]) -> list[_Column]:
    """The fullest rows set the columns; a cell that spans several of them changes nothing."""
    columns: list[_Column] = []
    for row in sorted(rows, key=lambda row: -len(row.segments)):
        for segment in row.segments:
            touched = _touched(segment, columns)
            if not touched:
                columns.append(_Column(segment.left, segment.right))
            elif len(touched) == 1:
                column = columns[touched[0]]
                column.left = min(column.left, segment.left)
                column.right = max(column.right, segment.right)
    return sorted(columns)


def _with_headings_aligned(columns: list[_Column], rows: list[Row]) -> list[_Column]:
    """A heading set to the left above figures set to the right is one column: no row fills both."""
    if len(rows) < 2:
        return columns
    filled_rows: list[set[int]] = [set() for _ in columns]
    for number, row in enumerate(rows):
        for segment in row.segments:
            for index in _touched(segment, columns):
                filled_rows[index].add(number)
    columns = list(columns)
    for index in reversed(range(len(columns) - 1)):
        pair = slice(index, index + 2)
        left, right = filled_rows[pair]
        one_is_only_a_heading = {0} in (left, right)
        if one_is_only_a_heading and left.isdisjoint(right) and len(columns) > 2:
            columns[pair] = [_Column(columns[index].left, columns[index + 1].right)]
            filled_rows[pair] = [left | right]
    return columns


def _ruled_off(rows: list[Row], rules: Rules, column: _Column) -> list[bool]:
    """For each row but the first, whether a rule in this column parts it from the row above."""
    x = (column.left + column.right) / 2
    middles = [(row.top + row.bottom) / 2 for row in rows]
    return [rules.crossing(x, upper, lower) > 0 for upper, lower in pairwise(middles)]


def _unwrapped(lines: list[list[Cell]], rows: list[Row], ruled_off: list[bool]) -> list[list[Cell]]:
    """The table's rows, each with the printed lines that wrap from it."""
    is_fully_ruled = sum(ruled_off) >= max(2, len(rows) / MOST_LINES_PER_RULE)
    table_rows = [lines[0]]
    for cells, (upper, lower), is_ruled_off in zip(lines[1:], pairwise(rows), ruled_off, strict=True):
        is_tight = lower.top - upper.bottom < WRAPPED_LINE_GAP * lower.size
        if not is_ruled_off and _wraps(table_rows[-1], cells, is_fully_ruled, is_tight):
            table_rows[-1] = [above + below for above, below in zip(table_rows[-1], cells, strict=True)]
        else:
            table_rows.append(cells)
    return table_rows


def _is_figure(cell: Cell) -> bool:
    return bool(cell) and is_figure(cell[0].text)


def _wraps(above: list[Cell], cells: list[Cell], is_fully_ruled: bool, is_tight: bool) -> bool:
    """Whether a line goes on with the cells above it."""
    pairs = list(zip(above, cells, strict=True))
    if is_fully_ruled:
        return not any(_is_figure(upper) and _is_figure(lower) for upper, lower in pairs)
    if not is_tight or any(map(_is_figure, cells)):
        return False
    if any(lower and not upper for upper, lower in pairs):
        return False
    first_cell = cells[0]
    if not first_cell:
        return True
    fills_fewer_cells = sum(map(bool, cells)) < sum(map(bool, above))
    return fills_fewer_cells and first_cell[0].text[0].islower()


def _is_bold(row: list[Cell]) -> bool:
    return all(cell[0].bold for cell in row if cell)


def _header_rows(rows: list[list[Cell]]) -> int:
    headings = [cell for cell in rows[0] if cell]
    if len(rows) < 2 or len(headings) < 2:
        return 0
    opens_with_label = headings[0][-1].text.endswith(":")
    if opens_with_label:
        return 0
    if _is_bold(rows[0]) and not _is_bold(rows[1]):
        return 1
    has_figure = [any(map(_is_figure, cells)) for cells in rows]
    if any(has_figure[1:]):
        rows_before_figures = has_figure.index(True)
        return rows_before_figures if rows_before_figures <= MOST_HEADER_ROWS else 1
    return 1 if len(headings) > 2 else 0
