"""The rankers, linear or with one hidden layer, and their files. Each is a `Scorer`."""

from collections.abc import Sequence
from functools import cached_property
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pagemill.models.fields.blend import Blend
from pagemill.models.fields.calibration import Calibration
from pagemill.models.fields.encoder import Encoder
from pagemill.models.fields.scorer import Features, Scorer

BATCH = 128  # candidates
MAX_SCORE = 40  # keeps the odds finite


class Layers(NamedTuple):
    """A feature's row of `first` has its weight for each output, and then for each hidden unit."""

    first: np.ndarray
    second: np.ndarray
    bias: np.ndarray

    def scores(self, sums: np.ndarray) -> np.ndarray:
        """`sums` has, for each candidate, the sum of its features' rows."""
        outputs = len(self.bias)
        return sums[:, :outputs] + sums[:, outputs:].clip(0) @ self.second + self.bias


class _FeatureTable:
    """A row of weights for each known feature."""

    def __init__(self, features: Sequence[str], weights: np.ndarray) -> None:
        # Row 0 is zeros, for padding.
        self._rows = {feature: row for row, feature in enumerate(features, 1)}
        self._weights = np.pad(weights, ((1, 0), (0, 0))).astype(np.float32)

    def sums(self, candidates: Sequence[Features]) -> np.ndarray:
        sums = np.zeros((len(candidates), self._weights.shape[1]))
        for start in range(0, len(candidates), BATCH):
            batch = slice(start, start + BATCH)
            known = [list(filter(None, map(self._rows.get, features))) for features in candidates[batch]]
            sums[batch] = self._weights.take(_padded(known).T, axis=0).sum(axis=0)  # twice as quick as `reduceat`
        return sums


def _padded(rows: list[list[int]]) -> np.ndarray:
    lengths = np.fromiter(map(len, rows), np.intp)
    is_filled = np.arange(lengths.max()) < lengths[:, None]
    padded = np.zeros(is_filled.shape, np.intp)
    padded[is_filled] = np.fromiter(chain(*rows), np.intp)
    return padded


class LinearRanker:
    def __init__(self, features: Sequence[str], outputs: Sequence[str], weights: np.ndarray, bias: np.ndarray) -> None:
        self.outputs = list(outputs)
        self._table = _FeatureTable(features, weights)
        self._bias = bias

    def odds(self, candidates: Sequence[Features]) -> dict[str, np.ndarray]:
        return _odds_by_output(self.outputs, self._table.sums(candidates) + self._bias)


class HiddenLayerRanker:
    def __init__(self, features: Sequence[str], outputs: Sequence[str], layers: Layers) -> None:
        self.outputs = list(outputs)
        self._table = _FeatureTable(features, layers.first)
        self._layers = layers

    def odds(self, candidates: Sequence[Features]) -> dict[str, np.ndarray]:
        return _odds_by_output(self.outputs, self._layers.scores(self._table.sums(candidates)))


def _odds_by_output(outputs: Sequence[str], scores: np.ndarray) -> dict[str, np.ndarray]:
    odds = np.exp(scores.clip(-MAX_SCORE, MAX_SCORE))
    return dict(zip(outputs, odds.T, strict=True))


def save(path: Path, features: Sequence[str], outputs: Sequence[str], layers: Layers) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode(features, outputs, layers))


def load(path: Path) -> Scorer:
    return decode(path.read_bytes())


def encode(features: Sequence[str], outputs: Sequence[str], layers: Layers) -> bytes:
    names = np.frombuffer("\n".join(features).encode(), np.uint8)
    first = layers.first.astype(np.float16)
    file = BytesIO()
    np.savez_compressed(file, features=names, outputs=outputs, first=first, second=layers.second, bias=layers.bias)
    return file.getvalue()


def decode(data: bytes) -> Scorer:
    with np.load(BytesIO(data), allow_pickle=False) as stored:
        features = stored["features"].tobytes().decode().split("\n")
        outputs = stored["outputs"].tolist()
        layers = Layers(stored["first"], stored["second"], stored["bias"])
    features = features[: len(layers.first)]  # no names at all split into one
    if layers.second.size == 0:
        return LinearRanker(features, outputs, layers.first, layers.bias)
    return HiddenLayerRanker(features, outputs, layers)


class Rankers(dict[str, Scorer]):
    """The rankers in one folder, and the models that go with them. Each is loaded when it is first asked for."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.blend_file = folder / "blend.json"
        self.calibration_file = folder / "calibration.json"

    def __missing__(self, name: str) -> Scorer:
        return self.setdefault(name, load(self.folder / f"{name}.npz"))

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.folder)

    @cached_property
    def blend(self) -> Blend:
        return Blend.load(self.blend_file)

    @cached_property
    def calibration(self) -> Calibration:
        """A cross-validation fold has none, and leaves each chance as it is."""
        return Calibration.load(self.calibration_file) if self.calibration_file.exists() else Calibration({}, {})


WEIGHTS = Path(__file__).with_name("weights")
CONTRACTS = Rankers(WEIGHTS / "contract")
INVOICES = Rankers(WEIGHTS / "invoice")
RECEIPTS = Rankers(WEIGHTS / "receipt")
