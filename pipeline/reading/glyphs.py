"""What a font's glyphs look like, beside the characters of the standard fonts."""

import string
from functools import cache

import numpy as np
import pymupdf
from pymupdf import mupdf

CHARACTERS = string.digits + string.ascii_letters + string.punctuation + "€£"
SIDE, MARGIN = 16, 2  # pixels of a drawn glyph
_STANDARD_FONTS = ("helv", "hebo", "heit", "hebi", "tiro", "tibo", "tiit", "tibi", "cour", "cobo", "coit")
_BLUR = np.exp(-(np.subtract.outer(np.arange(SIDE), np.arange(SIDE)) ** 2)).astype(np.float32)


def likeness(font: mupdf.FzFont, glyphs: list[int]) -> np.ndarray:
    """A row for each glyph and a column for each of CHARACTERS: the best correlation with any standard font."""
    correlations = _drawn(font, glyphs) @ _standard_glyphs()
    return correlations.reshape(len(glyphs), -1, len(CHARACTERS)).max(axis=1)


@cache
def _standard_glyphs() -> np.ndarray:
    """A column for each character of each font."""
    fonts = [pymupdf.Font(name).this for name in _STANDARD_FONTS]
    drawn = [_drawn(font, [mupdf.fz_encode_character(font, ord(one)) for one in CHARACTERS]) for font in fonts]
    return np.ascontiguousarray(np.vstack(drawn).T)


def _drawn(font: mupdf.FzFont, glyphs: list[int]) -> np.ndarray:
    """A row of length 1 for each glyph, stretched to fill its square. Zeros for a glyph with no ink."""
    text, identity = mupdf.FzText(), mupdf.FzMatrix()
    inner = SIDE - 2 * MARGIN
    matrix = mupdf.fz_matrix()
    for place, glyph in enumerate(glyphs):
        box = mupdf.ll_fz_bound_glyph(font.m_internal, glyph, mupdf.fz_identity)
        left, right, bottom, top = box.x0, box.x1, box.y0, box.y1
        if min(right - left, top - bottom) < 0.01:
            continue
        across = inner / max(right - left, (top - bottom) / 2)  # or else a thin stroke would become a block
        down = inner / (top - bottom)
        matrix.a, matrix.e = across, (SIDE - across * (left + right)) / 2
        matrix.d, matrix.f = -down, place * SIDE + MARGIN + down * top
        mupdf.ll_fz_show_glyph(text.m_internal, font.m_internal, matrix, glyph, 0, 0, 0, 0, 0)
    sheet = pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, SIDE, SIDE * len(glyphs)))
    sheet.clear_with(255)
    device = mupdf.fz_new_draw_device(identity, sheet.this)
    mupdf.fz_fill_text(device, text, identity, mupdf.fz_device_gray(), [0], 1, mupdf.FzColorParams())
    mupdf.fz_close_device(device)

    ink = 255 - np.frombuffer(sheet.samples, np.uint8).reshape(-1, SIDE, SIDE).astype(np.float32)
    blurred = (_BLUR @ ink @ _BLUR).reshape(len(glyphs), -1)
    blurred -= blurred.mean(axis=1, keepdims=True)
    return blurred / np.linalg.norm(blurred, axis=1, keepdims=True).clip(1e-6)
