"""What the line finder should give for a training patch, as layers of pixels and then as cells."""

import cv2
import numpy as np

from pagemill.models.ocr.lines import CELL_HEIGHT, CELL_WIDTH, END_TRIM, TYPICAL_HEIGHT

SIDE = 256
LAYERS = 6
# The four figures that `lines.py` describes; where the last two are known; and where a mistake costs more.
CORE, SIDEWAYS, OFFSET, SIZE, KNOWN, EASILY_MISSED = range(LAYERS)
# In line heights.
SHORT_LINE = 2.5
LINE_END = 0.4


def blank_truth() -> np.ndarray:
    return np.zeros((LAYERS, SIDE, SIDE), np.float32)


def _between(start: float, stop: float) -> slice:
    return slice(max(0, round(start)), max(0, round(stop)))


def add_line(truth: np.ndarray, axis: np.ndarray, height: float) -> None:
    """`axis` has points (x, y) from the line's first ink to its last."""
    x, y = axis.T
    # A lone "1" or "-" is thinner than a cell, so every core reaches a little past its ink.
    columns = _between(x[0] - END_TRIM * height, x[-1] + END_TRIM * height)
    rows = _between(y.min() - height / 2, y.max() + height / 2)
    centres = np.arange(SIDE) + 0.5
    offsets = np.interp(centres[columns], x, y) - centres[rows, None]
    near = np.abs(offsets) < 0.3 * height
    window = truth[:, rows, columns]
    window[CORE, near] = (max(0.17 * height, 1.7) + 0.5 - np.abs(offsets[near])).clip(0, 1)
    window[OFFSET, near] = offsets[near] / height
    window[SIZE, near] = np.log(height / TYPICAL_HEIGHT)
    window[KNOWN, near] = 1
    for part in [axis] if x[-1] - x[0] < SHORT_LINE * height else [axis[:1], axis[-1:]]:
        emphasise(truth, part, height)


def emphasise(truth: np.ndarray, axis: np.ndarray, height: float) -> None:
    """A page number, a line's last point and a speck have so few cells that the loss would hardly notice them."""
    left, top = axis.min(axis=0) - LINE_END * height
    right, bottom = axis.max(axis=0) + LINE_END * height
    truth[EASILY_MISSED, _between(top, bottom), _between(left, right)] = 1


def as_cells(truth: np.ndarray) -> np.ndarray:
    grid = SIDE // CELL_WIDTH, SIDE // CELL_HEIGHT
    cells: np.ndarray = np.dstack([cv2.resize(layer, grid, interpolation=cv2.INTER_AREA) for layer in truth])
    cells[..., [OFFSET, SIZE]] /= np.maximum(cells[..., [KNOWN]], 1e-3)
    return cells
