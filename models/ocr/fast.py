"""The fast tier: a grey picture in, lines of words out, whichever way up the page lies.

The steps that find a page's lines yield what they ask of a network, so that a GPU can answer many pages at once.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from pagemill.models.ocr import lines
from pagemill.models.ocr.batching import Answerers, Result, Steps, batches, halving, in_step
from pagemill.models.ocr.ctc import ReadLine, mean_confidence
from pagemill.models.ocr.jpeg import Image
from pagemill.models.ocr.lines import main_angle
from pagemill.models.ocr.network_runtime import Crop, Look, NetworkRuntime
from pagemill.models.ocr.recognition import Effort, glance, of_any_print, of_clean_print, read_crops, skim
from pagemill.models.ocr.runtime import runtime_for
from pagemill.models.ocr.strips import Line, overlap
from pagemill.models.ocr.views import Array, scale_for

OVERVIEW_PIXELS = 1_250_000  # an A4 page at about 115 dpi
# The heights of the lines that the finder sees well, in its own pixels.
SMALLEST_HEIGHT = 9.0
LARGEST_HEIGHT = 56.0

# Which way the page lies, and how legible it is.
LARGEST_SKEW = 4.0  # degrees
SIDEWAYS_POINT_AREA = 12  # pixels of level line that each point on sideways text outweighs
SAMPLE_LINES = 6
SAMPLE_LENGTH = 8  # line heights
CLEAN_PRINT = 0.92  # confidences
CLEARLY_UPRIGHT = 0.8
UPSIDE_DOWN_LEAD = 0.1

# A closer look at small print.
CLOSE_LOOK_PIXELS = 9_000_000
CLOSE_LOOK_ZOOM = 1.6
SMALLEST_CLOSE_SCALE = 0.4
WORTHWHILE_ZOOM = 1.2
SMALL_PRINT_SHARE = 0.2  # of the length of all lines
LARGE_SHEET_SCALE = 0.25
SPARSE_TEXT = 4  # page widths of line

# Headlines and margin notes.
HEADLINE_ZOOM = 0.25
FEWEST_NOTE_POINTS = 12
NOTE_PADDING = 24  # the finder's pixels
SHORTEST_NOTE = 1.5  # line heights
LEAST_EXTRA_CONFIDENCE = 0.5
RIVAL_OVERLAP = 0.3
FULL_COVER = 0.5  # rivals that cover less of an extra line count for less
MUCH_MORE_TEXT = 1.3


class _PageLines(NamedTuple):
    running: list[Line]
    extras: list[Line]  # headlines and margin notes, which may replace some of the running text
    is_clean: bool  # the running text can be left to the small recogniser


class _Upright(NamedTuple):
    angle: float  # at which the page's text runs
    found: lines.Found  # at that angle
    is_clean: bool


class _Glance(NamedTuple):
    """How legible are these?"""

    samples: list[Crop[Array]]


class _Skim(_Glance):
    """The same question, for the small recogniser."""


class ReadPage(NamedTuple):
    pixels: np.ndarray
    lines: list[ReadLine]


class FastOcr:
    """An `OcrEngine` that can also read whole pages by itself."""

    def __init__(self, runtime: str | NetworkRuntime = "auto") -> None:
        self.runtime = runtime_for(runtime) if isinstance(runtime, str) else runtime
        self.batches_pages = self.runtime.batch_pixels > 0

    def read(self, picture: np.ndarray) -> list[ReadLine]:
        return self.read_many([picture])[0]

    def read_many(self, images: Sequence[Image]) -> list[list[ReadLine]]:
        return self._in_batches(images, self._read)

    def decode_and_read(self, images: Sequence[Image]) -> list[ReadPage]:
        """`read_many` for a caller that needs the pixels too."""
        return self._in_batches(images, lambda held: list(map(ReadPage, self.runtime.pixels(held), self._read(held))))

    def find_lines(self, picture: np.ndarray, angle: float) -> list[Line]:
        (held,) = self.runtime.hold([picture])
        scale = scale_for(held, OVERVIEW_PIXELS)
        (found,) = self._answered([self._find(self.runtime.resized(held, scale), scale, angle)])
        return found.lines

    def read_lines(self, picture: np.ndarray, found: Sequence[Line], inside_only: bool = False) -> list[ReadLine]:
        (held,) = self.runtime.hold([picture])
        return list(read_crops(self.runtime, _crops(held, found), of_any_print, inside_only))

    def _in_batches(self, images: Sequence[Image], work: Callable[[list[Array]], list[Result]]) -> list[Result]:
        results = []
        for batch in batches(images, self.runtime.batch_pixels):
            results += halving(lambda part: work(self.runtime.hold(part)), batch, self.runtime.out_of_memory)
        return results

    def _read(self, pictures: list[Array]) -> list[list[ReadLine]]:
        """The lines of all the pictures share strips."""
        found = self._answered([self._page_lines(picture) for picture in pictures])
        clean_crops: list[Crop[Array]] = []
        other_crops: list[Crop[Array]] = []
        for picture, page in zip(pictures, found, strict=True):
            (clean_crops if page.is_clean else other_crops).extend(_crops(picture, page.running))
            other_crops.extend(_crops(picture, page.extras))
        clean = read_crops(self.runtime, clean_crops, of_clean_print)
        others = read_crops(self.runtime, other_crops, of_any_print)
        pages = []
        for page in found:
            read = list(islice(clean if page.is_clean else others, len(page.running)))
            for extra in islice(others, len(page.extras)):
                read = _with_extra(read, extra)
            pages.append([line for line in read if line.words])
        return pages

    def _answered(self, pages: Sequence[Steps[Result]]) -> list[Result]:
        answerers: Answerers = {
            Look: self.runtime.find,
            _Skim: partial(self._legibilities, skim),
            _Glance: partial(self._legibilities, glance),
        }
        return in_step(pages, answerers)

    def _legibilities(self, effort: Effort, questions: list[_Glance]) -> list[float]:
        readings = read_crops(self.runtime, [crop for asked in questions for crop in asked.samples], effort)
        return [mean_confidence(list(islice(readings, len(asked.samples)))) for asked in questions]

    def _find(self, view: Array, scale: float, angle: float) -> Steps[lines.Found]:
        """Lines in a view of the picture at `scale`, in the picture's pixels."""
        found = yield Look(view, angle)
        to_picture = np.eye(2, 3) / scale
        return lines.Found([line.moved(to_picture) for line in found.lines], found.sideways / scale)

    def _page_lines(self, picture: Array) -> Steps[_PageLines]:
        scale = scale_for(picture, OVERVIEW_PIXELS)
        overview = self.runtime.resized(picture, scale)
        angle, found, is_clean = yield from self._find_upright(picture, overview, scale)
        running = found.lines
        close_scale = _scale_for_small_print(picture, running, scale)
        if close_scale > WORTHWHILE_ZOOM * scale:
            running, _ = yield from self._find(self.runtime.resized(picture, close_scale), close_scale, angle)
        distant_view = self.runtime.resized(overview, HEADLINE_ZOOM)
        from_afar, _ = yield from self._find(distant_view, scale * HEADLINE_ZOOM, angle)
        headlines = [line for line in from_afar if line.height * close_scale > LARGEST_HEIGHT]
        notes = yield from self._margin_notes(picture, found.sideways, scale, angle + 90)
        return _PageLines(running, headlines + notes, is_clean)

    def _find_upright(self, picture: Array, overview: Array, scale: float) -> Steps[_Upright]:
        angle = 0.0
        found = yield from self._find(overview, scale, angle)
        level_area = sum(line.length * line.height for line in found.lines) * scale**2
        if len(found.sideways) * SIDEWAYS_POINT_AREA > level_area:
            angle = 90.0
            found = yield from self._find(overview, scale, angle)
        text_angle = main_angle(found.lines)
        if abs(text_angle - angle) > LARGEST_SKEW:
            angle = text_angle
            found = yield from self._find(overview, scale, angle)
        is_clean = yield from _is_clean(picture, found.lines)
        if not is_clean and (yield from _is_upside_down(picture, found.lines)):
            angle += 180
            found = yield from self._find(overview, scale, angle)
            is_clean = yield from _is_clean(picture, found.lines)
        return _Upright(angle, found, is_clean)

    def _margin_notes(self, picture: Array, points: np.ndarray, scale: float, angle: float) -> Steps[list[Line]]:
        """Text at right angles to the rest, such as a Bates number down the edge."""
        if len(points) < FEWEST_NOTE_POINTS:
            return []
        padding = NOTE_PADDING / scale
        left, top = np.maximum(points.min(axis=0) - padding, 0).astype(int)
        right, bottom = (points.max(axis=0) + padding).astype(int)
        region = picture[top:bottom, left:right]
        if 0 in region.shape:
            return []
        view = self.runtime.resized(region, scale)
        found, _ = yield from self._find(view, scale, angle)
        if (yield from _is_upside_down(region, found)):
            found, _ = yield from self._find(view, scale, angle + 180)
        to_picture = np.array([[1, 0, left], [0, 1, top]])
        return [line.moved(to_picture) for line in found if line.length > SHORTEST_NOTE * line.height]


