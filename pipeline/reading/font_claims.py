"""Which character a PDF's font says that each of its glyphs is."""

import ctypes
import hashlib
import weakref
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import pymupdf
from pymupdf import mupdf

from pagemill.models.glyphs.classifier import OTHER, class_of
from pagemill.pipeline.reading.to_unicode import mapped_codes
from pagemill.pipeline.types.outages import raise_if_outage

MOST_CODES = 400  # in a larger map, only the characters whose shapes we know are looked at
SIMPLE_FONT_CODES = 256
_NO_CID = -1


class Claim(NamedTuple):
    """The font's map says that this glyph is this text: a character, or the letters of a ligature."""

    glyph: int
    text: str


class ListedFont(NamedTuple):
    """MuPDF's objects for a font, and for the resources that list it. One that is written in place has `xref` 0."""

    xref: int
    entry: Any
    resources: Any


class LoadedFont:
    """MuPDF's descriptor of a font, and the font's ToUnicode map. A CID is the number of a character in a font."""

    def __init__(self, descriptor: Any, to_unicode: bytes, has_own_cmap: bool) -> None:
        weakref.finalize(self, mupdf.ll_pdf_drop_font, descriptor)
        self._descriptor = descriptor
        self._to_unicode = to_unicode
        self._has_own_cmap = has_own_cmap
        self.font = mupdf.FzFont(mupdf.ll_fz_keep_font(descriptor.font))
        self.is_type_3 = bool(self.font.m_internal.t3procs)
        self.is_embedded = bool(descriptor.is_embedded) or self.is_type_3

    @property
    def cid_count(self) -> int:
        """No CID from here on has a glyph."""
        return self._descriptor.cid_to_gid_len or self.font.m_internal.glyph_count

    @property
    def program(self) -> memoryview:
        """The font file, which is valid as long as this object is. A Type 3 font has none."""
        buffer = self.font.m_internal.buffer
        return mupdf.ll_fz_buffer_storage_memoryview(buffer, 0) if buffer else memoryview(b"")

    def digest(self) -> bytes | None:
        """The same for two fonts only if their glyphs and their claims are. None if there is no telling."""
        if not self.is_embedded or self.is_type_3 or self._has_own_cmap:
            return None
        descriptor = self._descriptor
        glyphs = _table(descriptor.cid_to_gid, descriptor.cid_to_gid_len)
        characters = _table(descriptor.cid_to_ucs, descriptor.cid_to_ucs_len)
        parts = (self.program, self._to_unicode, glyphs, characters, descriptor.encoding.cmap_name.encode())
        return b"".join([hashlib.sha256(part).digest() for part in parts])

    def claims(self) -> list[Claim]:
        texts = self._stated()
        if self.is_embedded and not texts:  # a stand-in's glyphs are chosen by the encoding, which so cannot be wrong
            texts = self._encoded()
        pairs = {(mupdf.ll_pdf_font_cid_to_gid(self._descriptor, cid), text) for cid, text in texts.items()}
        # Glyph 0 is the sign for a missing one, except in Type 3.
        return [Claim(glyph, text) for glyph, text in sorted(pairs) if glyph > 0 or self.is_type_3]

    def _stated(self) -> dict[int, str]:
        """What the ToUnicode map makes of each CID."""
        encoding = self._descriptor.encoding
        texts = _texts_to_check(self._to_unicode)
        by_cid = {mupdf.ll_pdf_lookup_cmap(encoding, code): text for code, text in texts.items()}
        by_cid.pop(_NO_CID, None)
        return by_cid

    def _encoded(self) -> dict[int, str]:
        """What a simple font's encoding makes of each code."""
        if self._descriptor.cid_to_ucs_len != SIMPLE_FONT_CODES:
            return {}
        characters = _table(self._descriptor.cid_to_ucs, SIMPLE_FONT_CODES)
        return {code: chr(character) for code, character in enumerate(characters) if character >= ord(" ")}


def listed_fonts(page: pymupdf.Page) -> Iterator[ListedFont]:
    """The page's fonts and its forms' fonts. PyMuPDF's `get_fonts` takes several times as long."""
    pending = [mupdf.ll_pdf_page_resources(mupdf.ll_pdf_page_from_fz_page(page.this.m_internal))]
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
    resources = mupdf.pdf_resource_stack()  # a Type 3 font may have none of its own
    resources.resources = listed.resources
    try:
        to_unicode = _stream(mupdf.ll_pdf_dict_gets(listed.entry, "ToUnicode"))
        descriptor = mupdf.ll_pdf_load_font(mupdf.ll_pdf_specifics(document.this.m_internal), resources, listed.entry)
    except mupdf.FzErrorBase as error:
        raise_if_outage(error)
        return None
    has_own_cmap = mupdf.ll_pdf_is_stream(mupdf.ll_pdf_dict_gets(listed.entry, "Encoding"))
    return LoadedFont(descriptor, to_unicode, bool(has_own_cmap))


def _stream(entry: Any) -> bytes:
    if not mupdf.ll_pdf_is_stream(entry):
        return b""
    return mupdf.fz_buffer_extract(mupdf.FzBuffer(mupdf.ll_pdf_load_stream(entry)))


def _table(pointer: Any, length: int) -> "ctypes.Array[ctypes.c_ushort]":
    """The bindings give only a pointer to a descriptor's tables."""
    return (ctypes.c_ushort * length).from_address(int(pointer) if length else 0)


@lru_cache(16)  # one sender's files tend to have the same maps
def _texts_to_check(to_unicode: bytes) -> dict[int, str]:
    """Without control characters, which MuPDF passes over there."""
    texts = mapped_codes(to_unicode)
    if len(texts) > MOST_CODES:
        texts = {code: text for code, text in texts.items() if text == " " or class_of(text) != OTHER}
    return {code: text for code, text in texts.items() if text >= " "}
