"""Find text whose font maps its glyphs to the wrong characters: the page looks right, and copied text is wrong.

A subset font seldom says what its glyphs are, and all figures are equally wide. So each glyph that the font's own
tables do not vouch for is drawn, and compared with the character that the map takes it for.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pymupdf
from pymupdf import mupdf

from pagemill.pipeline.reading.glyphs import CHARACTERS, likeness

# Likenesses, and leads of one over another. Figures differ from font to font far less than letters do.
ALIKE, VERY_ALIKE, THE_SAME = 0.8, 0.85, 0.96
FIGURE_LEAD, LETTER_LEAD = 0.05, 0.13
_FIGURES, _FIGURES_AND_LETTERS = slice(10), slice(62)
_CHARACTER_AT = {ord(character): character for character in CHARACTERS}
_SECTION = re.compile(rb"beginbf(char|range)([^n]*)")
_HEX = rb"<([0-9A-Fa-f]+)>\s*"
_PAIR = re.compile(_HEX * 2)
_RANGE = re.compile(rb"%b%b(?:%b|\[([^][]*)\])" % (_HEX, _HEX, _HEX))


class Claim(NamedTuple):
    """A font's map says that this glyph is this character."""

    glyph: int
    character: str


class Verdict(NamedTuple):
    """Where a page uses one of a font's `wrong` claims, none of its `unproven` ones is believed."""

    font_name: str = ""
    wrong: frozenset[Claim] = frozenset()
    unproven: frozenset[Claim] = frozenset()


class FontMaps:
    """Judges each font of one document once."""

    def __init__(self) -> None:
        self._verdicts: dict[int, Verdict] = {}

    def mismapped_boxes(self, page: pymupdf.Page) -> np.ndarray:
        """The boxes of the characters that cannot be believed."""
        boxes = []
        for verdict in self._faulty_fonts(page):
            used = [
                (Claim(glyph, chr(code)), box)
                for span in page.get_texttrace()
                if span["font"] in verdict.font_name  # PyMuPDF shortens it
                for code, glyph, _, box in span["chars"]
            ]
            if any(claim in verdict.wrong for claim, _ in used):
                boxes += [box for claim, box in used if claim in verdict.unproven]
        return np.array(boxes).reshape(-1, 4)

    def _faulty_fonts(self, page: pymupdf.Page) -> list[Verdict]:
        if not page.parent.is_pdf:
            return []
        fonts = _fonts_of(page)
        if unjudged := fonts - self._verdicts.keys():
            # What MuPDF says of a font that the page lists and never uses must not mark the page as damaged.
            earlier = pymupdf.TOOLS.mupdf_warnings()
            self._verdicts |= {xref: _judge_font(page.parent, xref) for xref in unjudged}
            pymupdf.TOOLS.reset_mupdf_warnings()
            pymupdf.JM_mupdf_warnings_store.extend(earlier.splitlines())
        return [self._verdicts[xref] for xref in fonts if self._verdicts[xref].wrong]


def _fonts_of(page: pymupdf.Page) -> set[int]:
    """The object numbers of its fonts and its forms' fonts. PyMuPDF's `get_fonts` takes several times as long."""
    own = mupdf.pdf_page_resources(mupdf.pdf_page_from_fz_page(page.this))
    waiting, fonts, forms = [own.m_internal], set[int](), set[int]()
    while waiting:
        resources = waiting.pop()
        fonts.update(map(mupdf.ll_pdf_to_num, _listed(resources, "Font")))
        for form in _listed(resources, "XObject"):
            if (number := mupdf.ll_pdf_to_num(form)) not in forms:
                forms.add(number)
                waiting.append(mupdf.ll_pdf_dict_gets(form, "Resources"))
    return fonts - {0}


def _listed(resources: Any, kind: str) -> list[Any]:
    named = mupdf.ll_pdf_dict_gets(resources, kind)
    return [mupdf.ll_pdf_dict_get_val(named, index) for index in range(mupdf.ll_pdf_dict_len(named))]


