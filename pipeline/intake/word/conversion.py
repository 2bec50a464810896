"""Lay a Word file out as a PDF. dxpdf does the layout, and fetches nothing that the file links to."""

import os
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dxpdf
import pymupdf
from lxml import etree

from pagemill.pipeline.intake.typesetting import typeset
from pagemill.pipeline.intake.word.clean_copy import clean
from pagemill.pipeline.intake.word.fonts import provided_fonts
from pagemill.pipeline.intake.word.legibility import make_legible
from pagemill.pipeline.intake.word.markup import W, select, switch
from pagemill.pipeline.intake.word.package import Element, Package
from pagemill.pipeline.intake.word.styles import Styles
from pagemill.pipeline.types.errors import UnreadableError

PICTURE_DPI = 300
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, etree.XMLSyntaxError, RuntimeError)


def word_as_pdf(path: Path) -> bytes:
    try:
        package = Package(path)
        shown = _cleaned(package)
        with provided_fonts(), _without_stderr():
            pdf = dxpdf.convert(package.zipped(), image_dpi=PICTURE_DPI)
    except _BROKEN as error:
        raise UnreadableError("damaged_file", f"The DOCX file is damaged: {error}") from error
    return _with_unplaced_text(pdf, shown)


@contextmanager
def _without_stderr() -> Iterator[None]:
    """dxpdf's copy of fontconfig complains of a newer one's sample files, once for each document."""
    with open(os.devnull, "wb") as nowhere, os.fdopen(os.dup(2), "wb") as stderr:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), 2)


def _cleaned(package: Package) -> list[Element]:
    """Cleans every part that has text, and gives those whose text is sure to be shown."""
    main = next(iter(package.linked("", "officeDocument").values()), None)
    if main is None or package.xml(main).tag != W + "document":
        raise UnreadableError("damaged_file", "The DOCX file is damaged: it has no main document.")
    body = package.xml(main)
    if select(body, ".//w:altChunk"):
        raise UnreadableError(
            "unsupported_format", "The DOCX file has text in another format inside it. Save it again with Word."
        )
    styles = Styles(next(map(package.xml, package.linked(main, "styles").values()), None))
    others = package.linked(main, "header", "footer", "footnotes", "endnotes")
    for name in {main, *others.values()}:
        clean(package.xml(name), styles)
    for name in {main, *others.values(), *package.linked(main, "styles", "numbering").values()}:
        make_legible(package.xml(name))
    return [body, *(package.xml(others[link]) for link in _links_of_first_page(body) if link in others)]


def _links_of_first_page(body: Element) -> list[str]:
    """Its header and its footer."""
    section = next(body.iter(W + "sectPr"), None)
    if section is None:
        return []
    kind = "first" if switch(section, "titlePg") else "default"
    return [str(link) for link in select(section, f"*[@w:type='{kind}']/@*[local-name()='id']")]


def _with_unplaced_text(pdf: bytes, parts: list[Element]) -> bytes:
    """dxpdf passes over some shapes, and lets text run off the paper. Such paragraphs get a page at the end."""
    with pymupdf.open(stream=pdf) as document:
        printed = _comparable(" ".join(page.get_text() for page in document)).split()
        words, letters = set(printed), "".join(printed)
        unplaced = [
            "".join(piece.text or " " for piece in select(paragraph, "w:r/w:t | w:r/w:tab | w:r/w:br"))
            for part in parts
            for paragraph in select(part, ".//w:p[not(ancestor::*[local-name()='Fallback'])]")
            if any(word not in words and word not in letters for word in _words(paragraph))
        ]
        if not unplaced:
            return pdf
        with pymupdf.open(stream=typeset("\n".join(unplaced))) as rest:
            document.insert_pdf(rest)
        return document.tobytes(deflate=True)


def _words(paragraph: Element) -> list[str]:
    texts = select(paragraph, "w:r[not(w:fldChar)]/w:t")
    words = _comparable(" ".join(text.text or "" for text in texts)).split()
    return [word for word in words if len(word) > 2 and word.isascii()]


def _comparable(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
