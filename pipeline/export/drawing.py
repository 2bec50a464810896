"""A page as a picture, with its blocks, their reading order and the evidence on it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pagemill.pipeline.types.page import FURNITURE, Page
from pagemill.pipeline.types.record import Record

DPI = 130
Colour = tuple[int, int, int]
_COLOURS: dict[str, Colour] = {"heading": (147, 51, 234), "table": (5, 150, 105), "signature": (219, 39, 119)}
_TEXT = (37, 99, 235)
_FURNITURE = (120, 120, 120)
_EVIDENCE = (217, 119, 6)


def annotated(pixels: np.ndarray, scale: float, page: Page, record: Record) -> Image.Image:
    image = Image.fromarray(pixels).convert("RGB")
    pen = ImageDraw.Draw(image, "RGBA")
    font = ImageFont.load_default(12)

    def tag(text: str, x: float, y: float, anchor: str, colour: Colour) -> None:
        pen.rectangle(pen.textbbox((x, y), text, font, anchor, stroke_width=1), colour)
        pen.text((x, y), text, "white", font, anchor)

    outlines = [(np.array(block.bbox) * scale + (-2, -2, 2, 2)).tolist() for block in page.blocks]
    for before, after in pairwise(outlines):
        pen.line([before[0], before[3], after[0], after[1]], (*_TEXT, 90))
    for order, (block, outline) in enumerate(zip(page.blocks, outlines, strict=True), 1):
        colour = _FURNITURE if block.kind in FURNITURE else _COLOURS.get(block.kind, _TEXT)
        pen.rectangle(outline, outline=colour)
        label = f"{order} {block.kind}"
        tag(label, max(outline[0] - 3, pen.textlength(label, font)), outline[1], "rt", colour)
    for name, boxes in _evidence(page, record):
        for box in (boxes * scale).tolist():
            pen.rectangle(box, (250, 204, 21, 80))
        tag(name, boxes[0, 0] * scale, boxes[0, 1] * scale, "ld", _EVIDENCE)
    return image


def _evidence(page: Page, record: Record) -> Iterator[tuple[str, np.ndarray]]:
    for name, field in record.fields.items():
        for evidence in field.evidence + [piece for candidate in field.candidates for piece in candidate.evidence]:
            if (evidence.document_id, evidence.page) == (record.document_id, page.number):
                yield name, page.words.boxes[page.words.touching(*evidence.offsets)]
