"""Which figures are the amounts of lines: the ranker says which rows have one, and their sum settles the doubtful."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache, partial
from itertools import combinations
from math import exp, log, prod
from operator import itemgetter
from typing import NamedTuple

from pagemill.pipeline.doctypes.invoice.adjustments import Adjustments
from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.figures import Figure

MOST_CONSIDERED = 14  # the cheapest changes that are tried together
MOST_TOGETHER = 4
ADDS_UP = 7.0  # in log odds: what lines that come to a printed sum are worth
ROUNDED = 1.5  # and what they lose if they miss it by a cent or two
ADJUSTED = 1.0  # or for each discount or charge by way of which they reach it
AMONG_LINES = 3.0  # and more if a line follows one of those
SUMMARY = 3.0  # or for being one bare amount, which any repeat of the sum would be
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


class LineAmounts(NamedTuple):
    figures: list[Figure]
    chance: float  # that just their rows are lines
    adds_up: bool


def line_amounts(candidates: Candidates, targets: Targets) -> LineAmounts:
    readings = _readings_by_row(candidates, targets.total_rows)
    likeliest = {row: own[0].figure for row, own in readings.items()}
    likeliest_sum = sum((own[0].amount for own in readings.values()), Decimal(0))

    # The odds of each way to read the rows that adds up, against the ranker's own choice.
    fitting: list[tuple[float, list[Figure]]] = []
    for change in _combined(_cheapest_changes(readings)):
        figures = likeliest | change.figures
        misfit = _misfit(candidates, targets, figures, abs(likeliest_sum + change.difference))
        if misfit is not None:
            lines = list(filter(None, figures.values()))
            is_a_summary = len(lines) == 1 and not candidates.grid.factors(lines[0])
            fitting.append((exp(ADDS_UP - misfit - change.cost - (SUMMARY if is_a_summary else 0)), lines))
    odds, chosen = max(fitting, key=itemgetter(0), default=(0, []))
    adds_up = odds > 1
    if not adds_up:
        odds, chosen = 1, list(filter(None, likeliest.values()))

    of_any_reading = prod(sum(exp(one.log_odds - own[0].log_odds) for one in own) for own in readings.values())
    of_same_rows = sum(other_odds for other_odds, other in fitting if _rows_of(other) == _rows_of(chosen))
    all_odds = of_any_reading + sum(other_odds for other_odds, _ in fitting)
    return LineAmounts(chosen, max(odds, of_same_rows) / all_odds, adds_up)


def _rows_of(figures: list[Figure]) -> list[int]:
    return [figure.cell.row for figure in figures]


def _readings_by_row(candidates: Candidates, total_rows: Collection[int]) -> dict[int, list[_Reading]]:
    """The likeliest first."""
    no_line = _Reading(0.0, None)
    readings: dict[int, list[_Reading]] = {}
    is_adjustment = cache(partial(_is_an_adjustment_after_the_lines, candidates))
    for odds, figure in zip(candidates.odds("line_total"), candidates.amounts, strict=True):
        row = figure.cell.row
        if is_adjustment(row):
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
    is_taken_off = any(figure.is_negative for figure in grid.amounts_in(row)) and not grid.products[-1].is_negative
    return is_parted and (is_taken_off or bool(candidates.sheet.row_cues(row) & {"discount", "shipping", "charge"}))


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
            last_line = max(figure.cell.row for figure in figures.values() if figure)
            is_among_lines = any(adjustment.figure.cell.row < last_line for adjustment in adjustments)
            return ADJUSTED * len(adjustments) + (AMONG_LINES if is_among_lines else 0)
    return None
