"""The fields that hold money: the totals, what leads from one to the next, and the lines."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

from pydantic import JsonValue

from pagemill.pipeline.doctypes.invoice.adjustments import Adjustment, adjustments_by_sum, sum_of
from pagemill.pipeline.doctypes.invoice.balances import Account
from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.figures import Figure, plain_number
from pagemill.pipeline.doctypes.invoice.line_amounts import Targets, line_amounts
from pagemill.pipeline.doctypes.invoice.line_items import Line, adjustment_of, lines_of
from pagemill.pipeline.doctypes.invoice.options import Option, options_for
from pagemill.pipeline.doctypes.invoice.remainders import is_called_balance, remainder_of
from pagemill.pipeline.doctypes.invoice.taxes import rated_taxes
from pagemill.pipeline.doctypes.invoice.totals import totals_of
from pagemill.pipeline.extraction.source import listed, not_found
from pagemill.pipeline.text.amounts import money
from pagemill.pipeline.types.record import Evidence, Field, Fields

# Chances of a credit note.
NEGATIVE_TOTAL = 0.995
WORDED_AS_CREDIT = 0.95
# Confidences.
PROVEN = 0.995
RECONCILED = 0.95
UNEXPLAINED = 0.7


class Amounts:
    """Amounts are given without a sign. A credit note may print a minus or not: its type says which way they go."""

    def __init__(self, candidates: Candidates) -> None:
        self._candidates = candidates
        self._sheet = candidates.sheet
        self.account = Account(candidates)
        self._adjustments = adjustments_by_sum(candidates)
        self.totals, self._chances = totals_of(candidates, self.account, self._adjustments)
        self._discounts = options_for(candidates, "discount")
        self._shippings = options_for(candidates, "shipping")
        self.lines = line_amounts(candidates, self._line_targets())

    def money(self, amount: Decimal) -> JsonValue:
        return money(amount, self._candidates.currency.code)

    def total_fields(self) -> Fields:
        totals, chances = self.totals, self._chances
        subtotal = self._implied_net() if totals.is_net_implied else self._field(totals.subtotal, chances["subtotal"])
        return {
            "subtotal": subtotal,
            "tax": self._field(totals.tax, chances["tax"]),
            "total": self._field(totals.total, chances["total"]),
            "discount": self._likeliest_field(self._discounts),
            "shipping": self._likeliest_field(self._shippings),
        }

    def itemised_fields(self) -> Fields:
        """Lines, taxes, and what leads from the lines to the total. That may settle the discount and the shipping."""
        line_sum = abs(sum((amount.signed for amount in self.lines.figures), Decimal(0)))
        fields = {"charges": not_found(), "adjustment": self._adjustment_after_tax()}
        fields.update(self._adjustments_before_tax(line_sum))
        fields["taxes"] = self._taxes()
        fields["line_items"] = self.line_items(self.lines.figures, self.lines.chance)
        return fields

    def line_items(self, amounts: list[Figure], confidence: float) -> Field:
        is_reversed = self.totals.is_negative and sum(amount.signed for amount in amounts) < 0
        lines = lines_of(self._candidates, amounts)
        return listed([(self._item(line, is_reversed), self._evidence_of_line(line)) for line in lines], confidence)

    def chance_of_credit(self) -> float:
        """By the amounts alone, that the money goes to the buyer."""
        total = self.totals.total
        if self.totals.is_negative:
            return NEGATIVE_TOTAL
        if not total.value or self.account.balance_after(total.value):
            return 0
        first_row = total.figures[0].cell.row
        repeats = (one for one in self._candidates.amounts if one.value == total.value and one.cell.row >= first_row)
        return WORDED_AS_CREDIT if any(map(self._is_owed_to_buyer, repeats)) else 0

    def amount_due(self, is_invoice: bool) -> Field:
        """Negative for a refund. Not to find it is the same answer as to find the total again."""
        total = self.totals.total.value
        if balance := self.account.balance_after(total):
            return self._due_field(balance.due, PROVEN, is_refund=balance.is_refund and is_invoice)

        options = options_for(self._candidates, "amount_due")
        all_odds = sum(option.odds for option in options)
        best = _likeliest(options)
        same_as_total = [option for option in options if option.printed_value in (None, total)]
        if best in same_as_total:
            rest = remainder_of(self._candidates, self.totals)
            if rest and is_called_balance(self._candidates, rest):
                return self._due_field(rest, UNEXPLAINED, is_refund=False)
            chance = sum(option.odds for option in same_as_total) / all_odds
            return not_found(chance) if any(map(self._is_called_gross, best.figures)) else self._field(best, chance)

        due = best.figures[0]
        chance = best.odds / all_odds
        if not any(figure.value == abs(total - due.value) for figure in self._candidates.amounts):
            chance = min(chance, UNEXPLAINED)
        is_owed_to_buyer = due.is_negative or self.account.is_in_favour(due)
        return self._due_field(due, chance, is_refund=is_owed_to_buyer and is_invoice)

    def _is_called_gross(self, figure: Figure) -> bool:
        """And nothing more, so that its row does not say what is to be paid."""
        cues = self._sheet.row_cues(figure.cell.row)
        return "gross" in cues and not cues & {"due", "balance"}

    def _is_owed_to_buyer(self, figure: Figure) -> bool:
        if not figure.is_negative:
            return self.account.is_in_favour(figure)
        cues = self._sheet.cues(self._candidates.label_of(figure))
        return bool(cues & {"due", "balance"}) and "paid" not in cues

    def _due_field(self, due: Figure, chance: float, is_refund: bool) -> Field:
        field = self._field(Option(1, (due,)), chance)
        return field.model_copy(update={"value": self.money(-due.value)}) if is_refund else field

    def _field(self, option: Option, chance: float) -> Field:
        if not option.figures:
            return not_found(chance)
        value = self.money(option.value)
        if len(option.figures) == 1:
            return self._sheet.field(option.figures[0].mention._replace(readings=(value,)), chance)
        evidence = self._evidence(option.figures)
        return Field(status="found", value=value, evidence=evidence, confidence=chance, derived_from=["taxes"])

    def _likeliest_field(self, options: Sequence[Option]) -> Field:
        """A discount or a charge of nothing is none."""
        none = Option(sum(option.odds for option in options if not option.value))
        best = _likeliest([none, *(option for option in options if option.value)])
        return self._field(best, best.odds / sum(option.odds for option in options))

    def _implied_net(self) -> Field:
        totals = self.totals
        figures = [*totals.total.figures, *totals.tax.figures, *totals.subtotal.figures]
        figures += [adjustment.figure for adjustment in totals.adjustments]
        return Field(
            status="found",
            value=self.money(totals.total.value - totals.tax.value),
            evidence=self._evidence(figures),
            confidence=self._chances["subtotal"],
            derived_from=["total", "tax"],
        )

    @property
    def _net_or_total(self) -> Decimal:
        return self.totals.net or self.totals.total.value

    def _line_targets(self) -> Targets:
        totals = self.totals
        sums = {totals.net or Decimal(0), totals.subtotal.value, totals.total.value}
        discount = _likeliest(self._discounts).value
        shipping = _likeliest(self._shippings).value
        unadjusted = {value + discount - shipping for value in sums if value}
        figures = [*totals.subtotal.figures, *totals.tax.figures, *totals.total.figures]
        return Targets(
            sums=sums | unadjusted,
            adjusted_sums={self._net_or_total - amount: own for amount, own in self._adjustments.items()},
            total_rows={figure.cell.row for figure in figures},
        )

    def _adjustments_before_tax(self, line_sum: Decimal) -> Fields:
        """What leads from the lines to the net, where figures show it."""
        if not line_sum or line_sum == self.totals.net:
            return {}
        by_field = defaultdict(list)
        for adjustment in self._adjustments.get(self._net_or_total - line_sum, ()):
            if adjustment.sign < 0:
                by_field["discount"].append(adjustment)
            elif adjustment.is_shipping:
                by_field["shipping"].append(adjustment)
            else:
                by_field["charges"].append(adjustment)
        chance = RECONCILED * self.lines.chance
        return {name: self._reconciled(abs(sum_of(own)), own, chance) for name, own in by_field.items()}

    def _adjustment_after_tax(self) -> Field:
        """What leads from the net and the tax to the total."""
        adjustments = self.totals.adjustments
        if self.totals.is_net_implied or not adjustments:
            return not_found()
        return self._reconciled(sum_of(adjustments), adjustments, RECONCILED)

    def _reconciled(self, amount: Decimal, adjustments: Sequence[Adjustment], chance: float) -> Field:
        evidence = self._evidence(adjustment.figure for adjustment in adjustments)
        return Field(status="found", value=self.money(amount), evidence=evidence, confidence=chance)

    def _taxes(self) -> Field:
        items = []
        for tax in rated_taxes(self._candidates, self.totals):
            item = {"rate": plain_number(tax.rate.value), "amount": self.money(tax.amount.value)}
            items.append((item, self._evidence([tax.rate, tax.amount])))
        return listed(items)

    def _item(self, line: Line, is_reversed: bool) -> dict[str, JsonValue]:
        amount = -line.amount.signed if is_reversed else line.amount.signed
        item: dict[str, JsonValue] = {
            "description": " ".join(cell.text for cell in line.description) or None,
            "quantity": plain_number(line.quantity.value) if line.quantity else None,
            "unit_price": self.money(line.price.value) if line.price else None,
            "line_total": self.money(amount + 0),  # which turns -0.00 into 0.00
        }
        adjustment = adjustment_of(self._candidates.grid, line)
        if adjustment is not None:
            item["adjustment"] = self.money(adjustment)
        return item

    def _evidence_of_line(self, line: Line) -> list[Evidence]:
        row = line.amount.cell.row
        evidence = self._sheet.evidence(self._sheet.row_words(row))
        for cell in line.description:
            if cell.row != row:
                evidence += self._sheet.evidence(cell.words)
        return evidence

    def _evidence(self, figures: Iterable[Figure]) -> list[Evidence]:
        pieces = (piece for figure in figures for piece in self._sheet.quoted(figure.mention))
        return list(dict.fromkeys(pieces))


def _likeliest(options: Sequence[Option]) -> Option:
    return max(options, key=lambda option: option.odds)
