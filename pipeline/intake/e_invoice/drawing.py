"""Draw an e-invoice's pages as a PDF, for people to see."""

import html
import io
import re
from collections.abc import Sequence

import pymupdf

from pagemill.pipeline.intake.e_invoice.layout import HEIGHT, WIDTH, Run, Sheet
from pagemill.pipeline.intake.e_invoice.wrapping import font

ASCENT = 0.78  # of the font size
BLACK = (0.1, 0.1, 0.12)
GREY = (0.38, 0.4, 0.44)
RULE = (0.72, 0.74, 0.78)
# From Hebrew and Arabic to Khmer and Mongolian: scripts whose letters join, change places or run from the right.
_NEEDS_SHAPING = re.compile("[\u0590-\u109f\u1780-\u18af\ufb1d-\ufdff\ufe70-\ufefc]")


def drawn(sheets: Sequence[Sheet]) -> pymupdf.Document:
    document = pymupdf.open()
    for sheet in sheets:
        page = document.new_page(width=WIDTH, height=HEIGHT)
        _draw_rules(page, sheet)
        _draw_text(page, [run for run in sheet.runs if not _NEEDS_SHAPING.search(run.text)])
        if shaped := [run for run in sheet.runs if _NEEDS_SHAPING.search(run.text)]:
            page.show_pdf_page(page.rect, _shaped_page(shaped))
    document.subset_fonts()  # the whole font for Chinese, Japanese and Korean takes megabytes
    return pymupdf.open(stream=document.tobytes(garbage=1, deflate=True))


def _draw_rules(page: pymupdf.Page, sheet: Sheet) -> None:
    shape = page.new_shape()
    for left, top, right, bottom in sheet.rules:
        shape.draw_line((left, top), (right, bottom))
    shape.finish(color=RULE, width=0.6, closePath=False)
    shape.commit()


def _draw_text(page: pymupdf.Page, runs: Sequence[Run]) -> None:
    black, grey = pymupdf.TextWriter(page.rect, color=BLACK), pymupdf.TextWriter(page.rect, color=GREY)
    for run in runs:
        left, top, _, _ = run.box
        writer = grey if run.look.is_grey else black
        writer.append((left, top + ASCENT * run.look.size), run.text, font(run.look.is_bold), run.look.size)
    black.write_text(page)
    grey.write_text(page)


def _shaped_page(runs: Sequence[Run]) -> pymupdf.Document:
    """Only MuPDF's HTML engine shapes text. It is too slow for every line."""
    file = io.BytesIO()
    with pymupdf.DocumentWriter(file) as writer:
        device = writer.begin_page(pymupdf.Rect(0, 0, WIDTH, HEIGHT))
        for run in runs:
            left, top, _, _ = run.box
            style = f"body {{margin: 0; font: {run.look.size}pt/1 sans-serif; white-space: nowrap}}"
            story = pymupdf.Story(html.escape(run.text), style)
            story.place((left, top, WIDTH, HEIGHT))
            story.draw(device)
        writer.end_page()
    return pymupdf.open(stream=file)
