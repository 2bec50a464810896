"""What kind of page this is: an invoice's first, a later one, a credit note's, or none of these."""

from typing import NamedTuple

from pagemill.models.fields.ranker import Rankers
from pagemill.pipeline.doctypes.invoice.head_features import page_features
from pagemill.pipeline.doctypes.invoice.sheet import Cell, Sheet
from pagemill.pipeline.extraction.source import not_found
from pagemill.pipeline.types.document import ReadDocument
from pagemill.pipeline.types.record import Field

OTHER_KIND = 0.25  # the most that a page so headed can be taken for an invoice
_KINDS = frozenset({"invoice", "credit", "other_kind"})


class PageKind(NamedTuple):
    """Chances: that the page opens an invoice or credit note, and that this is a credit note."""

    opening: float
    credit: float


def _heading(page: Sheet) -> Cell | None:
    """The largest short line near the top that names a kind of document."""
    named = [
        cell
        for cell in page.cells
        if len(cell.words) < 9 and cell.top < cell.page.height / 2 and page.cues(cell.words[:3]) & _KINDS
    ]
    return max(named, key=lambda cell: (round(cell.size), -cell.row), default=None)


def kind_of(page: Sheet, rankers: Rankers) -> PageKind:
    """A plain heading overrules the ranker: a quotation or a pro forma looks like an invoice in all else."""
    if not page.cells:
        return PageKind(0, 0)
    odds = rankers["pages"].odds([page_features(page)])
    opening, credit = (float(odds[name][0] / (1 + odds[name][0])) for name in PageKind._fields)
    if heading := _heading(page):
        cues = page.cues(heading.words)
        is_other = "other_kind" in cues and heading.size > 1.15 * page.usual_size
        is_numbered = any({"invoice", "number"} <= page.cues(cell.words) for cell in page.cells[:25])
        is_other &= not (cues & {"invoice", "credit"} or is_numbered) or "forma" in heading.text.lower()
        return PageKind(min(opening, OTHER_KIND) if is_other else opening, max(credit, 0.95 * ("credit" in cues)))
    return PageKind(opening, credit)


def document_type_of(sheet: Sheet, rankers: Rankers, total: Field, credit_by_amounts: float) -> Field:
    """Its confidence allows for its being no invoice at all. `credit_by_amounts` is a chance."""
    firsts = [page for page in sheet.pages if page.text][:2]
    alone = [sheet] if len(sheet.pages) == 1 else [Sheet(ReadDocument(sheet.document, [page])) for page in firsts]
    kinds = [(kind_of(page, rankers), page) for page in alone]
    (opening, credit), first = next((pair for pair in kinds if pair[0].opening > 0.5), None) or next(
        iter(kinds), (PageKind(0, 0), sheet)
    )
    credit = max(credit, credit_by_amounts)
    cue, value = ("credit", "credit_note") if credit > 0.5 else ("invoice", "invoice")
    titles = [cell for cell in first.cells if cue in first.cues(cell.words)]
    title = max(titles, key=lambda cell: (len(cell.words) < 14, cell.size), default=None)
    evidence = first.evidence(title.words) if title else total.evidence
    if not evidence:
        return not_found(0)
    return Field(
        status="found",
        value=value,
        evidence=evidence,
        confidence=round(max(credit, 1 - credit) * min(1, opening + 0.15), 3),
    )
