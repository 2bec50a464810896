from functools import cache
from random import Random

import numpy as np
import pymupdf
import pytest

from pagemill.pipeline.export.rows import page_row
from tests.documents import LENIENT, read_document, record_of, words, write

# A pen's path through each character, in a box 2 wide and 4 high.
STROKES = {
    "0": ["10 00 02 04 14 24 22 20 10"],
    "1": ["02 11 20 20 22 24"],
    "2": ["01 00 10 20 21 13 04 04 14 24"],
    "3": ["00 10 20 21 12 12 22 23 24 14 04"],
    "4": ["10 01 03 03 13 33", "21 23 25"],
    "5": ["20 00 00 02 02 12 22 23 24 14 04"],
    "6": ["20 10 02 04 14 24 22 12 03"],
    "7": ["00 10 20 20 12 14", "02 12 22"],
    "9": ["21 20 00 01 02 12 21 21 23 24 04"],
    "/": ["20 12 05"],
    ",": ["14 14 05"],
}
BODIES = {
    "fr": ["Accord collectif", *["Les salariés peuvent travailler dans les locaux de la société."] * 3],
    "de": ["Dienstvertrag", *["Der Auftragnehmer reinigt die Büros des Kunden und stellt das Gerät."] * 3],
    "es": ["Contrato de limpieza", *["El proveedor limpiará las oficinas del cliente con sus medios."] * 3],
    "en": ["Services Agreement", *["The Supplier shall clean the offices of the Customer with due care."] * 3],
}


def draw_stroke(page, points):
    for _ in range(3):  # cutting corners makes a curve
        inner = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], axis=1)
        points = np.vstack([points[:1], inner.reshape(-1, 2), points[-1:]])
    page.draw_polyline(points.tolist(), color=(0.1, 0.1, 0.5), width=0.8, lineCap=1, lineJoin=1, closePath=False)


def write_by_hand(page, text, left, baseline):
    random = Random(text)
    for character in text:
        size = random.uniform(2.9, 3.7)
        foot = baseline + random.uniform(-1.5, 1.5)
        for stroke in STROKES[character]:
            x, y = np.array([[int(digit) + random.gauss(0, 0.1) for digit in knot] for knot in stroke.split()]).T
            draw_stroke(page, np.column_stack([left + size * (x + 0.2 * (4 - y)), foot - size * (4 - y)]))
        left += 3 * size


def sign(page):
    turns = np.arange(22)
    draw_stroke(page, np.column_stack([110 + 4 * turns + 14 * np.sin(2.3 * turns), 375 + 20 * np.cos(turns**1.3)]))


def typed(language, line):
    """A page that ends in the line, and where the line ends."""
    page = pymupdf.open().new_page(height=520)
    write(page, BODIES[language])
    write(page, [line], top=300)
    return page, 72 + pymupdf.get_text_length(line.encode("ascii", "replace").decode(), fontsize=11)


def scanned(page, created="", turn=0):
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(2.5, 2.5).prerotate(turn))
    scan = pymupdf.open()
    sheet = scan.new_page(width=pixmap.width / 2.5, height=pixmap.height / 2.5)
    sheet.insert_image(sheet.rect, pixmap=pixmap)
    scan.set_metadata({"creationDate": created})
    return read_document(scan)


@cache
def dated_by_hand(language, line, written, created="", turn=0):
    page, end = typed(language, line)
    write_by_hand(page, written, end + 8, 300)
    return scanned(page, created, turn)


def handwritten(read):
    return [word["text"] for word in page_row(read.document, read.pages[0])["words"] if word["handwritten"]]


@pytest.mark.parametrize(
    ("language", "line", "written", "value"),
    [
        ("fr", "Fait à Paris, le", "4/06/19", "2019-06-04"),
        ("de", "Kiel, den", "23/10/2021", "2021-10-23"),
        ("es", "Firmado en Madrid, a", "17/05/2023", "2023-05-17"),
        ("en", "Signed at Boston on", "6/25/2020", "2020-06-25"),
    ],
)
def test_a_handwritten_date_is_read_and_marked(language, line, written, value):
    read = dated_by_hand(language, line, written)

    assert words(read.pages[0].text).endswith(f"{line} {written}")
    assert handwritten(read) == [written]
    assert record_of(read).fields["agreement_date"].value == value


