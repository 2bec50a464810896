"""What kind of page this is: an invoice's first, a later one, a credit note's, or none of these."""

from typing import NamedTuple

from pagemill.models.ranker import Shelf
from pagemill.pipeline.document import ReadDocument
from pagemill.pipeline.extraction.invoice.head_features import page_features
from pagemill.pipeline.extraction.invoice.sheet import Sheet
from pagemill.pipeline.extraction.source import not_found
from pagemill.pipeline.record import Field


class PageKind(NamedTuple):
    """Chances: that the page opens an invoice or credit note, and that this is a credit note."""

    opening: float
    credit: float


def kind_of(page: Sheet, rankers: Shelf) -> PageKind:
    if not page.cells:
        return PageKind(0, 0)
    odds = rankers["pages"].odds([page_features(page)])
    return PageKind(*(float(odds[name][0] / (1 + odds[name][0])) for name in PageKind._fields))


def document_type_of(sheet: Sheet, rankers: Shelf, total: Field, is_negative: bool) -> Field:
    first = (
        sheet
        if len(sheet.pages) == 1 or not sheet.cells
        else Sheet(ReadDocument(sheet.document, [sheet.cells[0].page]))
    )
    headings = [
        cell for cell in first.cells if len(cell.words) < 9 and first.cues(cell.words[:3]) & {"invoice", "credit"}
    ]
    heading = max(headings, key=lambda cell: (round(cell.size), -cell.row), default=None)
    is_headed_so = (
        heading is not None and "credit" in first.cues(heading.words) and heading.top < heading.page.height / 2
    )
    credit = max(kind_of(first, rankers).credit, 0.99 * is_negative, 0.95 * is_headed_so)
    cue, value = ("credit", "credit_note") if credit > 0.5 else ("invoice", "invoice")
    titles = [cell for cell in first.cells if cue in first.cues(cell.words)]
    title = max(titles, key=lambda cell: (len(cell.words) < 14, cell.size), default=None)
    evidence = first.evidence(title.words) if title else total.evidence
    if not evidence:
        return not_found()
    return Field(status="found", value=value, evidence=evidence, confidence=max(credit, 1 - credit))
