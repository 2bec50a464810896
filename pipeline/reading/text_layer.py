"""A page's own text, as far as it can be trusted, and the signals that say whether it is enough."""

import re
import unicodedata
from typing import Any, NamedTuple

import numpy as np
import pymupdf

from pagemill.pipeline.layout.compose import level_boxes
from pagemill.pipeline.layout.tokens import NO_TOKENS, Tokens, covered_shares, transformed
from pagemill.pipeline.reading.font_maps import FontMaps
from pagemill.pipeline.reading.painting import Painting, painting_of
from pagemill.pipeline.reading.routing import Signals
from pagemill.pipeline.reading.strikes import crossed_out, struck
from pagemill.pipeline.reading.visibility import sight_of
from pagemill.pipeline.types.page import Mark

THICKEST_RULE = 3.0  # points
MOST_BARE_RULES = 8  # on a page that has nothing else, and is blank
_AS_PRINTED = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff")) | dict.fromkeys([0xAD, 0x2010, 0x2011], "-")
_UNMAPPED = re.compile("[\ufffd\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ud800-\udfff]")
_NEEDS_TIDYING = re.compile(
    "[\u200b-\u200d\u2060\ufeff\xad\u2010\u2011\u0300-\u036f\ufb00-\ufb06\\s]|" + _UNMAPPED.pattern
)
_NOT_LETTERS = bytes(set(range(256)) - set(b"abcdefghijklmnopqrstuvwxyz"))
_COMMONEST_LETTERS = b"eaionrst"


class TextLayer(NamedTuple):
    """`rules` are in the frame where text at `angle` is level."""

    tokens: Tokens
    angle: float
    rules: np.ndarray
    signals: Signals
    painting: Painting


def text_layer_of(page: pymupdf.Page, font_maps: FontMaps) -> TextLayer:
    painting = painting_of(page)
    shapes = painting.shapes
    sides = shapes.boxes[:, 2:] - shapes.boxes[:, :2]
    inked = shapes.shades < 245
    thin = (sides.min(axis=1) <= THICKEST_RULE) & (sides.max(axis=1) > 4)
    is_only_ruled = inked.sum() <= MOST_BARE_RULES and (sides[inked, 1] <= THICKEST_RULE).all()
    signals = Signals(
        picture_cover=_cover(page, painting.pictures) if painting.pictures else 0,
        picture_strips=sum(map(_is_strip, painting.pictures)),
        outlines=int((shapes.filled & shapes.curved & (sides.min(axis=1) > 1) & (sides[:, 1] < 150)).sum()),
        shapes=0 if is_only_ruled else int(inked.sum()),
    )
    if not painting.texts:
        return TextLayer(NO_TOKENS, 0, np.empty((0, 4)), signals, painting)

    tokens = _tokens(painting)
    sight = sight_of(page, painting, tokens.boxes)
    texts, garbled = _tidied(tokens, ~sight.hidden)
    if len(mismapped := font_maps.mismapped_boxes(page)):
        garbled |= _in_runs_with(tokens, mismapped) & ~sight.hidden
    strokes = np.vstack([shapes.boxes[inked & thin], _edges(shapes.boxes[inked & ~thin & ~shapes.curved])])
    marks = tokens.marks | _marks(page, tokens, sight.shades, shapes.boxes[inked & thin])
    if (pen_strokes := inked & ~thin & ~shapes.filled).any():
        marks[crossed_out(page, tokens, shapes.boxes[pen_strokes])] |= np.uint8(Mark.STRUCK)
    tokens = tokens._replace(texts=texts, marks=marks)
    usable = ~(sight.hidden | sight.unsure | garbled | _doubles(tokens, ~sight.hidden & ~sight.unsure))
    tokens = _rejoined(tokens.where(usable if all(texts) else usable & np.fromiter(map(bool, texts), bool, len(texts))))
    if page.rotation:
        boxes, strokes = (transformed(boxes, page.rotation_matrix) for boxes in (tokens.boxes, strokes))
        tokens = tokens._replace(boxes=boxes, angles=tokens.angles + page.rotation)
    angle = _main_angle(tokens)
    signals = signals._replace(
        words=len(tokens.texts),
        hidden_words=int(sight.hidden.sum()),
        covered_words=int(sight.unsure.sum()),
        garbled_words=int(garbled.sum()),
    )
    return TextLayer(tokens, angle, level_boxes(strokes, angle), signals, painting)


