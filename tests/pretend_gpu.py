"""A torch device that computes on the CPU, but is as strict as a GPU about where tensors are.

Its tensors claim to be on "meta" and hide real ones. It refuses what a GPU refuses, which is mixing them with the
host's or reading them as numpy arrays, and also what would make the host wait for a GPU unnoticed.
"""

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from pagemill.models.ocr.device.transfers import Device

aten = torch.ops.aten
HIDDEN_WAITS = (aten._local_scalar_dense, aten.bincount, aten.masked_select, aten._unique2, aten.equal)
INDEXING = (aten.index, aten.index_put, aten.index_put_)


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, real):
        tensor = cls._make_wrapper_subclass(cls, real.shape, real.stride(), dtype=real.dtype, device="meta")
        tensor.real_values = real
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        raise AssertionError("The pretend GPU is not running.")


class PretendGpu(Device, TorchDispatchMode):
    def __init__(self, precision=torch.float32):
        Device.__init__(self, "meta", precision)
        TorchDispatchMode.__init__(self)
        self.most_bytes = float("inf")  # in one tensor, past which it is out of memory
        self.reset()

    def reset(self):
        self.operations = self.waits = self.fetched_bytes = self.largest_bytes = 0

    def wait(self):
        self.waits += 1

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        from_device = any(isinstance(tensor, OnDevice) for tensor in tensors)
        to_device = kwargs["device"].type == "meta" if kwargs.get("device") else from_device
        if from_device:
            self._check(operation, tensors, args, kwargs)
        if kwargs.get("device"):
            kwargs["device"] = torch.device("cpu")
        args, kwargs = tree_map_only(OnDevice, lambda tensor: tensor.real_values, (args, kwargs))
        result = operation(*args, **kwargs)
        if from_device and not to_device:
            assert kwargs.get("non_blocking"), "This copy waits for the device."
            self.fetched_bytes += result.nbytes
        self.operations += to_device and not operation.is_view
        return tree_map_only(torch.Tensor, self._allocated, result) if to_device else result

    def _check(self, operation, tensors, args, kwargs):
        assert all(isinstance(tensor, OnDevice) or not tensor.dim() for tensor in tensors), f"{operation} mixes devices"
        is_masked = operation.overloadpacket in INDEXING and any(
            index is not None and index.dtype == torch.bool for index in args[1]
        )
        is_unsized = operation.overloadpacket is aten.repeat_interleave and not kwargs.get("output_size")
        assert not (is_masked or is_unsized or operation.overloadpacket in HIDDEN_WAITS), f"{operation} waits"
        self.waits += operation.overloadpacket is aten.nonzero

    def _allocated(self, real):
        if real.nbytes > self.most_bytes:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate more.")
        self.largest_bytes = max(self.largest_bytes, real.nbytes)
        return OnDevice(real)
