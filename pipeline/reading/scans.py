"""Read a picture of a page: the fast tier first, and the careful tier for what it doubts or misses."""

import time
from typing import NamedTuple

import numpy as np

from pagemill.models.ocr.careful import CarefulOcr
from pagemill.models.ocr.ctc import ReadLine, Word, mean_confidence
from pagemill.models.ocr.engine import OcrEngine
from pagemill.models.ocr.fast import FastOcr
from pagemill.models.ocr.lines import main_angle, weighted_median
from pagemill.models.ocr.strips import Line, overlap
from pagemill.pipeline.layout.tokens import NO_TOKENS, Tokens
from pagemill.pipeline.reading.escalation import with_second_opinions
from pagemill.pipeline.reading.ink import Ink
from pagemill.pipeline.reading.pictures import POINTS_PER_INCH, Picture
from pagemill.pipeline.reading.routing import COARSE_LETTERS, POOR_STRAY_INK, ScanSignals
from pagemill.pipeline.reading.show_through import without_show_through
from pagemill.pipeline.types.page import Mark

DOUBTFUL = 0.5  # a confidence
FEWEST_WORDS_FOR_SHARE = 25  # so that one doubtful word does not condemn a page of few
SAME_LINE_OVERLAP = 0.15
WORD_HEIGHT = 0.72  # of a line's height, which makes it about the font size

# The confidence below which a line is noise.
NOISE_IN_WORDS = 0.3
NOISE_IN_FEW_LETTERS = 0.7
NOISE_IN_SIGNS = 0.85
FEW_LETTERS = 3
# Of the page's usual line height.
DASH_HEIGHT = 0.45  # scraps of a dashed rule are found as print this small
SMALLEST_LONE_LETTER = 0.55
SMALLEST_SIGN = 0.7
LARGEST_SIGN = 1.5
_SPECKS = frozenset(".,:;'\" ")


class Scan(NamedTuple):
    """In points. `rules` are in the frame where text at `angle` is level."""

    tokens: Tokens
    angle: float
    rules: np.ndarray
    signals: ScanSignals
    careful_seconds: float


class ScanReader:
    def __init__(self, careful_weights: str | None, runtime: str = "auto") -> None:
        self.fast = FastOcr(runtime)
        self.careful = CarefulOcr(careful_weights)

    def read(self, picture: Picture, fast_lines: list[ReadLine] | None = None) -> Scan:
        """`fast_lines` are the fast tier's reading, if it has already been made."""
        pixels, scale = picture
        if fast_lines is None:
            fast_lines = self.fast.read(pixels)
        fast_lines = without_show_through(pixels, fast_lines)
        angle = main_angle([read.line for read in fast_lines if read.confidence > DOUBTFUL])
        ink = Ink(pixels, angle)
        known = [read.line for read in fast_lines]
        has_missed_ink = ink.unread(known) > POOR_STRAY_INK

        started = time.perf_counter()
        missed = _missed_lines(self.careful, self.fast, pixels, known, angle) if has_missed_ink else []
        first = fast_lines + missed
        usual_height = _usual_height(first)
        letter_pixels = usual_height / 2
        # On any finer scan the careful tier spoils as many words as it mends.
        second = with_second_opinions(self.careful, pixels, first) if letter_pixels < COARSE_LETTERS else first
        careful_seconds = time.perf_counter() - started

        escalated = sum(before is not after or before in missed for before, after in zip(first, second, strict=True))
        kept = [read for read in second if not _is_noise(read, usual_height)]
        kept_lines = [read.line for read in kept]
        signals = ScanSignals(
            lines=len(kept),
            escalated_lines=escalated,
            confidence=mean_confidence(kept),
            doubtful_words=_doubtful_share(kept),
            skew=(angle + 45) % 90 - 45,
            dpi=POINTS_PER_INCH * scale,
            letter_pixels=letter_pixels,
            contrast=ink.contrast,
            stray_ink=ink.unread(kept_lines),
            table_misfit=0,
        )
        return Scan(tokens_of(kept, scale), angle, ink.rules(kept_lines) / scale, signals, careful_seconds)


def _missed_lines(
    finder: OcrEngine, recogniser: OcrEngine, pixels: np.ndarray, known: list[Line], angle: float
) -> list[ReadLine]:
    missed = [line for line in finder.find_lines(pixels, angle) if overlap(line, known) < SAME_LINE_OVERLAP]
    return [read for read in recogniser.read_lines(pixels, missed) if read.words]


def _usual_height(lines: list[ReadLine]) -> float:
    if not lines:
        return 0
    weights = [len(read.text) * read.confidence + 0.1 for read in lines]
    return weighted_median([read.line.height for read in lines], weights)


def _doubtful_share(lines: list[ReadLine]) -> float:
    doubtful = [word.confidence < DOUBTFUL for read in lines for word in read.words]
    return sum(doubtful) / max(len(doubtful), FEWEST_WORDS_FOR_SHARE)


def _is_noise(read: ReadLine, usual_height: float) -> bool:
    """Specks, holes and pen strokes come out as a character or two, of an odd size or that no tier is sure of."""
    letters = sum(map(str.isalnum, read.text))
    size = read.line.height / usual_height
    if size < DASH_HEIGHT and letters <= 2 * FEW_LETTERS:
        return read.confidence < NOISE_IN_SIGNS or letters <= 1
    if letters > FEW_LETTERS:
        return read.confidence < NOISE_IN_WORDS
    if letters:
        return read.confidence < NOISE_IN_FEW_LETTERS or (letters == 1 and size < SMALLEST_LONE_LETTER)
    return read.confidence < NOISE_IN_SIGNS or not SMALLEST_SIGN < size < LARGEST_SIGN or set(read.text) <= _SPECKS


def tokens_of(lines: list[ReadLine], scale: float) -> Tokens:
    if not lines:
        return NO_TOKENS
    words = [word for read in lines for word in read.words]
    word_counts = [len(read.words) for read in lines]
    axes = [read.line.part(word.start, word.end) for read in lines for word in read.words]
    starts = np.array([(axis.x0, axis.y0) for axis in axes]) / scale
    ends = np.array([(axis.x1, axis.y1) for axis in axes]) / scale
    heights = np.array([axis.height for axis in axes]) / scale * WORD_HEIGHT
    lengths = np.linalg.norm(ends - starts, axis=1).clip(1e-6)
    normals = np.abs(ends - starts)[:, ::-1] / lengths[:, None]
    reach = normals * heights[:, None] / 2
    return Tokens(
        texts=[word.text for word in words],
        boxes=np.hstack([np.minimum(starts, ends) - reach, np.maximum(starts, ends) + reach]),
        sizes=np.column_stack([lengths, heights]),
        angles=np.repeat([read.line.angle for read in lines], word_counts),
        runs=np.repeat(np.arange(len(lines)), word_counts),
        confidence=np.array([word.confidence for word in words]),
        marks=_marks(words),
    )


def _marks(words: list[Word]) -> np.ndarray:
    marks = np.full(len(words), Mark.SCANNED.value, np.uint8)
    marks[[word.struck for word in words]] |= Mark.STRUCK.value
    marks[[word.careful for word in words]] |= Mark.CAREFUL.value
    return marks
