"""Turn a recogniser's frames into words with places. Both OCR tiers end here."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pagemill.models.ocr.spelling import with_umlaut
from pagemill.models.ocr.strips import MARGIN, Line

OVERHANG = (0.01, 0.1)  # in line heights, at the start and the end: recognisers name a character a little late
WIDEST_STEP = 1.15  # line heights between two characters of one word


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
    return sum(word.confidence * len(word.text) for word in words) / max(1, sum(len(word.text) for word in words))


def decode(
    line: Line,
    classes: np.ndarray,
    chances: np.ndarray,
    characters: Sequence[str],
    frame: float,
    struck: np.ndarray | None = None,
    inside_only: bool = False,
) -> ReadLine:
    """`classes` and `chances` give each frame's likeliest class, 0 being the blank. A frame is `frame` heights wide.

    `inside_only` is for a part of a line, whose crop shows the edges of the words beside it.
    """
    if inside_only:
        along = (np.arange(len(classes)) + 0.5) * frame - MARGIN
        outside = (along < -OVERHANG[0]) | (along > line.length / line.height + OVERHANG[1])
        classes, chances = np.where(outside, 0, classes), np.where(outside, 1, chances)
    runs = np.flatnonzero(np.diff(classes, prepend=-1))
    sure = np.maximum.reduceat(chances, runs)
    # A blank that nearly lost may hide a dropped character, so it casts doubt on the character before it.
    # Its outer frames are left out: they waver harmlessly between the blank and their neighbours.
    inner = (classes == 0) & (np.roll(classes, 1) == 0) & (np.roll(classes, -1) == 0)
    spoken = classes[runs] != 0
    frames, sure = runs[spoken], sure[spoken]
    if not len(frames):
        return ReadLine(line, [])
    sure = np.minimum(sure, np.minimum.reduceat(np.where(inner, chances, 1), frames)).tolist()
    text = "".join([characters[index] for index in classes[frames].tolist()])
    places = (((frames + 0.5) * frame - MARGIN) * line.height).tolist()
    reach = 0.2 * line.height  # from the middle of a character to its edge

    words: list[Word] = []
    for first, last in _word_extents(text, np.diff(frames) * frame > WIDEST_STEP):
        start = max(0.0, places[first] - reach) if words or places[first] > 3 * reach else 0.0
        start = max(start, words[-1].end + 0.2 * reach) if words else start
        is_last = last == len(text) - 1 and places[last] > line.length - 3 * reach
        end = max(start + 0.5 * reach, line.length if is_last else places[last] + reach)
        crossed = struck is not None and struck[frames[first] : frames[last] + 1].mean() > 0.6
        words.append(Word(with_umlaut(text[first : last + 1]), start, end, min(sure[first : last + 2]), bool(crossed)))
    return ReadLine(line, words)


def _word_extents(text: str, far_apart: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each word's first and last character. A wide gap parts words even where the recogniser gave no space."""
    cuts = np.flatnonzero(far_apart).tolist()
    for match in re.finditer(r"\S+", text):
        first = match.start()
        for last in (*(cut for cut in cuts if match.start() <= cut < match.end() - 1), match.end() - 1):
            yield first, last
            first = last + 1
