"""Which character a PDF's font says that each of its glyphs is."""

import ctypes
from collections.abc import Iterator
from typing import Any, NamedTuple

import pymupdf
from pymupdf import mupdf

from pagemill.models.glyphs.classifier import OTHER, class_of
from pagemill.pipeline.reading.to_unicode import mapped_codes
from pagemill.pipeline.types.outages import raise_if_outage

MOST_CODES = 400  # in a larger map, only the characters whose shapes we know are looked at
SIMPLE_FONT_CODES = 256


class Claim(NamedTuple):
    """The font's map says that this glyph is this text: a character, or the letters of a ligature."""

    glyph: int
    text: str


class LoadedFont(NamedTuple):
    font: mupdf.FzFont
    claims: list[Claim]
    is_embedded: bool
    cid_count: int  # no CID from here on has a glyph


class ListedFont(NamedTuple):
    """MuPDF's objects for a font, and for the resources that list it. One that is written in place has `xref` 0."""

    xref: int
    entry: Any
    resources: Any


def listed_fonts(page: pymupdf.Page) -> Iterator[ListedFont]:
    """The page's fonts and its forms' fonts. PyMuPDF's `get_fonts` takes several times as long."""
    page_resources = mupdf.pdf_page_resources(mupdf.pdf_page_from_fz_page(page.this))
    pending = [page_resources.m_internal]
    seen_forms: set[int] = set()
    while pending:
        resources = pending.pop()
        for entry in _listed(resources, "Font"):
            yield ListedFont(mupdf.ll_pdf_to_num(entry), entry, resources)
        for form in _listed(resources, "XObject"):
            number = mupdf.ll_pdf_to_num(form)
            if number not in seen_forms:
                seen_forms.add(number)
                pending.append(mupdf.ll_pdf_dict_gets(form, "Resources"))


def _listed(resources: Any, kind: str) -> list[Any]:
    named = mupdf.ll_pdf_dict_gets(resources, kind)
    return [mupdf.ll_pdf_dict_get_val(named, index) for index in range(mupdf.ll_pdf_dict_len(named))]


def loaded_font(document: pymupdf.Document, listed: ListedFont) -> LoadedFont | None:
    """None for a font that cannot be loaded: MuPDF warns of it when a page uses it, which marks the page damaged."""
    pdf = mupdf.pdf_specifics(document.this)
    to_unicode = mupdf.ll_pdf_dict_gets(listed.entry, "ToUnicode")
    resources = mupdf.pdf_resource_stack()  # a Type 3 font may have none of its own
    resources.resources = listed.resources
    try:
        stated = document.xref_stream(mupdf.ll_pdf_to_num(to_unicode)) if mupdf.ll_pdf_is_stream(to_unicode) else b""
        descriptor = mupdf.ll_pdf_load_font(pdf.m_internal, resources, listed.entry)
    except mupdf.FzErrorBase as error:
        raise_if_outage(error)
        return None
    try:
        font = mupdf.FzFont(mupdf.ll_fz_keep_font(descriptor.font))
        is_embedded = bool(descriptor.is_embedded or descriptor.font.t3procs)
        texts = _stated(descriptor, stated)
        if is_embedded and not texts:  # a stand-in's glyphs are chosen by the encoding, which so cannot be wrong
            texts = _encoded(descriptor)
        pairs = {(mupdf.ll_pdf_font_cid_to_gid(descriptor, cid), text) for cid, text in texts.items()}
        is_type_3 = bool(descriptor.font.t3procs)  # only there is glyph 0 not the sign for a missing one
        claims = [Claim(glyph, text) for glyph, text in sorted(pairs) if glyph > 0 or is_type_3]
        cid_count = descriptor.cid_to_gid_len or descriptor.font.glyph_count
        return LoadedFont(font, claims, is_embedded, cid_count)
    finally:
        mupdf.ll_pdf_drop_font(descriptor)


def _encoded(descriptor: Any) -> dict[int, str]:
    """What a simple font's encoding makes of each code. The bindings give only a pointer to that table."""
    if descriptor.cid_to_ucs_len != SIMPLE_FONT_CODES:
        return {}
    table = (ctypes.c_ushort * SIMPLE_FONT_CODES).from_address(int(descriptor.cid_to_ucs))
    return {code: chr(character) for code, character in enumerate(table) if character >= ord(" ")}


def _stated(descriptor: Any, to_unicode: bytes) -> dict[int, str]:
    """What the ToUnicode map makes of each CID. MuPDF passes over control characters there."""
    texts = mapped_codes(to_unicode)
    if len(texts) > MOST_CODES:
        texts = {code: text for code, text in texts.items() if text == " " or class_of(text) != OTHER}
    encoding = descriptor.encoding
    by_cid = {mupdf.ll_pdf_lookup_cmap(encoding, code): text for code, text in texts.items() if text >= " "}
    by_cid.pop(-1, None)
    return by_cid
