"""What it takes to run the fast tier's networks. ONNX Runtime and torch each do it."""

from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from pagemill.models.ocr.jpeg import Image
from pagemill.models.ocr.lines import Found
from pagemill.models.ocr.strips import Line
from pagemill.models.ocr.views import Array

WEIGHTS = Path(__file__).with_name("weights")
# The recogniser's scores for a frame: CTC's blank and the alphabet, and last "struck out".
CLASS_SCORES = slice(-1)
STRUCK_SCORE = -1
STRUCK = 0.0  # a logit
MAYBE_STRUCK = -3.0  # the small recogniser only has to raise the doubt

Held = TypeVar("Held")  # a picture as a runtime holds it: it has a `shape`, and can be sliced


class Look(NamedTuple, Generic[Held]):
    """For the lines of a picture that run at about `angle`."""

    picture: Held
    angle: float


class Crop(NamedTuple, Generic[Held]):
    picture: Held
    line: Line


class Frames(NamedTuple):
    """For each step along a strip: each class's probability, the likeliest class, and whether it is struck out."""

    probabilities: Array
    classes: Array
    struck: Array


class NetworkRuntime(Protocol):
    """Pictures, strips and frames stay with the runtime, which may be on a GPU, until they are `fetched`."""

    strip_width: int  # pixels of line that it does best to take at once
    batch_pixels: int  # of the pages that it holds at once; 0 if it gains nothing from having several
    arrays: ModuleType  # numpy or torch
    out_of_memory: type[Exception]

    def hold(self, images: Sequence[Image]) -> list[Any]:
        """A batch of pages, decoded. The other methods take the pictures of one batch at a time."""

    def pixels(self, pictures: Sequence[Any]) -> list[np.ndarray]:
        """What `hold` decoded."""

    def resized(self, picture: Any, scale: float) -> Any: ...

    def find(self, looks: Sequence[Look[Any]]) -> list[Found]: ...

    def cut(self, crops: Sequence[Crop[Any]]) -> tuple[Array, list[slice]]:
        """One strip of ink, and the frames that each crop takes in it."""

    def warped(self, strip: Array, move: np.ndarray, width: int) -> Array:
        """The strip after an affine map."""

    def placed(self, array: np.ndarray) -> Array: ...

    def fetched(self, arrays: Sequence[Array]) -> list[np.ndarray]:
        """Each call waits for the device."""

    def recognise(self, strip: Array) -> Frames:
        """One strip, as `strips.join` makes it, to its frames."""

    def recognise_quickly(self, strip: Array) -> Frames:
        """The same, by the small recogniser."""

    def recognise_closely(self, strip: Array) -> Frames:
        """The same, by the large recogniser."""
