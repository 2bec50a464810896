"""Cut lines out of a page and lay them end to end, as the recogniser takes them.

Training and reading share this code, so the network sees the same pixels in both.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from pagemill.models.ocr.views import Array, between_pixel_centres

HEIGHT = 32
FRAME = 4  # pixels of strip for each step of the recogniser's output
GAP = 16  # blank pixels between two lines of a strip
MARGIN = 0.35  # of a line's height, added at each end
LETTER_REACH = 0.3  # of a line's height: how far its letters lie above and below its axis

# Ink is measured in standard deviations of a crop's grey levels.
INK_DEVIATIONS = 2.5
INVERTED_DEVIATIONS = 0.15  # if the mean is this much lighter than the median, the print is light on dark
NOISE_FLOOR = 6  # grey levels
LEAST_INK = -0.75
MOST_INK = 1.75
INK_SAMPLE = np.s_[1::2, ::3]  # the pixels of a crop that it is measured on


class Line(NamedTuple):
    """A line's axis, from its first ink to its last, in page pixels.

    `height` is twice the height of a capital, and the baseline lies a fifth of it below the axis.
    `sag` is how far a curved line lies below its axis, at even steps from end to end.
    """

    x0: float
    y0: float
    x1: float
    y1: float
    height: float
    sag: tuple[float, ...] = ()

    @classmethod
    def between(cls, start: np.ndarray, end: np.ndarray, height: float) -> "Line":
        return cls(start[0], start[1], end[0], end[1], height)

    @property
    def length(self) -> float:
        return math.hypot(self.x1 - self.x0, self.y1 - self.y0)

    @property
    def angle(self) -> float:
        """The reading direction, in degrees clockwise from left-to-right."""
        return math.degrees(math.atan2(self.y1 - self.y0, self.x1 - self.x0))

    def reversed(self) -> "Line":
        """The same line, read upside down."""
        return Line(self.x1, self.y1, self.x0, self.y0, self.height)

    def moved(self, matrix: np.ndarray) -> "Line":
        """The line after an affine map that keeps angles."""
        (a, b, c), (d, e, f) = matrix.tolist()
        scale = math.hypot(a, d)
        return Line(
            x0=a * self.x0 + b * self.y0 + c,
            y0=d * self.x0 + e * self.y0 + f,
            x1=a * self.x1 + b * self.y1 + c,
            y1=d * self.x1 + e * self.y1 + f,
            height=self.height * scale,
            sag=tuple(drop * scale for drop in self.sag),
        )

    def part(self, start: float, end: float) -> "Line":
        """The straight stretch between two distances along the line."""
        length = max(self.length, 1e-6)
        cos = (self.x1 - self.x0) / length
        sin = (self.y1 - self.y0) / length
        start_sag, end_sag = self.sag_at(np.array([start, end])).tolist() if self.sag else (0, 0)
        return Line(
            self.x0 + start * cos - start_sag * sin,
            self.y0 + start * sin + start_sag * cos,
            self.x0 + end * cos - end_sag * sin,
            self.y0 + end * sin + end_sag * cos,
            self.height,
        )

    def sag_at(self, distances: np.ndarray) -> np.ndarray:
        return np.interp(distances, np.linspace(0, self.length, len(self.sag)), self.sag)

    def corners(self, reach: float = 0.5) -> np.ndarray:
        """The outline at `reach` heights above and below the axis."""
        down = np.array([self.y0 - self.y1, self.x1 - self.x0]) * (reach * self.height / max(self.length, 1e-6))
        start = np.array([self.x0, self.y0])
        end = np.array([self.x1, self.y1])
        return np.array([start - down, end - down, end + down, start + down])

    def crop_to_page(self) -> np.ndarray:
        """The affine map from a point of this line's crop to the page."""
        step = self.height / HEIGHT
        length = max(self.length, 1e-6)
        cos = (self.x1 - self.x0) / length * step
        sin = (self.y1 - self.y0) / length * step
        left = self.x0 - (cos * MARGIN - sin / 2) * HEIGHT
        top = self.y0 - (sin * MARGIN + cos / 2) * HEIGHT
        return np.array([[cos, -sin, left], [sin, cos, top]])


