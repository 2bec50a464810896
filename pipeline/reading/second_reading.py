"""Read some words of a scanned page again, with the tier that did not read them first."""

import math

import numpy as np

from pagemill.models.ocr.strips import Line
from pagemill.pipeline.layout.tokens import level_sizes
from pagemill.pipeline.reading.pictures import Picture
from pagemill.pipeline.reading.scans import WORD_HEIGHT, ScanReader
from pagemill.pipeline.types.page import Mark, Page


def read_again(reader: ScanReader, picture: Picture, page: Page, words: slice) -> str:
    """`words` lie on one line. A vision model's words have only their block's box, so the block is read again."""
    boxes = page.words.boxes[words].astype(float) * picture.scale
    if page.route == "vlm":
        left, top, right, bottom = (boxes[0] + (-8, -8, 8, 8)).clip(0).astype(int).tolist()
        block = picture.pixels[top:bottom, left:right]
        return " ".join(
            line.text for line in reader.careful.read_lines(block, reader.careful.find_lines(block, page.angle))
        )

    direction = np.array([math.cos(math.radians(page.angle)), math.sin(math.radians(page.angle))])
    lengths, heights = level_sizes(boxes, page.angle).T
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    start, end = centres[0] - direction * lengths[0] / 2, centres[-1] + direction * lengths[-1] / 2
    line = Line.between(start, end, max(2.0, float(np.median(heights)) / WORD_HEIGHT))
    if (page.words.marks[words] & Mark.CAREFUL.value).any():
        return reader.fast.read_lines(picture.pixels, [line], inside_only=True)[0].text
    return reader.careful.read_lines(picture.pixels, [line])[0].text
