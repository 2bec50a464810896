"""The fast tier's networks, in torch.

All are plain convolutions, batch norm and ReLU, which fold into int8 matrix products with nothing between them.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from pagemill.models.ocr.alphabet import ALPHABET

Pair = tuple[int, int]

SCORES = len(ALPHABET) + 2  # of each frame


class _Patches(torch.autograd.Function):
    """Each window of a padded NHWC tensor as one row."""

    @staticmethod
    def forward(context: Any, pixels: Tensor, kernel: Pair, stride: Pair, dilation: Pair) -> Tensor:
        context.layout = pixels.shape, kernel, stride, dilation
        return _windows(pixels, kernel, stride, dilation).flatten(3)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        shape, kernel, stride, dilation = context.layout
        total = gradients[0].new_zeros(shape)
        windows = _windows(total, kernel, stride, dilation)
        gradient = gradients[0].reshape(windows.shape)
        for row in range(kernel[0]):
            for column in range(kernel[1]):
                windows[:, :, :, row, column] += gradient[:, :, :, row, column]
        return total, None, None, None


def _span(kernel: int, dilation: int) -> int:
    return (kernel - 1) * dilation + 1


def _padding(kernel: int, stride: int, dilation: int) -> int:
    return (_span(kernel, dilation) + 1 - stride) // 2


def _windows(pixels: Tensor, kernel: Pair, stride: Pair, dilation: Pair) -> Tensor:
    for axis in (0, 1):
        pixels = pixels.unfold(axis + 1, _span(kernel[axis], dilation[axis]), stride[axis])
    return pixels[..., :: dilation[0], :: dilation[1]].permute(0, 1, 2, 4, 5, 3)


class Conv(nn.Module):
    """A convolution whose output is its input's size over `stride`, then batch norm.

    Its weight is a matrix, as the Muon optimiser wants. On a CPU it trains as a matrix product,
    which in bfloat16 is several times faster than torch's convolution gradients.
    """

    def __init__(
        self, inputs: int, outputs: int, kernel: Pair = (1, 1), stride: Pair = (1, 1), dilation: Pair = (1, 1)
    ) -> None:
        super().__init__()
        self.kernel = kernel
        self.stride = stride
        self.dilation = dilation
        vertical, horizontal = map(_padding, kernel, stride, dilation)
        self.padding = vertical, horizontal
        fan_in = kernel[0] * kernel[1] * inputs
        self.weight = nn.Parameter(torch.randn(outputs, fan_in) / fan_in**0.5)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, pixels: Tensor) -> Tensor:
        if not self.training or pixels.is_cuda:
            return self.norm(functional.conv2d(pixels, self._filters(), None, self.stride, self.padding, self.dilation))
        rows = pixels.permute(0, 2, 3, 1)
        if self.kernel != (1, 1):
            vertical, horizontal = self.padding
            padded = functional.pad(rows, (0, 0, horizontal, horizontal, vertical, vertical))
            rows = _Patches.apply(padded, self.kernel, self.stride, self.dilation)
        return self.norm(functional.linear(rows, self.weight.to(rows.dtype)).permute(0, 3, 1, 2))

    def folded(self) -> nn.Conv2d:
        """The same function as one standard layer, for inference."""
        filters = self._filters()
        outputs, inputs, _, _ = filters.shape
        plain = nn.Conv2d(inputs, outputs, self.kernel, self.stride, self.padding, self.dilation, bias=False)
        plain.weight = nn.Parameter(filters.contiguous())
        return nn.utils.fuse_conv_bn_eval(plain.eval(), self.norm)

    def _filters(self) -> Tensor:
        return self.weight.unflatten(1, (*self.kernel, -1)).permute(0, 3, 1, 2)


def fold_norms(module: nn.Module) -> None:
    for name, child in module.named_children():
        if isinstance(child, Conv):
            setattr(module, name, child.folded())
        else:
            fold_norms(child)


class Head(nn.Linear):
    """The last layer: NCHW features to NHWC scores."""

    def forward(self, features: Tensor) -> Tensor:
        weight, bias = self.weight.to(features.dtype), self.bias.to(features.dtype)
        if self.training:
            return functional.linear(features.permute(0, 2, 3, 1), weight, bias).float()
        return functional.conv2d(features, weight[:, :, None, None], bias).permute(0, 2, 3, 1)


class Residual(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


def _conv_relu(*arguments: Any, **keywords: Any) -> nn.Module:
    return nn.Sequential(Conv(*arguments, **keywords), nn.ReLU(inplace=True))


def _frame_blocks(width: int, hidden: int, reaches: tuple[int, ...]) -> list[nn.Module]:
    blocks: list[nn.Module] = [
        Residual(_conv_relu(width, hidden, (1, 3), dilation=(1, reach)), Conv(hidden, width)) for reach in reaches
    ]
    for block in blocks:
        nn.init.constant_(block.get_parameter("1.norm.weight"), 0.3)
    return blocks


class Recogniser(nn.Sequential):
    """Strips (N, 1, 32, W) to scores (N, 1, W / 4, C): CTC's blank, the alphabet, and last "struck out"."""

    def __init__(self, width: int = 160, hidden: int = 224) -> None:
        super().__init__(
            _conv_relu(1, 32, (8, 6), (4, 2)),
            _conv_relu(32, 64, (4, 2), (2, 2)),
            Conv(64, width, (4, 1), (4, 1)),
            *_frame_blocks(width, hidden, reaches=(1, 2, 1, 3, 5, 1)),
            Head(width, SCORES),
        )


