"""Read the fields of a receipt from a sheet."""

from decimal import Decimal
from functools import cached_property

from pydantic import JsonValue

from pagemill.models.fields.ranker import RECEIPTS, Rankers
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.codes import code_of
from pagemill.pipeline.doctypes.invoice.head_fields import RIVAL, field_at
from pagemill.pipeline.doctypes.receipt.amounts import Amounts
from pagemill.pipeline.doctypes.receipt.dates import date_features, dates_on, days_in, is_month_first
from pagemill.pipeline.doctypes.receipt.entries import prices_in
from pagemill.pipeline.doctypes.receipt.head import Head
from pagemill.pipeline.doctypes.receipt.names import Names, key_of
from pagemill.pipeline.doctypes.receipt.numbers import number_features, numbers_on
from pagemill.pipeline.doctypes.receipt.rereading import DISPUTED, Rereader
from pagemill.pipeline.doctypes.receipt.slip import Slip
from pagemill.pipeline.extraction import second_opinion
from pagemill.pipeline.extraction.choosing import (
    BENEFIT_OF_DOUBT,
    Choice,
    Decision,
    Weighed,
    calibrated,
    chosen,
    pooled,
    true_signs,
    unconfirmed,
)
from pagemill.pipeline.extraction.source import ReadAgain
from pagemill.pipeline.text.matching import comparable
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Field, Fields

RANKER_OF = {
    "vendor_name": "names",
    "invoice_number": "numbers",
    "invoice_date": "dates",
    "tax": "amounts",
    "total": "amounts",
}
REQUIRED = ("vendor_name", "invoice_date", "total")
LEAST_ODDS = 0.05  # every receipt has these, so even a doubtful value is given, with its low confidence
SCANNED = "scanned"
# Both OCR tiers miss the same faded letter, so even the surest names on real scans were right only this often.
SUREST_SCANNED_NAME = 0.93
RIVALS_REREAD = 8  # the likeliest values, among which a second reading may choose


