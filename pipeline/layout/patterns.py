"""The shapes of clause numbers, page numbers, figures, and what stands in and around tables."""

import re
from functools import lru_cache

from pagemill.pipeline.text.languages import any_of

_LONGEST_MARKER = 15
_LONGEST_FIGURE = 29
_DIGITS_TO_A_LETTER = 0.6  # in a figure
_BULLET_LETTERS = ("o", "l")  # as bullets come out of symbol fonts
_DASHES = ("-", "\u2013", "—")
_ROMAN = r"(?=[IVXL])L?X{0,3}(?:IX|IV|V?I{0,3})"
CLAUSE_NUMBER = re.compile(
    rf"""(?:
        (?i:{any_of("section_words")}|§)\ ?                                 # Article 1er
        (?P<named>\d{{1,3}}(?:\.\d{{1,3}})*[a-z]?|{_ROMAN}\b)
        (?:{any_of("section_number_suffixes")})?[.:]?-?
      | (?P<dotted>\d{{1,2}}(?:\.\d{{1,3}})+)\.?                            # 2.1
      | (?P<plain>\d{{1,3}}|{_ROMAN}|[A-Za-z])(?:\.-?|\))                   # 2. or b)
      | (?P<bracketed>\((?:\d{{1,2}}|[a-zA-Z]{{1,2}}|[ivxl]+)\))            # (iv)
    )(?=\s|$|(?<=[.)])[A-Z][a-z]|(?<=\d)[A-Z][a-z])                         # a space, or a word set tight
    """,
    re.VERBOSE,
)
BULLET = re.compile(r"[•·▪■●○◦*\-\u2013—](?=\s|$)")
PAGE_NUMBER = re.compile(
    rf"(?:(?:{any_of('page_words')})\.? ?)?[-\u2013—(\[]? ?(?P<label>(?:[A-Z]-)?\d{{1,3}}|{_ROMAN}) ?[-\u2013—)\]]?"
    rf"(?: ?(?:/|{any_of('page_of')}) ?\d{{1,4}})?",
    re.IGNORECASE,
)
PAGE_NUMBER_IN_TEXT = re.compile(rf"\b(?:{any_of('page_words')})\.? ?(?P<label>\d{{1,4}})\b", re.IGNORECASE)
SIGNATURE_CUE = re.compile(rf"/s/|_{{8}}|(?:{any_of('signature_cues')})(?: ?:|$)", re.IGNORECASE)
CAPTION = re.compile(rf"(?=[A-Z])(?i:{any_of('caption_words')})\.? (?:[A-Z]{{1,3}}[-.\u2013]?)?\d")
TABLE_NOTE = re.compile(rf"(?i:{any_of('table_note_words')}) ?[:.]")
LEADER = re.compile(r"[.…·](?: ?[.…·]){3,}")
LEADING_SIGN = re.compile(r"(?P<currency>[$£])|[•·▪■●○◦\uf000-\uf0ff]")
LIST_SIGN = re.compile(r"\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-zA-Z]|[ivxl]+)[.)]?|\W{1,3}")
TICK = re.compile(r"[$€£]?(?P<number>[-\u2212]?\d[\d,]*(?:\.\d+)?) ?[%-]?")
_POSTAL_CODE = re.compile(
    r"""\b\d{4,5}\ [A-ZÄÖÜÉ][A-Za-zäöüé]            # 10115 Berlin
      | [A-Z]{2},?\ \d{5}\b                         # NY 10001
      | \b[A-Z]{1,2}\d[A-Z\d]?\ \d[A-Z][A-Z\d]\b  # SW1A 1AA
    """,
    re.VERBOSE,
)
_DIGIT = re.compile(r"\d")
_TYPED_RULE = re.compile(r"[-=_ ]*[-=_]{4}[-=_ ]*")
_NUMBER = re.compile(r"[^\w\s]*\d(?:[\d,.]|[^\w\s])*")
_YEAR = re.compile(r"(?<![\d,.$€£])(?:19|20)\d\d(?![\d%]|[,.]\d)")


def clause_number(text: str) -> str | None:
    match = CLAUSE_NUMBER.match(text)
    return match[match.lastgroup] if match and match.lastgroup else None


def is_marker(text: str) -> bool:
    """A clause number or bullet that hangs beside its text."""
    return len(text) <= _LONGEST_MARKER and _is_short_marker(text)


@lru_cache(256)  # a row is asked about once for each gutter through it
def _is_short_marker(text: str) -> bool:
    return bool(CLAUSE_NUMBER.fullmatch(text) or BULLET.fullmatch(text)) or text in _BULLET_LETTERS


@lru_cache(256)  # as for markers
def has_postal_code(text: str) -> bool:
    return bool(_DIGIT.search(text) and _POSTAL_CODE.search(text))


def is_figure(text: str) -> bool:
    """It is short, and has many digits for its letters."""
    if len(text) > _LONGEST_FIGURE:
        return False
    digits = sum(map(str.isdigit, text))
    letters = sum(map(str.isalpha, text))
    return digits > _DIGITS_TO_A_LETTER * letters


def is_number(word: str) -> bool:
    """Digits and signs, with no letter."""
    return bool(_NUMBER.fullmatch(word))


def is_value(text: str) -> bool:
    """A figure such as fills a table's body, or the dash that stands for none. A year is as often a heading."""
    return text in _DASHES or (is_figure(text) and not _YEAR.search(text))


def is_typed_rule(text: str) -> bool:
    return bool(_TYPED_RULE.fullmatch(text))
