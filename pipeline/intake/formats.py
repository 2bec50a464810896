"""Open a file as a document with pages, or say why it cannot be."""

import re
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import pymupdf

from pagemill.pipeline.intake.attachments import catalog_has
from pagemill.pipeline.intake.mail.recognition import COMPOUND_FILE, mail_format
from pagemill.pipeline.intake.word.unread import unread_notes
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.page import Page

Format = Literal["pdf", "tiff", "png", "jpeg", "gif", "docx", "xml", "zip", "eml", "msg", "tnef", "p7m", "portfolio"]
CONTAINERS = ("zip", "eml", "msg", "tnef", "p7m", "portfolio")  # a portfolio is any PDF with documents inside it
RENDERED = ("docx", "xml")  # these have no pages of their own, and are laid out as a PDF
_SIGNATURES: dict[bytes, Format] = {
    b"II*\0": "tiff",
    b"MM\0*": "tiff",
    b"II+\0": "tiff",
    b"MM\0+": "tiff",
    b"\x89PNG": "png",
    b"GIF8": "gif",
    b"\xff\xd8\xff": "jpeg",
}
_MARKUP = re.compile(rb"(?i)(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*<(?!html|!doctype html)[?!a-z_]")
_WORD_PART = re.compile(r"word/document\d*\.xml")
TAIL_BYTES = 1024**2
LARGEST_DOCX_TEXT = 200 * 1024**2
LARGEST_DOCX = 500 * 1024**2
LARGEST_E_INVOICE = 100 * 1024**2

pymupdf.TOOLS.mupdf_display_errors(False)


class Allowance(NamedTuple):
    """What a message or an archive may unpack to. `file_size` is for each of its files."""

    size: int
    files: int
    nesting: int
    file_size: int = sys.maxsize


class OpenDocument(NamedTuple):
    """`is_cut_short` matters because MuPDF repairs such a PDF, and shows what is lost as blank paper."""

    path: Path
    format: Format
    pages: pymupdf.Document
    has_labels: bool
    is_cut_short: bool
    unread_notes: dict[int, str]  # what a conversion to PDF could not read, by page index
    laid_out: Sequence[Page] = ()  # an e-invoice's pages, which need no reading


def format_of(path: Path) -> Format:
    """By the file's bytes, whatever its name says."""
    with path.open("rb") as file:
        head = file.read(1024)
    if not head:
        raise UnreadableError("empty_file", "The file is empty.")
    kind = _known_format(path, head)
    if kind is None:
        message = "The file is not a PDF, TIFF, PNG, JPEG, GIF, DOCX, XML, EML, MSG or ZIP file."
        raise UnreadableError("unsupported_format", message)
    return kind


def _known_format(path: Path, head: bytes) -> Format | None:
    for signature, name in _SIGNATURES.items():
        if head.startswith(signature):
            return name
    if head.startswith(b"PK"):
        return _zipped_format(path)
    if mail := mail_format(path, head):
        return mail
    if b"%PDF-" in head and not head.startswith(COMPOUND_FILE):
        return "pdf"
    if _MARKUP.match(head.replace(b"\0", b"")):  # in UTF-16 and UTF-32 too
        return "xml"
    return None


def _zipped_format(path: Path) -> Format | None:
    """Spreadsheets and slides are archives too, but not of documents."""
    try:
        with zipfile.ZipFile(path) as archive:
            sizes = {item.filename: item.file_size for item in archive.infolist()}
    except zipfile.BadZipFile as error:
        raise UnreadableError("damaged_file", f"The ZIP or DOCX file is damaged: {error}") from error
    if not any(map(_WORD_PART.fullmatch, sizes)):
        is_office_file = "[Content_Types].xml" in sizes or "mimetype" in sizes
        return None if is_office_file else "zip"
    if sum(size for name, size in sizes.items() if name.endswith((".xml", ".rels"))) > LARGEST_DOCX_TEXT:
        raise UnreadableError("too_large", "The DOCX file's text unpacks to more than 200 MB.")
    if sum(sizes.values()) > LARGEST_DOCX:
        raise UnreadableError("too_large", "The DOCX file unpacks to more than 500 MB.")
    return "docx"


def _is_cut_short(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - TAIL_BYTES))
        tail = file.read()
    return tail.rfind(b"%%EOF") <= tail.rfind(b" obj")


def _word_document(path: Path) -> pymupdf.Document:
    from pagemill.pipeline.intake.word.conversion import word_as_pdf  # most jobs never need its libraries

    return pymupdf.open(stream=word_as_pdf(path))


def _e_invoice(path: Path) -> OpenDocument:
    from pagemill.pipeline.intake.e_invoice.drawing import drawn  # most jobs never need their libraries
    from pagemill.pipeline.intake.e_invoice.layout import lay_out
    from pagemill.pipeline.intake.e_invoice.parsing import parse

    if path.stat().st_size > LARGEST_E_INVOICE:
        raise UnreadableError("too_large", "The XML file has more than 100 MB.")
    sheets = lay_out(parse(path.read_bytes()))
    pages = [sheet.page for sheet in sheets]
    return OpenDocument(
        path, "xml", drawn(sheets), has_labels=False, is_cut_short=False, unread_notes={}, laid_out=pages
    )


def open_document(path: Path, passwords: Sequence[str]) -> OpenDocument:
    kind = format_of(path)
    if kind == "xml":
        return _e_invoice(path)
    try:
        document = _word_document(path) if kind == "docx" else pymupdf.open(path, filetype=kind)
    except pymupdf.FileDataError as error:
        raise UnreadableError("damaged_file", f"The {kind.upper()} file is damaged: {error.__cause__}") from error
    if document.needs_pass and not any(document.authenticate(password) for password in passwords):
        advice = "None of the passwords given opens it." if passwords else "Give it with --password."
        raise UnreadableError("password_needed", f"The PDF needs a password. {advice}")
    if document.page_count == 0:
        raise UnreadableError("damaged_file", f"The {kind.upper()} file has no pages.")
    has_labels = catalog_has(document, "PageLabels")
    is_cut_short = document.is_pdf and document.is_repaired and _is_cut_short(path)
    return OpenDocument(path, kind, document, has_labels, is_cut_short, unread_notes(document))
