"""Describe a cell that may hold a value, and a stretch of words that may be one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache, cached_property
from itertools import chain, pairwise
from sys import intern

from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.sheet import SHORTEST_WRAPPED_LINE
from pagemill.pipeline.doctypes.own.learnt.proposals import FREE_TEXT
from pagemill.pipeline.doctypes.own.learnt.surroundings import STEM, Surroundings, is_spelt, shape, step
from pagemill.pipeline.doctypes.own.learnt.wrapping import WrappingSheet
from pagemill.pipeline.text.prose import Mention

WINDOW = 6  # words
SENTENCE_REACH = 24  # words
LONG_STEM = 6  # letters
CLOSE = 0.6  # font sizes
ALIKE = 0.15  # of a font size
MOST_HINTS = 2


class Describer:
    def __init__(self, sheet: WrappingSheet) -> None:
        self._sheet = sheet
        self._around = Surroundings(sheet)
        self._words = self._around.words
        self._stems = [word[:STEM] for word in self._words]
        self._starts: dict[int, list[str]] = {}
        self._ends: dict[int, list[str]] = {}

    def cells(self, hints: frozenset[str]) -> list[list[str]]:
        return [[*features, *self._hinted(cell.words.stop - 1, hints)] for cell, features in self._cells.items()]

    @cached_property
    def _cells(self) -> dict[Cell, list[str]]:
        return {cell: list(map(intern, self._cell(cell))) for cell in self._sheet.cells}

    def _cell(self, cell: Cell) -> list[str]:
        return [
            *self._around.of(cell),
            *self._around.worded("cell", cell.words),
            *(f"cell word {word}" for word in self._words[cell.words.start : cell.words.stop]),
            f"cell shape {shape(cell.text)}",
            f"cell words {step(len(cell.words))}",
        ]

    def mentions(
        self, mentions: Sequence[Mention], keys: Sequence[str], kind: str, hints: frozenset[str]
    ) -> list[list[str]]:
        """`keys` are equal for two mentions of one value."""
        counts = Counter(keys)
        ranks = _ranks(keys, kind)
        hinted = {first: self._hinted(first, hints) for first in {mention.first for mention in mentions}}
        seen = set()
        described = []
        for mention, key in zip(mentions, keys, strict=True):
            features = [*self._start(mention.first), *self._end(mention.stop), *self._own(mention)]
            features += hinted[mention.first]
            features += ranks.get(key, ())
            if kind in FREE_TEXT:
                features += self._text(mention)
            else:
                features += [f"mentions {step(counts[key])}", f"is repeated {key in seen}"]
                features += self._sentence(mention)
            seen.add(key)
            described.append(features)
        return described

    def _label(self, first: int) -> range:
        """The words that name a value, wherever they stand, so that what one layout teaches serves another."""
        cell = self._sheet.cell_at(first)
        inline = range(cell.words.start, first)
        if any(map(is_spelt, self._words[inline.start : first])):
            return inline
        beside, over = self._around.labels(cell)
        is_beside_nearer = beside.words and (not over.words or beside.distance <= over.distance)
        return beside.words if is_beside_nearer else over.words

    def _hinted(self, first: int, hints: frozenset[str]) -> Sequence[str]:
        """How many of the schema's words for the field stand before a word, beside its cell and over it."""

        def count(words: range) -> int:
            return min(MOST_HINTS, len(hints.intersection(self._stems[words.start : words.stop])))

        cell = self._sheet.cell_at(first)
        inline = range(max(cell.words.start, first - WINDOW), first)
        beside, over = self._around.labels(cell)
        return _hint_features(count(inline), count(beside.words), count(over.words))

    def _start(self, first: int) -> list[str]:
        if first not in self._starts:
            cell = self._sheet.cell_at(first)
            inline = range(cell.words.start, first)
            before = self._words[max(inline.start, first - 3) : first]
            self._starts[first] = [
                *self._around.of(cell),
                *self._around.worded("label", self._label(first)),
                *self._around.worded("inline", inline),
                *(f"before {' '.join(before[-count:])}" for count in (2, 3)),
                *(f"earlier {word}" for word in self._words[max(0, first - WINDOW) : first]),
                f"words before {step(len(inline))}",
                f"case before {self._cases[first - 1] if inline else None} then {self._cases[first]}",
                f"line above {self._likeness(cell, self._sheet.above(cell))} from start {not inline}",
                f"starts name {first in self._name_starts}",
                f"opens word {bool(self._sheet.prose.gap_before(first))}",
            ]
        return self._starts[first]

    def _end(self, stop: int) -> list[str]:
        if stop not in self._ends:
            cell = self._sheet.cell_at(stop - 1)
            after = self._words[stop : min(cell.words.stop, stop + 2)]
            self._ends[stop] = [
                *(f"after {count} {' '.join(after[:count])}" for count in (1, 2)),
                *(f"later {word}" for word in self._words[stop : stop + WINDOW // 2]),
                f"words after {step(cell.words.stop - stop)}",
                f"case {self._cases[stop - 1]} then {self._cases[stop] if after else None}",
                f"line below {self._likeness(cell, self._sheet.below(cell))} to end {not after}",
                f"ends name {stop in self._name_stops}",
                f"closes word {bool(self._sheet.prose.gap_before(stop))}",
            ]
        return self._ends[stop]

    def _own(self, mention: Mention) -> Iterator[str]:
        text = self._sheet.printed(mention.first, mention.stop)
        cell = self._sheet.cell_at(mention.first)
        yield f"shape {shape(text)}"
        yield f"characters {step(len(text))}"
        yield f"digits {min(12, sum(map(str.isdigit, text)))}"
        yield f"whole cell {range(mention.first, mention.stop) == cell.words}"

    def _text(self, mention: Mention) -> Iterator[str]:
        lines = self._sheet.lines(mention.first, mention.stop)
        words = [self._words[index] for line in lines for index in line]
        cells = [self._sheet.cell_at(line.start) for line in lines]
        yield f"lines {len(lines)}"
        yield from (f"wraps {self._likeness(upper, lower)}" for upper, lower in pairwise(cells))
        yield from (f"wraps after {self._words[line.stop - 1]}" for line in lines[:-1])
        yield f"cases {sorted({self._cases[index] for line in lines for index in line})}"
        yield f"words {step(len(words))}"
        yield f"text {' '.join(words)}"
        yield f"text first {words[0]}"
        yield f"text last {words[-1]}"
        yield from (f"text has {word}" for word in words)
        rarest = min(self._word_counts[self._sheet.prose.words[index]] for line in lines for index in line)
        yield f"repeats {step(rarest)}"
        yield f"repeats a page {min(3, round(rarest / len(self._sheet.pages)))}"

    def _sentence(self, mention: Mention) -> Iterator[str]:
        """In running text, what says which value this is may stand a line or two away."""
        if len(self._sheet.cell_at(mention.first).words) < SHORTEST_WRAPPED_LINE:
            return
        prose = self._sheet.prose
        sentence = prose.sentence_at(mention.first)
        before = range(max(sentence.start, mention.first - SENTENCE_REACH), mention.first)
        after = range(mention.stop, min(sentence.stop, mention.stop + SENTENCE_REACH // 2))
        yield from (f"sentence has {self._words[index][:LONG_STEM]}" for index in chain(before, after))
        yield from (f"concept before {concept}" for concept in prose.concepts(before.start, before.stop))
        yield from (f"concept after {concept}" for concept in prose.concepts(after.start, after.stop))

    def _likeness(self, cell: Cell, other: Cell | None) -> str:
        """Whether two cells, one over the other, are set like two lines of one text."""
        if other is None:
            return "none"
        is_close = max(cell.top - other.bottom, other.top - cell.bottom) < CLOSE * cell.size
        is_alike = abs(cell.size - other.size) < ALIKE * cell.size and cell.bold == other.bold
        has_same_case = cell.text.isupper() == other.text.isupper()
        return f"close {is_close} alike {is_alike and has_same_case} label {':' in other.text}"

    @cached_property
    def _cases(self) -> list[str]:
        """How each word begins: "Aa", "A", "a" or "0", say."""
        prose = self._sheet.prose
        printed = (prose.text[start : start + len(word)] for start, word in zip(prose.starts, prose.words, strict=True))
        return [shape(word)[:2] for word in printed]

    @cached_property
    def _name_starts(self) -> set[int]:
        return {name.first for name in self._sheet.mentions("names")}

    @cached_property
    def _name_stops(self) -> set[int]:
        return {name.stop for name in self._sheet.mentions("names")}

    @cached_property
    def _word_counts(self) -> Counter[str]:
        return Counter(self._sheet.prose.words)


@cache
def _hint_features(inline: int, beside: int, over: int) -> Sequence[str]:
    return (
        f"hints inline {inline}",
        f"hints beside {beside}",
        f"hints over {over}",
        f"hints {max(inline, beside, over)}",
    )


def _ranks(keys: Sequence[str], kind: str) -> dict[str, list[str]]:
    """Where each date or amount stands among the sheet's others."""
    if kind not in ("date", "money"):
        return {}
    ordered = sorted(set(keys)) if kind == "date" else sorted(set(keys), key=Decimal)
    last = len(ordered) - 1
    return {key: [f"from least {step(rank)}", f"from most {step(last - rank)}"] for rank, key in enumerate(ordered)}
