"""Line items: the ranker says which rows have one, and their sum settles the doubtful rows."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from itertools import combinations
from math import log, prod
from typing import NamedTuple

from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.features import has_letters
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.invoice.sheet import Cell
from pagemill.pipeline.doctypes.invoice.totals import Shift

DOUBTS = 14  # the cheapest changes that are tried together
MOST_CHANGES = 4
ADDS_UP = 7.0  # in log odds: what lines that come to a printed sum are worth
ROUNDED = 1.5  # and what they lose if they miss it by a cent or two
SHIFTED = 1.0  # or if they reach it only by way of discounts and charges
SURE_LINE = 5  # odds
LONGEST_DESCRIPTION = 6  # rows


class Line(NamedTuple):
    amount: Figure
    quantity: Figure | None
    price: Figure | None
    description: list[Cell]


class _Change(NamedTuple):
    """To read some rows otherwise."""

    cost: float
    rows: dict[int, Figure | None]
    shift: Decimal


def line_amounts(
    found: Candidates, sums: Collection[Decimal], shifted: Mapping[Decimal, Shift], closing: Collection[int]
) -> list[Figure]:
    """`sums` are what the lines could come to, and `closing` the rows of the totals.

    `shifted` are the sums from which discounts and charges, if they are no lines themselves, lead to the net.
    """
    rows: dict[int, list[tuple[float, Figure | None]]] = defaultdict(lambda: [(0.0, None)])
    products = {figure.cell.row for figure in found.grid.products}
    for odds, figure in zip(found.odds("line_total"), found.amounts, strict=True):
        row = figure.cell.row
        if _is_a_shift_after_the_lines(found, figure):
            continue
        is_a_total = row in closing or (not figure.value and row > min(closing, default=row))
        rows[row].append((log(odds) - ADDS_UP * (is_a_total and odds < SURE_LINE), figure))
    for options in rows.values():
        options.sort(key=lambda option: -option[0])
    chosen = {row: options[0][1] for row, options in rows.items()}
    changes = sorted(_changes(rows), key=lambda change: change.cost)[:DOUBTS]
    whole = sum((figure.signed for figure in chosen.values() if figure), Decimal(0))
    cheap = [change for change in changes if change.cost < ADDS_UP] if whole not in sums else []
    trials = (some for count in range(MOST_CHANGES + 1) for some in combinations(cheap, count))
    fits: list[tuple[float, tuple[_Change, ...]]] = [(ADDS_UP, ())]
    for some in trials:
        total = abs(whole + sum(change.shift for change in some))
        changed = {row: figure for change in some for row, figure in change.rows.items()}
        if not total or len(changed) < sum(len(change.rows) for change in some):
            continue
        cost = sum(change.cost for change in some)
        if any(found.rounding.is_close(total, wanted, 2) for wanted in sums):
            fits.append((cost + ROUNDED * (total not in sums), some))
        elif shift := shifted.get(total):
            lines = {row for row, figure in (chosen | changed).items() if figure}
            if products <= lines and lines.isdisjoint(figure.cell.row for _, figure, _ in shift):
                fits.append((cost + SHIFTED * len(shift), some))
    chosen |= {row: figure for change in min(fits, key=lambda fit: fit[0])[1] for row, figure in change.rows.items()}
    return [figure for figure in chosen.values() if figure]


def _is_a_shift_after_the_lines(found: Candidates, figure: Figure) -> bool:
    """A discount or a charge that a subtotal, or a new table's header, parts from the last quantity and price."""
    grid, row = found.grid, figure.cell.row
    if not grid.products or row <= (last := grid.products[-1].cell.row):
        return False
    is_parted = grid.closings_between(last, row) > 0 or grid.header_over(row) != grid.header_over(last)
    return is_parted and bool(found.sheet.cues(found.sheet.row_words(row)) & {"discount", "shipping", "charge"})


def _changes(rows: dict[int, list[tuple[float, Figure | None]]]) -> Iterator[_Change]:
    def change(picks: dict[int, tuple[float, Figure | None]], share: float = 1) -> _Change:
        cost = sum(rows[row][0][0] - score for row, (score, _) in picks.items()) * share
        shift = sum((_signed(new) - _signed(rows[row][0][1]) for row, (_, new) in picks.items()), Decimal(0))
        return _Change(cost, {row: figure for row, (_, figure) in picks.items()}, shift)

    for row, options in rows.items():
        yield from (change({row: option}) for option in options[1:3])
    # The ranker errs alike on rows that look alike, so a whole column counts as one change.
    lines = {row: [option for option in options[1:] if option[1]] for row, options in rows.items() if options[0][1]}
    if runners_up := {row: options[0] for row, options in lines.items() if options}:
        yield change(runners_up, 1 / len(runners_up))