def _cover(page: pymupdf.Page, pictures: list[dict[str, Any]]) -> float:
    sheet = np.array([tuple(page.rect * page.derotation_matrix)])
    return min(1.0, float(covered_shares(sheet, np.array([picture["bbox"] for picture in pictures])).sum()))


def _is_strip(picture: dict[str, Any]) -> bool:
    """Shaped like a line or two of print, as a letterhead's name or a footer's bank details are, however small."""
    box = pymupdf.Rect(picture["bbox"])
    return box.height >= 7 and box.width >= max(100, 5 * box.height) and picture["height"] >= 10


def _tokens(painting: Painting) -> Tokens:
    runs, own, boxes = painting.runs, painting.run_of_word, painting.boxes.copy()
    angles, sizes, baselines = runs.angles[own], runs.sizes[own], runs.baselines[own]
    # Fonts declare all sorts of ascents, so level words get a box one font size high, like a scanned word's.
    level = (angles == 0) & (boxes[:, 1] < baselines) & (baselines <= boxes[:, 3])
    boxes[level, 1], boxes[level, 3] = (baselines - 0.78 * sizes)[level], (baselines + 0.22 * sizes)[level]
    sides = boxes[:, 2:] - boxes[:, :2]
    lengths = np.where(np.abs(np.abs(angles) - 90) < 45, sides[:, 1], sides[:, 0])
    marks = runs.bold[own].astype(bool) * np.uint8(Mark.BOLD)
    return Tokens(painting.texts, boxes, np.column_stack([lengths, sizes]), angles, own, np.ones(len(own)), marks)


def _main_angle(tokens: Tokens) -> float:
    if not tokens.angles.any():
        return 0
    degrees = tokens.angles.round().astype(int) % 360
    body = (tokens.marks & (Mark.WATERMARK | Mark.STAMP).value) == 0
    return float(np.bincount(degrees, body + 0.01).argmax())


