"""Read every field of the invoice schema from a sheet."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

from pydantic import JsonValue

from pagemill.models.fields.ranker import INVOICES, Rankers
from pagemill.pipeline.doctypes.invoice.balances import Account
from pagemill.pipeline.doctypes.invoice.candidates import KINDS, Candidates
from pagemill.pipeline.doctypes.invoice.doubts import doubted
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.invoice.identifiers import iban_of
from pagemill.pipeline.doctypes.invoice.kinds import document_type_of
from pagemill.pipeline.doctypes.invoice.lines import Line, adjustment_of, chance_of_lines, line_amounts, lines_of
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.signs import signs_of
from pagemill.pipeline.doctypes.invoice.totals import Option, options_for, rated_taxes, shifts_of, totals_of
from pagemill.pipeline.doctypes.invoice.unpayable import other_kind_of
from pagemill.pipeline.extraction.choosing import Choice, Decision, Weighed, calibrated, chosen
from pagemill.pipeline.extraction.lessons import Lesson
from pagemill.pipeline.extraction.source import ambiguous, listed, not_found
from pagemill.pipeline.text.amounts import money
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import words_of
from pagemill.pipeline.types.record import Evidence, Field, Fields, Issue

# Nearly every invoice has these, so a doubtful value is given, with its doubt, sooner than none.
LEAST_ODDS = {"vendor_name": 0.15, "invoice_number": 0.15, "invoice_date": 0.1, "due_date": 1}
RIVAL = 0.97
MARKED, WORDED = 0.995, 0.95  # chances of a credit note
PROVEN, RECONCILED, UNEXPLAINED = 0.995, 0.95, 0.7  # confidences


class InvoiceReader:
    def __init__(self, sheet: Sheet, rankers: Rankers = INVOICES, lessons: Sequence[Lesson] = ()) -> None:
        self.sheet, self.found = sheet, Candidates(sheet, rankers)
        # Lessons go by the vendor as it is read without them, since the vendor's name may be what they correct.
        self.vendor = name_key(str(self._names()["vendor_name"].value or ""))
        for lesson in {lesson.field: lesson for lesson in lessons if lesson.vendor == self.vendor}.values():
            if lesson.spot and self.vendor:
                self.found.favour(lesson.field, lesson.spot, len(words_of(lesson.text)))
        self._account = Account(self.found)
        self.totals, self._chances = totals_of(self.found, self._account)
        # A credit note prints its amounts with a minus or without. Its type says which way the money goes.
        self.is_negative = any(figure.is_negative for figure in self.totals.total.figures)

    @property
    def issues(self) -> list[Issue]:
        """Those that the page shows, and the fields do not."""
        if (sign := other_kind_of(self.sheet)) is None:
            return []
        message = f"It seems to be a {sign.kind.replace('_', ' ')}, and no invoice to pay: it says “{sign.quotation}”."
        return [Issue(code="not_payable", field="document_type", message=message)]

    def stated(self) -> Fields:
        fields = {name: calibrated(self.found.rankers, name, *decision) for name, decision in self.decisions.items()}
        return doubted(fields, self.found, self.totals, self._account)

    @cached_property
    def decisions(self) -> dict[str, Decision]:
        fields = self._uncalibrated()
        signs = signs_of(self.found, fields)
        return {name: Decision(field, signs[name]) for name, field in fields.items()}

    def _uncalibrated(self) -> Fields:
        fields = {name: self._choice(name).field for name, kind in KINDS.items() if kind == "codes"}
        fields |= self._dates() | self._names() | self._amounts()
        fields |= {"currency": self.found.currency.field, "iban": iban_of(self.sheet)}
        fields["document_type"] = document_type_of(self.sheet, self.found.rankers, fields["total"], self._credit())
        fields["amount_due"] = self._amount_due(is_invoice=fields["document_type"].value == "invoice")
        taxes = [
            ({"rate": f"{rate.value.normalize():f}", "amount": self.money(amount.value)}, self._cited(rate, amount))
            for rate, amount in rated_taxes(self.found, self.totals)
        ]
        closing = {figure.cell.row for option in self.totals[:3] for figure in option.figures}
        net = self.totals.net or self.totals.total.value
        shifted = {net - amount: shift for amount, shift in shifts_of(self.found).items()}
        amounts = line_amounts(self.found, self._sums(), shifted, closing)
        fields |= self._shifts(abs(sum((amount.signed for amount in amounts), Decimal(0))))
        lines = self.line_items(amounts, chance_of_lines(self.found, amounts))
        return fields | {"taxes": listed(taxes), "line_items": lines}

    def money(self, amount: Decimal) -> JsonValue:
        return money(amount, self.found.currency.code)

    def field_at(self, mention: Mention, confidence: float | None) -> Field:
        """A name that is set on two lines cites both."""
        field, cell = self.sheet.field(mention, confidence), self.sheet.cell_at(mention.first)
        if str(field.value).startswith(f"{cell.text} ") and (under := self.sheet.below(cell)):
            return field.model_copy(
                update={"text": field.value, "evidence": field.evidence + self.sheet.evidence(under.words)}
            )
        return field

    def line_items(self, amounts: list[Figure], confidence: float) -> Field:
        is_reversed = self.is_negative and sum(amount.signed for amount in amounts) < 0
        return listed([self._item(line, is_reversed) for line in lines_of(self.found, amounts)], confidence)

    def _choice(self, name: str, ranked: list[Weighed] | None = None) -> Choice:
        choice = chosen(
            self.sheet, self.found.ranked(name) if ranked is None else ranked, LEAST_ODDS.get(name, 0.6), RIVAL
        )
        if choice.mention is None:
            return choice
        if choice.mention in self.found.yearless:
            reason = f"“{self.sheet.prose.printed(*choice.mention[:2])}” has no year."
            return Choice(ambiguous([], reason, self.sheet.quoted(choice.mention)))
        return choice._replace(field=self.field_at(choice.mention, choice.field.confidence))

    def _dates(self) -> Fields:
        """Chosen together: one printed date is not both, and payment is seldom due before the invoice is written."""
        issued, due = ([*self.found.ranked(name)[:5], (1.0, None)] for name in ("invoice_date", "due_date"))

        def fit(one: Mention | None, other: Mention | None) -> float:
            if not (one and other):
                return 1
            return 0.02 if one == other else 0.25 if max(map(str, other.readings)) < min(map(str, one.readings)) else 1

        def given(ranked: list[Any], others: list[Any], fits: Callable[[Any, Any], float]) -> list[Weighed]:
            whole = sum(odds for odds, _ in others)
            weighed = (
                (odds * sum(share * fits(own, other) for share, other in others) / whole, own)
                for odds, own in ranked
                if own
            )
            return sorted(weighed, key=lambda pair: -pair[0])

        return {
            "invoice_date": self._choice("invoice_date", given(issued, due, fit)).field,
            "due_date": self._choice("due_date", given(due, issued, lambda own, other: fit(other, own))).field,
        }

    def _names(self) -> Fields:
        return {name: self._choice(name, self.found.ranked_party(name)).field for name in ("vendor_name", "buyer_name")}

    def _credit(self) -> float:
        """The chance, by its amounts alone, that the money goes to the buyer."""
        total, account = self.totals.total, self._account
        if self.is_negative:
            return MARKED
        if not total.value or account.balance_after(total.value):
            return 0
        first_row = total.figures[0].cell.row
        repeats = [one for one in self.found.amounts if one.value == total.value and one.cell.row >= first_row]
        for figure in repeats:
            cues = self.sheet.cues(self.found.label_of(figure))
            is_owing = bool(cues & {"due", "balance"}) and "paid" not in cues
            if figure.is_negative and is_owing:
                return WORDED
            if not figure.is_negative and account.is_in_favour(figure):
                return WORDED
        return 0

    def _amount_due(self, is_invoice: bool) -> Field:
        """Negative for a refund. Not to find it is the same answer as to find the total again."""
        total = self.totals.total.value
        if balance := self._account.balance_after(total):
            due, chance, is_refund = Option(1, (balance.due,)), PROVEN, balance.is_refund
        else:
            options = [*options_for(self.found, "amount_due"), Option(1)]
            whole = sum(option.odds for option in options)
            unchanged = [option for option in options if not option.figures or option.value == total]
            due = max(options, key=lambda option: option.odds)
            if due in unchanged:
                return self._amount(due, sum(option.odds for option in unchanged) / whole)
            is_explained = any(figure.value == abs(total - due.value) for figure in self.found.amounts)
            chance = min(due.odds / whole, 1 if is_explained else UNEXPLAINED)
            is_refund = due.figures[0].is_negative or self._account.is_in_favour(due.figures[0])
        field = self._amount(due, chance)
        return field.model_copy(update={"value": self.money(-due.value)}) if is_refund and is_invoice else field

    def _amounts(self) -> Fields:
        totals, chances = self.totals, self._chances
        fields = {name: self._amount(getattr(totals, name), chances[name]) for name in chances}
        if totals.is_net_implied:
            fields["subtotal"] = Field(
                status="found",
                value=self.money(totals.total.value - totals.tax.value),
                evidence=self._cited(
                    *totals.total.figures,
                    *totals.tax.figures,
                    *totals.subtotal.figures,
                    *(figure for _, figure, _ in totals.adjustments),
                ),
                confidence=chances["subtotal"],
                derived_from=["total", "tax"],
            )
        for name in ("discount", "shipping"):
            options = [*options_for(self.found, name), Option(1)]
            best = max(options, key=lambda option: option.odds)
            fields[name] = self._amount(best, best.odds / sum(option.odds for option in options))
        return fields

    def _amount(self, option: Option, chance: float) -> Field:
        if not option.figures:
            return not_found(chance)
        if len(option.figures) == 1:
            return self.sheet.field(option.figures[0].mention._replace(readings=(self.money(option.value),)), chance)
        return Field(
            status="found",
            value=self.money(option.value),
            evidence=self._cited(*option.figures),
            confidence=chance,
            derived_from=["taxes"],
        )

    def _shifts(self, lines: Decimal) -> Fields:
        """What leads from the lines to the net, and from the net and the tax to the total, where figures show it."""
        totals = self.totals
        before = shifts_of(self.found).get((totals.net or totals.total.value) - lines, ()) if lines else ()
        grouped = {
            "discount": [entry for entry in before if entry[0] < 0],
            "shipping": [entry for entry in before if entry[0] > 0 and entry[2] & {"shipping", "delivery"}],
            "adjustment": [] if totals.is_net_implied else list(totals.adjustments),
        }
        grouped["charges"] = [entry for entry in before if entry[0] > 0 and entry not in grouped["shipping"]]
        fields = dict.fromkeys(["charges", "adjustment"], not_found())
        for name, entries in grouped.items():
            if entries and (totals.net != lines or name == "adjustment"):
                amount = sum((sign * figure.value for sign, figure, _ in entries), Decimal(0))
                value = self.money(amount if name == "adjustment" else abs(amount))
                evidence = self._cited(*(figure for _, figure, _ in entries))
                fields[name] = Field(status="found", value=value, evidence=evidence, confidence=RECONCILED)
        return fields

    def _sums(self) -> set[Decimal]:
        totals = self.totals
        sums = {totals.net or Decimal(0), totals.subtotal.value, totals.total.value}
        discount, shipping = (
            max([*options_for(self.found, name), Option(1)], key=lambda option: option.odds).value
            for name in ("discount", "shipping")
        )
        return sums | {value + discount - shipping for value in sums if value}

    def _item(self, line: Line, is_reversed: bool) -> tuple[dict[str, JsonValue], list[Evidence]]:
        amount = -line.amount.signed if is_reversed else line.amount.signed
        item: dict[str, JsonValue] = {
            "description": " ".join(cell.text for cell in line.description) or None,
            "quantity": f"{line.quantity.value.normalize():f}" if line.quantity else None,
            "unit_price": self.money(line.price.value) if line.price else None,
            "line_total": self.money(amount + 0),
        }
        if (adjustment := adjustment_of(self.found, line)) is not None:
            item["adjustment"] = self.money(adjustment)
        row = line.amount.cell.row
        others = [piece for cell in line.description if cell.row != row for piece in self.sheet.evidence(cell.words)]
        return item, self.sheet.evidence(self.sheet.row_words(row)) + others

    def _cited(self, *figures: Figure) -> list[Evidence]:
        return list(dict.fromkeys(piece for figure in figures for piece in self.sheet.quoted(figure.mention)))
