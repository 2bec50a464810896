"""Tell a page's own print from that of the next sheet, which shows through thin paper."""

import numpy as np

from pagemill.models.ocr import strips
from pagemill.models.ocr.ctc import ReadLine

FAINT = 0.2  # of the contrast of the page's print
CLEARLY_READ = 0.99  # a confidence
MANY_BLURRED_LINES = 3
SAMPLE_LINES = 5


def without_show_through(pixels: np.ndarray, lines: list[ReadLine]) -> list[ReadLine]:
    """Pale grey type is faint too, but it reads clearly. So may a few scraps among many blurred lines."""
    doubted = [read.line for read in lines if read.confidence < CLEARLY_READ]
    if not doubted:
        return lines
    longest = sorted(lines, key=lambda read: len(read.text))[-SAMPLE_LINES:]
    faint = FAINT * np.median([_contrast(pixels, read.line) for read in longest])
    blurred = {line for line in doubted if _contrast(pixels, line) < faint}
    if len(blurred) < MANY_BLURRED_LINES:
        return [read for read in lines if read.line not in blurred]
    return [read for read in lines if _contrast(pixels, read.line) >= faint]


def _contrast(pixels: np.ndarray, line: strips.Line) -> int:
    """Between ink and paper, in grey levels."""
    crop = strips.cut(pixels, line)
    levels = np.sort(crop[strips.HEIGHT // 4 : -strips.HEIGHT // 4], axis=None, kind="stable")
    outliers = levels.size // 40  # specks and noise
    return int(levels[-outliers]) - int(levels[outliers])
