"""The networks in torch: in half precision on a GPU, and in single precision on a CPU."""

import numpy as np
import torch
from torch import Tensor, nn

from pagemill.models.ocr.network_runtime import CLASS_SCORES, STRUCK_SCORE, WEIGHTS, Frames
from pagemill.models.ocr.networks import LineFinder, Recogniser, fold_norms
from pagemill.models.ocr.strips import FRAME

LIKELIEST = 8  # classes of each frame that leave the device; the beam search has no use for the rest
WIDTH_STEP = 4096  # strips are padded to a few widths, so that cuDNN plans each kernel once
GPU_STRIP_WIDTH = 64 * WIDTH_STEP
CPU_STRIP_WIDTH = 2 * WIDTH_STEP


class TorchRuntime:
    batches_pages = True

    def __init__(self) -> None:
        self._on_gpu = torch.cuda.is_available()
        self._device = "cuda" if self._on_gpu else "cpu"
        self._precision = torch.float16 if self._on_gpu else torch.float32
        self.strip_width = GPU_STRIP_WIDTH if self._on_gpu else CPU_STRIP_WIDTH
        self._finder = self._loaded(LineFinder(), "line_finder")
        self._recogniser = self._loaded(Recogniser(), "recogniser")

    @torch.inference_mode()
    def find(self, pixels: np.ndarray) -> np.ndarray:
        (scores,) = self._finder(self._on_device(pixels))
        return scores.float().cpu().numpy()

    @torch.inference_mode()
    def recognise(self, strip: np.ndarray) -> Frames:
        _, width = strip.shape
        padding = -width % WIDTH_STEP if self._on_gpu else 0
        padded = nn.functional.pad(self._on_device(strip), (0, padding))
        scores = self._recogniser(padded)[0, 0, : width // FRAME].float()
        class_scores = scores[:, CLASS_SCORES]
        likeliest = class_scores.softmax(dim=1).topk(LIKELIEST)
        classes = likeliest.indices.cpu().numpy()
        probabilities = np.zeros(class_scores.shape, np.float32)
        np.put_along_axis(probabilities, classes, likeliest.values.cpu().numpy(), axis=1)
        struck = scores[:, STRUCK_SCORE] > 0
        return Frames(probabilities, classes[:, 0].copy(), struck.cpu().numpy())

    def _on_device(self, pixels: np.ndarray) -> Tensor:
        return torch.from_numpy(pixels).to(self._device).to(self._precision)[None, None]

    def _loaded(self, network: nn.Module, name: str) -> nn.Module:
        network.eval().load_state_dict(torch.load(WEIGHTS / f"{name}.pt", map_location="cpu"))
        fold_norms(network)
        network.to(self._device, self._precision)
        return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
