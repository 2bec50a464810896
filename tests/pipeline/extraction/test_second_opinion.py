"""Which words are read a second time, and what counts as the same reading."""

from dataclasses import replace

import numpy as np
import pytest

from examples import make
from pagemill.pipeline.extraction.second_opinion import DISPUTED, agreement, confirmed, second_reading
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.types.record import Evidence, Field
from tests.documents import page_with, read_document

LINES = ["Sent on 03/10/2023, 09:15 by mail", "$573.00", "108.87", "The sum of these is what you owe us."]


def cell_of_lines(quarter_turns=0):
    """A table's cell joins its lines with spaces."""
    scan = read_document(make.pdf_of([np.rot90(make.scan_of(page_with(LINES, pitch=13)), quarter_turns)]))
    (page,) = scan.pages
    return Source(scan._replace(pages=[replace(page, text=page.text.replace("\n", " "))]))


@pytest.fixture(scope="module")
def cell():
    return cell_of_lines()


def field_at(source, text, value=None):
    start = source.page(1).text.index(text)
    evidence = Evidence(
        document_id=source.document.document_id,
        version=1,
        page=1,
        span_id=f"1:{start}-{start + len(text)}",
        quotation=text,
        bbox=(0, 0, 1, 1),
    )
    return Field(status="found", value=value or text, text=text, evidence=[evidence])


def as_first_read(document, page, words):
    spans = page.words.spans[words]
    return page.text[spans[0, 0] : spans[-1, 1]]


@pytest.mark.parametrize("quarter_turns", [0, 1])
def test_a_figure_is_read_again_without_the_one_above_it_in_its_cell(quarter_turns):
    source = cell_of_lines(quarter_turns)

    assert second_reading(field_at(source, "108.87"), [source], as_first_read).text == "108.87"


@pytest.mark.parametrize(
    ("seen", "status"),
    [("03/10/2023,09:15", "found"), ("08/10/2023,09:15", "ambiguous"), ("03/10/20231,09:15", "ambiguous")],
)
def test_a_date_may_lose_the_space_beside_it_but_no_digit(cell, seen, status):
    date = field_at(cell, "03/10/2023", "2023-10-03")

    assert confirmed(date, "date", [cell], lambda *_: seen).status == status


@pytest.mark.parametrize(("seen", "factor"), [("$573.00", 1), ("573.00", 1), ("£573.00", DISPUTED)])
def test_a_currency_sign_is_doubted_if_the_second_reader_sees_another(cell, seen, factor):
    assert agreement(field_at(cell, "$", "USD"), [cell], lambda *_: seen) == factor
