"""Words as a reader hands them to layout, in no particular order."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Tokens(NamedTuple):
    """Columns, one row a word. Words with the same `run` were read as one line and follow each other.

    `sizes` are each word's length and its height, which is about the font size. `angles` are reading
    directions in degrees clockwise.
    """

    texts: list[str]
    boxes: np.ndarray
    sizes: np.ndarray
    angles: np.ndarray
    runs: np.ndarray
    confidence: np.ndarray
    marks: np.ndarray

    def where(self, keep: np.ndarray) -> "Tokens":
        if keep.all():
            return self
        texts = [self.texts[index] for index in np.flatnonzero(keep).tolist()]
        return Tokens(texts, *(column[keep] for column in self[1:]))

    def level_boxes(self, angle: float) -> np.ndarray:
        """Boxes in a frame where text at `angle` runs from left to right."""
        centres = levelled((self.boxes[:, :2] + self.boxes[:, 2:]) / 2, angle)
        return np.hstack([centres - self.sizes / 2, centres + self.sizes / 2])


NO_TOKENS = Tokens(
    [], np.empty((0, 4)), np.empty((0, 2)), np.empty(0), np.empty(0, int), np.empty(0), np.empty(0, np.uint8)
)


def joined(first: Tokens, second: Tokens) -> Tokens:
    second = second._replace(runs=second.runs + first.runs.max(initial=0) + 1)
    return Tokens(first.texts + second.texts, *map(np.concatenate, zip(first[1:], second[1:], strict=True)))


def levelled(points: np.ndarray, angle: float) -> np.ndarray:
    if angle == 0:
        return points
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return points @ np.array([[cos, -sin], [sin, cos]])


def level_sizes(boxes: np.ndarray, angle: float) -> np.ndarray:
    """The length and height of words at `angle`, from the upright boxes around them, which are larger."""
    cos, sin = abs(math.cos(math.radians(angle))), abs(math.sin(math.radians(angle)))
    return (boxes[:, 2:] - boxes[:, :2]) @ np.linalg.pinv([[cos, sin], [sin, cos]])


def transformed(boxes: np.ndarray, matrix: Sequence[float]) -> np.ndarray:
    """Upright boxes around `boxes` after an affine map, given in PDF's order (a, b, c, d, e, f)."""
    a, b, c, d, e, f = matrix
    corners = boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2) @ np.array([[a, b], [c, d]]) + (e, f)
    return np.hstack([corners.min(axis=1), corners.max(axis=1)])


def covered_shares(boxes: np.ndarray, covers: np.ndarray) -> np.ndarray:
    """For each box, the share of it that each cover overlaps."""
    low, high = np.maximum(boxes[:, None, :2], covers[:, :2]), np.minimum(boxes[:, None, 2:], covers[:, 2:])
    return (high - low).clip(0).prod(axis=2) / (boxes[:, 2:] - boxes[:, :2]).prod(axis=1).clip(1e-6)[:, None]
