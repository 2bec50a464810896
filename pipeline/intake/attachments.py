"""The files inside a PDF: a portfolio's documents, attachments, and an e-invoice's XML."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import pymupdf
from pymupdf import mupdf

from pagemill.pipeline.types.outages import raise_if_outage

LARGEST_XML = 20 * 1024**2
MOST_COVER_WORDS = 100
# The values of PDF/A-3's AFRelationship for a file that is the same document in another form.
_RENDITIONS = ("Source", "Alternative", "Schema", "FormData", "C2PA_Manifest")
_MACHINE_DATA = (".xml", ".joboptions")
_FIGURE = re.compile(r"\d{3}|\d[.,/]\d\d")


class Attachment(NamedTuple):
    name: str
    specification: mupdf.PdfObj

    @property
    def stream(self) -> mupdf.PdfObj:
        return _entry(_entry(self.specification, "EF"), "UF", "F")

    @property
    def declared_size(self) -> int:
        """0 if it declares none. The true size may be larger."""
        return max(0, mupdf.pdf_to_int64(mupdf.pdf_dict_getp(self.stream, "Params/Size")))

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Stream(mupdf.pdf_open_stream(self.stream)))


class _Stream(io.RawIOBase):
    """Unpacks as it is read, so that the reader can stop at a limit."""

    def __init__(self, stream: mupdf.FzStream) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return mupdf.fz_read(self._stream, mupdf.python_mutable_buffer_data(buffer), len(buffer))


def catalog_has(document: pymupdf.Document, key: str) -> bool:
    if not document.is_pdf:
        return False
    value_type, _ = document.xref_get_key(document.pdf_catalog(), key)
    return value_type != "null"


def embedded_invoice(document: pymupdf.Document) -> bytes | None:
    """The XML of Factur-X or ZUGFeRD, under whatever name."""
    for attachment in _attachments(document):
        if ".xml" in attachment.name.lower():
            with attachment.open() as file:
                xml = file.read(LARGEST_XML)
            if b"CrossIndustry" in xml:
                return xml
    return None


def attached_documents(document: pymupdf.Document) -> list[Attachment]:
    """All but the data that belongs to the PDF's own pages."""
    attachments = list(_attachments(document))
    if attachments and has_only_cover(document):
        return attachments
    return [attachment for attachment in attachments if not _belongs_to_pages(attachment)]


def _belongs_to_pages(attachment: Attachment) -> bool:
    relationship = mupdf.pdf_to_name(_entry(attachment.specification, "AFRelationship"))
    return relationship in _RENDITIONS or attachment.name.lower().endswith(_MACHINE_DATA)


def has_only_cover(document: pymupdf.Document) -> bool:
    """A portfolio's one page tells people to use another viewer. One with figures, or a scan, is a document."""
    if not catalog_has(document, "Collection") or document.page_count > 1:
        return False
    text = document[0].get_text()
    if not text.strip():
        return not document[0].get_bboxlog()
    return len(text.split()) <= MOST_COVER_WORDS and not _FIGURE.search(text)


def without_attachments(document: pymupdf.Document, removed: list[Attachment]) -> bytes:
    """The PDF's own pages with its e-invoice, as the same bytes each time. This changes `document`."""
    for attachment in removed:
        mupdf.pdf_dict_dels(attachment.specification, "EF")
    pdf = mupdf.pdf_specifics(document.this)
    kept = mupdf.pdf_new_array(pdf, 0)
    for attachment in filter(_has_content, _listed(pdf)):
        mupdf.pdf_array_push_text_string(kept, attachment.name)
        mupdf.pdf_array_push(kept, attachment.specification)
    document.xref_set_key(document.pdf_catalog(), "Collection", "null")
    tree = mupdf.pdf_dict_getp(mupdf.pdf_trailer(pdf), "Root/Names/EmbeddedFiles")
    if mupdf.pdf_is_dict(tree):
        mupdf.pdf_dict_dels(tree, "Kids")
        mupdf.pdf_dict_puts(tree, "Names", kept)
    return document.tobytes(garbage=1, no_new_id=True, encryption=pymupdf.PDF_ENCRYPT_NONE)


def _attachments(document: pymupdf.Document) -> Iterator[Attachment]:
    if document.is_pdf:
        pdf = mupdf.pdf_specifics(document.this)
        yield from filter(_has_content, [*_listed(pdf), *_pinned_to_pages(pdf)])


def _has_content(attachment: Attachment) -> bool:
    """False for a link to a file elsewhere, which is never followed."""
    return bool(mupdf.pdf_is_stream(attachment.stream))


def _listed(pdf: mupdf.PdfDocument) -> Iterator[Attachment]:
    tree = mupdf.pdf_load_name_tree(pdf, mupdf.PDF_ENUM_NAME_EmbeddedFiles)
    for index in range(mupdf.pdf_dict_len(tree)):
        yield _named(mupdf.pdf_dict_get_val(tree, index))


def _pinned_to_pages(pdf: mupdf.PdfDocument) -> Iterator[Attachment]:
    for number in range(mupdf.pdf_count_pages(pdf)):
        try:
            annotations = _entry(mupdf.pdf_lookup_page_obj(pdf, number), "Annots")
        except mupdf.FzErrorBase as error:
            raise_if_outage(error)
            continue  # that page fails with its cause when it is read
        for index in range(mupdf.pdf_array_len(annotations)):
            specification = mupdf.pdf_dict_gets(mupdf.pdf_array_get(annotations, index), "FS")
            if mupdf.pdf_is_dict(specification):
                yield _named(specification)


def _named(specification: mupdf.PdfObj) -> Attachment:
    path = mupdf.pdf_to_text_string(_entry(specification, "UF", "F"))
    return Attachment(path.replace("\\", "/").rpartition("/")[2] or "attachment", specification)


def _entry(dictionary: mupdf.PdfObj, *keys: str) -> mupdf.PdfObj:
    """The value of the first of these keys that it has."""
    values = [mupdf.pdf_dict_gets(dictionary, key) for key in keys]
    return next((value for value in values if value.m_internal), values[0])
