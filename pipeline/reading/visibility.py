"""Which words of a text layer a person can see."""

from typing import NamedTuple

import numpy as np
import pymupdf

from pagemill.pipeline.layout.boxes import BOTTOM, TOP, as_boxes, centres, covered_shares
from pagemill.pipeline.reading.close_look import Characters, CloseLook
from pagemill.pipeline.reading.painting import UNPAINTED, Painting

# Shades, from 0 (black) to 255 (white).
NEARLY_BLACK = 30
DARK_TEXT = 110
DARK_GROUND = 170
PALE_TEXT = 215
NEARLY_WHITE = 250

# In points, each way.
SMALLEST_FILL = 4
SMALLEST_SHEET = 40  # more than any highlight is high
ORIGIN_TOLERANCE = 0.5

# Shares of a box.
PARTLY = 0.3
HALF = 0.5
MOSTLY = 0.6
WHOLLY = 0.9

_FEW_BOXES = 8
_BAND = 256  # shapes compared with every word at once


class Visibility(NamedTuple):
    """`covered` words lie under something that shows ink of its own, so only OCR can say what is there."""

    shades: np.ndarray
    hidden: np.ndarray
    covered: np.ndarray


def visibility_of(page: pymupdf.Page, painting: Painting, boxes: np.ndarray) -> Visibility:
    shades = _word_shades(painting, boxes)
    hidden = shades == UNPAINTED
    pale = shades > PALE_TEXT
    painted_over = np.zeros(len(boxes), bool)
    shapes = painting.shapes
    fills = shapes.filled & (shapes.thickness > SMALLEST_FILL)
    if fills.any():
        paper = (shapes.shades > NEARLY_WHITE) & (shapes.order < painting.runs.order.min())
        fills &= ~paper
    if not (painting.pictures or fills.any() or pale.any()):
        return Visibility(shades, hidden, covered=painted_over)

    look = CloseLook(page)
    pictures = as_boxes([picture["bbox"] for picture in painting.pictures])
    on_something = ~hidden & _overlaps(boxes, np.vstack([shapes.boxes[fills], pictures]))
    if on_something.any():
        sheets = shapes.boxes[fills & (shapes.thickness > SMALLEST_SHEET)]
        painted_over = on_something & _painted_over(look, painting, boxes, _opaque_boxes(painting, fills), sheets)
        dark_grounds = np.vstack([shapes.boxes[fills & (shapes.shades < DARK_GROUND)], pictures])
        stands_out = (shades < DARK_TEXT) & ~_overlaps(boxes, dark_grounds)
        on_something &= ~stands_out

    doubtful = np.flatnonzero(~hidden & (painted_over | on_something | pale))
    if len(doubtful):
        # What is painted over has some other colour than the text layer says.
        known_shades = [None if painted_over[word] else shades[word] for word in doubtful.tolist()]
        hidden[doubtful] = ~look.show_ink(boxes[doubtful], known_shades)
    return Visibility(shades, hidden, covered=painted_over & ~hidden)


def _word_shades(painting: Painting, boxes: np.ndarray) -> np.ndarray:
    shades = painting.runs.shades[painting.run_of_word]
    for span in painting.odd_spans:
        words = slice(*np.searchsorted(painting.run_of_word, [span.run, span.run + 1]))
        left, top, right, bottom = span.box
        x, y = centres(boxes[words]).T
        in_span = (x >= left) & (x <= right) & (y >= top) & (y <= bottom)
        shades[words][in_span] = span.shade
    return shades


def _opaque_boxes(painting: Painting, fills: np.ndarray) -> np.ndarray:
    """Highlights are coloured and let the text show through; redactions, white-outs and pictures do not."""
    shapes = painting.shapes
    black_or_white = (shapes.shades < NEARLY_BLACK) | (shapes.shades > NEARLY_WHITE)
    pictures = as_boxes([picture["bbox"] for picture in painting.pictures if not picture["has-mask"]])
    return np.vstack([shapes.boxes[fills & shapes.solid & black_or_white], pictures])


