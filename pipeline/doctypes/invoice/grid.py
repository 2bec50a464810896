"""How an invoice's figures stand to each other: in rows, in columns under headings, as products and as sums."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from itertools import permutations

from pagemill.pipeline.doctypes.invoice.figures import MOST_IN_A_ROW, Figure, Rounding
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.text.prose import Mention

_COLUMNS = frozenset("item quantity price amount total position net tax".split())
_CLOSING = frozenset({"total", "sub"})


class Grid:
    def __init__(self, sheet: Sheet, figures: Sequence[Figure], rounding: Rounding) -> None:
        self._sheet, self.figures, self.rounding = sheet, figures, rounding
        self._rows: dict[int, list[Figure]] = defaultdict(list)
        for figure in figures:
            self._rows[figure.cell.row].append(figure)
        self.has_cents = sum(figure.has_cents for figure in figures) > 1
        self.width = max((cell.right for cell in sheet.cells), default=1)
        self.headers = [row for row in range(len(sheet.rows)) if self._is_header(row)]
        self._closings = [row for row in self._rows if sheet.cues(sheet.row_words(row)) & _CLOSING]
        self._factors: dict[int, tuple[Figure, Figure] | None] = {}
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

    def kinship(self, figure: Figure) -> tuple[bool, bool, bool] | None:
        """Beside the nearest other row with a product: in its column, with as many figures, and with one below too."""
        row = figure.cell.row
        index = bisect_left(self.products, row, key=lambda other: other.cell.row)
        near = [other for other in self.products[max(0, index - 1) : index + 2] if other.cell.row != row]
        if not near:
            return None
        kin = min(near, key=lambda other: abs(other.cell.row - row))
        (left, right), (kin_left, kin_right) = self._sheet.edges(figure.mention), self._sheet.edges(kin.mention)
        is_as_full = abs(len(self._sheet.rows[row]) - len(self._sheet.rows[kin.cell.row])) <= 1
        return min(right, kin_right) > max(left, kin_left), is_as_full, near[-1].cell.row > row

    def follows_a_sum(self, row: int) -> bool:
        """Whether the lines above it, since the last header, have already been added up."""
        header = self.header_over(row) or 0
        return bisect_left(self._sum_rows, row) > bisect_left(self._sum_rows, header)

    def figures_in(self, row: int) -> list[Figure]:
        return self._rows.get(row, [])

    def header_over(self, row: int) -> int | None:
        index = bisect_left(self.headers, row)
        return self.headers[index - 1] if index else None

    def closings_between(self, header: int | None, row: int) -> int:
        """How many rows with a total come after the header and before this row."""
        return bisect_left(self._closings, row) - bisect_right(self._closings, -1 if header is None else header)

    def heading(self, mention: Mention) -> range:
        """The words that head a figure's column."""
        sheet = self._sheet
        if (header := self.header_over(sheet.cell_at(mention.first).row)) is None:
            return range(0)
        left, right = sheet.edges(mention)

        def overlap(words: range) -> float:
            start, end = sheet.edges(Mention(words.start, words.stop, ()))
            return min(end, right) - max(start, left)

        cell = max(sheet.rows[header], key=lambda cell: overlap(cell.words))
        near = [index for index in cell.words if overlap(range(index, index + 1)) > -2.5 * cell.size]
        if len(cell.words) > 3 and near:
            return range(near[0], near[-1] + 1)
        return cell.words if overlap(cell.words) > -6 * cell.size else range(0)

    def factors(self, amount: Figure) -> tuple[Figure, Figure] | None:
        """A quantity and a price, earlier in the row, that give this amount."""
        if amount.first not in self._factors:
            others = [
                other for other in self._rows[amount.cell.row] if other.first < amount.first and not other.is_percent
            ][-MOST_IN_A_ROW:]
            pairs = [
                pair
                for pair in permutations(others, 2)
                if amount.value and self.rounding.is_product(pair[0].value, pair[1].value, amount.value)
            ]
            self._factors[amount.first] = max(pairs, key=self._fit, default=None)
        return self._factors[amount.first]

    def _fit(self, pair: tuple[Figure, Figure]) -> tuple[int, int, int]:
        quantity, price = pair
        cues = [self._sheet.cues(self.heading(figure.mention)) for figure in pair]
        headed = ("quantity" in cues[0]) + ("price" in cues[1])
        return (
            headed,
            price.has_currency + (price.decimals > quantity.decimals) + (quantity.first < price.first),
            quantity.first,
        )

    def _is_header(self, row: int) -> bool:
        sheet = self._sheet
        cells = sheet.rows[row]
        if any(figure.decimals and not figure.is_percent for figure in self.figures_in(row)):
            return False
        cues = sheet.cues(sheet.row_words(row)) & _COLUMNS
        is_terse = len(sheet.row_words(row)) <= 6 * len(cells) + 4 and not any(
            cell.text.endswith(":") for cell in cells[:-1]
        )
        return (
            is_terse
            and len(cells) > 1
            and len(cues) > 1
            and bool(cues & {"item", "quantity", "price"} or len(cells) > 2)
        )

    def _add_up_columns(self) -> None:
        """Notes each figure that is the sum of an unbroken run of those above it in its column."""
        columns: list[tuple[float, float, list[Figure], dict[Decimal, int], list[Decimal]]] = []
        for figure in self.figures:
            if figure.is_percent or (self.has_cents and not (figure.decimals or figure.has_currency)):
                continue
            left, right = self._sheet.edges(figure.mention)
            column = next((own for own in columns if min(own[1], right) > max(own[0], left)), None)
            if column is None:
                columns.append(column := (left, right, [], {}, [Decimal(0)]))
            _, _, members, starts, running = column
            start = starts.get(running[-1] - figure.signed)
            if figure.value and start is not None and len(members) - start > 1:
                self.sums.add(figure)
                self.summed.update(members[max(start, len(members) - 500) :])
            starts[running[-1]] = len(members)
            members.append(figure)
            running.append(running[-1] + figure.signed)
