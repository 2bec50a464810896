"""Run a shipped network on ONNX Runtime."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np

WEIGHTS = Path(__file__).with_name("weights")


class Network:
    def __init__(self, name: str, threads: int) -> None:
        import onnxruntime  # here, so that the geometry in this package serves hosts that have only torch

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # no two pages have the same shape
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(WEIGHTS / f"{name}.onnx", options, ["CPUExecutionProvider"])

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """One float picture (H, W) to scores (rows, columns, channels)."""
        return self._session.run(None, {"pixels": pixels[None, None]})[0][0]


@cache
def fingerprint() -> str:
    """Names the shipped weights in a record's provenance."""
    return hashlib.sha256(
        b"".join(path.read_bytes() for path in sorted([*WEIGHTS.glob("*.onnx"), *WEIGHTS.glob("*.gz")]))
    ).hexdigest()[:12]
