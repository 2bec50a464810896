"""Count what torch is asked to do, which is the same whether or not it has a GPU to do it on."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from benchmarks.meter import DEVICE, Meter
from pagemill.models.ocr.device.transfers import Device

Fetch = Callable[[Device, Sequence[torch.Tensor]], list[np.ndarray]]


class _Operations(TorchDispatchMode):
    def __init__(self, meter: Meter) -> None:
        super().__init__()
        self._meter = meter

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        counts = self._meter.counts
        with self._meter.stage(DEVICE):
            result = func(*args, **(kwargs or {}))
            if not func.is_view:
                counts["operations"] += 1
            if func is torch.ops.aten.nonzero.default:
                counts["waits"] += 1
            if func is torch.ops.aten.convolution.default:
                _, filters, *_ = args
                counts["GFLOP of convolutions"] += 2 * result.numel() * filters.shape[1:].numel() / 1e9
            return result


def watch_torch(meter: Meter) -> None:
    def counting(fetch: Fetch) -> Fetch:
        def counted(device: Device, tensors: Sequence[torch.Tensor]) -> list[np.ndarray]:
            if tensors:
                meter.counts["waits"] += 1
                meter.counts["MB fetched"] += sum(tensor.nbytes for tensor in tensors) / 1e6
            return fetch(device, tensors)

        return counted

    with _Operations(Meter()):
        torch.zeros(1)  # the first to be watched imports much of torch
    meter.watch(DEVICE, torch.nn.Module, "__call__")
    meter.wrap(Device, "fetched", counting)
    meter.enter_context(_Operations(meter))
