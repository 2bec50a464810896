"""Read lines, from one page or from many, a strip at a time."""

from collections.abc import Iterator, Sequence

from pagemill.models.ocr import ctc, strips
from pagemill.models.ocr.alphabet import CHARACTER_OF
from pagemill.models.ocr.best_path import best_path
from pagemill.models.ocr.ctc import Places, ReadLine
from pagemill.models.ocr.network_runtime import Crop, NetworkRuntime
from pagemill.models.ocr.second_look import reconsider
from pagemill.models.ocr.views import Array

FRAME_WIDTH = strips.FRAME / strips.HEIGHT  # in line heights


def read_crops(
    runtime: NetworkRuntime, crops: Sequence[Crop[Array]], inside_only: bool = False, at_a_glance: bool = False
) -> Iterator[ReadLine]:
    """At a glance, doubtful words are left as the best path has them."""
    for stripful in _stripfuls(crops, runtime.strip_width):
        yield from _read_strip(runtime, stripful, inside_only, at_a_glance)


def _stripfuls(crops: Sequence[Crop[Array]], strip_width: int) -> Iterator[list[Crop[Array]]]:
    stripful = []
    width = 0
    for crop in crops:
        stripful.append(crop)
        width += strips.width_of(crop.line)
        if width > strip_width:
            yield stripful
            stripful = []
            width = 0
    if stripful:
        yield stripful


def _read_strip(
    runtime: NetworkRuntime, crops: list[Crop[Array]], inside_only: bool, at_a_glance: bool
) -> list[ReadLine]:
    strip, spans = runtime.cut(crops)
    frames = runtime.recognise(strip)
    places = Places.of(spans, len(frames.classes))
    path = best_path(runtime, frames, places)
    if not at_a_glance:
        reconsider(runtime, strip, frames, path)
    found = [crop.line for crop in crops]
    classes, confidence, struck, _ = path
    return ctc.decode_strip(found, places, classes, confidence, struck, CHARACTER_OF, FRAME_WIDTH, inside_only)
