"""The user's list of orders: a row for each order, or for each of its lines."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from pagemill.pipeline.intake import order_columns
from pagemill.pipeline.intake.order_columns import figure_in, heading_key, heading_keys, is_worded
from pagemill.pipeline.intake.user_tables import is_workbook, table_rows
from pagemill.pipeline.intake.vendor_list import currencies_in, is_placeholder, vendor_key
from pagemill.pipeline.text.document_numbers import number_key
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.orders import ORDERS, Order, OrderLine

OrderList = Mapping[str, str]  # by key, the orders that have it, in JSON: ready to be stored, and light to pass on
NO_LIST = Path("none")
_SUMS = ("net", "gross", "amount")  # each may be the order's, or the line's
_FIGURES = ("quantity", "unit_price", "line_amount", *_SUMS)
_ONLY_OF_A_LINE = ("position", "article", "description", "unit_price")  # a row of totals may have a quantity
_MEANINGS = ("number", "vendor", "currency", "status", *_ONLY_OF_A_LINE, "quantity", "line_amount", *_SUMS)
_SHORTENED = re.compile(r"\d[.,]\d+e\+\d+", re.IGNORECASE)  # as a spreadsheet shows a long number: 4.50001E+09
_CODE = re.compile(r"\D{0,4}\d+")  # a vendor's number, which no invoice has for a name
_CENT = Decimal("0.01")


class _Row(NamedTuple):
    """A row's filled cells, by what their columns mean. `where` names it in an error."""

    where: str
    cells: dict[str, str]
    figures: dict[str, Decimal]
    currencies: set[str]

    @property
    def product(self) -> Decimal | None:
        if "quantity" in self.figures and "unit_price" in self.figures:
            return (self.figures["quantity"] * self.figures["unit_price"]).quantize(_CENT)
        return None


def order_key(number: str) -> str:
    return number_key("order", number)


def read_orders(path: Path) -> OrderList:
    if path == NO_LIST:
        return {}
    groups = _by_order(_rows(path))
    if not groups:
        raise UsageError("bad_file", f"{path} lists no orders.")
    by_line = {name for name in _SUMS if any(_is_by_line(name, rows) for rows in groups)}
    orders = defaultdict(list)
    for rows in groups:
        open_rows = [row for row in rows if not is_worded("cancelled", row.cells.get("status", ""))]
        if open_rows:
            order = _order(rows[0], open_rows, by_line)
            orders[order_key(order.number)].append(order)
    if not orders:
        raise UsageError("bad_file", f"{path} lists only cancelled orders.")
    return {key: ORDERS.dump_json(same, exclude_defaults=True).decode() for key, same in orders.items()}


def _rows(path: Path) -> Iterator[_Row]:
    wanted = ["po_number", *heading_keys("number")]
    table = {
        number: {heading: " ".join(unicodedata.normalize("NFKC", cell).split()) for heading, cell in row.items()}
        for number, row in table_rows(path, wanted, key_of=heading_key)
    }
    headings = dict.fromkeys(heading for row in table.values() for heading in row)
    columns = order_columns.columns_of(headings, _MEANINGS)
    _check_amounts_are_known(path, columns, list(table.values()))
    written = [row.get(columns[meaning], "") for row in table.values() for meaning in _FIGURES if meaning in columns]
    decimal_mark = order_columns.decimal_mark_of(written, is_workbook(path))
    for number, row in table.items():
        yield _row(f"{path}, row {number}", row, columns, decimal_mark)


def _row(where: str, written: Mapping[str, str], columns: Mapping[str, str], decimal_mark: str | None) -> _Row:
    cells = {meaning: written[heading] for meaning, heading in columns.items() if _is_filled(written.get(heading, ""))}
    figures = {}
    for meaning in filter(cells.__contains__, _FIGURES):
        try:
            figures[meaning] = order_columns.value_of(cells[meaning], decimal_mark)
        except ValueError as error:
            raise UsageError("bad_file", f"{where}, {columns[meaning]}: {error}.") from error
    currencies = currencies_in(cells.get("currency", ""))
    if not currencies:  # it may stand beside an amount, or in the heading of one
        beside = [f"{cells[meaning]} {columns[meaning]}" for meaning in figures if meaning != "quantity"]
        currencies = currencies_in(" ".join(beside), only_known=True)
    return _Row(where, cells, figures, set(currencies))


def _is_filled(cell: str) -> bool:
    """Unlike in a list of vendors, a zero is a value."""
    return "0" in cell or not is_placeholder(cell)


