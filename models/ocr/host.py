"""The fast tier's work on pixels, in numpy and OpenCV. `device/` does it in torch."""

from collections.abc import Sequence
from types import ModuleType

import cv2
import numpy as np

from pagemill.models.ocr import strips, views
from pagemill.models.ocr.jpeg import Image, pixels_of
from pagemill.models.ocr.network_runtime import Crop


class Host:
    """All of a `NetworkRuntime` but its networks."""

    batch_pixels = 0
    arrays: ModuleType = np
    out_of_memory: type[Exception] = MemoryError

    def hold(self, images: Sequence[Image]) -> list[np.ndarray]:
        return list(map(pixels_of, images))

    def pixels(self, pictures: Sequence[np.ndarray]) -> list[np.ndarray]:
        return list(pictures)

    def resized(self, picture: np.ndarray, scale: float) -> np.ndarray:
        return views.resized(picture, scale)

    def cut(self, crops: Sequence[Crop[np.ndarray]]) -> tuple[np.ndarray, list[slice]]:
        return strips.join([strips.cut(picture, line) for picture, line in crops])

    def warped(self, strip: np.ndarray, move: np.ndarray, width: int) -> np.ndarray:
        size = width, strips.HEIGHT
        return cv2.warpAffine(strip, move, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    def placed(self, array: np.ndarray) -> np.ndarray:
        return array

    def fetched(self, arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
        return list(arrays)
