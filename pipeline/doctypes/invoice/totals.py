"""Subtotal, tax and total, chosen together: the rankers weigh each, and a triple that adds up weighs far more."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from pagemill.pipeline.doctypes.invoice.adjustments import Adjustments
from pagemill.pipeline.doctypes.invoice.balances import Account
from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.invoice.grid import Grid, looks_like_money
from pagemill.pipeline.doctypes.invoice.options import NOT_PRINTED, Option, options_for, tax_options, total_options
from pagemill.pipeline.doctypes.invoice.rate_rows import HIGHEST_RATE

NEGLIGIBLE = 1e-6  # of the best triple's odds

# Factors on a triple's odds, beside one that says nothing.
ADDS_UP = 40
ADDS_UP_AT_A_RATE = 80
ADDS_UP_ADJUSTED = 12
FITS_A_RATE = 8
UNTAXED = 3
CONTRADICTS = 0.3
TAX_EXCEEDS_NET = 0.05
UNNAMED_TAX = 0.03


class Totals(NamedTuple):
    """`adjustments` lead from the printed subtotal and the tax to the total.

    When they are discounts and shipping, or prices include the tax, the net is not printed but implied.
    """

    subtotal: Option
    tax: Option
    total: Option
    adjustments: Adjustments = ()
    is_net_implied: bool = False

    @property
    def net(self) -> Decimal | None:
        if self.is_net_implied:
            return self.total.value - self.tax.value
        return self.subtotal.printed_value

    @property
    def is_negative(self) -> bool:
        return any(figure.is_negative for figure in self.total.figures)


class _Scored(NamedTuple):
    odds: float
    totals: Totals


class _Base(NamedTuple):
    """What a tax is levied on."""

    value: Decimal
    tolerance: Decimal


class _Values(NamedTuple):
    """What a triple gives for the three fields. Triples that give the same pool their odds."""

    subtotal: Decimal | None
    tax: Decimal | None
    total: Decimal | None


def totals_of(
    candidates: Candidates, account: Account, adjustments: dict[Decimal, Adjustments]
) -> tuple[Totals, dict[str, float]]:
    """The likeliest triple, and the chance of each of its three values."""
    subtotals = options_for(candidates, "subtotal")
    printed_totals = total_options(candidates, account)
    taxes = tax_options(candidates, printed_totals)
    totals = [*printed_totals, NOT_PRINTED]
    scorer = _Scorer(candidates, taxes, adjustments)

    pools: dict[_Values, float] = defaultdict(float)
    for odds, triple in scorer.all_that_count(subtotals, taxes, totals):
        pools[_values_of(triple)] += odds
    best = max(pools, key=pools.__getitem__)
    chances = {}
    for name in _Values._fields:
        agreeing = (odds for values, odds in pools.items() if getattr(values, name) == getattr(best, name))
        chances[name] = sum(agreeing) / sum(pools.values())

    best_taxes = [tax for tax in taxes if tax.printed_value == best.tax]
    best_totals = [total for total in totals if total.printed_value == best.total]
    ways = (scorer.score(Totals(*triple)) for triple in product(subtotals, best_taxes, best_totals))
    return max((way for way in ways if _values_of(way.totals) == best), key=_printed_first).totals, chances


def _values_of(triple: Totals) -> _Values:
    return _Values(triple.net, triple.tax.printed_value, triple.total.printed_value)


def _printed_first(scored: _Scored) -> tuple[bool, bool, float]:
    """Of the ways to the same values, one that quotes them is better than one that works them out."""
    return not scored.totals.is_net_implied, len(scored.totals.tax.figures) < 2, scored.odds


def is_labelled_as_tax(candidates: Candidates, figure: Figure) -> bool:
    labels = candidates.labels.beside(figure.mention), candidates.labels.over(figure.mention)
    return any("tax" in candidates.sheet.cues(label.words) for label in labels)


class _Scorer:
    """Weighs a triple by how well its arithmetic works, and notes what that arithmetic needed."""

    def __init__(
        self, candidates: Candidates, taxes: Sequence[Option], adjustments: dict[Decimal, Adjustments]
    ) -> None:
        self._adjustments = adjustments
        self._rounding = candidates.rounding
        self._rates = {figure.value / 100 for figure in candidates.grid.figures if figure.is_percent and figure.value}
        self._bases_of = cache(partial(_bases_of, candidates.grid))
        self._best_subtotal_odds = max([1, *candidates.odds("subtotal")])
        self._called_subtotal = cache(partial(_called_subtotal, candidates))
        self._named_taxes = {
            figure
            for figure in {figure for option in taxes for figure in option.figures}
            if is_labelled_as_tax(candidates, figure) or "tax" in candidates.sheet.cues(figure.cell.words)
        }

    def all_that_count(
        self, subtotals: Sequence[Option], taxes: Sequence[Option], totals: Sequence[Option]
    ) -> Iterator[_Scored]:
        """Most of the hundreds of triples are so unlikely that no arithmetic could make them count."""
        least = 0.0
        for subtotal, tax in product(subtotals, taxes):
            may_have_bases = not subtotal.figures and len(tax.figures) > 1
            most_odds = ADDS_UP_AT_A_RATE * tax.odds * (self._best_subtotal_odds if may_have_bases else subtotal.odds)
            for total in totals:
                if most_odds * total.odds >= least:
                    scored = self.score(Totals(subtotal, tax, total))
                    least = max(least, NEGLIGIBLE * scored.odds)
                    yield scored

    def score(self, totals: Totals) -> _Scored:
        scored = self._score(totals)
        return scored if totals.tax.figures else _Scored(scored.odds, self._without_tax(scored.totals))

    def _without_tax(self, totals: Totals) -> Totals:
        """Where no tax is printed, the total is the subtotal too only if a label says so."""
        if totals.is_net_implied or totals.net not in (None, totals.total.value):
            return totals
        subtotal = self._called_subtotal(totals.total.value)
        return totals._replace(subtotal=Option(1, (subtotal,)) if subtotal else NOT_PRINTED)

    def _score(self, totals: Totals) -> _Scored:
        tax, total = totals.tax, totals.total
        odds = totals.subtotal.odds * tax.odds * total.odds
        net = total.value - tax.value
        if not total.figures:
            return _unexplained(odds * CONTRADICTS, totals)
        if tax.value and tax.value >= net:
            return _unexplained(odds * CONTRADICTS * TAX_EXCEEDS_NET, totals)

        fits_its_rates = self._are_at_their_rates(tax, net)
        if fits_its_rates and not totals.subtotal.figures:  # what the ranker takes for the subtotal is one of the bases
            return _Scored(odds * self._best_subtotal_odds * ADDS_UP, totals._replace(is_net_implied=True))
        fits_a_rate = fits_its_rates or (bool(tax.value) and self._fits_a_rate(tax.value, net))
        if not (fits_a_rate or self._named_taxes.issuperset(tax.figures)):  # any fee would add up as well
            odds *= UNNAMED_TAX
        if totals.subtotal.figures:
            return self._with_subtotal(odds, totals, fits_a_rate)
        return _with_tax_included(odds, totals, fits_a_rate) if tax.figures else _Scored(odds, totals)

    def _with_subtotal(self, odds: float, totals: Totals, fits_a_rate: bool) -> _Scored:
        subtotal, tax, total = totals.subtotal.value, totals.tax.value, totals.total.value
        if self._rounding.is_close(subtotal, total - tax):
            if not tax:
                return _Scored(odds * UNTAXED, totals)
            return _Scored(odds * (ADDS_UP_AT_A_RATE if fits_a_rate else ADDS_UP), totals)
        if adjustments := self._adjustments.get(total - tax - subtotal):
            is_in_net = all(one.is_shipping or "discount" in one.cues for one in adjustments)
            adjusted = totals._replace(adjustments=adjustments, is_net_implied=is_in_net)
            return _Scored(odds * ADDS_UP_ADJUSTED, adjusted)
        if totals.tax.figures:
            if subtotal == total or total - subtotal in self._adjustments:
                return _with_tax_included(odds, totals, fits_a_rate)
        elif any(self._rounding.is_close(total, subtotal * (1 + rate)) for rate in self._rates):
            return _Scored(odds * UNTAXED, totals)
        return _unexplained(odds * CONTRADICTS, totals)

    def _fits_a_rate(self, tax: Decimal, net: Decimal) -> bool:
        return any(self._rounding.is_close(tax, net * rate, roundings=2) for rate in self._rates)

    def _are_at_their_rates(self, tax: Option, net: Decimal) -> bool:
        """Whether several taxes, each at a rate in its own row, come from bases that add up to the net."""
        if len(tax.figures) < 2:
            return False
        for bases in product(*map(self._bases_of, tax.figures)):
            if abs(sum(base.value for base in bases) - net) <= sum(base.tolerance for base in bases):
                return True
        return False


def _bases_of(grid: Grid, tax: Figure) -> set[_Base]:
    """A rate may lack its sign in a table of taxes, and then the row must show the base or the gross too."""
    unit = grid.rounding.unit
    others = [figure for figure in grid.figures_in(tax.cell.row) if figure is not tax]
    printed = {value for figure in others for value in (figure.value, figure.value - tax.value)}
    bases = set()
    for figure in others:
        if not 1 < figure.value <= HIGHEST_RATE:
            continue
        rate = figure.value / 100
        shown = {_Base(value, unit) for value in printed if grid.rounding.is_close(value * rate, tax.value)}
        if figure.is_percent and not shown:
            shown = {_Base(tax.value / rate, unit / rate / 2)}
        bases |= shown
    return bases


def _called_subtotal(candidates: Candidates, value: Decimal) -> Figure | None:
    """The last figure with this value that is."""
    same = (figure for figure in reversed(candidates.amounts) if figure.value == value)
    return next((figure for figure in same if _is_called_subtotal(candidates, figure)), None)


def _is_called_subtotal(candidates: Candidates, figure: Figure) -> bool:
    """Unlike "Net à payer", or a line under the heading "Net"."""
    if not looks_like_money(figure) or candidates.grid.factors(figure):
        return False
    cues = candidates.sheet.cues(candidates.label_of(figure))
    return bool(cues & {"sub", "net"}) and not cues & {"due", "price"}


def _with_tax_included(odds: float, totals: Totals, fits_a_rate: bool) -> _Scored:
    """Prices that include the tax, so that no net is printed."""
    if fits_a_rate:
        odds *= FITS_A_RATE
    elif len(totals.tax.figures) > 1:
        odds *= CONTRADICTS
    return _Scored(odds, totals._replace(is_net_implied=True))


def _unexplained(odds: float, totals: Totals) -> _Scored:
    """Nothing but arithmetic could speak for a sum of several taxes."""
    return _Scored(0 if len(totals.tax.figures) > 1 else odds, totals)
