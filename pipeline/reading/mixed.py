"""Pages that have both a text layer and scanned text."""

import numpy as np

from pagemill.pipeline.layout.boxes import covered_shares
from pagemill.pipeline.layout.tokens import Tokens, concatenated
from pagemill.pipeline.reading.pictures import Picture
from pagemill.pipeline.types.page import Mark

LARGEST_TILT = 3  # degrees: the box around a slanted word holds more than the word
WORD_PADDING = (-1, -2, 3, 3)  # pixels, added to a word's left, top, right and bottom
SAME_PLACE = 0.3  # the share of a scanned word's box
SAME_TEXT = 70  # out of 100
LEGIBLE = 0.5  # a scanned word's confidence
SCANNED_WORDS_PER_STAMP_WORD = 4


def without_words(picture: Picture, tokens: Tokens) -> Picture:
    """The picture with the text layer's words painted out, so that OCR spends no time on them."""
    pixels = picture.pixels.copy()
    tilts = (tokens.angles + 45) % 90 - 45
    boxes = tokens.boxes[np.abs(tilts) < LARGEST_TILT] * picture.scale + WORD_PADDING
    for left, top, right, bottom in boxes.clip(0).astype(int).tolist():
        word = pixels[top:bottom, left:right]
        if word.size:
            word[:] = np.median(word[::2, ::2])
    return picture._replace(pixels=pixels)


def merged(own: Tokens, scanned: Tokens, is_scan: bool) -> Tokens:
    """The text layer's words and the scanned ones, each once. Text set over other scanned text is a stamp."""
    if not own.texts:
        return scanned
    if not scanned.texts:
        return own
    from rapidfuzz.fuzz import partial_ratio

    repeated = np.zeros(len(scanned.texts), bool)
    stamped_runs = set()
    for scanned_word, own_word in np.argwhere(covered_shares(scanned.boxes, own.boxes) > SAME_PLACE).tolist():
        if not is_scan or partial_ratio(scanned.texts[scanned_word], own.texts[own_word]) > SAME_TEXT:
            repeated[scanned_word] = True
        elif scanned.confidence[scanned_word] > LEGIBLE:
            stamped_runs.add(own.runs[own_word])
    if len(own.texts) * SCANNED_WORDS_PER_STAMP_WORD < len(scanned.texts):
        marks = own.marks.copy()
        marks[np.isin(own.runs, list(stamped_runs))] |= Mark.STAMP.value
        own = own._replace(marks=marks)
    return concatenated(own, scanned.where(~repeated))
