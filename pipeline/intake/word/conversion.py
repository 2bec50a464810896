"""Lay a Word file out as a PDF. dxpdf does the layout, and fetches nothing that the file links to."""

import os
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import dxpdf
import pymupdf
from lxml import etree

from pagemill.pipeline.intake.typesetting import typeset
from pagemill.pipeline.intake.word.clean_copy import clean
from pagemill.pipeline.intake.word.fonts import provided_fonts
from pagemill.pipeline.intake.word.graphics import read_graphics
from pagemill.pipeline.intake.word.legibility import make_legible
from pagemill.pipeline.intake.word.markup import W, add_bookmark, select, switch
from pagemill.pipeline.intake.word.package import Element, Package
from pagemill.pipeline.intake.word.styles import Styles
from pagemill.pipeline.intake.word.unread import note_unread
from pagemill.pipeline.types.errors import UnreadableError

PICTURE_DPI = 300
_DAMAGE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, etree.XMLSyntaxError, RuntimeError)


class _Prepared(NamedTuple):
    shown_parts: list[Element]  # those whose text is sure to be on some page
    unread_graphics: dict[str, str]  # the kind of each, by the name of its bookmark


def word_as_pdf(path: Path) -> bytes:
    try:
        package = Package(path)
        prepared = _prepare(package)
        with provided_fonts(), _without_stderr():
            pdf = dxpdf.convert(package.zipped(), image_dpi=PICTURE_DPI)
    except _DAMAGE_ERRORS as error:
        raise UnreadableError("damaged_file", f"The DOCX file is damaged: {error}") from error

    with pymupdf.open(stream=pdf) as document:
        unplaced = _unplaced_paragraphs(document, prepared.shown_parts)
        if unplaced:
            with pymupdf.open(stream=typeset("\n".join(unplaced))) as extra_pages:
                document.insert_pdf(extra_pages)
        if prepared.unread_graphics:
            _note_unread_graphics(document, prepared.unread_graphics)
        return document.tobytes(deflate=True) if unplaced or prepared.unread_graphics else pdf


@contextmanager
def _without_stderr() -> Iterator[None]:
    """dxpdf's copy of fontconfig complains of a newer one's sample files, once for each document."""
    with open(os.devnull, "wb") as nowhere, os.fdopen(os.dup(2), "wb") as stderr:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), 2)


def _prepare(package: Package) -> _Prepared:
    """Rewrites every part that has text, so that dxpdf shows what Word would."""
    main = _main_part(package)
    style_parts = list(package.linked(main, "styles").values())
    styles = Styles(package.xml(style_parts[0]) if style_parts else None)
    side_parts = package.linked(main, "header", "footer", "footnotes", "endnotes")
    text_parts = {main, *side_parts.values()}

    unread_graphics: dict[str, str] = {}
    for part in sorted(text_parts):
        clean(package.xml(part), styles)
        for graphic in read_graphics(package, part):
            bookmark = f"pagemill_unread_{len(unread_graphics)}"
            unread_graphics[bookmark] = graphic.kind
            if part == main:  # a header is on many pages
                add_bookmark(graphic.paragraph, bookmark)
    for part in {*text_parts, *style_parts, *package.linked(main, "numbering").values()}:
        make_legible(package.xml(part))

    body = package.xml(main)
    first_page_parts = [package.xml(side_parts[link]) for link in _links_of_first_page(body) if link in side_parts]
    return _Prepared([body, *first_page_parts], unread_graphics)


def _main_part(package: Package) -> str:
    main = next(iter(package.linked("", "officeDocument").values()), None)
    if main is None or package.xml(main).tag != W + "document":
        raise UnreadableError("damaged_file", "The DOCX file is damaged: it has no main document.")
    if select(package.xml(main), ".//w:altChunk"):
        raise UnreadableError(
            "unsupported_format", "The DOCX file has text in another format inside it. Save it again with Word."
        )
    return main


def _links_of_first_page(body: Element) -> list[str]:
    """Its header and its footer."""
    section = next(body.iter(W + "sectPr"), None)
    if section is None:
        return []
    kind = "first" if switch(section, "titlePg") else "default"
    return [str(link) for link in select(section, f"*[@w:type='{kind}']/@*[local-name()='id']")]


def _note_unread_graphics(document: pymupdf.Document, unread_graphics: dict[str, str]) -> None:
    """A graphic whose page is not known counts against every page."""
    destinations = document.resolve_names()
    kinds_by_page = defaultdict(set)
    for bookmark, kind in unread_graphics.items():
        page = destinations.get(bookmark, {}).get("page", -1)
        for index in [page] if page >= 0 else range(document.page_count):
            kinds_by_page[index].add(kind)
    for index, kinds in kinds_by_page.items():
        listed = " and ".join(sorted(kinds))
        note_unread(document, index, f"The Word file has {listed} that cannot be read in full. See the original.")


def _unplaced_paragraphs(document: pymupdf.Document, parts: list[Element]) -> list[str]:
    """dxpdf passes over some shapes, and lets text run off the paper."""
    printed = _comparable(" ".join(page.get_text() for page in document)).split()
    printed_words = set(printed)
    printed_letters = "".join(printed)  # a word may be broken over lines
    unplaced = []
    for part in parts:
        for paragraph in select(part, ".//w:p[not(ancestor::*[local-name()='Fallback'])]"):
            if any(word not in printed_words and word not in printed_letters for word in _words(paragraph)):
                pieces = select(paragraph, "w:r/w:t | w:r/w:tab | w:r/w:br")
                unplaced.append("".join(piece.text or " " for piece in pieces))
    return unplaced


def _words(paragraph: Element) -> list[str]:
    texts = select(paragraph, "w:r[not(w:fldChar)]/w:t")
    words = _comparable(" ".join(text.text or "" for text in texts)).split()
    return [word for word in words if len(word) > 2 and word.isascii()]


def _comparable(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
