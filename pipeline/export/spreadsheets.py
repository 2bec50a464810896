"""Records as CSV and xlsx: a row for each record, and a row for each item of its lists.

Amounts have their sign here, so that the sum of a column is right.
"""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, BinaryIO

from pagemill.pipeline.doctypes.registry import type_of
from pagemill.pipeline.extraction.document_type import ItemList
from pagemill.pipeline.extraction.field_spec import FieldSpec
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.record import Record

Row = dict[str, Any]
Specs = Mapping[str, FieldSpec]
MAX_ROWS = 1_048_576  # Excel's limits
LONGEST_CELL = 32_767
_IDENTITY = ["document_id", "name"]
PAGE_COLUMNS = [*_IDENTITY, "page", "label", "status", "quality", "route", "reason", "text"]
_FORMULA = re.compile(r"\s*[=+\-@\t\r]")


def record_columns(specs: Specs, has_bills: bool) -> list[str]:
    """A field's status has a column too, since an empty cell alone would not say why it is empty."""
    columns = [*_IDENTITY, "schema", "status", "pages", "issues"]
    for name, spec in specs.items():
        columns.append(name)
        if spec.type == "money" and name not in ("subtotal", "tax"):
            columns.append(f"{name}_currency")
    columns += [f"{name}_status" for name in specs]
    if has_bills:
        columns.append("direction")
    return list(dict.fromkeys(columns))


def item_columns(items: ItemList) -> list[str]:
    """Only a bill's items have fields beside them, and so a direction."""
    columns = [*_IDENTITY, *items.beside, *items.columns, "page"]
    return [*columns, "direction"] if items.beside else columns


def record_row(record: Record, specs: Specs) -> Row:
    numbers = [line.page for line in record.coverage.pages]
    row: Row = {"direction": type_of(record).direction(record)}
    values = type_of(record).signed_values(record)
    for name, field in record.fields.items():
        row[f"{name}_status"] = field.status
        if isinstance(field.value, list):
            items = [{key: value for key, value in item.items() if key != "evidence"} for item in values[name]]
            names = [str(item.get("name") or item.get("type") or "") for item in items]
            row[name] = " | ".join(dict.fromkeys(names)) if all(names) else json.dumps(items, ensure_ascii=False)
        else:
            is_date = name in specs and specs[name].type == "date" and field.value
            row[name] = date.fromisoformat(str(field.value)) if is_date else _plain(values[name])
            row[f"{name}_currency"] = field.value.get("currency") if isinstance(field.value, dict) else None
    row.update(
        _identity(record),
        schema=record.schema_name,
        status=record.status,
        pages=f"{numbers[0]} to {numbers[-1]}" if numbers else None,
        issues=" ".join(issue.message for issue in record.issues if issue.blocking),
    )
    return row


def item_rows(record: Record, name: str) -> Iterator[Row]:
    document_type = type_of(record)
    items = document_type.signed_values(record).get(name)
    if not isinstance(items, list):
        return
    for item in items:
        evidence = item["evidence"]
        row = {
            key: Decimal(value) if key in ("quantity", "rate") and value else _plain(value)
            for key, value in item.items()
            if key != "evidence"
        }
        row["party"] = item.get("name")
        row["quotation"] = " ".join(piece["quotation"] for piece in evidence)
        for key in (*document_type.lists[name].beside, "currency"):
            row[key] = record.value(key)
        row["page"] = evidence[0]["page"] if evidence else None
        row["direction"] = document_type.direction(record)
        row.update(_identity(record))
        yield row


def _identity(record: Record) -> Row:
    return {"document_id": record.document_id, "name": record.name}


def _plain(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if value.get("amount"):
        return Decimal(value["amount"])
    return value.get("formula") or json.dumps(value, ensure_ascii=False)


def write_csv(rows: Iterable[Row], columns: Sequence[str], file: BinaryIO) -> int:
    """Excel needs the byte order mark to read UTF-8, and an apostrophe to leave text that starts with = as text."""
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    count = 0
    writer = csv.writer(text)
    writer.writerow(columns)
    for row in rows:
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in map(row.get, columns)
        )
        count += 1
    text.detach()
    return count


def write_xlsx(rows: Iterable[tuple[str, Row]], sheets: Mapping[str, Sequence[str]], file: BinaryIO) -> int:
    """Each row names its sheet. Returns how many the first sheet has."""
    from xlsxwriter import Workbook

    options = {
        "constant_memory": True,
        "default_date_format": "yyyy-mm-dd",
        "use_zip64": True,
        "strings_to_formulas": False,
        "strings_to_urls": False,
    }
    counts = dict.fromkeys(sheets, 0)
    with Workbook(file, options) as book:
        pages = {name: book.add_worksheet(name) for name in sheets}
        for name, page in pages.items():
            page.write_row(0, 0, sheets[name], book.add_format({"bold": True}))
            page.set_column(0, len(sheets[name]), 20)
            page.freeze_panes(1, 2)
        for name, row in rows:
            counts[name] += 1
            if counts[name] >= MAX_ROWS:
                raise UsageError("bad_export", f"The sheet {name} would pass Excel's {MAX_ROWS:,} rows. Export CSV.")
            for column, cell in enumerate(map(row.get, sheets[name])):
                if isinstance(cell, str):  # `write` would still take {=…} for a formula
                    pages[name].write_string(
                        counts[name], column, cell if len(cell) <= LONGEST_CELL else cell[: LONGEST_CELL - 1] + "…"
                    )
                elif cell is not None:
                    pages[name].write(counts[name], column, cell)
    return next(iter(counts.values()))
