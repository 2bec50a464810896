"""A note on a page of a converted file, which says what the conversion could not read.

It is kept in the PDF, because pages are read from that later, and in other processes.
"""

import pymupdf

from pagemill.pipeline.intake.attachments import catalog_has

_KEY = "PagemillUnread"


def note_unread(document: pymupdf.Document, page_index: int, note: str) -> None:
    document.xref_set_key(document.pdf_catalog(), _KEY, "true")
    document.xref_set_key(document.page_xref(page_index), _KEY, pymupdf.get_pdf_str(note))


def unread_notes(document: pymupdf.Document) -> dict[int, str]:
    """By page index."""
    if not catalog_has(document, _KEY):
        return {}
    notes = {}
    for index in range(document.page_count):
        kind, note = document.xref_get_key(document.page_xref(index), _KEY)
        if kind == "string":
            notes[index] = note
    return notes
