"""A page's rules as whole lines, however many strokes each was drawn in."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from pagemill.pipeline.layout.boxes import BOTTOM, LEFT, RIGHT, TOP
from pagemill.pipeline.layout.rows import Rules

# In points.
SAME_LEVEL = 2.5
WIDEST_BREAK = 2.5
TALLEST_HIGHLIGHT = 16

_LEVEL = attrgetter("level")


class Rule(NamedTuple):
    """A horizontal rule's `level` is its y, and it runs from x = `start` to `end`. A vertical one is the converse."""

    level: float
    start: float
    end: float

    def passes(self, position: float) -> bool:
        return self.start <= position <= self.end


class Parallels:
    """Rules of one direction, in the order of their levels. They are worked out on first use: few pages need them."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._unsorted = rules

    @cached_property
    def rules(self) -> list[Rule]:
        return sorted(self._unsorted)

    @cached_property
    def levels(self) -> list[float]:
        return [rule.level for rule in self.rules]

    def between(self, low: float, high: float) -> list[Rule]:
        return self.rules[bisect_right(self.levels, low) : bisect_left(self.levels, high)]

    def crossing(self, position: float, low: float, high: float) -> list[Rule]:
        """Those between two levels that pass `position`."""
        return [rule for rule in self.between(low, high) if rule.passes(position)]

    def around(self, level: float, position: float) -> tuple[float, float] | None:
        """The levels of the nearest rules that pass `position` before and after `level`, if there are both."""
        index = bisect_left(self.levels, level)
        before = _first_to_pass(reversed(self.rules[:index]), position)
        after = _first_to_pass(self.rules[index:], position)
        return (before.level, after.level) if before and after else None


class Ruling(NamedTuple):
    horizontal: Parallels
    vertical: Parallels


def ruling_of(rules: Rules) -> Ruling:
    horizontal = Parallels(_joined(rules.horizontal))
    return Ruling(horizontal, Parallels(_verticals(rules.vertical, horizontal)))


def _first_to_pass(rules: Iterable[Rule], position: float) -> Rule | None:
    for rule in rules:
        if rule.passes(position):
            return rule
    return None


def _verticals(boxes: np.ndarray, horizontals: Parallels) -> Iterator[Rule]:
    for rule in _joined(boxes[:, [TOP, LEFT, BOTTOM, RIGHT]]):
        if _may_part_cells(rule, horizontals):
            yield rule


def _may_part_cells(vertical: Rule, horizontals: Parallels) -> bool:
    """One that is only a line high must meet a rule that runs on past it, or it is the end of a highlight."""
    if vertical.end - vertical.start > TALLEST_HIGHLIGHT:
        return True
    met = horizontals.between(vertical.start - WIDEST_BREAK, vertical.end + WIDEST_BREAK)
    return any(rule.start + WIDEST_BREAK < vertical.level < rule.end - WIDEST_BREAK for rule in met)


def _joined(horizontal_boxes: np.ndarray) -> Iterator[Rule]:
    strokes = sorted(Rule((top + bottom) / 2, left, right) for left, top, right, bottom in horizontal_boxes.tolist())
    first = 0
    while first < len(strokes):
        level = strokes[first].level
        stop = bisect_right(strokes, level + SAME_LEVEL, key=_LEVEL)
        (start, end), *others = sorted((stroke.start, stroke.end) for stroke in strokes[first:stop])
        for next_start, next_end in others:
            if next_start > end + WIDEST_BREAK:
                yield Rule(level, start, end)
                start = next_start
            end = max(end, next_end)
        yield Rule(level, start, end)
        first = stop
