"""Settle doubtful words, if need be by having the large recogniser read them again.

On worn print the recogniser's mistakes change when a word moves by a pixel, and the right reading stays.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pagemill.models.ocr import spelling
from pagemill.models.ocr.beam_search import Reading, Readings, readings
from pagemill.models.ocr.best_path import BestPath, probabilities_in, stretches_with
from pagemill.models.ocr.excerpts import excerpt_of
from pagemill.models.ocr.network_runtime import Frames, NetworkRuntime
from pagemill.models.ocr.strips import FRAME, HEIGHT
from pagemill.models.ocr.views import Array

LONGEST_STRETCH = 120  # frames
# Between these confidences, a word is worth another look.
ILLEGIBLE = 0.08
SETTLED = 0.95


class Nudge(NamedTuple):
    widening: float  # narrow print has too few frames for its letters
    zoom: float  # of the height


NUDGES = (Nudge(widening=1.25, zoom=1.04), Nudge(widening=1.1, zoom=0.94))


def reconsider(runtime: NetworkRuntime, strip: Array, frames: Frames, path: BestPath) -> None:
    """Rewrite, in place, the classes and the confidence of the path's doubted stretches."""
    classes, confidence, _, is_doubted, is_edge = path
    stretches = stretches_with(is_doubted, is_edge)
    doubted = [stretch for stretch in stretches if stretch.stop - stretch.start <= LONGEST_STRETCH]
    unsettled = []
    first_looks = []
    for stretch, probabilities in zip(doubted, probabilities_in(runtime, frames, doubted), strict=True):
        first = readings(probabilities)
        spelling.settle([first], classes[stretch], confidence[stretch])
        if ILLEGIBLE < confidence[stretch.start] < SETTLED:
            unsettled.append(stretch)
            first_looks.append(first)
    for stretch, first, others in zip(unsettled, first_looks, _look_again(runtime, strip, unsettled), strict=True):
        spelling.settle([first, *others], classes[stretch], confidence[stretch])


def _look_again(runtime: NetworkRuntime, strip: Array, stretches: Sequence[slice]) -> list[list[Readings]]:
    """For each stretch of the strip's frames, the large recogniser's readings after each nudge."""
    if not stretches:
        return []
    excerpt = excerpt_of(runtime, strip, stretches)
    nudged = [_nudged(runtime, excerpt.pixels, nudge) for nudge in NUDGES]
    looks = runtime.fetched([runtime.recognise_closely(view).probabilities for view in nudged])
    return [
        [_narrowed(look, excerpt.frame_of[stretch], nudge) for look, nudge in zip(looks, NUDGES, strict=True)]
        for stretch in stretches
    ]


def _nudged(runtime: NetworkRuntime, strip: Array, nudge: Nudge) -> Array:
    middle = (HEIGHT - 1) / 2
    move = np.array([[nudge.widening, 0, 0], [0, nudge.zoom, middle * (1 - nudge.zoom)]])
    return runtime.warped(strip, move, width=math.ceil(strip.shape[1] * nudge.widening / FRAME) * FRAME)


def _narrowed(probabilities: np.ndarray, frames: np.ndarray, nudge: Nudge) -> Readings:
    """The readings of a widened look at these frames, with each character in the frame that it came from."""
    widened = slice(round(frames[0] * nudge.widening), round((frames[-1] + 1) * nudge.widening))
    return {
        text: Reading(reading.probability, tuple(int(frame / nudge.widening) for frame in reading.frames))
        for text, reading in readings(probabilities[widened]).items()
    }
