"""What may be left to pay where no label calls anything a payment: only the subtraction shows it."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations

from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.invoice.totals import Totals

NEAREST = 8  # amounts after the total
MOST_PAYMENTS = 3
_EXPLAINING_CUES = frozenset({"tax", "net", "sub", "discount", "shipping"})


def remainder_of(candidates: Candidates, totals: Totals) -> Figure | None:
    """An amount after the total that is the total less some others there: one called a balance, or else the last."""
    amounts = list(_unexplained_amounts(candidates, totals))[:NEAREST]
    balances = [figure for figure in amounts if is_called_balance(candidates, figure)]
    unnamed = [figure for figure in reversed(amounts) if figure.value]  # any zero is the total less itself
    for rest in (*balances, *unnamed):
        if totals.total.value - rest.value in _sums_of([other for other in amounts if other is not rest]):
            return rest
    return None


def is_called_balance(candidates: Candidates, figure: Figure) -> bool:
    return "balance" in candidates.sheet.cues(candidates.label_of(figure))


def _sums_of(amounts: list[Figure]) -> set[Decimal]:
    values = [figure.value for figure in amounts if figure.value]
    counts = range(1, MOST_PAYMENTS + 1)
    return {sum(together, Decimal(0)) for count in counts for together in combinations(values, count)}


def _unexplained_amounts(candidates: Candidates, totals: Totals) -> Iterator[Figure]:
    """Those after the total, on its page, but for lines, taxes, and offers of a discount."""
    if not totals.total.figures:
        return
    sheet, grid = candidates.sheet, candidates.grid
    total = totals.total.figures[0]
    parts = {totals.net, totals.tax.value} - {0, total.value}
    rates = [figure for figure in grid.figures if figure.is_percent]
    explained_rows = {figure.cell.row for figure in (*grid.products, *rates, *candidates.sums_over_rates)}
    for figure in candidates.amounts:
        row = figure.cell.row
        if row <= total.cell.row or figure.cell.page is not total.cell.page or row in explained_rows:
            continue
        if not (figure.has_cents or figure.has_currency) or figure.value in parts or figure in candidates.converted:
            continue
        is_explained = sheet.cues(candidates.label_of(figure)) & _EXPLAINING_CUES
        if not (is_explained or sheet.worded("early_payment", sheet.row_words(row))):
            yield figure
