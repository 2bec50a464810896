"""The fast tier: a grey picture in, lines of words out, whichever way up the page lies."""

import math
from collections.abc import Sequence
from itertools import chain, islice

import cv2
import numpy as np

from pagemill.models.ocr import ctc, lines, spelling, strips
from pagemill.models.ocr.alphabet import ALPHABET
from pagemill.models.ocr.ctc import ReadLine, mean_confidence
from pagemill.models.ocr.lines import weighted_median
from pagemill.models.ocr.runtime import OnnxRuntime, runtime_for
from pagemill.models.ocr.strips import Line

OVERVIEW_PIXELS = 1_250_000  # an A4 page at about 115 dpi
CLOSE_LOOK_PIXELS = 9_000_000
SMALLEST_HEIGHT, LARGEST_HEIGHT = 9.0, 56.0  # of the lines that the finder sees well, in its own pixels
LARGEST_SKEW = 4.0
CLEARLY_UPRIGHT = 0.8


def resized(picture: np.ndarray, scale: float) -> np.ndarray:
    """Halving and then interpolating is much faster than averaging at an odd scale, and as good."""
    while scale <= 0.5 and min(picture.shape) > 3:
        even = picture[: picture.shape[0] // 2 * 2, : picture.shape[1] // 2 * 2]
        picture, scale = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), scale * 2
    return cv2.resize(picture, None, fx=scale, fy=scale) if min(picture.shape) * scale >= 1 else picture


def main_angle(found: Sequence[Line]) -> float:
    """The direction in which most of the text runs."""
    if not found:
        return 0.0
    # Wrapped at -45 degrees, where no page's text runs, so that upside-down lines stay together.
    return weighted_median([(line.angle + 45) % 360 - 45 for line in found], [line.length for line in found])


def overlap(line: Line, others: Sequence[Line]) -> float:
    """The share of `line` that `others` cover."""
    outline = line.corners(0.3).astype(np.float32)
    low, high = outline.min(axis=0).tolist(), outline.max(axis=0).tolist()
    near = (
        other
        for other in others
        if min(other.y0, other.y1) - other.height < high[1] and max(other.y0, other.y1) + other.height > low[1]
    )
    shared = sum(cv2.intersectConvexConvex(outline, other.corners(0.3).astype(np.float32))[0] for other in near)
    return shared / max(0.6 * line.height * line.length, 1e-6)


