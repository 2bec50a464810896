"""Turn a recogniser's frames into words with places. Both OCR tiers end here."""

from collections.abc import Sequence
from itertools import islice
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


class Places(NamedTuple):
    """Where each frame of a strip lies. A line's first and last frames count as neighbours."""

    starts: np.ndarray  # of the lines
    line: np.ndarray
    in_gap: np.ndarray
    before: np.ndarray
    after: np.ndarray

    @classmethod
    def of(cls, spans: Sequence[slice], frame_count: int) -> "Places":
        starts, stops = np.array([(span.start, span.stop) for span in spans]).T
        frames = np.arange(frame_count)
        line = np.arange(len(spans)).repeat(np.diff([0, *starts[1:], frame_count]))
        before = np.roll(frames, 1)
        after = np.roll(frames, -1)
        before[starts] = stops - 1
        after[stops - 1] = starts
        return cls(starts, line, (frames < starts[0]) | (frames >= stops[line]), before, after)

    def heights_along(self, frames: np.ndarray, frame_width: float) -> np.ndarray:
        """From its line's start to the middle of each of these frames."""
        return (frames - self.starts[self.line[frames]] + 0.5) * frame_width - MARGIN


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
    inside_only: bool = False,
) -> ReadLine:
    """`classes` and `confidence` give each frame's likeliest class. `frame_width` is in line heights."""
    places = Places.of([slice(0, len(classes))], len(classes))
    struck = np.zeros(len(classes), bool)
    return decode_strip([line], places, classes, confidence, struck, characters, frame_width, inside_only)[0]


def decode_strip(
    lines: Sequence[Line],
    places: Places,
    classes: np.ndarray,
    confidence: np.ndarray,
    struck: np.ndarray,
    characters: Sequence[str],
    frame_width: float,
    inside_only: bool,
) -> list[ReadLine]:
    """`decode` for all the lines of a strip at once, which on a GPU are those of several pages."""
    lengths, heights = np.array([(line.length, line.height) for line in lines]).T
    outside = places.in_gap
    if inside_only:
        along = places.heights_along(np.arange(len(classes)), frame_width)
        outside = outside | (along < -START_OVERHANG) | (along > (lengths / heights + END_OVERHANG)[places.line])
    classes = np.where(outside, BLANK, classes)
    frames, character_confidence = _characters(places, classes, np.where(outside, 1, confidence))
    text = "".join([characters[index] for index in classes[frames].tolist()])
    if not text.strip():
        return [ReadLine(found, []) for found in lines]

    line_of = places.line[frames]
    ends_line = np.diff(line_of, append=-1) != 0
    # A wide gap parts words even where the recogniser gave no space.
    far_from_next = np.diff(frames, append=0) * frame_width > WIDEST_STEP
    is_space = np.char.isspace(np.frombuffer(text.encode("utf-32-le"), "<U1"))
    first, last = _word_extents(is_space, ends_line | far_from_next)
    line = line_of[first]
    centres = places.heights_along(frames, frame_width) * heights[line_of]
    starts, ends = _word_places(line, centres[first], centres[last], ends_line[last], lengths[line], heights[line])

    with_next = np.minimum(character_confidence, np.where(ends_line, 1, np.roll(character_confidence, -1)))
    least_confidence = np.minimum.reduceat(np.where(is_space, 1, with_next), first)  # with the space after it
    struck_so_far = struck.cumsum()
    struck_frames = struck_so_far[frames[last]] - struck_so_far[frames[first]] + struck[frames[first]]
    is_struck = struck_frames / (frames[last] - frames[first] + 1) > STRUCK_SHARE
    texts = [with_umlaut(text[start : end + 1]) for start, end in zip(first.tolist(), last.tolist(), strict=True)]
    words = map(Word, texts, starts.tolist(), ends.tolist(), least_confidence.tolist(), is_struck.tolist())
    counts = np.bincount(line, minlength=len(lines)).tolist()
    return [ReadLine(found, list(islice(words, count))) for found, count in zip(lines, counts, strict=True)]


def _characters(places: Places, classes: np.ndarray, confidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each run of frames of one class, but for the blank, is a character: its first frame, and its confidence."""
    run_starts = np.flatnonzero(np.diff(classes, prepend=-1))
    is_character = classes[run_starts] != BLANK
    frames = run_starts[is_character]
    own_confidence = np.maximum.reduceat(confidence, run_starts)[is_character]
    # A blank that nearly lost may hide a dropped character, so it casts doubt on the character before it.
    # Its outer frames are left out: they waver harmlessly between the blank and their neighbours.
    blank = classes == BLANK
    inner_blank = blank & blank[places.before] & blank[places.after]
    edges = np.sort(np.concatenate([frames, places.starts[blank[places.starts]]]))
    blank_confidence = np.minimum.reduceat(np.where(inner_blank, confidence, 1), edges)[~blank[edges]]
    return frames, np.minimum(own_confidence, blank_confidence)


def _word_extents(is_space: np.ndarray, is_parted_from_next: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each word's first and last character. The last of all is parted from the next, which is the first."""
    joins_next = ~(is_space | np.roll(is_space, -1) | is_parted_from_next)
    return np.flatnonzero(~is_space & ~np.roll(joins_next, 1)), np.flatnonzero(~is_space & ~joins_next)


def _word_places(
    line: np.ndarray, first: np.ndarray, last: np.ndarray, ends_line: np.ndarray, length: np.ndarray, height: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Where along its line each word starts and ends, from the centres of its `first` and `last` characters."""
    half = HALF_CHARACTER * height
    opens_line = np.diff(line, prepend=-1) != 0
    starts = np.where(opens_line & (first <= NEAR_LINE_END * half), 0, np.maximum(0, first - half))
    ends = np.where(ends_line & (last > length - NEAR_LINE_END * half), length, last + half)
    while True:  # a word that is pushed along by the one before it may push the next
        ends = np.maximum(ends, starts + NARROWEST_WORD * half)
        earliest = np.where(opens_line, 0, np.roll(ends, 1) + NARROWEST_SPACE * half)
        if not (starts < earliest).any():
            return starts, ends
        starts = np.maximum(starts, earliest)