def _crops(picture: Array, found: Sequence[Line]) -> list[Crop[Array]]:
    return [Crop(picture, line) for line in found]


def _samples(found: list[Line]) -> list[Line]:
    longest = sorted(found, key=lambda line: line.length / line.height)[-SAMPLE_LINES:]
    return [line.part(0, min(line.length, SAMPLE_LENGTH * line.height)) for line in longest]


def _is_clean(picture: Array, found: list[Line]) -> Steps[bool]:
    confidence = yield _Skim(_crops(picture, _samples(found)))
    return confidence > CLEAN_PRINT


def _is_upside_down(picture: Array, found: list[Line]) -> Steps[bool]:
    samples = _samples(found)
    as_found = yield _Glance(_crops(picture, samples))
    if as_found > CLEARLY_UPRIGHT:
        return False
    upside_down = yield _Glance(_crops(picture, [line.reversed() for line in samples]))
    return upside_down > as_found + UPSIDE_DOWN_LEAD


def _scale_for_small_print(picture: Array, found: list[Line], scale: float) -> float:
    total_length = sum(line.length for line in found)
    small_length = sum(line.length for line in found if line.height * scale < SMALLEST_HEIGHT)
    has_small_print = small_length > SMALL_PRINT_SHARE * total_length
    # A large sheet may hold print too small to be found at all.
    may_hide_print = scale < LARGE_SHEET_SCALE and total_length < SPARSE_TEXT * picture.shape[1]
    if not (has_small_print or may_hide_print):
        return scale
    wanted = max(CLOSE_LOOK_ZOOM * scale, SMALLEST_CLOSE_SCALE)
    return min(wanted, scale_for(picture, CLOSE_LOOK_PIXELS))


def _with_extra(read: list[ReadLine], extra: ReadLine) -> list[ReadLine]:
    """`read` with `extra` in it, unless the lines that it would displace are read better."""
    if extra.confidence < LEAST_EXTRA_CONFIDENCE:
        return read
    rivals = [line for line in read if line.words and overlap(line.line, [extra.line]) > RIVAL_OVERLAP]
    cover = overlap(extra.line, [rival.line for rival in rivals])
    rival_confidence = mean_confidence(rivals) * min(1, cover + (1 - FULL_COVER))
    rival_characters = sum(rival.confidence * len(rival.text) for rival in rivals)
    if rival_confidence >= extra.confidence or rival_characters > MUCH_MORE_TEXT * len(extra.text):
        return read
    return [line for line in read if line not in rivals] + [extra]
