"""Cut training lines from real documents: `python -m pagemill.models.ocr.training.harvest DATA WORK`.

Receipts and typescripts are labelled from their pages' true text. Other scans are labelled by the fast tier where it is
sure, and by the careful tier where it is not. Native pages are rendered and labelled by their own text, which brings in
the fonts and the spacing that contracts and forms really have. All need a fast tier that can already read.
"""

import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
import pymupdf

from pagemill.models.fields.training.holdout import is_held_out
from pagemill.models.ocr import strips
from pagemill.models.ocr.alphabet import can_spell
from pagemill.models.ocr.careful import CarefulOcr
from pagemill.models.ocr.ctc import ReadLine, Word
from pagemill.models.ocr.engine import OcrEngine
from pagemill.models.ocr.fast import OVERVIEW_PIXELS, FastOcr
from pagemill.models.ocr.spelling import is_known
from pagemill.models.ocr.training import transcripts
from pagemill.models.ocr.training.checking import CheckedLines, checked_lines
from pagemill.models.ocr.training.phrases import transcript
from pagemill.models.ocr.training.real_pages import PAGES, RealPage
from pagemill.models.ocr.views import resized, scale_for

DPI = 200
CROP_HEIGHT = 48  # more than the recogniser takes, so that a crop can be worn and moved without blurring it
PIECE_LETTERS = 24
SCANS_A_DOCUMENT = 4
DOUBTED_PIECES_A_SCAN = 8
SURE_PIECES_A_SCAN = 40
PIECES_A_NATIVE_PAGE = 30
# Confidences.
SURE = 0.95
LEAST_LABEL_CONFIDENCE = 0.75
# In line heights.
LONGEST_LINE = 45
LONGEST_MARK = 6


class Labelled(NamedTuple):
    crop: np.ndarray
    text: str


def _labelled(pixels: np.ndarray, line: strips.Line, text: str) -> Labelled:
    return Labelled(strips.cut(pixels, line, CROP_HEIGHT), transcript(text))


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
    random.shuffle(pieces)
    doubted = [piece for piece in pieces if _least_confidence(piece) <= SURE]
    sure = [piece for piece in pieces if piece not in doubted and all(is_known(word.text) for word in piece.words)]
    for piece in sure[:SURE_PIECES_A_SCAN]:
        yield _labelled(pixels, piece.line, piece.text)
    for piece in doubted[:DOUBTED_PIECES_A_SCAN]:
        (opinion,) = teacher.read_lines(pixels, [piece.line], inside_only=True)
        # The careful tier drops spaces now and then, and would teach that.
        if len(opinion.words) == len(piece.words) and _least_confidence(opinion) > LEAST_LABEL_CONFIDENCE:
            yield _labelled(pixels, piece.line, opinion.text)


def _from_transcribed(pixels: np.ndarray, checked: CheckedLines) -> Iterator[Labelled]:
    for line, text in checked.texts.items():
        yield _labelled(pixels, line, text)
    for mark in checked.marks:
        yield _labelled(pixels, mark.part(0, min(mark.length, LONGEST_MARK * mark.height)), "")


def _for_finder(pixels: np.ndarray, checked: CheckedLines) -> RealPage:
    scale = scale_for(pixels, OVERVIEW_PIXELS)
    to_view = np.eye(2, 3) * scale
    lines = [line.moved(to_view) for line in [*checked.texts, *checked.unknown]]
    return RealPage(resized(pixels, scale), lines, [mark.moved(to_view) for mark in checked.marks])


def _from_native(page: pymupdf.Page, fast: FastOcr, random: Random) -> Iterator[Labelled]:
    pixels = _pixels(page)
    printed = page.get_text("words")
    texts = [text for _, _, _, _, text, *_ in printed]
    left, top, right, bottom = np.array([word[:4] for word in printed]).reshape(-1, 4).T * DPI / 72
    pieces: list[ReadLine] = []
    for line in fast.find_lines(pixels, angle=0):
        on_axis = np.abs((top + bottom) / 2 - line.y0) < 0.2 * line.height
        inside = np.flatnonzero(on_axis & (right > line.x0) & (left < line.x1))
        words = [Word(texts[index], left[index] - line.x0, right[index] - line.x0, confidence=1) for index in inside]
        has_blank_to_fill = any("_" in word.text for word in words)
        if abs(line.angle) < 1 and not has_blank_to_fill:
            pieces += _pieces(ReadLine(line, sorted(words, key=lambda word: word.start)))
    for piece in random.sample(pieces, min(len(pieces), PIECES_A_NATIVE_PAGE)):
        yield _labelled(pixels, piece.line, piece.text)


def _is_scan(page: pymupdf.Page) -> bool:
    return any(abs(pymupdf.Rect(image["bbox"])) > 0.5 * abs(page.rect) for image in page.get_image_info())


def _save(lines: list[Labelled], path: Path) -> None:
    usable = [(crop, text) for crop, text in lines if can_spell(text) and crop.shape[1] <= LONGEST_LINE * CROP_HEIGHT]
    path.write_bytes(pickle.dumps(usable))
    print(path.stem, len(usable), "lines", flush=True)


def harvest_transcribed(data: Path, work: Path, fast: FastOcr) -> None:
    for_finder = []
    for name, pages in {"receipts": transcripts.receipts(data), "typescripts": transcripts.typescripts(data)}.items():
        lines: list[Labelled] = []
        for page in pages:
            pixels = np.asarray(cv2.imread(str(page.path), cv2.IMREAD_GRAYSCALE))
            checked = checked_lines(fast, pixels, page)
            lines += _from_transcribed(pixels, checked)
            for_finder.append(_for_finder(pixels, checked))
        _save(lines, work / f"{name}.lines")
    (work / PAGES).write_bytes(pickle.dumps(for_finder))


def harvest_documents(data: Path, work: Path, fast: FastOcr) -> None:
    careful = CarefulOcr()
    random = Random(1)
    scanned: list[Labelled] = []
    native: list[Labelled] = []
    for path in sorted(path for name in ("nda", "cuad", "french", "orders") for path in data.glob(f"{name}/files/*")):
        if is_held_out(path.name):
            continue
        with pymupdf.open(path) as document:
            scans = [page for page in document if page.get_images() and _is_scan(page)]
            for page in random.sample(scans, min(len(scans), SCANS_A_DOCUMENT)):
                scanned += _from_scan(page, fast, careful, random)
            if not scans:
                native += _from_native(document[random.randrange(len(document))], fast, random)
    _save(scanned, work / "scanned.lines")
    _save(native, work / "native.lines")


def main(data: Path, work: Path) -> None:
    fast = FastOcr()
    harvest_transcribed(data, work, fast)
    harvest_documents(data, work, fast)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
