"""Which figures are the amounts of lines: the ranker says which rows have one, and their sum settles the doubtful."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import combinations
from math import log, prod
from typing import NamedTuple

from pagemill.pipeline.doctypes.invoice.adjustments import Adjustments
from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.figures import Figure

MOST_CONSIDERED = 14  # the cheapest changes that are tried together
MOST_TOGETHER = 4
ADDS_UP = 7.0  # in log odds: what lines that come to a printed sum are worth
ROUNDED = 1.5  # and what they lose if they miss it by a cent or two
ADJUSTED = 1.0  # or for each discount or charge by way of which they reach it
SURE_LINE = 5  # odds


class Targets(NamedTuple):
    """What the totals say of the lines."""

    sums: Collection[Decimal]  # that the lines could come to
    adjusted_sums: Mapping[Decimal, Adjustments]  # from which these, if they are no lines themselves, lead to the net
    total_rows: Collection[int]


class _Reading(NamedTuple):
    """Of one row: which figure is its line's amount, if it is a line."""

    log_odds: float
    figure: Figure | None

    @property
    def amount(self) -> Decimal:
        return self.figure.signed if self.figure else Decimal(0)


class _Change(NamedTuple):
    """To read some rows otherwise than the ranker would."""

    cost: float
    figures: dict[int, Figure | None]  # by row
    difference: Decimal  # to the sum of the lines


def line_amounts(candidates: Candidates, targets: Targets) -> list[Figure]:
    readings = _readings_by_row(candidates, targets.total_rows)
    likeliest = {row: own[0].figure for row, own in readings.items()}
    likeliest_sum = sum((own[0].amount for own in readings.values()), Decimal(0))
    changes = [] if likeliest_sum in targets.sums else _cheapest_changes(readings)

    chosen = likeliest
    least_cost = ADDS_UP
    for change in _combined(changes):
        figures = likeliest | change.figures
        misfit = _misfit(candidates, targets, figures, abs(likeliest_sum + change.difference))
        if misfit is not None and change.cost + misfit < least_cost:
            chosen = figures
            least_cost = change.cost + misfit
    return [figure for figure in chosen.values() if figure]


def chance_of_lines(candidates: Candidates, amounts: list[Figure]) -> float:
    """By the ranker alone: that the rows of these amounts are lines, and that no other row is."""
    row_odds: dict[int, float] = defaultdict(float)
    for odds, figure in candidates.scored_amounts("line_total"):
        row_odds[figure.cell.row] += odds
    line_rows = {amount.cell.row for amount in amounts}
    return prod((odds if row in line_rows else 1) / (1 + odds) for row, odds in row_odds.items())


def _readings_by_row(candidates: Candidates, total_rows: Collection[int]) -> dict[int, list[_Reading]]:
    """The likeliest first."""
    no_line = _Reading(0.0, None)
    readings: dict[int, list[_Reading]] = {}
    for odds, figure in candidates.scored_amounts("line_total"):
        row = figure.cell.row
        if _is_an_adjustment_after_the_lines(candidates, row):
            continue
        is_zero_among_totals = not figure.value and row > min(total_rows, default=row)
        log_odds = log(odds)
        if (row in total_rows or is_zero_among_totals) and odds < SURE_LINE:
            log_odds -= ADDS_UP
        readings.setdefault(row, [no_line]).append(_Reading(log_odds, figure))
    for own in readings.values():
        own.sort(key=lambda reading: -reading.log_odds)
    return readings


def _is_an_adjustment_after_the_lines(candidates: Candidates, row: int) -> bool:
    """A discount or a charge that a subtotal, or a new table's header, parts from the last quantity and price."""
    grid = candidates.grid
    if not grid.products:
        return False
    last_line = grid.products[-1].cell.row
    if row <= last_line:
        return False
    is_parted = grid.closings_between(last_line, row) > 0 or grid.header_over(row) != grid.header_over(last_line)
    return is_parted and bool(candidates.sheet.row_cues(row) & {"discount", "shipping", "charge"})


def _cheapest_changes(readings: dict[int, list[_Reading]]) -> list[_Change]:
    changes = []
    other_column = {}
    for row, (likeliest, *others) in readings.items():
        changes += [_change_to({row: reading}, readings) for reading in others[:2]]
        runner_up = next((reading for reading in others if reading.figure), None)
        if likeliest.figure and runner_up:
            other_column[row] = runner_up
    if other_column:  # the ranker errs alike on rows that look alike, so a whole column counts as one change
        changes.append(_change_to(other_column, readings))
    changes.sort(key=lambda change: change.cost)
    return [change for change in changes[:MOST_CONSIDERED] if change.cost < ADDS_UP]


def _change_to(new: dict[int, _Reading], readings: dict[int, list[_Reading]]) -> _Change:
    """It costs the log odds that each of its rows loses, on average."""
    loss = sum(readings[row][0].log_odds - reading.log_odds for row, reading in new.items())
    difference = sum((reading.amount - readings[row][0].amount for row, reading in new.items()), Decimal(0))
    return _Change(loss / len(new), {row: reading.figure for row, reading in new.items()}, difference)


def _combined(changes: Sequence[_Change]) -> Iterator[_Change]:
    """No change, each alone, and each few that bear on different rows and cost less than adding up is worth."""
    for count in range(MOST_TOGETHER + 1):
        for together in combinations(changes, count):
            cost = sum(change.cost for change in together)
            if cost >= ADDS_UP:
                continue
            figures = {row: figure for change in together for row, figure in change.figures.items()}
            if len(figures) == sum(len(change.figures) for change in together):
                yield _Change(cost, figures, sum((change.difference for change in together), Decimal(0)))


def _misfit(
    candidates: Candidates, targets: Targets, figures: dict[int, Figure | None], line_sum: Decimal
) -> float | None:
    """What it costs to lead from the lines' sum to the totals. None if nothing does."""
    if not line_sum:
        return None
    if line_sum in targets.sums:
        return 0
    if any(candidates.rounding.is_close(line_sum, target, roundings=2) for target in targets.sums):
        return ROUNDED
    if adjustments := targets.adjusted_sums.get(line_sum):
        rows = {row for row, figure in figures.items() if figure}
        has_all_products = all(figure.cell.row in rows for figure in candidates.grid.products)
        if has_all_products and rows.isdisjoint(adjustment.figure.cell.row for adjustment in adjustments):
            return ADJUSTED * len(adjustments)
    return None
