"""Set text that has no pages of its own as a PDF, so that evidence has a page."""

import html

import pymupdf


def typeset(text: str, is_html: bool = False) -> bytes:
    """MuPDF fetches nothing that the HTML refers to."""
    page = text if is_html else f'<div style="white-space: pre-wrap">{html.escape(text)}</div>'
    with pymupdf.open(stream=page.encode(), filetype="html", rect=pymupdf.paper_rect("a4"), fontsize=10) as laid_out:
        return laid_out.convert_to_pdf()
