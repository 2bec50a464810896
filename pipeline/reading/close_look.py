"""The costly views of a page, which are made only if it is in doubt whether a word can be seen."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pymupdf

from pagemill.pipeline.layout.boxes import as_boxes, transformed
from pagemill.pipeline.reading.pictures import POINTS_PER_INCH
from pagemill.pipeline.types.page import enclosing

CHECK_DPI = 110
CHECK_PIXELS = 6_000_000
SURROUNDINGS = 2  # pixels around a word, that show the ground
LEAST_CONTRAST = 22  # shades


class Characters(NamedTuple):
    """Columns, one row for each character but spaces. `order` is that in which they are painted."""

    order: np.ndarray
    codes: np.ndarray
    origins: np.ndarray
    boxes: np.ndarray


class CloseLook:
    def __init__(self, page: pymupdf.Page) -> None:
        self.page = page
        self._has_drawn = False

    @cached_property
    def characters(self) -> Characters:
        rows = [
            (span["seqno"], code, origin, box)
            for span in self.page.get_texttrace()
            for code, _, origin, box in span["chars"]
            if code > ord(" ")
        ]
        order, codes, origins, boxes = zip(*rows, strict=True) if rows else ((), (), (), ())
        return Characters(np.array(order), np.array(codes, int), np.array(origins).reshape(-1, 2), as_boxes(boxes))

    def show_ink(self, boxes: np.ndarray, shades: Sequence[float | None]) -> np.ndarray:
        """Whether each box does. Most pages are asked once, so at first only the part with these boxes is drawn."""
        in_pixels = (transformed(boxes, self.page.rotation_matrix) * self._scale).clip(0).round().astype(int)
        pixmap = self._whole if self._has_drawn else self._around(in_pixels)
        self._has_drawn = True
        pixels = np.frombuffer(pixmap.samples_mv, np.uint8).reshape(pixmap.height, pixmap.width)
        in_pixmap = in_pixels - (pixmap.x, pixmap.y, pixmap.x, pixmap.y)
        return np.array([_shows_ink(pixels, box, shade) for box, shade in zip(in_pixmap.tolist(), shades, strict=True)])

    @cached_property
    def _scale(self) -> float:
        return min(CHECK_DPI / POINTS_PER_INCH, math.sqrt(CHECK_PIXELS / abs(self.page.rect)))

    @cached_property
    def _whole(self) -> pymupdf.Pixmap:
        return self._drawn(self.page.rect)

    def _around(self, in_pixels: np.ndarray) -> pymupdf.Pixmap:
        margin = SURROUNDINGS + 2  # and some for rounding
        part = (pymupdf.Rect(enclosing(in_pixels)) + (-margin, -margin, margin, margin)) / self._scale
        return self._drawn(part) if part.intersects(self.page.rect) else self._whole

    def _drawn(self, part: pymupdf.Rect) -> pymupdf.Pixmap:
        matrix = pymupdf.Matrix(self._scale, self._scale)
        return self.page.get_pixmap(matrix=matrix, colorspace=pymupdf.csGRAY, clip=part)


def _shows_ink(pixels: np.ndarray, box: list[int], shade: float | None) -> bool:
    """Whether there is contrast in the box and, given the text's `shade`, between that and the ground."""
    left, top, right, bottom = box
    inset = (bottom - top) // 10
    inner = pixels[top + inset : bottom - inset + 1, left : right + 1]
    if not inner.size or int(inner.max()) - int(inner.min()) < LEAST_CONTRAST:
        return False
    if shade is None:
        return True
    rows = slice(max(0, top - SURROUNDINGS), bottom + SURROUNDINGS + 1)
    columns = slice(max(0, left - SURROUNDINGS), right + SURROUNDINGS + 1)
    return bool(abs(np.median(pixels[rows, columns]) - shade) >= LEAST_CONTRAST)
