"""Choose what runs the networks: torch where there is a GPU, and otherwise ONNX Runtime."""

import os
from importlib.util import find_spec

from pagemill.models.ocr.network_runtime import NetworkRuntime
from pagemill.models.ocr.onnx_runtime import OnnxRuntime

_GPU_DEVICES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA, AMD and WSL


def runtime_for(name: str = "auto") -> NetworkRuntime:
    if name == "onnx" or (name == "auto" and not _has_gpu()):
        return OnnxRuntime()
    from pagemill.models.ocr.torch_runtime import TorchRuntime

    return TorchRuntime()


def may_have_gpu() -> bool:
    """Importing torch takes seconds, so this only looks for the driver's device."""
    has_driver = any(map(os.path.exists, _GPU_DEVICES))
    is_hidden = os.environ.get("CUDA_VISIBLE_DEVICES") == ""
    return has_driver and not is_hidden and find_spec("torch") is not None


def _has_gpu() -> bool:
    if not may_have_gpu():
        return False
    import torch

    return torch.cuda.is_available()
