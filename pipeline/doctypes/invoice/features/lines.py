"""Features of an invoice's figures as the amounts of its lines."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby

from pagemill.pipeline.doctypes.forms.labels import Labels
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.features.amounts import SUMMING_CUES, appearance_features
from pagemill.pipeline.doctypes.invoice.features.common import label_features, step_from_zero
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.invoice.grid import Grid, looks_like_money

INDENT = 0.35  # of the page's width


def line_features(sheet: Sheet, labels: Labels, grid: Grid, amounts: Sequence[Figure]) -> list[list[str]]:
    described = []
    for row, in_row in groupby(amounts, lambda figure: figure.cell.row):
        summing_cues = sorted(sheet.row_cues(row) & SUMMING_CUES)
        of_row = _row_features(sheet, labels, grid, row, summing_cues)
        prices = list(filter(looks_like_money, grid.amounts_in(row)))
        described += [of_row + _figure_features(sheet, grid, figure, prices, bool(summing_cues)) for figure in in_row]
    return described


def _row_features(sheet: Sheet, labels: Labels, grid: Grid, row: int, summing_cues: list[str]) -> list[str]:
    cells = sheet.rows[row]
    texts = [cell for cell in cells if labels.has_text(cell)]
    amounts = grid.amounts_in(row)
    has_several_prices = sum(map(looks_like_money, amounts)) > 1
    header = grid.header_over(row)
    opens_with_count = len(amounts) > 1 and amounts[0].cell is cells[0] and not amounts[0].decimals
    is_indented = bool(texts) and texts[0].left > INDENT * texts[0].page.width

    features = [
        "bias",
        f"header {header is not None} closed {min(grid.closings_between(header, row), 2)}",
        f"before header {header is None and bool(grid.headers)}",
        f"indented {is_indented} {bool(summing_cues)}",
        f"cells {min(len(cells), 6)}",
        f"opens with a count {opens_with_count}",
    ]
    features += [f"row {cue} {has_several_prices}" for cue in summing_cues]
    if texts:
        longest = max(texts, key=lambda cell: len(cell.text))
        features += label_features(sheet, "text", longest.words[:6])
        features += [f"row opens {cue}" for cue in sheet.cues(texts[0].words[:2]) & SUMMING_CUES]
    else:
        features.append("no text")
    return features


def _figure_features(sheet: Sheet, grid: Grid, figure: Figure, prices: list[Figure], is_summing_row: bool) -> list[str]:
    """`prices` are those of its row."""
    cell, row = figure.cell, figure.cell.row
    prices_after = sum(other.first > figure.first for other in prices)
    heading = grid.heading(figure)
    closings = grid.closings_between(grid.header_over(row), row)
    is_product = grid.factors(figure) is not None
    is_factor = any(figure in (grid.factors(other) or ()) for other in prices)
    fifth_of_width = min(4, int(5 * sheet.edges(figure.first, figure.stop).right / grid.width))
    likeness = _likeness_to_a_product(sheet, grid, figure)
    return [
        *appearance_features(figure, grid),
        *label_features(sheet, "heading", heading),
        f"after {min(prices_after, 3)} of {min(len(prices), 4)}",
        f"after {min(prices_after, 2)} headed {bool(heading)}",
        f"product {is_product} {min(prices_after, 2)}",
        f"factor {is_factor}",
        f"free {_is_free_of_charge(grid, figure)} {min(closings, 1)}",
        f"closed {min(closings, 2)} {is_product} {is_summing_row}",
        f"in text {step_from_zero(len(cell.words) - (figure.stop - figure.first))}",
        f"summed {figure in grid.summed} {is_summing_row}",
        f"sum of those above {figure in grid.sums}",
        f"right {fifth_of_width}",
        f"bold {cell.bold}",
        f"kin {likeness} {is_product}",
        f"kin {likeness} closed {min(closings, 1)} {is_summing_row}",
        f"follows a sum {grid.follows_a_sum(row)} {is_product}",
    ]


def _is_free_of_charge(grid: Grid, figure: Figure) -> bool:
    """A quantity at a price of nothing, or none at some price."""
    earlier = [other.value for other in grid.amounts_in(figure.cell.row) if other.first < figure.first]
    return not figure.value and any(earlier) and not all(earlier)


def _likeness_to_a_product(sheet: Sheet, grid: Grid, figure: Figure) -> str:
    """How it compares with the nearest other row that has a quantity times a price."""
    row = figure.cell.row
    index = bisect_left(grid.products, row, key=lambda other: other.cell.row)
    near = [other for other in grid.products[max(0, index - 1) : index + 2] if other.cell.row != row]
    if not near:
        return "None"
    nearest = min(near, key=lambda other: abs(other.cell.row - row))
    overlap = sheet.edges(figure.first, figure.stop).overlap(sheet.edges(nearest.first, nearest.stop))
    has_as_many_cells = abs(len(sheet.rows[row]) - len(sheet.rows[nearest.cell.row])) <= 1
    has_product_below = near[-1].cell.row > row
    return f"({overlap > 0}, {has_as_many_cells}, {has_product_below})"
