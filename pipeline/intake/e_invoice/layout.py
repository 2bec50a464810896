"""Place an e-invoice's tables on pages.

The pages' text and boxes come from here, and not from reading the PDF back: a text layer loses the letters of joined
scripts, and the order of those that run from the right.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pymupdf

from pagemill.pipeline.intake.e_invoice.content import Column, Content, Row, Style, Table
from pagemill.pipeline.intake.e_invoice.model import EInvoice
from pagemill.pipeline.intake.e_invoice.wrapping import Look, TextLine, wrapped
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.page import Block, BlockKind, Box, Mark, Page, Words, enclosing

MOST_PAGES = 1000
# In points.
WIDTH, HEIGHT = pymupdf.paper_size("a4")
MARGIN = 48
PRINTED_WIDTH = WIDTH - 2 * MARGIN
BOTTOM = HEIGHT - 64
FOOTER_TOP = HEIGHT - 48
TABLE_GAP = 16
PADDING = 4  # at each side of a cell
LEADING = 1.3  # font sizes
MOST_LINES = 24  # of a row, so that any row fits a page
_FOOTER = Table([Column(0.8), Column(0.2, is_right_aligned=True)], [], kind="footer")
LOOKS: dict[Style, Look] = {
    "title": Look(20, 0, is_bold=True),
    "caption": Look(8, 4, is_bold=True, is_grey=True),
    "plain": Look(9, 2),
    "strong": Look(9, 2, is_bold=True),
    "detail": Look(8, 0, is_grey=True),
    "total": Look(10, 6, is_bold=True),
}


class Run(NamedTuple):
    """A line of a cell, to be drawn."""

    text: str
    box: Box
    look: Look


class Sheet(NamedTuple):
    """A page, and what to draw for it."""

    page: Page
    runs: Sequence[Run]
    rules: Sequence[Box]


class _WrappedRow(NamedTuple):
    row: Row
    cells: list[list[TextLine]]

    @property
    def line_count(self) -> int:
        return max(map(len, self.cells))

    @property
    def height(self) -> float:
        look = LOOKS[self.row.style]
        return look.space + LEADING * look.size * self.line_count


def lay_out(invoice: EInvoice) -> list[Sheet]:
    content = Content(invoice)
    flow = _Flow()
    for table in content.tables():
        flow.add(table)
    for number, draft in enumerate(flow.drafts, 1):
        footer = Row(content.footer(number, len(flow.drafts)), "detail")
        draft.add(_FOOTER, _wrapped_row(_FOOTER, footer), FOOTER_TOP)
    return [draft.sheet(number) for number, draft in enumerate(flow.drafts, 1)]


class _Flow:
    """Sets tables one under another, and turns the page when a row does not fit."""

    def __init__(self) -> None:
        self.drafts = [_Draft()]
        self._top: float = MARGIN  # of the last table, on this page
        self._bottom: float = MARGIN - TABLE_GAP

    def add(self, table: Table) -> None:
        if not table.is_beside:
            self._top = self._bottom + TABLE_GAP
        top = self._top
        header = [_wrapped_row(table, table.header)] if table.header else []
        unplaced_header = header  # it waits for a row, so that it never ends a page
        for row in _fitting_rows(table):
            if top + sum(one.height for one in [*unplaced_header, row]) > BOTTOM:
                self._turn_page()
                top, unplaced_header = MARGIN, header
            for one in [*unplaced_header, row]:
                top = self.drafts[-1].add(table, one, top)
            unplaced_header = []
        self._bottom = max(self._bottom, top)

    def _turn_page(self) -> None:
        if len(self.drafts) == MOST_PAGES:
            raise UnreadableError("too_many_pages", f"The e-invoice would fill more than {MOST_PAGES:,} pages.")
        self.drafts.append(_Draft())
        self._top = self._bottom = MARGIN


@dataclass
class _Draft:
    """A page that is being filled. Each table on it is a block, with a line for each row and a tab between cells."""

    text: str = ""
    spans: list[tuple[int, int]] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    marks: list[int] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)  # of the tables, in the text

    def add(self, table: Table, wrapped_row: _WrappedRow, top: float) -> float:
        """Returns the row's bottom."""
        row, cells = wrapped_row
        self._start_row(table)
        shares = accumulate((column.width for column in table.columns), initial=table.indent)
        edges = [MARGIN + PRINTED_WIDTH * share for share in shares]
        look = LOOKS[row.style]
        for index, (column, text, lines) in enumerate(zip(table.columns, row.cells, cells, strict=True)):
            self.text += "\t" if index else ""
            own_look = _look(row, column)
            for number, line in enumerate(lines):
                flush_right = edges[index + 1] - PADDING - line[-1].right
                left = flush_right if column.is_right_aligned else edges[index] + PADDING
                self._add_line(text, line, left, top + look.space + number * LEADING * look.size, own_look)
            self.text += text
        bottom = top + wrapped_row.height
        if row is table.header or row.style == "title":
            self.rules.append((edges[0], bottom, edges[-1], bottom))
            return bottom + PADDING
        if row.style == "total":
            self.rules.append((edges[0], top + look.space / 3, edges[-1], top + look.space / 3))
        return bottom

    def _start_row(self, table: Table) -> None:
        if self.tables and self.tables[-1] is table:
            self.text += "\n"
            return
        self.text += "\n\n" if self.tables else ""
        self.tables.append(table)
        self.starts.append(len(self.text))

    def _add_line(self, text: str, line: TextLine, left: float, top: float, look: Look) -> None:
        bottom = top + look.size
        for piece in line:
            self.spans.append((len(self.text) + piece.start, len(self.text) + piece.end))
            self.boxes.append((left + piece.left, top, left + piece.right, bottom))
            self.marks.append(Mark.BOLD.value if look.is_bold else 0)
        self.runs.append(Run(text[line[0].start : line[-1].end], (left, top, left + line[-1].right, bottom), look))

    def sheet(self, number: int) -> Sheet:
        words = Words(
            spans=np.array(self.spans, np.int32),
            boxes=np.array(self.boxes, np.float32),
            confidence=np.ones(len(self.spans), np.float32),
            marks=np.array(self.marks, np.uint8),
        )
        ends = [*(start - 2 for start in self.starts[1:]), len(self.text)]
        blocks = [
            _block(table.kind, start, end, words, has_header=table.header is not None)
            for table, start, end in zip(self.tables, self.starts, ends, strict=True)
        ]
        page = Page(
            number,
            status="read",
            route="native",
            reason="xml",
            quality="good",
            label=str(number),
            width=WIDTH,
            height=HEIGHT,
            text=self.text,
            words=words,
            blocks=tuple(blocks),
        )
        return Sheet(page, self.runs, self.rules)


