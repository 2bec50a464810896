"""An invoice as cells on a grid. Reading order means little here: a label stands left of its value, or above it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache, cached_property, partial, wraps
from itertools import accumulate
from operator import attrgetter
from statistics import median
from typing import NamedTuple, TypeVar

import numpy as np

from pagemill.pipeline.doctypes.forms.cells import Cell, PrintedWord, cells_on, is_left_of, next_in_column
from pagemill.pipeline.doctypes.forms.cues import LETTER_SPACED, cues_in, language_of_labels, spaced_cues, wording_of
from pagemill.pipeline.doctypes.forms.quoting import evidence_of
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.lexicon import OTHER, mixed_lexicon
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit, fold, words_of
from pagemill.pipeline.types.document import ReadDocument
from pagemill.pipeline.types.page import Mark
from pagemill.pipeline.types.record import Evidence

_FIRST_WORD = attrgetter("first")
WIDEST_GAP_IN_BLOCK = 1.2  # font sizes
LONGEST_DATE_LABEL = 4  # words
LONGEST_QUOTED_CELL = 14  # words
SHORTEST_WRAPPED_LINE = 8  # words
LANGUAGE_SAMPLE = 20_000  # characters
T = TypeVar("T")


class Edges(NamedTuple):
    left: float
    right: float

    def overlap(self, other: "Edges") -> float:
        """Negative for a gap."""
        return min(self.right, other.right) - max(self.left, other.left)


class Sheet(Source):
    """Its prose has a line for each row and a tab between cells. A range of `words` is of indexes into that.

    A cue is what a phrase of a label means, in any language: "MwSt." and "IVA" are both "tax".
    """

    def __init__(self, read: ReadDocument) -> None:
        super().__init__(read)
        self.rows: list[list[Cell]] = []
        self._printed: list[PrintedWord] = []
        for page in self.pages:
            on_page = cells_on(page, first_row=len(self.rows))
            self.rows += on_page.rows
            self._printed += on_page.words
        self.cells = [cell for row in self.rows for cell in row]
        self._printed_starts = list(accumulate([len(word.text) + 1 for word in self._printed], initial=0))

        text = "\n".join("\t".join(cell.text for cell in row) for row in self.rows)
        main_language = language_of_labels(words_of(text[:LANGUAGE_SAMPLE]))
        is_foreign = self.languages[:1] == (OTHER,)
        self.languages = (OTHER,) if is_foreign else (main_language,)
        self.prose = Prose(text, mixed_lexicon(main_language))

        # A printed word may hold several of the prose: "No.12" is three there.
        printed_indexes = np.searchsorted(self._printed_starts, self.prose.starts, side="right") - 1
        self._printed_of_word = [self._printed[index] for index in printed_indexes.tolist()]
        self._cell_of_word = self._assign_words_to_cells()
        self._row_words = [range(row[0].words.start, row[-1].words.stop) for row in self.rows]
        self._cues = self._find_cues()
        self._cue_starts = [hit.first for hit in self._cues]
        # These are asked a thousand times of a page, and `cache` answers without a call in Python. They do not hold
        # the sheet itself, which would then wait for the garbage collector.
        self.cues = cache(partial(_cues_among, self._cue_starts, [hit.meaning for hit in self._cues]))
        self.above = cache(partial(next_in_column, self.rows, -1))
        self.below = cache(partial(next_in_column, self.rows, 1))

    def _assign_words_to_cells(self) -> list[Cell]:
        cell_of_word: list[Cell] = []
        offset = 0
        for cell in self.cells:
            offset += len(cell.text) + 1
            cell.words = range(len(cell_of_word), bisect_left(self.prose.starts, offset))
            cell_of_word += [cell] * len(cell.words)
        return cell_of_word

    def _find_cues(self) -> list[Hit]:
        hits = [hit for hit in cues_in(self.prose.words) if self.is_one_cell(hit.first, hit.stop)]
        for cell in self.cells:
            if spaced := LETTER_SPACED.match(cell.text):
                stop = cell.words.start + len(words_of(spaced[0]))
                hits += [Hit(cell.words.start, stop, cue) for cue in sorted(spaced_cues(spaced[0]))]
        return sorted(hits, key=_FIRST_WORD)

    @property
    def all_words(self) -> range:
        return range(len(self.prose.words))

    @property
    def is_scanned(self) -> bool:
        return any(page.route != "native" for page in self.pages)

    def words_in(self, words: range) -> Sequence[str]:
        return self.prose.words[words.start : words.stop]

    def trimmed(self, words: range, kept_at_end: str = "") -> range:
        """Without the punctuation at either end."""
        texts = self.prose.words
        first, stop = words.start, words.stop
        while first < stop and not texts[first][0].isalnum():
            first += 1
        while stop > first and not texts[stop - 1][0].isalnum() and texts[stop - 1] not in kept_at_end:
            stop -= 1
        return range(first, stop)

    def cell_at(self, index: int) -> Cell:
        return self._cell_of_word[index]

    def is_one_cell(self, first: int, stop: int) -> bool:
        return self._cell_of_word[first] is self._cell_of_word[stop - 1]

    def is_one_text(self, first: int, stop: int) -> bool:
        """In one cell, or in a sentence that wraps."""
        start, end = self._cell_of_word[first], self._cell_of_word[stop - 1]
        return start is end or (self.below(start) is end and self.runs_on(start, end))

    def hits(self, words: range) -> list[Hit]:
        """The cues that start among some words, each with its place."""
        return self._cues[bisect_left(self._cue_starts, words.start) : bisect_left(self._cue_starts, words.stop)]

    def cells_opening_with(self, cues: Container[str], within: int) -> list[Cell]:
        """Those that have one of the cues among their first few words."""
        places = ((hit.first, self._cell_of_word[hit.first]) for hit in self._cues if hit.meaning in cues)
        return list(dict.fromkeys(cell for index, cell in places if index < cell.words.start + within))

    def worded(self, meaning: str, words: range) -> list[Hit]:
        """Where phrases of the languages' `invoice_wording` start among some words."""
        hits = self._wording.get(meaning)
        if not hits:
            return []
        return hits[bisect_left(hits, words.start, key=_FIRST_WORD) : bisect_left(hits, words.stop, key=_FIRST_WORD)]

    def has_legal_form(self, words: range) -> bool:
        """Whether one, such as "GmbH", starts among some words."""
        starts = self._legal_form_starts
        return bisect_left(starts, words.start) < bisect_left(starts, words.stop)

    @cached_property
    def _legal_form_starts(self) -> list[int]:
        return [hit.first for hit in self.prose.lexicon.legal_forms.find(self.prose.words)]

    @cached_property
    def folded_text(self) -> str:
        return fold(self.prose.text)

    @cached_property
    def text_key(self) -> str:
        """All its text as one `name_key`, in which a name's own can be counted."""
        return name_key(self.folded_text)

    @cached_property
    def _wording(self) -> dict[str, list[Hit]]:
        by_meaning: dict[str, list[Hit]] = {}
        for hit in wording_of("invoice_wording").find(self.prose.words):
            if self.is_one_cell(hit.first, hit.stop):
                by_meaning.setdefault(hit.meaning, []).append(hit)
        return by_meaning

    def row_words(self, row: int) -> range:
        return self._row_words[row]

    def row_cues(self, row: int) -> set[str]:
        return self.cues(self._row_words[row])

    def row_text(self, row: int) -> str:
        words = self.row_words(row)
        return self.prose.printed(words.start, words.stop)

    def edges(self, first: int, stop: int) -> Edges:
        return Edges(self._printed_of_word[first].left, self._printed_of_word[stop - 1].right)

    def words_near(self, cell: Cell, edges: Edges, reach: float) -> list[int]:
        """Those of a cell that stand over or under something, or miss it by less than `reach`."""
        left, right = edges.left - reach, edges.right + reach
        printed = self._printed_of_word
        return [index for index in cell.words if printed[index].right > left and printed[index].left < right]

    def right_of(self, cell: Cell) -> Cell | None:
        return next((other for other in self.rows[cell.row] if other.left > cell.left), None)

    def leftward(self, cell: Cell) -> list[Cell]:
        """The cells to its left, nearest first. On a photograph they may have slipped into the next row."""
        near_rows = self.rows[max(0, cell.row - 1) : cell.row + 2]
        beside = [other for row in near_rows for other in row if is_left_of(other, cell)]
        beside.sort(key=lambda other: (other.row != cell.row, -other.right))
        label = self._label_left_open(cell)
        if label and all(other.right < label.left for other in beside):
            return [label, *beside]
        return beside

    def _label_left_open(self, cell: Cell) -> Cell | None:
        """A date's label that ends the row before. Its own value was struck out, and the new one is set below that."""
        label = self.rows[cell.row - 1][-1]
        is_near = label.page is cell.page and label.right < cell.left and 0 < cell.top - label.top < 2 * cell.size
        if not is_near or len(label.words) > LONGEST_DATE_LABEL or any(map(str.isdigit, label.text)):
            return None
        return label if self.cues(label.words) & {"date", "due"} else None

    def block(self, cell: Cell, longest: int = 6) -> Iterator[Cell]:
        """The cell and the few that stand close under it."""
        for _ in range(longest):
            yield cell
            under = self.below(cell)
            if under is None or under.top - cell.bottom > WIDEST_GAP_IN_BLOCK * cell.size:
                return
            cell = under

    def block_over(self, cell: Cell, longest: int) -> Iterator[Cell]:
        """The few cells that stand close over it, the nearest first."""
        for _ in range(longest):
            above = self.above(cell)
            if above is None or cell.top - above.bottom > WIDEST_GAP_IN_BLOCK * above.size:
                return
            yield above
            cell = above

    def runs_on(self, cell: Cell, under: Cell) -> bool:
        """Whether a sentence wraps from one to the other."""
        is_close = under.top - cell.bottom < cell.size and abs(under.left - cell.left) < cell.size
        return is_close and len(cell.words) >= SHORTEST_WRAPPED_LINE and cell.right > under.right - 8 * cell.size

    def was_read_by_ocr(self, index: int) -> bool:
        return self._has_mark(index, Mark.SCANNED)

    def is_stamped(self, cell: Cell) -> bool:
        """Whether it was added to a scan, or set over a page."""
        first = cell.words.start
        is_typed_on_scan = self._printed_of_word[first].page.route != "native" and not self.was_read_by_ocr(first)
        return is_typed_on_scan or self._has_mark(first, Mark.STAMP)

    def _has_mark(self, index: int, mark: Mark) -> bool:
        word = self._printed_of_word[index]
        return bool(word.page.words.marks[word.position] & mark.value)

    @cached_property
    def usual_size(self) -> float:
        return median(cell.size for cell in self.cells)

    def evidence(self, words: range) -> list[Evidence]:
        start, end = self.prose.offsets(words.start, words.stop)
        printed = self._printed[bisect_right(self._printed_starts, start) - 1 : bisect_left(self._printed_starts, end)]
        return evidence_of(self.document, printed)

    def quoted(self, mention: Mention) -> list[Evidence]:
        """A short cell is quoted whole, with the label that it may hold."""
        cell = self.cell_at(mention.first)
        is_short = len(cell.words) <= LONGEST_QUOTED_CELL and mention.stop <= cell.words.stop
        return self.evidence(cell.words if is_short else range(mention.first, mention.stop))


def cached_per_cell(function: Callable[[Sheet, Cell], T]) -> Callable[[Sheet, Cell], T]:
    """Many candidates stand in one cell, and each looks at the cells around it. Callers share the result."""

    @wraps(function)
    def cached(sheet: Sheet, cell: Cell) -> T:
        if function not in cell.results:
            cell.results[function] = function(sheet, cell)
        return cell.results[function]

    return cached


def _cues_among(starts: list[int], meanings: list[str], words: range) -> set[str]:
    """Callers share the result, and must not change it."""
    return set(meanings[bisect_left(starts, words.start) : bisect_left(starts, words.stop)])
