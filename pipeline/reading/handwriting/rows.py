"""Part a line into print and pieces of writing, by what the pen finder sees and what OCR read there."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from pagemill.models.ocr.strips import Line
from pagemill.pipeline.layout.boxes import centres, level_points
from pagemill.pipeline.layout.tokens import LENGTH, Tokens
from pagemill.pipeline.reading.handwriting.cues import LONGEST_NOISE, Cues
from pagemill.pipeline.types.page import Mark

# OCR's confidence in a word.
DOUBTED = 0.8
TRUSTED = 0.95
# The pen finder's chance for a frame.
LIKELY = 0.5
BLANK_PAPER = 0.15

FEWEST_DATE_DIGITS = 3
# In line heights.
ON_LINE = 0.6  # from its axis
WIDEST_GAP = 2  # within one piece of writing
WIDEST_BLANK = 4.5  # between the written and the typed part of a date
LOOSE_END = 1.5  # by which the writing may outrun what was seen of it


class Bar(NamedTuple):
    """The pen finder's chances that make writing: in so many of its frames, and on average over a word."""

    chance: float
    frames: int
    doubted_word: float
    trusted_word: float


IN_FORMULA = Bar(chance=0.8, frames=2, doubted_word=0.25, trusted_word=0.75)
AT_LABEL = Bar(chance=0.9, frames=3, doubted_word=LIKELY, trusted_word=0.99)
ELSEWHERE = Bar(chance=0.95, frames=5, doubted_word=LIKELY, trusted_word=0.99)


class Writing(NamedTuple):
    """Lines are in points. Words are indexes among the tokens."""

    line: Line  # with the typed rest of a date, as when only the day is written in
    room: Line  # and the paper beside it
    words: list[int]  # what OCR made of the writing
    typed: list[int]
    follows: int | None  # the word before it on the same line
    is_asked_for: bool


class _Placed(NamedTuple):
    """A word's index among the tokens, and the distances along a line between which it lies."""

    token: int
    start: float
    end: float

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


