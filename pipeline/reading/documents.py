"""Open a file as a document with pages, or say why it cannot be."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import pymupdf

from pagemill.pipeline.errors import UnreadableError

Format = Literal["pdf", "tiff", "png", "jpeg", "gif", "docx"]
_SIGNATURES: dict[bytes, Format] = {
    b"II*\0": "tiff",
    b"MM\0*": "tiff",
    b"II+\0": "tiff",
    b"MM\0+": "tiff",
    b"\x89PNG": "png",
    b"GIF8": "gif",
    b"\xff\xd8\xff": "jpeg",
}
TAIL_BYTES = 1024**2
LARGEST_DOCX_TEXT = 200 * 1024**2

pymupdf.TOOLS.mupdf_display_errors(False)


class OpenDocument(NamedTuple):
    """MuPDF repairs a PDF that `is_cut_short`, and shows what is lost as blank paper."""

    path: Path
    format: Format
    pages: pymupdf.Document
    has_labels: bool
    is_cut_short: bool


def format_of(path: Path) -> Format:
    """By the file's bytes, whatever its name says."""
    with path.open("rb") as file:
        head = file.read(1024)
    if not head:
        raise UnreadableError("empty_file", "The file is empty.")
    for signature, name in _SIGNATURES.items():
        if head.startswith(signature):
            return name
    if zipfile.is_zipfile(path) and head.startswith(b"PK"):
        with zipfile.ZipFile(path) as archive:
            if "word/document.xml" in archive.namelist():
                if (
                    sum(item.file_size for item in archive.infolist() if item.filename.endswith(".xml"))
                    > LARGEST_DOCX_TEXT
                ):
                    raise UnreadableError("too_large", "The DOCX file's text unpacks to more than 200 MB.")
                return "docx"
    elif b"%PDF-" in head:
        return "pdf"
    raise UnreadableError("unsupported_format", "The file is not a PDF, TIFF, PNG, JPEG, GIF or DOCX file.")


def _is_cut_short(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - TAIL_BYTES))
        tail = file.read()
    return tail.rfind(b"%%EOF") <= tail.rfind(b" obj")


def open_document(path: Path, passwords: Sequence[str]) -> OpenDocument:
    kind = format_of(path)
    try:
        document = pymupdf.open(path, filetype=kind)
    except pymupdf.FileDataError as error:
        raise UnreadableError("damaged_file", f"The {kind.upper()} file is damaged: {error.__cause__}") from error
    if document.needs_pass and not any(document.authenticate(password) for password in passwords):
        advice = "None of the passwords given opens it." if passwords else "Give it with --password."
        raise UnreadableError("password_needed", f"The PDF needs a password. {advice}")
    if document.page_count == 0:
        raise UnreadableError("damaged_file", f"The {kind.upper()} file has no pages.")
    has_labels = document.is_pdf and document.xref_get_key(document.pdf_catalog(), "PageLabels")[0] != "null"
    return OpenDocument(
        path, kind, document, has_labels, document.is_pdf and document.is_repaired and _is_cut_short(path)
    )
