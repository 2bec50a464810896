"""The careful tier: PP-OCRv6, as RapidOCR ships it, for the few lines that need a second opinion."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from pagemill.models.ocr import ctc, strips
from pagemill.models.ocr.alphabet import BLANK, fold
from pagemill.models.ocr.ctc import ReadLine
from pagemill.models.ocr.strips import Line
from pagemill.models.ocr.views import resized, scale_for, turned
from pagemill.models.onnx_sessions import cpu_session, quiet_onnxruntime

HEIGHT = 48  # pixels of a crop
NARROWEST_CROP = 2 * HEIGHT
FRAME_WIDTH = 8 / HEIGHT
ZOOM = 0.85  # it was trained on tighter crops than the fast tier's
FINDER_PIXELS = 1_500_000
FINDER_PADDING = 0.15  # line heights that its boxes reach past the ink
_END_OF_LATIN = 0x180
_CURRENCIES_AND_QUOTES = ("Sc", "Pi", "Pf")


def weight_files(weights: str | None) -> dict[str, Path]:
    """The `det` and `rec` models in a folder or a Hugging Face repository. RapidOCR's own serve for any other."""
    if weights is None:
        return {}
    folder = Path(weights)
    if not folder.is_dir():
        from huggingface_hub import snapshot_download

        folder = Path(snapshot_download(weights, allow_patterns=["*.onnx"]))
    files = {}
    for kind in ("det", "rec"):
        paths = sorted(folder.rglob(f"*{kind}*.onnx"))
        if paths:
            files[kind] = paths[0]
    if not files:
        raise FileNotFoundError(f"{weights} holds no *det*.onnx or *rec*.onnx file.")
    return files


class CarefulOcr:
    """An `OcrEngine` whose networks each load when first needed, which on clean scans is seldom."""

    def __init__(self, weights: str | None = None, threads: int = 1) -> None:
        self._weights = weights
        self._threads = threads

    def find_lines(self, picture: np.ndarray, angle: float) -> list[Line]:
        scale = scale_for(picture, FINDER_PIXELS)
        level, to_resized = turned(resized(picture, scale), angle)
        boxes = self._finder(cv2.cvtColor(level, cv2.COLOR_GRAY2BGR)).boxes
        if boxes is None:
            return []
        return [_line_in(corners).moved(to_resized / scale) for corners in boxes.astype(float)]

    def read_lines(self, picture: np.ndarray, found: Sequence[Line], inside_only: bool = False) -> list[ReadLine]:
        return [self._read_line(picture, line, inside_only) for line in found]

    def frames(self, crop: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """Each frame's probabilities for a crop that is `HEIGHT` high, and the character of each column."""
        (pixels,) = self._recogniser.get_inputs()
        ((probabilities,),) = self._recogniser.run(None, {pixels.name: _network_input(crop)})
        return probabilities[:, list(self._latin_characters)], list(self._latin_characters.values())

    def _read_line(self, picture: np.ndarray, line: Line, inside_only: bool) -> ReadLine:
        tight = line._replace(height=line.height * ZOOM)
        latin, characters = self.frames(strips.cut(picture, tight, HEIGHT))
        read = ctc.decode(
            tight, latin.argmax(axis=1), latin.max(axis=1), characters, FRAME_WIDTH, inside_only=inside_only
        )
        return ReadLine(line, [word._replace(text=fold(word.text), careful=True) for word in read.words])

    @cached_property
    def _latin_characters(self) -> dict[int, str]:
        """The classes that we let it choose from. It knows Chinese too, and would see it in specks and ticks."""
        listed = self._recogniser.get_modelmeta().custom_metadata_map.get("character")
        if listed is None:
            raise ValueError(f"{self._file('rec')} does not list its characters, as RapidOCR's models do.")
        characters = ["", *listed.splitlines(), " "]
        return {
            index: character for index, character in enumerate(characters) if index == BLANK or _is_latin(character)
        }

    @cached_property
    def _recogniser(self) -> Any:
        """Without RapidOCR's code, which takes longer to start than several pages take to read."""
        return cpu_session(self._file("rec"), self._threads)

    @cached_property
    def _finder(self) -> Any:
        from rapidocr import RapidOCR
        from rapidocr.ch_ppocr_det import TextDetector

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
        settings.Det.engine_cfg = settings.EngineConfig.onnxruntime
        settings.Det.model_root_dir = settings.Global.model_root_dir
        # Left to find its own weights, RapidOCR downloads them if they are missing or changed.
        settings.Det.model_path = self._file("det")
        return TextDetector(settings.Det)

    def _file(self, kind: str) -> Path:
        bundled = distribution("rapidocr").locate_file(f"rapidocr/models/PP-OCRv6_{kind}_small.onnx")
        return weight_files(self._weights).get(kind, Path(str(bundled)))


def _line_in(corners: np.ndarray) -> Line:
    top_left, top_right, bottom_right, bottom_left = corners
    height = float(np.linalg.norm(bottom_left - top_left))
    axis = Line.between((top_left + bottom_left) / 2, (top_right + bottom_right) / 2, height)
    inset = min(FINDER_PADDING * height, axis.length / 4)
    return axis.part(inset, axis.length - inset)


def _network_input(crop: np.ndarray) -> np.ndarray:
    """A batch of one picture in three equal colours, from -1 to 1."""
    centred = crop.astype(np.float32) / 127.5 - 1
    padding = max(0, NARROWEST_CROP - crop.shape[1])
    padded = np.pad(centred, ((0, 0), (0, padding)))
    return np.repeat(padded[None, None], 3, axis=1)


def _is_latin(character: str) -> bool:
    if len(character) != 1 or unicodedata.east_asian_width(character) in ("F", "W"):
        return False
    is_sign = unicodedata.category(character) in _CURRENCIES_AND_QUOTES or character in "–—•™"
    return is_sign or ord(character) < _END_OF_LATIN
