"""What follows from a reviewer's corrections to an invoice."""

from typing import Any

from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.candidates import RANKER_OF, Candidates
from pagemill.pipeline.doctypes.invoice.reader import InvoiceReader
from pagemill.pipeline.doctypes.invoice.weighing import likeliest_first
from pagemill.pipeline.extraction.lessons import Lesson
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Evidence, Fields


def in_currency(fields: Fields) -> Fields:
    """Every amount in the currency that the `currency` field now has."""
    currency = fields["currency"].value
    return {
        name: field.model_copy(update={"value": _with_currency(field.value, currency)})
        for name, field in fields.items()
    }


def _with_currency(value: Any, currency: Any) -> Any:
    if isinstance(value, list):
        return [_with_currency(item, currency) for item in value]
    if isinstance(value, dict):
        return {key: currency if key == "currency" else _with_currency(inner, currency) for key, inner in value.items()}
    return value


def placed_lessons(sheet: Sheet, corrected: Fields) -> list[Lesson]:
    """With the vendor and the value's place, where the reader had a candidate there."""
    reader = InvoiceReader(sheet)
    lessons = []
    for name, field in corrected.items():
        lesson = Lesson(name, field.text or "")
        mention = _candidate_at(reader.candidates, name, field.evidence[0]) if name in RANKER_OF else None
        if mention:
            lesson = lesson._replace(vendor=reader.vendor, spot=reader.candidates.spot(mention))
        lessons.append(lesson)
    return lessons


def _candidate_at(candidates: Candidates, name: str, evidence: Evidence) -> Mention | None:
    """The likeliest that overlaps the evidence."""
    start, end = evidence.offsets
    mentions = candidates.mentions[RANKER_OF[name]]
    for _, mention in likeliest_first(zip(candidates.odds(name), mentions, strict=True)):
        own = candidates.sheet.evidence(range(mention.first, mention.stop))[0]
        own_start, own_end = own.offsets
        if own.page == evidence.page and own_start < end and start < own_end:
            return mention
    return None
