"""Subtotal, tax and total, chosen together: the rankers weigh each, and a triple that adds up weighs far more."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations, product
from math import prod
from typing import NamedTuple

from pagemill.pipeline.doctypes.invoice.balances import Account
from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.figures import Figure, Rounding

OPTIONS = 6  # values of each field that are tried together
ADDS_UP, ADDS_UP_ADJUSTED, FITS_A_RATE, UNTAXED = 40, 12, 8, 3  # odds beside a triple that says nothing
CONTRADICTS, UNNAMED_TAX, ONLY_A_BALANCE = 0.3, 0.03, 0.01
_ADJUSTING = frozenset({"discount", "shipping", "charge", "withheld", "delivery"})
Shift = tuple[tuple[int, Figure, set[str]], ...]  # figures, each with its sign and the cues of its label


class Option:
    """One printed figure, several that are added up, or none."""

    def __init__(self, odds: float, figures: tuple[Figure, ...] = ()) -> None:
        self.odds, self.figures = odds, figures
        self.value = sum((figure.value for figure in figures), Decimal(0))


class Totals(NamedTuple):
    """`adjustments` lead from the printed subtotal and the tax to the total.

    When they are discounts and shipping, or prices include the tax, the net is not printed but implied.
    """

    subtotal: Option
    tax: Option
    total: Option
    adjustments: Shift = ()
    is_net_implied: bool = False

    @property
    def net(self) -> Decimal | None:
        if self.is_net_implied:
            return self.total.value - self.tax.value
        return self.subtotal.value if self.subtotal.figures else None


def options_for(found: Candidates, name: str) -> list[Option]:
    by_value = defaultdict(list)
    for odds, figure in zip(found.odds(name), found.amounts, strict=True):
        by_value[figure.value].append((odds, figure))
    pools = [
        Option(sum(odds for odds, _ in own), (max(own, key=lambda pair: pair[0])[1],)) for own in by_value.values()
    ]
    return sorted(pools, key=lambda option: -option.odds)[:OPTIONS]


def _taxes_added_up(found: Candidates) -> Iterator[Option]:
    weighed = sorted(zip(found.odds("tax"), found.amounts, strict=True), key=lambda pair: -pair[0])
    parts = [(odds, figure) for odds, figure in weighed if figure.value][:OPTIONS]
    for count in (2, 3, 4):
        for some in combinations(parts, count):
            yield Option(prod(odds for odds, _ in some) ** (1 / count) / count, tuple(figure for _, figure in some))


def _total_options(found: Candidates, account: Account) -> list[Option]:
    """What is left after payments or an earlier balance is not the total, but vouches for the one that it came from."""
    options = {option.value: option for option in options_for(found, "total")}
    for balance in {(one.total.value, one.due.value): one for one in account.balances}.values():
        due = options.get(balance.due.value)
        if due and balance.due.value != balance.total.value:
            total = options.setdefault(balance.total.value, Option(0, (balance.total,)))
            total.odds += due.odds
            due.odds *= ONLY_A_BALANCE
    return list(options.values())


def totals_of(found: Candidates, account: Account) -> tuple[Totals, dict[str, float]]:
    """The likeliest triple, and the chance of each of its three values."""
    none = [Option(1)]
    rates = {figure.value / 100 for figure in found.grid.figures if figure.is_percent and figure.value}
    shifts = shifts_of(found)
    total = _total_options(found, account)
    added_up = sorted(_taxes_added_up(found), key=lambda option: -option.odds)
    # Several taxes are worth trying as one only where they lead from some printed figure to a total, or are likely.
    printed = {figure.value for figure in found.amounts}
    leading = [tax for tax in added_up[3:] if any(one.value - tax.value in printed for one in total)]
    taxes = [*options_for(found, "tax"), *added_up[:3], *leading, *none]
    named = {figure for option in taxes for figure in option.figures if _is_named_a_tax(found, figure)}
    weighed = [
        _weighed(Totals(*triple), rates, shifts, named, found.rounding)
        for triple in product(options_for(found, "subtotal") + none, taxes, total + none)
    ]
    whole = sum(weight for weight, _ in weighed)
    pools: dict[tuple[Decimal | None, ...], list[tuple[float, Totals]]] = defaultdict(list)
    for weight, totals in weighed:
        pools[_values(totals)].append((weight, totals))
    values = max(pools, key=lambda key: sum(weight for weight, _ in pools[key]))
    chances = {
        name: sum(weight for key, own in pools.items() if key[index] == values[index] for weight, _ in own) / whole
        for index, name in enumerate(("subtotal", "tax", "total"))
    }
    return max(pools[values], key=lambda pair: pair[0])[1], chances


def _is_named_a_tax(found: Candidates, figure: Figure) -> bool:
    sheet = found.sheet
    labels = found.labels.beside(figure.mention)[0], found.labels.over(figure.mention)[0]
    return any("tax" in sheet.cues(words) for words in (*labels, figure.cell.words))


def _values(totals: Totals) -> tuple[Decimal | None, ...]:
    return totals.net, *(option.value if option.figures else None for option in (totals.tax, totals.total))


def kinds_of_shift(found: Candidates, figure: Figure) -> set[str]:
    label = found.labels.beside(figure.mention)[0] or found.labels.over(figure.mention)[0]
    kinds = found.sheet.cues(label) & _ADJUSTING
    if not kinds and figure.is_negative:  # "Discount, 10% of 147.30: -14.73"
        return found.sheet.cues(found.sheet.row_words(figure.cell.row)) & {"discount"}
    return kinds


def shifts_of(found: Candidates) -> dict[Decimal, Shift]:
    """What up to three labelled discounts and charges can come to."""
    labelled = {
        figure.value: (figure, kinds)
        for figure in found.amounts[-150:]
        if figure.value and (kinds := kinds_of_shift(found, figure))
    }
    shifts: dict[Decimal, Shift] = {}
    for count in (3, 2, 1):
        for some in combinations(list(labelled.values())[-8:], count):
            for signs in product(*(_signs(kinds) for _, kinds in some)):
                shift = tuple((sign, *entry) for sign, entry in zip(signs, some, strict=True))
                shifts[sum((sign * figure.value for sign, figure, _ in shift), Decimal(0))] = shift
    return shifts


def _signs(kinds: set[str]) -> tuple[int, ...]:
    return (-1,) if kinds & {"discount", "withheld"} else (1, -1)


def _weighed(
    totals: Totals, rates: set[Decimal], shifts: dict[Decimal, Shift], named: set[Figure], rounding: Rounding
) -> tuple[float, Totals]:
    subtotal, tax, total = totals[:3]
    is_close = rounding.is_close
    odds, net = subtotal.odds * tax.odds * total.odds, total.value - tax.value
    is_added_up = len(tax.figures) > 1
    if not total.figures or (tax.value and tax.value >= net):
        return odds * CONTRADICTS * (not is_added_up) * (0.05 if total.figures else 1), totals
    fits_a_rate = bool(tax.value) and any(is_close(tax.value, net * rate, 2) for rate in rates)
    if not (named.issuperset(tax.figures) or fits_a_rate):  # any fee would add up as well
        odds *= UNNAMED_TAX
    if subtotal.figures and is_close(subtotal.value, net):
        return odds * (ADDS_UP * (1 + fits_a_rate) if tax.value else UNTAXED), totals
    implied = totals._replace(is_net_implied=True)
    if subtotal.figures and (adjustments := shifts.get(net - subtotal.value)):
        is_in_net = all(kinds & {"discount", "shipping", "delivery"} for _, _, kinds in adjustments)
        adjusted = totals._replace(adjustments=adjustments, is_net_implied=is_in_net)
        return odds * (ADDS_UP_ADJUSTED if tax.value else UNTAXED), adjusted
    if tax.figures and (not subtotal.figures or subtotal.value == total.value):  # prices that include the tax
        return odds * (FITS_A_RATE if fits_a_rate else CONTRADICTS if is_added_up else 1), implied
    if (
        subtotal.figures
        and not tax.figures
        and any(is_close(total.value, subtotal.value * (1 + rate)) for rate in rates)
    ):
        return odds * UNTAXED, totals
    return odds * (CONTRADICTS if subtotal.figures else 1) * (not is_added_up), totals


def rated_taxes(found: Candidates, totals: Totals) -> list[tuple[Figure, Figure]]:
    """Each rate with its amount, if they come to the whole tax."""
    tax, bases = totals.tax.value, {totals.net or Decimal(0), *(figure.value for figure in found.amounts[-150:])}
    is_close = found.rounding.is_close
    rates = [figure for figure in found.grid.figures if figure.is_percent or _is_headed_as_rate(found, figure)]
    pairs: dict[tuple[Decimal, Decimal, int], tuple[Figure, Figure]] = {}
    weighed = sorted(zip(found.odds("tax"), found.amounts, strict=True), key=lambda pair: -pair[0])
    for _, amount in weighed[: 2 * OPTIONS]:
        near = sorted(rates, key=lambda rate: abs(rate.cell.row - amount.cell.row))[:6]
        fitting = (rate for rate in near if any(is_close(amount.value, base * rate.value / 100, 2) for base in bases))
        if amount.value <= tax and (
            rate := next((rate for rate in fitting if bool(rate.value) == bool(amount.value)), None)
        ):
            pairs.setdefault(
                (rate.value, amount.value, amount.first if amount in totals.tax.figures else 0), (rate, amount)
            )
    return next(
        (
            list(some)
            for some in _subsets(list(pairs.values()))
            if is_close(sum((amount.value for _, amount in some), Decimal(0)), tax)
        ),
        [],
    )


def _is_headed_as_rate(found: Candidates, figure: Figure) -> bool:
    if figure.value > 30 or figure.has_currency:
        return False
    heading = found.labels.over(figure.mention)[0]
    return "%" in found.sheet.prose.words[heading.start : heading.stop]


def _subsets(pairs: Sequence[tuple[Figure, Figure]]) -> Iterator[tuple[tuple[Figure, Figure], ...]]:
    return (some for count in range(1, 5) for some in combinations(pairs, count))
