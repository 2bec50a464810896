"""A page that is still compressed, so that a GPU can decode it."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

_START_OF_IMAGE = b"\xff\xd8"
_MARKER = 0xFF
_START_OF_SCAN = 0xDA
_ADOBE = 0xEE
_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_HUFFMAN_FRAMES = (0xC0, 0xC1, 0xC2)  # baseline, extended and progressive
_SEGMENT_HEADER = struct.Struct(">BBH")
_FRAME_HEADER = struct.Struct(">BHHB")


class Jpeg(NamedTuple):
    encoded: bytes
    shape: tuple[int, int]  # with fewer rows than the file has, those at its foot are left out
    is_plain: bool  # nvJPEG can decode it, and its first component is its brightness

    @classmethod
    def of(cls, encoded: bytes) -> "Jpeg | None":
        """None unless it has a JPEG's header."""
        segments = dict(_segments(encoded))
        kind = next((marker for marker in segments if marker in _FRAMES), None)
        if kind is None or len(segments[kind]) < _FRAME_HEADER.size:
            return None
        bits, rows, columns, components = _FRAME_HEADER.unpack_from(segments[kind])
        component_names = segments[kind][_FRAME_HEADER.size :: 3]
        is_rgb = component_names == b"RGB" or segments.get(_ADOBE, b"").endswith(b"\0")
        has_brightness = components == 1 or (components == 3 and not is_rgb)
        return cls(encoded, (rows, columns), is_plain=kind in _HUFFMAN_FRAMES and bits == 8 and has_brightness)

    def decoded(self) -> np.ndarray | None:
        """In grey, by OpenCV. None if it is damaged."""
        flags = cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION
        pixels = cv2.imdecode(np.frombuffer(self.encoded, np.uint8), flags)
        return None if pixels is None else pixels[: self.shape[0]]


Image = np.ndarray | Jpeg


def pixels_of(image: Image) -> np.ndarray:
    pixels = image.decoded() if isinstance(image, Jpeg) else image
    if pixels is None:
        raise ValueError("The JPEG is damaged.")
    return pixels


def _segments(encoded: bytes) -> Iterator[tuple[int, bytes]]:
    """The marker and the content of each segment that comes before the pixels."""
    if not encoded.startswith(_START_OF_IMAGE):
        return
    start = len(_START_OF_IMAGE)
    while start + _SEGMENT_HEADER.size <= len(encoded):
        prefix, marker, length = _SEGMENT_HEADER.unpack_from(encoded, start)
        if prefix != _MARKER or marker == _START_OF_SCAN:
            return
        end = start + 2 + length  # the length counts itself, but not the marker
        yield marker, encoded[start + _SEGMENT_HEADER.size : end]
        start = end