def overlap(line: Line, others: Sequence[Line]) -> float:
    """The share of `line` that `others` cover."""
    outline = line.corners(LETTER_REACH).astype(np.float32)
    _, top = outline.min(axis=0).tolist()
    _, bottom = outline.max(axis=0).tolist()
    shared = 0.0
    for other in others:
        if min(other.y0, other.y1) - other.height < bottom and max(other.y0, other.y1) + other.height > top:
            area, _ = cv2.intersectConvexConvex(outline, other.corners(LETTER_REACH).astype(np.float32))
            shared += area
    return shared / max(2 * LETTER_REACH * line.height * line.length, 1e-6)


def width_of(line: Line, height: int = HEIGHT) -> int:
    """Of the line's crop."""
    frames = math.ceil((line.length / line.height + 2 * MARGIN) * HEIGHT / FRAME)
    return frames * FRAME * height // HEIGHT


def oversampling(line: Line, height: int = HEIGHT) -> int:
    """Warping samples without averaging, so large type is cut at its own size and then shrunk."""
    return max(1, round(line.height / height))


def sag_of_columns(line: Line, columns: np.ndarray, height: int) -> np.ndarray:
    """In the pixels of a crop that is `height` high."""
    step = line.height / height
    return line.sag_at(columns * step - MARGIN * line.height) / step


def cut(page: np.ndarray, line: Line, height: int = HEIGHT) -> np.ndarray:
    """The line's pixels, upright and `height` high."""
    width = width_of(line, height)
    oversample = oversampling(line, height)
    to_page = line.crop_to_page()
    to_page[:, :2] *= HEIGHT / (height * oversample)
    to_page = between_pixel_centres(to_page)
    size = width * oversample, height * oversample
    if line.sag:
        crop = _warp_curved(page, line, to_page, size)
    else:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        crop = cv2.warpAffine(page, to_page, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return crop if oversample == 1 else cv2.resize(crop, (width, height), interpolation=cv2.INTER_AREA)


def _warp_curved(page: np.ndarray, line: Line, to_page: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    width, height = size
    columns, rows = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    rows += sag_of_columns(line, columns[0], height)
    x, y = np.moveaxis(cv2.transform(np.dstack([columns, rows]), to_page), -1, 0)
    return cv2.remap(page, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def ink(crop: np.ndarray) -> np.ndarray:
    """Paper becomes 0 and ink about 1, whatever the contrast and whichever of them is darker."""
    sample = crop[INK_SAMPLE].ravel()
    middle = sample.size // 2
    paper = float(np.partition(sample, middle)[middle])
    mean, deviation = (figure.item() for figure in cv2.meanStdDev(sample))
    return cv2.LUT(crop, ink_of(np.arange(256, dtype=np.float32), paper, mean, deviation))


def ink_of(grey: Array, paper: Array, mean: Array, deviation: Array) -> Array:
    is_inverted = mean > paper + INVERTED_DEVIATIONS * deviation
    polarity = 1 - 2 * is_inverted
    gain = polarity / (INK_DEVIATIONS * deviation + NOISE_FLOOR)
    return ((paper - grey) * gain).clip(LEAST_INK, MOST_INK)


def spans_of(widths: Sequence[int]) -> list[slice]:
    """The frames that crops of these widths take in a strip."""
    spans = []
    left = GAP
    for width in widths:
        spans.append(slice(left // FRAME, (left + width) // FRAME))
        left += width + GAP
    return spans


def join(crops: Sequence[np.ndarray]) -> tuple[np.ndarray, list[slice]]:
    """One strip of ink, and the frames that each crop takes in it. No line pays for another's length."""
    strip = np.zeros((HEIGHT, GAP + sum(crop.shape[1] + GAP for crop in crops)), np.float32)
    spans = spans_of([crop.shape[1] for crop in crops])
    for crop, span in zip(crops, spans, strict=True):
        strip[:, span.start * FRAME : span.stop * FRAME] = ink(crop)
    return strip, spans
