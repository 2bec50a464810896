"""What a font's glyphs look like, beside the characters of the standard fonts."""

import string
from functools import cache

import numpy as np
import pymupdf
from pymupdf import mupdf

from pagemill.pipeline.types.colours import WHITE

CHARACTERS = string.digits + string.ascii_letters + string.punctuation + "€£"
SIDE = 16  # pixels of the square in which a glyph is drawn
MARGIN = 2
THINNEST_GLYPH = 0.01  # of the font size
_STANDARD_FONTS = ("helv", "hebo", "heit", "hebi", "tiro", "tibo", "tiit", "tibi", "cour", "cobo", "coit")
_DISTANCES = np.subtract.outer(np.arange(SIDE), np.arange(SIDE))
_BLUR = np.exp(-(_DISTANCES**2)).astype(np.float32)


def likeness(font: mupdf.FzFont, glyphs: list[int]) -> np.ndarray:
    """A row for each glyph and a column for each of CHARACTERS: the best correlation with any standard font."""
    correlations = _shape_vectors(font, glyphs) @ _standard_vectors()
    return correlations.reshape(len(glyphs), len(_STANDARD_FONTS), len(CHARACTERS)).max(axis=1)


@cache
def _standard_vectors() -> np.ndarray:
    """A column for each character of each font."""
    vectors = []
    for name in _STANDARD_FONTS:
        font = pymupdf.Font(name).this
        glyphs = [mupdf.fz_encode_character(font, ord(character)) for character in CHARACTERS]
        vectors.append(_shape_vectors(font, glyphs))
    return np.ascontiguousarray(np.vstack(vectors).T)


def _shape_vectors(font: mupdf.FzFont, glyphs: list[int]) -> np.ndarray:
    """A row of length 1 for each glyph, or of zeros for one with no ink."""
    ink = WHITE - _drawn(font, glyphs).astype(np.float32)
    blurred = (_BLUR @ ink @ _BLUR).reshape(len(glyphs), -1)
    blurred -= blurred.mean(axis=1, keepdims=True)
    return blurred / np.linalg.norm(blurred, axis=1, keepdims=True).clip(1e-6)


def _drawn(font: mupdf.FzFont, glyphs: list[int]) -> np.ndarray:
    """A grey square for each glyph."""
    text = _set_in_column(font, glyphs)
    sheet = pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, SIDE, SIDE * len(glyphs)))
    sheet.clear_with(WHITE)
    identity = mupdf.FzMatrix()
    device = mupdf.fz_new_draw_device(identity, sheet.this)
    mupdf.fz_fill_text(device, text, identity, mupdf.fz_device_gray(), [0], 1, mupdf.FzColorParams())
    mupdf.fz_close_device(device)
    return np.frombuffer(sheet.samples, np.uint8).reshape(-1, SIDE, SIDE)


def _set_in_column(font: mupdf.FzFont, glyphs: list[int]) -> mupdf.FzText:
    """The glyphs one below another, each stretched to fill its square."""
    text = mupdf.FzText()
    text_handle = text.m_internal
    font_handle = font.m_internal
    inner = SIDE - 2 * MARGIN
    matrix = mupdf.fz_matrix()
    for position, glyph in enumerate(glyphs):
        box = mupdf.ll_fz_bound_glyph(font_handle, glyph, mupdf.fz_identity)
        left, right = box.x0, box.x1
        bottom, top = box.y0, box.y1
        if min(right - left, top - bottom) < THINNEST_GLYPH:
            continue
        x_scale = inner / max(right - left, (top - bottom) / 2)  # or else a thin stroke would become a block
        y_scale = inner / (top - bottom)
        matrix.a = x_scale
        matrix.d = -y_scale
        matrix.e = (SIDE - x_scale * (left + right)) / 2
        matrix.f = position * SIDE + MARGIN + y_scale * top
        mupdf.ll_fz_show_glyph(text_handle, font_handle, matrix, glyph, 0, 0, 0, 0, 0)
    return text
