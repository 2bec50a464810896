"""Which words of a text layer are struck out."""

import re
from typing import NamedTuple

import numpy as np
import pymupdf

from pagemill.pipeline.layout.boxes import BOTTOM, TOP, as_boxes, centres, covered_shares, heights, widths
from pagemill.pipeline.layout.tokens import Tokens

# Where a strike crosses a word, as shares of the word's height from its top.
RULE_HIGHEST, RULE_LOWEST = 0.35, 0.66
PEN_HIGHEST, PEN_LOWEST = 0.3, 0.7
# The share of a word's width that a strike crosses.
RULE_OVERLAP = 0.3
PEN_OVERLAP = 0.8
# The share of a strike's length that the struck words take up.
RULE_FIT = 0.45
PEN_FIT = 0.6
LETTERS_OVERLAP = 0.5  # of the letters of a word that is joined to a typed line, whose place is only estimated

TALLEST_PEN_SWING = 1.05  # of the word's height
# In points.
TALLEST_STRIKE = 16.0
TALLEST_STROKE_BOX = 70.0  # the text page pads a slanted stroke's box, to allow for pointed corners
CENTRE_REACH = 2

_TYPED_LINE = re.compile(r"[-_–—]{3,}")


class _Stretch(NamedTuple):
    start: float
    end: float


def struck_by_rules(tokens: Tokens, angle: float, rules: np.ndarray) -> np.ndarray:
    """Words with a line through their small letters. A rule that runs on well past the words strikes nothing."""
    left, top, right, bottom = tokens.level_boxes(angle).T
    size = bottom - top
    highest = top + RULE_HIGHEST * size
    lowest = top + RULE_LOWEST * size
    found = np.zeros(len(size), bool)
    levels = (rules[:, TOP] + rules[:, BOTTOM]) / 2
    is_at_a_words_height = np.sort(highest).searchsorted(levels) > np.sort(lowest).searchsorted(levels)
    width = right - left
    for rule in np.flatnonzero(is_at_a_words_height).tolist():
        start, _, end, _ = rules[rule].tolist()
        crossed = (highest < levels[rule]) & (levels[rule] < lowest)
        crossed &= np.minimum(right, end) - np.maximum(left, start) > RULE_OVERLAP * width
        if width[crossed].sum() > RULE_FIT * (end - start):
            found |= _through_letters(crossed, tokens.texts, left, right, _Stretch(start, end))
    return found


def struck_by_pen(page: pymupdf.Page, tokens: Tokens, padded_strokes: np.ndarray) -> np.ndarray:
    """Words under a thick, slanted or wavy stroke that fits them. A ring is taller, and a signature fits no word."""
    found = np.zeros(len(tokens.texts), bool)
    middles = centres(padded_strokes[heights(padded_strokes) < TALLEST_STROKE_BOX])
    around_middles = np.hstack([middles - CENTRE_REACH, middles + CENTRE_REACH])
    if not covered_shares(around_middles, tokens.boxes).any():
        return found  # without the cost of listing the page's paths, which have the exact boxes
    strokes = as_boxes([path["rect"] for path in page.get_cdrawings() if path["type"] == "s"])
    flat = (heights(strokes) < TALLEST_STRIKE) & (widths(strokes) > heights(strokes))
    left, top, right, bottom = tokens.boxes.T
    size = bottom - top
    width = right - left
    for start, stroke_top, end, stroke_bottom in strokes[flat].tolist():
        y = (stroke_top + stroke_bottom) / 2
        crossed = (top + PEN_HIGHEST * size < y) & (y < top + PEN_LOWEST * size)
        crossed &= stroke_bottom - stroke_top < TALLEST_PEN_SWING * size
        crossed &= np.minimum(right, end) - np.maximum(left, start) > PEN_OVERLAP * width
        if width[crossed].sum() > PEN_FIT * (end - start):
            found |= _through_letters(crossed, tokens.texts, left, right, _Stretch(start, end))
    return found


def _through_letters(
    crossed: np.ndarray, texts: list[str], left: np.ndarray, right: np.ndarray, stroke: _Stretch
) -> np.ndarray:
    """A stroke that keeps to typed dashes or underscores, as a signature does, strikes neither them nor a name."""
    for word in np.flatnonzero(crossed).tolist():
        text = texts[word]
        if not _TYPED_LINE.search(text):
            return crossed
        is_letter = np.array([sign != " " for sign in _TYPED_LINE.sub(lambda line: " " * len(line[0]), text)])
        places = np.linspace(left[word], right[word], len(text))[is_letter]
        if np.count_nonzero((stroke.start <= places) & (places <= stroke.end)) > LETTERS_OVERLAP * len(places):
            return crossed
    return np.zeros_like(crossed)