class FastOcr:
    def __init__(self, runtime: str = "auto") -> None:
        self.runtime = runtime_for(runtime)
        self.batches_pages = not isinstance(self.runtime, OnnxRuntime)

    def read(self, picture: np.ndarray) -> list[ReadLine]:
        return self.read_many([picture])[0]

    def read_many(self, pictures: Sequence[np.ndarray]) -> list[list[ReadLine]]:
        """The lines of all the pictures share strips."""
        found = list(map(self._lines_on, pictures))
        pairs = [(picture, line) for picture, own in zip(pictures, found, strict=True) for line in chain(*own)]
        remaining, pages = iter(self._read(pairs, inside_only=False)), []
        for level, extras in found:
            read = list(islice(remaining, len(level)))
            for extra in islice(remaining, len(extras)):
                read = _with_better(read, extra)
            pages.append([line for line in read if line.words])
        return pages

    def read_lines(self, picture: np.ndarray, found: Sequence[Line], inside_only: bool = False) -> list[ReadLine]:
        return self._read([(picture, line) for line in found], inside_only)

    def _lines_on(self, picture: np.ndarray) -> tuple[list[Line], list[Line]]:
        """The lines of the running text, and headlines and margin notes that may replace some of them."""
        scale = min(2.0, math.sqrt(OVERVIEW_PIXELS / picture.size))
        overview = resized(picture, scale)
        level, sideways = self._find(overview, scale, 0)
        angle = 0.0
        if len(sideways) * 4 > sum(line.length * line.height for line in level) * scale**2 / 3:
            angle = 90.0
            level, sideways = self._find(overview, scale, angle)
        if abs(main_angle(level) - angle) > LARGEST_SKEW:
            angle = main_angle(level)
            level, sideways = self._find(overview, scale, angle)
        if self._is_upside_down(picture, level):
            angle += 180
            level, sideways = self._find(overview, scale, angle)

        closer = self._closer_scale(picture, level, scale)
        if closer > 1.2 * scale:
            level = self._find(resized(picture, closer), closer, angle).lines
        headlines = self._find(resized(overview, 0.25), scale / 4, angle).lines
        extras = [line for line in headlines if line.height * closer > LARGEST_HEIGHT]
        return level, extras + self._margin_notes(picture, sideways, scale, angle + 90)

    def _read(self, pairs: Sequence[tuple[np.ndarray, Line]], inside_only: bool) -> list[ReadLine]:
        read: list[ReadLine] = []
        crops, width = list[np.ndarray](), 0
        for index, (picture, line) in enumerate(pairs, 1):
            crops.append(strips.cut(picture, line))
            width += crops[-1].shape[1]
            if index == len(pairs) or width > self.runtime.strip_width:
                read += self._recognise(crops, [line for _, line in pairs[len(read) : index]], inside_only)
                crops, width = [], 0
        return read

    def _recognise(self, crops: list[np.ndarray], found: Sequence[Line], inside_only: bool) -> list[ReadLine]:
        strip, spans = strips.join(crops)
        chances, classes, struck = self.runtime.recognise(strip)
        sure = chances[np.arange(len(classes)), classes]
        for at in spans:
            spelling.reconsider(chances[at], classes[at], sure[at])
        frame = strips.FRAME / strips.HEIGHT
        return [
            ctc.decode(
                line,
                classes[at],
                sure[at],
                " " + ALPHABET,
                frame,
                struck[at] if struck[at].any() else None,
                inside_only,
            )
            for line, at in zip(found, spans, strict=True)
        ]

    def _find(self, view: np.ndarray, scale: float, angle: float) -> lines.Found:
        """Lines in a view of the picture at `scale`, in the picture's pixels."""
        found, to_picture = lines.find(self.runtime.find, view, angle), np.eye(2, 3) / scale
        return lines.Found([line.moved(to_picture) for line in found.lines], found.sideways / scale)

    def _is_upside_down(self, picture: np.ndarray, found: list[Line]) -> bool:
        longest = sorted(found, key=lambda line: line.length / line.height)[-6:]
        samples = [line.part(0, min(line.length, 8 * line.height)) for line in longest]
        as_found = mean_confidence(self.read_lines(picture, samples))
        if as_found > CLEARLY_UPRIGHT:
            return False
        return mean_confidence(self.read_lines(picture, [line.reversed() for line in samples])) > as_found + 0.1

    @staticmethod
    def _closer_scale(picture: np.ndarray, found: list[Line], scale: float) -> float:
        """The scale that the page's small print needs. A large sheet may hold print too small to be found at all."""
        heights, lengths = [line.height * scale for line in found], [line.length for line in found]
        small = sum(length for height, length in zip(heights, lengths, strict=True) if height < SMALLEST_HEIGHT)
        too_small = small > 0.2 * sum(lengths) or (scale < 0.25 and sum(lengths) < 4 * picture.shape[1])
        if not too_small:
            return scale
        return min(2.0, max(1.6 * scale, 0.4), math.sqrt(CLOSE_LOOK_PIXELS / picture.size))

    def _margin_notes(self, picture: np.ndarray, points: np.ndarray, scale: float, angle: float) -> list[Line]:
        """Text at right angles to the rest, such as a Bates number down the edge."""
        if len(points) < 12:
            return []
        left, top = np.maximum(points.min(axis=0) - 24 / scale, 0).astype(int)
        right, bottom = (points.max(axis=0) + 24 / scale).astype(int)
        region = picture[top:bottom, left:right]
        if not region.size:
            return []
        view = resized(region, scale)
        found = self._find(view, scale, angle).lines
        if self._is_upside_down(region, found):
            found = self._find(view, scale, angle + 180).lines
        shift = np.array([[1, 0, left], [0, 1, top]])
        return [line.moved(shift) for line in found if line.length > 1.5 * line.height]


def _with_better(read: list[ReadLine], extra: ReadLine) -> list[ReadLine]:
    """`read` with `extra` in it, unless the lines that it would displace are read better."""
    if extra.confidence < 0.5:
        return read
    rivals = [line for line in read if line.words and overlap(line.line, [extra.line]) > 0.3]
    covered = overlap(extra.line, [line.line for line in rivals])
    if mean_confidence(rivals) * min(1, covered + 0.5) >= extra.confidence or sum(
        line.confidence * len(line.text) for line in rivals
    ) > 1.3 * len(extra.text):
        return read
    return [line for line in read if line not in rivals] + [extra]
