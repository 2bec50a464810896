"""A picture at another scale or angle, or without its blank parts."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np

LARGEST_ZOOM = 2.0
PAPER_SAMPLING = 8  # pixels between those that tell the grey of the paper
# Grey levels by which a square of blank paper varies, at half size.
FINEST_GRAIN = 4
COARSEST_GRAIN = 16
CALM_SHARE = 0.1  # of the squares: any page has so many that are blank
_BORDER = np.ones((3, 5), np.uint8)  # squares: with only one at each side, the finder draws lines out past their ink

Array = Any  # numpy's or torch's: code that takes one uses only what they have in common


class View(NamedTuple):
    pixels: np.ndarray
    to_picture: np.ndarray  # the affine map back


class Inked(NamedTuple):
    pixels: np.ndarray
    rows: np.ndarray  # of the picture, that these are
    columns: np.ndarray


class Turn(NamedTuple):
    to_view: np.ndarray
    rows: int
    columns: int

    @property
    def to_picture(self) -> np.ndarray:
        return cv2.invertAffineTransform(self.to_view)


def scale_for(picture: Array, pixel_count: int) -> float:
    """The scale at which the picture has that many pixels, unless that would enlarge it to no purpose."""
    return min(LARGEST_ZOOM, math.sqrt(pixel_count / math.prod(picture.shape)))


def resized(picture: np.ndarray, scale: float) -> np.ndarray:
    """Halving and then interpolating is much faster than averaging at an odd scale, and as good."""
    while scale <= 0.5 and min(picture.shape) > 3:
        rows, columns = picture.shape
        even = picture[: rows - rows % 2, : columns - columns % 2]
        picture = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        scale *= 2
    if min(picture.shape) * scale < 1:
        return picture
    return cv2.resize(picture, None, fx=scale, fy=scale)


def turned(picture: np.ndarray, angle: float) -> View:
    """The picture turned so that text at `angle` runs level."""
    if angle == 0:
        return View(picture, np.eye(2, 3))
    turn = turning(picture.shape, angle)
    paper = float(np.median(picture[::PAPER_SAMPLING, ::PAPER_SAMPLING]))
    pixels = cv2.warpAffine(picture, between_pixel_centres(turn.to_view), (turn.columns, turn.rows), borderValue=paper)
    return View(pixels, turn.to_picture)


def turning(shape: tuple[int, ...], angle: float) -> Turn:
    rows, columns = shape
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)
    corners = np.array([[0, 0], [columns, 0], [0, rows], [columns, rows]]) @ turn[:, :2].T
    turn[:, 2] = -corners.min(axis=0)
    width, height = np.ptp(corners, axis=0).round().astype(int).tolist()
    return Turn(turn, rows=height, columns=width)


def without_blanks(picture: np.ndarray, side: int) -> Inked:
    """Leave out margins and other blank bands, but for a border around the ink. Squares of `side` must tile it."""
    rows, columns = picture.shape
    smooth = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    bands = smooth.reshape(rows // side, side // 2, columns // side, side // 2)
    spread = bands.max(axis=1).max(axis=2) - bands.min(axis=1).min(axis=2)
    calm_spread = np.quantile(spread, CALM_SHARE)
    grain = min(FINEST_GRAIN + 2 * calm_spread, COARSEST_GRAIN)
    is_near_ink = cv2.dilate(spread, _BORDER) > grain
    has_row = is_near_ink.any(axis=1).repeat(side)
    has_column = is_near_ink.any(axis=0)
    squares = picture[has_row].reshape(-1, columns // side, side).compress(has_column, axis=1)
    pixels = squares.reshape(len(squares), has_column.sum() * side)
    return Inked(pixels, np.flatnonzero(has_row), np.flatnonzero(has_column.repeat(side)))


def between_pixel_centres(matrix: np.ndarray) -> np.ndarray:
    """The same affine map for OpenCV, which counts from the centres of pixels where we count from their corners."""
    shifted = matrix.copy()
    shifted[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5
    return shifted
