"""What a page paints, in order: lines of text, shapes and pictures. Boxes are not yet rotated for the viewer."""

import math
from typing import Any, NamedTuple

import numpy as np
import pymupdf

from pagemill.pipeline.layout.tokens import covered_shares
from pagemill.pipeline.types.colours import shade_of

_FLAGS = pymupdf.TEXT_CLIP | pymupdf.TEXT_COLLECT_VECTORS
_PAINTED = pymupdf.mupdf.FZ_STEXT_FILLED | pymupdf.mupdf.FZ_STEXT_STROKED
_TEXT, _PICTURE, _SHAPE = 0, 1, 3
TOO_SMALL_TO_SEE = 1.5  # points
FEW_WORDS = 30

# This is more than half of the time to list words, and our boxes get their height from the font size anyway.
pymupdf.TOOLS.unset_quad_corrections(True)


class Runs(NamedTuple):
    """Columns, one row for each line of text. `shades` go from 0 (black) to 255 (white)."""

    order: np.ndarray
    baselines: np.ndarray
    sizes: np.ndarray
    angles: np.ndarray
    bold: np.ndarray
    shades: np.ndarray


class Shapes(NamedTuple):
    boxes: np.ndarray
    order: np.ndarray
    shades: np.ndarray
    filled: np.ndarray
    solid: np.ndarray  # one opaque, filled rectangle
    curved: np.ndarray


class Painting(NamedTuple):
    """`odd_spans` are rows of run, box and shade for text that is not painted (shade -1) or unlike its line."""

    texts: list[str]
    boxes: np.ndarray
    run_of_word: np.ndarray
    runs: Runs
    odd_spans: np.ndarray
    shapes: Shapes
    pictures: list[dict[str, Any]]


def _span_shade(span: dict[str, Any]) -> float:
    if not span["char_flags"] & _PAINTED or not span["alpha"] or span["size"] < TOO_SMALL_TO_SEE:
        return -1
    return shade_of(span["color"], span["alpha"]) if span["color"] or span["alpha"] < 255 else 0


def painting_of(page: pymupdf.Page) -> Painting:
    text_page = page.get_textpage(flags=_FLAGS | pymupdf.TEXT_PRESERVE_IMAGES)
    if shows_pictures := _has_picture_block(text_page):
        text_page = page.get_textpage(flags=_FLAGS)  # or else listing its blocks would encode each picture
    runs: list[tuple[float, ...]] = []
    odd_spans, shapes = [], []
    continued = False
    for block in text_page.extractDICT()["blocks"]:
        order = block["number"]
        if block["type"] == _SHAPE:
            filled, plain = not block["stroked"], block["isrect"]
            solid = filled and plain and block["alpha"] == 255 and not (continued or block["continues"])
            shapes.append((*block["bbox"], order, shade_of(block["color"], block["alpha"]), filled, solid, not plain))
            continued = block["continues"]
        for line in block["lines"] if block["type"] == _TEXT else ():
            if not (spans := line["spans"]):
                continue
            main = spans[0] if len(spans) == 1 else max(spans, key=lambda span: len(span["text"].strip()))
            if not main["text"].strip():
                continue
            shade = _span_shade(main)
            for span in spans if len(spans) > 1 else ():
                if span is not main and (own := _span_shade(span)) != shade and span["text"].strip():
                    odd_spans.append((len(runs), *span["bbox"], own))
            across, down = line["dir"]
            angle = math.degrees(math.atan2(down, across)) if down or across < 0 else 0
            bold = main["flags"] & pymupdf.TEXT_FONT_BOLD
            runs.append((order, main["origin"][1], main["size"], angle, bold, shade, *line["bbox"]))

    words = text_page.extractWORDS() if runs else []
    left, top, right, bottom, texts, blocks, lines, _ = zip(*words, strict=True) if words else [()] * 8
    run_table, shape_table = np.array(runs).reshape(-1, 10), np.array(shapes).reshape(-1, 9)
    boxes = np.array([left, top, right, bottom], float).T
    # MuPDF takes a colour gradient for a picture too, which on a page of text it is not.
    has_pictures = shows_pictures and (
        len(words) < FEW_WORDS or not page.parent.is_pdf or page.first_annot or page.get_images()
    )
    return Painting(
        list(texts),
        boxes,
        _runs_of_words(boxes, np.array(blocks, int) << 20 | np.array(lines, int), run_table[:, 6:]),
        Runs(*run_table[:, :6].T),
        np.array(odd_spans).reshape(-1, 6),
        Shapes(shape_table[:, :4], *shape_table[:, 4:6].T, *shape_table[:, 6:].T.astype(bool)),
        _pictures(page) if has_pictures else [],
    )


def _has_picture_block(text_page: pymupdf.TextPage) -> bool:
    block = text_page.this.m_internal.first_block
    while block and block.type != _PICTURE:
        block = block.next
    return bool(block)


def _runs_of_words(boxes: np.ndarray, keys: np.ndarray, run_boxes: np.ndarray) -> np.ndarray:
    """MuPDF numbers lines differently for words than for spans, and each list leaves out some that the other has."""
    opens_line = keys != np.concatenate([[-1], keys[:-1]])
    firsts, line_of_word = np.flatnonzero(opens_line), np.cumsum(opens_line) - 1
    if len(firsts) == len(run_boxes):
        return line_of_word
    run, runs = -1, []
    for box in boxes[firsts]:
        holds = np.flatnonzero(covered_shares(box[None], run_boxes[run + 1 :])[0] > 0.9)
        run = run + 1 + int(holds[0]) if len(holds) else run
        runs.append(max(run, 0))
    return np.array(runs, int)[line_of_word]


def _pictures(page: pymupdf.Page) -> list[dict[str, Any]]:
    return page.get_textpage(flags=pymupdf.TEXT_CLIP | pymupdf.TEXT_PRESERVE_IMAGES).extractIMGINFO()
