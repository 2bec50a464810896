"""Which of the lines that are found on a page of real paper are text, going by the page's true text."""

from typing import NamedTuple

import numpy as np

from pagemill.models.ocr.ctc import ReadLine
from pagemill.models.ocr.fast import OVERVIEW_PIXELS, FastOcr
from pagemill.models.ocr.network_runtime import Look
from pagemill.models.ocr.strips import Line, overlap
from pagemill.models.ocr.training import transcripts
from pagemill.models.ocr.views import resized, scale_for

ZOOMS = (0.65, 0.4)  # at which the finder sees some of what it misses at its own scale
SAME_PLACE = 0.2  # of a line
LEGIBLE = 0.9  # a confidence
SHORT = 1.5  # line heights
FEW_CHARACTERS = 2
THICKEST_RULE = 0.55  # of the page's usual line height


class CheckedLines(NamedTuple):
    texts: dict[Line, str]
    unknown: list[Line]  # may be handwriting, or print that the transcript leaves out
    marks: list[Line]  # specks, holes, ticks and dashed rules


def checked_lines(fast: FastOcr, pixels: np.ndarray, page: transcripts.Transcribed) -> CheckedLines:
    first = fast.read_lines(pixels, fast.find_lines(pixels, angle=0))
    texts = _true_texts(first, page)
    usual_height = np.median([line.height for line in texts])
    missed: list[ReadLine] = []
    for zoom in ZOOMS:
        taken = [*texts, *(read.line for read in missed)]
        others = [line for line in _found_at(fast, pixels, zoom) if overlap(line, taken) < SAME_PLACE]
        missed += [read for read in fast.read_lines(pixels, others) if read.confidence > LEGIBLE]
    kept = [read for read in first if overlap(read.line, [other.line for other in missed]) < SAME_PLACE]
    texts = _true_texts(kept + missed, page)

    checked = CheckedLines({}, [], [])
    for read in kept + missed:
        line = read.line
        is_tiny = line.height < THICKEST_RULE * usual_height
        is_short = line.length < SHORT * line.height and len(read.text) <= FEW_CHARACTERS
        if line in texts and not is_tiny:
            checked.texts[line] = texts[line]
        elif not read.words or ((is_tiny or is_short) and read.confidence < LEGIBLE):
            checked.marks.append(line)
        elif not is_tiny or len(read.text) > 1:
            checked.unknown.append(line)
    return checked


def _true_texts(read: list[ReadLine], page: transcripts.Transcribed) -> dict[Line, str]:
    texts = transcripts.true_texts([line.text for line in read], page)
    return {read[index].line: text for index, text in texts.items()}


def _found_at(fast: FastOcr, pixels: np.ndarray, zoom: float) -> list[Line]:
    scale = zoom * scale_for(pixels, OVERVIEW_PIXELS)
    (view,) = fast.runtime.hold([resized(pixels, scale)])
    (found,) = fast.runtime.find([Look(view, angle=0)])
    return [line.moved(np.eye(2, 3) / scale) for line in found.lines]
