"""A TrueType glyph is known by its outline, whichever subset holds it."""

import io
from functools import cache
from pathlib import Path

import matplotlib
import pytest
from fontTools import subset
from fontTools.ttLib import TTFont

from pagemill.pipeline.reading.truetype import NO_OUTLINE, outline_digests

DEJAVU = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSansMono.ttf")


@cache
def subset_of(text):
    """The font file, and each character's glyph."""
    font = TTFont(DEJAVU)
    cutter = subset.Subsetter(subset.Options(layout_features=[], drop_tables=["FFTM", "GPOS", "GSUB"]))
    cutter.populate(text=text)
    cutter.subset(font)
    program = io.BytesIO()
    font.save(program)
    return program.getvalue(), {chr(code): font.getGlyphID(name) for code, name in font.getBestCmap().items()}


def digests(text, characters):
    program, glyphs = subset_of(text)
    return outline_digests(memoryview(program), [glyphs[character] for character in characters])


def test_a_glyph_is_the_same_in_two_subsets_even_if_it_is_made_of_others():
    assert all(digests("6eé", "6eé"))
    assert digests("6eé", "6eé") == digests(" 0689abeéèá", "6eé")


def test_glyphs_that_differ_in_an_outline_or_an_accent_are_not_confused():
    space, *others = digests(" 0689abeéèá", " 689eéèá")

    assert space == NO_OUTLINE
    assert len(set(others)) == len(others)


@pytest.mark.parametrize("length", [0, 10, 100, 400])
def test_no_glyph_is_known_in_a_font_that_is_cut_short(length):
    program, glyphs = subset_of("6eé")

    assert outline_digests(memoryview(program[:length]), [glyphs["6"]]) == [None]


def test_a_glyph_that_the_font_lacks_is_not_known():
    program, _ = subset_of("6eé")

    assert outline_digests(memoryview(program), [999]) == [None]
