"""Decode a batch's JPEGs: with nvJPEG on an NVIDIA card, and otherwise on the host's threads."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec

import numpy as np
import torch
from torch import Tensor

from pagemill.models.ocr.device.transfers import Device
from pagemill.models.ocr.jpeg import Image, Jpeg, pixels_of


def decoded(device: Device, images: Sequence[Image]) -> list[np.ndarray | Tensor]:
    """Each image's grey pixels, wherever they were decoded."""
    plain = {index: image for index, image in enumerate(images) if isinstance(image, Jpeg) and image.is_plain}
    pixels: dict[int, np.ndarray | Tensor] = {}
    if plain and has_nvjpeg(device):
        pixels.update(zip(plain, _on_device(device, list(plain.values())), strict=True))
    others = {index: image for index, image in enumerate(images) if index not in pixels}
    with ThreadPoolExecutor(torch.get_num_threads()) as threads:
        pixels.update(zip(others, threads.map(pixels_of, others.values()), strict=True))
    return [pixels[index] for index in range(len(images))]


@cache
def has_nvjpeg(device: Device) -> bool:
    """Torch calls an AMD card "cuda" too, and then has no CUDA version."""
    return device.is_gpu and torch.version.cuda is not None and find_spec("torchvision") is not None


def _on_device(device: Device, jpegs: list[Jpeg]) -> list[Tensor]:
    from torchvision.io import ImageReadMode, decode_jpeg

    device.wait()  # nvJPEG writes on a stream of its own, to memory that queued work may still be reading
    encoded = [torch.frombuffer(bytearray(jpeg.encoded), dtype=torch.uint8) for jpeg in jpegs]
    planes = decode_jpeg(encoded, ImageReadMode.GRAY, device=device.name)
    return [plane[0, : jpeg.shape[0]] for plane, jpeg in zip(planes, jpegs, strict=True)]
