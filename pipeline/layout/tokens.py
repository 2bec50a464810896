"""Words as a reader hands them to layout, in no particular order."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from pagemill.pipeline.layout.boxes import BOTTOM_RIGHT, NO_BOXES, TOP_LEFT, centres, cos_and_sin, level_points
from pagemill.pipeline.types.page import Mark

LENGTH, HEIGHT = range(2)  # the columns of `Tokens.sizes`
OVERLAY = Mark.WATERMARK | Mark.STAMP  # words that lie over the page's own text


class Tokens(NamedTuple):
    """Columns, one row a word. Words with the same `run` were read as one line and follow each other.

    `sizes` are each word's length and its height, which is about the font size. `angles` are reading
    directions in degrees clockwise.
    """

    texts: list[str]
    boxes: np.ndarray
    sizes: np.ndarray
    angles: np.ndarray
    runs: np.ndarray
    confidence: np.ndarray
    marks: np.ndarray

    @property
    def font_sizes(self) -> np.ndarray:
        return self.sizes[:, HEIGHT]

    def marked(self, mark: Mark) -> np.ndarray:
        return (self.marks & mark.value) != 0

    def where(self, keep: np.ndarray) -> "Tokens":
        if keep.all():
            return self
        return Tokens(
            texts=list(compress(self.texts, keep.tolist())),
            boxes=self.boxes[keep],
            sizes=self.sizes[keep],
            angles=self.angles[keep],
            runs=self.runs[keep],
            confidence=self.confidence[keep],
            marks=self.marks[keep],
        )

    def level_boxes(self, angle: float) -> np.ndarray:
        """Boxes in a frame where text at `angle` runs from left to right."""
        middles = level_points(centres(self.boxes), angle)
        half_sizes = self.sizes / 2
        return np.concatenate([middles - half_sizes, middles + half_sizes], axis=1)


NO_TOKENS = Tokens(
    texts=[],
    boxes=NO_BOXES,
    sizes=np.empty((0, 2)),
    angles=np.empty(0),
    runs=np.empty(0, int),
    confidence=np.empty(0),
    marks=np.empty(0, np.uint8),
)


def concatenated(first: Tokens, second: Tokens) -> Tokens:
    next_run = first.runs.max(initial=0) + 1
    return Tokens(
        texts=first.texts + second.texts,
        boxes=np.concatenate([first.boxes, second.boxes]),
        sizes=np.concatenate([first.sizes, second.sizes]),
        angles=np.concatenate([first.angles, second.angles]),
        runs=np.concatenate([first.runs, second.runs + next_run]),
        confidence=np.concatenate([first.confidence, second.confidence]),
        marks=np.concatenate([first.marks, second.marks]),
    )


def level_sizes(boxes: np.ndarray, angle: float) -> np.ndarray:
    """The length and height of words at `angle`, from the upright boxes around them, which are larger."""
    cos, sin = map(abs, cos_and_sin(angle))
    return (boxes[:, BOTTOM_RIGHT] - boxes[:, TOP_LEFT]) @ np.linalg.pinv([[cos, sin], [sin, cos]])
