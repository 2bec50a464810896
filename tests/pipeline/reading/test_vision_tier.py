"""Surya's real client, against a stand-in for its model server that answers in the format of Surya's prompts."""

import io
import json

import numpy as np
import pymupdf
import pytest

from examples.make import pdf_of, scan_of
from pagemill import Settings, Store, ingest
from pagemill.models.ocr.vision import VisionOcr
from pagemill.models.ocr.vision_html import passages_of
from pagemill.pipeline.reading.pictures import rendered
from pagemill.pipeline.reading.vision_pages import vision_layout
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.page import Mark
from pagemill.pipeline.types.settings import Vision
from tests.documents import SENTENCES, page_with, read, saved, words, write

MODEL = "datalab-to/surya-ocr-2"
ANSWER = """<div data-bbox="100 100 900 130" data-label="Section-Header"><h2>Delivery terms</h2></div>
<div data-bbox="100 130 900 300" data-label="Text"><p>First line<br/>second &amp; last</p></div>
<div data-bbox="100 300 900 750" data-label="Table"><table border="1"><thead><tr><th>Item</th><th>Price</th></tr>
</thead><tbody><tr><td>Steel bolts</td><td>14.50</td></tr></tbody></table></div>"""
BODY = "100 90 900 220"  # where `page_with` writes


def block(html, label="Text", box=BODY):
    return f'<div data-bbox="{box}" data-label="{label}">{html}</div>'


@pytest.fixture
def pages(chat_server, tmp_path, store):
    """Ingest an illegible page and a clear one."""
    chat_server.model = MODEL
    document = pdf_of([scan_of(page_with(SENTENCES * 6, size=7), dpi=42, noise=12)], dpi=42)
    document.insert_pdf(pdf_of([scan_of(page_with())]))

    path = saved(document, tmp_path / "scan.pdf")

    def read():
        settings = Settings(vision=Vision(enabled=True, url=chat_server.url))
        ingest(path, store, schema="none", settings=settings)
        return list(Store(store).pages())

    return read


@pytest.fixture
def layout_of(chat_server):
    """What becomes of the model's answers, in turn, about a page."""
    chat_server.model = MODEL

    def ask(*answers, page=None):
        page = page or page_with()
        chat_server.answer = lambda request: answers[len(chat_server.requests) - 1]
        return vision_layout(VisionOcr(chat_server.url, 30), rendered(page, 50), read(page)[0])

    return ask


def test_only_the_poor_page_goes_to_the_vision_model(chat_server, pages, store):
    chat_server.answer = lambda request: ANSWER
    poor, clear = pages()

    assert len(chat_server.requests) == 1
    assert (poor["route"], poor["quality"], clear["route"]) == ("vlm", "good", "ocr")
    assert poor["text"] == "Delivery terms\n\nFirst line\nsecond & last\n\nItem\tPrice\nSteel bolts\t14.50"
    assert poor["tables"][0]["rows"] == [["Item", "Price"], ["Steel bolts", "14.50"]]
    assert poor["blocks"][0]["bbox"] == pytest.approx((59.5, 84.2, 535.5, 109.5), abs=2)

    Store(store).export_pdf("scan.pdf", exported := io.BytesIO())
    searchable = pymupdf.open(stream=exported)[0]
    assert words(searchable.get_text()) == words(poor["text"])
    assert searchable.search_for("Delivery")[0] in pymupdf.Rect(poor["blocks"][0]["bbox"]) + (-1, -1, 1, 1)


