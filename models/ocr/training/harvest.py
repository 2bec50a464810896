"""Cut training lines from real documents: `python -m pagemill.models.ocr.training.harvest DATA WORK`.

Scanned pages are labelled by the careful tier. Native pages are rendered and labelled by their own text,
which brings in the fonts and the spacing that contracts really have. Both need a first, synthetic-only model.
"""

import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import pymupdf

from pagemill.models.fields.training.holdout import is_held_out
from pagemill.models.ocr import strips
from pagemill.models.ocr.alphabet import can_spell
from pagemill.models.ocr.careful import CarefulOcr
from pagemill.models.ocr.ctc import ReadLine, Word
from pagemill.models.ocr.engine import OcrEngine
from pagemill.models.ocr.fast import FastOcr
from pagemill.models.ocr.training.phrases import transcript

DPI = 200
PIECE_LETTERS = 24
SCANS_A_DOCUMENT = 8
PIECES_A_SCAN = 45
PIECES_A_NATIVE_PAGE = 50
LEAST_LABEL_CONFIDENCE = 0.75
WIDEST_CROP = 899  # pixels


class Labelled(NamedTuple):
    crop: np.ndarray
    text: str


def _pixels(page: pymupdf.Page) -> np.ndarray:
    pixmap = page.get_pixmap(dpi=DPI, colorspace=pymupdf.csGRAY)
    return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)


def _pieces(read: ReadLine) -> Iterator[ReadLine]:
    """Short stretches of a line. A crop's margins end in the spaces, so they show no part of the next word."""
    line, words = read
    margin = strips.MARGIN * line.height
    first = 0
    for last, word in enumerate(words):
        piece = words[first : last + 1]
        ends_line = last == len(words) - 1
        if not ends_line and sum(len(word.text) + 1 for word in piece) <= PIECE_LETTERS:
            continue
        start = words[first].start
        end = word.end
        if first:
            start = max(start, (words[first - 1].end + start) / 2 + margin)
        if not ends_line:
            end = min(end, (words[last + 1].start + end) / 2 - margin)
        if end > start:
            yield ReadLine(line.part(start, end), piece)
        first = last + 1


def _least_confidence(read: ReadLine) -> float:
    return min(word.confidence for word in read.words)


def _from_scan(page: pymupdf.Page, fast: FastOcr, teacher: OcrEngine, random: Random) -> Iterator[Labelled]:
    pixels = _pixels(page)
    pieces = [piece for read in fast.read(pixels) for piece in _pieces(read)]
    pieces.sort(key=lambda piece: _least_confidence(piece) + random.random() / 2)  # hard ones first
    for piece in pieces[:PIECES_A_SCAN]:
        (opinion,) = teacher.read_lines(pixels, [piece.line], inside_only=True)
        # The careful tier drops spaces now and then, and would teach that.
        if len(opinion.words) == len(piece.words) and _least_confidence(opinion) > LEAST_LABEL_CONFIDENCE:
            yield Labelled(strips.cut(pixels, piece.line), transcript(opinion.text))


def _from_native(page: pymupdf.Page, fast: FastOcr, random: Random) -> Iterator[Labelled]:
    pixels = _pixels(page)
    printed = page.get_text("words")
    texts = [text for _, _, _, _, text, *_ in printed]
    left, top, right, bottom = np.array([word[:4] for word in printed]).reshape(-1, 4).T * DPI / 72
    pieces: list[ReadLine] = []
    for line, _ in fast.read(pixels):
        on_axis = np.abs((top + bottom) / 2 - line.y0) < 0.2 * line.height
        inside = np.flatnonzero(on_axis & (right > line.x0) & (left < line.x1))
        words = [Word(texts[index], left[index] - line.x0, right[index] - line.x0, confidence=1) for index in inside]
        has_blank_to_fill = any("_" in word.text for word in words)
        if abs(line.angle) < 1 and not has_blank_to_fill:
            pieces += _pieces(ReadLine(line, sorted(words, key=lambda word: word.start)))
    for piece in random.sample(pieces, min(len(pieces), PIECES_A_NATIVE_PAGE)):
        yield Labelled(strips.cut(pixels, piece.line), transcript(piece.text))


def _is_scan(page: pymupdf.Page) -> bool:
    return any(abs(pymupdf.Rect(image["bbox"])) > 0.5 * abs(page.rect) for image in page.get_image_info())


def main(data: Path, work: Path) -> None:
    fast = FastOcr()
    careful = CarefulOcr()
    random = Random(1)
    harvests: dict[str, list[Labelled]] = {"scanned": [], "native": []}
    for path in sorted(path for name in ("nda", "cuad", "french") for path in data.glob(f"{name}/files/*")):
        if is_held_out(path.name):
            continue
        with pymupdf.open(path) as document:
            scans = [page for page in document if page.get_images() and _is_scan(page)]
            for page in random.sample(scans, min(len(scans), SCANS_A_DOCUMENT)):
                harvests["scanned"] += _from_scan(page, fast, careful, random)
            if not scans:
                harvests["native"] += _from_native(document[random.randrange(len(document))], fast, random)
    for name, lines in harvests.items():
        usable = [(crop, text) for crop, text in lines if text and can_spell(text) and crop.shape[1] <= WIDEST_CROP]
        (work / f"{name}.lines").write_bytes(pickle.dumps(usable))
        print(name, len(usable), "lines")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