def _judge_font(document: pymupdf.Document, xref: int) -> Verdict:
    pdf = mupdf.pdf_specifics(document.this)
    entry = mupdf.pdf_new_indirect(pdf, xref, 0)
    character_map = mupdf.pdf_dict_gets(entry, "ToUnicode")
    if not mupdf.pdf_is_stream(character_map) or mupdf.pdf_to_name(mupdf.pdf_dict_gets(entry, "Subtype")) == "Type3":
        return Verdict()
    try:
        mapped = list(_mapped_codes(document.xref_stream(mupdf.pdf_to_num(character_map))))
        loaded = mupdf.ll_pdf_load_font(pdf.m_internal, None, entry.m_internal)
    except mupdf.FzErrorBase:
        return Verdict()  # MuPDF warns of it when a page uses it, which marks that page as damaged
    try:
        identifiers = [(mupdf.ll_pdf_lookup_cmap(loaded.encoding, code), character) for code, character in mapped]
        claims = {Claim(mupdf.ll_pdf_font_cid_to_gid(loaded, cid), one) for cid, one in identifiers if cid >= 0}
        return _judge_claims(mupdf.FzFont(mupdf.ll_fz_keep_font(loaded.font)), claims)
    finally:
        mupdf.ll_pdf_drop_font(loaded)


def _judge_claims(font: mupdf.FzFont, claims: set[Claim]) -> Verdict:
    handle = font.m_internal
    own_glyphs = {character: mupdf.ll_fz_encode_character(handle, code) for code, character in _CHARACTER_AT.items()}
    unproven = [claim for claim in claims if claim.glyph > 0 and own_glyphs[claim.character] != claim.glyph]
    if not unproven:
        return Verdict()
    # Some subsets number their glyphs in order of use, and then the font's own table agrees only by chance.
    is_table_sound = len(unproven) < len(claims) / 2
    own_characters = {glyph: character for character, glyph in own_glyphs.items() if is_table_sound}
    alike = likeness(font, [claim.glyph for claim in unproven])
    best_figures, bests = alike[:, _FIGURES].max(axis=1), alike[:, _FIGURES_AND_LETTERS].max(axis=1)
    wrong, odd = set(), set()
    for claim, scores, best_figure, best in zip(unproven, alike, best_figures, bests, strict=True):
        claimed = _score(scores, claim.character)
        own = own_characters.get(claim.glyph)
        is_contradicted = own is not None and _score(scores, own) > max(ALIKE, claimed)
        is_other_figure = claim.character.isdigit() and best_figure > max(ALIKE, claimed + FIGURE_LEAD)
        rival = best if claim.character.isalnum() else best_figure  # enlarged, a comma is much like an l
        if is_contradicted or is_other_figure or rival > max(THE_SAME, claimed + LETTER_LEAD):
            wrong.add(claim)
        elif claim.character.isalnum() and rival > max(VERY_ALIKE, claimed + LETTER_LEAD):
            odd.add(claim)
    if len(odd) > 1:  # one may be the designer's whim
        wrong |= odd
    return Verdict(mupdf.fz_font_name(font), frozenset(wrong), frozenset(unproven))


def _score(scores: np.ndarray, character: str) -> float:
    """Either case will do: small capitals are mapped to small letters."""
    return max(scores[CHARACTERS.index(character)], scores[CHARACTERS.index(character.swapcase())])


def _mapped_codes(character_map: bytes) -> Iterator[tuple[int, str]]:
    """The codes that a ToUnicode map takes for one of CHARACTERS."""
    for kind, body in _SECTION.findall(character_map):
        if kind == b"char":
            pairs = [(int(code, 16), int(target, 16)) for code, target in _PAIR.findall(body)]
        else:
            pairs = [pair for found in _RANGE.findall(body) for pair in _in_range(*found)]
        yield from ((code, _CHARACTER_AT[target]) for code, target in pairs if target in _CHARACTER_AT and code < 2**32)


def _in_range(first: bytes, last: bytes, start: bytes, listed: bytes) -> list[tuple[int, int]]:
    lowest, highest = int(first, 16), int(last, 16)
    if not start:
        return list(enumerate((int(target, 16) for target in re.findall(_HEX, listed)), lowest))
    shift = int(start, 16) - lowest
    if highest - lowest < len(CHARACTERS):
        return [(code, code + shift) for code in range(lowest, highest + 1)]
    return [(target - shift, target) for target in _CHARACTER_AT if lowest <= target - shift <= highest]
