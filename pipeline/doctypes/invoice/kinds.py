"""What kind of page this is: an invoice's first, a later one, a credit note's, or none of these."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pagemill.models.fields.ranker import Rankers
from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.forms.single_pages import sheet_of_page
from pagemill.pipeline.doctypes.invoice.features.pages import LONGEST_SHORT_CELL, TITLE_CUES, page_features
from pagemill.pipeline.doctypes.invoice.titles import INVOICE_CUES, is_large
from pagemill.pipeline.extraction.source import cached_per_source, not_found
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.record import Field

OTHER_KIND = 0.25  # the most that a page so headed can be taken for an invoice
HEADED_AS_CREDIT = 0.95  # the least chance of a credit note under such a heading
BENEFIT_OF_DOUBT = 0.15  # added to the chance that it is an invoice at all
LONGEST_HEADING = 8  # words
HEAD_CELLS = 25
FIRST_PAGES = 2  # an invoice may follow a cover sheet


class PageKind(NamedTuple):
    """Chances: that the page opens an invoice or credit note, and that this is a credit note."""

    opening: float
    credit: float


def first_pages(pages: Sequence[Page]) -> list[Page]:
    """Those that may be an invoice's first."""
    return [page for page in pages if page.text][:FIRST_PAGES]


def kind_of(page: Sheet, rankers: Rankers) -> PageKind:
    """It is asked to recognise an invoice, and again to read it."""
    known = _kinds_by_weights(page)
    if rankers.folder not in known:
        known[rankers.folder] = _kind_of(page, rankers)
    return known[rankers.folder]


@cached_per_source
def _kinds_by_weights(page: Sheet) -> dict[Path, PageKind]:
    return {}


def _kind_of(page: Sheet, rankers: Rankers) -> PageKind:
    """A plain heading overrules the ranker: a quotation or a pro forma looks like an invoice in all else."""
    if not page.cells:
        return PageKind(0, 0)
    odds = rankers["pages"].odds([page_features(page)])
    opening = _chance(odds["opening"][0])
    credit = _chance(odds["credit"][0])
    if heading := _heading(page):
        if _names_another_kind(page, heading):
            opening = min(opening, OTHER_KIND)
        if "credit" in page.cues(heading.words):
            credit = max(credit, HEADED_AS_CREDIT)
    return PageKind(opening, credit)


def document_type_of(sheet: Sheet, rankers: Rankers, total: Field, credit_by_amounts: float) -> Field:
    """Its confidence allows for its being no invoice at all. `credit_by_amounts` is a chance."""
    page, kind = _opening_page(sheet, rankers)
    credit = max(kind.credit, credit_by_amounts)
    is_credit = credit > 0.5
    cue = "credit" if is_credit else "invoice"
    titles = [cell for cell in page.cells if cue in page.cues(cell.words)]
    title = max(titles, key=lambda cell: (len(cell.words) <= LONGEST_SHORT_CELL, cell.size), default=None)
    evidence = page.evidence(title.words) if title else total.evidence
    if not evidence:
        return not_found(0)
    confidence = max(credit, 1 - credit) * min(1, kind.opening + BENEFIT_OF_DOUBT)
    value = "credit_note" if is_credit else "invoice"
    return Field(status="found", value=value, evidence=evidence, confidence=round(confidence, 3))


def _chance(odds: float) -> float:
    return float(odds / (1 + odds))


def _heading(page: Sheet) -> Cell | None:
    """The largest short line near the top that names a kind of document."""
    titles = page.cells_opening_with(TITLE_CUES, within=3)
    named = [cell for cell in titles if len(cell.words) <= LONGEST_HEADING and cell.is_in_upper_half]
    return max(named, key=lambda cell: (round(cell.size), -cell.row), default=None)


def _names_another_kind(page: Sheet, heading: Cell) -> bool:
    cues = page.cues(heading.words)
    if "other_kind" not in cues or not is_large(page, heading):
        return False
    if "forma" in heading.text.lower():  # a pro forma calls itself an invoice too
        return True
    has_invoice_number = any({"invoice", "number"} <= page.cues(cell.words) for cell in page.cells[:HEAD_CELLS])
    return not (cues & INVOICE_CUES or has_invoice_number)


def _opening_page(sheet: Sheet, rankers: Rankers) -> tuple[Sheet, PageKind]:
    """The first that looks like an invoice's first page, or else the first with text."""
    if len(sheet.pages) == 1:
        return sheet, kind_of(sheet, rankers)
    unlikely = []
    for page in first_pages(sheet.pages):
        alone = sheet_of_page(sheet, page)
        kind = kind_of(alone, rankers)
        if kind.opening > 0.5:
            return alone, kind
        unlikely.append((alone, kind))
    return unlikely[0] if unlikely else (sheet, PageKind(0, 0))
