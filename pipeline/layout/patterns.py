"""The shapes of clause numbers, page numbers and figures."""

import re

from pagemill.pipeline.text.languages import any_of

_LONGEST_MARKER = 15
_LONGEST_FIGURE = 29
_BULLET_LETTERS = ("o", "l")  # as bullets come out of symbol fonts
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
POSTAL_CODE = re.compile(r"\b\d{4,5} [A-ZÄÖÜÉ][a-zäöüé]|[A-Z]{2} \d{5}\b")


def clause_number(text: str) -> str | None:
    match = CLAUSE_NUMBER.match(text)
    return match[match.lastgroup] if match and match.lastgroup else None


def is_marker(text: str) -> bool:
    """A clause number or bullet that hangs beside its text."""
    if len(text) > _LONGEST_MARKER:
        return False
    return bool(CLAUSE_NUMBER.fullmatch(text) or BULLET.fullmatch(text)) or text in _BULLET_LETTERS


def is_figure(text: str) -> bool:
    """It is short, and has many digits for its letters."""
    if len(text) > _LONGEST_FIGURE:
        return False
    digits = sum(map(str.isdigit, text))
    letters = sum(map(str.isalpha, text))
    return digits > 0.6 * letters
