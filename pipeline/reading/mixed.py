"""Pages that have both a text layer and scanned text."""

import numpy as np

from pagemill.pipeline.layout.tokens import Tokens, covered_shares, joined
from pagemill.pipeline.reading.pictures import Picture
from pagemill.pipeline.types.page import Mark


def without_words(picture: Picture, tokens: Tokens) -> Picture:
    """The picture with the text layer's words painted out, so that OCR spends no time on them."""
    pixels = picture.pixels.copy()
    level = np.abs((tokens.angles + 45) % 90 - 45) < 3
    for left, top, right, bottom in (tokens.boxes[level] * picture.scale + (-1, -2, 3, 3)).clip(0).astype(int).tolist():
        if (word := pixels[top:bottom, left:right]).size:
            word[:] = np.median(word[::2, ::2])
    return picture._replace(pixels=pixels)


def merged(own: Tokens, scanned: Tokens, is_scan: bool) -> Tokens:
    """The text layer's words and the scanned ones, each once. Text set over other scanned text is a stamp."""
    if not own.texts or not scanned.texts:
        return own if own.texts else scanned
    from rapidfuzz.fuzz import partial_ratio

    repeated, stamped = np.zeros(len(scanned.texts), bool), set()
    for index, other in np.argwhere(covered_shares(scanned.boxes, own.boxes) > 0.3).tolist():
        if not is_scan or partial_ratio(scanned.texts[index], own.texts[other]) > 70:
            repeated[index] = True
        elif scanned.confidence[index] > 0.5:
            stamped.add(own.runs[other])
    if len(own.texts) * 4 < len(scanned.texts):
        own = own._replace(marks=own.marks | np.isin(own.runs, list(stamped)) * np.uint8(Mark.STAMP))
    return joined(own, scanned.where(~repeated))
