"""How an invoice's figures stand to each other: in rows, in columns under headings, as products and as sums."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from itertools import islice, permutations
from typing import NamedTuple

from pagemill.pipeline.doctypes.forms.sheet import Edges, Sheet
from pagemill.pipeline.doctypes.invoice.figures import MOST_IN_A_ROW, Figure
from pagemill.pipeline.doctypes.invoice.rounding import Rounding

_COLUMN_CUES = frozenset("item quantity price amount total position net tax".split())
_CLOSING_CUES = frozenset({"total", "sub"})
LONGEST_SINGLE_HEADING = 3  # words; a longer cell may hold the headings of several columns
WORD_REACH = 2.5  # font sizes between a figure and a word of its heading
CELL_REACH = 6  # and between a figure and a whole heading
MOST_SUMMED = 500  # figures that are marked as the parts of one sum
SMALLEST_CODE = 1000  # from here on, bare digits are taken for a code
LARGEST_BARE_AMOUNT = 10**8


def looks_like_money(figure: Figure) -> bool:
    if figure.is_percent:
        return False
    if figure.has_currency or figure.has_cents:
        return True
    is_alone = len(figure.cell.words) - (figure.stop - figure.first) <= 1
    is_code = not figure.decimals and figure.value >= SMALLEST_CODE and figure.cell.text.isdigit()
    return is_alone and not is_code and figure.value < LARGEST_BARE_AMOUNT


class Factors(NamedTuple):
    quantity: Figure
    price: Figure


class _Column:
    """The figures under each other so far."""

    def __init__(self, edges: Edges) -> None:
        self.edges = edges
        self._figures: list[Figure] = []
        self._running_sum = Decimal(0)
        self._index_after_sum: dict[Decimal, int] = {}

    def run_that_sums_to(self, figure: Figure) -> list[Figure]:
        """Two or more of the last figures, or none."""
        start = self._index_after_sum.get(self._running_sum - figure.signed)
        if not figure.value or start is None or len(self._figures) - start < 2:
            return []
        return self._figures[max(start, len(self._figures) - MOST_SUMMED) :]

    def append(self, figure: Figure) -> None:
        self._index_after_sum[self._running_sum] = len(self._figures)
        self._figures.append(figure)
        self._running_sum += figure.signed


class Grid:
    """A header is a table's row of column headings. A closing is a row with a figure that says "total"."""

    def __init__(self, sheet: Sheet, figures: Sequence[Figure], rounding: Rounding) -> None:
        self._sheet = sheet
        self.figures = figures
        self.rounding = rounding
        self._rows: dict[int, list[Figure]] = defaultdict(list)
        self._amounts: dict[int, list[Figure]] = defaultdict(list)
        for figure in figures:
            self._rows[figure.cell.row].append(figure)
            if not figure.is_percent:
                self._amounts[figure.cell.row].append(figure)
        self.width = max((cell.right for cell in sheet.cells), default=1)
        self.headers = [row for row in range(len(sheet.rows)) if self._is_header(row)]
        self._header_edges = {
            row: [sheet.edges(cell.words.start, cell.words.stop) for cell in sheet.rows[row]] for row in self.headers
        }
        with_cents = (figure for figure in figures if figure.has_cents and not self._is_a_quantity(figure))
        self.has_cents = len(list(islice(with_cents, 2))) == 2
        self._closings = [row for row in self._rows if sheet.row_cues(row) & _CLOSING_CUES]
        self._factors: dict[Figure, Factors | None] = {}

        self.sums: set[Figure] = set()
        self.summed: set[Figure] = set()
        self._add_up_columns()
        self._sum_rows = sorted(figure.cell.row for figure in self.sums if figure.cell.row in self._closings)
        self.column_sums = {figure.value for figure in self.sums}

    @cached_property
    def products(self) -> list[Figure]:
        """The last figure of each row that is a quantity times a price."""
        last = {figure.cell.row: figure for figure in self.figures if not figure.is_percent and self.factors(figure)}
        return list(last.values())

    def follows_a_sum(self, row: int) -> bool:
        """Whether the lines above it, since the last header, have already been added up."""
        header = self.header_over(row) or 0
        return bisect_left(self._sum_rows, row) > bisect_left(self._sum_rows, header)

    def figures_in(self, row: int) -> list[Figure]:
        return self._rows.get(row, [])

    def amounts_in(self, row: int) -> list[Figure]:
        return self._amounts.get(row, [])

    def header_over(self, row: int) -> int | None:
        index = bisect_left(self.headers, row)
        return self.headers[index - 1] if index else None

    def closings_between(self, header: int | None, row: int) -> int:
        """How many rows with a total come after the header and before this row."""
        return bisect_left(self._closings, row) - bisect_right(self._closings, -1 if header is None else header)

    def heading(self, figure: Figure) -> range:
        """The words that head its column."""
        sheet = self._sheet
        header = self.header_over(figure.cell.row)
        if header is None:
            return range(0)
        edges = sheet.edges(figure.first, figure.stop)
        overlaps = list(map(edges.overlap, self._header_edges[header]))
        most = max(overlaps)
        cell = sheet.rows[header][overlaps.index(most)]
        if len(cell.words) > LONGEST_SINGLE_HEADING and (near := sheet.words_near(cell, edges, WORD_REACH * cell.size)):
            return range(near[0], near[-1] + 1)
        return cell.words if most > -CELL_REACH * cell.size else range(0)

    def heading_cues(self, figure: Figure) -> set[str]:
        return self._sheet.cues(self.heading(figure))

    def factors(self, amount: Figure) -> Factors | None:
        """A quantity and a price, earlier in the row, that give this amount."""
        if amount not in self._factors:
            self._factors[amount] = self._likeliest_factors(amount)
        return self._factors[amount]

    def _likeliest_factors(self, amount: Figure) -> Factors | None:
        earlier = [other for other in self.amounts_in(amount.cell.row) if other.first < amount.first]
        if len(earlier) < 2 or not amount.value:
            return None
        possible = [
            Factors(quantity, price)
            for quantity, price in permutations(earlier[-MOST_IN_A_ROW:], 2)
            if self.rounding.is_product(quantity.value, price.value, amount.value)
        ]
        return max(possible, key=self._plausibility, default=None)

    def _plausibility(self, factors: Factors) -> tuple[int, int, int]:
        """By their headings, then by their looks, and last by how near the amount the quantity stands."""
        quantity, price = factors
        headings = ["quantity" in self.heading_cues(quantity), "price" in self.heading_cues(price)]
        looks = [price.has_currency, price.decimals > quantity.decimals, quantity.first < price.first]
        return sum(headings), sum(looks), quantity.first

    def _is_a_quantity(self, figure: Figure) -> bool:
        """Where amounts are whole, quantities may still be printed as "2.00"."""
        return not figure.has_currency and self.heading_cues(figure) == {"quantity"}

    def _is_header(self, row: int) -> bool:
        cells = self._sheet.rows[row]
        cues = self._sheet.row_cues(row) & _COLUMN_CUES
        if len(cells) < 2 or len(cues) < 2 or any(figure.decimals for figure in self.amounts_in(row)):
            return False
        is_wordy = len(self._sheet.row_words(row)) > 6 * len(cells) + 4
        has_labels = any(cell.text.endswith(":") for cell in cells[:-1])
        if is_wordy or has_labels:
            return False
        return len(cells) > 2 or bool(cues & {"item", "quantity", "price"})

    def _add_up_columns(self) -> None:
        """Notes each figure that is the sum of an unbroken run of those above it in its column."""
        columns: list[_Column] = []
        for figure in self.figures:
            is_a_count = self.has_cents and not (figure.decimals or figure.has_currency)
            if figure.is_percent or is_a_count:
                continue
            edges = self._sheet.edges(figure.first, figure.stop)
            column = next((column for column in columns if column.edges.overlap(edges) > 0), None)
            if column is None:
                column = _Column(edges)
                columns.append(column)
            if parts := column.run_that_sums_to(figure):
                self.sums.add(figure)
                self.summed.update(parts)
            column.append(figure)
