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
from pagemill.models.ocr.views import Array, turned, without_blanks

CELL_HEIGHT = 2
CELL_WIDTH = 4
CELLS_PER_STEP = 2  # each step of the network's output holds two cells, one above the other
FIGURES_PER_CELL = 4
TYPICAL_HEIGHT = 16
STRIDE = 16  # the network's input is a multiple of this each way

# Logits.
ON_SIDEWAYS_TEXT = 0.5
ON_CORE = -0.4
MAYBE_ON_CORE = -2.5

# In line heights.
OFFSET_JUMP = 0.12
CURVED_MISFIT = 0.06
END_TRIM = 0.1
KNOT_SPACING = 4

BRIDGE_CELLS = 5
SIZE_JUMP = 0.25  # in the log of the height
SIZE_JUMP_CELLS = 4  # on each side of the jump
LEAST_MASS = 0.4  # cells, each weighted by its probability
SQUARE_HEIGHT_PER_MASS = 400  # a larger line needs more cells


class Found(NamedTuple):
    lines: list[Line]
    sideways: np.ndarray  # points (N, 2) that lie on text at right angles to `lines`


class CellMaps(NamedTuple):
    """The network's four figures, for one picture (rows, columns) or for many (pictures, rows, columns)."""

    core: Array
    sideways: Array
    offset: Array
    log_height: Array


class Cells(NamedTuple):
    """The cells of one picture that lie on cores, with their figures, and those (N, 2) on sideways text."""

    rows: np.ndarray
    columns: np.ndarray
    core: np.ndarray
    offset: np.ndarray
    log_height: np.ndarray
    sideways: np.ndarray


def network_input(picture: np.ndarray) -> np.ndarray:
    """White becomes 0 and black 1."""
    return cv2.LUT(picture, np.linspace(1, 0, 256, dtype=np.float32))


def weighted_median(values: Sequence[float] | np.ndarray, weights: Sequence[float] | np.ndarray) -> float:
    order = np.argsort(values)
    cumulative = np.cumsum(np.asarray(weights)[order])
    middle = np.searchsorted(cumulative, cumulative[-1] / 2)
    return float(np.asarray(values)[order[middle]])


def main_angle(found: Sequence[Line]) -> float:
    """The direction in which most of the text runs."""
    if not found:
        return 0.0
    # Wrapped at -45 degrees, where no page's text runs, so that upside-down lines stay together.
    angles = [(line.angle + 45) % 360 - 45 for line in found]
    return weighted_median(angles, [line.length for line in found])


def find(network: Callable[[np.ndarray], np.ndarray], picture: np.ndarray, angle: float = 0) -> Found:
    """The lines that run at about `angle`, in the picture's own pixels."""
    level, to_picture = turned(picture, angle)
    height, width = level.shape
    padded = cv2.copyMakeBorder(level, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_REPLICATE)
    inked = without_blanks(padded, STRIDE)
    if not inked.pixels.size:
        return Found([], sideways=np.empty((0, 2)))
    maps = cell_maps(network(network_input(inked.pixels)))
    rows, columns = np.nonzero(core_cells(maps))
    core, offset, log_height = (figure[rows, columns] for figure in (maps.core, maps.offset, maps.log_height))
    # From the cells of what the network saw to those of the whole picture.
    row_of = inked.rows[::CELL_HEIGHT] // CELL_HEIGHT
    column_of = inked.columns[::CELL_WIDTH] // CELL_WIDTH
    sideways_rows, sideways_columns = np.nonzero(sideways_cells(maps))
    sideways = np.column_stack([row_of[sideways_rows], column_of[sideways_columns]])
    return fit(Cells(row_of[rows], column_of[columns], core, offset, log_height, sideways), to_picture)


def fit(cells: Cells, to_picture: np.ndarray) -> Found:
    lines = [line.moved(to_picture) for line in _lines(cells)]
    points = (cells.sideways[:, ::-1] + 0.5) * (CELL_WIDTH, CELL_HEIGHT)
    return Found(lines, sideways=points @ to_picture[:, :2].T + to_picture[:, 2])


def cell_maps(scores: Array) -> CellMaps:
    *pictures, rows, columns, _ = scores.shape
    by_cell = scores.reshape(*pictures, rows, columns, CELLS_PER_STEP, FIGURES_PER_CELL).swapaxes(-2, -3)
    shape = *pictures, rows * CELLS_PER_STEP, columns
    return CellMaps(*(by_cell[..., figure].reshape(shape) for figure in range(FIGURES_PER_CELL)))


def sideways_cells(maps: CellMaps) -> Array:
    return maps.sideways > ON_SIDEWAYS_TEXT


