"""A page's own text, as far as it can be trusted, and the signals that say whether it is enough."""

from typing import Any, NamedTuple

import numpy as np
import pymupdf

from pagemill.pipeline.layout.boxes import NO_BOXES, as_boxes, covered_shares, level_boxes, transformed
from pagemill.pipeline.layout.tokens import NO_TOKENS, OVERLAY, Tokens
from pagemill.pipeline.reading.font_maps import FontMaps, Mismapped
from pagemill.pipeline.reading.graphics import ShapeSummary, graphics_of, summary_of
from pagemill.pipeline.reading.listing import listing_of
from pagemill.pipeline.reading.painting import Painting, painting_from
from pagemill.pipeline.reading.routing import Signals
from pagemill.pipeline.reading.strikes import struck_by_pen, struck_by_rules
from pagemill.pipeline.reading.tidying import doubles, in_same_runs, rejoined, tidied
from pagemill.pipeline.reading.visibility import visibility_of
from pagemill.pipeline.types.page import Mark

# In points.
LOWEST_STRIP = 7
SHORTEST_STRIP = 100
WATERMARK_SIZE = 30

# Shades, from 0 (black) to 255 (white).
DARKEST_WATERMARK = 70

# Shares of a word's or a character's box.
UNDER_WATERMARK = 0.3
INSIDE_WORD = 0.4
INSIDE_STAMP = 0.5

ASCENT = 0.78  # of the font size
DESCENT = 0.22
STRIP_ASPECT = 5
FEWEST_STRIP_ROWS = 10  # of pixels
OVERLAY_VOTE = 0.01  # what a stamp's or a watermark's word counts for in the page's direction


class TextLayer(NamedTuple):
    """`rules` and `artwork` are in the frame where text at `angle` is level."""

    tokens: Tokens
    angle: float
    rules: np.ndarray
    signals: Signals
    painting: Painting
    artwork: np.ndarray = NO_BOXES


def text_layer_of(page: pymupdf.Page, font_maps: FontMaps) -> TextLayer:
    return text_layer_from(page, painting_from(listing_of(page)), font_maps.mismapped(page))


def text_layer_from(page: pymupdf.Page, painting: Painting, mismapped: Mismapped) -> TextLayer:
    summary = summary_of(painting.shapes)
    signals = picture_signals(page, painting.pictures)._replace(
        garbled_words=mismapped.lost_glyphs, outlines=summary.outlines, shapes=summary.shapes
    )
    if not painting.texts:
        return TextLayer(NO_TOKENS, 0, NO_BOXES, signals, painting)

    tokens = _tokens(painting)
    visibility = visibility_of(page, painting, tokens.boxes)
    texts, garbled = tidied(tokens)
    garbled = (garbled | _mismapped(tokens, mismapped.boxes)) & ~visibility.hidden
    tokens = tokens._replace(texts=texts, marks=_marks(page, tokens, visibility.shades, summary))

    visible = ~(visibility.hidden | visibility.covered)
    usable = visible & ~garbled & ~doubles(tokens, visible)
    if not all(texts):
        usable &= np.fromiter(map(bool, texts), bool, len(texts))
    tokens = rejoined(tokens.where(usable))

    rules, artwork = graphics_of(page, painting.shapes)
    if page.rotation:
        rules = transformed(rules, page.rotation_matrix)
        artwork = transformed(artwork, page.rotation_matrix)
        boxes = transformed(tokens.boxes, page.rotation_matrix)
        tokens = tokens._replace(boxes=boxes, angles=tokens.angles + page.rotation)
    angle = _main_angle(tokens)
    signals = signals._replace(
        words=len(tokens.texts),
        hidden_words=int(np.count_nonzero(visibility.hidden)),
        covered_words=int(np.count_nonzero(visibility.covered)),
        garbled_words=signals.garbled_words + int(np.count_nonzero(garbled)),
    )
    return TextLayer(tokens, angle, level_boxes(rules, angle), signals, painting, level_boxes(artwork, angle))


def picture_signals(page: pymupdf.Page, pictures: list[dict[str, Any]]) -> Signals:
    if not pictures:
        return Signals()
    paper = as_boxes([tuple(page.rect * page.derotation_matrix)])
    shares = covered_shares(paper, as_boxes([picture["bbox"] for picture in pictures]))
    return Signals(picture_cover=min(1.0, float(shares.sum())), picture_strips=sum(map(_is_strip, pictures)))


