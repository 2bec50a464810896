"""Mend a name that OCR has misspelt. A word changes by a character or so, and still follows from its quotation."""

import re
from difflib import SequenceMatcher
from functools import cache, lru_cache

from rapidfuzz.distance import Hamming, Levenshtein

from pagemill.models.ocr.spelling import is_known
from pagemill.pipeline.text.languages import in_any_language
from pagemill.pipeline.text.words import fold

SHORTEST_MENDED_FORM = 6  # letters; a shorter legal form is one letter away from many names
SHORTEST_TRUSTED_WORD = 5
_ZERO_AMONG_CAPITALS = re.compile(r"(?<=[A-Z])0(?=0?[A-Z])|(?<=[A-Z]0)0(?=[A-Z])|\b0(?=[A-Z]{3})|(?<=[A-Z]{3})0\b")
_WORD = re.compile(r"[^\W_]+|&")


@lru_cache(4096)
def mended(name: str) -> str:
    """A name has no zero among its letters, and its legal form is one of a few."""
    name = _ZERO_AMONG_CAPITALS.sub("O", name)
    words = list(_WORD.finditer(name))
    for first in range(1, len(words)):
        for stop in (first + 1, first + 2):
            places = [place for word in words[first:stop] for place in range(*word.span())]
            name = _with_legal_form(name, places)
    return name


def respelt(name: str, careful: str) -> str:
    """With the careful tier's spelling of each word that it reads nearly alike."""
    ours, theirs = list(_WORD.finditer(name)), _WORD.findall(careful)
    changes = SequenceMatcher(None, [word[0] for word in ours], theirs, autojunk=False).get_opcodes()
    for change, first, stop, other_first, other_stop in reversed(changes):
        if change != "replace" or stop - first != other_stop - other_first:
            continue
        for word, other in reversed(list(zip(ours[first:stop], theirs[other_first:other_stop], strict=True))):
            if _is_better(other, word[0]):
                name = name[: word.start()] + other + name[word.end() :]
    return name


def _is_better(other: str, word: str) -> bool:
    is_regular = other == "&" or (other.isalpha() and (other.isupper() or other[1:].islower()))
    is_trusted = len(word) >= SHORTEST_TRUSTED_WORD and is_known(word) and not is_known(other)
    return Levenshtein.distance(word, other) == 1 and fold(word) != fold(other) and is_regular and not is_trusted


def _with_legal_form(name: str, places: list[int]) -> str:
    """Mends the characters at these places, if they are a legal form but for a single letter."""
    letters = fold("".join(name[place] for place in places))
    forms = _long_forms().get(len(letters), [])
    form = next((form for form in forms if Hamming.distance(letters, form) == 1), None)
    printed = name[places[0] : places[-1] + 1]
    if form is None or letters in forms or is_known(printed):
        return name
    (edit,) = Hamming.editops(letters, form)
    place, letter = places[edit.src_pos], form[edit.dest_pos]
    is_capital = printed.isupper() or name[place].isupper()
    return name[:place] + (letter.upper() if is_capital else letter) + name[place + 1 :]


@cache
def _long_forms() -> dict[int, list[str]]:
    """The letters of each long legal form, by their count."""
    by_length: dict[int, list[str]] = {}
    for form in in_any_language("legal_forms"):
        letters = "".join(filter(str.isalpha, fold(form)))
        if len(letters) >= SHORTEST_MENDED_FORM:
            by_length.setdefault(len(letters), []).append(letters)
    return by_length