class SmallRecogniser(nn.Sequential):
    """The recogniser's scores at a quarter of its cost, for clean print. Each of its steps gives two frames."""

    def __init__(self, width: int = 160) -> None:
        super().__init__(
            _conv_relu(1, 32, (8, 8), (4, 4)),
            _conv_relu(32, 64, (4, 2), (2, 2)),
            Conv(64, width, (4, 1), (4, 1)),
            *_frame_blocks(width, width, reaches=(1, 2, 1)),
            Head(width, 2 * SCORES),
        )

    def forward(self, strips: Tensor) -> Tensor:
        return super().forward(strips).reshape(strips.shape[0], 1, -1, SCORES)


class LargeRecogniser(nn.Sequential):
    """The recogniser with more layers, for the words that it doubts.

    The new layers start by adding nothing, so at first it reads exactly as the recogniser that it is grown from.
    """

    def __init__(self, seed: Recogniser | None = None) -> None:
        stem, shrink, flatten, *blocks, head = seed or Recogniser()
        on_shapes = [Residual(_conv_relu(64, 96, (3, 3)), Conv(96, 64)) for _ in range(2)]
        on_frames = [Residual(_conv_relu(160, 384, (1, 3), dilation=(1, reach)), Conv(384, 160)) for reach in (1, 2)]
        for block in on_shapes + on_frames:
            nn.init.zeros_(block.get_parameter("1.norm.weight"))
        early, late = on_frames
        super().__init__(stem, shrink, *on_shapes, flatten, *blocks[:2], early, *blocks[2:], late, head)


class LineFinder(nn.Module):
    """Pages (N, 1, H, W) to (N, H / 4, W / 4, 8): four figures for each of two rows (see `lines.py`)."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = _conv_relu(1, 32, (8, 8), (4, 4))
        self.middle = nn.Sequential(_conv_relu(32, 48, (2, 2), (2, 2)), Residual(_conv_relu(48, 48, (3, 3))))
        self.coarse = nn.Sequential(
            _conv_relu(48, 64, (2, 2), (2, 2)),
            Residual(_conv_relu(64, 64, (3, 3))),
            Residual(_conv_relu(64, 64, (3, 3), dilation=(2, 2))),
            Conv(64, 48),
        )
        self.middle_up = nn.Sequential(_conv_relu(48, 48, (3, 3)), Conv(48, 32))
        self.fine_up = nn.Sequential(_conv_relu(32, 32, (3, 1)), Head(32, 8))

    def forward(self, pages: Tensor) -> Tensor:
        fine = self.fine(pages)
        middle = self.middle(fine)
        middle = self.middle_up(middle + functional.interpolate(self.coarse(middle), scale_factor=2.0))
        return self.fine_up(fine + functional.interpolate(middle, scale_factor=2.0))
