"""An invoice as cells on a grid. Reading order means little here: a label stands left of its value, or above it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from pagemill.pipeline.doctypes.invoice.cues import cues_in, language_of_labels, spaced_cues, wording_of
from pagemill.pipeline.extraction.flow import evidence_at
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.layout.rows import Row, Rules, rows_of, segments_of
from pagemill.pipeline.layout.tokens import Tokens, level_sizes
from pagemill.pipeline.text.languages import languages
from pagemill.pipeline.text.lexicon import OTHER, lexicon_for
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit, words_of
from pagemill.pipeline.types.document import ReadDocument
from pagemill.pipeline.types.page import Mark, Page
from pagemill.pipeline.types.record import Evidence

FARTHEST_ABOVE = 4  # font sizes between a cell and the one that it stands under
_DATE = r"(?:\d\d?[./-]\d\d?[./-](?:\d{4}|\d\d)|\d{4}-\d\d-\d\d|\d\d?-[^\W\d]{3}-\d{2,4})"
_CODE_AND_DATE = re.compile(rf"(?P<code>\S*\d)[/|-](?P<date>{_DATE})")
_DATE_AND_CODE = re.compile(rf"(?P<date>{_DATE})[/|-](?P<code>\S+)")
_JOINT_LABEL = re.compile(r"([^/|\t\n]{1,16})[/|-] ?([^\W\d][^/|\t\n]{1,16})")


@dataclass(slots=True, eq=False)
class Cell:
    """Words that stand together on one line. `words` are indexes into the sheet's prose."""

    page: Page
    row: int
    left: float
    top: float
    right: float
    bottom: float
    size: float
    bold: bool
    text: str
    words: range = range(0)


def _rows_of(page: Page) -> tuple[list[Row], np.ndarray, np.ndarray]:
    """The page's rows, and for each word in them its index on the page and its level box."""
    spans, boxes, confidence, marks = page.words
    counts = ~(marks & Mark.STRUCK.value).astype(bool)
    for block in page.blocks:
        if block.kind in ("margin", "watermark"):
            counts[page.words.touching(block.start, block.end)] = False
    if not counts.any():
        return [], np.empty(0, int), np.empty((0, 4))
    texts = [page.text[start:end] for start, end in spans.tolist()]
    sizes = level_sizes(boxes.astype(float), page.angle).clip(0.5)
    tokens = Tokens(texts, boxes.astype(float), sizes, np.zeros(len(texts)), np.zeros(len(texts)), confidence, marks)
    level = tokens.level_boxes(page.angle)
    parted = np.array([page.text[end] != " " for end in spans[:-1, 1].tolist()], bool)
    parted |= np.abs(np.diff(level[:, 1] + level[:, 3])) > sizes[1:, 1]
    tokens = tokens._replace(runs=np.concatenate([[0], np.cumsum(parted)])).where(counts)
    level = level[counts] - np.tile(level[counts, :2].min(axis=0), 2)
    return rows_of(segments_of(tokens, level, Rules(np.empty((0, 4))))), np.flatnonzero(counts), level


def _joins_number_and_date(page: Page) -> bool:
    """Whether a label such as "Invoice no./date" says that one word may hold both."""
    for match in _JOINT_LABEL.finditer(page.text):
        left, right = ({hit.meaning for hit in cues_in(words_of(side))} for side in match.groups())
        if any("date" in one and other & {"number", "invoice"} for one, other in ((left, right), (right, left))):
            return True
    return False


def _parted(word: str, page: Page) -> str:
    """A number and the date that is joined to it, in that order and set apart: "66481 / 22.04.2026"."""
    match = len(word) > 10 and (_CODE_AND_DATE.fullmatch(word) or _DATE_AND_CODE.fullmatch(word))
    return f"{match['code']} / {match['date']}" if match and _joins_number_and_date(page) else word


