"""Text to words that compare without case or accents, and phrases to look for among them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import compress
from typing import NamedTuple

from pagemill.pipeline.text.trie import Node

TOKEN = re.compile(r"[^\W\d_]+|\d+(?:[.,'/-]\d+)*|_+|\S")
_LATIN_LETTERS = range(0x250)
_FOLDED = {code: unicodedata.normalize("NFD", chr(code))[0].lower()[0] for code in _LATIN_LETTERS}
_FOLDED.update(dict.fromkeys(map(ord, "’‘´`"), "'"))
_FOLDED.update(dict.fromkeys(map(ord, "“”„«»"), '"'))
_FOLDED.update(dict.fromkeys(map(ord, "‐‑–—"), "-"))
# All but ASCII, and the backtick. `re` skips ahead to a set that opens a pattern, but not to one with a `+`.
_NOT_PLAIN = re.compile(r"[^\0-_a-~][^\0-_a-~]*")
_PATTERN = re.compile(rf"\*?(?:{TOKEN.pattern})\*?")


def fold(text: str) -> str:
    """Small letters, no accents, plain quotes. Each character stays one, so offsets still hold."""
    # Translating goes slowly through text that is not all ASCII, so only the other characters go through it.
    return _NOT_PLAIN.sub(lambda match: match[0].translate(_FOLDED), text).lower()


def words_of(text: str) -> list[str]:
    return TOKEN.findall(fold(text))


class Hit(NamedTuple):
    first: int
    stop: int
    meaning: str


_new_hit = partial(tuple.__new__, Hit)  # takes half the time of `Hit(...)`, and a page has hundreds


class Phrasebook:
    """Phrases with their meanings. A word of a phrase may begin or end with `*`."""

    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        self._entries = list(entries)

    @cached_property
    def opens(self) -> Callable[[str], Node | None]:
        """True for a word that a phrase starts with. The trie is built at the first search, as few jobs need all."""
        root = Node()
        for phrase, meaning in self._entries:
            node = root
            for pattern in _PATTERN.findall(fold(phrase)):
                node = node.branch(pattern)
            if meaning not in node.meanings:
                node.meanings.append(meaning)
        return root.after

    def find(self, words: Sequence[str], first: int = 0, stop: int | None = None) -> Iterator[Hit]:
        """Every match that starts in the range, in order, the longer first."""
        return self.find_at(words, list(self._openings(words, first, stop)))

    def find_at(self, words: Sequence[str], indexes: Sequence[int]) -> Iterator[Hit]:
        """Every match that starts at one of these words, in order, the longer first."""
        opens = self.opens
        count = len(words)
        backwards: list[Hit] = []
        for first in reversed(indexes):
            node = opens(words[first])
            stop = first + 1
            while node:
                for meaning in node.meanings:
                    backwards.append(_new_hit((first, stop, meaning)))
                node = node.after(words[stop]) if stop < count else None
                stop += 1
        return reversed(backwards)

    def longest(self, words: Sequence[str], first: int = 0, stop: int | None = None) -> Iterator[Hit]:
        """The matches that do not overlap an earlier or longer one."""
        return self.longest_at(words, self._openings(words, first, stop))

    def longest_at(self, words: Sequence[str], indexes: Iterable[int]) -> Iterator[Hit]:
        reached = 0
        for index in indexes:
            if index >= reached and (hit := self.at(words, index)):
                reached = hit.stop
                yield hit

    def among(self, words: Sequence[str], span: range) -> list[Hit]:
        return list(self.longest(words, span.start, span.stop))

    def at(self, words: Sequence[str], index: int) -> Hit | None:
        """The longest match that starts at a word."""
        count = len(words)
        node = self.opens(words[index]) if 0 <= index < count else None
        longest = None
        stop = index + 1
        while node:
            if node.meanings:
                longest = _new_hit((index, stop, node.meanings[-1]))
            node = node.after(words[stop]) if stop < count else None
            stop += 1
        return longest

    def past(self, words: Sequence[str], index: int) -> int:
        """The first word from `index` on that belongs to no phrase."""
        while hit := self.at(words, index):
            index = hit.stop
        return index

    def _openings(self, words: Sequence[str], first: int, stop: int | None) -> Iterator[int]:
        # Few words open a phrase, and `map` and `compress` pass over the rest without a loop in Python.
        return compress(range(len(words))[first:stop], map(self.opens, words[first:stop]))
