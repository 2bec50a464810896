"""Pages are read together, step by step, which no result may show."""

from pagemill.pipeline.reading import open_pages
from tests.documents import joined, page_with, reader, saved


def read_together(document, folder):
    path = saved(document, folder / "document.pdf")
    _, count = reader().inspect(path)
    return reader().read_natives(path, range(1, count + 1))


def test_each_page_keeps_its_own_text_beside_one_that_needs_ocr(tmp_path, monkeypatch):
    monkeypatch.setattr(open_pages, "BATCH_SIZE", 10)
    texts = [f"This is sheet {number}." for number in range(6)]
    document = joined(*(page_with([text]).parent for text in texts))
    document[1].insert_image(document[1].rect, pixmap=document[1].get_pixmap(dpi=10))

    first, scan, *others = read_together(document, tmp_path).values()

    assert scan is None
    assert [page.text for page in (first, *others)] == [texts[0], *texts[2:]]


def test_damage_is_blamed_on_the_page_that_has_it(tmp_path):
    document = joined(*(page_with().parent for _ in range(3)))
    document.update_stream(document[1].get_contents()[-1], b"/Missing Do")

    assert [page.quality for page in read_together(document, tmp_path).values()] == ["good", "poor", "good"]


def test_the_damage_of_a_file_that_is_passed_over_is_not_blamed_on_another(tmp_path):
    sound = saved(page_with().parent, tmp_path / "sound.pdf")
    broken = tmp_path / "broken.pdf"
    broken.write_bytes(joined(page_with().parent, page_with().parent).tobytes().replace(b"startxref", b""))

    read, too_long = reader().read_short_pdfs([sound, broken], most_pages=1)

    assert too_long is None
    assert [(page.quality, page.detail) for page in read.pages] == [("good", None)]
