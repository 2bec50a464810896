"""Find a value's label: before it in its cell, left of it, or above it."""

from collections.abc import Iterator
from typing import NamedTuple

from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.text.prose import Mention

LONGEST_LABEL = 9  # words
HIGHEST_LABEL = 8  # cells above its value
LONGEST_SINGLE_HEADING = 4  # words; a longer cell may hold the headings of several columns
HEADING_REACH = 3  # font sizes to either side of a value


class Label(NamedTuple):
    words: range  # empty if there is none
    values_between: int  # other values that stand between it and this one


_NO_LABEL = Label(range(0), 0)


class Labels:
    """`ignored` are words that are no part of any label, such as currencies."""

    def __init__(self, sheet: Sheet, ignored: frozenset[int]) -> None:
        self._sheet = sheet
        self._is_label_word = [word.isalpha() or word == "#" for word in sheet.prose.words]
        for index in ignored:
            self._is_label_word[index] = False
        self._beside: dict[int, Label] = {}  # by the value's first word
        self._over: dict[Cell, Label] = {}

    def beside(self, mention: Mention) -> Label:
        """The label that ends before a value."""
        label = self._beside.get(mention.first)
        if label is None:
            label = self._beside[mention.first] = self._ending_before(mention.first)
        return label

    def over(self, mention: Mention) -> Label:
        """Narrow columns' headings may run together into one cell, of which only a part is over the value."""
        cell = self._sheet.cell_at(mention.first)
        label = self._over.get(cell)
        if label is None:
            label = self._over[cell] = self._text_over(cell)
        if len(label.words) <= LONGEST_SINGLE_HEADING:
            return label
        return Label(self._part_over(self._sheet.cell_at(label.words.start), mention), label.values_between)

    def beside_or_over(self, mention: Mention) -> range:
        return self.beside(mention).words or self.over(mention).words

    def nearest(self, mention: Mention) -> range:
        """The label right beside a value, or else the one above it, or else one farther along its row."""
        beside = self.beside(mention)
        if self.is_inline(mention) or (not beside.values_between and self._sheet.cues(beside.words)):
            return beside.words
        over = self.over(mention)
        if over.words and not over.values_between:
            return over.words
        return beside.words or over.words

    def is_inline(self, mention: Mention) -> bool:
        """Whether the value's own cell holds its label."""
        words = self.beside(mention).words
        return bool(words) and words.start in self._sheet.cell_at(mention.first).words

    def cues(self, mention: Mention) -> set[str]:
        return self._sheet.cues(self.nearest(mention))

    def has_text(self, cell: Cell) -> bool:
        return any(self._is_label_word[cell.words.start : cell.words.stop])

    def _text_over(self, cell: Cell) -> Label:
        for values_between in range(HIGHEST_LABEL):
            above = self._sheet.above(cell)
            if above is None:
                break
            if self.has_text(above):
                return Label(above.words, values_between)
            cell = above
        return _NO_LABEL

    def _ending_before(self, first: int) -> Label:
        cell = self._sheet.cell_at(first)
        values_between = 0
        for words in self._stretches_before(cell, first):
            for index in reversed(words):
                if self._is_label_word[index]:
                    stop = index + 1
                    return Label(range(max(words.start, stop - LONGEST_LABEL), stop), values_between)
                if self._is_value(index):
                    values_between += 1
        return _NO_LABEL

    def _stretches_before(self, cell: Cell, first: int) -> Iterator[range]:
        yield range(cell.words.start, first)
        for other in self._sheet.leftward(cell):
            yield other.words

    def _is_value(self, index: int) -> bool:
        """A rate, as in "VAT 20%", belongs to the label."""
        prose = self._sheet.prose
        return prose.words[index][0].isdigit() and prose.word(index + 1) != "%"

    def _part_over(self, cell: Cell, mention: Mention) -> range:
        value = self._sheet.edges(mention.first, mention.stop)
        near = self._sheet.words_near(cell, value, HEADING_REACH * cell.size)
        return range(near[0], near[-1] + 1) if near else cell.words[:LONGEST_LABEL]
