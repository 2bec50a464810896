"""Measure a scan's ink: its contrast, its ruled lines, and how much of it no line of text explains."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from pagemill.models.ocr import lines
from pagemill.models.ocr.fast import resized
from pagemill.models.ocr.strips import Line
from pagemill.pipeline.layout.tokens import levelled

PIXELS = 500_000
SHORTEST_RULE = 25  # pixels of this view, about 9 mm


class Ink:
    def __init__(self, picture: np.ndarray, angle: float) -> None:
        scale = min(1.0, math.sqrt(PIXELS / picture.size))
        view, back = lines.turned(resized(picture, scale), angle)
        self._to_picture, self._angle, self._scale = back / scale, angle, scale
        # Strokes are what is darker than the paper just around it; shadows and black borders are not.
        darkness = cv2.morphologyEx(view, cv2.MORPH_BLACKHAT, np.ones((7, 7), np.uint8))
        strokes = (darkness > 48).view(np.uint8)
        self.contrast = float(np.median(darkness[strokes > 0])) if strokes.any() else 0.0
        self._rules = [
            cv2.morphologyEx(strokes, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
            for shape in ((1, SHORTEST_RULE), (SHORTEST_RULE, 1))
        ]
        self._strokes = cv2.subtract(strokes, cv2.dilate(cv2.bitwise_or(*self._rules), np.ones((3, 3), np.uint8)))

    def unread(self, found: Sequence[Line]) -> float:
        """The share of the page that is strokes outside these lines."""
        return cv2.countNonZero(self._outside(self._strokes, found, 0.6)) / self._strokes.size

    def rules(self, found: Sequence[Line]) -> np.ndarray:
        """Boxes of ruled lines, in the picture's pixels and in the frame where its text is level."""
        boxes = []
        for mask in self._rules:
            outlines, _ = cv2.findContours(self._outside(mask, found, 0.36), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
            for left, top, width, height in map(cv2.boundingRect, outlines):
                if max(width, height) >= SHORTEST_RULE > 4 * min(width, height):
                    boxes.append((left, top, left + width, top + height))
        origin = levelled(self._to_picture[:, 2], self._angle)
        return np.array(boxes, float).reshape(-1, 4) / self._scale + np.tile(origin, 2)

    def _outside(self, mask: np.ndarray, found: Sequence[Line], reach: float) -> np.ndarray:
        rest, to_view = mask.copy(), cv2.invertAffineTransform(self._to_picture)
        for line in found:
            cv2.fillConvexPoly(rest, line.moved(to_view).corners(reach).round().astype(np.int32), 0)
        return rest
