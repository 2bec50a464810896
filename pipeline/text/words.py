"""Text to words that compare without case or accents, and phrases to look for among them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

TOKEN = re.compile(r"[^\W\d_]+|\d+(?:[.,'/-]\d+)*|_+|\S")
_FOLDED = {code: unicodedata.normalize("NFD", chr(code))[0].lower()[0] for code in range(0x250)} | {
    ord(mark): plain for marks, plain in (("’‘´`", "'"), ("“”„«»", '"'), ("‐‑–—", "-")) for mark in marks
}
_NOT_PLAIN = re.compile(r"[^\0-_a-~]+")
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
    return (
        stem in word
        if pattern[0] == pattern[-1]
        else word.endswith(stem)
        if pattern[0] == "*"
        else word.startswith(stem)
    )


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
        self[word] = [
            self.branches[pattern] for pattern in patterns if pattern in self.branches and _fits(word, pattern)
        ]
        return self[word]


class Phrasebook:
    """Phrases with their meanings. A word of a phrase may begin or end with `*`."""

    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        self._root = _Node()
        for phrase, meaning in entries:
            node = self._root
            for pattern in _PATTERN.findall(fold(phrase)):
                if pattern not in node.branches and "*" in pattern:
                    node.stems["*" if pattern[0] == "*" else pattern[:2]].append(pattern)
                node = node.branches.setdefault(pattern, _Node())
            node.meanings += [meaning] * (meaning not in node.meanings)

    def find(self, words: Sequence[str], first: int = 0, stop: int | None = None) -> Iterator[Hit]:
        """Every match that starts in the range, in order, the longer first."""
        opened = list(map(self._root.__getitem__, words[first:stop]))
        for index, nodes in compress(enumerate(opened, first), opened):
            hits, end = [], index + 1
            while nodes:
                hits += [Hit(index, end, meaning) for node in nodes for meaning in node.meanings]
                nodes = (
                    [child for node in nodes if node.branches for child in node[words[end]]] if end < len(words) else []
                )
                end += 1
            yield from reversed(hits)

    def longest(self, words: Sequence[str], first: int = 0, stop: int | None = None) -> Iterator[Hit]:
        """The matches that do not overlap an earlier or longer one."""
        reached = 0
        for hit in self.find(words, first, stop):
            if hit.first >= reached:
                reached = hit.stop
                yield hit
