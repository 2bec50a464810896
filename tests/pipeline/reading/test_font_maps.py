"""A font whose character map is wrong is caught, and its words are read from the picture."""

import io
import string
from itertools import product
from pathlib import Path

import matplotlib
import numpy as np
import pymupdf
import pytest
from fontTools import subset
from fontTools.ttLib import TTFont

from pagemill.pipeline.types.page import Mark
from tests.documents import page_with, read, reader, saved, words, write
from tests.fonts import HEADING, KINDS, character_map, document_in

LINES = ["Rechnung Nr. RE-41278", "Datum 23.04.2026", "Gesamtbetrag 1.956,80 EUR"]
LETTERS = string.ascii_lowercase
MISTAKES = {
    "all": str.maketrans(LETTERS + string.digits, LETTERS[3:] + "abc3456789012"),
    "figures": str.maketrans(string.digits, "1234567890"),
    "two figures": str.maketrans("68", "86"),
    "one figure": str.maketrans("1", "7"),
    "a figure as a letter": str.maketrans("5", "S"),
    "two letters": str.maketrans("RE", "KF"),
}
ORDER = ["Garantie und Qualität", "Tarif final de septembre", "Total 1.956,80 € réglé", "Nr. 7423"]
SWAPS = {
    "two figures": {"6": "8", "8": "6"},
    "two letters": {"e": "a", "a": "e"},
}
SLIPS = {
    "one figure": {"7": "1"},
    "a figure as a letter": {"5": "S"},
    "a figure as a space": {"9": " "},
    "a figure as two": {"7": "70"},
    "a figure as a strange letter": {"7": "Ø"},
    "a ligature as a figure": {"ti": "5"},
    "a ligature as a strange letter": {"ti": "Ɵ"},
    "a ligature as its first letter": {"fi": "f"},
    "a ligature as another": {"fi": "fl"},
    "a lost accent": {"é": "e"},
    "the decimal comma": {",": ".", ".": ","},
    "the currency": {"€": "$"},
}
FONTS = ["helv", "tiro", "cour", "DejaVuSans.ttf", "DejaVuSerif-Bold.ttf", "nameless DejaVuSans.ttf"]


def without_names(path):
    """As a subset in a PDF often is: nothing in it says which character a glyph is."""
    font = TTFont(path)
    cutter = subset.Subsetter(subset.Options(retain_gids=True, layout_features=[]))
    cutter.populate(text=string.printable)
    cutter.subset(font)
    del font["cmap"]
    content = io.BytesIO()
    font.save(content)
    return content.getvalue()


def document_with(font, mistakes):
    page = page_with(["Lindner Werkzeuge GmbH"], top=60, fontname="hebo")
    document = page.parent
    used = sorted(set("".join(LINES)))
    if font.endswith(".ttf"):
        path = Path(matplotlib.get_data_path(), "fonts", "ttf", font.split()[-1])
        xref = page.insert_font("own", fontfile=path)
        write(page, LINES, fontname="own")
        codes = [f"{pymupdf.Font(fontfile=str(path)).has_glyph(ord(one)):04x}" for one in used]
        if font.startswith("nameless"):
            (program,) = (n for n in range(1, document.xref_length()) if "Length1" in document.xref_get_keys(n))
            document.update_stream(program, without_names(path))
    else:
        xref = page.insert_font(font)
        write(page, LINES, fontname=font)
        codes = [f"{ord(one):02x}" for one in used]
    texts = {code: one.translate(mistakes) for code, one in zip(codes, used, strict=True)}
    document.xref_set_key(xref, "ToUnicode", character_map(document, texts))
    return document


@pytest.mark.parametrize(("font", "mistake"), list(product(FONTS, MISTAKES)))
def test_values_in_a_font_with_a_wrong_map_are_read_as_they_look(font, mistake):
    (page,) = read(document_with(font, MISTAKES[mistake]))

    assert (page.route, page.reason) == ("ocr", "broken_font_map")
    assert words(page.text) == " ".join(["Lindner Werkzeuge GmbH", *LINES])


@pytest.mark.parametrize("font", FONTS)
def test_a_font_with_a_sound_map_needs_no_ocr(font):
    (page,) = read(document_with(font, {}))

    assert (page.route, page.quality) == ("native", "good")


def test_a_wrong_map_is_found_in_a_form_on_a_turned_page():
    page = pymupdf.open().new_page()
    page.show_pdf_page(page.rect, document_with("helv", MISTAKES["figures"]))
    page.set_rotation(90)

    assert "RE-41278" in read(page)[0].text


@pytest.mark.parametrize(("kind", "mistake"), [*product(KINDS, SWAPS), *product(KINDS[:6], SLIPS)])
def test_a_mistake_in_any_kind_of_font_sends_the_page_to_ocr(tmp_path, kind, mistake):
    path = saved(document_in(kind, ORDER, (SWAPS | SLIPS)[mistake]), tmp_path / "order.pdf")

    assert reader().needs_ocr(path, 1)


@pytest.mark.parametrize("kind", ["TrueType with no cmap", "CFF with no names"])
def test_a_wrong_map_is_caught_after_the_same_font_was_found_sound(tmp_path, kind):
    sound = saved(document_in(kind, ORDER, {}), tmp_path / "sound.pdf")
    wrong = saved(document_in(kind, ORDER, SLIPS["one figure"]), tmp_path / "wrong.pdf")

    assert [reader().needs_ocr(path, 1) for path in (sound, wrong, sound)] == [False, True, False]


@pytest.mark.parametrize("kind", KINDS)
def test_any_kind_of_font_with_a_sound_map_is_read_from_its_text(kind):
    (page,) = read(document_in(kind, ORDER, {}))

    assert page.route == "native"
    assert words(page.text) == " ".join([HEADING, *ORDER])


@pytest.mark.parametrize("mistake", ["one figure", "a figure as a space", "a ligature as a figure"])
def test_only_the_lines_with_a_wrong_glyph_are_read_by_ocr(mistake):
    (page,) = read(document_in("TrueType with no cmap", ORDER, SLIPS[mistake]))

    assert words(page.text) == " ".join([HEADING, *ORDER])
    assert 0 < np.count_nonzero(page.words.marks & Mark.SCANNED.value) <= 4


@pytest.mark.parametrize("mistake", [{"0": "O"}, {"1": "l"}])
def test_a_fonts_own_table_gives_away_characters_that_look_alike(mistake):
    assert read(document_in("TrueType subset", ORDER, mistake))[0].reason == "broken_font_map"


def test_a_page_whose_every_glyph_is_mapped_to_a_space_is_not_taken_for_blank():
    document = document_in("CFF subset", ORDER, dict.fromkeys([*"".join(ORDER), "fi", "ti"], " "))
    document[0].add_redact_annot((0, 0, 595, 70))
    document[0].apply_redactions()

    assert words(read(document)[0].text) == " ".join(ORDER)


def test_a_few_type_3_glyphs_that_are_painted_as_shapes_are_not_lost():
    (page,) = read(document_in("Type 3 in colour", ["Nr. 7423"], {}))

    assert words(page.text) == f"{HEADING} Nr. 7423"


def test_a_font_of_one_sign_that_goes_by_a_letter_does_not_send_amounts_to_ocr():
    assert read(document_in("CFF with no map", ["€"], {"€": "e"}))[0].route == "native"


def test_a_wrong_glyph_that_the_page_does_not_use_costs_nothing():
    document = document_in("CFF subset", ORDER, SLIPS["one figure"])
    document[0].add_redact_annot(document[0].search_for("Nr. 1423")[0])
    document[0].apply_redactions()

    assert read(document)[0].route == "native"
