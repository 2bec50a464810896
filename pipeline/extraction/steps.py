"""Counts and words, made coarse enough to be a ranker's features."""

from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache

_STEPS = (1, 2, 3, 5, 8, 12, 20, 35, 60, 100, 170, 300, 600, 1500)


def step(count: int) -> int:
    return bisect_left(_STEPS, count)


@lru_cache(50_000)
def plain(word: str) -> str:
    return "0" if word[:1].isdigit() else word[:9]


def word_feature(label: str) -> Callable[[str], str]:
    """From a word to the feature that quotes it. Looking one up is quicker than formatting and hashing it again."""
    return lru_cache(20_000)(lambda word: f"{label} {plain(word)}")
