"""Running text as words and sentences, with the concepts that its phrases stand for."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, chain, compress, pairwise
from operator import attrgetter
from typing import NamedTuple

from pydantic import JsonValue

from pagemill.pipeline.text.lexicon import Lexicon, words_in_any_language
from pagemill.pipeline.text.words import TOKEN, Hit, Phrasebook, fold

LONGEST_SENTENCE = 400  # words
_SPLITTER = re.compile(f"({TOKEN.pattern})")


class Mention(NamedTuple):
    """Words `first` to `stop` give a value. It has several `readings` when the document does not settle which."""

    first: int
    stop: int
    readings: tuple[JsonValue, ...]

    @property
    def value(self) -> JsonValue:
        return self.readings[0]


def starting_in(words: range, in_order: list[Mention]) -> list[Mention]:
    first = bisect_left(in_order, words.start, key=attrgetter("first"))
    stop = bisect_left(in_order, words.stop, first, key=attrgetter("first"))
    return in_order[first:stop]


class Prose:
    """Positions are indexes into `words`. `breaks` are the offsets at which paragraphs start."""

    def __init__(self, text: str, lexicon: Lexicon, breaks: Sequence[int] = (0,)) -> None:
        self.text = text
        self.lexicon = lexicon
        parts = _SPLITTER.split(fold(text))  # gaps and words in turn
        self.words: list[str] = parts[1::2]
        part_ends = list(accumulate(map(len, parts)))
        self.starts = part_ends[:-1:2]  # a word starts where its gap ends
        self.paragraph_starts = [bisect_left(self.starts, offset) for offset in breaks] or [0]
        self._longest: dict[Phrasebook, list[Hit]] = {}

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def where(self, test: Callable[[str], object]) -> list[int]:
        """The words that pass a test, in order. It is put once to each distinct word, however long the text."""
        positions = self._positions
        return sorted(chain.from_iterable(compress(positions.values(), map(test, positions))))

    def positions_of(self, words: Iterable[str]) -> list[int]:
        return sorted(chain.from_iterable(filter(None, map(self._positions.get, words))))

    def count(self, word: str) -> int:
        return len(self._positions.get(word, ()))

    def find(self, phrases: Phrasebook) -> list[Hit]:
        """As `Phrasebook.find` over the whole text."""
        return list(phrases.find_at(self.words, self.where(phrases.opens)))

    def longest(self, phrases: Phrasebook) -> Sequence[Hit]:
        """As `Phrasebook.longest` over the whole text."""
        if phrases not in self._longest:
            self._longest[phrases] = list(phrases.longest_at(self.words, self.where(phrases.opens)))
        return self._longest[phrases]

    def past(self, index: int, skipped: Container[str], step: int = 1) -> int:
        """`index`, or one `step` on if the word there is one of `skipped`."""
        return index + step if self.word(index) in skipped else index

    def offsets(self, first: int, stop: int) -> tuple[int, int]:
        return self.starts[first], self.starts[stop - 1] + len(self.words[stop - 1])

    def index_at(self, offset: int) -> int:
        return max(0, bisect_right(self.starts, offset) - 1)

    def printed(self, first: int, stop: int) -> str:
        start, end = self.offsets(first, stop)
        return " ".join(self.text[start:end].split())

    def gap_before(self, index: int) -> str:
        if not 0 < index < len(self.words):
            return "\n"
        return self.text[self.starts[index - 1] + len(self.words[index - 1]) : self.starts[index]]

    def is_capitalised(self, index: int) -> bool:
        return self.text[self.starts[index]].isupper()

    def paragraph_of(self, index: int) -> int:
        return max(0, bisect_right(self.paragraph_starts, index) - 1)

    def paragraph(self, number: int) -> range:
        is_last = number + 1 >= len(self.paragraph_starts)
        stop = len(self.words) if is_last else self.paragraph_starts[number + 1]
        return range(self.paragraph_starts[number], stop)

    def paragraph_around(self, index: int) -> range:
        return self.paragraph(self.paragraph_of(index))

    def sentence_at(self, index: int) -> range:
        return self.sentences[bisect_right(self._sentence_starts, index) - 1]

    def hits(self, first: int, stop: int) -> list[Hit]:
        """The concepts that start in a range of words."""
        return self._hits[bisect_left(self._hit_starts, first) : bisect_left(self._hit_starts, stop)]

    def concepts(self, first: int, stop: int) -> set[str]:
        starts = self._hit_starts
        return set(self._hit_meanings[bisect_left(starts, first) : bisect_left(starts, stop)])

    def hits_of(self, concept: str) -> Sequence[Hit]:
        """Each place where the text has a phrase for the concept, in order."""
        return self._hits_by_concept.get(concept, ())

    def is_ordinary(self, word: str) -> bool:
        """A word that the text also writes in small letters is an ordinary word, not a name."""
        return not self._printed_words.isdisjoint((word, f"{word},", f"{word}."))

    @cached_property
    def sentences(self) -> list[range]:
        return [range(first, stop) for first, stop in pairwise([*self._sentence_starts, len(self.words)])]

    @cached_property
    def _sentence_starts(self) -> list[int]:
        count = len(self.words)
        periods = [index for index in self.positions_of(["."]) if index < count - 1 and self._ends_sentence(index)]
        starts = sorted({0, *self.paragraph_starts, *map(self._word_after_period, periods)})
        cuts: list[int] = []
        for start, stop in pairwise([*starts, count]):
            cuts += range(start, min(stop, count), LONGEST_SENTENCE)
        return cuts

    def _word_after_period(self, period: int) -> int:
        """A bracket or quotation mark that closes right after the full stop belongs to its sentence."""
        after = period + 1
        if self.words[after] in (")", '"') and not self.gap_before(after):
            return after + 1
        return after

    def _ends_sentence(self, period: int) -> bool:
        after = self._word_after_period(period)
        if after >= len(self.words) or not self.gap_before(after):
            return False
        previous = self.word(period - 1)
        following = self.words[after]
        if not (self.is_capitalised(after) or following in ("(", '"')):
            return False
        names_exhibit = self.word(period - 2) in self.lexicon.exhibit_words
        is_initial = len(previous) == 1 and previous.isalpha() and not names_exhibit
        if is_initial or previous in self.lexicon.abbreviations:
            return False
        if previous in words_in_any_language("firm_abbreviations"):
            return following in self.lexicon.articles
        return not (previous.isdigit() and following in self.lexicon.months)  # "3. Mai"

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for index, word in enumerate(self.words):
            positions[word].append(index)
        return positions

    @cached_property
    def _printed_words(self) -> set[str]:
        return set(self.text.split())

    @cached_property
    def _hits(self) -> list[Hit]:
        return self.find(self.lexicon.concepts)

    @cached_property
    def _hit_starts(self) -> list[int]:
        return [hit.first for hit in self._hits]

    @cached_property
    def _hit_meanings(self) -> list[str]:
        return [hit.meaning for hit in self._hits]

    @cached_property
    def _hits_by_concept(self) -> dict[str, list[Hit]]:
        grouped = defaultdict(list)
        for hit in self._hits:
            grouped[hit.meaning].append(hit)
        return grouped


def starts_line(prose: Prose, index: int) -> bool:
    """Or a cell of a table."""
    gap = prose.gap_before(index)
    return "\n" in gap or "\t" in gap


def is_on_one_line(prose: Prose, first: int, stop: int) -> bool:
    return not any(starts_line(prose, index) for index in range(first + 1, stop))
