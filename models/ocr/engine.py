"""What the fast and the careful tier both do."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from pagemill.models.ocr.ctc import ReadLine
from pagemill.models.ocr.strips import Line


class OcrEngine(Protocol):
    """Pictures are grey, and lines are in their pixels. Either engine can read the lines that the other finds."""

    def find_lines(self, picture: np.ndarray, angle: float) -> list[Line]:
        """The lines of text that run at about `angle` degrees."""

    def read_lines(self, picture: np.ndarray, found: Sequence[Line], inside_only: bool = False) -> list[ReadLine]:
        """One reading for each line, with no words if it has no text.

        `inside_only` is for a part of a line, whose crop shows the edges of the words beside it.
        """
