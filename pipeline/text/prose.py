"""Running text as words and sentences, with the concepts that its phrases stand for."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from pydantic import JsonValue

from pagemill.pipeline.text.lexicon import Lexicon, words_in_any_language
from pagemill.pipeline.text.words import TOKEN, Hit, fold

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

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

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

    def sentence_at(self, index: int) -> range:
        return self.sentences[bisect_right(self._sentence_starts, index) - 1]

    def hits(self, first: int, stop: int) -> list[Hit]:
        """The concepts that start in a range of words."""
        return self._hits[bisect_left(self._hit_starts, first) : bisect_left(self._hit_starts, stop)]

    def concepts(self, first: int, stop: int) -> set[str]:
        return {hit.meaning for hit in self.hits(first, stop)}

    @cached_property
    def sentences(self) -> list[range]:
        return [range(first, stop) for first, stop in pairwise([*self._sentence_starts, len(self.words)])]

    @cached_property
    def _sentence_starts(self) -> list[int]:
        count = len(self.words)
        periods = [index for index, word in enumerate(self.words[:-1]) if word == "." and self._ends_sentence(index)]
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
    def _hits(self) -> list[Hit]:
        return list(self.lexicon.concepts.find(self.words))

    @cached_property
    def _hit_starts(self) -> list[int]:
        return [hit.first for hit in self._hits]