class Row:
    """`chances` are the pen finder's, at `distances` along the line."""

    def __init__(
        self, line: Line, distances: np.ndarray, chances: np.ndarray, bar: Bar, tokens: Tokens, cues: Cues
    ) -> None:
        self._line = line
        self._distances = distances
        self._chances = chances
        self._bar = bar
        self._tokens = tokens
        self._cues = cues
        self._words = _words_along(line, tokens)
        self._written = [word for word in self._words if self._is_written(word)]
        self._printed = [word for word in self._words if word not in self._written]

    def writings(self, is_asked_for: bool) -> Iterator[Writing]:
        for start, end in self._pieces():
            own = [word for word in self._written if word.end > start and word.start < end]
            typed = [word for word in self._printed if start < word.middle < end]
            if typed and not own:
                continue
            typed += self._rest_of_date([word for word in self._printed[::-1] if word.middle <= start], start)
            after = self._rest_of_date([word for word in self._printed if word.middle >= end], end)
            # A typed rest ends in a year, unlike the "6" of "le ... 6 exemplaires".
            if digits_in(map(self._text, after)) >= FEWEST_DATE_DIGITS:
                typed += after
            yield self._writing(start, end, own, typed, is_asked_for)

    def unread_dates(self) -> Iterator[Writing]:
        """What follows "on" and is no date as it stands. The pen finder can miss a lone day, or a very neat hand."""
        for index, lead in enumerate(self._words):
            if not self._cues.leads_to_date(self._text(lead)):
                continue
            words = list(takewhile(self._may_be_misread_date, self._words[index + 1 :]))
            texts = list(map(self._text, words))
            if digits_in(texts) < FEWEST_DATE_DIGITS or self._cues.is_whole_date(texts):
                continue
            if self._cues.is_month(texts[0]) and self._chances_along(lead.end, words[0].start).max() < BLANK_PAPER:
                continue  # the day was left blank
            own = [word for word in words if word in self._written]
            typed = [word for word in words if word in self._printed]
            yield self._writing(words[0].start, words[-1].end, own, typed, is_asked_for=True)

    def _writing(
        self, start: float, end: float, own: list[_Placed], typed: list[_Placed], is_asked_for: bool
    ) -> Writing:
        start = min([start, *(word.start for word in own + typed)])
        end = max([end, *(word.end for word in own + typed)])
        before = [word for word in self._printed if word.middle < start]
        loose_end = LOOSE_END * self._line.height
        room_start = max([start - loose_end, *(word.end for word in self._words if word.middle < start)])
        room_end = min([end + loose_end, *(word.start for word in self._words if word.middle > end)])
        return Writing(
            line=self._line.part(start, end),
            room=self._line.part(min(start, room_start), max(end, room_end)),
            words=[word.token for word in own],
            typed=[word.token for word in typed],
            follows=before[-1].token if before else None,
            is_asked_for=is_asked_for,
        )

    def _is_written(self, word: _Placed) -> bool:
        if self._cues.leads_to_date(self._text(word)):
            return False
        chances = self._chances_along(word.start, word.end)
        confidence = self._tokens.confidence[word.token]
        if confidence < (TRUSTED if digits_in([self._text(word)]) else DOUBTED):
            return bool(chances.mean() > self._bar.doubted_word)
        is_trusted = confidence > TRUSTED and not self._tokens.marks[word.token] & Mark.CAREFUL.value
        return bool(chances.mean() > (self._bar.trusted_word if is_trusted else LIKELY))

    def _chances_along(self, start: float, end: float) -> np.ndarray:
        return np.interp(np.linspace(start, end, 16), self._distances, self._chances, left=0, right=0)

    def _pieces(self) -> Iterator[tuple[float, float]]:
        """Where each piece of writing starts and ends. Print, or much blank paper, parts one from the next."""
        frames = np.flatnonzero(self._chances > LIKELY)
        distances = self._distances[frames]
        barriers = [word.middle for word in self._printed if not self._may_be_in_date(word)]
        is_parted = np.diff(distances) > WIDEST_GAP * self._line.height
        is_parted |= np.diff(np.searchsorted(barriers, distances)) > 0
        half_frame = (self._distances[1] - self._distances[0]) / 2
        for piece in np.split(frames, np.flatnonzero(is_parted) + 1):
            if (self._chances[piece] > self._bar.chance).sum() >= self._bar.frames:
                yield self._distances[piece[0]] - half_frame, self._distances[piece[-1]] + half_frame

    def _rest_of_date(self, outwards: list[_Placed], edge: float) -> list[_Placed]:
        """The printed words on one side of the writing, as far as the last that is of a date."""
        count = 0
        for number, word in enumerate(outwards, 1):
            near, far = (word.start, word.end) if word.middle >= edge else (word.end, word.start)
            if abs(near - edge) > WIDEST_BLANK * self._line.height or not self._may_be_in_date(word):
                break
            if self._cues.is_of_date(self._text(word)):
                count = number
            edge = far
        return outwards[:count]

    def _may_be_in_date(self, word: _Placed) -> bool:
        return self._cues.is_of_date(self._text(word)) or self._cues.joins_date(self._text(word))

    def _may_be_misread_date(self, word: _Placed) -> bool:
        text = self._text(word)
        is_noise = len(text) <= LONGEST_NOISE or self._tokens.confidence[word.token] < DOUBTED
        return word in self._written or self._may_be_in_date(word) or (is_noise and not self._cues.is_word(text))

    def _text(self, word: _Placed) -> str:
        return self._tokens.texts[word.token]


def _words_along(line: Line, tokens: Tokens) -> list[_Placed]:
    """Those on its axis, however far beyond its ends, in order. The line finder may have made several lines of them."""
    along, across = level_points(centres(tokens.boxes) - (line.x0, line.y0), line.angle).T
    reach = tokens.sizes[:, LENGTH] / 2
    indexes = np.flatnonzero(np.abs(across) < ON_LINE * line.height).tolist()
    placed = [_Placed(index, along[index] - reach[index], along[index] + reach[index]) for index in indexes]
    return sorted(placed, key=lambda word: word.middle)


def digits_in(texts: Iterable[str]) -> int:
    return sum(map(str.isdigit, "".join(texts)))
