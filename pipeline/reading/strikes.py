"""Which words of a text layer are struck out."""

import numpy as np
import pymupdf

from pagemill.pipeline.layout.tokens import Tokens, covered_shares

TALLEST_STRIKE = 16.0  # points
TALLEST_STROKE_BOX = 70.0  # the text page pads a slanted stroke's box, to allow for pointed corners


def struck(tokens: Tokens, angle: float, strokes: np.ndarray) -> np.ndarray:
    """Words with a line through their small letters. A rule that runs on well past the words strikes nothing."""
    left, top, right, bottom = tokens.level_boxes(angle).T
    size = bottom - top
    found = np.zeros(len(size), bool)
    low, high = top + 0.35 * size, top + 0.66 * size
    heights = (strokes[:, 1] + strokes[:, 3]) / 2
    ordered = np.sort(heights)
    if not (np.searchsorted(ordered, high) > np.searchsorted(ordered, low)).any():
        return found
    for y, (start, _, end, _) in zip(heights.tolist(), strokes.tolist(), strict=True):
        crossed = (low < y) & (y < high) & (np.minimum(right, end) - np.maximum(left, start) > 0.3 * (right - left))
        if crossed.any() and (right - left)[crossed].sum() > 0.45 * (end - start):
            found |= crossed
    return found


def crossed_out(page: pymupdf.Page, tokens: Tokens, shapes: np.ndarray) -> np.ndarray:
    """Words under a thick, slanted or wavy stroke that fits them. A ring is taller, and a signature fits no word."""
    found = np.zeros(len(tokens.texts), bool)
    centres = (shapes[:, :2] + shapes[:, 2:])[shapes[:, 3] - shapes[:, 1] < TALLEST_STROKE_BOX] / 2
    if not covered_shares(np.hstack([centres - 2, centres + 2]), tokens.boxes).any():
        return found
    strokes = np.array([path["rect"] for path in page.get_cdrawings() if path["type"] == "s"]).reshape(-1, 4)
    left, top, right, bottom = tokens.boxes.T
    size, width = bottom - top, right - left
    sides = strokes[:, 2:] - strokes[:, :2]
    for start, high, end, low in strokes[(sides[:, 1] < TALLEST_STRIKE) & (sides[:, 0] > sides[:, 1])].tolist():
        middle = (high + low) / 2
        crossed = (top + 0.3 * size < middle) & (middle < top + 0.7 * size) & (low - high < 1.05 * size)
        crossed &= np.minimum(right, end) - np.maximum(left, start) > 0.8 * width
        if width[crossed].sum() > 0.6 * (end - start):
            found |= crossed
    return found
