"""What a page paints, in order: lines of text, shapes and pictures. Boxes are not yet rotated for the viewer."""

import math
from typing import Any, NamedTuple

import numpy as np
import pymupdf

from pagemill.pipeline.layout.boxes import NO_BOXES, as_boxes, covered_shares
from pagemill.pipeline.types.colours import BLACK, OPAQUE, shade_of
from pagemill.pipeline.types.page import Box

UNPAINTED = -1  # the shade of text that leaves no mark
TOO_SMALL_TO_SEE = 1.5  # points
FEW_WORDS = 30
INSIDE_RUN = 0.9  # the share of a word's box
_FLAGS = pymupdf.TEXT_CLIP | pymupdf.TEXT_COLLECT_VECTORS
_PAINTED = pymupdf.mupdf.FZ_STEXT_FILLED | pymupdf.mupdf.FZ_STEXT_STROKED
_TEXT_BLOCK = pymupdf.mupdf.FZ_STEXT_BLOCK_TEXT
_PICTURE_BLOCK = pymupdf.mupdf.FZ_STEXT_BLOCK_IMAGE
_SHAPE_BLOCK = pymupdf.mupdf.FZ_STEXT_BLOCK_VECTOR

# This is more than half of the time to list words, and our boxes get their height from the font size anyway.
pymupdf.TOOLS.unset_quad_corrections(True)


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


def painting_of(page: pymupdf.Page) -> Painting:
    text_page = page.get_textpage(flags=_FLAGS | pymupdf.TEXT_PRESERVE_IMAGES)
    pictures = _pictures(text_page)
    if pictures:
        text_page = page.get_textpage(flags=_FLAGS)  # or else listing its blocks would encode each picture
    blocks = text_page.extractDICT()["blocks"]
    runs, odd_spans = _runs([block for block in blocks if block["type"] == _TEXT_BLOCK])
    texts, boxes, run_of_word = _words(text_page, runs)
    return Painting(
        texts=texts,
        boxes=boxes,
        run_of_word=run_of_word,
        runs=runs,
        odd_spans=odd_spans,
        shapes=_shapes([block for block in blocks if block["type"] == _SHAPE_BLOCK]),
        pictures=pictures if pictures and _may_have_pictures(page, len(texts)) else [],
    )


def _pictures(text_page: pymupdf.TextPage) -> list[dict[str, Any]]:
    """PyMuPDF's own list fails on a text page that holds shapes."""
    pictures = []
    block = text_page.this.m_internal.first_block
    while block:
        if block.type == _PICTURE_BLOCK:
            pictures.append(_picture(pymupdf.mupdf.FzStextBlock(block)))
        block = block.next
    return pictures


def _picture(block: pymupdf.mupdf.FzStextBlock) -> dict[str, Any]:
    image = block.i_image()
    return {
        "bbox": pymupdf.JM_py_from_rect(block.m_internal.bbox),
        "transform": pymupdf.JM_py_from_matrix(block.i_transform()),
        "width": image.w(),
        "height": image.h(),
        "colorspace": pymupdf.mupdf.ll_fz_colorspace_n(image.m_internal.colorspace),
        "has-mask": bool(image.m_internal.mask),
    }


def _may_have_pictures(page: pymupdf.Page, word_count: int) -> bool:
    """MuPDF takes a colour gradient for a picture too, which on a page of text it is not."""
    return bool(word_count < FEW_WORDS or not page.parent.is_pdf or page.first_annot or page.get_images())


def _runs(blocks: list[dict[str, Any]]) -> tuple[Runs, list[OddSpan]]:
    """Each line is taken to be in the type of its longest span."""
    boxes: list[Box] = []
    rows = []
    odd_spans = []
    for block in blocks:
        for line in block["lines"]:
            spans = [span for span in line["spans"] if span["text"].strip()]
            if not spans:
                continue
            longest = spans[0] if len(spans) == 1 else max(spans, key=_printed_length)
            shade = _span_shade(longest)
            for span in spans:
                if span is not longest and _span_shade(span) != shade:
                    odd_spans.append(OddSpan(len(boxes), span["bbox"], _span_shade(span)))
            across, down = line["dir"]
            angle = math.degrees(math.atan2(down, across)) if down or across < 0 else 0
            _, baseline = longest["origin"]
            bold = longest["flags"] & pymupdf.TEXT_FONT_BOLD
            boxes.append(line["bbox"])
            rows.append((block["number"], baseline, longest["size"], angle, bold, shade))
    order, baselines, sizes, angles, bolds, shades = np.array(rows, float).reshape(-1, 6).T
    return Runs(as_boxes(boxes), order, baselines, sizes, angles, bolds != 0, shades), odd_spans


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
    rows = []
    continues_path = False
    for block in blocks:
        is_filled = not block["stroked"]
        is_whole_path = not (continues_path or block["continues"])
        is_solid = is_filled and is_whole_path and block["isrect"] and block["alpha"] == OPAQUE
        shade = shade_of(block["color"], block["alpha"])
        rows.append((block["number"], shade, is_filled, is_solid, block["isrect"]))
        continues_path = block["continues"]
    order, shades, filled, solid, rectangular = np.array(rows, float).reshape(-1, 5).T
    return Shapes(
        boxes=as_boxes([block["bbox"] for block in blocks]),
        order=order,
        shades=shades,
        filled=filled != 0,
        solid=solid != 0,
        curved=rectangular == 0,
    )


def _words(text_page: pymupdf.TextPage, runs: Runs) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Each word's text, box and run."""
    words = text_page.extractWORDS() if len(runs.boxes) else []
    if not words:
        return [], NO_BOXES, np.empty(0, int)
    *edges, texts, _, _, positions_in_line = zip(*words, strict=True)
    boxes = np.array([np.fromiter(edge, float, len(words)) for edge in edges]).T
    opens_line = np.fromiter(positions_in_line, int, len(words)) == 0
    return list(texts), boxes, _runs_of_words(boxes, opens_line, runs.boxes)


def _runs_of_words(boxes: np.ndarray, opens_line: np.ndarray, run_boxes: np.ndarray) -> np.ndarray:
    """MuPDF numbers lines differently for words than for spans, and each list leaves out some that the other has."""
    line_of_word = np.cumsum(opens_line) - 1
    if line_of_word[-1] + 1 == len(run_boxes):
        return line_of_word
    run = -1
    run_of_line = []
    for first_word in boxes[opens_line]:
        shares = covered_shares(first_word[None], run_boxes[run + 1 :])[0]
        holders = np.flatnonzero(shares > INSIDE_RUN)
        if len(holders):
            run += 1 + int(holders[0])
        run_of_line.append(max(run, 0))
    return np.array(run_of_line, int)[line_of_word]