def test_a_handwritten_date_is_held_for_review_whatever_the_limit():
    record = record_of(dated_by_hand("fr", "Fait à Paris, le", "4/06/19"), settings=LENIENT)

    assert record.fields["agreement_date"].confidence <= 0.8
    assert ("field_handwritten", "agreement_date") in [(issue.code, issue.field) for issue in record.issues]


@pytest.mark.parametrize("turn", [3, 90])
def test_a_handwritten_date_is_read_on_a_turned_page(turn):
    assert handwritten(dated_by_hand("fr", "Fait à Paris, le", "23/10/2021", turn=turn)) == ["23/10/2021"]


@pytest.mark.parametrize("created", ["D:20240102030405Z", "D:00000000", "yesterday"])
def test_the_date_of_the_file_does_not_overrule_plain_writing(created):
    assert handwritten(dated_by_hand("fr", "Fait à Paris, le", "23/10/2021", created)) == ["23/10/2021"]


def test_a_day_that_is_written_into_a_typed_date_is_read_with_it():
    page, _ = typed("fr", "Fait à Paris, le ..........  décembre 2019, en six exemplaires")
    write_by_hand(page, "23", 148, 298)

    read = scanned(page)

    assert "le 23 décembre 2019" in words(read.pages[0].text)
    assert handwritten(read) == ["23"]


def test_a_handwritten_total_holds_an_invoice():
    page = pymupdf.open().new_page(height=520)
    write(page, ["Alder Packaging LLC", "INVOICE", "Invoice number: 4711", "Invoice date: March 3, 2025"])
    write(page, ["Total EUR"], top=300)
    write_by_hand(page, "2359,60", 135, 300)

    record = record_of(scanned(page), "invoice", LENIENT, read_again=lambda *_: "March 3, 2025")

    assert record.fields["total"].value["amount"] == "2359.60"
    assert ("field_handwritten", "total") in [(issue.code, issue.field) for issue in record.issues]


@pytest.mark.parametrize("line", ["Fait à Paris, le 4 juin 2019", "Fait à Paris, le      juin 2019", "Le 12 mars"])
def test_typed_words_are_neither_marked_nor_made_into_a_date(line):
    page, _ = typed("fr", line)

    read = scanned(page, "D:20190605")

    assert words(read.pages[0].text).endswith(words(line))
    assert handwritten(read) == []


def round_stamp(page):
    page.draw_circle((170, 385), 42, width=1.2)
    page.draw_circle((170, 385), 34, width=0.8)
    write(page, ["ALDER SA", "LYON"], left=148, top=382, size=9, pitch=11)


def slanted_stamp(page):
    morph = (pymupdf.Point(170, 380), pymupdf.Matrix(14))
    page.draw_rect((110, 360, 230, 400), width=1.2, morph=morph)
    page.insert_text((120, 385), "ALDER SA, LYON", fontsize=12, morph=morph)


def specks(page):
    for centre in np.random.default_rng(0).uniform((100, 350), (240, 400), (60, 2)).tolist():
        page.draw_circle(centre, 0.5, fill=(0, 0, 0))


def signing_space(fill):
    page, _ = typed("fr", "Pour la société Alder")
    write(page, ["Anne Martin, directrice"], top=330)
    page.draw_line((72, 392), (280, 392), width=0.6)
    fill(page)
    return record_of(scanned(page)).fields["signed"]


def test_a_signature_in_ink_signs_a_contract():
    field = signing_space(sign)

    assert field.value is True
    assert (150, 375) in pymupdf.Rect(field.evidence[0].bbox)


@pytest.mark.parametrize("fill", [lambda page: None, round_stamp, slanted_stamp, specks])
def test_a_blank_line_a_stamp_and_specks_are_no_signature(fill):
    assert signing_space(fill).status == "not_found"


def test_a_scribble_away_from_any_signature_block_is_no_signature():
    page, _ = typed("fr", "Les locaux sont ouverts toute la semaine.")
    sign(page)

    assert record_of(scanned(page)).fields["signed"].status == "not_found"
