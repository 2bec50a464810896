"""Find the lines of text in a picture.

For each cell of 2 by 4 pixels the network gives four figures: whether the cell lies on the core of an
upright line, whether it lies on sideways text, how far below it the line's axis runs (in line heights),
and the log of the line's height. Neighbouring core cells make a line.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from pagemill.models.ocr.strips import Line

CELL = (2, 4)
TYPICAL_HEIGHT = 16
STRIDE = 16  # the network's input is a multiple of this each way


class Found(NamedTuple):
    lines: list[Line]
    sideways: np.ndarray  # points (N, 2) that lie on text at right angles to `lines`


def network_input(picture: np.ndarray) -> np.ndarray:
    return cv2.LUT(picture, np.linspace(1, 0, 256, dtype=np.float32))


def weighted_median(values: Sequence[float] | np.ndarray, weights: Sequence[float] | np.ndarray) -> float:
    order = np.argsort(values)
    running = np.cumsum(np.asarray(weights)[order])
    return float(np.asarray(values)[order[np.searchsorted(running, running[-1] / 2)]])


def turned(picture: np.ndarray, angle: float) -> tuple[np.ndarray, np.ndarray]:
    """The picture turned so that text at `angle` runs level, and the map back to the picture."""
    if angle == 0:
        return picture, np.eye(2, 3)
    rows, columns = picture.shape
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)
    corners = np.array([[0, 0], [columns, 0], [0, rows], [columns, rows]]) @ turn[:, :2].T
    turn[:, 2] = -corners.min(axis=0)
    width, height = np.ptp(corners, axis=0).round().astype(int).tolist()
    between_centres = turn.copy()
    between_centres[:, 2] += turn[:, :2].sum(axis=1) / 2 - 0.5
    paper = float(np.median(picture[::8, ::8]))
    return cv2.warpAffine(picture, between_centres, (width, height), borderValue=paper), cv2.invertAffineTransform(turn)


def find(network: Callable[[np.ndarray], np.ndarray], picture: np.ndarray, angle: float = 0) -> Found:
    """The lines that run at about `angle`, in the picture's own pixels."""
    level, back = turned(picture, angle)
    below, beside = (-side % STRIDE for side in level.shape)
    scores = network(network_input(cv2.copyMakeBorder(level, 0, below, 0, beside, cv2.BORDER_REPLICATE)))
    rows, columns, _ = scores.shape
    core, sideways, offset, size = scores.reshape(rows, columns, 2, 4).transpose(3, 0, 2, 1).reshape(4, -1, columns)
    points = (np.argwhere(sideways > 0.5)[:, ::-1] + 0.5) * CELL[::-1]
    return Found([line.moved(back) for line in _lines(core, offset, size)], points @ back[:, :2].T + back[:, 2])


def _lines(core: np.ndarray, offset: np.ndarray, size: np.ndarray) -> list[Line]:
    # A short waver in a core would cut a word in two, so doubtful cells between sure ones count.
    bridged = cv2.morphologyEx((core > -0.4).view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, 5), np.uint8))
    on_core = (bridged > 0) & (core > -2.5)
    # Where two lines' cores touch, the upper cell points up to its axis and the lower one down to its own.
    on_core[1:] &= ~(on_core[:-1] & (offset[1:] - offset[:-1] > 0.12))
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(on_core.view(np.uint8), connectivity=4)
    if count == 1:
        return []
    rows, columns = np.nonzero(on_core)
    owner = labels[rows, columns].astype(np.intp) - 1
    weight = 1 / (1 + np.exp(-core[rows, columns].astype(np.float64)))
    mass = np.bincount(owner, weight)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(owner, weight * values) / mass

    height = TYPICAL_HEIGHT * np.exp(mean(size[rows, columns]))
    x = (columns + 0.5) * CELL[1]
    y = (rows + 0.5) * CELL[0] + offset[rows, columns] * height[owner]
    centre_x, centre_y = mean(x), mean(y)
    x, y = x - centre_x[owner], y - centre_y[owner]
    spread, rise = mean(x * x), mean(x * y)
    # A short line says little about its own slope, so it leans on the page's.
    skew = weighted_median(rise / (spread + 1e-6), spread * mass + 1e-6)
    slope = (rise + skew * height**2) / (spread + height**2)
    misfit = y - slope[owner] * x
    curved = np.sqrt(mean(misfit**2)) > 0.06 * height

    lines = []
    for index in np.flatnonzero(mass > np.maximum(1.2, height**2 / 180)).tolist():
        left, _, width, _, _ = (boxes[index + 1] * CELL[1]).tolist()
        tall, trim = float(height[index]), min(0.1 * float(height[index]), width / 2 - 0.5)
        start, end = left + trim - centre_x[index], left + width - trim - centre_x[index]
        knots = math.floor(width / tall / 4) + 1
        sag: tuple[float, ...] = ()
        if curved[index] and knots > 2:
            own = owner == index
            nearest = ((x[own] - start) / (end - start) * (knots - 1)).round().clip(0, knots - 1).astype(int)
            sag = tuple((np.bincount(nearest, misfit[own], knots) / np.bincount(nearest, None, knots).clip(1)).tolist())
        ends = [(float(centre_x[index] + at), float(centre_y[index] + at * slope[index])) for at in (start, end)]
        lines.append(Line(*ends[0], *ends[1], tall, sag))
    return lines
