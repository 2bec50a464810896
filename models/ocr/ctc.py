"""Turn a recogniser's frames into words with places. Both OCR tiers end here."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pagemill.models.ocr.alphabet import BLANK
from pagemill.models.ocr.spelling import with_umlaut
from pagemill.models.ocr.strips import MARGIN, Line

# In line heights.
START_OVERHANG = 0.01
END_OVERHANG = 0.1  # recognisers name a character a little late
WIDEST_STEP = 1.15  # between two characters of one word
HALF_CHARACTER = 0.2
# In halves of a character.
NEAR_LINE_END = 3
NARROWEST_SPACE = 0.2
NARROWEST_WORD = 0.5

STRUCK_SHARE = 0.6  # of a word's frames


class Word(NamedTuple):
    """`start` and `end` are distances along the line. `confidence` is that of the least sure character."""

    text: str
    start: float
    end: float
    confidence: float
    struck: bool = False
    careful: bool = False  # read by the careful tier


class ReadLine(NamedTuple):
    line: Line
    words: list[Word]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def confidence(self) -> float:
        return mean_confidence([self])


def mean_confidence(lines: Sequence[ReadLine]) -> float:
    """Over words, each weighted by its length."""
    words = [word for line in lines for word in line.words]
    characters = sum(len(word.text) for word in words)
    return sum(word.confidence * len(word.text) for word in words) / max(1, characters)


def decode(
    line: Line,
    classes: np.ndarray,
    confidence: np.ndarray,
    characters: Sequence[str],
    frame_width: float,
    struck: np.ndarray | None = None,
    inside_only: bool = False,
) -> ReadLine:
    """`classes` and `confidence` give each frame's likeliest class. `frame_width` is in line heights."""
    if inside_only:
        along = _heights_along(np.arange(len(classes)), frame_width)
        outside = (along < -START_OVERHANG) | (along > line.length / line.height + END_OVERHANG)
        classes = np.where(outside, BLANK, classes)
        confidence = np.where(outside, 1, confidence)
    frames, character_confidence = _characters(classes, confidence)
    text = "".join([characters[index] for index in classes[frames].tolist()])
    centres = (_heights_along(frames, frame_width) * line.height).tolist()
    far_from_next = np.diff(frames) * frame_width > WIDEST_STEP
    half = HALF_CHARACTER * line.height

    words: list[Word] = []
    for first, last in _word_extents(text, far_from_next):
        start = max(0.0, centres[first] - half)
        if words:
            start = max(start, words[-1].end + NARROWEST_SPACE * half)
        elif centres[first] <= NEAR_LINE_END * half:
            start = 0.0
        ends_line = last == len(text) - 1 and centres[last] > line.length - NEAR_LINE_END * half
        end = line.length if ends_line else centres[last] + half
        is_struck = struck is not None and struck[frames[first] : frames[last] + 1].mean() > STRUCK_SHARE
        word = Word(
            text=with_umlaut(text[first : last + 1]),
            start=start,
            end=max(end, start + NARROWEST_WORD * half),
            confidence=min(character_confidence[first : last + 2]),  # with the space after it
            struck=bool(is_struck),
        )
        words.append(word)
    return ReadLine(line, words)


def _heights_along(frames: np.ndarray, frame_width: float) -> np.ndarray:
    """From the line's start to the middle of each frame."""
    return (frames + 0.5) * frame_width - MARGIN


def _characters(classes: np.ndarray, confidence: np.ndarray) -> tuple[np.ndarray, list[float]]:
    """Each run of frames of one class, but for the blank, is a character: its first frame, and its confidence."""
    run_starts = np.flatnonzero(np.diff(classes, prepend=-1))
    is_character = classes[run_starts] != BLANK
    frames = run_starts[is_character]
    if not len(frames):
        return frames, []
    own_confidence = np.maximum.reduceat(confidence, run_starts)[is_character]
    # A blank that nearly lost may hide a dropped character, so it casts doubt on the character before it.
    # Its outer frames are left out: they waver harmlessly between the blank and their neighbours.
    blank = classes == BLANK
    inner_blank = blank & np.roll(blank, 1) & np.roll(blank, -1)
    blank_confidence = np.minimum.reduceat(np.where(inner_blank, confidence, 1), frames)
    return frames, np.minimum(own_confidence, blank_confidence).tolist()


def _word_extents(text: str, far_from_next: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each word's first and last character. A wide gap parts words even where the recogniser gave no space."""
    cuts = np.flatnonzero(far_from_next).tolist()
    for match in re.finditer(r"\S+", text):
        first = match.start()
        last = match.end() - 1
        for cut in cuts:
            if first <= cut < last:
                yield first, cut
                first = cut + 1
        yield first, last
