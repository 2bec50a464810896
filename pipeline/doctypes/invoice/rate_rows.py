"""Tables with a net, a tax and a gross for each rate. One row of them adds up just as the invoice's totals do."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from pagemill.pipeline.doctypes.invoice.figures import MOST_IN_A_ROW, Figure
from pagemill.pipeline.doctypes.invoice.grid import Grid

HIGHEST_RATE = 28  # percent
MOST_RATES = 4
WIDEST_STEP = 2  # rows from one rate to the next, since a label may wrap


class _RateRow(NamedTuple):
    tax: Figure
    net: Figure
    gross: Figure


def sums_over_rates(grid: Grid) -> dict[Figure, Figure]:
    """For each net, tax and gross of such a table, the sum of its column, where that is printed."""
    amounts = {figure.value: figure for figure in grid.figures if not figure.is_percent}
    sums = {}
    for table in _tables(grid):
        if not 1 < len(table) <= MOST_RATES:
            continue
        for column in zip(*table, strict=True):
            whole = abs(sum((part.signed for part in column), Decimal(0)))
            if whole in amounts and all(part.value < whole for part in column):
                sums.update(dict.fromkeys(column, amounts[whole]))
    return sums


def _tables(grid: Grid) -> Iterator[list[_RateRow]]:
    table: list[_RateRow] = []
    for row in dict.fromkeys(figure.cell.row for figure in grid.figures):
        rate_row = _rate_row(grid, grid.figures_in(row))
        if rate_row is None:
            continue
        if table and row - table[-1].gross.cell.row > WIDEST_STEP:
            yield table
            table = []
        table.append(rate_row)
    yield table


def _rate_row(grid: Grid, row: Sequence[Figure]) -> _RateRow | None:
    if len(row) > MOST_IN_A_ROW:
        return None
    amounts = sorted((one for one in row if one.value and not one.is_percent), key=lambda one: one.value)
    for tax, net, gross in combinations(amounts, 3):
        if tax.value + net.value == gross.value:
            rates = (one.value / 100 for one in row if one not in (tax, net, gross) and _may_be_rate(one))
            if any(grid.rounding.is_close(net.value * rate, tax.value) for rate in rates):
                return _RateRow(tax, net, gross)
    return None


def _may_be_rate(figure: Figure) -> bool:
    """Without its sign, a rate is told from an amount by being round."""
    return figure.is_percent or (figure.value <= HIGHEST_RATE and figure.value == round(figure.value, 1))
