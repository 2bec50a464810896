"""Set text that has no pages of its own as a PDF, so that evidence has a page."""

import html

import pymupdf

A4 = pymupdf.paper_rect("a4")
FONT_SIZE = 10
MARGIN = 40
MOST_WIDENINGS = 6


def typeset(text: str, is_html: bool = False) -> bytes:
    """MuPDF fetches nothing that the HTML refers to."""
    page = text if is_html else f'<div style="white-space: pre-wrap">{html.escape(text)}</div>'
    with pymupdf.open(stream=page.encode(), filetype="html", rect=A4, fontsize=FONT_SIZE) as laid_out:
        # Mail is often wider than A4, and its amounts stand on the right. Widths in percent grow with the paper.
        width = A4.width
        for _ in range(MOST_WIDENINGS):
            if (right := _right_edge(laid_out)) <= width:
                break
            width = right + MARGIN
            laid_out.layout(width=width, height=A4.height, fontsize=FONT_SIZE)
        # The first pages may be empty, since MuPDF starts a nested table that is taller than a page on a new one.
        filled = (sheet.number for sheet in laid_out if sheet.get_text().strip() or sheet.get_image_info())
        return laid_out.convert_to_pdf(from_page=next(filled, 0))


def _right_edge(document: pymupdf.Document) -> float:
    words = (word for sheet in document for word in sheet.get_text("words", clip=pymupdf.INFINITE_RECT()))
    return max((right for _, _, right, *_ in words), default=0)
