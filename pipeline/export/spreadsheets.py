"""Write rows as CSV or as a workbook. Users' text stays text in both."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, BinaryIO

from pagemill.pipeline.export.cells import Money, Unclear
from pagemill.pipeline.export.rows import Row

MAX_ROWS = 1_048_576  # Excel's limits
LONGEST_CELL = 32_767
FIRST_YEAR = 1900
MEASURED_ROWS = 500  # for the columns' widths
WIDEST = 48
_FORMULA = re.compile(r"\s*[=+\-@\t\r]")
_CURRENCY_CODE = re.compile("[A-Z]{3}")
_LONGEST_SHEET_NAME = 31
_HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#1F3864", "valign": "vcenter"}
_FIGURE = {"align": "right", "indent": 1}  # so that it does not touch the text beside it
_UNCLEAR = {"bg_color": "#FFE699"}


def write_csv(rows: Iterable[Row], columns: Sequence[str], file: BinaryIO) -> int:
    """Excel needs the byte order mark to read UTF-8."""
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    count = 0
    writer = csv.writer(text)
    writer.writerow(columns)
    for row in rows:
        writer.writerow(map(_never_a_formula, map(row.get, columns)))
        count += 1
    text.detach()
    return count


def _never_a_formula(cell: Any) -> Any:
    """Excel leaves text as text after an apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def write_xlsx(
    rows: Iterable[tuple[str, Row]], sheets: Mapping[str, Sequence[str]], file: BinaryIO, folded: Collection[str] = ()
) -> int:
    """Each row names its sheet. Returns how many the first sheet has, whose `folded` columns open with a click."""
    from xlsxwriter import Workbook

    with Workbook(file, {"constant_memory": True, "use_zip64": True, "remove_timezone": True}) as workbook:
        book = _Book(workbook)
        first = next(iter(sheets))
        pages = {name: _Sheet(book, name, columns, folded if name == first else ()) for name, columns in sheets.items()}
        count = 0
        for name, row in rows:
            if pages[name].is_full:
                pages[name] = pages[name].continued()
            pages[name].add(row)
            count += name == first
        for page in pages.values():
            page.finish()
    return count


class _Book:
    def __init__(self, workbook: Any) -> None:
        self._workbook = workbook
        self._styles: dict[str, Any] = {}
        self.header = workbook.add_format(_HEADER)
        self.unclear = workbook.add_format(_UNCLEAR)

    def style(self, number_format: str) -> Any:
        if number_format not in self._styles:
            self._styles[number_format] = self._workbook.add_format({"num_format": number_format, **_FIGURE})
        return self._styles[number_format]

    def add_sheet(self, name: str) -> Any:
        is_taken = name == "history" or self._workbook.get_worksheet_by_name(name)  # Excel keeps that name for itself
        if is_taken or len(name) > _LONGEST_SHEET_NAME:
            name = f"{name[: _LONGEST_SHEET_NAME - 4]}~{len(self._workbook.worksheets()) + 1}"
        return self._workbook.add_worksheet(name)


class _Sheet:
    def __init__(self, book: _Book, name: str, columns: Sequence[str], folded: Collection[str]) -> None:
        self._book = book
        self._name = name
        self._columns = columns
        self._folded = folded
        self._widths = [len(column) + 2 for column in columns]  # with room for the filter's button
        self._last_row = 0
        self._sheet = book.add_sheet(name)
        self._sheet.set_row(0, 21)
        for place, column in enumerate(columns):
            self._sheet.write_string(0, place, column, book.header)

    @property
    def is_full(self) -> bool:
        return self._last_row + 1 >= MAX_ROWS

    def continued(self) -> "_Sheet":
        self.finish()
        return _Sheet(self._book, self._name, self._columns, self._folded)

    def add(self, row: Row) -> None:
        self._last_row += 1
        for place, cell in enumerate(map(row.get, self._columns)):
            if cell is None:
                continue
            self._write(place, cell)
            if self._last_row <= MEASURED_ROWS:
                self._widths[place] = max(self._widths[place], _width(cell))

    def finish(self) -> None:
        for place, (column, width) in enumerate(zip(self._columns, self._widths, strict=True)):
            outline = {"level": 1, "hidden": True} if column in self._folded else {}
            self._sheet.set_column(place, place, min(width, WIDEST) + 3, None, outline)
        self._sheet.freeze_panes(1, 1)
        self._sheet.autofilter(0, 0, self._last_row, len(self._columns) - 1)
        self._sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{MAX_ROWS}"})  # such as an invoice's number
        self._sheet.set_landscape()
        self._sheet.repeat_rows(0)

    def _write(self, place: int, cell: Any) -> None:
        at = self._last_row, place
        style = self._book.style
        match cell:
            case str():  # `write` would take {=…} for a formula
                self._sheet.write_string(*at, cell if len(cell) <= LONGEST_CELL else cell[: LONGEST_CELL - 1] + "…")
            case Money(amount, currency):
                self._sheet.write_number(*at, amount, style(_money_format(amount, currency)))
            case Decimal():
                self._sheet.write_number(*at, cell, style(_number_format(cell)))
            case datetime():
                self._sheet.write_datetime(*at, cell, style("yyyy-mm-dd hh:mm"))
            case date() if cell.year < FIRST_YEAR:
                self._sheet.write_string(*at, cell.isoformat())
            case date():
                self._sheet.write_datetime(*at, cell, style("yyyy-mm-dd"))
            case Unclear():
                self._sheet.write_blank(*at, None, self._book.unclear)
            case bool():
                self._sheet.write_boolean(*at, cell)
            case _:
                self._sheet.write(*at, cell, style("General"))


def _number_format(number: Decimal) -> str:
    """With as many decimals as it has."""
    decimals = len(f"{number:f}".partition(".")[2])
    return f"#,##0.{'0' * decimals}" if decimals else "#,##0"


def _money_format(amount: Decimal, currency: str | None) -> str:
    figure = _number_format(amount)
    if currency and _CURRENCY_CODE.fullmatch(currency):
        figure += f' "{currency}"'
    return f"{figure};[Red]-{figure}"


def _width(cell: Any) -> int:
    match cell:
        case Money(amount, _):
            return len(f"{amount:,f} EUR")
        case Decimal():
            return len(f"{cell:,f}")
        case datetime():
            return len("2026-04-03 12:00")
        case Unclear():
            return 0
    return len(str(cell))
