"""A torch device, and the copies to and from it."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor


class Device:
    """The host queues work and runs on. It stops only in `wait`, and for a result whose size it cannot know."""

    def __init__(self, name: str, precision: torch.dtype) -> None:
        self.name = name
        self.precision = precision  # of the networks
        self.is_gpu = name == "cuda"

    @classmethod
    def best(cls) -> "Device":
        return cls("cuda", torch.float16) if torch.cuda.is_available() else cls("cpu", torch.float32)

    def placed(self, array: np.ndarray) -> Tensor:
        """By way of pinned memory, since a copy from any other waits for the device."""
        staged = torch.empty(array.shape, dtype=getattr(torch, array.dtype.name), pin_memory=self.is_gpu)
        staged.numpy()[...] = array
        return staged.to(self.name, non_blocking=True)

    def fetched(self, tensors: Sequence[Tensor]) -> list[np.ndarray]:
        """With one wait for them all. Torch pins the memory that they arrive in."""
        arriving = [tensor.to("cpu", non_blocking=True) for tensor in tensors]
        if arriving:
            self.wait()
        return [tensor.numpy() for tensor in arriving]

    def wait(self) -> None:
        if self.is_gpu:
            done = torch.cuda.Event(blocking=True)  # sleeps, where `synchronize` would keep a core spinning
            done.record()
            done.synchronize()

    def steps(self, count: int) -> Tensor:
        return torch.arange(count, device=self.name)
