"""A trie of phrases, with a word on each branch. One that begins or ends with `*` stands for any word that fits."""

from collections.abc import Callable
from operator import contains
from typing import NamedTuple

_MOST_REMEMBERED = 100_000  # words
_KEY_LETTERS = 2


class Node:
    """`meanings` are those of the phrases that end here. `after` gives the node that a word leads to, if any."""

    __slots__ = ("_branches", "_wildcards", "after", "meanings")

    def __init__(self) -> None:
        self.meanings: list[str] = []
        self._branches: dict[str, Node] = {}
        self._wildcards: dict[str, list[_Wildcard]] = {}  # by the first letters of the words that may fit, or ""
        self.after: Callable[[str], Node | None] = self._branches.get

    def branch(self, pattern: str) -> "Node":
        """The child for a word of a phrase, which is added if it is new."""
        if pattern not in self._branches:
            self._branches[pattern] = Node()
            if "*" in pattern:
                self._add_wildcard(pattern)
        return self._branches[pattern]

    def _add_wildcard(self, pattern: str) -> None:
        if not self._wildcards:
            self.after = _Transitions(self._children).__getitem__
        stem = pattern.strip("*")
        fits: Callable[[str, str], bool] = str.startswith
        key = stem[:_KEY_LETTERS] if len(stem) >= _KEY_LETTERS else ""
        if pattern.startswith("*"):
            fits = contains if pattern.endswith("*") else str.endswith
            key = ""
        self._wildcards.setdefault(key, []).append(_Wildcard(fits, stem, self._branches[pattern]))

    def _children(self, word: str) -> list["Node"]:
        children = [self._branches[word]] if word in self._branches else []
        for key in (word[:_KEY_LETTERS], ""):
            for fits, stem, child in self._wildcards.get(key, ()):
                if fits(word, stem):
                    children.append(child)
        return children


class _Wildcard(NamedTuple):
    fits: Callable[[str, str], bool]
    stem: str
    child: Node


class _Transitions(dict[str, Node | None]):
    """Where a word may fit several patterns. Each word is tried against them once."""

    def __init__(self, children: Callable[[str], list[Node]]) -> None:
        self._children = children

    def __missing__(self, word: str) -> Node | None:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        children = self._children(word)
        self[word] = node = _merged(children) if children else None
        return node


def _merged(nodes: list[Node]) -> Node:
    """One node that stands for them all, so that a search follows a single path."""
    if len(nodes) == 1:
        return nodes[0]
    merged = Node()
    merged.meanings = [meaning for node in nodes for meaning in node.meanings]
    merged.after = _Transitions(lambda word: [child for node in nodes if (child := node.after(word))]).__getitem__
    return merged
