"""What a native page's shapes amount to: rules, the edges of boxes and shaded cells, pen strokes and letters."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pymupdf

from pagemill.pipeline.layout.boxes import NO_BOXES, as_boxes, centres, edges, heights, widths
from pagemill.pipeline.reading.painting import Shapes
from pagemill.pipeline.types.colours import WHITE
from pagemill.pipeline.types.page import Box

# Shades, from 0 (black) to 255 (white).
PALEST_INK = 245
PALEST_FILL = 252
SAME_SHADE = 2

# In points.
THICKEST_RULE = 3.0
SHORTEST_RULE = 4
THINNEST_OUTLINE = 1
TALLEST_OUTLINE = 150
SHORTEST_MARK = 2.5
LONGEST_TICK = 8
WIDTH_STEP = 20  # strokes of one length are padded by different amounts
BESIDE_EDGE = 0.3
GREATEST_SLOPE = 0.5  # from one end of a rule to the other

MOST_BARE_RULES = 8  # on a page that has nothing else, and is blank
MOST_FILLS = 1000  # bounds the work on a page that is one large drawing

_OUTWARDS = np.array([(0, -1), (0, 1), (-1, 0), (1, 0)])  # in the order of `edges`


class ShapeSummary(NamedTuple):
    """What may strike words out, as boxes, and what may be text that only OCR can read."""

    rules: np.ndarray = NO_BOXES
    pen_strokes: np.ndarray = NO_BOXES
    outlines: int = 0  # shapes that may be letters
    shapes: int = 0  # none, if there are only a few rules


class Graphics(NamedTuple):
    """Boxes of the lines that may part a table's cells, and of the shapes that a chart may be made of."""

    lines: np.ndarray = NO_BOXES
    artwork: np.ndarray = NO_BOXES


def summary_of(shapes: Shapes) -> ShapeSummary:
    if not len(shapes.boxes):
        return ShapeSummary()
    height = heights(shapes.boxes)
    is_inked = shapes.shades < PALEST_INK
    is_rule = (shapes.thickness <= THICKEST_RULE) & (shapes.length > SHORTEST_RULE)
    is_outline = shapes.filled & shapes.curved & (shapes.thickness > THINNEST_OUTLINE) & (height < TALLEST_OUTLINE)
    inked_count = int(np.count_nonzero(is_inked))
    is_only_ruled = inked_count <= MOST_BARE_RULES and (height[is_inked] <= THICKEST_RULE).all()
    return ShapeSummary(
        rules=shapes.boxes[is_inked & is_rule],
        pen_strokes=shapes.boxes[is_inked & ~is_rule & ~shapes.filled],
        outlines=int(np.count_nonzero(is_outline)),
        shapes=0 if is_only_ruled else inked_count,
    )


def graphics_of(page: pymupdf.Page, shapes: Shapes) -> Graphics:
    if not len(shapes.boxes):
        return Graphics()
    length = shapes.length
    is_thin = shapes.thickness <= THICKEST_RULE
    is_inked = shapes.shades < PALEST_INK
    is_rule = is_thin & (length > SHORTEST_MARK)
    is_tinted = shapes.shades < PALEST_FILL
    if not (is_tinted & ~is_thin).any():
        return Graphics(shapes.boxes[is_rule & is_inked])

    is_rectangle = ~is_thin & ~shapes.curved
    is_padded = is_rectangle & ~shapes.filled
    lines = shapes.boxes[is_rule & is_inked]
    white_lines = shapes.boxes[is_rule & ~is_inked]
    if is_padded.any() and _repeats_a_width(shapes.boxes):
        inked_strokes, white_strokes = _straight_strokes(page)
        lines = np.concatenate([lines, inked_strokes])
        white_lines = np.concatenate([white_lines, white_strokes])
    fills = np.flatnonzero(is_rectangle & shapes.filled & is_tinted)[:MOST_FILLS]
    if len(fills):
        shows = _are_inside(centres(white_lines), shapes.boxes[fills]).any(axis=1)
        lines = np.concatenate([lines, white_lines[shows], _visible_edges(shapes.boxes[fills], shapes.shades[fills])])
    is_line = is_padded | (is_thin & (length > LONGEST_TICK))
    return Graphics(lines, artwork=shapes.boxes[is_inked & (length > SHORTEST_MARK) & ~is_line])


def _repeats_a_width(boxes: np.ndarray) -> bool:
    """A table's rules do and underlines do not, which spares most pages the cost of listing their paths."""
    extents = np.column_stack([centres(boxes)[:, 0], widths(boxes) / WIDTH_STEP]).round()
    return len(set(map(tuple, extents.tolist()))) < len(boxes)


def _straight_strokes(page: pymupdf.Page) -> tuple[np.ndarray, np.ndarray]:
    """The inked ones and the white. The text page pads a stroke's box up to tenfold, so a line looks like a frame."""
    inked: list[Box] = []
    white: list[Box] = []
    for path in page.get_cdrawings():
        if colour := path.get("color"):
            strokes = inked if min(colour) * WHITE < PALEST_INK else white
            strokes += _sides(path["items"])
    return as_boxes(inked), as_boxes(white)


def _sides(items: list[tuple[Any, ...]]) -> Iterator[Box]:
    for kind, *points in items:
        if kind == "re":
            yield from edges(as_boxes([points[0]])).tolist()
        elif kind == "qu" and (quad := pymupdf.Quad(points[0])).is_rectangular:
            yield from edges(as_boxes([tuple(quad.rect)])).tolist()
        elif kind == "l":
            (left, right), (top, bottom) = map(sorted, zip(*points, strict=True))
            thickness, length = sorted((right - left, bottom - top))
            if thickness < GREATEST_SLOPE and length > SHORTEST_MARK:
                yield left, top, right, bottom


def _visible_edges(fills: np.ndarray, shades: np.ndarray) -> np.ndarray:
    """Word processors shade a cell in several rectangles, and no line shows where two of one shade meet."""
    sides = edges(fills)
    beyond = centres(sides) + BESIDE_EDGE * np.tile(_OUTWARDS, (len(fills), 1))
    is_alike = np.abs(shades[:, None] - shades) < SAME_SHADE
    return sides[~(_are_inside(beyond, fills) & is_alike.repeat(len(_OUTWARDS), axis=0)).any(axis=1)]


def _are_inside(points: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """A row for each point and a column for each box."""
    x, y = points.T[:, :, None]
    left, top, right, bottom = boxes.T
    return (left <= x) & (x <= right) & (top <= y) & (y <= bottom)
