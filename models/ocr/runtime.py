"""Run the shipped networks: on a GPU through torch where there is one, and otherwise on ONNX Runtime."""

import os
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, Protocol

import numpy as np

WEIGHTS = Path(__file__).with_name("weights")


class Frames(NamedTuple):
    """For each step along a strip: each class's chance, the likeliest class, and whether it is struck out."""

    chances: np.ndarray
    classes: np.ndarray
    struck: np.ndarray


class Runtime(Protocol):
    strip_width: int  # pixels of line that it does best to take at once

    def find(self, pixels: np.ndarray) -> np.ndarray:
        """One float picture (H, W) to the line finder's scores (rows, columns, channels)."""

    def recognise(self, strip: np.ndarray) -> Frames: ...


def runtime_for(name: str = "auto") -> Runtime:
    if name == "onnx" or (name == "auto" and not _has_gpu()):
        return OnnxRuntime()
    from pagemill.models.ocr.torch_runtime import TorchRuntime

    return TorchRuntime()


def _has_gpu() -> bool:
    """Importing torch takes seconds, so the driver's device is looked for first."""
    has_driver = any(map(os.path.exists, ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")))
    if not (has_driver and os.environ.get("CUDA_VISIBLE_DEVICES") != "" and find_spec("torch")):
        return False
    import torch

    return torch.cuda.is_available()


def quiet_onnxruntime() -> ModuleType:
    """Importing `pagemill` turns its telemetry off. The call here is for a program that had loaded it before."""
    import onnxruntime  # here, so that the geometry in this package serves hosts that have only torch

    onnxruntime.disable_telemetry_events()
    return onnxruntime


class Network:
    def __init__(self, name: str, threads: int = 1) -> None:
        onnxruntime = quiet_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # no two pages have the same shape
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(WEIGHTS / f"{name}.onnx", options, ["CPUExecutionProvider"])

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        return self._session.run(None, {"pixels": pixels[None, None]})[0][0]


class OnnxRuntime:
    strip_width = 4096  # keeps a layer's activations in the CPU's cache

    def __init__(self) -> None:
        self._finder, self._recogniser = Network("line_finder"), Network("recogniser")

    def find(self, pixels: np.ndarray) -> np.ndarray:
        return self._finder(pixels)

    def recognise(self, strip: np.ndarray) -> Frames:
        scores = self._recogniser(strip)[0]
        chances = np.exp(scores[:, :-1])
        chances /= chances.sum(axis=1, keepdims=True)
        return Frames(chances, chances.argmax(axis=1), scores[:, -1] > 0)
