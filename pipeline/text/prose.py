"""Running text as words and sentences, with the concepts that its phrases stand for."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from pydantic import JsonValue

from pagemill.pipeline.text.lexicon import Lexicon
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
        self.text, self.lexicon = text, lexicon
        parts = _SPLITTER.split(fold(text))  # gaps and words in turn
        self.words: list[str] = parts[1::2]
        self.starts = list(accumulate(map(len, parts)))[:-1:2]
        self.paragraph_starts = [bisect_left(self.starts, offset) for offset in breaks] or [0]

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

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
        following = self.paragraph_starts[number + 1 : number + 2]
        return range(self.paragraph_starts[number], following[0] if following else len(self.words))

    def sentence_at(self, index: int) -> range:
        return self.sentences[bisect_right(self._sentence_starts, index) - 1]

    def hits(self, first: int, stop: int) -> list[Hit]:
        """The concepts that start in a range of words."""
        return self._hits[bisect_left(self._hit_starts, first) : bisect_left(self._hit_starts, stop)]

    def concepts(self, first: int, stop: int) -> set[str]:
        return {hit.meaning for hit in self.hits(first, stop)}

    @cached_property
    def sentences(self) -> list[range]:
        starts = self._sentence_starts
        return [range(first, stop) for first, stop in zip(starts, [*starts[1:], len(self.words)], strict=False)]

    @cached_property
    def _sentence_starts(self) -> list[int]:
        stops = [index + 1 for index, word in enumerate(self.words[:-1]) if word == "." and self._ends_sentence(index)]
        starts = sorted({0, *self.paragraph_starts, *(self._past_closers(stop) for stop in stops)})
        ends = [*starts[1:], len(self.words)]
        return [
            cut
            for start, end in zip(starts, ends, strict=True)
            for cut in range(start, min(end, len(self.words)), LONGEST_SENTENCE)
        ]

    def _past_closers(self, index: int) -> int:
        return index + (self.words[index] in ')"' and not self.gap_before(index))

    def _ends_sentence(self, index: int) -> bool:
        before, after = self.word(index - 1), self._past_closers(index + 1)
        if (
            after >= len(self.words)
            or not self.gap_before(after)
            or not (self.is_capitalised(after) or self.words[after] in '("')
        ):
            return False
        if before in self.lexicon.abbreviations or (len(before) == 1 and before.isalpha()):
            return False
        if before in ("inc", "corp", "co", "ltd"):
            return self.words[after] in self.lexicon.articles
        return not (before.isdigit() and self.words[after] in self.lexicon.months)

    @cached_property
    def _hits(self) -> list[Hit]:
        return list(self.lexicon.concepts.find(self.words))

    @cached_property
    def _hit_starts(self) -> list[int]:
        return [hit.first for hit in self._hits]
