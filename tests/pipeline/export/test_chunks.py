"""Chunks for retrieval: their sections, sizes and places."""

import re

import pymupdf
import pytest

from examples.make import SUPPLY, typeset
from pagemill.pipeline.export.chunks import chunks_of
from pagemill.pipeline.export.markdown import markdown
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.page import Page
from tests.documents import SENTENCES, page_with, read, write

DOCUMENT = Document("id", "contract.pdf")
BODY = SENTENCES[0]
HEAD = "| Item | Quantity | Price |\n| --- | --- | --- |"


def chunks(html, max_chars=2000):
    return chunks_of(DOCUMENT, read(typeset(html)), max_chars)


def letters(text):
    return re.sub(r"<!-- page \d+ -->|[\W_]", "", text)


def table_on_two_pages():
    document = pymupdf.open()
    for numbers, top in ((range(8), 560), (range(8, 16), 100)):
        page = document.new_page()
        rows = [("Item", "Quantity", "Price"), *((f"Crate type {n}", f"{n + 1}0", f"{n + 1}.50") for n in numbers)]
        for left, column in zip((72, 260, 400), zip(*rows, strict=True), strict=True):
            write(page, column, left=left, top=top)
    return read(document)


@pytest.mark.parametrize(
    ("html", "paths"),
    [
        (
            "<h1>AGREEMENT</h1><p>{0}</p><h2>1. Price</h2><h2>1.1 Fees</h2><p>{0}</p><h2>1.2 Taxes</h2><p>{0}</p>"
            "<h2>2. Term</h2><p>{0}</p><h1>Exhibit A</h1><h2>1. Goods</h2><p>{0}</p>",
            [
                ["AGREEMENT"],
                ["1. Price", "1.1 Fees"],
                ["1. Price", "1.2 Taxes"],
                ["2. Term"],
                ["Exhibit A", "1. Goods"],
            ],
        ),
        (
            "<h2>ARTICLE IV</h2><h2>PAYMENT</h2><p>4.1 Late Payment. {0}</p><p>4.2 {0}</p>"
            "<p>4.3 The Buyer shall: (a) pay each invoice on time, and (b) inspect the goods on arrival.</p>",
            [["ARTICLE IV", "PAYMENT", "4.1 Late Payment"], ["ARTICLE IV", "PAYMENT"]],
        ),
        ("<h2>3. Price</h2><p>{0}</p><p>4. {0}</p>", [["3. Price"], []]),
        (
            "<h2>§ 1 Leistung</h2><p>1. {0}</p><p>2. {0}</p><h2>§ 2 Laufzeit</h2><p>{0}</p>",
            [["§ 1 Leistung"], ["§ 2 Laufzeit"]],
        ),
        (
            "<p>Article 1. Objet du contrat. {0}</p><h1>Annexe n° 2</h1><p>1. Prix et paiement. {0}</p>",
            [["Article 1. Objet du contrat"], ["Annexe n° 2", "1. Prix et paiement"]],
        ),
        (
            "<p>PRIMERA.- Objeto del contrato. {0}</p><p>CUARTA: {0}</p>",
            [["PRIMERA.- Objeto del contrato"], ["CUARTA"]],
        ),
    ],
)
def test_each_section_is_a_chunk_under_its_own_headings(html, paths):
    assert [chunk.headings for chunk in chunks(html.format(BODY))] == paths


@pytest.mark.parametrize("max_chars", [50, 170, 2000])
def test_prose_stays_within_the_size_and_none_of_it_is_lost(max_chars):
    prose = SUPPLY.partition("<hr>")[0] + f"<p>{' '.join(SENTENCES * 9)}</p><p>{'a_' * 35}</p>"
    pages = read(typeset(prose))
    made = chunks_of(DOCUMENT, pages, max_chars)

    assert max(len(chunk.text) for chunk in made) <= max_chars
    assert letters("".join(chunk.text for chunk in made)) == letters(markdown(pages))


def test_a_long_paragraph_is_cut_between_sentences_and_begins_beside_its_heading():
    first, *others = chunks(f"<h2>1. Supply</h2><p>{' '.join(SENTENCES * 2)}</p>", max_chars=170)

    assert first.text == f"## 1. Supply\n\n{SENTENCES[0]} {SENTENCES[1]}"
    assert all(chunk.text.endswith(".") and chunk.headings == ["1. Supply"] for chunk in others)


def test_a_box_encloses_just_the_words_of_its_chunk():
    page = page_with()
    (seen,) = read(page)
    made = chunks_of(DOCUMENT, [seen], max_chars=80)

    assert len(made) == len(SENTENCES)
    for chunk, sentence in zip(made, SENTENCES, strict=True):
        (place,) = chunk.boxes
        assert (place.page, seen.text[place.start : place.end]) == (1, sentence)
        assert place.bbox == pytest.approx(tuple(page.search_for(sentence)[0]), abs=4)


@pytest.mark.parametrize("max_chars", [50, 200])
def test_a_table_is_cut_between_rows_and_each_part_has_its_header(max_chars):
    made = chunks_of(DOCUMENT, table_on_two_pages(), max_chars)

    assert all(chunk.text.startswith(HEAD) for chunk in made)
    assert [row for chunk in made for row in chunk.text.splitlines()[2:]] == [
        f"| Crate type {n} | {n + 1}0 | {n + 1}.50 |" for n in range(16)
    ]


def test_a_table_that_goes_on_over_a_page_has_a_box_on_each():
    (chunk,) = chunks_of(DOCUMENT, table_on_two_pages())

    assert (chunk.pages, [place.page for place in chunk.boxes], chunk.text.count("Item")) == ([1, 2], [1, 2], 1)


def test_the_rest_of_a_table_is_a_table_without_the_page_before():
    _, second = table_on_two_pages()

    assert f"\n\n{HEAD}\n| Crate type 8 |" in markdown([second])


def test_running_heads_are_left_out_and_struck_words_are_marked():
    document = pymupdf.open()
    for number in (1, 2, 3):
        page = document.new_page()
        write(page, ["Harbourline supply terms"], top=40, size=8)
        write(page, [f"{number}. {BODY}", *SENTENCES[1:]])
        write(page, [f"Page {number}"], top=810, size=8)
    page.add_strikeout_annot(page.search_for("$10,000.00")[0])
    text = "".join(chunk.text for chunk in chunks_of(DOCUMENT, read(document)))

    assert (text.count("Harbourline"), text.count("Page"), text.count("~~$10,000.00~~")) == (0, 0, 1)


def test_a_page_that_failed_says_so():
    (chunk,) = chunks_of(DOCUMENT, [Page(1, "failed", "ocr", "timeout")])

    assert (chunk.text, chunk.pages, chunk.boxes) == ("> **Page 1 could not be read:** timeout", [1], [])


def test_a_size_with_no_room_for_text_is_refused():
    with pytest.raises(UsageError, match="at least 50"):
        chunks_of(DOCUMENT, [], max_chars=10)
