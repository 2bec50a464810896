"""Read every field of the invoice schema from a sheet."""

from collections.abc import Sequence
from functools import cached_property

from pagemill.models.fields.ranker import INVOICES, Rankers
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.amount_fields import Amounts
from pagemill.pipeline.doctypes.invoice.calibration_signs import calibration_signs
from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.doubts import doubted
from pagemill.pipeline.doctypes.invoice.due_date import due_date_of, with_doubt_of_its_date
from pagemill.pipeline.doctypes.invoice.head_fields import head_fields, party_field
from pagemill.pipeline.doctypes.invoice.ibans import iban_of
from pagemill.pipeline.doctypes.invoice.kinds import document_type_of
from pagemill.pipeline.doctypes.invoice.titles import in_words
from pagemill.pipeline.doctypes.invoice.unpayable import other_kind_of
from pagemill.pipeline.extraction.choosing import Decision, calibrated
from pagemill.pipeline.extraction.lessons import Lesson
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.words import words_of
from pagemill.pipeline.types.record import Fields, Issue


class InvoiceReader:
    def __init__(self, sheet: Sheet, rankers: Rankers = INVOICES, lessons: Sequence[Lesson] = ()) -> None:
        self.sheet = sheet
        self.candidates = Candidates(sheet, rankers)
        if lessons and self.vendor:
            self._learn_from(lessons)
        self.amounts = Amounts(self.candidates)

    @cached_property
    def vendor(self) -> str:
        """Lessons go by the vendor as it is read without them, since the vendor's name may be what they correct."""
        return name_key(str(party_field(self.candidates, "vendor_name").value or ""))

    @property
    def issues(self) -> list[Issue]:
        """Those that the page shows, and the fields do not."""
        other = other_kind_of(self.sheet)
        if other is None:
            return []
        message = f"It seems to be {in_words(other.kind)}, and no invoice to pay: it says “{other.quotation}”."
        return [Issue(code="not_payable", field="document_type", message=message)]

    def stated(self) -> Fields:
        """The fields, with calibrated confidences."""
        fields = {
            name: calibrated(self.candidates.rankers, name, decision.field, decision.signs)
            for name, decision in self.decisions.items()
        }
        return with_doubt_of_its_date(doubted(fields, self.candidates, self.amounts.totals, self.amounts.account))

    @cached_property
    def decisions(self) -> dict[str, Decision]:
        fields = self._uncalibrated_fields()
        signs = calibration_signs(self.candidates, fields, self.amounts.lines)
        return {name: Decision(field, signs[name]) for name, field in fields.items()}

    def _learn_from(self, lessons: Sequence[Lesson]) -> None:
        latest = {lesson.field: lesson for lesson in lessons if lesson.vendor == self.vendor}
        for lesson in latest.values():
            if lesson.spot:
                self.candidates.favour(lesson.field, lesson.spot, word_count=len(words_of(lesson.text)))

    def _uncalibrated_fields(self) -> Fields:
        fields = head_fields(self.candidates)
        fields.update(self.amounts.total_fields())
        fields["currency"] = self.candidates.currency.field
        fields["iban"] = iban_of(self.sheet)
        fields["document_type"] = document_type_of(
            self.sheet, self.candidates.rankers, fields["total"], self.amounts.chance_of_credit()
        )
        fields["due_date"] = due_date_of(self.candidates, fields)
        fields["amount_due"] = self.amounts.amount_due(is_invoice=fields["document_type"].value == "invoice")
        fields.update(self.amounts.itemised_fields())
        return fields
