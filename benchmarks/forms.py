"""Make small, noisy, faxed forms with known text: `python -m benchmarks.forms TEXT_FOLDER OUT [--pages N]`.

They are set by PyMuPDF and worn by code of their own, so they share nothing with the training samples but fonts.
"""

import argparse
import re
from pathlib import Path
from random import Random

import cv2
import numpy as np
import pymupdf

from benchmarks.sets import write_rows

LABELS = [
    *("DATE:", "TO:", "FROM:", "SUBJECT:", "Fax No.", "Telephone:", "Account Name", "Approved By:", "Amount", "Brand"),
    *("PROJECT NO.", "Description", "Quantity", "Comments:", "Address", "Department", "REMARKS", "Total Cost", "cc:"),
]
PRINTED = ["helv", "hebo", "tiro", "tibo"]
TYPED = ["cour", "cour", "cobo", "tiro"]


def _entry(words: list[str], random: Random) -> str:
    digits = random.randrange
    start = digits(len(words) - 4)
    return random.choice(
        [
            f"{digits(1, 13)}/{digits(1, 29)}/{digits(70, 99)}",
            f"${digits(100, 90_000):,}.{digits(100):02}",
            f"({digits(200, 999)}) {digits(200, 999)}-{digits(10_000):04}",
            *[" ".join(words[start : start + digits(1, 4)])[:24]] * 4,
        ]
    )


def _form(words: list[str], random: Random) -> pymupdf.Page:
    page = pymupdf.open().new_page(width=612, height=792)
    printed = random.choice(PRINTED)
    typed = random.choice(TYPED)
    size = random.uniform(7.5, 10)
    page.insert_text((190, 70), " ".join(random.sample(words, 3)).upper(), fontname="hebo", fontsize=13)
    is_boxed = random.random() < 0.5
    top = 110.0
    while top < 560:
        for left in (50, 320):
            label = random.choice(LABELS)
            start = left + pymupdf.get_text_length(label, printed, size) + 8
            page.insert_text((left, top), label, fontname=printed, fontsize=size)
            baseline = top + random.uniform(-2.5, 1.5)
            page.insert_text((start, baseline), _entry(words, random), fontname=typed, fontsize=10)
            if is_boxed:
                page.draw_rect((left - 4, top - 14, left + 262, top + 7), width=0.8)
            else:
                page.draw_line((start - 4, top + 2), (left + 250, top + 2), width=0.8)
        top += random.uniform(21, 36)
    first = random.randrange(len(words) - 50)
    page.insert_textbox((50, 590, 540, 740), " ".join(words[first : first + 50]), fontname=typed, fontsize=10)
    page.insert_text((590, 660), str(random.randrange(10**7, 10**8)), fontname="tibo", fontsize=15, rotate=270)
    x = random.uniform(60, 420)
    y = random.uniform(90, 500)
    page.draw_oval((x, y, x + 110, y + 70), width=1.5)  # a stamp's outline
    return page


def _faxed(page: pymupdf.Page, random: Random) -> np.ndarray:
    """Sent in black and white at 200 dpi, or at half that down the page, then kept at about 90 dpi."""
    noise = np.random.default_rng(random.randrange(9999))
    pixmap = page.get_pixmap(dpi=200, colorspace=pymupdf.csGRAY)
    pixels = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)
    turn = cv2.getRotationMatrix2D((850, 1100), random.uniform(-1.5, 1.5), 1)
    skewed = cv2.warpAffine(pixels, turn, (1700, 2200), borderValue=255)
    blurred = cv2.GaussianBlur(skewed, (0, 0), random.uniform(0.8, 1.4))
    grey = blurred[:: random.choice([1, 2])]
    is_light = grey + noise.normal(0, 22, grey.shape) > random.uniform(150, 195)
    is_speck = noise.random(grey.shape) <= 0.002
    white = is_light & ~is_speck
    return cv2.resize(white.astype(np.uint8) * 255, (772, 1000), interpolation=cv2.INTER_AREA)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a folder of native English PDFs to take words from")
    parser.add_argument("out", type=Path)
    parser.add_argument("--pages", type=int, default=40)
    options = parser.parse_args()
    random = Random(1)
    rows = []
    text = " ".join(pymupdf.open(path)[0].get_text() for path in sorted(options.source.glob("*.pdf"))[:30])
    words = re.findall(r"(?<!\S)[A-Za-z]{2,12}[.,]?(?!\S)", text)
    (options.out / "files").mkdir(parents=True, exist_ok=True)
    for number in range(options.pages):
        page = _form(words, random)
        cv2.imwrite(str(options.out / "files" / f"form-{number}.png"), _faxed(page, random))
        rows.append({"file": f"form-{number}.png", "fields": {}, "pages": [page.get_text()]})
    write_rows(options.out / "labels.jsonl", rows)


if __name__ == "__main__":
    main()
