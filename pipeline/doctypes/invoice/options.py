"""The values that each of an invoice's sums could have, with their odds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations, product
from math import prod
from operator import attrgetter

from pagemill.pipeline.doctypes.invoice.balances import Account
from pagemill.pipeline.doctypes.invoice.candidates import Candidates, ScoredFigure
from pagemill.pipeline.doctypes.invoice.figures import Figure

OPTIONS = 6  # values of each field that are tried together
MOST_BASES = 3  # in one row
MOST_TAXES = 4  # that are added up to one
LIKELIEST_SUMS_OF_TAXES = 3
# Factors on a value's odds.
ONLY_A_BALANCE = 0.01
ONLY_ONE_RATE = 0.01


class Option:
    """What a field could be: one printed figure, several that are added up, or none."""

    def __init__(self, odds: float, figures: tuple[Figure, ...] = ()) -> None:
        self.odds = odds
        self.figures = figures
        self.value: Decimal = sum(map(attrgetter("value"), figures), Decimal(0))
        self.printed_value = self.value if figures else None


NOT_PRINTED = Option(1)


def options_for(candidates: Candidates, name: str) -> list[Option]:
    """The likeliest values, each by its likeliest figure, and last that there is none."""
    odds_by_value: dict[Decimal, float] = defaultdict(float)
    likeliest: dict[Decimal, tuple[float, Figure]] = {}
    for odds, figure in _with_rates_summed(candidates, name):
        odds_by_value[figure.value] += odds
        if figure.value not in likeliest or odds > likeliest[figure.value][0]:
            likeliest[figure.value] = odds, figure
    values = sorted(odds_by_value, key=odds_by_value.__getitem__, reverse=True)[:OPTIONS]
    return [*(Option(odds_by_value[value], (likeliest[value][1],)) for value in values), NOT_PRINTED]


def _with_rates_summed(candidates: Candidates, name: str) -> Iterator[tuple[float, Figure]]:
    """What holds for one rate alone is not the invoice's, but vouches for the sum over all rates."""
    for odds, figure in zip(candidates.odds(name), candidates.amounts, strict=True):
        if whole := candidates.sums_over_rates.get(figure):
            yield odds, whole
            yield odds * ONLY_ONE_RATE, figure
        else:
            yield odds, figure


def _printed_options(candidates: Candidates, name: str) -> list[Option]:
    return [option for option in options_for(candidates, name) if option.figures]


def total_options(candidates: Candidates, account: Account) -> list[Option]:
    """What is left after payments or an earlier balance is not the total, but vouches for the one that it came from."""
    options = {option.value: option for option in _printed_options(candidates, "total")}
    distinct = {(balance.total.value, balance.due.value): balance for balance in account.balances}
    for balance in distinct.values():
        due = options.get(balance.due.value)
        if due and balance.due.value != balance.total.value:
            total = options.setdefault(balance.total.value, Option(0, (balance.total,)))
            total.odds += due.odds
            due.odds *= ONLY_A_BALANCE
    return list(options.values())


def tax_options(candidates: Candidates, totals: Sequence[Option]) -> list[Option]:
    """Several taxes are worth trying as one only where they are likely, or lead from a printed figure to a total."""
    parts = [scored for scored in candidates.likeliest_amounts("tax") if scored.figure.value][:OPTIONS]
    sums = sorted(_sums_of_taxes(candidates, parts), key=attrgetter("odds"), reverse=True)
    likely, unlikely = sums[:LIKELIEST_SUMS_OF_TAXES], sums[LIKELIEST_SUMS_OF_TAXES:]
    printed = {figure.value for figure in candidates.amounts}
    bases = {part.figure: _possible_bases(candidates, part.figure) for part in parts}
    total_values = [total.value for total in totals]
    leading_to_a_total = []
    for tax in unlikely:
        nets = {total - tax.value for total in total_values}
        sums_of_bases = map(sum, product(*map(bases.__getitem__, tax.figures)))
        if not (nets.isdisjoint(printed) and nets.isdisjoint(sums_of_bases)):
            leading_to_a_total.append(tax)
    return [*_printed_options(candidates, "tax"), *likely, *leading_to_a_total, NOT_PRINTED]


def _possible_bases(candidates: Candidates, tax: Figure) -> list[Decimal]:
    """The next larger figures in its row."""
    return sorted({one.value for one in candidates.grid.amounts_in(tax.cell.row) if one.value > tax.value})[:MOST_BASES]


def _sums_of_taxes(candidates: Candidates, parts: Sequence[ScoredFigure]) -> Iterator[Option]:
    named = {part.figure for part in parts if _is_one_of_the_taxes(candidates, part.figure)}
    for count in range(2, MOST_TAXES + 1):
        for together in combinations(parts, count):
            all_odds, figures = zip(*together, strict=True)
            # The ranker need favour only one of several rows that are each labelled as a tax.
            is_listed = named.issuperset(figures) and len({figure.cell.row for figure in figures}) == count
            odds = max(all_odds) if is_listed else prod(all_odds) ** (1 / count)
            yield Option(odds / count**2, figures)


def _is_one_of_the_taxes(candidates: Candidates, figure: Figure) -> bool:
    cues = candidates.sheet.cues(candidates.labels.nearest(figure.mention))
    is_a_line = any(other.cell.row == figure.cell.row for other in candidates.grid.products)
    return "tax" in cues and "net" not in cues and figure.has_cents and not is_a_line
