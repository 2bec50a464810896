"""Stretches of words that could be a code, such as the invoice's number. Most are not; a ranker picks among them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.text.identifiers import compact
from pagemill.pipeline.text.prose import Mention

MOST_PIECES = 6
LONGEST_CODE = 40  # characters
LONGEST_PREFIX = 4  # letters, as in "RE 2024 17"
LABEL_REACH = 3  # words
_LABEL_CUES = frozenset({"number", "reference"})
_DIGIT = re.compile(r"\d")
_LABEL_ENDS = frozenset({":", "#", "°", "º", "nº", "("})
_SUM_OF_MONEY = re.compile(r"\d{1,3}([., ]\d{3})*[.,]\d\d")


class _Piece(NamedTuple):
    """A printed word, with any label that is glued to it cut off."""

    first: int
    stop: int
    text: str
    has_digit: bool
    fits_in_a_code: bool


_compact = lru_cache(1024)(compact)  # five fields ask for each code's


def code_of(mention: Mention) -> str:
    """Equal for two spellings of one code."""
    return _compact(str(mention.value))


def codes_on(sheet: Sheet) -> list[Mention]:
    codes = []
    second_lines = set()
    for cell in sheet.cells:
        for span in dict.fromkeys(filter(None, _spans_in(sheet, cell))):
            text = sheet.prose.printed(span.start, span.stop)
            if not _may_be_code(sheet, span, text):
                continue
            code = Mention(span.start, span.stop, (text,))
            if under := _second_line(sheet, cell, span):  # it is known by its first line, as a name on two lines is
                code = Mention(span.start, span.stop + 1, (f"{text}-{under.text}",))
                second_lines.add(under)
            if cell not in second_lines:
                codes.append(code)
    return codes


def _second_line(sheet: Sheet, cell: Cell, code: range) -> Cell | None:
    """A narrow cell breaks a code after a hyphen."""
    is_broken = cell.text.endswith("-") and code.stop == cell.words.stop - 1 and not sheet.prose.gap_before(code.stop)
    under = sheet.below(cell) if is_broken else None
    return under if under and " " not in under.text and any(map(str.isdigit, under.text)) else None


def _spans_in(sheet: Sheet, cell: Cell) -> Iterator[range]:
    """Runs of pieces with a digit. The last piece of a cell needs none if a label such as "No." leads to it."""
    may_be_labelled = sheet.cues(range(cell.words.start - LABEL_REACH, cell.words.stop)) & _LABEL_CUES
    if not (may_be_labelled or _DIGIT.search(cell.text)):
        return
    pieces = _pieces(sheet, cell)
    for start, opening in enumerate(pieces):
        is_last = start == len(pieces) - 1
        is_labelled = is_last and bool(sheet.cues(range(opening.first - LABEL_REACH, opening.first)) & _LABEL_CUES)
        is_labelled_inline = is_labelled and start > 0
        has_digit = False
        for piece in pieces[start : start + MOST_PIECES]:
            if not (piece.fits_in_a_code or is_labelled_inline):
                break
            has_digit = has_digit or piece.has_digit
            if has_digit or is_labelled:
                yield sheet.trimmed(range(opening.first, piece.stop))
            if piece.text[-1] in ",;:":
                break


def _pieces(sheet: Sheet, cell: Cell) -> list[_Piece]:
    prose = sheet.prose
    label_stops = {hit.stop for hit in sheet.hits(cell.words) if hit.meaning == "number"}

    pieces = []
    first = cell.words.start
    for index in cell.words:
        word = prose.words[index]
        stop = index + 1
        ends_a_label = word in _LABEL_ENDS or (word == "." and index in label_stops)
        if ends_a_label or prose.gap_before(stop):
            pieces.append(_piece(first, stop, prose.printed(first, stop)))
            first = stop
    return pieces


def _piece(first: int, stop: int, text: str) -> _Piece:
    has_digit = any(map(str.isdigit, text))
    is_prefix = len(text) <= LONGEST_PREFIX and text.isupper() and text.isalpha()
    return _Piece(first, stop, text, has_digit, fits_in_a_code=has_digit or is_prefix or text in "-/")


def _may_be_code(sheet: Sheet, words: range, text: str) -> bool:
    is_label = text.isalpha() and bool(sheet.cues(words))
    return len(text) <= LONGEST_CODE and not (is_label or _SUM_OF_MONEY.fullmatch(text))
