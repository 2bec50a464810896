"""One score for a candidate from what both readers make of it: a weighted sum of named numbers."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

Inputs = Mapping[str, float]


class Blend(NamedTuple):
    weights: dict[str, dict[str, float]]  # by output, and then by input

    @classmethod
    def load(cls, path: Path) -> "Blend":
        return cls(json.loads(path.read_bytes()))

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self.weights, indent=1, sort_keys=True) + "\n")

    def score(self, output: str, inputs: Inputs) -> float:
        """The logarithm of the candidate's odds against "none"."""
        weights = self.weights[output]
        return sum(weights.get(name, 0) * value for name, value in inputs.items())
