"""Read every field of the invoice schema from a sheet."""

from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from typing import Any

from pydantic import JsonValue

from pagemill.models.ranker import INVOICES, Shelf
from pagemill.pipeline.extraction.choosing import Choice, Weighed, calibrated, chosen, pooled
from pagemill.pipeline.extraction.invoice.candidates import KINDS, Candidates
from pagemill.pipeline.extraction.invoice.figures import Figure
from pagemill.pipeline.extraction.invoice.identifiers import compact, iban_of
from pagemill.pipeline.extraction.invoice.kinds import document_type_of
from pagemill.pipeline.extraction.invoice.lines import Line, adjustment_of, line_amounts, lines_of
from pagemill.pipeline.extraction.invoice.sheet import Sheet
from pagemill.pipeline.extraction.invoice.totals import Option, options_for, rated_taxes, shifts_of, totals_of
from pagemill.pipeline.extraction.lessons import Lesson
from pagemill.pipeline.extraction.source import listed, not_found
from pagemill.pipeline.record import Evidence, Field
from pagemill.pipeline.text.amounts import money
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import words_of

Fields = dict[str, Field]
# Nearly every invoice has these, so a doubtful value is given, with its doubt, sooner than none.
LEAST_ODDS = {"vendor_name": 0.15, "invoice_number": 0.15, "invoice_date": 0.1, "due_date": 1}
RIVAL = 0.97
SAME: dict[str, Callable[[Mention], Hashable]] = {
    "names": lambda mention: name_key(str(mention.value)),
    "codes": lambda mention: compact(str(mention.value)),
    "dates": lambda mention: str(mention.readings),
    "amounts": lambda mention: str(mention.readings),
}


class InvoiceReader:
    def __init__(self, sheet: Sheet, rankers: Shelf = INVOICES, lessons: Sequence[Lesson] = ()) -> None:
        self.sheet, self.found = sheet, Candidates(sheet, rankers)
        # Lessons go by the vendor as it is read without them, since the vendor's name may be what they correct.
        self.vendor = name_key(str(self._names()["vendor_name"].value or ""))
        for lesson in {lesson.field: lesson for lesson in lessons if lesson.vendor == self.vendor}.values():
            if lesson.spot and self.vendor:
                self.found.favour(lesson.field, lesson.spot, len(words_of(lesson.text)))
        self.totals, self._chances = totals_of(self.found)
        self._currency = self.found.origin.currency
        # A credit note prints its amounts with a minus or without. Its type says which way the money goes.
        self.is_negative = any(figure.is_negative for figure in self.totals.total.figures)

    def stated(self) -> Fields:
        fields = {name: self._choice(name).field for name, kind in KINDS.items() if kind == "codes"}
        fields |= self._dates() | self._names() | self._amounts()
        fields = {name: calibrated(self.found.rankers, name, field) for name, field in fields.items()}
        fields["document_type"] = document_type_of(self.sheet, self.found.rankers, fields["total"], self.is_negative)
        taxes = [
            ({"rate": f"{rate.value.normalize():f}", "amount": self.money(amount.value)}, self._cited(rate, amount))
            for rate, amount in rated_taxes(self.found, self.totals)
        ]
        closing = {figure.cell.row for option in self.totals[:3] for figure in option.figures}
        amounts = line_amounts(self.found, self._sums(), closing)
        fields |= self._shifts(abs(sum((amount.signed for amount in amounts), Decimal(0))))
        lines = self.line_items(amounts)
        return fields | {
            "currency": self._currency,
            "iban": iban_of(self.sheet),
            "taxes": listed(taxes),
            "line_items": lines,
        }

    def ranked(self, name: str) -> list[Weighed]:
        kind = KINDS[name]
        return pooled(zip(self.found.odds(name), self.found.mentions[kind], strict=True), SAME[kind])

    def money(self, amount: Decimal) -> JsonValue:
        return money(amount, str(self._currency.value) if self._currency.value else None)

    def field_at(self, mention: Mention, confidence: float | None) -> Field:
        """A name that is set on two lines cites both."""
        field, cell = self.sheet.field(mention, confidence), self.sheet.cell_at(mention.first)
        if str(field.value).startswith(f"{cell.text} ") and (under := self.sheet.below(cell)):
            return field.model_copy(
                update={"text": field.value, "evidence": field.evidence + self.sheet.evidence(under.words)}
            )
        return field

    def line_items(self, amounts: list[Figure]) -> Field:
        return listed([self._item(line) for line in lines_of(self.found, amounts)])

    def _choice(self, name: str, ranked: list[Weighed] | None = None) -> Choice:
        choice = chosen(self.sheet, self.ranked(name) if ranked is None else ranked, LEAST_ODDS.get(name, 0.6), RIVAL)
        return (
            choice._replace(field=self.field_at(choice.mention, choice.field.confidence)) if choice.mention else choice
        )

    def _dates(self) -> Fields:
        """Chosen together: one printed date is not both, and payment is seldom due before the invoice is written."""
        issued, due = ([*self.ranked(name)[:5], (1.0, None)] for name in ("invoice_date", "due_date"))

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
        """A name that is surely the buyer's is not the vendor's too."""
        vendors, buyers = self.ranked("vendor_name"), self.ranked("buyer_name")

        def without(ranked: list[Weighed], others: list[Weighed]) -> list[Weighed]:
            whole = 1 + sum(odds for odds, _ in others)
            taken = {SAME["names"](mention): odds / whole for odds, mention in others}
            damped = ((odds * (1.01 - taken[SAME["names"](mention)]), mention) for odds, mention in ranked)
            return sorted(damped, key=lambda pair: -pair[0])

        return {
            "vendor_name": self._choice("vendor_name", without(vendors, buyers)).field,
            "buyer_name": self._choice("buyer_name", without(buyers, vendors)).field,
        }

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
        for name in ("amount_due", "discount", "shipping"):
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
                fields[name] = Field(status="found", value=value, evidence=self._cited(*(one[1] for one in entries)))
        return fields

    def _sums(self) -> set[Decimal]:
        totals = self.totals
        sums = {totals.net or Decimal(0), totals.subtotal.value, totals.total.value}
        discount, shipping = (
            max([*options_for(self.found, name), Option(1)], key=lambda option: option.odds).value
            for name in ("discount", "shipping")
        )
        return sums | {value + discount - shipping for value in sums if value}

    def _item(self, line: Line) -> tuple[dict[str, JsonValue], list[Evidence]]:
        amount = -line.amount.signed if self.is_negative else line.amount.signed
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
