"""A signature line that is typed with dashes or underscores is not a deletion."""

import pytest

from pagemill.pipeline.types.page import Mark
from tests.documents import SENTENCES, page_with, read


def struck_words(page):
    (seen,) = read(page)
    return [seen.text[start:end] for start, end in seen.words.spans[seen.words.marks & Mark.STRUCK.value > 0]]


def draw_along(page, box, make):
    middle = box.y0 + 0.55 * box.height
    if make == "rule":
        page.draw_line((box.x0, middle), (box.x1, middle), width=0.6)
    else:
        page.draw_polyline([(box.x0 + box.width * step / 8, middle + 3 * (-1) ** step) for step in range(9)])


@pytest.mark.parametrize("make", ["rule", "signature"])
@pytest.mark.parametrize("gap", ["", " "])
@pytest.mark.parametrize("sign", ["-", "_"])
def test_a_stroke_along_a_typed_line_does_not_strike_the_name_beside_it(sign, gap, make):
    line = sign * 36
    page = page_with([f"By:{gap}{line}{gap}Ada Quill{gap}{line}", *SENTENCES])
    for box in page.search_for(line):
        draw_along(page, box, make)

    assert struck_words(page) == []


@pytest.mark.parametrize("deleted", ["Term: ______________ 3 years", "______Quill______"])
def test_a_deletion_that_takes_in_a_typed_line_is_still_one(deleted):
    page = page_with([deleted, *SENTENCES])
    draw_along(page, page.search_for(deleted)[0], "rule")

    assert struck_words(page) == deleted.split()
