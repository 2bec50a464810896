"""The tax at each rate."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from pagemill.pipeline.doctypes.invoice.adjustments import LAST_AMOUNTS
from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.invoice.options import MOST_TAXES
from pagemill.pipeline.doctypes.invoice.rounding import Rounding
from pagemill.pipeline.doctypes.invoice.totals import Totals

LIKELIEST_AMOUNTS = 12
NEAREST_RATES = 6
HIGHEST_BARE_RATE = 30  # percent, of a figure that only its column's heading calls a rate


class RatedTax(NamedTuple):
    rate: Figure
    amount: Figure


def rated_taxes(candidates: Candidates, totals: Totals) -> Sequence[RatedTax]:
    """Each rate with its amount, if they come to the whole tax."""
    possible = _possible_taxes(candidates, totals)
    for count in range(1, MOST_TAXES + 1):
        for together in combinations(possible, count):
            amount = sum((tax.amount.value for tax in together), Decimal(0))
            if candidates.rounding.is_close(amount, totals.tax.value):
                return together
    return ()


def _possible_taxes(candidates: Candidates, totals: Totals) -> list[RatedTax]:
    bases = {totals.net or Decimal(0), *(figure.value for figure in candidates.amounts[-LAST_AMOUNTS:])}
    rates = [figure for figure in candidates.grid.figures if _is_a_rate(candidates, figure)]
    taxes: dict[tuple[Decimal, Decimal, int], RatedTax] = {}
    for _, amount in candidates.likeliest_amounts("tax")[:LIKELIEST_AMOUNTS]:
        if amount.value > totals.tax.value:
            continue
        if rate := _rate_of(amount, rates, bases, candidates.rounding):
            # Equal amounts are one tax printed twice, unless both were added up to the whole.
            position = amount.first if amount in totals.tax.figures else 0
            taxes.setdefault((rate.value, amount.value, position), RatedTax(rate, amount))
    return list(taxes.values())


def _rate_of(amount: Figure, rates: Sequence[Figure], bases: set[Decimal], rounding: Rounding) -> Figure | None:
    """The nearest rate that gives this amount from one of the bases."""
    by_distance = sorted(rates, key=lambda rate: abs(rate.cell.row - amount.cell.row))
    for rate in by_distance[:NEAREST_RATES]:
        if (rate.value == 0) != (amount.value == 0):
            continue
        share = rate.value / 100
        if any(abs(amount.value - base * share) <= 2 * rounding.unit for base in bases):
            return rate
    return None


def _is_a_rate(candidates: Candidates, figure: Figure) -> bool:
    if figure.is_percent:
        return True
    if figure.value > HIGHEST_BARE_RATE or figure.has_currency:
        return False
    return "%" in candidates.sheet.words_in(candidates.labels.over(figure.mention).words)
