"""Settle doubtful words, if need be by reading them again, a little larger and a little smaller.

On worn print the recogniser's mistakes change when a word moves by a pixel, and the right reading stays.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pagemill.models.ocr import spelling
from pagemill.models.ocr.beam_search import readings
from pagemill.models.ocr.best_path import BestPath, probabilities_in
from pagemill.models.ocr.network_runtime import Frames, NetworkRuntime
from pagemill.models.ocr.strips import FRAME, HEIGHT
from pagemill.models.ocr.views import Array

CONTEXT = 10  # frames that are shown on each side of a word
# Between these confidences, a word is worth another look.
ILLEGIBLE = 0.08
SETTLED = 0.95


class Nudge(NamedTuple):
    zoom: float  # of the height alone, so that every frame stays where it is
    right: float  # pixels
    down: float


NUDGES = (Nudge(zoom=1.08, right=1, down=0.5), Nudge(zoom=0.92, right=-1, down=-0.5))


def reconsider(runtime: NetworkRuntime, strip: Array, frames: Frames, path: BestPath) -> None:
    """Rewrite, in place, the classes and the confidence of the path's doubted stretches."""
    classes, confidence, _, doubted = path
    unsettled = []
    first_looks = []
    for stretch, probabilities in zip(doubted, probabilities_in(runtime, frames, doubted), strict=True):
        first = readings(probabilities)
        spelling.settle([first], classes[stretch], confidence[stretch])
        if ILLEGIBLE < confidence[stretch.start] < SETTLED:
            unsettled.append(stretch)
            first_looks.append(first)
    for stretch, first, others in zip(unsettled, first_looks, _look_again(runtime, strip, unsettled), strict=True):
        spelling.settle([first, *map(readings, others)], classes[stretch], confidence[stretch])


def _look_again(runtime: NetworkRuntime, strip: Array, stretches: Sequence[slice]) -> list[list[np.ndarray]]:
    """For each stretch of the strip's frames, its probabilities after each nudge."""
    if not stretches:
        return []
    is_shown = np.zeros(strip.shape[1] // FRAME, bool)
    for stretch in stretches:
        is_shown[max(0, stretch.start - CONTEXT) : stretch.stop + CONTEXT] = True
    excerpt = strip[:, runtime.placed(np.flatnonzero(is_shown.repeat(FRAME)))]
    frame_in_excerpt = is_shown.cumsum() - 1
    looks = runtime.fetched([runtime.recognise(_nudged(runtime, excerpt, nudge)).probabilities for nudge in NUDGES])
    return [[look[frame_in_excerpt[stretch]] for look in looks] for stretch in stretches]


def _nudged(runtime: NetworkRuntime, strip: Array, nudge: Nudge) -> Array:
    middle = (HEIGHT - 1) / 2
    move = np.array([[1, 0, nudge.right], [0, nudge.zoom, middle * (1 - nudge.zoom) + nudge.down]])
    return runtime.warped(strip, move, strip.shape[1])