def test_when_the_model_fails_or_is_unsure_the_page_stays_poor_and_says_why(chat_server, pages):
    chat_server.answer = lambda request: 400
    poor, _ = pages()

    assert (poor["status"], poor["route"], poor["quality"]) == ("read", "ocr", "poor")
    assert "the vision tier failed" in poor["detail"]

    chat_server.answer = lambda request: ANSWER
    chat_server.confidence = 0.6
    poor, _ = pages()
    assert (poor["route"], poor["quality"], poor["detail"]) == ("vlm", "poor", "low_confidence")


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>Smith &amp; Sons &euro;5&nbsp;000 &#167; 4 &amp;lt;</p>", "Smith & Sons €5 000 § 4 &lt;"),
        ("Ada &lt;ada@example.com&gt; &lt;b@example.com&gt;", "Ada <ada@example.com> <b@example.com>"),
        ("Smith&amp;notaries, if a &lt;b and c&gt; d", "Smith&notaries, if a <b and c> d"),
        ("<p>one\nline<br/>another</p><p>Next</p>", "one line\nanother\n\nNext"),
        ("<pre>one\ntwo</pre><h5>Title</h5><div>a</div><div>b</div>", "one\ntwo\n\nTitle\n\na\n\nb"),
        ("<p>le 1<sup>er</sup> mai: 100<sup>2</sup> <b>E</b>uro</p>", "le 1er mai: 100² Euro"),
        ('<input type="checkbox" checked/>Yes <input type="checkbox"/>No <input value="4711"/>', "☒ Yes ☐ No 4711"),
        (r"<p>at <math>1{,}5\%</math> of <math>\$200 \times 3</math></p>", "at 1,5% of $200 × 3"),
        ('<ol type="a"><li><p>Pay</p></li><li>Ship</li></ol>', "a. Pay\n\nb. Ship"),
        ('<ol><li value="7">Pay</li><li>Ship</li></ol>', "7. Pay\n\n8. Ship"),
        ("<ol><li>(iv) Pay</li></ol>", "(iv) Pay"),
        ('<p>Signed <img alt="A signature in blue ink"/></p>', "Signed"),
    ],
)
def test_the_models_html_becomes_the_text_that_it_stands_for(layout_of, html, text):
    assert layout_of(block(html)).text == text


TABLE = """<table><caption>Fees</caption><thead><tr><th rowspan="2">Item</th><th colspan="2">Price</th></tr>
<tr><th>Net</th><th>Gross</th></tr></thead>
<tr><td rowspan="2">Steel<br/>bolts</td><td>10</td><td>12</td></tr><tr><td>20</td><td>24</td></tr>
<tr><td colspan="2">Total <table><tr><td>in</td><td>EUR</td></tr></table></td><td>36</td></tr></table><p>Net 30</p>"""


def test_cells_beside_and_below_spanning_ones_keep_their_columns(layout_of):
    layout = layout_of(block(TABLE, "Table"))
    _, table, _ = layout.blocks

    assert layout.text == (
        "Fees\n\nItem\tPrice\t\n\tNet\tGross\nSteel bolts\t10\t12\n\t20\t24\nTotal in EUR\t\t36\n\nNet 30"
    )
    assert (table.kind, table.header_rows) == ("table", 2)
    assert passages_of(TABLE)[1].spans == [(0, 0, 2, 1), (0, 1, 1, 2), (2, 0, 2, 1), (4, 0, 1, 2)]


def test_deleted_words_are_marked_as_struck(layout_of):
    layout = layout_of(block("<p>within <del>30</del>60 days</p>"))

    assert layout.text == "within 30 60 days"
    assert np.flatnonzero(layout.words.marks & Mark.STRUCK.value).tolist() == [1]


@pytest.mark.parametrize("rest", [block("<p>Terms</p>", "Complex-Block"), '<div data-bbox="100 9'])
def test_an_answer_that_skips_a_part_of_the_page_or_is_cut_short_is_refused(layout_of, rest):
    with pytest.raises(UnreadableError, match="no text for a part of the page"):
        layout_of(block("<p>The Supplier</p>", box="100 90 900 122") + rest)


def test_the_words_of_a_logo_that_the_model_skips_are_kept(layout_of):
    page = page_with()
    write(page, ["Alder Packaging"], top=40)
    logo = block('<img alt="A logo"/>', "Image", "100 20 400 60")

    assert layout_of(logo + block("<p>Terms</p>"), page=page).text == "Terms\n\nAlder Packaging"


def test_after_an_answer_that_loops_the_page_is_read_block_by_block(layout_of):
    loops = [block("<p>again</p>") * 9] * 4
    blocks = json.dumps([{"label": "Section-Header", "bbox": BODY, "count": 50}])
    layout = layout_of(*loops, blocks, "```html\n<h2>2. Fees &amp; costs</h2>\n```")

    assert (layout.text, layout.blocks[0].kind, layout.blocks[0].number) == ("2. Fees & costs", "heading", "2")
