"""Run the line finder on the views of many pages at once, and bring back only the cells that it marks."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pagemill.models.ocr import lines
from pagemill.models.ocr.device.sheet import MOST_OVERSAMPLING, Placements, Window, middles, sampled
from pagemill.models.ocr.device.transfers import Device
from pagemill.models.ocr.network_runtime import Look
from pagemill.models.ocr.views import PAPER_SAMPLING, turning

SIDE_STEP = 4 * lines.STRIDE  # views are padded to few shapes, so that pages of about one size go together
MOST_SAMPLES = 24_000_000  # in one call of the finder: 17 A4 pages
LARGEST_VIEW = 4 * MOST_SAMPLES  # only a very long and thin picture has so many, by being padded or turned
WHITE = 255


class _Canvas(NamedTuple):
    rows: int
    columns: int
    oversample: int

    @property
    def samples(self) -> int:
        return self.rows * self.columns * self.oversample**2


class _View(NamedTuple):
    number: int
    window: Window
    to_window: np.ndarray


def find(device: Device, finder: Callable[[Tensor], Tensor], looks: Sequence[Look[Window]]) -> list[lines.Found]:
    alike = defaultdict(list)
    for number, (window, angle) in enumerate(looks):
        turn = turning(window.shape, angle)
        canvas = _Canvas(_padded(turn.rows), _padded(turn.columns), _oversampling(window))
        if canvas.samples > LARGEST_VIEW:
            raise ValueError("The picture is too long and thin to be read on a GPU.")
        alike[canvas].append(_View(number, window, turn.to_picture))
    found = {}
    for canvas, waiting in alike.items():
        most_views = max(1, MOST_SAMPLES // canvas.samples)
        for first in range(0, len(waiting), most_views):
            views = waiting[first : first + most_views]
            scores = finder(_network_input(device, views, canvas))
            for view, cells in zip(views, _marked_cells(device, scores), strict=True):
                found[view.number] = lines.fit(cells, view.to_window)
    return [found[number] for number in range(len(looks))]


def _padded(side: int) -> int:
    return SIDE_STEP * math.ceil(side / SIDE_STEP)


def _oversampling(window: Window) -> int:
    """Twice as much for each time that `views.resized` would halve the page."""
    halvings = max(0, math.floor(math.log2(window.step)))
    return min(2**halvings, MOST_OVERSAMPLING)


def _network_input(device: Device, views: list[_View], canvas: _Canvas) -> Tensor:
    """Each view resized, turned, and padded with the grey of its paper."""
    placements = Placements.of(device, [view.window for view in views], [view.to_window for view in views])
    along, down, origin, top_left, bottom_right = (field[:, None, None] for field in placements)
    columns = middles(device, canvas.columns, canvas.oversample)[:, None]
    rows = middles(device, canvas.rows, canvas.oversample)[:, None, None]
    points = (origin + columns * along) + rows * down
    is_on_page = ((points >= top_left) & (points <= bottom_right)).all(dim=-1)
    grey = sampled(views[0].window.sheet, points.clamp_(top_left + 0.5, bottom_right - 0.5))

    sparse = slice(None, None, PAPER_SAMPLING * canvas.oversample)
    on_page = grey[:, sparse, sparse].where(is_on_page[:, sparse, sparse], math.nan)
    paper = on_page.flatten(1).nanmedian(dim=1).values.nan_to_num(WHITE)
    grey = grey.where(is_on_page, paper[:, None, None])
    return (1 - functional.avg_pool2d(grey[:, None], canvas.oversample) / WHITE).to(device.precision)


def _marked_cells(device: Device, scores: Tensor) -> list[lines.Cells]:
    maps = lines.cell_maps(scores)
    marks = torch.stack([lines.core_cells(maps), lines.sideways_cells(maps)], dim=1)
    view, _, row, column = marks.nonzero().unbind(dim=1)
    counts, places, figures = device.fetched(
        [
            marks.sum(dim=(2, 3)),
            torch.stack([row, column]).int(),
            torch.stack([figure[view, row, column] for figure in (maps.core, maps.offset, maps.log_height)]),
        ]
    )
    cells = []
    first = 0
    for core_count, sideways_count in counts.tolist():
        on_core = slice(first, first + core_count)
        sideways = slice(on_core.stop, on_core.stop + sideways_count)
        rows, columns = places[:, on_core]
        core, offset, log_height = figures[:, on_core].astype(np.float32)
        cells.append(lines.Cells(rows, columns, core, offset, log_height, sideways=places[:, sideways].T))
        first = sideways.stop
    return cells
