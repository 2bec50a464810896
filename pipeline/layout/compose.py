"""Lay out one page: its running text, and the margin notes, stamps and watermarks that are no part of it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pagemill.pipeline.layout.blocks import Body, Draft, draft, draft_of_cells, paragraphs
from pagemill.pipeline.layout.boxes import NO_BOXES, level_boxes
from pagemill.pipeline.layout.placing import with_tables
from pagemill.pipeline.layout.regions import regions_of
from pagemill.pipeline.layout.rows import Row, Rules, rows_of, segments_of
from pagemill.pipeline.layout.ruling import ruling_of
from pagemill.pipeline.layout.tables.reader import TableReader
from pagemill.pipeline.layout.tokens import OVERLAY, Tokens
from pagemill.pipeline.layout.writing import Layout, page_label_in, write_layout
from pagemill.pipeline.types.page import BlockKind, Mark

LARGEST_TILT = 12  # degrees from the page's direction at which a word still belongs to the running text
MARGIN = 0.085  # of the page's height
MOST_MARGIN_ROWS = 3
MOST_PAGE_NUMBER_ROW_WORDS = 11
LONG_ROW_WORDS = 14

# In font sizes.
MARGIN_GAP = 1.2
SMALL_PRINT = 0.92
SMALL_PRINT_IN_LONG_ROW = 0.8


class Sheet(NamedTuple):
    """`rules` and `artwork` are boxes of drawn lines and other shapes, in the frame where text at `angle` is level."""

    tokens: Tokens
    rules: np.ndarray
    width: float
    height: float
    angle: float
    artwork: np.ndarray = NO_BOXES


class _Composition:
    """A sheet on its way to a layout. It begins with the rows of the running text."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        tokens = sheet.tokens
        self._tilts = (tokens.angles - sheet.angle + 45) % 360 - 45
        self._is_running = (np.abs(self._tilts) <= LARGEST_TILT) & ~tokens.marked(OVERLAY)
        running_sizes = np.sort(tokens.font_sizes[self._is_running])
        self._has_other_text = len(running_sizes) < len(tokens.texts)
        rules = Rules(sheet.rules)
        self._tables = TableReader(ruling_of(rules), sheet.artwork, tokens)
        self._body_size = float(running_sizes[len(running_sizes) // 2]) if len(running_sizes) else 0
        self._rows = _rows(tokens, self._is_running, rules, sheet.angle) if len(running_sizes) else []

    def drafts(self) -> list[Draft]:
        drafts = _running_text(self._rows, self._body(), self._tables) if self._rows else []
        if self._has_other_text:
            drafts += self._other_text()
        return drafts

    def written(self, drafts: list[Draft]) -> Layout:
        return write_layout(drafts, self._sheet.tokens)._replace(table_misfit=self._tables.worst_misfit)

    def _body(self) -> Body:
        paper = np.array([[0, 0, self._sheet.width, self._sheet.height]])
        ((_, top, _, bottom),) = level_boxes(paper, self._sheet.angle).tolist()
        return Body(self._body_size, top, bottom)

    def _other_text(self) -> list[Draft]:
        """Text that is turned sideways or upside down, then stamps, and then watermarks."""
        tokens = self._sheet.tokens
        quarter_turns = np.round(self._tilts / 90)
        is_slanted = np.abs(self._tilts - 90 * quarter_turns) > LARGEST_TILT
        watermark = is_slanted | tokens.marked(Mark.WATERMARK)
        stamp = ~watermark & tokens.marked(Mark.STAMP)
        drafts = []
        for turns in (1, 2, 3):
            turned = ~(watermark | stamp) & (quarter_turns == turns)
            if turned.any():
                rows = _rows(tokens, turned, Rules(NO_BOXES), self._sheet.angle + 90 * turns)
                drafts.append(draft("margin" if len(rows) <= MOST_MARGIN_ROWS else "paragraph", rows))
        return drafts + _overlay("stamp", tokens, stamp) + _overlay("watermark", tokens, watermark)


def lay_out(
    tokens: Tokens, rules: np.ndarray, width: float, height: float, angle: float, artwork: np.ndarray = NO_BOXES
) -> Layout:
    (layout,) = lay_out_all([Sheet(tokens, rules, width, height, angle, artwork)])
    return layout


def lay_out_all(sheets: Sequence[Sheet]) -> list[Layout]:
    """Each step is taken for all of them before the next, which keeps its code in the processor's caches."""
    compositions = [_Composition(sheet) for sheet in sheets]
    drafts = [composition.drafts() for composition in compositions]
    return [composition.written(own) for composition, own in zip(compositions, drafts, strict=True)]


def _rows(tokens: Tokens, chosen: np.ndarray, rules: Rules, angle: float) -> list[Row]:
    """The rows of the chosen words, which they name by their indexes among all of `tokens`."""
    subset = tokens.where(chosen)
    boxes = tokens.level_boxes(angle)
    segments = segments_of(subset, boxes if subset is tokens else boxes[chosen], rules)
    if subset is not tokens:
        indexes = np.flatnonzero(chosen)
        for segment in segments:
            segment.words = indexes[segment.words].tolist()
            segment.word_boxes = boxes
    return rows_of(segments)


def _running_text(rows: list[Row], body: Body, tables: TableReader) -> list[Draft]:
    """The blocks in reading order."""
    # Running heads come off first, or they would be read as the ends of columns.
    head, middle, foot = _split_margins(rows, body)
    framed, middle = tables.lift_framed(middle)
    drafts = []
    for region in regions_of(middle, tables.ruling.horizontal):
        table = tables.read(region.rows) if region.is_table else None
        drafts += [table] if table else paragraphs(region.rows, body)
    if framed:
        drafts = with_tables(drafts, framed, rows[0].segments[0].word_boxes)
    return _margin("header", head, body) + drafts + _margin("footer", foot, body)


def _split_margins(rows: list[Row], body: Body) -> tuple[list[Row], list[Row], list[Row]]:
    """The rows in the top margin, those between the margins, and those in the bottom one."""
    start = _count_margin_rows(rows, [body.depth(row.bottom) for row in rows[:MOST_MARGIN_ROWS]])
    upwards = rows[start:][::-1]
    stop = len(rows) - _count_margin_rows(upwards, [1 - body.depth(row.top) for row in upwards[:MOST_MARGIN_ROWS]])
    return rows[:start], rows[start:stop], rows[stop:]


def _count_margin_rows(rows: list[Row], depths: list[float]) -> int:
    """How many rows, counted from the page's edge, lie in its margin with clear space between them and the rest."""
    count = 0
    for number, (depth, row, inner) in enumerate(zip(depths, rows, rows[1:], strict=False), 1):
        gap = max(inner.top - row.bottom, row.top - inner.bottom)
        if depth < MARGIN and gap > MARGIN_GAP * row.size:
            count = number
    return count


def _margin(kind: BlockKind, rows: list[Row], body: Body) -> list[Draft]:
    if not rows:
        return []
    if all(_is_running_head(row, body) for row in rows):
        return [draft(kind, rows)]
    return paragraphs(rows, body)


def _is_running_head(row: Row, body: Body) -> bool:
    """Some pages print their body right up to the edge, so only small print and page numbers count."""
    small_print = SMALL_PRINT if len(row.words) < LONG_ROW_WORDS else SMALL_PRINT_IN_LONG_ROW
    if row.size < small_print * body.size:
        return True
    return len(row.words) <= MOST_PAGE_NUMBER_ROW_WORDS and bool(page_label_in(row.text))


def _overlay(kind: BlockKind, tokens: Tokens, chosen: np.ndarray) -> list[Draft]:
    """One block of the chosen words, if there are any, in the lines in which they were read."""
    words_by_run: dict[int, list[int]] = defaultdict(list)
    for index in np.flatnonzero(chosen).tolist():
        words_by_run[int(tokens.runs[index])].append(index)
    if not words_by_run:
        return []
    return [draft_of_cells(kind, [[words] for words in words_by_run.values()], tokens.texts)]
