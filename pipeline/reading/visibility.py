"""Which words of a text layer a person can see."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pymupdf

from pagemill.pipeline.layout.tokens import covered_shares, transformed
from pagemill.pipeline.reading.painting import Painting
from pagemill.pipeline.reading.pictures import Picture, rendered

PALE = 215
LEAST_CONTRAST = 22
CHECK_DPI = 110
CHECK_PIXELS = 6_000_000
SMALLEST_SHEET = 40  # points each way: more than any highlight is high
_CHUNK = 256  # shapes compared with every word at once


class Sight(NamedTuple):
    """`unsure` words lie under something that shows ink of its own, so only OCR can say what is there."""

    shades: np.ndarray
    hidden: np.ndarray
    unsure: np.ndarray


class _Characters(NamedTuple):
    order: np.ndarray
    codes: np.ndarray
    origins: np.ndarray
    boxes: np.ndarray


def sight_of(page: pymupdf.Page, painting: Painting, boxes: np.ndarray) -> Sight:
    shades = _shades(painting, boxes)
    hidden = shades < 0
    shapes, pictures = painting.shapes, np.array([picture["bbox"] for picture in painting.pictures]).reshape(-1, 4)
    breadths = (shapes.boxes[:, 2:] - shapes.boxes[:, :2]).min(axis=1)
    large = shapes.filled & (breadths > 4)
    paper = (shapes.shades > 250) & (shapes.order < painting.runs.order.min())
    fills = large & ~paper
    if not (fills.any() or len(pictures) or (shades > PALE).any()):
        return Sight(shades, hidden, np.zeros(len(boxes), bool))
    on_something = ~hidden & _overlaps(boxes, np.vstack([shapes.boxes[fills], pictures]))
    painted_over = np.zeros(len(boxes), bool)
    if on_something.any():
        # Highlights are coloured and let the text show through; redactions and white-outs are not.
        plain = shapes.boxes[fills & shapes.solid & ((shapes.shades > 250) | (shapes.shades < 30))]
        opaque = np.vstack([plain, pictures[[not picture["has-mask"] for picture in painting.pictures]]])
        sheets = shapes.boxes[fills & (breadths > SMALLEST_SHEET)]
        painted_over = on_something & _painted_over(page, painting, boxes, opaque, sheets)
        on_pale_ground = ~_overlaps(boxes, np.vstack([shapes.boxes[fills & (shapes.shades < 170)], pictures]))
        on_something &= ~(on_pale_ground & (shades < 110))
    doubtful = ~hidden & (painted_over | on_something | (shades > PALE))
    if doubtful.any():
        picture = rendered(page, CHECK_DPI, CHECK_PIXELS)
        seen = transformed(boxes, page.rotation_matrix) * picture.scale
        for index in np.flatnonzero(doubtful).tolist():
            # What is painted over has some other colour than the text layer says.
            hidden[index] = not _shows(picture.pixels, seen[index], None if painted_over[index] else shades[index])
    return Sight(shades, hidden, painted_over & ~hidden)


def _shades(painting: Painting, boxes: np.ndarray) -> np.ndarray:
    shades = painting.runs.shades[painting.run_of_word]
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    for run, left, top, right, bottom, shade in painting.odd_spans.tolist():
        own = slice(*np.searchsorted(painting.run_of_word, [run, run + 1]))
        shades[own][((middles[own] >= (left, top)) & (middles[own] <= (right, bottom))).all(axis=1)] = shade
    return shades


def _overlaps(boxes: np.ndarray, covers: np.ndarray, share: float = 0.6) -> np.ndarray:
    overlapped = np.zeros(len(boxes), bool)
    covers = covers[np.argsort(covers[:, 1])]
    for start in range(0, len(covers), _CHUNK):  # band by band, so a page of many cells costs no more than its size
        band = covers[start : start + _CHUNK]
        near = np.flatnonzero((boxes[:, 3] > band[0, 1]) & (boxes[:, 1] < band[:, 3].max()))
        overlapped[near] |= (covered_shares(boxes[near], band) > share).any(axis=1)
    return overlapped


def _painted_over(
    page: pymupdf.Page, painting: Painting, boxes: np.ndarray, opaque: np.ndarray, sheets: np.ndarray
) -> np.ndarray:
    """The words that a box or picture is painted over, as a scan is over some programs' OCR layer.

    `sheets` may be frames or tints that hide nothing, so they count only where the words beneath are plainly gone.
    """
    under = np.zeros(len(boxes), bool)
    if not _overlaps(boxes, np.vstack([opaque, sheets])).any():
        return under
    log = page.get_bboxlog()  # the text page does not keep the true order of painting
    painted = np.array([box for _, box in log])
    is_text = np.array([kind in ("fill-text", "stroke-text") for kind, _ in log])
    is_fill = np.array([kind in ("fill-image", "fill-path") for kind, _ in log])
    characters = cache(partial(_characters, page))
    pixels = cache(partial(rendered, page, CHECK_DPI, CHECK_PIXELS))
    for order in np.flatnonzero(is_fill & (np.cumsum(is_text) > 0)).tolist():
        cover = painted[order : order + 1]
        inside = np.flatnonzero(_overlaps(boxes, cover))
        if not len(inside) or not ((is_opaque := _is_among(cover, opaque)) or _is_among(cover, sheets)):
            continue
        beneath = inside[_overlaps(boxes[inside], painted[:order][is_text[:order]], 0.3)]
        # One painted run may enclose a whole page, so where there is later text too, each character is looked up.
        if _overlaps(boxes[beneath], painted[order:][is_text[order:]], 0.3).any():
            beneath = _written_before(order, beneath, painting, characters())
        if is_opaque or (len(beneath) and _are_gone(page, pixels(), boxes, beneath)):
            under[beneath] = True
    return under


def _is_among(cover: np.ndarray, others: np.ndarray) -> bool:
    return bool(_overlaps(cover, others, 0.5)[0] and _overlaps(others, cover, 0.9).any())


def _characters(page: pymupdf.Page) -> _Characters:
    rows = [
        (span["seqno"], code, *origin, *box) for span in page.get_texttrace() for code, _, origin, box in span["chars"]
    ]
    table = np.array([row for row in rows if row[1] > ord(" ")]).reshape(-1, 8)
    return _Characters(table[:, 0], table[:, 1].astype(int), table[:, 2:4], table[:, 4:])


def _written_before(order: int, words: np.ndarray, painting: Painting, characters: _Characters) -> np.ndarray:
    """Those of `words` that lie on characters painted before `order`, and that later ones do not spell."""
    is_later = characters.order > order
    across, down = characters.origins.T
    centres = (characters.boxes[:, :2] + characters.boxes[:, 2:]) / 2
    earlier = []
    for word in words.tolist():
        box, baseline = painting.boxes[word], painting.runs.baselines[painting.run_of_word[word]]
        in_word = (np.abs(down - baseline) < 0.5) & (across > box[0] - 0.5) & (across < box[2])
        if painting.texts[word] in "".join(map(chr, characters.codes[in_word & is_later])):
            continue
        if ((centres > box[:2]) & (centres < box[2:]))[~is_later].all(axis=1).any():
            earlier.append(word)
    return np.array(earlier, int)


def _are_gone(page: pymupdf.Page, picture: Picture, boxes: np.ndarray, words: np.ndarray) -> bool:
    """True if many of these words show no ink, or have another word in their place."""
    replaced = _overlaps(boxes[words], np.delete(boxes, words, axis=0), 0.3)
    seen = transformed(boxes[words], page.rotation_matrix) * picture.scale
    blank = np.array([not _shows(picture.pixels, box, None) for box in seen])
    return bool((replaced | blank).mean() > 0.5)


def _shows(pixels: np.ndarray, box: np.ndarray, shade: float | None) -> bool:
    left, top, right, bottom = box.clip(0).round().astype(int).tolist()
    inset = (bottom - top) // 10
    inner = pixels[top + inset : bottom - inset + 1, left : right + 1]
    if not inner.size or int(inner.max()) - int(inner.min()) < LEAST_CONTRAST:
        return False
    ground = np.median(pixels[max(0, top - 2) : bottom + 3, max(0, left - 2) : right + 3])
    return shade is None or abs(ground - shade) >= LEAST_CONTRAST
