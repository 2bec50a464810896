"""Read a picture of a page: the fast tier first, and the careful tier for what it doubts or misses."""

import time
from itertools import groupby
from typing import NamedTuple

import numpy as np

from pagemill.models.ocr.careful import CarefulOcr
from pagemill.models.ocr.ctc import ReadLine, Word, mean_confidence
from pagemill.models.ocr.fast import FastOcr, main_angle, overlap
from pagemill.models.ocr.lines import weighted_median
from pagemill.models.ocr.spelling import is_known
from pagemill.pipeline.layout.tokens import NO_TOKENS, Tokens
from pagemill.pipeline.reading.ink import Ink
from pagemill.pipeline.reading.pictures import Picture
from pagemill.pipeline.reading.routing import COARSE_LETTERS, ScanSignals
from pagemill.pipeline.types.page import Mark

UNSURE, DOUBT, ESCALATE = 0.7, 0.5, 0.35  # confidences of a word; below the last it gets a second opinion
MOST_ESCALATED = 500  # line heights of text a page: past this, the page is poor whatever the second opinion says
MISSED_INK = 0.006
WORD_HEIGHT = 0.72  # of a line's height, which makes it about the font size


class Scan(NamedTuple):
    """In points. `rules` are in the frame where text at `angle` is level."""

    tokens: Tokens
    angle: float
    rules: np.ndarray
    signals: ScanSignals
    careful_seconds: float


class ScanReader:
    def __init__(self, careful_weights: str | None, runtime: str = "auto") -> None:
        self.fast, self.careful = FastOcr(runtime), CarefulOcr(careful_weights)

    def read(self, picture: Picture, read: list[ReadLine] | None = None) -> Scan:
        """`read` is the fast tier's reading, if it has already been made."""
        pixels, scale = picture
        read = self.fast.read(pixels) if read is None else read
        angle = main_angle([line.line for line in read if line.confidence > 0.5])
        ink = Ink(pixels, angle)
        added: list[ReadLine] = []
        is_incomplete, started = ink.unread([line.line for line in read]) > MISSED_INK, time.perf_counter()
        if is_incomplete:
            added = self._missed_lines(pixels, read, angle)
        first = read + added
        lengths = [len(line.text) * line.confidence + 0.1 for line in first]
        usual_height = weighted_median([line.line.height for line in first], lengths) if first else 0
        second = self._reconsidered(pixels, first, is_coarse=usual_height / 2 < COARSE_LETTERS)
        careful_seconds = time.perf_counter() - started
        escalated = sum(before is not after or before in added for before, after in zip(first, second, strict=True))
        read = [line for line in second if not _is_noise(line, usual_height)]

        found, words = [line.line for line in read], [word for line in read for word in line.words]
        signals = ScanSignals(
            lines=len(read),
            escalated_lines=escalated,
            confidence=mean_confidence(read),
            doubtful_words=sum(word.confidence < DOUBT for word in words) / max(len(words), 25),
            skew=(angle + 45) % 90 - 45,
            dpi=72 * scale,
            letter_pixels=usual_height / 2,
            contrast=ink.contrast,
            stray_ink=ink.unread(found),
            table_misfit=0,
        )
        return Scan(_tokens(read, scale), angle, ink.rules(found) / scale, signals, careful_seconds)

    def _missed_lines(self, pixels: np.ndarray, read: list[ReadLine], angle: float) -> list[ReadLine]:
        known = [line.line for line in read]
        missed = [line for line in self.careful.find_lines(pixels, angle) if overlap(line, known) < 0.15]
        return [line for line in self.fast.read_lines(pixels, missed) if line.words]

    def _reconsidered(self, pixels: np.ndarray, read: list[ReadLine], is_coarse: bool) -> list[ReadLine]:
        """The careful tier rereads only the doubted words, not their whole lines."""
        result, budget = list(read), float(MOST_ESCALATED)
        for index, (line, words) in enumerate(read):
            for first, last in reversed(_doubted_stretches(words, is_coarse)):
                start = words[first].start
                stretch = line.part(start, words[last].end)
                if (budget := budget - stretch.length / line.height - 1) < 0:
                    return result
                (opinion,) = self.careful.read_lines(pixels, [stretch])
                others = [word._replace(start=word.start + start, end=word.end + start) for word in opinion.words]
                better = _better(ReadLine(line, words[first : last + 1]), ReadLine(line, others))
                words = [*words[:first], *better, *words[last + 1 :]]
                result[index] = ReadLine(line, words)
        return result


def _doubted_stretches(words: list[Word], is_coarse: bool) -> list[tuple[int, int]]:
    """Runs of unsure words that hold a very unsure one. The tiers may part such a run into words differently."""
    # On a coarse scan the fast tier can be sure and wrong, so there an unknown word is doubted too.
    trust = [0 if is_coarse and len(word.text) > 3 and not is_known(word.text) else word.confidence for word in words]
    stretches = []
    for is_unsure, group in groupby(range(len(words)), lambda index: trust[index] < UNSURE):
        run = list(group)
        letters = sum(character.isalnum() for index in run for character in words[index].text)
        if is_unsure and letters > 1 and min(trust[index] for index in run) < ESCALATE:
            stretches.append((run[0], run[-1]))
    return stretches


def _better(fast: ReadLine, careful: ReadLine) -> list[Word]:
    if fast.text == careful.text:
        pairs = zip(fast.words, careful.words, strict=True)
        return [own._replace(confidence=max(own.confidence, other.confidence)) for own, other in pairs]
    ours, theirs = (sum(not is_known(word.text) for word in line.words) for line in (fast, careful))
    mends = theirs < ours and len(careful.words) <= len(fast.words) + 1
    if careful.confidence > max(0.5, 0 if mends else fast.confidence + 0.3):
        return [word._replace(struck=any(own.struck for own in fast.words)) for word in careful.words]
    return fast.words


def _is_noise(line: ReadLine, usual_height: float) -> bool:
    """Specks, holes and pen strokes come out as a character or two, of an odd size or that no tier is sure of."""
    letters, size = sum(map(str.isalnum, line.text)), line.line.height / usual_height
    if letters:
        return line.confidence < (0.25 if letters > 3 else 0.45) or (letters == 1 and size < 0.55)
    return line.confidence < 0.85 or not 0.7 < size < 1.5 or set(line.text) <= set(".,:;'\" ")


def _tokens(read: list[ReadLine], scale: float) -> Tokens:
    if not read:
        return NO_TOKENS
    words = [word for line in read for word in line.words]
    counts = [len(line.words) for line in read]
    parts = np.array([line.part(word.start, word.end)[:5] for line, some in read for word in some]) / scale
    starts, ends, heights = parts[:, :2], parts[:, 2:4], parts[:, 4] * WORD_HEIGHT
    lengths = np.linalg.norm(ends - starts, axis=1).clip(1e-6)
    reach = np.abs(ends - starts)[:, ::-1] / lengths[:, None] * heights[:, None] / 2
    marks = [Mark.SCANNED.value | Mark.STRUCK.value * word.struck | Mark.CAREFUL.value * word.careful for word in words]
    return Tokens(
        [word.text for word in words],
        np.hstack([np.minimum(starts, ends) - reach, np.maximum(starts, ends) + reach]),
        np.column_stack([lengths, heights]),
        np.repeat([line.line.angle for line in read], counts),
        np.repeat(np.arange(len(read)), counts),
        np.array([word.confidence for word in words]),
        np.array(marks, np.uint8),
    )
