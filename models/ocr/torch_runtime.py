"""The fast tier in torch, many pages at a time: in half precision on a GPU, and in single precision on a CPU."""

from collections.abc import Sequence
from types import ModuleType

import numpy as np
import torch
from torch import Tensor, nn

from pagemill.models.ocr.device import cutting, decoding, finding
from pagemill.models.ocr.device.sheet import Window, laid_out
from pagemill.models.ocr.device.transfers import Device
from pagemill.models.ocr.jpeg import Image
from pagemill.models.ocr.lines import Found
from pagemill.models.ocr.network_runtime import (
    CLASS_SCORES,
    MAYBE_STRUCK,
    STRUCK,
    STRUCK_SCORE,
    WEIGHTS,
    Crop,
    Frames,
    Look,
)
from pagemill.models.ocr.networks import LargeRecogniser, LineFinder, Recogniser, SmallRecogniser, fold_norms
from pagemill.models.ocr.strips import FRAME

LEAST_WIDTH_STEP = 512
WIDTHS_AN_OCTAVE = 4


class TorchRuntime:
    # With `finding.MOST_SAMPLES`, these bound the device's memory.
    batch_pixels = 64_000_000  # 16 A4 pages at 200 dpi
    strip_width = 250_000  # about five pages' lines
    arrays: ModuleType = torch
    out_of_memory: type[Exception] = torch.OutOfMemoryError

    def __init__(self, device: Device | None = None) -> None:
        self.device = device or Device.best()
        self._finder = self._loaded(LineFinder(), "line_finder")
        self._small_recogniser = self._loaded(SmallRecogniser(), "small_recogniser")
        self._recogniser = self._loaded(Recogniser(), "recogniser")
        self._large_recogniser = self._loaded(LargeRecogniser(), "large_recogniser")

    def hold(self, images: Sequence[Image]) -> list[Window]:
        return laid_out(self.device, decoding.decoded(self.device, images))

    def pixels(self, pictures: Sequence[Window]) -> list[np.ndarray]:
        pages = [picture.page for picture in pictures]
        arrived = iter(self.fetched([page for page in pages if isinstance(page, Tensor)]))
        return [next(arrived) if isinstance(page, Tensor) else page for page in pages]

    def resized(self, picture: Window, scale: float) -> Window:
        return picture.resized(scale)

    def find(self, looks: Sequence[Look[Window]]) -> list[Found]:
        return finding.find(self.device, self._finder, looks)

    def cut(self, crops: Sequence[Crop[Window]]) -> tuple[Tensor, list[slice]]:
        return cutting.strip_of(self.device, crops)

    def warped(self, strip: Tensor, move: np.ndarray, width: int) -> Tensor:
        return cutting.warped(self.device, strip, move, width)

    def recognise(self, strip: Tensor) -> Frames:
        return self._frames_of(self._recogniser, strip)

    def recognise_quickly(self, strip: Tensor) -> Frames:
        return self._frames_of(self._small_recogniser, strip, MAYBE_STRUCK)

    def recognise_closely(self, strip: Tensor) -> Frames:
        return self._frames_of(self._large_recogniser, strip)

    def placed(self, array: np.ndarray) -> Tensor:
        return self.device.placed(array)

    def fetched(self, arrays: Sequence[Tensor]) -> list[np.ndarray]:
        return self.device.fetched(arrays)

    def _frames_of(self, recogniser: nn.Module, strip: Tensor, least_struck: float = STRUCK) -> Frames:
        _, width = strip.shape
        padded = nn.functional.pad(strip.to(self.device.precision), (0, _padding(width)))
        scores = recogniser(padded[None, None])[0, 0, : width // FRAME]
        probabilities = scores[:, CLASS_SCORES].softmax(dim=1, dtype=torch.float32)
        return Frames(probabilities, probabilities.argmax(dim=1), struck=scores[:, STRUCK_SCORE] > least_struck)

    def _loaded(self, network: nn.Module, name: str) -> nn.Module:
        network.eval().load_state_dict(torch.load(WEIGHTS / f"{name}.pt", map_location="cpu"))
        fold_norms(network)
        network.requires_grad_(False).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        return network.to(self.device.name, self.device.precision)


def _padding(width: int) -> int:
    """Up to one of a few fixed widths, so that cuDNN plans each kernel once."""
    octave = 2 ** (width.bit_length() - 1)
    return -width % max(LEAST_WIDTH_STEP, octave // WIDTHS_AN_OCTAVE)
