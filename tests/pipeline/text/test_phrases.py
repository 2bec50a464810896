"""Phrases and words, as all readers look them up."""

from fnmatch import fnmatchcase
from random import Random

import pytest

from pagemill.pipeline.text.lexicon import lexicon_for
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.words import Hit, Phrasebook

WORDS = ["a", "ab", "abc", "b", "bc", "cab"]
PATTERNS = [*WORDS, "a*", "ab*", "*c", "*ab", "*b*", "*"]


def prose_of(text):
    return Prose(text, lexicon_for(("en",)))


def hits_by_brute_force(phrases, words):
    for meaning, patterns in phrases.items():
        for first in range(len(words) - len(patterns) + 1):
            if all(map(fnmatchcase, words[first:], patterns)):
                yield Hit(first, first + len(patterns), meaning)


def test_every_phrase_that_fits_is_found_in_order_and_the_longer_first():
    random = Random(1)
    for _ in range(50):
        phrases = {str(number): random.choices(PATTERNS, k=random.randint(1, 3)) for number in range(8)}
        phrasebook = Phrasebook((" ".join(patterns), meaning) for meaning, patterns in phrases.items())
        prose = prose_of(" ".join(random.choices(WORDS, k=20)))
        hits = prose.find(phrasebook)

        assert sorted(hits) == sorted(hits_by_brute_force(phrases, prose.words))
        assert hits == sorted(hits, key=lambda hit: (hit.first, -hit.stop))
        assert hits == list(phrasebook.find(prose.words))


def test_the_longest_phrase_hides_those_that_it_overlaps():
    phrasebook = Phrasebook([("limited to", "cap"), ("not limited to", "plain"), ("not", "denial")])
    prose = prose_of("Not limited to fees, but limited to")

    assert prose.longest(phrasebook) == [Hit(0, 3, "plain"), Hit(6, 8, "cap")]


@pytest.mark.parametrize("index", [-2, -1, 2])
def test_no_phrase_starts_outside_the_text(index):
    assert Phrasebook([("*", "any")]).at(["one", "two"], index) is None


def test_words_are_found_in_the_order_of_the_text():
    prose = prose_of("Net 30, or 10 net, or 30")

    assert prose.positions_of(["or", "net", "gross"]) == [0, 3, 5, 7]
    assert prose.where(str.isdecimal) == [1, 4, 8]
