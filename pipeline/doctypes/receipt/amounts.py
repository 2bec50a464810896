"""The candidates for a receipt's total and tax: each printed amount, and each sum that comes to none of them."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from pydantic import JsonValue
from rapidfuzz.distance import Levenshtein

from pagemill.pipeline.doctypes.invoice.features.common import size_step, step_from_zero
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.receipt import sums
from pagemill.pipeline.doctypes.receipt.entries import Entry, Role, entries_on
from pagemill.pipeline.doctypes.receipt.slip import Slip
from pagemill.pipeline.doctypes.receipt.sums import Sum
from pagemill.pipeline.extraction.steps import plain
from pagemill.pipeline.text.amounts import money
from pagemill.pipeline.text.prose import Mention

LABEL_WORDS = 4
_PAYING = (Role.PAYMENT, Role.CHANGE)


class Amounts:
    def __init__(self, slip: Slip, dates: Sequence[Mention]) -> None:
        self._slip = slip
        self._entries = entries = entries_on(slip, dates)
        self._roles = [entry.role for entry in entries]
        self._printed = [(place, figure) for place, entry in enumerate(self._entries) for figure in entry.figures]
        self._entries_with: dict[Decimal, list[Entry]] = defaultdict(list)
        for place, figure in self._printed:
            self._entries_with[figure.value].append(self._entries[place])
        self._sums: dict[Decimal, list[Sum]] = defaultdict(list)
        for worked in sums.totals_of(entries):
            self._sums[worked.value].append(worked)
        self._paid = {value for value, ways in self._sums.items() if any(way.how == sums.PAID for way in ways)}
        self._taxes = sums.taxes_of(entries)
        self._tax_sum = sum((figure.value for figure in self._taxes), Decimal(0))
        self._rates = {rate for entry in self._entries for rate in entry.rates if rate <= sums.HIGHEST_RATE}
        self._totals = [entry for entry in self._entries if entry.role is Role.TOTAL]
        self._unprinted = self._unprinted_sums()
        self.mentions = [self._mention(figure, figure.value) for _, figure in self._printed]
        self.mentions += [self._mention(worked.figures[0], worked.value) for worked in self._unprinted]

    def features(self) -> list[list[str]]:
        printed = [self._of_figure(place, figure) for place, figure in self._printed]
        return printed + [self._of_sum(worked) for worked in self._unprinted]

    def sum_at(self, mention: Mention) -> Sum | None:
        return next((worked for worked in self._unprinted if self.money(worked.value) == mention.value), None)

    def money(self, value: Decimal) -> JsonValue:
        """A refund's total is negative. A minus beside a payment only shows that it is taken off."""
        is_refund = any(entry.amount.signed == -value for entry in self._totals)
        return money(-value if is_refund and value else value, self._slip.currency.code)

    def proofs(self, value: Decimal) -> set[str]:
        """The ways in which other amounts come to it."""
        return {worked.how for worked in self._sums.get(value, ()) if not worked.is_a_copy}

    def is_repeated(self, value: Decimal) -> bool:
        return len({entry.row for entry in self._entries_with.get(value, ())}) > 1

    def is_a_tax(self, value: Decimal) -> bool:
        """Whether it is the tax on a printed amount, at a printed rate."""
        return any(sums.is_tax_on(value, amount, rate) for rate in self._rates for amount in self._entries_with)

    def _unprinted_sums(self) -> list[Sum]:
        found = [ways[0] for ways in self._sums.values() if ways[0].how != sums.ITEMS]
        found.append(Sum(self._tax_sum, sums.TAXES, self._taxes))
        return [worked for worked in found if worked.figures and worked.value not in self._entries_with]

    def _mention(self, figure: Figure, value: Decimal) -> Mention:
        return Mention(figure.first, figure.stop, (self.money(value),))

    def _of_figure(self, place: int, figure: Figure) -> list[str]:
        entry = self._entries[place]
        roles = self._roles
        role = entry.role if figure is entry.amount else f"inside {entry.role}"
        later = roles[place + 1 :]
        others = [other for other in self._entries_with[figure.value] if other is not entry]
        proofs = sorted(self.proofs(figure.value))
        label = self._slip.sheet.words_in(self._slip.labels.beside(figure.mention).words)
        features = [
            f"is {role}",
            f"{role} roll {self._slip.is_roll}",
            f"{role} after {roles[place - 1] if place else None}",
            f"{role} before {later[0] if later else None}",
            f"{role} last {entry.role not in later} paid {any(role in _PAYING for role in roles[:place])}",
            f"{role} totals {min(len(self._totals), 2)} change {Role.CHANGE in roles}",
            f"{role} adjusted later {self._is_adjusted_later(place)}",
            f"{role} proofs {len(proofs)} repeated {bool(others)}",
            f"{role} misread {self._looks_misread(figure.value)}",
            f"{role} size {size_step(self._slip.sheet, figure.cell)}",
            f"{role} larger {step_from_zero(sum(value > figure.value for value in self._entries_with))}",
            f"{role} a tax {self.is_a_tax(figure.value)}",
            f"{role} zero {not figure.value} taxes {min(len(self._taxes), 2)}",
            f"one of the taxes {figure in self._taxes} {min(len(self._taxes), 2)}",
            f"all the taxes {figure.value == self._tax_sum} {min(len(self._taxes), 2)}",
            f"paid {figure.value in self._paid} of {bool(self._paid)}",
            f"{role} paid {figure.value in self._paid} of {bool(self._paid)}",
            f"{role} difference {self._is_followed_by_payment(place)}",
            f"{role} against the total {figure.value.compare(self._totals[-1].amount.value) if self._totals else None}",
            f"zero {not figure.value}",
            f"cents {figure.has_cents}",
            f"negative {figure.is_negative}",
            f"says {' '.join(sorted(entry.meanings))}",
        ]
        features += [f"{role} says {meaning}" for meaning in entry.meanings]
        features += [f"{role} cue {cue}" for cue in self._slip.sheet.row_cues(entry.row)]
        features += [f"also {other.role}" for other in others]
        features += [f"also says {meaning}" for other in others for meaning in other.meanings & {"due", "card"}]
        features += [f"equals {how}" for how in proofs]
        return features + [f"w {plain(word)}" for word in label[-LABEL_WORDS:] if word.isalpha()]

    def _of_sum(self, worked: Sum) -> list[str]:
        if worked.how == sums.TAXES:
            return ["unprinted taxes", f"unprinted taxes fit {all(self.is_a_tax(tax.value) for tax in worked.figures)}"]
        proofs = self.proofs(worked.value)
        printed = [entry.amount.value for entry in self._totals]
        is_alike = any(_differ_by_a_digit(worked.value, value) for value in printed[-2:])
        is_settled = any(self.proofs(value) or self.is_repeated(value) for value in printed[-1:])
        return [
            "unprinted",
            f"paid {worked.value in self._paid} of {bool(self._paid)}",
            f"unprinted proofs {len(proofs)}",
            f"unprinted alike {is_alike} settled {is_settled} totals {bool(printed)}",
            f"unprinted settled {is_settled} proofs {len(proofs)}",
            *(f"unprinted {how} {is_settled}" for how in proofs),
        ]

    def _is_adjusted_later(self, place: int) -> bool:
        """Whether a later total or payment is this amount with a tip, a rounding or the like."""
        figure = self._entries[place].amount
        later = {entry.amount.value for entry in self._entries[place + 1 :] if entry.role in (Role.TOTAL, Role.PAYMENT)}
        results = (worked for value in later - {figure.value} for worked in self._sums.get(value, ()))
        return any(worked.how == sums.ADJUSTED and worked.figures[0] is figure for worked in results)

    def _is_followed_by_payment(self, place: int) -> bool:
        """Whatever their labels say, the next two amounts could be the cash and the change."""
        match [entry.amount.value for entry in self._entries[place : place + 3]]:
            case [total, cash, change]:
                return change > 0 and total == cash - change
        return False

    def _looks_misread(self, value: Decimal) -> bool:
        """Nothing bears it out, and the other rows come to nearly its digits."""
        if self.proofs(value) or self.is_repeated(value):
            return False
        return any(_differ_by_a_digit(value, other) for other in self._sums)


def _differ_by_a_digit(one: Decimal, other: Decimal) -> bool:
    return Levenshtein.distance(f"{one:.2f}", f"{other:.2f}") == 1
