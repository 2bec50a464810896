"""Geometry on arrays of boxes. Each row is (left, top, right, bottom), and y grows downwards."""

import math
from collections.abc import Sequence

import numpy as np

LEFT, TOP, RIGHT, BOTTOM = range(4)
TOP_LEFT = slice(0, 2)
BOTTOM_RIGHT = slice(2, 4)
NO_BOXES = np.empty((0, 4))

_CORNERS = [LEFT, TOP, RIGHT, TOP, RIGHT, BOTTOM, LEFT, BOTTOM]
_EDGES = [
    [LEFT, TOP, RIGHT, TOP],
    [LEFT, BOTTOM, RIGHT, BOTTOM],
    [LEFT, TOP, LEFT, BOTTOM],
    [RIGHT, TOP, RIGHT, BOTTOM],
]


def as_boxes(rows: Sequence[Sequence[float]]) -> np.ndarray:
    """Four columns wide even if there are no rows."""
    return np.array(rows, float).reshape(-1, 4)


def widths(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, RIGHT] - boxes[:, LEFT]


def heights(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, BOTTOM] - boxes[:, TOP]


def centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, TOP_LEFT] + boxes[:, BOTTOM_RIGHT]) / 2


def edges(boxes: np.ndarray) -> np.ndarray:
    """The four sides of each box, as boxes with no thickness."""
    return boxes[:, _EDGES].reshape(-1, 4)


def transformed(boxes: np.ndarray, matrix: Sequence[float]) -> np.ndarray:
    """Upright boxes around `boxes` after an affine map, given in PDF's order (a, b, c, d, e, f)."""
    a, b, c, d, e, f = matrix
    corners = boxes[:, _CORNERS].reshape(-1, 4, 2)
    moved = corners @ np.array([[a, b], [c, d]]) + (e, f)
    return np.hstack([moved.min(axis=1), moved.max(axis=1)])


def cos_and_sin(degrees: float) -> tuple[float, float]:
    radians = math.radians(degrees)
    return math.cos(radians), math.sin(radians)


def level_points(points: np.ndarray, angle: float) -> np.ndarray:
    """The points in the level frame: the one in which text at `angle` runs from left to right."""
    if angle == 0:
        return points
    cos, sin = cos_and_sin(angle)
    return points @ np.array([[cos, -sin], [sin, cos]])


def level_boxes(boxes: np.ndarray, angle: float) -> np.ndarray:
    if angle == 0:
        return boxes
    cos, sin = cos_and_sin(angle)
    return transformed(boxes, (cos, -sin, sin, cos, 0, 0))


def covered_shares(boxes: np.ndarray, covers: np.ndarray) -> np.ndarray:
    """A row for each box and a column for each cover: the share of the box that the cover overlaps."""
    left, top, right, bottom = boxes.T[:, :, None]
    shared_width = np.minimum(right, covers[:, RIGHT]) - np.maximum(left, covers[:, LEFT])
    shared_height = np.minimum(bottom, covers[:, BOTTOM]) - np.maximum(top, covers[:, TOP])
    areas = np.maximum((right - left) * (bottom - top), 1e-6)
    return np.maximum(shared_width, 0) * np.maximum(shared_height, 0) / areas
