"""The careful tier: PP-OCRv6 through RapidOCR, for the few lines that need a second opinion."""

import math
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from pagemill.models.ocr import ctc, lines, strips
from pagemill.models.ocr.alphabet import fold
from pagemill.models.ocr.ctc import ReadLine
from pagemill.models.ocr.fast import resized
from pagemill.models.ocr.runtime import quiet_onnxruntime
from pagemill.models.ocr.strips import Line

DEFAULT_NAME = "PP-OCRv6-small"
HEIGHT = 48
FRAME = 8 / HEIGHT
ZOOM = 0.85  # it was trained on tighter crops than the fast tier's
FINDER_PIXELS = 1_500_000


def weight_files(weights: str | None) -> dict[str, Path]:
    """The `det` and `rec` models in a folder or a Hugging Face repository. RapidOCR's own serve for any other."""
    if weights is None:
        return {}
    folder = Path(weights)
    if not folder.is_dir():
        from huggingface_hub import snapshot_download

        folder = Path(snapshot_download(weights, allow_patterns=["*.onnx"]))
    files = {kind: path for kind in ("det", "rec") for path in sorted(folder.rglob(f"*{kind}*.onnx"))[:1]}
    if not files:
        raise FileNotFoundError(f"{weights} holds no *det*.onnx or *rec*.onnx file.")
    return files


class CarefulOcr:
    """Each network loads when it is first needed, which on clean scans is seldom."""

    def __init__(self, weights: str | None = None, threads: int = 1) -> None:
        self._weights, self._threads = weights, threads

    def read_lines(self, picture: np.ndarray, found: Sequence[Line]) -> list[ReadLine]:
        return [self._read_line(picture, line) for line in found]

    def find_lines(self, picture: np.ndarray, angle: float) -> list[Line]:
        scale = min(2.0, math.sqrt(FINDER_PIXELS / picture.size))
        level, back = lines.turned(resized(picture, scale), angle)
        boxes = self._finder(cv2.cvtColor(level, cv2.COLOR_GRAY2BGR)).boxes
        found = []
        for top_left, top_right, bottom_right, bottom_left in () if boxes is None else boxes.astype(float):
            height = float(np.linalg.norm(bottom_left - top_left))
            box = Line.between((top_left + bottom_left) / 2, (top_right + bottom_right) / 2, height)
            inset = min(0.15 * height, box.length / 4)
            found.append(box.part(inset, box.length - inset).moved(back / scale))
        return found

    def _read_line(self, picture: np.ndarray, line: Line) -> ReadLine:
        tight = line._replace(height=line.height * ZOOM)
        crop = strips.cut(picture, tight, HEIGHT).astype(np.float32) / 127.5 - 1
        padded = np.pad(crop, ((0, 0), (0, max(0, 2 * HEIGHT - crop.shape[1]))))
        latin, characters = self._latin
        chances = self._recogniser.session(np.repeat(padded[None, None], 3, axis=1))[0][:, latin]
        words = ctc.decode(
            tight, chances.argmax(axis=1), chances.max(axis=1), characters, FRAME, inside_only=True
        ).words
        return ReadLine(line, [word._replace(text=fold(word.text), careful=True) for word in words])

    @cached_property
    def _latin(self) -> tuple[list[int], list[str]]:
        """The classes that we let it choose from. It knows Chinese too, and would see it in specks and ticks."""
        characters = self._recogniser.postprocess_op.character
        classes = [0] + [
            index
            for index, character in enumerate(characters)
            if len(character) == 1
            and (ord(character) < 0x180 or unicodedata.category(character) in ("Sc", "Pi", "Pf") or character in "–—•™")
            and unicodedata.east_asian_width(character) not in "FW"
        ]
        return classes, [characters[index] for index in classes]

    @cached_property
    def _recogniser(self) -> Any:
        from rapidocr.ch_ppocr_rec import TextRecognizer

        return TextRecognizer(self._configuration("rec"))

    @cached_property
    def _finder(self) -> Any:
        from rapidocr.ch_ppocr_det import TextDetector

        return TextDetector(self._configuration("det"))

    def _configuration(self, kind: str) -> Any:
        from rapidocr import RapidOCR

        quiet_onnxruntime()
        settings = RapidOCR(
            params={
                "Global.log_level": "error",
                "EngineConfig.onnxruntime.intra_op_num_threads": self._threads,
                "EngineConfig.onnxruntime.inter_op_num_threads": 1,
                "Det.limit_type": "max",
                "Det.limit_side_len": 2000,
            }
        ).cfg
        section = settings[kind.capitalize()]
        section.engine_cfg = settings.EngineConfig.onnxruntime
        section.model_root_dir = settings.Global.model_root_dir
        # Left to find its own weights, RapidOCR downloads them if they are missing or changed.
        bundled = Path(section.model_root_dir, f"PP-OCRv6_{kind}_small.onnx")
        section.model_path = weight_files(self._weights).get(kind, bundled)
        return section