class ReceiptReader:
    """The sheet must have some text."""

    def __init__(self, sheet: Sheet, read_again: ReadAgain | None, rankers: Rankers = RECEIPTS) -> None:
        self.sheet = sheet
        self.rankers = rankers
        self.slip = Slip(sheet)
        self._rereader = Rereader(sheet, read_again)
        self._head = Head(self.slip)
        self._names = Names(self.slip, self._head)
        dates = dates_on(self.slip)
        self._amounts = Amounts(self.slip, dates)
        self.mentions = {
            "names": self._names.mentions,
            "numbers": numbers_on(self.slip, dates),
            "dates": dates,
            "amounts": self._amounts.mentions,
        }

    @cached_property
    def features(self) -> dict[str, list[list[str]]]:
        """For each ranker, the features of each of its mentions."""
        return {
            "names": self._names.features(),
            "numbers": number_features(self.slip, self.mentions["numbers"]),
            "dates": date_features(self.slip, self.mentions["dates"]),
            "amounts": self._amounts.features(),
        }

    def stated(self) -> Fields:
        """The fields, with calibrated confidences."""
        return {name: as_stated(self.rankers, name, decision) for name, decision in self.decisions().items()}

    def decisions(self) -> dict[str, Decision]:
        return {
            "vendor_name": self._vendor(),
            "invoice_number": self._number(),
            "invoice_date": self._date(),
            "currency": Decision(self.slip.currency.field, true_signs({SCANNED: self.slip.is_scanned})),
            "tax": self._tax(),
            "total": self._total(),
        }

    def _ranked(self, name: str) -> list[Weighed]:
        ranker = RANKER_OF[name]
        odds = self.rankers[ranker].odds(self.features[ranker])[name]
        weighed = zip(odds.tolist(), self.mentions[ranker], strict=True)
        match ranker:
            case "names":
                return pooled(weighed, key_of)
            case "numbers":
                return pooled(weighed, code_of)
        return pooled(weighed)

    def _chosen(self, name: str, ranked: list[Weighed]) -> Choice:
        return chosen(self.sheet, ranked, LEAST_ODDS if name in REQUIRED else BENEFIT_OF_DOUBT, RIVAL)

    def _vendor(self) -> Decision:
        field, mention = self._chosen("vendor_name", self._ranked("vendor_name"))
        if mention is None:
            return Decision(field, [])
        field, signs = self._rereader.name(field_at(self.sheet, mention, field.confidence))
        is_under_a_name = self.slip.is_scanned and self._head.has_name_above(mention)
        of_the_scan = {SCANNED: self.slip.is_scanned, "under a name on a scan": is_under_a_name}
        return Decision(field, signs + true_signs(of_the_scan))

    def _number(self) -> Decision:
        field, mention = self._chosen("invoice_number", self._ranked("invoice_number"))
        return self._rereader.code(field_at(self.sheet, mention, field.confidence) if mention else field)

    def _date(self) -> Decision:
        ranked = self._ranked("invoice_date")
        field, mention = self._chosen("invoice_date", ranked)
        if mention is None:
            return Decision(field, [])

        def values_in(text: str) -> list[JsonValue]:
            return days_in(text, self.sheet.prose.lexicon, is_month_first(self.slip))

        is_repeated = sum(other.value == mention.value for other in self.mentions["dates"]) > 1
        others = {str(other.value): self.sheet.field(other) for _, other in ranked[1:RIVALS_REREAD]}
        field, signs = self._rereader.value(field, values_in, is_repeated, others)
        return Decision(field, signs + true_signs({"repeated": is_repeated}))

    def _total(self) -> Decision:
        amounts = self._amounts
        ranked = self._ranked("total")
        field, mention = self._chosen("total", ranked)
        if mention is None:
            return Decision(field, [])

        def values_in(text: str) -> list[JsonValue]:
            return [amounts.money(price) for price in prices_in(text)]

        amount = _size_of(mention)
        is_proved = bool(amounts.proofs(amount))
        is_repeated = amounts.is_repeated(amount)
        others = {str(other.value): self._amount_field(other) for _, other in ranked[1:RIVALS_REREAD]}
        field = self._amount_field(mention, field.confidence)
        field, signs = self._rereader.value(field, values_in, is_proved or is_repeated, others)
        support = {"proved": is_proved, "repeated": is_repeated, "unprinted": not field.text}
        return Decision(field, signs + true_signs(support))

    def _tax(self) -> Decision:
        field, mention = self._chosen("tax", self._ranked("tax"))
        if mention is None:
            return Decision(field, [])
        amount = _size_of(mention)
        signs = {"fits a rate": self._amounts.is_a_tax(amount), "repeated": self._amounts.is_repeated(amount)}
        return Decision(self._amount_field(mention, field.confidence), true_signs(signs))

    def _amount_field(self, mention: Mention, confidence: float | None = None) -> Field:
        worked = self._amounts.sum_at(mention)
        if worked is None:
            return self.sheet.field(mention, confidence)
        evidence = [piece for figure in worked.figures for piece in self.sheet.quoted(figure.mention)]
        reason = f"It is {worked.how}."
        return Field(status="found", value=mention.value, evidence=evidence, confidence=confidence, reason=reason)


def as_stated(rankers: Rankers, name: str, decision: Decision) -> Field:
    """A value that a second reading disputes never goes out unseen, however often the first reading is right."""
    field = calibrated(rankers, name, decision.field, decision.signs)
    if field.confidence is None:
        return field
    if DISPUTED not in decision.signs:
        ceiling = SUREST_SCANNED_NAME if name == "vendor_name" and SCANNED in decision.signs else 1
        return field.model_copy(update={"confidence": min(field.confidence, ceiling)})
    if name not in REQUIRED:  # the gate does not guard it
        return unconfirmed(field)
    return field.model_copy(update={"confidence": min(field.confidence, second_opinion.DISPUTED)})


def _size_of(mention: Mention) -> Decimal:
    return Decimal(comparable("total", mention.value))