def _check_amounts_are_known(path: Path, columns: Mapping[str, str], rows: Sequence[Mapping[str, str]]) -> None:
    """Amounts under a heading that we do not know would go unchecked, and nobody would notice."""
    if columns.keys() & {"unit_price", "line_amount", *_SUMS}:
        return
    for row in rows:
        for heading, cell in row.items():
            if heading not in columns.values() and figure_in(cell) and not heading_key(heading).endswith("#"):
                message = f"{path} has no column of amounts. If {heading!r} is one, call it `net` or `gross`."
                raise UsageError("bad_file", f"{message} If not, leave it out.")


def _by_order(rows: Iterator[_Row]) -> list[list[_Row]]:
    """A line without a number belongs to the order above it, as under a merged cell. A row of totals is no order."""
    groups: dict[tuple[str, str], list[_Row]] = defaultdict(list)
    number = vendor = ""
    for row in rows:
        cells = row.cells
        is_line = not cells.keys().isdisjoint(_ONLY_OF_A_LINE)
        if _is_total(cells) or not (is_line or cells.keys() & {"number", "vendor"}):
            continue
        named_vendor = vendor_key(cells.get("vendor", ""))
        if "number" not in cells and not (number and is_line and named_vendor in ("", vendor)):
            raise UsageError("bad_file", f"{row.where}: it has no order number.")
        if _SHORTENED.fullmatch(cells.get("number", "")):
            raise UsageError("bad_file", f"{row.where}: a spreadsheet has cut the order number to {cells['number']}.")
        if cells.get("number", number) != number or named_vendor:
            vendor = named_vendor
        number = cells.get("number", number)
        same = groups[number, vendor]
        if same and not is_line:
            if same[0].figures != row.figures:
                raise UsageError("bad_file", f"{row.where}: the order {number} is listed twice, with other amounts.")
        else:
            same.append(row)
    return list(groups.values())


def _is_total(cells: Mapping[str, str]) -> bool:
    """Outside the column of numbers, "Total" may be a vendor, or part of what is ordered."""
    if "number" not in cells and "unit_price" in cells:
        return False
    label = cells.get("number") or cells.get("vendor") or cells.get("description") or ""
    return any(is_worded("sum", word) for word in label.split())


def _is_by_line(name: str, rows: Sequence[_Row]) -> bool:
    """Whether these rows show that a column has each line's amount, and does not repeat the order's."""
    given = [row for row in rows if name in row.figures]
    values = {row.figures[name] for row in given}
    return len(given) > 1 and (len(values) > 1 or all(row.figures[name] == row.product for row in given))


def _order(head: _Row, rows: Sequence[_Row], by_line: set[str]) -> Order:
    sums = {}
    for name in _SUMS:
        if values := [row.figures[name] for row in rows if name in row.figures]:
            sums[name] = sum(values, Decimal(0)) if name in by_line else values[0]
    lines = [_line(row, by_line) for row in rows if row.figures.keys() & {"quantity", "unit_price", "line_amount"}]
    amounts = [line.amount for line in lines if line.amount is not None]
    if not sums and amounts and len(amounts) == len(lines):
        sums["net"] = sum(amounts, Decimal(0))
    currencies = [row.currencies for row in (head, *rows) if row.currencies]
    if currencies and not set.intersection(*currencies):
        raise UsageError("bad_file", f"{head.where}: the lines of this order are in different currencies.")
    vendor = head.cells.get("vendor")
    return Order(
        number=head.cells["number"].removesuffix(".0"),
        vendor=None if _CODE.fullmatch(vendor or "") else vendor,
        currencies=tuple(sorted(set.intersection(*currencies))) if currencies else (),
        lines=tuple(line for line in lines if line.article or line.description),
        **sums,
    )


def _line(row: _Row, by_line: set[str]) -> OrderLine:
    """Its amount is the least that the row gives: a discount is in it, and tax is not."""
    description = row.cells.get("description", "")
    names = {"line_amount", *by_line} - {"gross"}
    amounts = [row.product, *(row.figures.get(name) for name in names)]
    return OrderLine(
        article=row.cells.get("article"),
        description=description if any(map(str.isalpha, description)) else None,  # an "Item" may be just its number
        quantity=row.figures.get("quantity"),
        unit_price=row.figures.get("unit_price"),
        amount=min((amount for amount in amounts if amount is not None), key=abs, default=None),
    )