def _is_strip(picture: dict[str, Any]) -> bool:
    """Shaped like a line or two of print, as a letterhead's name or a footer's bank details are, however small."""
    box = pymupdf.Rect(picture["bbox"])
    is_long = box.width >= max(SHORTEST_STRIP, STRIP_ASPECT * box.height)
    return is_long and box.height >= LOWEST_STRIP and picture["height"] >= FEWEST_STRIP_ROWS


def _tokens(painting: Painting) -> Tokens:
    run_of_word = painting.run_of_word
    angles = painting.runs.angles[run_of_word]
    font_sizes = painting.runs.sizes[run_of_word]
    baselines = painting.runs.baselines[run_of_word]
    left, top, right, bottom = painting.boxes.T
    # Fonts declare all sorts of ascents, so level words get a box one font size high, like a scanned word's.
    level = (angles == 0) & (top < baselines) & (baselines <= bottom)
    top = np.where(level, baselines - ASCENT * font_sizes, top)
    bottom = np.where(level, baselines + DESCENT * font_sizes, bottom)
    vertical = np.abs(np.abs(angles) - 90) < 45
    lengths = np.where(vertical, bottom - top, right - left)
    marks = np.where(painting.runs.bold, Mark.BOLD.value, 0).astype(np.uint8)
    return Tokens(
        texts=painting.texts,
        # Stored column by column, which is how they are read.
        boxes=np.array([left, top, right, bottom]).T,
        sizes=np.array([lengths, font_sizes]).T,
        angles=angles,
        runs=run_of_word,
        confidence=np.ones(len(run_of_word)),
        marks=marks[run_of_word],
    )


def _main_angle(tokens: Tokens) -> float:
    if not tokens.angles.any():
        return 0
    degrees = tokens.angles.round().astype(int) % 360
    in_body = ~tokens.marked(OVERLAY)
    return float(np.bincount(degrees, weights=in_body + OVERLAY_VOTE).argmax())


def _mismapped(tokens: Tokens, characters: np.ndarray) -> np.ndarray:
    if not len(characters):
        return np.zeros(len(tokens.texts), bool)
    holds_one = covered_shares(characters, tokens.boxes).max(axis=0) > INSIDE_WORD
    return in_same_runs(tokens, holds_one)


def _marks(page: pymupdf.Page, tokens: Tokens, shades: np.ndarray, summary: ShapeSummary) -> np.ndarray:
    marks = tokens.marks.copy()
    large = tokens.font_sizes > WATERMARK_SIZE
    if large.any():
        marks[_watermark_words(tokens, shades, large)] |= Mark.WATERMARK.value
    if page.parent.is_pdf and page.first_annot:
        marks[_stamp_words(page, tokens)] |= Mark.STAMP.value
    if len(summary.rules):
        angle = _main_angle(tokens)
        marks[struck_by_rules(tokens, angle, level_boxes(summary.rules, angle))] |= Mark.STRUCK.value
    if len(summary.pen_strokes):
        marks[struck_by_pen(page, tokens, summary.pen_strokes)] |= Mark.STRUCK.value
    return marks


def _watermark_words(tokens: Tokens, shades: np.ndarray, large: np.ndarray) -> np.ndarray:
    """The indexes of the large, pale words that lie over other text."""
    over_text = (covered_shares(tokens.boxes[~large], tokens.boxes[large]) > UNDER_WATERMARK).any(axis=0)
    return np.flatnonzero(large)[over_text & (shades[large] > DARKEST_WATERMARK)]


def _stamp_words(page: pymupdf.Page, tokens: Tokens) -> list[int]:
    words = []
    for stamp in page.annots([pymupdf.PDF_ANNOT_STAMP, pymupdf.PDF_ANNOT_WATERMARK]):
        lettering = set(stamp.get_text().split())
        inside = covered_shares(tokens.boxes, as_boxes([tuple(stamp.rect)])) > INSIDE_STAMP
        words += [index for index in np.flatnonzero(inside).tolist() if tokens.texts[index] in lettering]
    return words
