"""CTC's best path through a strip, how sure each step of it is, and the words that are in doubt.

The probabilities stay where the recogniser left them, on a GPU if it ran on one, but for those of doubtful words.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from pagemill.models.ocr.alphabet import BLANK, CLASS_OF
from pagemill.models.ocr.ctc import Places
from pagemill.models.ocr.network_runtime import Frames, NetworkRuntime

SURE = 0.85
_SPACE = CLASS_OF[" "]


class BestPath(NamedTuple):
    """For each frame of a strip."""

    classes: np.ndarray
    confidence: np.ndarray
    struck: np.ndarray
    is_doubted: np.ndarray
    is_edge: np.ndarray  # a clear space, or the gap between two lines


def best_path(runtime: NetworkRuntime, frames: Frames, places: Places) -> BestPath:
    probabilities, classes, struck = frames
    before, here, after = runtime.placed(np.stack([places.before, np.arange(len(classes)), places.after]))
    likeliest = probabilities[here, classes]
    is_character = classes != BLANK
    # A character that is shared between two frames is in no doubt for that, and nor are the blanks beside it.
    shared = likeliest + probabilities[before, classes] + probabilities[after, classes]
    inside_run = (classes == classes[before]) & (classes == classes[after])
    other_characters = 1 - likeliest - probabilities[:, BLANK]
    is_doubted = inside_run & (likeliest < SURE)
    is_doubted |= is_character & ((shared < SURE) | (other_characters > 1 - SURE))
    confidence = runtime.arrays.where(is_character, runtime.arrays.minimum(shared, 1 - other_characters), likeliest)
    is_clear_space = (classes == _SPACE) & (confidence > SURE)

    on_host = runtime.fetched([classes, confidence, struck, is_doubted, is_clear_space])
    classes, confidence, struck, is_doubted, is_clear_space = on_host
    return BestPath(classes, confidence, struck, is_doubted, is_edge=is_clear_space | places.in_gap)


def stretches_with(is_marked: np.ndarray, is_edge: np.ndarray) -> list[slice]:
    """Those between two edges that have a marked frame."""
    edges = np.concatenate([[-1], np.flatnonzero(is_edge), [len(is_edge)]])
    indexes = np.unique(np.searchsorted(edges, np.flatnonzero(is_marked & ~is_edge)))
    return list(map(slice, (edges[indexes - 1] + 1).tolist(), edges[indexes].tolist()))


def frames_in(stretches: Sequence[slice]) -> np.ndarray:
    return np.concatenate([np.arange(stretch.start, stretch.stop) for stretch in stretches])


def probabilities_in(runtime: NetworkRuntime, frames: Frames, stretches: Sequence[slice]) -> list[np.ndarray]:
    if not stretches:
        return []
    (rows,) = runtime.fetched([frames.probabilities[runtime.placed(frames_in(stretches))]])
    edges = accumulate((stretch.stop - stretch.start for stretch in stretches), initial=0)
    return [rows[start:stop] for start, stop in pairwise(edges)]
