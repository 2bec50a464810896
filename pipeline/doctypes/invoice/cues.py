"""The words that labels on invoices are made of, in all languages at once: invoices mix them freely."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from pagemill.pipeline.text.languages import languages, phrases
from pagemill.pipeline.text.words import Hit, Phrasebook, words_of

SHORTEST_MENDED = 6  # letters


def _entries() -> list[tuple[str, str, str]]:
    return [
        (phrase, cue, code)
        for code, file in languages().items()
        for cue, listed in file["invoice"].items()
        for phrase in phrases(listed)
    ]


@cache
def _cues() -> Phrasebook:
    return Phrasebook((phrase, cue) for phrase, cue, _ in _entries())


@cache
def wording_of(table: str) -> Phrasebook:
    """A table of the language files, in all languages at once."""
    listed = ((key, own) for file in languages().values() for key, own in file[table].items())
    return Phrasebook((phrase, key) for key, own in listed for phrase in phrases(own))


@cache
def _tongues() -> Phrasebook:
    return Phrasebook((phrase, code) for phrase, _, code in _entries() if len(phrase) > 3)


@cache
def _spellings() -> list[str]:
    return sorted({word for phrase, _, _ in _entries() for word in words_of(phrase) if len(word) >= SHORTEST_MENDED})


@lru_cache(20_000)
def _mended(word: str) -> str:
    """One wrong letter, by the writer or by OCR, does not hide a cue. Nor does a compound: Mietrechnung."""
    if len(word) < SHORTEST_MENDED or not word.isalpha() or any(_cues().find([word])):
        return word
    match = process.extractOne(word, _spellings(), scorer=Levenshtein.distance, score_cutoff=1)
    if match or len(word) < 10:
        return match[0] if match else word
    return max((known for known in _spellings() if word.endswith(known)), key=len, default=word)


def cues_in(words: Sequence[str]) -> list[Hit]:
    return list(_cues().find([_mended(word) for word in words]))


def language_of_labels(words: Sequence[str]) -> str:
    """An invoice has too few sentences for its language to show in little words."""
    votes = Counter(hit.meaning for hit in _tongues().longest(words))
    return max(votes, key=lambda code: votes[code] * (0.6 if code == "en" else 1), default="en")  # all borrow English


def spaced_cues(text: str) -> set[str]:
    """Those of a label with its letters set apart, such as "B I L L T O", where word breaks are lost."""
    words = words_of(text)
    if len(words) < 4 or sum(len(word) == 1 and word.isalpha() for word in words) < 0.7 * len(words):
        return set()
    letters = "".join(filter(str.isalpha, words))
    partings = [[letters], *([letters[:cut], letters[cut:]] for cut in range(2, len(letters) - 1))]
    for parts in partings:
        hits = list(_cues().find(parts))
        if {index for hit in hits for index in range(hit.first, hit.stop)} == set(range(len(parts))):
            return {hit.meaning for hit in hits}
    return set()


def is_spaced_label(text: str) -> bool:
    return bool(spaced_cues(text))
