"""The networks in int8 on a CPU, through ONNX Runtime."""

from collections.abc import Sequence

import numpy as np

from pagemill.models.ocr import lines
from pagemill.models.ocr.host import Host
from pagemill.models.ocr.network_runtime import CLASS_SCORES, STRUCK_SCORE, WEIGHTS, Frames, Look
from pagemill.models.onnx_sessions import cpu_session


class Network:
    def __init__(self, name: str, threads: int = 1) -> None:
        self._session = cpu_session(WEIGHTS / f"{name}.onnx", threads)

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        (batch_scores,) = self._session.run(None, {"pixels": pixels[None, None]})
        return batch_scores[0]


class OnnxRuntime(Host):
    strip_width = 4096  # keeps a layer's activations in the CPU's cache

    def __init__(self) -> None:
        self._finder = Network("line_finder")
        self._recogniser = Network("recogniser")
        self._large_recogniser = Network("large_recogniser")

    def find(self, looks: Sequence[Look[np.ndarray]]) -> list[lines.Found]:
        return [lines.find(self._finder, picture, angle) for picture, angle in looks]

    def recognise(self, strip: np.ndarray) -> Frames:
        return _frames_of(self._recogniser, strip)

    def recognise_closely(self, strip: np.ndarray) -> Frames:
        return _frames_of(self._large_recogniser, strip)


def _frames_of(recogniser: Network, strip: np.ndarray) -> Frames:
    (scores,) = recogniser(strip)
    probabilities = np.exp(scores[:, CLASS_SCORES])
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    return Frames(probabilities, probabilities.argmax(axis=1), struck=scores[:, STRUCK_SCORE] > 0)
