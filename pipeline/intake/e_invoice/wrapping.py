"""Break a cell's text into lines."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import pymupdf

_WORD = re.compile(r"\S+")


class Look(NamedTuple):
    """How a row is set. `size` is its font's, and `space` is the gap above it, both in points."""

    size: float
    space: float
    is_bold: bool = False
    is_grey: bool = False


class Piece(NamedTuple):
    """A word, or as much of one as fits a line. Its offsets are into its cell, and its edges from the line's start."""

    start: int
    end: int
    left: float
    right: float


TextLine = list[Piece]


@cache
def font(is_bold: bool) -> pymupdf.Font:
    """Built into MuPDF, which also has a font for each script that this one lacks."""
    return pymupdf.Font("hebo" if is_bold else "helv")


def wrapped(text: str, width: float, look: Look) -> list[TextLine]:
    space = look.size * _advance(" ", look.is_bold)
    lines: list[TextLine] = []
    for piece in _pieces(text, width, look):
        left = lines[-1][-1].right + space if lines else width
        if left + piece.right < width:
            lines[-1].append(piece._replace(left=left, right=left + piece.right))
        else:
            lines.append([piece])
    return lines


def _pieces(text: str, width: float, look: Look) -> Iterator[Piece]:
    for word in _WORD.finditer(text):
        start, length = word.start(), 0.0
        for offset, character in enumerate(word[0], start):
            advance = look.size * _advance(character, look.is_bold)
            if length + advance > width and offset > start:
                yield Piece(start, offset, 0, length)
                start, length = offset, 0
            length += advance
        yield Piece(start, word.end(), 0, length)


@cache
def _advance(character: str, is_bold: bool) -> float:
    return font(is_bold).glyph_advance(ord(character))