def _signed(figure: Figure | None) -> Decimal:
    return figure.signed if figure else Decimal(0)


def lines_of(found: Candidates, amounts: list[Figure]) -> list[Line]:
    stops = [*(amount.cell.row for amount in amounts[1:]), len(found.sheet.rows)]
    return [
        Line(amount, *_quantity_and_price(found, amount), _description(found, amount, stop))
        for amount, stop in zip(amounts, stops, strict=False)
    ]


def _quantity_and_price(found: Candidates, amount: Figure) -> tuple[Figure | None, Figure | None]:
    grid, sheet = found.grid, found.sheet
    if factors := grid.factors(amount):
        return factors
    others = [
        (figure, sheet.cues(grid.heading(figure.mention)))
        for figure in grid.figures_in(amount.cell.row)
        if figure is not amount and not figure.is_percent and len(figure.cell.words) < 6
    ]
    quantity = next((figure for figure, cues in others if "quantity" in cues and "price" not in cues), None)
    prices = (figure for figure, cues in others if "price" in cues and not cues & {"tax", "total", "discount"})
    return quantity, next(prices, None)


def adjustment_of(found: Candidates, line: Line) -> Decimal | None:
    """What a discount, a tax or a price for 100 in the same row adds to quantity times price."""
    amount, quantity, price, _ = line
    is_product = found.rounding.is_product
    if not (quantity and price) or is_product(quantity.value, price.value, amount.value):
        return None
    rows = range(amount.cell.row, amount.cell.row + 3)
    others = [figure.value for row in rows for figure in found.grid.figures_in(row) if figure not in line[:3]]
    rates = {*others, *(figure.value for figure in found.grid.figures if figure.is_percent)}
    prices = [price.value * (1 + sign * rate / 100) for rate in rates for sign in (1, -1)]
    prices += [price.value / (1 + rate / 100) for rate in rates] + [price.value / 100, price.value / 1000]
    for other in filter(None, others):
        prices += [price.value * other, price.value / other, price.value - other, price.value + other]
        prices += [price.value + sign * other / (quantity.value or 1) for sign in (1, -1)]
    is_explained = not amount.value or any(is_product(quantity.value, each, amount.value) for each in prices)
    return amount.value - quantity.value * price.value if is_explained else None


def _description(found: Candidates, amount: Figure, stop: int) -> list[Cell]:
    """The row's longest text, or else that of the row before, and the lines that it wraps onto."""
    sheet, row = found.sheet, amount.cell.row

    def longest(index: int) -> Cell | None:
        texts = [cell for cell in sheet.rows[index] if has_letters(sheet, cell.words, found.currency.signs)]
        return max(texts, key=lambda cell: sum(map(str.isalpha, cell.text)), default=None)

    cell = longest(row)
    if (cell is None or len(cell.text) < 4) and row and row - 1 not in found.grid.headers:
        cell = longest(row - 1) or cell
    cells = [cell] if cell else []
    while cells and len(cells) < LONGEST_DESCRIPTION and (under := sheet.below(cells[-1])):
        is_wrapped = abs(under.left - cells[0].left) < under.size and under.top - cells[-1].bottom < 0.8 * under.size
        if (
            not is_wrapped
            or under.row >= stop
            or any(figure.cell is not under for figure in found.grid.figures_in(under.row) if under.row != row)
        ):
            break
        cells.append(under)
    return cells


def chance_of_lines(found: Candidates, amounts: list[Figure]) -> float:
    """By the ranker alone: that the rows of these amounts are lines, and that no other row is."""
    row_odds: dict[int, float] = defaultdict(float)
    for odds, figure in zip(found.odds("line_total"), found.amounts, strict=True):
        row_odds[figure.cell.row] += odds
    taken = {amount.cell.row for amount in amounts}
    return prod((odds if row in taken else 1) / (1 + odds) for row, odds in row_odds.items())
