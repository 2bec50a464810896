"""The networks in int8 on a CPU, through ONNX Runtime."""

from collections.abc import Sequence

import cv2
import numpy as np

from pagemill.models.ocr import lines
from pagemill.models.ocr.host import Host
from pagemill.models.ocr.network_runtime import CLASS_SCORES, MAYBE_STRUCK, STRUCK, STRUCK_SCORE, WEIGHTS, Frames, Look
from pagemill.models.ocr.strips import FRAME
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
        self._small_recogniser = Network("small_recogniser")
        self._recogniser = Network("recogniser")
        self._large_recogniser = Network("large_recogniser")

    def find(self, looks: Sequence[Look[np.ndarray]]) -> list[lines.Found]:
        return [lines.find(self._finder, picture, angle) for picture, angle in looks]

    def recognise(self, strip: np.ndarray) -> Frames:
        return _frames_of(self._recogniser(strip)[0])

    def recognise_quickly(self, strip: np.ndarray) -> Frames:
        _, width = strip.shape
        in_whole_steps = cv2.copyMakeBorder(strip, 0, 0, 0, width % (2 * FRAME), cv2.BORDER_CONSTANT)
        (scores,) = self._small_recogniser(in_whole_steps)
        return _frames_of(scores[: width // FRAME], MAYBE_STRUCK)

    def recognise_closely(self, strip: np.ndarray) -> Frames:
        return _frames_of(self._large_recogniser(strip)[0])


def _frames_of(scores: np.ndarray, least_struck: float = STRUCK) -> Frames:
    probabilities: np.ndarray = cv2.exp(scores[:, CLASS_SCORES])  # twice as fast as numpy's
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    return Frames(probabilities, probabilities.argmax(axis=1), struck=scores[:, STRUCK_SCORE] > least_struck)
