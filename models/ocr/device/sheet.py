"""A batch's pages, one below the other in a single tensor, so that one `grid_sample` reaches any part of any page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pagemill.models.ocr.device.transfers import Device

MOST_OVERSAMPLING = 16


@dataclass(frozen=True)
class Window:
    """A picture on the device: a box of the sheet, at some scale. No pixel moves until it is sampled."""

    sheet: Tensor
    page: np.ndarray | Tensor  # as it was decoded
    shape: tuple[int, int]
    left: float
    top: float
    right: float
    bottom: float
    step: float = 1.0  # the sheet's pixels to one of its own

    def resized(self, scale: float) -> "Window":
        rows, columns = (max(1, round(side * scale)) for side in self.shape)
        return replace(self, shape=(rows, columns), step=self.step / scale)

    def __getitem__(self, box: tuple[slice, slice]) -> "Window":
        rows, columns = (range(side)[part] for side, part in zip(self.shape, box, strict=True))
        return replace(
            self,
            shape=(len(rows), len(columns)),
            left=self.left + columns.start * self.step,
            top=self.top + rows.start * self.step,
            right=self.left + columns.stop * self.step,
            bottom=self.top + rows.stop * self.step,
        )


class Placements(NamedTuple):
    """Where on the sheet some new pictures lie. Each field has a point (x, y) for each of them."""

    along: Tensor  # from one of its columns to the next
    down: Tensor
    origin: Tensor
    top_left: Tensor  # of the window that it is taken from
    bottom_right: Tensor

    @classmethod
    def of(cls, device: Device, windows: Sequence[Window], to_windows: Sequence[np.ndarray]) -> "Placements":
        """`to_windows` are the affine maps from each new picture to its window."""
        steps = np.array([window.step for window in windows])
        boxes = np.array([(window.left, window.top, window.right, window.bottom) for window in windows])
        along, down, origin = np.transpose(to_windows, (2, 0, 1)) * steps[:, None]
        top_left, bottom_right = np.hsplit(boxes, 2)
        return cls(*device.placed(np.array([along, down, origin + top_left, top_left, bottom_right], np.float32)))


def laid_out(device: Device, pages: Sequence[np.ndarray | Tensor]) -> list[Window]:
    heights, widths = zip(*(page.shape for page in pages), strict=True)
    # `grid_sample` takes pixels and places in one precision, and half would misplace them by whole lines.
    sheet = torch.zeros((sum(heights), max(widths)), dtype=torch.float32, device=device.name)
    windows = []
    top = 0
    for page, height, width in zip(pages, heights, widths, strict=True):
        sheet[top : top + height, :width] = page if isinstance(page, Tensor) else device.placed(page)
        windows.append(Window(sheet, page, (height, width), left=0, top=top, right=width, bottom=top + height))
        top += height
    return windows


def sampled(pixels: Tensor, points: Tensor, mode: str = "bilinear") -> Tensor:
    """A picture's values at `points` (..., columns, 2), which count from its corner. They are overwritten."""
    height, width = pixels.shape
    points[..., 0].mul_(2 / width)
    points[..., 1].mul_(2 / height)
    grid = points.sub_(1).flatten(end_dim=-3)
    values = functional.grid_sample(pixels[None, None], grid[None], mode, padding_mode="border", align_corners=False)
    return values.reshape(points.shape[:-1])


def middles(device: Device, count: int, oversample: int = 1) -> Tensor:
    """Where to sample a row of `count` pixels, at `oversample` even steps in each."""
    return (device.steps(count * oversample) + 0.5) / oversample
