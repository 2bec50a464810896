import cv2
import numpy as np
import pymupdf
import pytest

from examples.make import pdf_of, scan_of
from pagemill.models.ocr.ctc import ReadLine
from pagemill.pipeline.reading.escalation import MOST_ESCALATED
from pagemill.pipeline.reading.pictures import Picture
from pagemill.pipeline.reading.scans import ScanReader
from tests.documents import SENTENCES, page_with, read, write

RECEIPT = [
    "CORNER MARKET",
    "Date: 27/03/2018 14:05",
    "-" * 30,
    "2 x OAT MILK 3.58",
    "1 x RYE BREAD 2.95",
    "=" * 30,
    "TOTAL 6.53",
    "CASH 10.00",
    "CHANGE 3.47",
]


class CountingEngine:
    """A careful tier that reads nothing, and counts the line heights that it is given."""

    heights = 0

    def find_lines(self, picture, angle):
        return []

    def read_lines(self, picture, found, inside_only=False):
        self.heights += sum(line.length / line.height for line in found)
        return [ReadLine(line, []) for line in found]


def till_print():
    """Narrow type, with the white streaks of dead dots in the print head."""
    page = pymupdf.open().new_page(width=260, height=220)
    write(page, RECEIPT, left=20, top=30, size=12, pitch=16, fontname="cobo")
    pixels = cv2.resize(scan_of(page, dpi=240, skew=0.4), None, fx=0.72, fy=1, interpolation=cv2.INTER_AREA)
    pixels[:, ::23] = 247
    return pixels


def heights_read_carefully(pixels):
    reader = ScanReader(None)
    reader.careful = CountingEngine()
    reader.read(Picture(pixels, 1))
    return reader.careful.heights


def test_a_streaked_receipt_is_good_and_its_dashed_rules_are_no_words():
    (page,) = read(pdf_of([till_print()]))

    assert page.quality == "good"
    assert sorted(page.text.split()) == sorted(word for line in RECEIPT for word in line.split() if len(word) < 30)


def test_double_height_till_print_is_read():
    pixels = till_print()
    total = slice(385, 437)
    pixels = np.vstack([pixels[: total.start], pixels[total].repeat(2, axis=0), pixels[total.stop :]])

    assert "TOTAL 6.53" in read(pdf_of([pixels]))[0].text


def test_a_receipt_costs_no_careful_reading():
    assert heights_read_carefully(cv2.blur(till_print(), (7, 7))) == 0


def test_a_full_page_of_coarse_print_gets_a_bounded_second_opinion():
    page = page_with([f"{line} {line}" for line in SENTENCES] * 14, size=7, pitch=10)

    assert 0 < heights_read_carefully(scan_of(page, dpi=70, noise=14)) <= MOST_ESCALATED


def test_the_next_sheet_showing_through_is_not_read():
    front = scan_of(page_with(), noise=2)
    behind = cv2.blur(scan_of(page_with(SENTENCES[::-1], top=111), noise=0), (5, 5))
    (page,) = read(pdf_of([cv2.addWeighted(front, 0.88, behind, 0.12, 0)]))

    assert page.text.split() == " ".join(SENTENCES).split()


def test_the_next_sheet_showing_through_below_the_last_line_is_not_read():
    front = scan_of(page_with(), noise=2)
    behind = cv2.blur(scan_of(page_with(SENTENCES, top=300), noise=0), (8, 8))
    (page,) = read(pdf_of([cv2.addWeighted(front, 0.8, behind, 0.2, 0)]))

    assert page.text.split() == " ".join(SENTENCES).split()


def test_pale_grey_print_is_read():
    page = page_with()
    write(page, ["Registered in England"], top=300, color=(0.8, 0.8, 0.8))

    assert "Registered in England" in read(pdf_of([scan_of(page, noise=2)]))[0].text


@pytest.mark.parametrize("blot", [1, 3, 8])
def test_a_page_of_noise_is_never_good(blot):
    grain = np.random.default_rng(blot).normal(size=(800 // blot, 600 // blot))
    (page,) = read(pdf_of([np.where(cv2.resize(grain, (600, 800)) > 0.8, 20, 240).astype(np.uint8)]))

    assert page.quality == "poor"


def test_lines_of_shredded_letters_are_poor():
    pixels = scan_of(page_with(SENTENCES * 3), skew=0)
    shreds = np.random.default_rng(1).permutation(np.array_split(np.arange(200, 1000), 160))
    pixels[:, 200:1000] = pixels[:, shreds.ravel()]
    (page,) = read(pdf_of([pixels]))

    assert page.quality == "poor"