def _overlaps(boxes: np.ndarray, covers: np.ndarray, share: float = MOSTLY) -> np.ndarray:
    """For each box, whether any one cover overlaps more than this share of it."""
    if min(len(boxes), len(covers)) <= _FEW_BOXES:
        return covered_shares(boxes, covers).max(axis=1, initial=0) > share
    overlapped = np.zeros(len(boxes), bool)
    covers = covers[np.argsort(covers[:, TOP])]
    for start in range(0, len(covers), _BAND):  # band by band, so a page of many cells costs no more than its size
        band = covers[start : start + _BAND]
        near = np.flatnonzero((boxes[:, BOTTOM] > band[0, TOP]) & (boxes[:, TOP] < band[:, BOTTOM].max()))
        overlapped[near] |= (covered_shares(boxes[near], band) > share).any(axis=1)
    return overlapped


def _painted_over(
    look: CloseLook, painting: Painting, boxes: np.ndarray, opaque: np.ndarray, sheets: np.ndarray
) -> np.ndarray:
    """The words that a box or picture is painted over, as a scan is over some programs' OCR layer.

    `sheets` may be frames or tints that hide nothing, so they count only where the words beneath are plainly gone.
    """
    found = np.zeros(len(boxes), bool)
    if not _overlaps(boxes, np.vstack([opaque, sheets])).any():
        return found
    operations = look.page.get_bboxlog()  # the text page does not keep the true order of painting
    painted = as_boxes([box for _, box in operations])
    is_text = np.array([kind in ("fill-text", "stroke-text") for kind, _ in operations])
    is_fill = np.array([kind in ("fill-image", "fill-path") for kind, _ in operations])
    follows_text = np.cumsum(is_text) > 0
    for order in np.flatnonzero(is_fill & follows_text).tolist():
        cover = painted[order : order + 1]
        inside = np.flatnonzero(covered_shares(boxes, cover) > MOSTLY)
        if not len(inside):
            continue
        earlier_text = painted[:order][is_text[:order]]
        beneath = inside[_overlaps(boxes[inside], earlier_text, PARTLY)]
        if not len(beneath):  # as under a table's shading
            continue
        is_opaque = _is_among(cover, opaque)
        if not is_opaque and not _is_among(cover, sheets):
            continue
        later_text = painted[order:][is_text[order:]]
        # One painted run may enclose a whole page, so where there is later text too, each character is looked up.
        if _overlaps(boxes[beneath], later_text, PARTLY).any():
            beneath = _written_before(order, beneath, painting, look.characters)
        if is_opaque or _are_gone(look, boxes, beneath):
            found[beneath] = True
    return found


def _is_among(cover: np.ndarray, others: np.ndarray) -> bool:
    return bool(_overlaps(cover, others, HALF).any() and _overlaps(others, cover, WHOLLY).any())


def _written_before(order: int, words: np.ndarray, painting: Painting, characters: Characters) -> np.ndarray:
    """Those of `words` that lie on characters painted before `order`, and that later ones do not spell."""
    is_later = characters.order > order
    later_codes = characters.codes[is_later]
    later_x, later_y = characters.origins[is_later].T
    earlier_x, earlier_y = centres(characters.boxes[~is_later]).T
    found = []
    for word in words.tolist():
        left, top, right, bottom = painting.boxes[word]
        baseline = painting.runs.baselines[painting.run_of_word[word]]
        on_baseline = np.abs(later_y - baseline) < ORIGIN_TOLERANCE
        in_word = on_baseline & (later_x > left - ORIGIN_TOLERANCE) & (later_x < right)
        if painting.texts[word] in "".join(map(chr, later_codes[in_word])):
            continue
        if ((earlier_x > left) & (earlier_x < right) & (earlier_y > top) & (earlier_y < bottom)).any():
            found.append(word)
    return np.array(found, int)


def _are_gone(look: CloseLook, boxes: np.ndarray, words: np.ndarray) -> bool:
    """True if most of these words show no ink, or have another word in their place."""
    if not len(words):
        return False
    replaced = _overlaps(boxes[words], np.delete(boxes, words, axis=0), PARTLY)
    inked = look.show_ink(boxes[words], [None] * len(words))
    return bool((replaced | ~inked).mean() > HALF)
