"""Cut the lines of many pages straight into one strip, as `strips.cut` and `strips.join` do a line at a time."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pagemill.models.ocr import strips
from pagemill.models.ocr.device.sheet import MOST_OVERSAMPLING, Placements, Window, middles, sampled
from pagemill.models.ocr.device.transfers import Device
from pagemill.models.ocr.network_runtime import Crop
from pagemill.models.ocr.strips import FRAME, GAP, HEIGHT, Line

GREY_LEVELS = 256


class _Piece(NamedTuple):
    """A crop, and the columns that it takes in the strip."""

    window: Window
    line: Line
    left: int
    width: int

    @property
    def oversample(self) -> int:
        return min(strips.oversampling(self.line), MOST_OVERSAMPLING)


def strip_of(device: Device, crops: Sequence[Crop[Window]]) -> tuple[Tensor, list[slice]]:
    spans = strips.spans_of([strips.width_of(crop.line) for crop in crops])
    pieces = [
        _Piece(window, line, left=span.start * FRAME, width=(span.stop - span.start) * FRAME)
        for (window, line), span in zip(crops, spans, strict=True)
    ]
    pieces.sort(key=lambda piece: piece.oversample)
    alike = groupby(pieces, key=lambda piece: piece.oversample)
    grey = torch.cat([_side_by_side(device, list(group), oversample) for oversample, group in alike], dim=1)

    piece_of_column, column_in_piece = _columns(device, [piece.width for piece in pieces])
    lefts = device.placed(np.array([piece.left for piece in pieces]))
    strip = grey.new_zeros((HEIGHT, spans[-1].stop * FRAME + GAP))
    strip[:, lefts[piece_of_column] + column_in_piece] = _ink(device, grey, piece_of_column, len(pieces))
    return strip, spans


def warped(device: Device, strip: Tensor, move: np.ndarray, width: int) -> Tensor:
    """`move` counts from the centres of pixels, as OpenCV does."""
    along, down, origin = device.placed(cv2.invertAffineTransform(move).T.astype(np.float32))
    columns = device.steps(width)[:, None]
    rows = device.steps(HEIGHT)[:, None, None]
    return sampled(strip, (origin + 0.5 + columns * along) + rows * down, mode="bicubic")


def _side_by_side(device: Device, pieces: list[_Piece], oversample: int) -> Tensor:
    """The pieces' grey pixels, with no gaps between them."""
    piece_of_column, column_in_piece = _columns(device, [piece.width * oversample for piece in pieces])
    to_pages = [piece.line.crop_to_page() for piece in pieces]
    placements = Placements.of(device, [piece.window for piece in pieces], to_pages)
    along, down, origin, top_left, bottom_right = torch.stack(placements)[:, piece_of_column]
    columns = (column_in_piece[:, None] + 0.5) / oversample
    sag = device.placed(np.concatenate([_sag(piece, oversample) for piece in pieces]))[:, None]
    tops = origin + columns * along + sag * down
    points = torch.addcmul(tops, middles(device, HEIGHT, oversample)[:, None, None], down)
    grey = sampled(pieces[0].window.sheet, points.clamp_(top_left + 0.5, bottom_right - 0.5))
    return functional.avg_pool2d(grey[None], oversample)[0].round()


def _sag(piece: _Piece, oversample: int) -> np.ndarray:
    if not piece.line.sag:
        return np.zeros(piece.width * oversample, np.float32)
    drops = strips.sag_of_columns(piece.line, np.arange(piece.width * oversample), HEIGHT * oversample)
    return (drops / oversample).astype(np.float32)


def _columns(device: Device, widths: list[int]) -> tuple[Tensor, Tensor]:
    """For each column of pictures that lie side by side: which of them it is in, and how far into that one."""
    total = sum(widths)
    counts = device.placed(np.array(widths))
    owners = torch.repeat_interleave(counts, output_size=total)  # told the size, it need not wait for the device
    starts = counts.cumsum(dim=0) - counts
    return owners, device.steps(total) - starts[owners]


def _ink(device: Device, grey: Tensor, piece_of_column: Tensor, piece_count: int) -> Tensor:
    """`strips.ink` for every piece at once, from a histogram of each."""
    rows, columns = strips.INK_SAMPLE
    bins = (piece_of_column[columns] * GREY_LEVELS + grey[rows, columns].long()).flatten()
    counts = grey.new_zeros(piece_count * GREY_LEVELS).index_add_(0, bins, grey.new_ones(len(bins)))
    counts = counts.reshape(piece_count, GREY_LEVELS)
    totals = counts.sum(dim=1, keepdim=True)
    levels = device.steps(GREY_LEVELS)
    paper = (counts.cumsum(dim=1) <= totals // 2).sum(dim=1, keepdim=True)
    mean = (counts * levels).sum(dim=1, keepdim=True) / totals
    variance = (counts * (levels - mean) ** 2).sum(dim=1, keepdim=True) / totals
    ink_of_level = strips.ink_of(levels, paper, mean, variance.sqrt())
    return ink_of_level[piece_of_column, grey.long()]
