"""The printed lines of a table to its cells."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, groupby, pairwise, product
from typing import NamedTuple

from pagemill.pipeline.layout.patterns import is_typed_rule
from pagemill.pipeline.layout.rows import Row, Segment
from pagemill.pipeline.layout.ruling import Parallels, Rule, Ruling
from pagemill.pipeline.layout.tables.cells import (
    Cell,
    Enclosure,
    Line,
    Piece,
    bottom_of,
    is_bold,
    lines_of,
    space_between,
    top_of,
)
from pagemill.pipeline.layout.tables.columns import Column, columns_of, columns_under, parted_at_columns
from pagemill.pipeline.layout.tables.head import count_head_lines, head_cells
from pagemill.pipeline.layout.tables.records import WRAPPED_LINE_GAP, rows_in
from pagemill.pipeline.layout.tables.segments import cell_segments
from pagemill.pipeline.types.page import Span

RULE_REACH = 4  # font sizes above and below the text, within which a rule may be the table's
UNDERLINE_SLACK = 0.25  # font sizes


class Grid(NamedTuple):
    """`cells` are those with text, row by row."""

    cells: list[Cell]
    row_count: int
    column_count: int
    header_rows: int
    misfit: float  # the share of the body's segments that straddle columns with no rules to explain it

    def word_indexes(self) -> list[list[list[int]]]:
        rows: list[list[list[int]]] = [[[] for _ in range(self.column_count)] for _ in range(self.row_count)]
        for cell in self.cells:
            rows[cell.top][cell.first] = cell.words
        return rows

    def spans(self) -> tuple[Span, ...]:
        spanning = [cell for cell in self.cells if cell.rows > 1 or cell.columns > 1]
        return tuple(Span(cell.top, cell.first, cell.rows, cell.columns) for cell in spanning)


def grid_of(rows: list[Row], page_ruling: Ruling) -> Grid:
    ruling = _own_ruling(rows, page_ruling)
    printed = [cell_segments(row.segments, ruling.vertical) for row in rows]
    worded = [line for line, row in zip(printed, rows, strict=True) if not is_typed_rule(row.text)]
    columns = columns_of(worded or printed, sorted(set(ruling.vertical.levels)))
    pieces = [
        Piece.of(part, number, columns_under(part, columns))
        for number, line in enumerate(printed)
        for segment in line
        for part in parted_at_columns(segment, columns)
    ]
    lines = lines_of(pieces)
    if ruling.vertical.rules:
        _enclose(lines, columns, ruling)

    head_count = count_head_lines(lines, _ruled_off(lines, columns, ruling.horizontal))
    head = head_cells(lines[:head_count], columns, ruling.horizontal) if head_count else []
    body = [piece for line in lines[head_count:] for piece in line]
    first_row = max([cell.top + 1 for cell in head], default=0)
    cells = _fitted(head + _body_cells(rows_in(_bands(body, ruling.horizontal)), first_row))
    straddling = sum(piece.first < piece.last and not piece.enclosure for piece in body)
    row_count = cells[-1].top + 1
    header_rows = _count_header_rows(cells, len({cell.top for cell in head}), row_count)
    return Grid(cells, row_count, len(columns), header_rows, misfit=straddling / len(pieces))


def _own_ruling(rows: list[Row], ruling: Ruling) -> Ruling:
    """The rules in and around these rows, but for underlines and the edges of highlights."""
    left = min([row.left for row in rows])
    right = max([row.right for row in rows])
    reach = RULE_REACH * rows[0].size
    horizontal = [
        rule
        for rule in ruling.horizontal.between(rows[0].top - reach, rows[-1].bottom + reach)
        if rule.start < right and rule.end > left
    ]
    near = Parallels(horizontal)
    underlines = {rule for row in rows for segment in row.segments for rule in _underlines(segment, near)}
    vertical = [rule for rule in ruling.vertical.rules if any(rule.passes(row.middle) for row in rows)]
    return Ruling(Parallels(set(horizontal) - underlines), Parallels(vertical))


def _underlines(segment: Segment, horizontals: Parallels) -> Iterator[Rule]:
    slack = UNDERLINE_SLACK * segment.size
    for rule in horizontals.between(segment.top - slack, segment.bottom + slack):
        if segment.left - slack < rule.start and rule.end < segment.right + slack:
            yield rule


def _enclose(lines: list[Line], columns: list[Column], ruling: Ruling) -> None:
    """Text that is alone in a ruled box spans all the columns of that box."""
    boxed: dict[Enclosure, list[Piece]] = defaultdict(list)
    for piece in chain.from_iterable(lines):
        segment = piece.segment
        sides = ruling.vertical.around(segment.centre, segment.middle)
        ends = ruling.horizontal.around(segment.middle, segment.centre)
        if sides and ends:
            left, right = sides
            top, bottom = ends
            boxed[Enclosure(left, top, right, bottom)].append(piece)
    for enclosure, inside in boxed.items():
        spanned = [index for index, column in enumerate(columns) if enclosure.left < column.middle < enclosure.right]
        if len(spanned) == 1 or (spanned and all(_is_alone(piece, lines[piece.line], enclosure) for piece in inside)):
            for piece in inside:
                piece.first, piece.last, piece.enclosure = spanned[0], spanned[-1], enclosure


def _is_alone(piece: Piece, line: Line, enclosure: Enclosure) -> bool:
    return not any(enclosure.left < other.segment.centre < enclosure.right for other in line if other is not piece)


def _ruled_off(lines: list[Line], columns: list[Column], horizontals: Parallels) -> list[int]:
    """The lines that have a rule above them in every column."""
    found = []
    for index, (upper, lower) in enumerate(pairwise(lines), 1):
        low = min(piece.segment.middle for piece in upper)
        high = max(piece.segment.middle for piece in lower)
        if all(horizontals.crossing(column.middle, low, high) for column in columns):
            found.append(index)
    return found


def _bands(pieces: list[Piece], horizontals: Parallels) -> list[list[Line]]:
    """The lines between each rule and the next."""

    def band(piece: Piece) -> int:
        return bisect(horizontals.levels, piece.segment.middle)

    return [lines_of(inside) for _, inside in groupby(sorted(pieces, key=band), band)]


def _body_cells(rows: list[list[Line]], first_row: int) -> list[Cell]:
    cells: list[Cell] = []
    for number, row in enumerate(rows, first_row):
        by_column: dict[int, list[Piece]] = defaultdict(list)
        for line in row:
            for piece in line:
                by_column[piece.first].append(piece)
        for first, pieces in by_column.items():
            cells.append(Cell(pieces, number, number, first, max([piece.last for piece in pieces])))
    middles = [(top_of(row[0]) + bottom_of(row[-1])) / 2 for row in rows]
    return _with_row_spans(cells, middles, first_row)


def _with_row_spans(cells: list[Cell], row_middles: list[float], first_row: int) -> list[Cell]:
    """A ruled box that holds one text spans all the rows beside it."""
    result = []
    boxed: dict[Enclosure, list[Cell]] = defaultdict(list)
    for cell in cells:
        if enclosure := cell.pieces[0].enclosure:
            boxed[enclosure].append(cell)
        else:
            result.append(cell)
    valued_lines = {piece.line for cell in cells for piece in cell.pieces if piece.is_value}
    for enclosure, inside in boxed.items():
        top = first_row + bisect(row_middles, enclosure.top)
        bottom = first_row + bisect(row_middles, enclosure.bottom) - 1
        is_one_to_a_row = len(inside) > bottom - top or all(cell.pieces[0].line in valued_lines for cell in inside)
        if top < bottom and all(_is_one_text(upper, lower, is_one_to_a_row) for upper, lower in pairwise(inside)):
            pieces = [piece for cell in inside for piece in cell.pieces]
            result.append(Cell(pieces, top, bottom, inside[0].first, inside[0].last))
        else:
            result += inside
    return result


def _is_one_text(upper: Cell, lower: Cell, is_one_to_a_row: bool) -> bool:
    """Lines that keep step with the rows beside their box are taken for cells between which a rule is missing."""
    last, following = upper.pieces[-1], lower.pieces[0]
    if last.is_value or following.is_value or space_between([last], [following]) > WRAPPED_LINE_GAP:
        return False
    return following.segment.text[0].islower() or (not is_one_to_a_row and last.segment.bold == following.segment.bold)


def _fitted(cells: list[Cell]) -> list[Cell]:
    """In order, with no place covered twice and no row in which no cell begins."""
    starts: dict[tuple[int, int], Cell] = {}
    for cell in sorted(cells, key=lambda cell: (cell.top, cell.first)):
        kept = starts.setdefault((cell.top, cell.first), cell)
        if kept is not cell:
            kept.pieces += cell.pieces
    taken = set(starts)
    tops = sorted({row for row, _ in starts})
    for cell in starts.values():
        columns = range(cell.first + 1, cell.last + 1)
        cell.last = next((column - 1 for column in columns if (cell.top, column) in taken), cell.last)
        columns = range(cell.first, cell.last + 1)
        rows = range(cell.top + 1, cell.bottom + 1)
        cell.bottom = next((row - 1 for row, column in product(rows, columns) if (row, column) in taken), cell.bottom)
        taken.update(product(range(cell.top, cell.bottom + 1), columns))
        cell.top, cell.bottom = bisect(tops, cell.top) - 1, bisect(tops, cell.bottom) - 1
    return list(starts.values())


def _count_header_rows(cells: list[Cell], head_rows: int, row_count: int) -> int:
    """Labels with their values beside them have no header, however they are ruled."""
    if head_rows > 1:
        return head_rows
    first = [cell.pieces[0] for cell in cells if cell.top == 0]
    second = [cell.pieces[0] for cell in cells if cell.top == 1]
    if row_count < 2 or cells[0].text.endswith(":") or (len(first) < 2 and not first[0].first):
        return 0
    if is_bold(first) and not is_bold(second):
        return 1
    if any(piece.is_value for piece in first):
        return 0
    return int(len(first) > 2 or any(cell.pieces[0].is_value for cell in cells))
