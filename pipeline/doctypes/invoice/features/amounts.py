"""Features of an invoice's figures as totals."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations, permutations, product

from pagemill.pipeline.doctypes.forms.labels import Labels
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.features.common import context_features
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.invoice.grid import Grid, looks_like_money
from pagemill.pipeline.doctypes.invoice.rounding import Rounding
from pagemill.pipeline.extraction.steps import step

SUMMING_CUES = frozenset("total sub net gross tax due balance paid discount shipping withheld carried".split())
MOST_COMPARED = 60  # of the largest amounts, whose sums are tried
HIGHEST_PRINTED_RATE = 40  # percent
HIGHEST_PLAUSIBLE_RATE = Decimal("0.28")
SHARE_STEPS = (0.03, 0.22, 0.6, 0.99)  # of the largest amount


def total_features(sheet: Sheet, labels: Labels, grid: Grid, amounts: Sequence[Figure]) -> list[list[str]]:
    """Each of `amounts` is described among all the grid's."""
    roles = _arithmetic_roles(grid.figures, grid.rounding)
    partial_totals = _partial_totals(roles)
    priced = list(filter(looks_like_money, grid.figures))
    counts = Counter(figure.value for figure in priced)
    values = sorted(counts)
    largest = max(values, default=0)
    rows = sorted({figure.cell.row for figure in priced})

    described = []
    for figure in amounts:
        row = figure.cell.row
        in_row = grid.amounts_in(row)
        share = float(figure.value / largest) if largest else 0
        features = context_features(sheet, labels, figure.mention)
        features += appearance_features(figure, grid)
        features += [f"role {role}" for role in roles.get(figure.value, ["none"])]
        features += [
            f"column sum {figure.value in grid.column_sums}",
            f"summed {figure in grid.summed} sum {figure in grid.sums} {min(len(in_row), 3)}",
            f"part of a larger {figure.value in partial_totals}",
            f"larger {step(len(values) - bisect_left(values, figure.value))}",
            f"share {bisect_left(SHARE_STEPS, share)}",
            f"repeats {step(counts[figure.value])}",
            f"rows after {step(len(rows) - bisect_left(rows, row))}",
            f"in row {min(len(in_row), 4)} last {figure is in_row[-1]}",
            f"percent in row {len(in_row) < len(grid.figures_in(row))}",
            f"product {grid.factors(figure) is not None}",
        ]
        if row > 0:
            features += [f"previous {cue}" for cue in sheet.row_cues(row - 1) & SUMMING_CUES]
        if row + 1 < len(sheet.rows):
            features += [f"next {cue}" for cue in sheet.row_cues(row + 1) & SUMMING_CUES]
        described.append(features)
    return described


def appearance_features(figure: Figure, grid: Grid) -> list[str]:
    decimals = 2 if figure.has_cents else min(figure.decimals, 3)
    return [
        f"decimals {decimals} {grid.has_cents}",
        f"currency {figure.has_currency}",
        f"money {looks_like_money(figure)}",
        f"zero {not figure.value}",
        f"negative {figure.is_negative}",
    ]


def _arithmetic_roles(figures: Sequence[Figure], rounding: Rounding) -> dict[Decimal, set[str]]:
    """What each value could be, by sums alone."""
    rates = {figure.value / 100 for figure in figures if figure.is_percent and 0 < figure.value < HIGHEST_PRINTED_RATE}
    values = {figure.value for figure in figures if looks_like_money(figure) and figure.value}
    largest = sorted(values)[-MOST_COMPARED:]
    rated = set(_rated_pairs(largest, rates, rounding))
    roles = defaultdict(set)
    for small, large in rated:
        roles[small].add("share")
        roles[large].add("base")
    for small, large in combinations(largest, 2):
        if small + large not in values:
            continue
        if (small, large) in rated:
            kind = "rated"
        elif small <= large * HIGHEST_PLAUSIBLE_RATE:
            kind = "plausible"
        else:
            kind = "any"
        roles[small].add(f"small {kind}")
        roles[large].add(f"large {kind}")
        roles[small + large].add(f"sum {kind}")
    return roles


def _rated_pairs(values: list[Decimal], rates: set[Decimal], rounding: Rounding) -> Iterator[tuple[Decimal, Decimal]]:
    """Each two of these sorted values of which the smaller is the larger at one of the rates."""
    for (index, large), rate in product(enumerate(values), rates):
        first = bisect_left(values, large * rate - rounding.unit, hi=index)
        stop = bisect_right(values, large * rate + rounding.unit, hi=index)
        for small in values[first:stop]:
            yield small, large


def _partial_totals(roles: dict[Decimal, set[str]]) -> set[Decimal]:
    """Sums of net and tax of which two come to a third, as the totals at two tax rates do."""
    sums = {value for value, own in roles.items() if own & {"sum rated", "sum plausible"}}
    return {one for one, other in permutations(sums, 2) if one + other in sums}