def core_cells(maps: CellMaps) -> Array:
    core, _, offset, log_height = maps
    # A short waver in a core would cut a word in two, so doubtful cells between sure ones count.
    far_from_core = ~_widened(core > ON_CORE)
    on_core = ~_widened(far_from_core) & (core > MAYBE_ON_CORE)
    # Where two lines' cores touch, the upper cell points up to its axis and the lower one down to its own.
    opens_next_line = on_core[..., :-1, :] & (offset[..., 1:, :] - offset[..., :-1, :] > OFFSET_JUMP)
    on_core[..., 1:, :] &= ~opens_next_line
    # Small print that runs up to a logo or a headline cannot be read at their mean height.
    reach = SIZE_JUMP_CELLS
    jumps = abs(log_height[..., 2 * reach :] - log_height[..., : -2 * reach]) > SIZE_JUMP
    on_core[..., reach:-reach] &= ~(jumps & on_core[..., 2 * reach :] & on_core[..., : -2 * reach])
    return on_core


def _widened(marks: Array) -> Array:
    """In place, by half a bridge to the left and to the right."""
    for _ in range(BRIDGE_CELLS // 2):
        pairs = marks[..., 1:] | marks[..., :-1]
        marks[..., 1:] = pairs
        marks[..., :-1] |= pairs
    return marks


def _lines(cells: Cells) -> list[Line]:
    """Fit an axis, by weighted least squares, to each connected group of core cells."""
    rows, columns, core, offset, log_height, _ = cells
    if not len(rows):
        return []
    on_core = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
    on_core[rows, columns] = 1
    _, labels, stats, _ = cv2.connectedComponentsWithStats(on_core, connectivity=4)
    line_of_cell = labels[rows, columns].astype(np.intp) - 1
    weight = 1 / (1 + np.exp(-core.astype(np.float64)))
    mass = np.bincount(line_of_cell, weight)

    def mean_by_line(values: np.ndarray) -> np.ndarray:
        return np.bincount(line_of_cell, weight * values) / mass

    heights = TYPICAL_HEIGHT * np.exp(mean_by_line(log_height))
    x = (columns + 0.5) * CELL_WIDTH
    y = (rows + 0.5) * CELL_HEIGHT + offset * heights[line_of_cell]
    centre_x = mean_by_line(x)
    centre_y = mean_by_line(y)
    x -= centre_x[line_of_cell]
    y -= centre_y[line_of_cell]
    variance = mean_by_line(x * x)
    covariance = mean_by_line(x * y)
    # A short line says little about its own slope, so it leans on the page's.
    page_slope = weighted_median(covariance / (variance + 1e-6), variance * mass + 1e-6)
    slopes = (covariance + page_slope * heights**2) / (variance + heights**2)
    residuals = y - slopes[line_of_cell] * x
    curved = np.sqrt(mean_by_line(residuals**2)) > CURVED_MISFIT * heights

    lefts = (stats[1:, cv2.CC_STAT_LEFT] * CELL_WIDTH).tolist()
    widths = (stats[1:, cv2.CC_STAT_WIDTH] * CELL_WIDTH).tolist()
    lines = []
    for index in np.flatnonzero(mass > np.maximum(LEAST_MASS, heights**2 / SQUARE_HEIGHT_PER_MASS)).tolist():
        height = float(heights[index])
        trim = min(END_TRIM * height, widths[index] / 2 - 0.5)
        start = lefts[index] + trim - centre_x[index]
        end = lefts[index] + widths[index] - trim - centre_x[index]
        knots = math.floor(widths[index] / height / KNOT_SPACING) + 1
        sag: tuple[float, ...] = ()
        if curved[index] and knots > 2:
            own = line_of_cell == index
            sag = _sag((x[own] - start) / (end - start), residuals[own], knots)
        line = Line(
            x0=float(centre_x[index] + start),
            y0=float(centre_y[index] + start * slopes[index]),
            x1=float(centre_x[index] + end),
            y1=float(centre_y[index] + end * slopes[index]),
            height=height,
            sag=sag,
        )
        lines.append(line)
    return lines


def _sag(positions: np.ndarray, residuals: np.ndarray, knots: int) -> tuple[float, ...]:
    """The mean residual of the cells nearest to each knot. `positions` go from 0 to 1 along the line."""
    nearest = (positions * (knots - 1)).round().clip(0, knots - 1).astype(int)
    totals = np.bincount(nearest, weights=residuals, minlength=knots)
    counts = np.bincount(nearest, minlength=knots)
    return tuple((totals / counts.clip(1)).tolist())
