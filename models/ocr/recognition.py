"""Read lines, from one page or from many, a strip at a time."""

from collections.abc import Callable, Iterator, Sequence

from pagemill.models.ocr import cascade, ctc, strips
from pagemill.models.ocr.alphabet import CHARACTER_OF
from pagemill.models.ocr.best_path import BestPath, best_path
from pagemill.models.ocr.ctc import Places, ReadLine
from pagemill.models.ocr.network_runtime import Crop, Frames, NetworkRuntime
from pagemill.models.ocr.second_look import reconsider
from pagemill.models.ocr.views import Array

FRAME_WIDTH = strips.FRAME / strips.HEIGHT  # in line heights

# How much work a strip gets: one of the four functions below.
Effort = Callable[[NetworkRuntime, Array, Places], BestPath]


def skim(runtime: NetworkRuntime, strip: Array, places: Places) -> BestPath:
    """The small recogniser alone, whose confidence tells whether the print is clean."""
    return best_path(runtime, runtime.recognise_quickly(strip), places)


def glance(runtime: NetworkRuntime, strip: Array, places: Places) -> BestPath:
    """The recogniser alone, since a search for the best reading of upside-down text is in vain."""
    return best_path(runtime, runtime.recognise(strip), places)


def of_clean_print(runtime: NetworkRuntime, strip: Array, places: Places) -> BestPath:
    return _settled(runtime, strip, cascade.recognise(runtime, strip, places), places)


def of_any_print(runtime: NetworkRuntime, strip: Array, places: Places) -> BestPath:
    return _settled(runtime, strip, runtime.recognise(strip), places)


def read_crops(
    runtime: NetworkRuntime, crops: Sequence[Crop[Array]], effort: Effort, inside_only: bool = False
) -> Iterator[ReadLine]:
    for stripful in _stripfuls(crops, runtime.strip_width):
        strip, spans = runtime.cut(stripful)
        places = Places.of(spans, strip.shape[1] // strips.FRAME)
        classes, confidence, struck, *_ = effort(runtime, strip, places)
        found = [crop.line for crop in stripful]
        yield from ctc.decode_strip(found, places, classes, confidence, struck, CHARACTER_OF, FRAME_WIDTH, inside_only)


def _settled(runtime: NetworkRuntime, strip: Array, frames: Frames, places: Places) -> BestPath:
    path = best_path(runtime, frames, places)
    reconsider(runtime, strip, frames, path)
    return path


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
