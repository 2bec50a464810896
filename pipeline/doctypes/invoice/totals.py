"""Subtotal, tax and total, chosen together: the rankers weigh each, and a triple that adds up weighs far more."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import chain, combinations, product
from math import prod
from typing import NamedTuple

from pagemill.pipeline.doctypes.invoice.adjustments import Adjustments
from pagemill.pipeline.doctypes.invoice.balances import Account
from pagemill.pipeline.doctypes.invoice.candidates import Candidates, ScoredFigure
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.invoice.grid import looks_like_money
from pagemill.pipeline.doctypes.invoice.rate_rows import HIGHEST_RATE

OPTIONS = 6  # values of each field that are tried together
MOST_BASES = 3  # in one row
MOST_TAXES = 4  # that are added up to one
LIKELIEST_SUMS_OF_TAXES = 3

# Factors on a triple's odds, beside one that says nothing.
ADDS_UP = 40
ADDS_UP_AT_A_RATE = 80
ADDS_UP_ADJUSTED = 12
FITS_A_RATE = 8
UNTAXED = 3
CONTRADICTS = 0.3
TAX_EXCEEDS_NET = 0.05
UNNAMED_TAX = 0.03
ONLY_A_BALANCE = 0.01
ONLY_ONE_RATE = 0.01


class Option:
    """What a field could be: one printed figure, several that are added up, or none."""

    def __init__(self, odds: float, figures: tuple[Figure, ...] = ()) -> None:
        self.odds = odds
        self.figures = figures
        self.value = sum((figure.value for figure in figures), Decimal(0))

    @property
    def printed_value(self) -> Decimal | None:
        return self.value if self.figures else None


NOT_PRINTED = Option(1)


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


def options_for(candidates: Candidates, name: str) -> list[Option]:
    """The likeliest values, each by its likeliest figure, and last that there is none."""
    by_value = defaultdict(list)
    for scored in _with_rates_summed(candidates, name):
        by_value[scored.figure.value].append(scored)
    options = []
    for same in by_value.values():
        best = max(same, key=lambda scored: scored.odds)
        options.append(Option(sum(scored.odds for scored in same), (best.figure,)))
    options.sort(key=lambda option: -option.odds)
    return [*options[:OPTIONS], NOT_PRINTED]


def _with_rates_summed(candidates: Candidates, name: str) -> Iterator[ScoredFigure]:
    """What holds for one rate alone is not the invoice's, but vouches for the sum over all rates."""
    for odds, figure in candidates.scored_amounts(name):
        if whole := candidates.sums_over_rates.get(figure):
            yield ScoredFigure(odds, whole)
            yield ScoredFigure(odds * ONLY_ONE_RATE, figure)
        else:
            yield ScoredFigure(odds, figure)


def totals_of(
    candidates: Candidates, account: Account, adjustments: dict[Decimal, Adjustments]
) -> tuple[Totals, dict[str, float]]:
    """The likeliest triple, and the chance of each of its three values."""
    subtotals = options_for(candidates, "subtotal")
    totals = _total_options(candidates, account)
    taxes = _tax_options(candidates, totals)
    scorer = _Scorer(candidates, taxes, adjustments)
    triples = [scorer.score(Totals(*triple)) for triple in product(subtotals, taxes, [*totals, NOT_PRINTED])]

    pools: dict[_Values, list[_Scored]] = defaultdict(list)
    for scored in triples:
        triple = scored.totals
        pools[_Values(triple.net, triple.tax.printed_value, triple.total.printed_value)].append(scored)
    best = max(pools, key=lambda values: _sum_of_odds(pools[values]))

    all_odds = _sum_of_odds(triples)
    chances = {}
    for name in _Values._fields:
        agreeing = (pool for values, pool in pools.items() if getattr(values, name) == getattr(best, name))
        chances[name] = _sum_of_odds(chain.from_iterable(agreeing)) / all_odds
    return max(pools[best], key=_printed_first).totals, chances


def _printed_first(scored: _Scored) -> tuple[bool, bool, float]:
    """Of the ways to the same values, one that quotes them is better than one that works them out."""
    return not scored.totals.is_net_implied, len(scored.totals.tax.figures) < 2, scored.odds


def _sum_of_odds(triples: Iterable[_Scored]) -> float:
    return sum(scored.odds for scored in triples)


def _printed_options(candidates: Candidates, name: str) -> list[Option]:
    return [option for option in options_for(candidates, name) if option.figures]


def _total_options(candidates: Candidates, account: Account) -> list[Option]:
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


def _tax_options(candidates: Candidates, totals: Sequence[Option]) -> list[Option]:
    """Several taxes are worth trying as one only where they are likely, or lead from a printed figure to a total."""
    sums = sorted(_sums_of_taxes(candidates), key=lambda option: -option.odds)
    likely, unlikely = sums[:LIKELIEST_SUMS_OF_TAXES], sums[LIKELIEST_SUMS_OF_TAXES:]
    printed = {figure.value for figure in candidates.amounts}
    leading_to_a_total = []
    for tax in unlikely:
        nets = printed | _sums_of_bases(candidates, tax)
        if any(total.value - tax.value in nets for total in totals):
            leading_to_a_total.append(tax)
    return [*_printed_options(candidates, "tax"), *likely, *leading_to_a_total, NOT_PRINTED]


