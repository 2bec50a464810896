"""One piece of code lays out native and scanned words, so most of these run on both."""

import pymupdf
import pytest

from examples.make import scanned, typeset
from pagemill.pipeline.export.markdown import markdown
from tests.documents import SENTENCES, page_with, read, words, write

PROSE = " ".join(SENTENCES)
TABLE = [
    ["Item", "Quantity", "Price"],
    ["Steel bolts", "200", "14.50"],
    ["Copper wire", "35", "1,210.00"],
    ["Delivery", "", "80.00"],
]


@pytest.fixture(params=["native", "scanned"])
def pages_of(request):
    def pages(document):
        document = getattr(document, "parent", document)
        return read(scanned(document) if request.param == "scanned" else document)

    return pages


def blocks(page):
    return [(block.kind, words(page.text[block.start : block.end])) for block in page.blocks]


def draw_table(page, rows, top=100, ruled=False):
    for column, left in enumerate((72, 250, 400)):
        write(page, [row[column] for row in rows], left=left, top=top)
    for number in range(len(rows) + 1 if ruled else 0):
        page.draw_line((66, top - 15 + 22 * number), (500, top - 15 + 22 * number))


@pytest.mark.parametrize("count", [2, 3])
def test_columns_are_read_one_after_another(pages_of, count):
    page = page_with(["Terms and Conditions of Sale for Business Customers"], size=17)
    width = 480 / count
    columns = [f"{name} column begins here. {PROSE} {PROSE}" for name in ("Left", "Second", "Third")[:count]]
    for number, text in enumerate(columns):
        page.insert_textbox((60 + width * number, 130, 40 + width * (number + 1), 700), text, fontsize=10)
    (result,) = pages_of(page)

    assert words(result.text) == " ".join(["Terms and Conditions of Sale for Business Customers", *columns])


def test_side_by_side_translations_stay_apart(pages_of):
    german = (
        "Der Lieferant liefert die Waren innerhalb von dreißig Tagen nach jeder Bestellung an das Lager des Kunden."
    )
    page = pymupdf.open().new_page()
    for top in (100, 165, 230):
        page.insert_textbox((60, top, 280, top + 60), f"{SENTENCES[0]} {SENTENCES[2]}", fontsize=10)
        page.insert_textbox((310, top, 530, top + 60), german, fontsize=10)

    assert words(pages_of(page)[0].text) == " ".join([f"{SENTENCES[0]} {SENTENCES[2]}"] * 3 + [german] * 3)


def test_headings_clauses_and_paragraphs_are_told_apart(pages_of):
    (page,) = pages_of(
        typeset(f"<h1>SUPPLY TERMS</h1><p>{PROSE}</p><h2>2. Delivery</h2><p>2.1 {PROSE}</p><p>(a) {PROSE}</p>")
    )

    kinds = [(block.kind, block.number) for block in page.blocks]
    assert kinds == [("heading", None), ("paragraph", None), ("heading", "2"), ("clause", "2.1"), ("clause", "(a)")]


def test_hanging_clause_numbers_make_no_table(pages_of):
    page = pymupdf.open().new_page()
    write(page, ["1.1", "1.2", "1.3", "1.4"], left=50)
    write(page, SENTENCES, left=95)

    assert blocks(pages_of(page)[0]) == [("clause", f"1.{n} {text}") for n, text in enumerate(SENTENCES, 1)]


@pytest.mark.parametrize("ruled", [False, True])
def test_a_table_is_rows_and_cells_under_a_header(pages_of, ruled):
    page = pymupdf.open().new_page()
    draw_table(page, TABLE, ruled=ruled)
    (result,) = pages_of(page)

    (table,) = result.blocks
    assert (result.cells(table), table.header_rows) == (TABLE, 1)


def test_a_cell_that_wraps_stays_one_cell(pages_of):
    page = pymupdf.open().new_page()
    draw_table(page, TABLE[:2])
    write(page, ["with washers"], top=135)
    draw_table(page, TABLE[2:], top=157)
    (result,) = pages_of(page)

    assert result.cells(result.blocks[0])[1] == ["Steel bolts with washers", "200", "14.50"]


def test_a_table_is_joined_across_pages_without_its_repeated_header(pages_of):
    document = pymupdf.open()
    draw_table(document.new_page(), TABLE[:3], top=700)
    draw_table(document.new_page(), [TABLE[0], ["Crates", "4", "9.00"], ["Labels", "60", "0.10"]])
    first, second = pages_of(document)

    assert second.blocks[0].continues
    assert "| Copper wire | 35 | 1,210.00 |\n| Crates | 4 | 9.00 |" in markdown([first, second])


def test_running_heads_page_numbers_and_footnotes_are_marked(pages_of):
    document = pymupdf.open()
    for number in (1, 2, 3):
        page = document.new_page()
        write(page, ["Alder Packaging confidential terms"], top=40)
        write(page, [f"Part {'ABC'[number - 1]} follows. {SENTENCES[0]}", *SENTENCES[1:]], pitch=14)
        write(page, [f"{number} See schedule {'ABC'[number - 1]} for the delivery addresses."], top=740, size=8)
        write(page, [str(number + 10)], left=295, top=810)

    for page in pages_of(document):
        assert [kind for kind, _ in blocks(page) if kind != "paragraph"] == ["header", "footnote", "footer"]
        assert page.label == str(page.number + 10)


def test_two_signature_blocks_are_read_one_at_a_time(pages_of):
    page = pymupdf.open().new_page()
    left = ["Name: Dana Whitlock", "Title: President"]
    right = ["Name: Marcus Oyelaran", "Title: Manager"]
    write(page, left, pitch=15)
    write(page, right, left=330, pitch=15)

    assert blocks(pages_of(page)[0]) == [("signature", " ".join(left)), ("signature", " ".join(right))]


def test_every_word_has_its_place_in_the_text(pages_of):
    page = page_with()
    draw_table(page, TABLE, top=300)
    (result,) = pages_of(page)

    assert [result.text[start:end] for start, end in result.words.spans] == result.text.split()


def test_what_is_drawn_late_is_read_where_it_stands():
    page = page_with(["made on the 23    day of July"])
    write(page, ["rd"], left=72 + pymupdf.get_text_length("made on the 23"), top=96, size=7)

    assert read(page)[0].text == "made on the 23 rd day of July"


def test_markdown_keeps_the_documents_own_signs_as_text():
    assert "\\<script\\>a\\_b \\| \\*c\\* \\[d\\](e)" in markdown(read(page_with(["<script>a_b | *c* [d](e)"])))
