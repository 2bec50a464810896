"""What the readers need of a model that chooses among candidates."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

Features = Sequence[str]  # a candidate is the names of its features


class Scorer(Protocol):
    outputs: list[str]

    def odds(self, candidates: Sequence[Features]) -> dict[str, np.ndarray]:
        """For each output, each candidate's odds against "none of them"."""
