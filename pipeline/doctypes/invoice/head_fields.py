"""The fields at an invoice's head: its numbers, its dates and its parties."""

from collections.abc import Callable

from pagemill.pipeline.doctypes.invoice.candidates import RANKER_OF, Candidates, likeliest_first
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.extraction.choosing import Weighed, chosen
from pagemill.pipeline.extraction.source import ambiguous
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Field, Fields

# Nearly every invoice has the first three, so a doubtful value is given, with its doubt, sooner than none.
LEAST_ODDS = {"vendor_name": 0.15, "invoice_number": 0.15, "invoice_date": 0.1, "due_date": 1}
USUAL_LEAST_ODDS = 0.6
RIVAL = 0.97  # a second value with this share of the best one's odds leaves the field ambiguous
DATES_COMPARED = 5
# Factors on the odds of a pair of dates.
ONE_DATE_FOR_BOTH = 0.02
DUE_BEFORE_ISSUE = 0.25


def head_fields(candidates: Candidates) -> Fields:
    codes = [name for name, ranker in RANKER_OF.items() if ranker == "codes"]
    fields = {name: _chosen_field(candidates, name, candidates.ranked(name)) for name in codes}
    fields.update(_date_fields(candidates))
    for name in ("vendor_name", "buyer_name"):
        fields[name] = party_field(candidates, name)
    return fields


def party_field(candidates: Candidates, name: str) -> Field:
    return _chosen_field(candidates, name, candidates.ranked_party(name))


def field_at(sheet: Sheet, mention: Mention, confidence: float | None) -> Field:
    """A name that is set on two lines cites both."""
    field = sheet.field(mention, confidence)
    cell = sheet.cell_at(mention.first)
    under = sheet.below(cell)
    if under and str(field.value).startswith(f"{cell.text} "):
        evidence = field.evidence + sheet.evidence(under.words)
        return field.model_copy(update={"text": field.value, "evidence": evidence})
    return field


def _chosen_field(candidates: Candidates, name: str, ranked: list[Weighed]) -> Field:
    sheet = candidates.sheet
    field, mention = chosen(sheet, ranked, LEAST_ODDS.get(name, USUAL_LEAST_ODDS), RIVAL)
    if mention is None:
        return field
    if mention in candidates.yearless:
        reason = f"“{sheet.prose.printed(mention.first, mention.stop)}” has no year."
        return ambiguous([], reason, sheet.quoted(mention))
    return field_at(sheet, mention, field.confidence)


def _date_fields(candidates: Candidates) -> Fields:
    """Chosen together: one printed date is not both, and payment is seldom due before the invoice is written."""
    issue_dates = candidates.ranked("invoice_date")[:DATES_COMPARED]
    due_dates = candidates.ranked("due_date")[:DATES_COMPARED]
    ranked = {
        "invoice_date": _reweighed(issue_dates, due_dates, _fit),
        "due_date": _reweighed(due_dates, issue_dates, lambda due, issued: _fit(issued, due)),
    }
    return {name: _chosen_field(candidates, name, dates) for name, dates in ranked.items()}


def _fit(issued: Mention, due: Mention) -> float:
    if issued == due:
        return ONE_DATE_FOR_BOTH
    if max(map(str, due.readings)) < min(map(str, issued.readings)):
        return DUE_BEFORE_ISSUE
    return 1


def _reweighed(dates: list[Weighed], others: list[Weighed], fit: Callable[[Mention, Mention], float]) -> list[Weighed]:
    """By how well each fits what the other field could be. That it is not printed has odds of 1, and fits any."""
    all_odds = sum(odds for odds, _ in others) + 1
    reweighed = []
    for odds, mention in dates:
        fitting_odds = sum(other_odds * fit(mention, other) for other_odds, other in others) + 1
        reweighed.append((odds * fitting_odds / all_odds, mention))
    return likeliest_first(reweighed)
