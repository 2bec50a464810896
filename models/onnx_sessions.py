"""ONNX Runtime, set up in one way for every model."""

from pathlib import Path
from types import ModuleType
from typing import Any

_ERRORS_ONLY = 3


def quiet_onnxruntime() -> ModuleType:
    """Importing `pagemill` turns its telemetry off. The call here is for a program that had loaded it before."""
    import onnxruntime  # here, so that this package serves hosts that have only torch

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def cpu_session(path: Path, threads: int = 1) -> Any:
    onnxruntime = quiet_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # no two inputs have the same shape
    options.log_severity_level = _ERRORS_ONLY
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
