"""What stands around a cell, as the names of features."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import groupby, islice
from sys import intern
from typing import NamedTuple

from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.sheet import Sheet

LONGEST_PHRASE = 5  # words
FARTHEST_HEADING = 12  # cells above
STEM = 4  # letters
LONGEST_SHAPE = 12
_DIGITS = re.compile(r"\d+")


class Label(NamedTuple):
    """The nearest words to one side of a cell, and how many cells of figures lie between."""

    words: range = range(0)
    distance: int = 0


class Labels(NamedTuple):
    beside: Label
    over: Label


@lru_cache(50_000)
def plain(word: str) -> str:
    """One figure is much like another."""
    return _DIGITS.sub("0", word)


@lru_cache(50_000)
def shape(text: str) -> str:
    """One character for each run of a kind: "Acme 42-B" is "Aa 0-A"."""
    runs = groupby(text, _kind_of)
    return "".join([kind for kind, _ in islice(runs, LONGEST_SHAPE)])


@cache
def _kind_of(character: str) -> str:
    if character.isdigit():
        return "0"
    if character.isupper():
        return "A"
    return "a" if character.isalpha() else character


def is_spelt(word: str) -> bool:
    """Whether it is a word of letters, and so may be part of a label."""
    return len(word) > 1 and word.isalpha()


def step(count: float) -> int:
    """0, 1, 2, 3, and then a step for each doubling."""
    return int(count) if count < 4 else int(count).bit_length() + 1


class Surroundings:
    """Every field asks about the same cells, so each answer is kept. Interned, they take a fraction of the memory."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self.words = list(map(plain, sheet.prose.words))
        self._cells_with_words = {sheet.cell_at(index) for index, word in enumerate(self.words) if is_spelt(word)}
        self._labels: dict[Cell, Labels] = {}
        self._described: dict[Cell, list[str]] = {}
        self._worded: dict[tuple[str, range], list[str]] = {}

    def of(self, cell: Cell) -> list[str]:
        if cell not in self._described:
            self._described[cell] = list(map(intern, [*self._place(cell), *self._neighbours(cell)]))
        return self._described[cell]

    def worded(self, role: str, words: range) -> list[str]:
        """What some words say, as a whole, one by one, and as the cues of any language."""
        if (role, words) not in self._worded:
            self._worded[role, words] = list(map(intern, self._wording(role, words)))
        return self._worded[role, words]

    def labels(self, cell: Cell) -> Labels:
        if cell not in self._labels:
            beside = self._nearest_label(self._sheet.leftward(cell))
            over = self._nearest_label(self._upward(cell))
            self._labels[cell] = Labels(beside, over)
        return self._labels[cell]

    def _wording(self, role: str, words: range) -> Iterator[str]:
        texts = [text for text in self.words[words.start : words.stop] if text != ":"]
        if not texts:
            yield f"{role} none"
            return
        yield f"{role} ends {' '.join(texts[-LONGEST_PHRASE:])}"
        yield f"{role} last {texts[-1]}"
        yield f"{role} first {texts[0]}"
        yield from (f"{role} has {text[:STEM]}" for text in texts[-2 * LONGEST_PHRASE :])
        yield from (f"{role} cue {cue}" for cue in self._sheet.cues(words))

    def _upward(self, cell: Cell) -> Iterator[Cell]:
        for _ in range(FARTHEST_HEADING):
            above = self._sheet.above(cell)
            if above is None:
                return
            yield above
            cell = above

    def _nearest_label(self, cells: Iterable[Cell]) -> Label:
        for distance, cell in enumerate(cells):
            if cell in self._cells_with_words:
                return Label(cell.words, distance)
        return Label()

    def _place(self, cell: Cell) -> Iterator[str]:
        sheet = self._sheet
        page = cell.page
        number = min(page.number - sheet.pages[0].number, 3)
        across = int(6 * cell.left / page.width)
        down = int(10 * cell.top / page.height)
        row = sheet.rows[cell.row]
        yield f"page {number}"
        yield f"is last page {page is sheet.pages[-1]}"
        yield f"page {number} down {down}"
        yield f"page {number} down {down} across {across}"
        yield f"across {across}"
        yield f"row {step(cell.row)}"
        yield f"rows after {step(len(sheet.rows) - cell.row)}"
        yield f"cells before {step(row.index(cell))}"
        yield f"cells after {step(len(row) - 1 - row.index(cell))}"
        yield f"size {min(8, round(4 * cell.size / sheet.usual_size))}"
        yield f"bold {cell.bold}"

    def _neighbours(self, cell: Cell) -> Iterator[str]:
        sheet = self._sheet
        beside, over = self.labels(cell)
        yield f"cells between {step(beside.distance)}"
        yield f"rows between {step(over.distance)}"
        yield from self.worded("beside", beside.words)
        yield from self.worded("over", over.words)
        said_beside, said_over = self._phrase(beside), self._phrase(over)
        yield f"beside {said_beside} past {step(beside.distance)}"
        yield f"over {said_over} past {step(over.distance)}"
        yield f"beside {said_beside} over {said_over}"
        yield from self.worded("row", sheet.rows[cell.row][0].words if beside.words else range(0))

        further_beside = self.labels(sheet.cell_at(beside.words.start)).beside if beside.words else Label()
        further_over = self.labels(sheet.cell_at(over.words.start)).over if over.words else Label()
        yield f"further beside {self._phrase(further_beside)}"
        yield f"further over {self._phrase(further_over)}"
        for role, other in (("right", sheet.right_of(cell)), ("under", sheet.below(cell))):
            yield from self.worded(role, other.words if other else range(0))

    def _phrase(self, label: Label) -> str:
        return " ".join(self.words[label.words.start : label.words.stop][-LONGEST_PHRASE:])
