"""Surya's real client, against a stand-in for its model server."""

import pytest

from examples.make import pdf_of, scan_of
from pagemill import Settings, Store, ingest
from pagemill.pipeline.types.settings import Vision
from tests.documents import SENTENCES, page_with, saved

ANSWER = """<div data-bbox="100 100 900 130" data-label="Section-Header"><h2>Delivery terms</h2></div>
<div data-bbox="100 140 900 300" data-label="Text"><p>First line<br>second &amp; last</p></div>
<div data-bbox="100 320 900 500" data-label="Table"><table><tr><th>Item</th><th>Price</th></tr>
<tr><td>Steel bolts</td><td>14.50</td></tr></table></div>"""


@pytest.fixture
def pages(chat_server, tmp_path, store):
    """Ingest an illegible page and a clear one."""
    chat_server.model = "datalab-to/surya-ocr-2"
    document = pdf_of([scan_of(page_with(SENTENCES * 6, size=7), dpi=42, noise=12)], dpi=42)
    document.insert_pdf(pdf_of([scan_of(page_with())]))

    path = saved(document, tmp_path / "scan.pdf")

    def read():
        settings = Settings(vision=Vision(enabled=True, url=chat_server.url))
        ingest(path, store, schema="none", settings=settings)
        return list(Store(store).pages())

    return read


def test_only_the_poor_page_goes_to_the_vision_model(chat_server, pages):
    chat_server.answer = lambda request: ANSWER
    poor, clear = pages()

    assert len(chat_server.requests) == 1
    assert (poor["route"], poor["quality"], clear["route"]) == ("vlm", "good", "ocr")
    assert poor["text"] == "Delivery terms\n\nFirst line\nsecond & last\n\nItem\tPrice\nSteel bolts\t14.50"
    assert poor["tables"][0]["rows"] == [["Item", "Price"], ["Steel bolts", "14.50"]]
    assert poor["blocks"][0]["bbox"] == pytest.approx((59.5, 84.2, 535.5, 109.5), abs=2)


def test_when_the_model_fails_the_page_stays_poor_and_says_why(chat_server, pages):
    chat_server.answer = lambda request: 400
    poor, _ = pages()

    assert (poor["status"], poor["route"], poor["quality"]) == ("read", "ocr", "poor")
    assert "the vision tier failed" in poor["detail"]

    chat_server.answer = lambda request: ANSWER
    assert pages()[0]["route"] == "vlm"