def _tidied(tokens: Tokens, visible: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Texts as they are printed, and the words whose font does not say which letters it shows."""
    texts, whole = tokens.texts, "".join(tokens.texts)
    garbled = np.zeros(len(texts), bool)
    letters = whole.lower().encode("ascii", "ignore").translate(None, _NOT_LETTERS)
    # Eight letters make up two thirds of these languages' text. A wrong font map shuffles them away.
    if len(letters) > 120 and len(letters.translate(None, _COMMONEST_LETTERS)) > 0.66 * len(letters):
        garbled[:] = True
    if _NEEDS_TIDYING.search(whole):
        texts = list(texts)
        for index, text in enumerate(texts):
            if _NEEDS_TIDYING.search(text):
                text = "".join(unicodedata.normalize("NFC", text).translate(_AS_PRINTED).split())
                opens_line = index == 0 or tokens.runs[index] != tokens.runs[index - 1]
                is_symbol = opens_line or "\uf000" <= text[:1] <= "\uf0ff"
                if is_symbol and _UNMAPPED.match(text) and not _UNMAPPED.search(text, 1):
                    text = "•" + text[1:]  # symbol fonts have no letters to map their bullets and boxes to
                texts[index], garbled[index] = text, garbled[index] or bool(_UNMAPPED.search(text))
        garbled = np.isin(tokens.runs, tokens.runs[garbled])
    return texts, garbled & visible


def _in_runs_with(tokens: Tokens, characters: np.ndarray) -> np.ndarray:
    """The words of each line of text that holds one of these boxes. OCR reads a whole line better than a word."""
    holds = (covered_shares(characters, tokens.boxes) > 0.4).any(axis=0)
    return np.isin(tokens.runs, tokens.runs[holds])


def _edges(boxes: np.ndarray) -> np.ndarray:
    """The four sides of each rectangle: cell borders and shaded rows part a table as rules do."""
    return boxes[:, [[0, 1, 2, 1], [0, 3, 2, 3], [0, 1, 0, 3], [2, 1, 2, 3]]].reshape(-1, 4)


def _marks(page: pymupdf.Page, tokens: Tokens, shades: np.ndarray, strokes: np.ndarray) -> np.ndarray:
    marks = np.zeros(len(tokens.texts), np.uint8)
    sizes = tokens.sizes[:, 1]
    if (large := sizes > 30).any():
        over_text = (covered_shares(tokens.boxes[~large], tokens.boxes[large]) > 0.3).any(axis=0)
        marks[np.flatnonzero(large)[over_text & (shades[large] > 70)]] |= np.uint8(Mark.WATERMARK)
    if page.parent.is_pdf and page.first_annot:
        for stamp in page.annots([pymupdf.PDF_ANNOT_STAMP, pymupdf.PDF_ANNOT_WATERMARK]):
            lettering = set(stamp.get_text().split())
            inside = covered_shares(tokens.boxes, np.array([tuple(stamp.rect)]))[:, 0] > 0.5
            marks[[index for index in np.flatnonzero(inside) if tokens.texts[index] in lettering]] |= np.uint8(
                Mark.STAMP
            )
    if len(strokes):
        angle = _main_angle(tokens)
        marks[struck(tokens, angle, level_boxes(strokes, angle))] |= np.uint8(Mark.STRUCK)
    return marks


def _doubles(tokens: Tokens, visible: np.ndarray) -> np.ndarray:
    """Second copies of words that are drawn again a hair away, to look bold."""
    doubles = np.zeros(len(tokens.texts), bool)
    hashes = np.fromiter(map(hash, tokens.texts), np.int64, len(doubles))
    left, top = tokens.boxes[:, :2].T
    # Sorted like this, a word's copies follow it, whichever way they are shifted.
    order = np.lexsort((left + 4 * top, hashes))
    order = order[visible[order]]
    first, second = order[:-1], order[1:]
    near = 0.12 * tokens.sizes[first, 1]
    same = (hashes[first] == hashes[second]) & (np.abs(left[first] - left[second]) < near)
    doubles[second[same & (np.abs(top[first] - top[second]) < near)]] = True
    return doubles


def _rejoined(tokens: Tokens) -> Tokens:
    """Parts of a word that touch become one. A change of font or a step back can cut a word anywhere."""
    boxes, sizes = tokens.boxes, tokens.sizes[1:, 1]
    gaps = boxes[1:, 0] - boxes[:-1, 2]
    touching = (gaps < 0.05 * sizes) & (gaps > -0.35 * sizes) & (np.abs(boxes[1:, 3] - boxes[:-1, 3]) < 0.1 * sizes)
    touching &= (tokens.angles[1:] == 0) & (
        tokens.marks[1:] & Mark.STRUCK.value == tokens.marks[:-1] & Mark.STRUCK.value
    )
    touching &= tokens.runs[1:] != tokens.runs[:-1]  # within a run, only a true space parts words
    if not touching.any():
        return tokens
    texts, boxes, sizes = list(tokens.texts), boxes.copy(), tokens.sizes.copy()
    for index in np.flatnonzero(touching)[::-1].tolist():
        texts[index] += texts[index + 1]
        boxes[index, 2] = boxes[index + 1, 2]
        sizes[index, 0] = boxes[index, 2] - boxes[index, 0]
    return tokens._replace(texts=texts, boxes=boxes, sizes=sizes).where(np.concatenate([[True], ~touching]))
