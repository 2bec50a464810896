"""The searchable copy of a page: where its words lie, what other programs read, and what stays as it was."""

import shutil
import subprocess

import numpy as np
import pymupdf
import pytest

from examples.make import pdf_of, scan_of
from pagemill.pipeline.export.pdf.copies import Copier
from tests.documents import SENTENCES, page_with, read_file, saved, words, write
from tests.fonts import CARLITO, HEADING, document_in

LINES = [*SENTENCES, "Gebühr für die Straße: 1.200,50 € réglé, señor (§ 4)"]
OLD_LAYER = ["Tbe Suppiier sha11 de1iver"] * 4


def scan(skew=0.8, quarter_turns=0):
    page = pymupdf.open().new_page(width=480, height=260)
    write(page, LINES, pitch=15, size=12, fontname="own", fontfile=str(CARLITO))
    return pdf_of([np.ascontiguousarray(np.rot90(scan_of(page, skew=skew), quarter_turns))])


def copied(document, folder, numbers=None):
    """The copy's path, and the pages as they were read."""
    path = saved(document, folder / "original.pdf")
    pages = [page for page in read_file(path) if numbers is None or page.number in numbers]
    copier = Copier(())
    copier.start(path, range(pages[0].number, pages[-1].number + 1))
    for page in pages:
        copier.copy_page(page)
    copier.finish(folder / "copy.pdf")
    return folder / "copy.pdf", pages


def looks(document):
    return [page.get_pixmap().samples for page in document]


def by_mupdf(path):
    return pymupdf.open(path)[0].get_text()


def by_pypdf(path):
    import pypdf

    return pypdf.PdfReader(path).pages[0].extract_text()


def by_poppler(path):
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=True).stdout


with_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler is not installed")
any_program = pytest.mark.parametrize("text_of", [by_mupdf, by_pypdf, pytest.param(by_poppler, marks=with_poppler)])


@pytest.mark.parametrize(("quarter_turns", "rotation"), [(0, 0), (1, 90), (2, 180), (3, 270), (1, 0)])
def test_words_lie_where_they_were_read_on_a_turned_cropped_and_skewed_page(tmp_path, quarter_turns, rotation):
    document = scan(3, quarter_turns)
    document[0].set_cropbox(document[0].rect + (20, 30, -10, -15))
    document[0].set_rotation(rotation)
    path, (read,) = copied(document, tmp_path)
    page = pymupdf.open(path)[0]
    found = page.get_text("words")

    assert [word[4] for word in found] == read.text.split()
    boxes = [pymupdf.Rect(word[:4]) * page.rotation_matrix for word in found]
    assert np.array([tuple(box) for box in boxes]) == pytest.approx(read.words.boxes, abs=1.5)
    assert looks(page.parent) == looks(document)


@any_program
@pytest.mark.parametrize("skew", [0, 4])
def test_other_programs_read_whole_lines_with_their_accents_and_signs(tmp_path, text_of, skew):
    path, (read,) = copied(scan(skew), tmp_path)

    assert [words(line) for line in text_of(path).splitlines() if line.strip()] == read.text.splitlines()
    assert set("üßéñ€§") <= set(text_of(path))


@any_program
@pytest.mark.parametrize("place", ["invisible", "invisible in a form", "beneath"])
def test_an_old_ocr_layer_is_no_longer_found_and_a_stamp_is_found_once(tmp_path, text_of, place):
    page = pymupdf.open().new_page(width=480, height=260)
    if place == "beneath":
        write(page, OLD_LAYER)
    page.show_pdf_page(page.rect, scan())
    if place == "invisible":
        write(page, OLD_LAYER, render_mode=3)
    if place == "invisible in a form":
        page.show_pdf_page(page.rect, page_with(OLD_LAYER, render_mode=3).parent)
    write(page, ["ACME-000123"], top=240, fontname="cour")
    path, (read,) = copied(page.parent, tmp_path)

    assert read.reason == "old_ocr_layer"
    assert sorted(text_of(path).split()) == sorted(read.text.split())
    assert looks(pymupdf.open(path)) == looks(page.parent)


@any_program
@pytest.mark.parametrize("kind", ["TrueType with no cmap", "CFF subset", "Type 3"])
def test_wrongly_mapped_text_is_found_as_it_looks(tmp_path, text_of, kind):
    document = document_in(kind, ["Garantie und Service", "Rechnung 7423"], {"7": "1"})
    path, _ = copied(document, tmp_path)

    assert words(text_of(path)) == f"{HEADING} Garantie und Service Rechnung 7423"
    assert looks(pymupdf.open(path)) == looks(document)


@pytest.mark.parametrize("old_layer", [[], OLD_LAYER])
def test_a_stamp_in_stroked_letters_looks_the_same(tmp_path, old_layer):
    document = scan()
    write(document[0], old_layer, render_mode=3)
    write(document[0], ["RECEIVED"], top=240, render_mode=2, border_width=0.01)
    path, (read,) = copied(document, tmp_path)

    assert looks(pymupdf.open(path)) == looks(document)
    assert sorted(by_mupdf(path).split()) == sorted(read.text.split())


def test_text_is_placed_rightly_after_content_that_leaves_the_page_scaled(tmp_path):
    document = scan()
    document.update_stream(document[0].get_contents()[0], document[0].read_contents() + b" 2 0 0 2 0 0 cm 5 Tc q")
    path, (read,) = copied(document, tmp_path)

    assert pymupdf.open(path)[0].get_text("words")[0][:4] == pytest.approx(read.words.boxes[0], abs=1.5)


def test_a_page_that_shares_its_font_with_a_faulty_one_keeps_its_text(tmp_path):
    document = page_with(SENTENCES).parent
    write(document.new_page(), OLD_LAYER)
    document[1].show_pdf_page(document[1].rect, scan(), keep_proportion=False)
    path, _ = copied(document, tmp_path)
    first, second = pymupdf.open(path)

    assert first.get_text().splitlines() == SENTENCES
    assert "Tbe" not in second.get_text()


def test_links_and_form_fields_stay_and_their_text_is_not_doubled(tmp_path):
    document = scan()
    page = document[0]
    write(page, OLD_LAYER, overlay=False)
    page.insert_link({"kind": pymupdf.LINK_URI, "from": pymupdf.Rect(70, 90, 200, 104), "uri": "https://example.com"})
    page.add_freetext_annot((72, 210, 300, 230), "Approved by legal")
    path, _ = copied(document, tmp_path)
    copy = pymupdf.open(path)[0]

    assert (len(copy.get_links()), copy.get_text().count("Approved")) == (1, 1)


def test_a_part_holds_nothing_of_the_other_pages(tmp_path):
    document = scan()
    write(document.new_page(), SENTENCES)
    _, picture = document.xref_get_key(document[0].xref, "Resources/XObject")
    _, resources = document.xref_get_key(document[1].xref, "Resources")
    document.xref_set_key(int(resources.split()[0]), "XObject", picture)  # as if all pages shared one list
    path, _ = copied(document, tmp_path, numbers=[2])
    copy = pymupdf.open(path)

    assert [page.get_text().splitlines() for page in copy] == [SENTENCES]
    assert not any(copy.xref_is_image(xref) for xref in range(1, copy.xref_length()))
