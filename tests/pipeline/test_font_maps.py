"""A font whose character map is wrong is caught, and its words are read from the picture."""

import io
import string
from itertools import product
from pathlib import Path

import matplotlib
import pymupdf
import pytest
from fontTools import subset
from fontTools.ttLib import TTFont

from tests.documents import page_with, read, words, write

LINES = ["Rechnung Nr. RE-41278", "Datum 23.04.2026", "Gesamtbetrag 1.956,80 EUR"]
LETTERS = string.ascii_lowercase
MISTAKES = {
    "all": str.maketrans(LETTERS + string.digits, LETTERS[3:] + "abc3456789012"),
    "figures": str.maketrans(string.digits, "1234567890"),
    "two figures": str.maketrans("68", "86"),
    "one figure": str.maketrans("1", "7"),
}
# Only a font that has its own table of characters gives these away.
LOOK_ALIKES = {
    "a figure as a letter": str.maketrans("5", "S"),
    "two letters": str.maketrans("RE", "KF"),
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
    pairs = "".join(f"<{code}> <{ord(one.translate(mistakes)):04x}>\n" for code, one in zip(codes, used, strict=True))
    space = f"<{'0' * len(codes[0])}> <{'f' * len(codes[0])}>"
    character_map = document.get_new_xref()
    document.update_object(character_map, "<<>>")
    ranges = f"1 begincodespacerange {space} endcodespacerange"
    content = f"begincmap {ranges} {len(used)} beginbfchar {pairs}endbfchar endcmap"
    document.update_stream(character_map, content.encode())
    document.xref_set_key(xref, "ToUnicode", f"{character_map} 0 R")
    return document


@pytest.mark.parametrize(("font", "mistake"), [*product(FONTS, MISTAKES), *product(FONTS[:-1], LOOK_ALIKES)])
def test_values_in_a_font_with_a_wrong_map_are_read_as_they_look(font, mistake):
    (page,) = read(document_with(font, (MISTAKES | LOOK_ALIKES)[mistake]))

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
