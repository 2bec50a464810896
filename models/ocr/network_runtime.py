"""What it takes to run the fast tier's two networks. ONNX Runtime and torch each do it."""

from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

WEIGHTS = Path(__file__).with_name("weights")
# The recogniser's scores for a frame: CTC's blank and the alphabet, and last "struck out".
CLASS_SCORES = slice(-1)
STRUCK_SCORE = -1


class Frames(NamedTuple):
    """For each step along a strip: each class's probability, the likeliest class, and whether it is struck out."""

    probabilities: np.ndarray
    classes: np.ndarray
    struck: np.ndarray


class NetworkRuntime(Protocol):
    strip_width: int  # pixels of line that it does best to take at once
    batches_pages: bool  # whether it gains from having the lines of several pages together

    def find(self, pixels: np.ndarray) -> np.ndarray:
        """One float picture (H, W) to the line finder's scores (rows, columns, channels)."""

    def recognise(self, strip: np.ndarray) -> Frames:
        """One strip, as `strips.join` makes it, to its frames."""