class Sheet(Source):
    """Its prose has a line for each row and a tab between cells."""

    def __init__(self, read: ReadDocument) -> None:
        super().__init__(read)
        self.rows: list[list[Cell]] = []
        self._starts: list[int] = []  # of each printed word, in the text
        self._printed: list[tuple[Page, int, float, float]] = []
        lines, offset = [], 0
        for page in self.pages:
            rows, indexes, level = _rows_of(page)
            for row in rows:
                cells = []
                for part in row.segments:
                    box = part.left, part.top, part.right, part.bottom
                    texts = [_parted(text, page) for text in part.text.split(" ")]
                    cells.append(Cell(page, len(self.rows), *box, part.size, part.bold, " ".join(texts)))
                    for word, text in zip(part.words, texts, strict=False):
                        self._starts.append(offset)
                        self._printed.append((page, int(indexes[word]), level[word, 0], level[word, 2]))
                        offset += len(text) + 1
                self.rows.append(cells)
                lines.append("\t".join(cell.text for cell in cells))
        text = "\n".join(lines)
        main = language_of_labels(words_of(text[:20_000]))
        is_foreign = self.languages[:1] == (OTHER,)
        self.languages = (OTHER,) if is_foreign else (main,)
        self.prose = Prose(text, lexicon_for((main, *(code for code in languages() if code != main))))
        self.cells = [cell for row in self.rows for cell in row]
        self._cell_of: list[Cell] = []
        offset = 0
        for cell in self.cells:
            offset += len(cell.text) + 1
            cell.words = range(len(self._cell_of), bisect_left(self.prose.starts, offset))
            self._cell_of += [cell] * len(cell.words)
        self._cues = [hit for hit in cues_in(self.prose.words) if self.is_one_cell(hit.first, hit.stop)]
        spaced = (cell for cell in self.cells if 3 < len(cell.words) > len(cell.text) / 2.5)
        self._cues += [
            Hit(cell.words.start, cell.words.stop, cue) for cell in spaced for cue in sorted(spaced_cues(cell.text))
        ]
        self._cues.sort(key=lambda hit: hit.first)
        self._cue_starts = [hit.first for hit in self._cues]
        self._above: dict[Cell, Cell | None] = {}
        self._below: dict[Cell, Cell | None] = {}

    def cell_at(self, index: int) -> Cell:
        return self._cell_of[index]

    def is_one_cell(self, first: int, stop: int) -> bool:
        return self._cell_of[first] is self._cell_of[stop - 1]

    def hits(self, words: range) -> list[Hit]:
        return self._cues[bisect_left(self._cue_starts, words.start) : bisect_left(self._cue_starts, words.stop)]

    def cues(self, words: range) -> set[str]:
        return {hit.meaning for hit in self.hits(words)}

    def worded(self, meaning: str, words: range) -> list[Hit]:
        """Where phrases of the languages' `invoice_wording` start among some words."""
        hits = self._wording.get(meaning, [])
        first, stop = (bisect_left(hits, index, key=lambda hit: hit.first) for index in (words.start, words.stop))
        return hits[first:stop]

    @cached_property
    def _wording(self) -> dict[str, list[Hit]]:
        by_meaning: dict[str, list[Hit]] = {}
        for hit in wording_of("invoice_wording").find(self.prose.words):
            if self.is_one_cell(hit.first, hit.stop):
                by_meaning.setdefault(hit.meaning, []).append(hit)
        return by_meaning

    def row_words(self, row: int) -> range:
        return range(self.rows[row][0].words.start, self.rows[row][-1].words.stop)

    def edges(self, mention: Mention) -> tuple[float, float]:
        """Its left and right."""
        first, last = (self._printed_at(self.prose.starts[index]) for index in (mention.first, mention.stop - 1))
        return self._printed[first][2], self._printed[last][3]

    def leftward(self, cell: Cell) -> list[Cell]:
        """The cells to its left, nearest first. On a photograph they may have slipped into the next row."""
        near = [other for row in self.rows[max(0, cell.row - 1) : cell.row + 2] for other in row]
        beside = [
            other
            for other in near
            if other.page is cell.page
            and other.right < cell.left + 1
            and (other.row == cell.row or min(other.bottom, cell.bottom) - max(other.top, cell.top) > 0.3 * cell.size)
        ]
        beside.sort(key=lambda other: (other.row != cell.row, -other.right))
        label = self._label_left_open(cell)
        if label and all(other.right < label.left for other in beside):
            return [label, *beside]
        return beside

    def _label_left_open(self, cell: Cell) -> Cell | None:
        """A date's label that ends the row before. Its own value was struck out, and the new one is set below that."""
        label = self.rows[cell.row - 1][-1]
        is_near = label.page is cell.page and label.right < cell.left and 0 < cell.top - label.top < 2 * cell.size
        if not is_near or len(label.words) > 4 or any(map(str.isdigit, label.text)):
            return None
        return label if self.cues(label.words) & {"date", "due"} else None

    def above(self, cell: Cell) -> Cell | None:
        if cell not in self._above:
            self._above[cell] = next(self._stacked(cell, -1), None)
        return self._above[cell]

    def below(self, cell: Cell) -> Cell | None:
        if cell not in self._below:
            self._below[cell] = next(self._stacked(cell, 1), None)
        return self._below[cell]

    def block(self, cell: Cell, longest: int = 6) -> Iterator[Cell]:
        """The cell and the few that stand close under it."""
        for _ in range(longest):
            yield cell
            under = self.below(cell)
            if under is None or under.top - cell.bottom > 1.2 * cell.size:
                return
            cell = under

    def is_stamped(self, cell: Cell) -> bool:
        """Whether it was added to a scan, or set over a page."""
        page, index = self._printed[self._printed_at(self.prose.starts[cell.words.start])][:2]
        is_typed_on_scan = page.route != "native" and not page.words.marks[index] & Mark.SCANNED.value
        return is_typed_on_scan or bool(page.words.marks[index] & Mark.STAMP.value)

    def _stacked(self, cell: Cell, step: int) -> Iterator[Cell]:
        for index in range(cell.row + step, len(self.rows) if step > 0 else -1, step):
            row = self.rows[index]
            if row[0].page is not cell.page or max(cell.top - row[0].bottom, row[0].top - cell.bottom) > (
                FARTHEST_ABOVE * max(cell.size, row[0].size)
            ):
                return
            shared, other = max(
                ((min(other.right, cell.right) - max(other.left, cell.left), other) for other in row),
                key=lambda pair: pair[0],
            )
            if shared > -cell.size / 2:
                yield other

    @cached_property
    def usual_size(self) -> float:
        return float(np.median([cell.size for cell in self.cells]))

    def evidence(self, words: range) -> list[Evidence]:
        start, end = self.prose.offsets(words.start, words.stop)
        printed = [self._printed[index][:2] for index in range(self._printed_at(start), self._printed_at(end - 1) + 1)]
        pieces = []
        # Neighbours on the grid need not be neighbours in the page's text.
        for _, run in groupby(enumerate(printed), lambda pair: (pair[1][0].number, pair[1][1] - pair[0])):
            page, first, last = (own := [word for _, word in run])[0][0], own[0][1], own[-1][1]
            spans = page.words.spans
            pieces.append(evidence_at(self.document, page, int(spans[first, 0]), int(spans[last, 1])))
        return pieces

    def quoted(self, mention: Mention) -> list[Evidence]:
        """A short cell is quoted whole, with the label that it may hold."""
        cell = self.cell_at(mention.first)
        is_short = len(cell.words) <= 14 and mention.stop <= cell.words.stop
        return self.evidence(cell.words if is_short else range(mention.first, mention.stop))

    def _printed_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1
