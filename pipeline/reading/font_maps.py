"""Find text whose font maps its glyphs to the wrong characters: the page looks right, and copied text is wrong.

A subset font seldom says what its glyphs are, and all figures are equally wide. So each glyph that the font's own
tables do not vouch for is drawn, and compared with the character that the map takes it for.
"""

import string
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pymupdf
from pymupdf import mupdf

from pagemill.pipeline.layout.boxes import as_boxes
from pagemill.pipeline.reading.glyphs import CHARACTERS, likeness
from pagemill.pipeline.reading.to_unicode import CHARACTER_AT, mapped_codes

# Likenesses of a glyph to a character.
ALIKE = 0.8
VERY_ALIKE = 0.85
THE_SAME = 0.96
# Leads of one likeness over another. Figures differ from font to font far less than letters do.
FIGURE_LEAD = 0.05
LETTER_LEAD = 0.13

# Columns of `likeness`.
_FIGURES = slice(len(string.digits))
_FIGURES_AND_LETTERS = slice(len(string.digits + string.ascii_letters))
_OTHER_CASE = [CHARACTERS.index(character.swapcase()) for character in CHARACTERS]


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
        return as_boxes(boxes)

    def _faulty_fonts(self, page: pymupdf.Page) -> list[Verdict]:
        if not page.parent.is_pdf:
            return []
        fonts = _fonts_of(page)
        unjudged = fonts - self._verdicts.keys()
        if unjudged:
            # What MuPDF says of a font that the page lists and never uses must not mark the page as damaged.
            with _warnings_discarded():
                for xref in unjudged:
                    self._verdicts[xref] = _judge_font(page.parent, xref)
        return [self._verdicts[xref] for xref in fonts if self._verdicts[xref].wrong]


@contextmanager
def _warnings_discarded() -> Iterator[None]:
    earlier = pymupdf.TOOLS.mupdf_warnings()
    yield
    pymupdf.TOOLS.reset_mupdf_warnings()
    pymupdf.JM_mupdf_warnings_store.extend(earlier.splitlines())


def _fonts_of(page: pymupdf.Page) -> set[int]:
    """The object numbers of its fonts and its forms' fonts. PyMuPDF's `get_fonts` takes several times as long."""
    page_resources = mupdf.pdf_page_resources(mupdf.pdf_page_from_fz_page(page.this))
    pending = [page_resources.m_internal]
    fonts: set[int] = set()
    seen_forms: set[int] = set()
    while pending:
        resources = pending.pop()
        fonts.update(map(mupdf.ll_pdf_to_num, _listed(resources, "Font")))
        for form in _listed(resources, "XObject"):
            number = mupdf.ll_pdf_to_num(form)
            if number not in seen_forms:
                seen_forms.add(number)
                pending.append(mupdf.ll_pdf_dict_gets(form, "Resources"))
    fonts.discard(0)  # a font that is no object of its own
    return fonts


def _listed(resources: Any, kind: str) -> list[Any]:
    named = mupdf.ll_pdf_dict_gets(resources, kind)
    return [mupdf.ll_pdf_dict_get_val(named, index) for index in range(mupdf.ll_pdf_dict_len(named))]


def _judge_font(document: pymupdf.Document, xref: int) -> Verdict:
    pdf = mupdf.pdf_specifics(document.this)
    entry = mupdf.pdf_new_indirect(pdf, xref, 0)
    to_unicode = mupdf.pdf_dict_gets(entry, "ToUnicode")
    if not mupdf.pdf_is_stream(to_unicode) or mupdf.pdf_to_name(mupdf.pdf_dict_gets(entry, "Subtype")) == "Type3":
        return Verdict()
    try:
        mapped = list(mapped_codes(document.xref_stream(mupdf.pdf_to_num(to_unicode))))
        descriptor = mupdf.ll_pdf_load_font(pdf.m_internal, None, entry.m_internal)
    except mupdf.FzErrorBase:
        return Verdict()  # MuPDF warns of it when a page uses it, which marks that page as damaged
    try:
        font = mupdf.FzFont(mupdf.ll_fz_keep_font(descriptor.font))
        return _judge_claims(font, _claims(descriptor, mapped))
    finally:
        mupdf.ll_pdf_drop_font(descriptor)


def _claims(descriptor: Any, mapped: list[tuple[int, str]]) -> set[Claim]:
    encoding = descriptor.encoding
    claims = set()
    for code, character in mapped:
        cid = mupdf.ll_pdf_lookup_cmap(encoding, code)
        if cid >= 0:
            claims.add(Claim(mupdf.ll_pdf_font_cid_to_gid(descriptor, cid), character))
    return claims


def _judge_claims(font: mupdf.FzFont, claims: set[Claim]) -> Verdict:
    handle = font.m_internal
    unproven = [
        claim
        for claim in claims
        if claim.glyph > 0 and mupdf.ll_fz_encode_character(handle, ord(claim.character)) != claim.glyph
    ]
    if not unproven:
        return Verdict()
    # Some subsets number their glyphs in order of use, and then the font's own table agrees only by chance.
    own_characters = {}
    if len(unproven) < len(claims) / 2:
        own_characters = {mupdf.ll_fz_encode_character(handle, code): own for code, own in CHARACTER_AT.items()}
    wrong = _wrong_claims(font, unproven, own_characters)
    return Verdict(mupdf.fz_font_name(font), frozenset(wrong), frozenset(unproven))


def _wrong_claims(font: mupdf.FzFont, claims: list[Claim], own_characters: dict[int, str]) -> list[Claim]:
    """The claims whose glyph looks more like some other character. Each array has an element for each claim."""
    scores = likeness(font, [claim.glyph for claim in claims])
    characters = [claim.character for claim in claims]
    claimed = _likeness_to(scores, characters)
    # Where the font's own table is silent, this is the claimed character again, which contradicts nothing.
    own = _likeness_to(scores, [own_characters.get(claim.glyph, claim.character) for claim in claims])
    is_figure = np.array([character.isdigit() for character in characters])
    is_alphanumeric = np.array([character.isalnum() for character in characters])
    best_figure = scores[:, _FIGURES].max(axis=1)
    # A sign is compared only with figures: enlarged, a comma is much like an l.
    rival = np.where(is_alphanumeric, scores[:, _FIGURES_AND_LETTERS].max(axis=1), best_figure)

    is_contradicted = own > np.maximum(ALIKE, claimed)
    is_other_figure = is_figure & (best_figure > np.maximum(ALIKE, claimed + FIGURE_LEAD))
    is_other_character = rival > np.maximum(THE_SAME, claimed + LETTER_LEAD)
    wrong = is_contradicted | is_other_figure | is_other_character
    suspect = ~wrong & is_alphanumeric & (rival > np.maximum(VERY_ALIKE, claimed + LETTER_LEAD))
    if np.count_nonzero(suspect) > 1:  # one may be the designer's whim
        wrong |= suspect
    return [claims[index] for index in np.flatnonzero(wrong)]


def _likeness_to(scores: np.ndarray, characters: list[str]) -> np.ndarray:
    """Of each glyph to its own one of `characters`. Either case will do: small capitals are mapped to small letters."""
    rows = np.arange(len(characters))
    columns = [CHARACTERS.index(character) for character in characters]
    other_case = [_OTHER_CASE[column] for column in columns]
    return np.maximum(scores[rows, columns], scores[rows, other_case])
