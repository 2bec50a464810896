"""Draw a font's glyphs, and ask the glyph classifier what they look like."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pymupdf
from pymupdf import mupdf

from pagemill.models.glyphs.classifier import CLASSES, SIDE, chances
from pagemill.pipeline.reading.font_claims import LoadedFont
from pagemill.pipeline.reading.truetype import NO_OUTLINE, outline_digests
from pagemill.pipeline.types.colours import WHITE

MARGIN = 1  # pixels
MOST_STRETCH = 2  # or else a thin stroke would become a block
THINNEST_GLYPH = 0.001  # of the font size
FARTHEST_BASELINE = 3  # glyph heights
MOST_KNOWN_OUTLINES = 10_000

_BLANK = np.zeros(len(CLASSES), np.float32)
# Most documents are set in a few typefaces, though each embeds a subset of its own.
_LOOKS_BY_OUTLINE: dict[bytes | None, np.ndarray] = {}


class Drawings(NamedTuple):
    """A row for each glyph. `proportions` are what stretching it to a square loses: its shape and its baseline."""

    squares: np.ndarray
    proportions: np.ndarray

    @property
    def inked(self) -> np.ndarray:
        return self.squares.max(axis=(1, 2)) > 0


def looks_of(font: LoadedFont, glyphs: Sequence[int]) -> np.ndarray:
    """A row for each glyph, with the chance of each of the classifier's classes. One without ink has zeros."""
    if len(_LOOKS_BY_OUTLINE) > MOST_KNOWN_OUTLINES:
        _LOOKS_BY_OUTLINE.clear()
    outlines = outline_digests(font.program, glyphs)
    looks = [_BLANK if outline == NO_OUTLINE else _LOOKS_BY_OUTLINE.get(outline) for outline in outlines]
    new = [index for index, look in enumerate(looks) if look is None]
    if new:
        drawings = drawn(font.font, [glyphs[index] for index in new])
        for index, look, is_inked in zip(new, chances(*drawings), drawings.inked.tolist(), strict=True):
            looks[index] = look if is_inked else _BLANK
            if is_inked and outlines[index]:
                _LOOKS_BY_OUTLINE[outlines[index]] = look
    return np.array(looks)


def drawn(font: mupdf.FzFont, glyphs: Sequence[int]) -> Drawings:
    handle = font.m_internal
    bounds = (mupdf.ll_fz_bound_glyph(handle, glyph, mupdf.fz_identity) for glyph in glyphs)
    boxes = np.array([(box.x0, box.y0, box.x1, box.y1) for box in bounds]).reshape(-1, 4)
    left, bottom, right, top = boxes.T
    # A Type 3 font may be defined upside down, for a page that turns it over again.
    up = -1 if handle.t3procs and (top + bottom).sum() < 0 else 1
    width = (right - left).clip(THINNEST_GLYPH)
    height = (top - bottom).clip(THINNEST_GLYPH)
    middle = (top + bottom) / 2

    inner = SIDE - 2 * MARGIN
    x_scale = inner / np.maximum(width, height / MOST_STRETCH)
    y_scale = up * inner / np.maximum(height, width / MOST_STRETCH)
    x = (SIDE - x_scale * (left + right)) / 2
    y = (np.arange(len(boxes)) + 0.5) * SIDE + y_scale * middle
    has_outline = np.minimum(width, height) > THINNEST_GLYPH
    placings = np.column_stack([x_scale, -y_scale, x, y])
    text = _placed(font, np.array(glyphs)[has_outline].tolist(), placings[has_outline].tolist())

    above_baseline = (up * middle / height).clip(-FARTHEST_BASELINE, FARTHEST_BASELINE)
    return Drawings(_squares(text, len(boxes)), np.column_stack([np.log(width / height), above_baseline]))


def _placed(font: mupdf.FzFont, glyphs: list[int], placings: list[list[float]]) -> mupdf.FzText:
    text = mupdf.FzText()
    text_handle = text.m_internal
    font_handle = font.m_internal
    matrix = mupdf.fz_matrix()
    for glyph, placing in zip(glyphs, placings, strict=True):
        matrix.a, matrix.d, matrix.e, matrix.f = placing
        mupdf.ll_fz_show_glyph(text_handle, font_handle, matrix, glyph, 0, 0, 0, 0, 0)  # no character, and no language
    return text


def _squares(column: mupdf.FzText, count: int) -> np.ndarray:
    sheet = pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, SIDE, SIDE * count))
    sheet.clear_with(WHITE)
    identity = mupdf.FzMatrix()
    device = mupdf.fz_new_draw_device(identity, sheet.this)
    mupdf.fz_fill_text(device, column, identity, mupdf.fz_device_gray(), [0], 1, mupdf.FzColorParams())
    mupdf.fz_close_device(device)
    shades = np.frombuffer(sheet.samples, np.uint8).reshape(count, SIDE, SIDE)
    return 1 - shades.astype(np.float32) / WHITE
