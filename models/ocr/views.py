"""A picture at another scale or angle."""

import math
from typing import NamedTuple

import cv2
import numpy as np

LARGEST_ZOOM = 2.0


class View(NamedTuple):
    pixels: np.ndarray
    to_picture: np.ndarray  # the affine map back


def scale_for(picture: np.ndarray, pixel_count: int) -> float:
    """The scale at which the picture has that many pixels, unless that would enlarge it to no purpose."""
    return min(LARGEST_ZOOM, math.sqrt(pixel_count / picture.size))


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
    rows, columns = picture.shape
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)
    corners = np.array([[0, 0], [columns, 0], [0, rows], [columns, rows]]) @ turn[:, :2].T
    turn[:, 2] = -corners.min(axis=0)
    width, height = np.ptp(corners, axis=0).round().astype(int).tolist()
    paper = float(np.median(picture[::8, ::8]))
    pixels = cv2.warpAffine(picture, between_pixel_centres(turn), (width, height), borderValue=paper)
    return View(pixels, cv2.invertAffineTransform(turn))


def between_pixel_centres(matrix: np.ndarray) -> np.ndarray:
    """The same affine map for OpenCV, which counts from the centres of pixels where we count from their corners."""
    shifted = matrix.copy()
    shifted[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5
    return shifted
