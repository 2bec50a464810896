"""From a reader's own chance to how often such a decision was right on documents that it had not seen."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

PRECISION = 0.9  # of the values that are given for a field which the gate does not guard
SMALLEST = 1e-4


def logit(chance: float) -> float:
    chance = min(max(chance, SMALLEST), 1 - SMALLEST)
    return math.log(chance / (1 - chance))


class Curve(NamedTuple):
    """A logistic regression on the logit of the reader's chance, and on named signs such as "scanned"."""

    slope: float = 1
    intercept: float = 0
    signs: dict[str, float] = {}

    def at(self, chance: float, signs: Iterable[str] = ()) -> float:
        score = self.slope * logit(chance) + self.intercept + sum(self.signs.get(sign, 0) for sign in signs)
        return max(SMALLEST, round(1 / (1 + math.exp(-score)), 4))


class Calibration(NamedTuple):
    """`curves` has one for each decision, such as "term found". `floors` has the least confidence that one needs."""

    curves: dict[str, Curve]
    floors: dict[str, float]

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        stored = json.loads(path.read_bytes())
        return cls({decision: Curve(**curve) for decision, curve in stored["curves"].items()}, stored["floors"])

    def save(self, path: Path) -> None:
        curves = {decision: curve._asdict() for decision, curve in self.curves.items()}
        path.write_text(json.dumps({"curves": curves, "floors": self.floors}, indent=1, sort_keys=True) + "\n")

    def confidence(self, decision: str, chance: float, signs: Iterable[str] = ()) -> float:
        return self.curves.get(decision, Curve()).at(chance, signs)
