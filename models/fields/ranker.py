"""A ranker gives each candidate a weight for each of its outputs, beside "none of them", which weighs 1."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pagemill.models.fields.calibration import Calibration


class Layers(NamedTuple):
    """A feature's row of `first` has its weight for each output, and then for each hidden unit."""

    first: np.ndarray
    second: np.ndarray
    bias: np.ndarray

    def scores(self, sums: np.ndarray) -> np.ndarray:
        """`sums` has, for each candidate, the sum of its features' rows."""
        outputs = len(self.bias)
        return sums[:, :outputs] + sums[:, outputs:].clip(0) @ self.second + self.bias


class Ranker:
    def __init__(self, features: Sequence[str], outputs: Sequence[str], layers: Layers) -> None:
        self.outputs, self._layers = list(outputs), layers
        self._rows = {feature: row for row, feature in enumerate(features, 1)}
        self._weights = np.pad(layers.first, ((1, 0), (0, 0))).astype(np.float32)  # for a candidate with no feature

    def odds(self, candidates: Sequence[Sequence[str]]) -> dict[str, np.ndarray]:
        """A candidate is the names of its features."""
        sums = np.zeros((len(candidates), self._weights.shape[1]))
        for start in range(0, len(candidates), 128):
            rows = [[0, *filter(None, map(self._rows.get, features))] for features in candidates[start : start + 128]]
            firsts = np.cumsum([0, *map(len, rows[:-1])])
            sums[start : start + 128] = np.add.reduceat(self._weights[np.fromiter(chain(*rows), np.intp)], firsts)
        return dict(zip(self.outputs, np.exp(self._layers.scores(sums).clip(-40, 40)).T, strict=True))


def save(path: Path, features: Sequence[str], outputs: Sequence[str], layers: Layers) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    names, (first, second, bias) = np.frombuffer("\n".join(features).encode(), np.uint8), layers
    np.savez_compressed(path, features=names, outputs=outputs, first=first.astype(np.float16), second=second, bias=bias)


def load(path: Path) -> Ranker:
    with np.load(path) as stored:
        features = stored["features"].tobytes().decode().split("\n")
        return Ranker(features, stored["outputs"].tolist(), Layers(*map(stored.get, Layers._fields)))


class Rankers(dict[str, Ranker]):
    """The rankers in one folder, each loaded when it is first asked for, and their calibration."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.calibration_file = folder, folder / "calibration.json"

    def __missing__(self, name: str) -> Ranker:
        return self.setdefault(name, load(self.folder / f"{name}.npz"))

    @cached_property
    def calibration(self) -> Calibration:
        """A cross-validation fold has none, and leaves each chance as it is."""
        return Calibration.load(self.calibration_file) if self.calibration_file.exists() else Calibration({}, {})


WEIGHTS = Path(__file__).with_name("weights")
CONTRACTS, INVOICES = Rankers(WEIGHTS / "contract"), Rankers(WEIGHTS / "invoice")
