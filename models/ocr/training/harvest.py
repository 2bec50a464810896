"""Cut training lines from real documents: `python -m pagemill.models.ocr.training.harvest DATA WORK`.

Scanned pages are labelled by the careful tier. Native pages are rendered and labelled by their own text,
which brings in the fonts and the spacing that contracts really have. Both need a first, synthetic-only model.
"""

import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
import pymupdf

from pagemill.models.fields.training.holdout import is_held_out
from pagemill.models.ocr import strips
from pagemill.models.ocr.alphabet import can_spell
from pagemill.models.ocr.careful import CarefulOcr
from pagemill.models.ocr.ctc import Word
from pagemill.models.ocr.fast import FastOcr
from pagemill.models.ocr.strips import Line
from pagemill.models.ocr.training.phrases import transcript

DPI = 200
PIECE_LETTERS = 24
SCANS_A_DOCUMENT, PIECES_A_SCAN, PIECES_A_NATIVE_PAGE = 8, 45, 50
Harvest = Iterator[tuple[np.ndarray, str]]


def _pixels(page: pymupdf.Page) -> np.ndarray:
    pixmap = page.get_pixmap(dpi=DPI, colorspace=pymupdf.csGRAY)
    return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)


def _pieces(line: Line, words: list[Word]) -> Iterator[tuple[Line, list[Word]]]:
    """Short stretches of a line. A crop's margins end in the spaces, so they show no part of the next word."""
    first = 0
    for last, word in enumerate(words):
        if last == len(words) - 1 or sum(len(word.text) + 1 for word in words[first : last + 1]) > PIECE_LETTERS:
            start, end, margin = words[first].start, word.end, strips.MARGIN * line.height
            if first:
                start = max(start, (words[first - 1].end + start) / 2 + margin)
            if last < len(words) - 1:
                end = min(end, (words[last + 1].start + end) / 2 - margin)
            if end > start:
                yield line.part(start, end), words[first : last + 1]
            first = last + 1


def _from_scan(page: pymupdf.Page, fast: FastOcr, careful: CarefulOcr, random: Random) -> Harvest:
    pixels = _pixels(page)
    pieces = [piece for read in fast.read(pixels) for piece in _pieces(*read)]
    pieces.sort(key=lambda piece: min(word.confidence for word in piece[1]) + random.random() / 2)  # hard ones first
    for line, words in pieces[:PIECES_A_SCAN]:
        (opinion,) = careful.read_lines(pixels, [line])
        # The careful tier drops spaces now and then, and would teach that.
        if len(opinion.words) == len(words) and min(word.confidence for word in opinion.words) > 0.75:
            yield strips.cut(pixels, line), transcript(opinion.text)


def _from_native(page: pymupdf.Page, fast: FastOcr, random: Random) -> Harvest:
    pixels, printed = _pixels(page), page.get_text("words")
    boxes = np.array([word[:4] for word in printed]).reshape(-1, 4) * DPI / 72
    pieces: list[tuple[Line, list[Word]]] = []
    for line, _ in fast.read(pixels):
        on_axis = np.abs((boxes[:, 1] + boxes[:, 3]) / 2 - line.y0) < 0.2 * line.height
        inside = np.flatnonzero(on_axis & (boxes[:, 2] > line.x0) & (boxes[:, 0] < line.x1))
        words = [Word(printed[index][4], boxes[index, 0] - line.x0, boxes[index, 2] - line.x0, 1) for index in inside]
        if abs(line.angle) < 1 and not any("_" in word.text for word in words):
            pieces += _pieces(line, sorted(words, key=lambda word: word.start))
    for line, words in random.sample(pieces, min(len(pieces), PIECES_A_NATIVE_PAGE)):
        yield strips.cut(pixels, line), transcript(" ".join(word.text for word in words))


def _is_scan(page: pymupdf.Page) -> bool:
    return any(abs(pymupdf.Rect(image["bbox"])) > 0.5 * abs(page.rect) for image in page.get_image_info())


def main(data: Path, work: Path) -> None:
    fast, careful, random = FastOcr(), CarefulOcr(), Random(1)
    harvests: dict[str, list[tuple[np.ndarray, str]]] = {"scanned": [], "native": []}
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
        usable = [(crop, text) for crop, text in lines if text and can_spell(text) and crop.shape[1] < 900]
        (work / f"{name}.lines").write_bytes(pickle.dumps(usable))
        print(name, len(usable), "lines")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
