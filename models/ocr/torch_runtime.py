"""The same networks in torch: in half precision on a GPU, and in single precision on a CPU."""

import numpy as np
import torch
from torch import Tensor, nn

from pagemill.models.ocr.networks import LineFinder, Recogniser, fold_norms
from pagemill.models.ocr.runtime import WEIGHTS, Frames

LIKELIEST = 8  # classes of each frame that leave the device; the beam search has no use for the rest
WIDTH_STEP = 4096  # strips are padded to a few widths, so that cuDNN plans each kernel once


class TorchRuntime:
    def __init__(self) -> None:
        on_gpu = torch.cuda.is_available()
        self._device, self._precision = ("cuda", torch.float16) if on_gpu else ("cpu", torch.float32)
        self.strip_width = 64 * WIDTH_STEP if on_gpu else 2 * WIDTH_STEP
        self._finder, self._recogniser = (
            self._loaded(LineFinder(), "line_finder"),
            self._loaded(Recogniser(), "recogniser"),
        )

    @torch.inference_mode()
    def find(self, pixels: np.ndarray) -> np.ndarray:
        return self._finder(self._on_device(pixels))[0].float().cpu().numpy()

    @torch.inference_mode()
    def recognise(self, strip: np.ndarray) -> Frames:
        padded = nn.functional.pad(
            self._on_device(strip), (0, -strip.shape[1] % WIDTH_STEP if self._device == "cuda" else 0)
        )
        scores = self._recogniser(padded)[0, 0, : strip.shape[1] // 4].float()
        best, classes = (part.cpu().numpy() for part in scores[:, :-1].softmax(dim=1).topk(LIKELIEST))
        chances = np.zeros((len(best), scores.shape[1] - 1), np.float32)
        np.put_along_axis(chances, classes, best, axis=1)
        return Frames(chances, classes[:, 0].copy(), (scores[:, -1] > 0).cpu().numpy())

    def _on_device(self, pixels: np.ndarray) -> Tensor:
        return torch.from_numpy(pixels).to(self._device).to(self._precision)[None, None]

    def _loaded(self, network: nn.Module, name: str) -> nn.Module:
        network.eval().load_state_dict(torch.load(WEIGHTS / f"{name}.pt", map_location="cpu"))
        fold_norms(network)
        return network.to(self._device, self._precision).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
