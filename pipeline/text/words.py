"""Text to words that compare without case or accents, and phrases to look for among them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

TOKEN = re.compile(r"[^\W\d_]+|\d+(?:[.,'/-]\d+)*|_+|\S")
_LATIN_LETTERS = range(0x250)
_FOLDED = {code: unicodedata.normalize("NFD", chr(code))[0].lower()[0] for code in _LATIN_LETTERS}
_FOLDED.update(dict.fromkeys(map(ord, "’‘´`"), "'"))
_FOLDED.update(dict.fromkeys(map(ord, "“”„«»"), '"'))
_FOLDED.update(dict.fromkeys(map(ord, "‐‑–—"), "-"))
_NOT_PLAIN = re.compile(r"[^\0-_a-~]+")  # all but ASCII, and the backtick
_PATTERN = re.compile(rf"\*?(?:{TOKEN.pattern})\*?")
_MOST_REMEMBERED = 100_000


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


def _fits(word: str, pattern: str) -> bool:
    if pattern == word or "*" not in pattern:
        return pattern == word
    stem = pattern.strip("*")
    if pattern.startswith("*") and pattern.endswith("*"):
        return stem in word
    if pattern.startswith("*"):
        return word.endswith(stem)
    return word.startswith(stem)


class _Node(dict[str, list["_Node"]]):
    """A point in the tree of phrases. As a dict, it remembers where each word that it has met leads."""

    def __init__(self) -> None:
        self.meanings: list[str] = []
        self.branches: dict[str, _Node] = {}
        self.stems: dict[str, list[str]] = defaultdict(list)  # by their first two letters, or "*"

    def __missing__(self, word: str) -> list["_Node"]:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        patterns = [word, *self.stems.get(word[:2], ()), *self.stems.get("*", ())]
        children = [self.branches[pattern] for pattern in patterns if pattern in self.branches and _fits(word, pattern)]
        self[word] = children
        return children

    def branch(self, pattern: str) -> "_Node":
        """The child for a word of a phrase, which is added if it is new."""
        if pattern not in self.branches:
            self.branches[pattern] = _Node()
            if "*" in pattern:
                self.stems["*" if pattern[0] == "*" else pattern[:2]].append(pattern)
        return self.branches[pattern]


class Phrasebook:
    """Phrases with their meanings. A word of a phrase may begin or end with `*`."""

    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        self._root = _Node()
        for phrase, meaning in entries:
            node = self._root
            for pattern in _PATTERN.findall(fold(phrase)):
                node = node.branch(pattern)
            if meaning not in node.meanings:
                node.meanings.append(meaning)

    def find(self, words: Sequence[str], first: int = 0, stop: int | None = None) -> Iterator[Hit]:
        """Every match that starts in the range, in order, the longer first."""
        # Few words open a phrase, and `map` and `compress` pass over the rest without a loop in Python.
        opened = list(map(self._root.__getitem__, words[first:stop]))
        for index, nodes in compress(enumerate(opened, first), opened):
            hits = []
            end = index + 1
            while nodes:
                children = []
                for node in nodes:  # twice as quick here as comprehensions, which are calls
                    for meaning in node.meanings:
                        hits.append(Hit(index, end, meaning))
                    if node.branches and end < len(words):
                        children += node[words[end]]
                nodes = children
                end += 1
            yield from reversed(hits)

    def longest(self, words: Sequence[str], first: int = 0, stop: int | None = None) -> Iterator[Hit]:
        """The matches that do not overlap an earlier or longer one."""
        reached = 0
        for hit in self.find(words, first, stop):
            if hit.first >= reached:
                reached = hit.stop
                yield hit