def _sums_of_bases(candidates: Candidates, tax: Option) -> set[Decimal]:
    """What larger figures, one from the row of each tax, can come to."""
    rows = (candidates.grid.amounts_in(part.cell.row) for part in tax.figures)
    bases = [{one.value for one in row if one.value > part.value} for row, part in zip(rows, tax.figures, strict=True)]
    return {sum(chosen, Decimal(0)) for chosen in product(*(sorted(own)[:MOST_BASES] for own in bases))}


def _sums_of_taxes(candidates: Candidates) -> Iterator[Option]:
    parts = [scored for scored in candidates.likeliest_amounts("tax") if scored.figure.value][:OPTIONS]
    named = {part.figure for part in parts if _is_one_of_the_taxes(candidates, part.figure)}
    for count in range(2, MOST_TAXES + 1):
        for together in combinations(parts, count):
            figures = tuple(part.figure for part in together)
            # The ranker need favour only one of several rows that are each labelled as a tax.
            is_listed = named.issuperset(figures) and len({figure.cell.row for figure in figures}) == count
            odds = together[0].odds if is_listed else prod(part.odds for part in together) ** (1 / count)
            yield Option(odds / count**2, figures)


def is_labelled_as_tax(candidates: Candidates, figure: Figure) -> bool:
    labels = candidates.labels.beside(figure.mention), candidates.labels.over(figure.mention)
    return any("tax" in candidates.sheet.cues(label.words) for label in labels)


def _is_one_of_the_taxes(candidates: Candidates, figure: Figure) -> bool:
    cues = candidates.sheet.cues(candidates.labels.nearest(figure.mention))
    is_a_line = any(other.cell.row == figure.cell.row for other in candidates.grid.products)
    return "tax" in cues and "net" not in cues and figure.has_cents and not is_a_line


class _Scorer:
    """Weighs a triple by how well its arithmetic works, and notes what that arithmetic needed."""

    def __init__(
        self, candidates: Candidates, taxes: Sequence[Option], adjustments: dict[Decimal, Adjustments]
    ) -> None:
        self._adjustments = adjustments
        self._rounding = candidates.rounding
        self._rates = {figure.value / 100 for figure in candidates.grid.figures if figure.is_percent and figure.value}
        self._grid = candidates.grid
        self._fits_its_rates = cache(self._are_at_their_rates)  # each subtotal asks again
        self._best_subtotal_odds = max([1, *candidates.odds("subtotal")])
        self._called_subtotal = {one.value: one for one in candidates.amounts if _is_called_subtotal(candidates, one)}
        self._named_taxes = {
            figure
            for figure in {figure for option in taxes for figure in option.figures}
            if is_labelled_as_tax(candidates, figure) or "tax" in candidates.sheet.cues(figure.cell.words)
        }

    def score(self, totals: Totals) -> _Scored:
        scored = self._score(totals)
        return scored if totals.tax.figures else _Scored(scored.odds, self._without_tax(scored.totals))

    def _without_tax(self, totals: Totals) -> Totals:
        """Where no tax is printed, the total is the subtotal too only if a label says so."""
        if totals.is_net_implied or totals.net not in (None, totals.total.value):
            return totals
        subtotal = self._called_subtotal.get(totals.total.value)
        return totals._replace(subtotal=Option(1, (subtotal,)) if subtotal else NOT_PRINTED)

    def _score(self, totals: Totals) -> _Scored:
        tax, total = totals.tax, totals.total
        odds = totals.subtotal.odds * tax.odds * total.odds
        net = total.value - tax.value
        if not total.figures:
            return _unexplained(odds * CONTRADICTS, totals)
        if tax.value and tax.value >= net:
            return _unexplained(odds * CONTRADICTS * TAX_EXCEEDS_NET, totals)

        fits_its_rates = self._fits_its_rates(tax, net)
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

    def _bases_of(self, tax: Figure) -> set[_Base]:
        """A rate may lack its sign in a table of taxes, and then the row must show the base or the gross too."""
        unit = self._rounding.unit
        others = [figure for figure in self._grid.figures_in(tax.cell.row) if figure is not tax]
        printed = {value for figure in others for value in (figure.value, figure.value - tax.value)}
        bases = set()
        for figure in others:
            if not 1 < figure.value <= HIGHEST_RATE:
                continue
            rate = figure.value / 100
            shown = {_Base(value, unit) for value in printed if self._rounding.is_close(value * rate, tax.value)}
            if figure.is_percent and not shown:
                shown = {_Base(tax.value / rate, unit / rate / 2)}
            bases |= shown
        return bases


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