def _block(kind: BlockKind, start: int, end: int, words: Words, has_header: bool) -> Block:
    return Block(kind, start, end, enclosing(words.boxes[words.touching(start, end)]), header_rows=int(has_header))


def _look(row: Row, column: Column) -> Look:
    look = LOOKS[row.style]
    return look._replace(is_bold=False, is_grey=True) if column.is_label else look


def _fitting_rows(table: Table) -> Iterator[_WrappedRow]:
    """A row that is too high becomes several, one cell after another, so that its text stays in order."""
    for row in table.rows:
        whole = _wrapped_row(table, row)
        if whole.line_count <= MOST_LINES:
            yield whole
            continue
        for index, lines in enumerate(whole.cells):
            for first in range(0, len(lines), MOST_LINES):
                pieces = [piece for line in lines[first : first + MOST_LINES] for piece in line]
                texts = [""] * len(row.cells)
                texts[index] = row.cells[index][pieces[0].start : pieces[-1].end]
                yield _wrapped_row(table, row._replace(cells=texts))


def _wrapped_row(table: Table, row: Row) -> _WrappedRow:
    cells = [
        wrapped(text, PRINTED_WIDTH * column.width - 2 * PADDING, _look(row, column))
        for text, column in zip(row.cells, table.columns, strict=True)
    ]
    return _WrappedRow(row, cells)
