"""The rows of a table region to cells."""

from typing import NamedTuple

from pagemill.pipeline.layout.patterns import is_figure
from pagemill.pipeline.layout.rows import Row, Rules, Segment

Cells = list[list[Segment]]


class Grid(NamedTuple):
    rows: list[Cells]
    header_rows: int
    misfit: float  # the share of segments that straddle columns


def grid_of(rows: list[Row], rules: Rules) -> Grid:
    columns = _columns(rows)
    lines: list[Cells] = []
    straddling = 0
    for row in rows:
        cells: Cells = [[] for _ in columns]
        for segment in row.segments:
            touched = _touched(segment, columns)
            cells[touched[0] if touched else 0].append(segment)
            straddling += len(touched) > 1
        lines.append(cells)

    inside = (columns[-1][0] + columns[-1][1]) / 2
    middles = [(row.top + row.bottom) / 2 for row in rows]
    ruled_off = [rules.crossing(inside, *middles[index : index + 2]) > 0 for index in range(len(rows) - 1)]
    fully_ruled = sum(ruled_off) >= max(2, len(rows) / 5)
    merged = [lines[0]]
    for above, row, cells, ruled in zip(rows, rows[1:], lines[1:], ruled_off, strict=False):
        if not ruled and _wraps(merged[-1], cells, fully_ruled, tight=row.top - above.bottom < 0.55 * row.size):
            merged[-1] = [upper + lower for upper, lower in zip(merged[-1], cells, strict=True)]
        else:
            merged.append(cells)
    return Grid(merged, _header_rows(merged), straddling / sum(len(row.segments) for row in rows))


def _touched(segment: Segment, columns: list[list[float]]) -> list[int]:
    return [index for index, (left, right) in enumerate(columns) if segment.left <= right and segment.right >= left]


def _columns(rows: list[Row]) -> list[list[float]]:
    """The fullest rows set the columns; a cell that spans several of them changes nothing."""
    columns: list[list[float]] = []
    for row in sorted(rows, key=lambda row: -len(row.segments)):
        for segment in row.segments:
            touched = _touched(segment, columns)
            if not touched:
                columns.append([segment.left, segment.right])
            elif len(touched) == 1:
                column = columns[touched[0]]
                column[:] = min(column[0], segment.left), max(column[1], segment.right)
    columns.sort()

    # A heading set to the left above figures set to the right is one column: no row fills both.
    filled = [{index for segment in row.segments for index in _touched(segment, columns)} for row in rows]
    for index in reversed(range(len(columns) - 1)):
        users = [[n for n, cells in enumerate(filled) if side in cells] for side in (index, index + 1)]
        if [0] in users and not set(users[0]) & set(users[1]) and len(rows) > 1 and len(columns) > 2:
            columns[index : index + 2] = [[columns[index][0], columns[index + 1][1]]]
            filled = [{n - (n > index) for n in cells} for cells in filled]
    return columns


def _is_figure(cell: list[Segment]) -> bool:
    return bool(cell) and is_figure(cell[0].text)


def _wraps(above: Cells, cells: Cells, fully_ruled: bool, tight: bool) -> bool:
    """Whether a line goes on with the cells above it."""
    if any(_is_figure(upper) and _is_figure(lower) for upper, lower in zip(above, cells, strict=True)):
        return False
    if fully_ruled:
        return True
    filled = [cell for cell in cells if cell]
    if (
        not tight
        or any(map(_is_figure, filled))
        or any(lower and not upper for upper, lower in zip(above, cells, strict=True))
    ):
        return False
    return not cells[0] or (len(filled) < sum(map(bool, above)) and cells[0][0].text[0].islower())


def _header_rows(rows: list[Cells]) -> int:
    first = [cell for cell in rows[0] if cell]
    if len(rows) < 2 or len(first) < 2 or first[0][-1].text.endswith(":"):
        return 0
    if all(cell[0].bold for cell in first) and not all(cell[0].bold for cell in rows[1] if cell):
        return 1
    figures = [any(map(_is_figure, cells)) for cells in rows]
    if any(figures[1:]):
        return figures.index(True) if figures.index(True) < 3 else 1
    return int(len(first) > 2)
