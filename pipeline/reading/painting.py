"""What a page paints, in order: lines of text, shapes and pictures. Boxes are not yet rotated for the viewer."""

import math
from typing import Any, NamedTuple

import numpy as np
import pymupdf

from pagemill.pipeline.layout.boxes import NO_BOXES, heights, widths
from pagemill.pipeline.reading.listing import Listing
from pagemill.pipeline.types.colours import BLACK, OPAQUE, shade_of
from pagemill.pipeline.types.page import Box

UNPAINTED = -1  # the shade of text that leaves no mark
TOO_SMALL_TO_SEE = 1.5  # points
INSIDE_RUN = 0.9  # the share of a word's box
_PAINTED = pymupdf.mupdf.FZ_STEXT_FILLED | pymupdf.mupdf.FZ_STEXT_STROKED
_BOLD = pymupdf.TEXT_FONT_BOLD
_TEXT_BLOCK = pymupdf.mupdf.FZ_STEXT_BLOCK_TEXT
_SHAPE_BLOCK = pymupdf.mupdf.FZ_STEXT_BLOCK_VECTOR


class Runs(NamedTuple):
    """Columns, one row for each line of text. `shades` go from 0 (black) to 255 (white)."""

    boxes: np.ndarray
    order: np.ndarray
    baselines: np.ndarray
    sizes: np.ndarray
    angles: np.ndarray
    bold: np.ndarray
    shades: np.ndarray


class OddSpan(NamedTuple):
    """A part of a line of text whose shade is not that of the rest."""

    run: int
    box: Box
    shade: float


class Shapes(NamedTuple):
    """Columns, one row for each rectangle or path."""

    boxes: np.ndarray
    thickness: np.ndarray  # the shorter side
    length: np.ndarray
    order: np.ndarray
    shades: np.ndarray
    filled: np.ndarray
    solid: np.ndarray  # one opaque, filled rectangle
    curved: np.ndarray


class Painting(NamedTuple):
    """`texts`, `boxes` and `run_of_word` have a row for each word. `pictures` are as PyMuPDF describes them."""

    texts: list[str]
    boxes: np.ndarray
    run_of_word: np.ndarray
    runs: Runs
    odd_spans: list[OddSpan]
    shapes: Shapes
    pictures: list[dict[str, Any]]


def painting_from(listing: Listing) -> Painting:
    runs, odd_spans = _runs([block for block in listing.blocks if block["type"] == _TEXT_BLOCK])
    texts, boxes, run_of_word = _words(listing.words, runs)
    return Painting(
        texts=texts,
        boxes=boxes,
        run_of_word=run_of_word,
        runs=runs,
        odd_spans=odd_spans,
        shapes=_shapes([block for block in listing.blocks if block["type"] == _SHAPE_BLOCK]),
        pictures=listing.pictures,
    )


def _runs(blocks: list[dict[str, Any]]) -> tuple[Runs, list[OddSpan]]:
    """Each line is taken to be in the type of its longest span."""
    edges: list[float] = []
    values: list[float] = []
    odd_spans = []
    count = 0
    for block in blocks:
        for line in block["lines"]:
            spans = line["spans"]
            longest = spans[0] if len(spans) == 1 else max(spans, key=_printed_length, default=None)
            if not longest or not longest["text"].strip():
                continue
            shade = _span_shade(longest)
            for span in spans:
                if span is not longest and _span_shade(span) != shade and _printed_length(span):
                    odd_spans.append(OddSpan(count, span["bbox"], _span_shade(span)))
            across, down = line["dir"]
            angle = math.degrees(math.atan2(down, across)) if down or across < 0 else 0.0
            _, baseline = longest["origin"]
            edges += line["bbox"]
            values += (block["number"], baseline, longest["size"], angle, longest["flags"] & _BOLD, shade)
            count += 1
    order, baselines, sizes, angles, bolds, shades = _table(values, columns=6).T
    return Runs(_table(edges, columns=4), order, baselines, sizes, angles, bolds != 0, shades), odd_spans


def _table(values: list[float], columns: int) -> np.ndarray:
    """From the values of row after row. numpy is slower with a list of rows."""
    return np.fromiter(values, float, len(values)).reshape(-1, columns)


def _printed_length(span: dict[str, Any]) -> int:
    return len(span["text"].strip())


def _span_shade(span: dict[str, Any]) -> float:
    alpha = span["alpha"]
    if not span["char_flags"] & _PAINTED or not alpha or span["size"] < TOO_SMALL_TO_SEE:
        return UNPAINTED
    if span["color"] == BLACK and alpha == OPAQUE:
        return BLACK
    return shade_of(span["color"], alpha)


def _shapes(blocks: list[dict[str, Any]]) -> Shapes:
    edges: list[float] = []
    values: list[float] = []
    continues_path = False
    for block in blocks:
        is_filled = not block["stroked"]
        is_whole_path = not (continues_path or block["continues"])
        is_solid = is_filled and is_whole_path and block["isrect"] and block["alpha"] == OPAQUE
        shade = shade_of(block["color"], block["alpha"])
        edges += block["bbox"]
        values += (block["number"], shade, is_filled, is_solid, block["isrect"])
        continues_path = block["continues"]
    order, shades, filled, solid, rectangular = _table(values, columns=5).T
    boxes = _table(edges, columns=4)
    width = widths(boxes)
    height = heights(boxes)
    return Shapes(
        boxes=boxes,
        thickness=np.minimum(width, height),
        length=np.maximum(width, height),
        order=order,
        shades=shades,
        filled=filled != 0,
        solid=solid != 0,
        curved=rectangular == 0,
    )


def _words(words: list[tuple[Any, ...]], runs: Runs) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Each word's text, box and run."""
    if not words or not len(runs.boxes):
        return [], NO_BOXES, np.empty(0, int)
    *edges, texts, _, _, positions_in_line = zip(*words, strict=True)
    boxes = np.array([np.fromiter(edge, float, len(words)) for edge in edges]).T
    opens_line = np.fromiter(positions_in_line, int, len(words)) == 0
    return list(texts), boxes, _runs_of_words(boxes, opens_line, runs.boxes)


def _runs_of_words(boxes: np.ndarray, opens_line: np.ndarray, run_boxes: np.ndarray) -> np.ndarray:
    """MuPDF numbers lines differently for words than for spans, and each list leaves out some that the other has."""
    line_of_word = opens_line.cumsum() - 1
    if line_of_word[-1] + 1 == len(run_boxes):
        return line_of_word
    runs = run_boxes.tolist()
    run = -1
    run_of_line = []
    for first_word in boxes[opens_line].tolist():
        later_runs = range(run + 1, len(runs))
        run = next((later for later in later_runs if _holds(runs[later], first_word)), run)
        run_of_line.append(max(run, 0))
    return np.array(run_of_line, int)[line_of_word]


def _holds(run: list[float], word: list[float]) -> bool:
    run_left, run_top, run_right, run_bottom = run
    left, top, right, bottom = word
    shared_width = min(right, run_right) - max(left, run_left)
    shared_height = min(bottom, run_bottom) - max(top, run_top)
    return shared_width > 0 and shared_width * shared_height > INSIDE_RUN * (right - left) * (bottom - top)
