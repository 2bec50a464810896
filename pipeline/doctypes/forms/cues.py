"""The words that labels on invoices are made of, in all languages at once: invoices mix them freely."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from pagemill.pipeline.text.languages import DEFAULT_LANGUAGE, languages
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import Hit, Phrasebook, words_of

SHORTEST_CORRECTED = 6  # letters
END_LETTERS = SHORTEST_CORRECTED // 2  # a word with one wrong letter has as many right at one of its ends
SHORTEST_COMPOUND = 10  # letters
SHORTEST_VOTING_PHRASE = 4  # letters; languages share their abbreviations
FEWEST_SPACED_LETTERS = 3
LEAST_SPACED_SHARE = 0.6  # of a letter-spaced label's words are single letters: kerning joins some
LETTER_SPACED = re.compile(r"(?:[^\W\d_]{1,3} ){2,}[^\W\d_]\b|(?:[^\W\d_] ){2,}[^\W\d_]{2}$")
_LONE_LETTER = re.compile(r"(?<![^\W\d_])[^\W\d_](?![^\W\d_])")


class _Entry(NamedTuple):
    phrase: str
    cue: str
    language: str


def cues_in(words: Sequence[str]) -> list[Hit]:
    return list(_cues().find(list(map(_corrected, words))))


def spaced_cues(text: str) -> set[str]:
    """Those of a label with its letters set apart, such as "B I L L T O", where word breaks are lost."""
    if not _LONE_LETTER.search(text):
        return set()
    words = words_of(text)
    if len(words) < FEWEST_SPACED_LETTERS:
        return set()
    single_letters = sum(len(word) == 1 and word.isalpha() for word in words)
    if single_letters < LEAST_SPACED_SHARE * len(words):
        return set()
    letters = "".join(filter(str.isalpha, words))
    as_two_words = [[letters[:cut], letters[cut:]] for cut in range(2, len(letters) - 1)]
    for parts in [[letters], *as_two_words]:
        hits = list(_unspaced_cues().find(parts))
        if covered_by(hits) == set(range(len(parts))):
            return {hit.meaning for hit in hits}
    return set()


def covered_by(spans: Iterable[Hit | Mention]) -> set[int]:
    """The indexes of all their words."""
    return {index for span in spans for index in range(span.first, span.stop)}


def language_of_labels(words: Sequence[str]) -> str:
    """An invoice has too few sentences for its language to show in little words."""
    counts = Counter(hit.meaning for hit in _languages_by_phrase().longest(words))
    votes = {code: count * languages()[code].label_weight for code, count in counts.items()}
    return max(votes, key=lambda code: votes[code], default=DEFAULT_LANGUAGE)


@cache
def wording_of(table: str) -> Phrasebook:
    """A table of the language files, in all languages at once."""
    meanings = []
    for language in languages().values():
        for meaning, phrases in getattr(language, table).items():
            meanings += [(phrase, meaning) for phrase in phrases]
    return Phrasebook(meanings)


def _cues() -> Phrasebook:
    return wording_of("invoice")


@cache
def _unspaced_cues() -> Phrasebook:
    return Phrasebook((entry.phrase.replace(" ", ""), entry.cue) for entry in _entries())


def _entries() -> Iterator[_Entry]:
    for code, language in languages().items():
        for cue, phrases in language.invoice.items():
            for phrase in phrases:
                yield _Entry(phrase, cue, code)


@cache
def _languages_by_phrase() -> Phrasebook:
    voting = (entry for entry in _entries() if len(entry.phrase) >= SHORTEST_VOTING_PHRASE)
    return Phrasebook((entry.phrase, entry.language) for entry in voting)


@cache
def _spellings_by_ends() -> dict[str, set[str]]:
    """The long words of the cues, under their first few letters and under their last."""
    by_ends = defaultdict(set)
    for word in words_of(" ".join(entry.phrase for entry in _entries())):
        if len(word) >= SHORTEST_CORRECTED:
            by_ends[word[:END_LETTERS]].add(word)
            by_ends[word[-END_LETTERS:]].add(word)
    return dict(by_ends)


@lru_cache(20_000)
def _corrected(word: str) -> str:
    """One wrong letter, by the writer or by OCR, does not hide a cue. Nor does a compound: Mietrechnung."""
    if len(word) < SHORTEST_CORRECTED or not word.isalpha() or any(_cues().find([word])):
        return word
    by_ends = _spellings_by_ends()
    similar = sorted({*by_ends.get(word[:END_LETTERS], ()), *by_ends.get(word[-END_LETTERS:], ())})
    if match := process.extractOne(word, similar, scorer=Levenshtein.distance, score_cutoff=1):
        return match[0]
    if len(word) < SHORTEST_COMPOUND:
        return word
    return max(filter(word.endswith, similar), key=len, default=word)
