"""The fields at an invoice's head: its numbers, its dates and its parties."""

from typing import NamedTuple

from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.candidates import OF_OTHER_PARTY, Candidates
from pagemill.pipeline.doctypes.invoice.weighing import reweighed
from pagemill.pipeline.extraction.choosing import Weighed, chosen, unconfirmed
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


class _Day(NamedTuple):
    """A date may be read in several ways."""

    mention: Mention
    earliest: str
    latest: str

    @classmethod
    def of(cls, mention: Mention) -> "_Day":
        return cls(mention, min(map(str, mention.readings)), max(map(str, mention.readings)))


def head_fields(candidates: Candidates) -> Fields:
    codes = ("invoice_number", "po_number", "payment_reference")
    fields = {name: _chosen_field(candidates, name, candidates.ranked(name)) for name in codes}
    fields.update(_date_fields(candidates))
    return fields | party_fields(candidates)


def party_fields(candidates: Candidates) -> Fields:
    """What is given as the vendor's is never given as the buyer's too."""
    fields = {name: party_field(candidates, name) for name in OF_OTHER_PARTY}
    for name in ("buyer_name", "buyer_tax_id"):
        if fields[name].value and fields[name].value == fields[OF_OTHER_PARTY[name]].value:
            fields[name] = unconfirmed(fields[name])
    return fields


def party_field(candidates: Candidates, name: str) -> Field:
    return _chosen_field(candidates, name, candidates.ranked_party(name))


def field_at(sheet: Sheet, mention: Mention, confidence: float | None) -> Field:
    return _with_second_line(sheet, mention, sheet.field(mention, confidence))


def _with_second_line(sheet: Sheet, mention: Mention, field: Field) -> Field:
    """A name or a code that is set on two lines cites both."""
    under = sheet.below(sheet.cell_at(mention.first))
    if under and field.value in (f"{field.text} {under.text}", f"{field.text}{under.text}"):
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
    return _with_second_line(sheet, mention, field)


def _date_fields(candidates: Candidates) -> Fields:
    """Chosen together: one printed date is not both, and payment is seldom due before the invoice is written."""
    issue_dates = candidates.ranked("invoice_date")[:DATES_COMPARED]
    due_dates = candidates.ranked("due_date")[:DATES_COMPARED]
    ranked = {
        "invoice_date": reweighed(issue_dates, due_dates, _Day.of, _fit),
        "due_date": reweighed(due_dates, issue_dates, _Day.of, lambda due, issued: _fit(issued, due)),
    }
    return {name: _chosen_field(candidates, name, dates) for name, dates in ranked.items()}


def _fit(issued: _Day, due: _Day) -> float:
    if issued.mention == due.mention:
        return ONE_DATE_FOR_BOTH
    return DUE_BEFORE_ISSUE if due.latest < issued.earliest else 1
