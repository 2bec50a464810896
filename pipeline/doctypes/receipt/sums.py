"""A till receipt says its total several times over. These are the ways to work it out from the other rows."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import permutations, product, takewhile
from typing import NamedTuple

from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.receipt.entries import Entry, Role

HIGHEST_RATE = 27  # percent
TOLERANCE = Decimal("0.021")  # of a tax, which may be rounded item by item
MOST_COMPARED = 6  # rows of one role, or amounts of one row
_SUMS = (Role.SUBTOTAL, Role.TOTAL)
_ADJUSTMENTS = (Role.DISCOUNT, Role.CHARGE, Role.TAX, Role.ROUNDING)

# Each completes "It is ...".
PAID = "what was paid, less the change"
ADJUSTED = "an earlier sum with the charges, taxes and rounding that follow it"
TAXED = "the net amounts with their taxes"
ITEMS = "the sum of the items"
TAXES = "the sum of the taxes"


class Sum(NamedTuple):
    value: Decimal
    how: str
    figures: Sequence[Figure]

    @property
    def is_a_copy(self) -> bool:
        """All but one of its terms are zero, so it proves nothing."""
        return sum(figure.value != 0 for figure in self.figures) < 2


class TaxRow(NamedTuple):
    net: Figure | None
    tax: Figure


def totals_of(entries: Sequence[Entry]) -> list[Sum]:
    sums = [*_paid(entries), *_adjusted(entries), *_taxed(entries), *_of_items(entries)]
    return [worked for worked in sums if worked.value > 0]


def taxes_of(entries: Sequence[Entry]) -> list[Figure]:
    """The tax at each rate: from the table, or else from the rows that add it."""
    tabled = [row.tax for row in _tax_table(entries)]
    named = [entry.amount for entry in entries if entry.role is Role.TAX and "total" not in entry.meanings]
    by_value: dict[Decimal, Figure] = {}  # a tax that is printed twice counts once
    for figure in tabled or named:
        if figure.value:
            by_value.setdefault(figure.value, figure)
    return list(by_value.values())


def is_tax_on(tax: Decimal, amount: Decimal, rate: Decimal) -> bool:
    """The amount may be net or gross."""
    return _is_tax_on_net(tax, amount, rate) or _is_tax_on_net(tax, amount - tax, rate)


def _is_tax_on_net(tax: Decimal, net: Decimal, rate: Decimal) -> bool:
    return tax > 0 and 0 < rate <= HIGHEST_RATE and abs(net * rate / 100 - tax) < TOLERANCE


def _amounts(entries: Sequence[Entry], role: Role) -> list[Figure]:
    return [entry.amount for entry in entries if entry.role is role][-MOST_COMPARED:]


def _added(how: str, figures: Sequence[Figure]) -> Sum:
    return Sum(sum((figure.value for figure in figures), Decimal(0)), how, figures)


def _paid(entries: Sequence[Entry]) -> Iterator[Sum]:
    """With one means of payment, or with all of them."""
    payments = _amounts(entries, Role.PAYMENT)
    changes = _amounts(entries, Role.CHANGE)[:1]
    ways = [[payment] for payment in payments if changes]
    if len({payment.value for payment in payments}) > 1:
        ways.append(payments)
    for way in ways:
        value = _added(PAID, way).value - _added(PAID, changes).value
        yield Sum(value, PAID, [*way, *changes])


def _adjusted(entries: Sequence[Entry]) -> Iterator[Sum]:
    """Prices may include their tax, and a discount may already be taken off."""
    starts = [index for index, entry in enumerate(entries) if entry.role in _SUMS][-MOST_COMPARED:]
    for start in starts:
        before_paying = takewhile(lambda entry: entry.role not in (Role.PAYMENT, Role.CHANGE), entries[start + 1 :])
        adjustments = [entry for entry in before_paying if entry.role in _ADJUSTMENTS]
        seen = []
        for left_out in ((), (Role.TAX,), (Role.DISCOUNT,), (Role.TAX, Role.DISCOUNT)):
            terms = [entry for entry in adjustments if entry.role not in left_out]
            if terms and terms not in seen:
                seen.append(terms)
                value = entries[start].amount.value + sum(map(_signed, terms))
                yield Sum(value, ADJUSTED, [entry.amount for entry in (entries[start], *terms)])


def _signed(entry: Entry) -> Decimal:
    if entry.role is Role.ROUNDING:
        return entry.amount.signed
    return -entry.amount.value if entry.role is Role.DISCOUNT else entry.amount.value


def _taxed(entries: Sequence[Entry]) -> Iterator[Sum]:
    figures = [figure for row in _tax_table(entries) if row.net for figure in (row.net, row.tax)]
    if figures:
        rounding = _amounts(entries, Role.ROUNDING)[:1]
        value = _added(TAXED, figures).value + sum(figure.signed for figure in rounding)
        yield Sum(value, TAXED, [*figures, *rounding])


def _of_items(entries: Sequence[Entry]) -> Iterator[Sum]:
    items = list(takewhile(lambda entry: entry.role in (Role.ITEM, Role.DISCOUNT), entries))
    values = [entry.amount.signed if entry.role is Role.ITEM else _signed(entry) for entry in items]
    if items:
        yield Sum(sum(values, Decimal(0)), ITEMS, [entry.amount for entry in items])


def _tax_table(entries: Sequence[Entry]) -> list[TaxRow]:
    """The rows in which one amount is the tax on another, at the row's own rate."""
    rows = []
    for entry in entries:
        if entry.role is Role.TAX_TABLE and "service" not in entry.meanings and (row := _tax_row(entry)):
            rows.append(row)
    return rows


def _tax_row(entry: Entry) -> TaxRow | None:
    pairs = list(product(permutations(entry.figures[-MOST_COMPARED:], 2), entry.rates))
    for (net, tax), rate in pairs:
        if _is_tax_on_net(tax.value, net.value, rate):
            return TaxRow(net, tax)
    return next((TaxRow(None, tax) for (gross, tax), rate in pairs if is_tax_on(tax.value, gross.value, rate)), None)
