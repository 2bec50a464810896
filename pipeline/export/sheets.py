"""A workbook's sheets: the records, their totals, each value's evidence, and each list's items."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, BinaryIO, NamedTuple

from pagemill.pipeline.doctypes.registry import schema_of, type_of
from pagemill.pipeline.export.cells import Money, Unclear, readable_cell
from pagemill.pipeline.export.columns import Column, Columns, first_page_of, quotation_of
from pagemill.pipeline.export.rows import Row
from pagemill.pipeline.export.shown import Shown
from pagemill.pipeline.export.spreadsheets import write_xlsx
from pagemill.pipeline.export.totals import Totals
from pagemill.pipeline.extraction.document_type import ItemList
from pagemill.pipeline.extraction.field_spec import FieldSpec
from pagemill.pipeline.types.record import Evidence

Cell = Callable[[Any, str], Any]  # of a value and its type
EVIDENCE_COLUMNS = ["name", "field", "value", "status", "page", "quotation", "note", "document_id", "source_id"]
TOTAL_COLUMNS = ["schema", "currency", "records", "total", "accepted", "in_review", "note"]
_AROUND_ITEMS = ("name", "page", "quotation", "document_id")
_OWN_SHEETS = ("records", "totals", "evidence")


class _Sheet(NamedTuple):
    columns: Sequence[str]
    rows: Callable[[Shown], Iterable[Row]]


def write_workbook(
    records: Iterable[Shown], offered: Columns, chosen: Sequence[Column], totals: Totals, file: BinaryIO
) -> int:
    """Unless columns are `chosen`, it has all but those that the sheet of evidence stands for."""
    columns = chosen or [column for column in offered.all if not _is_evidence(column)]
    useful = {column.name for column in chosen or offered.useful}
    sheets = {
        "records": _Sheet([column.name for column in columns], lambda shown: [_record_row(shown, columns)]),
        "totals": _Sheet(TOTAL_COLUMNS, lambda shown: ()),
        "evidence": _Sheet(EVIDENCE_COLUMNS, partial(_evidence_rows, columns=columns)),
        **_list_sheets(offered, {column.subject for column in columns if column.group == "field"}),
    }

    def rows() -> Iterator[tuple[str, Row]]:
        yield from (("totals", row) for row in _total_rows(totals))
        for shown in records:
            yield from ((name, row) for name, sheet in sheets.items() for row in sheet.rows(shown))

    folded = {column.name for column in columns} - useful
    return write_xlsx(rows(), {name: sheet.columns for name, sheet in sheets.items()}, file, folded)


def item_columns(items: ItemList) -> list[str]:
    """Only a bill's items have fields beside them, and so a direction."""
    direction = ["direction"] if items.beside else []
    return list(dict.fromkeys(["name", *items.beside, *items.columns, *direction, *_AROUND_ITEMS]))


def item_rows(shown: Shown, name: str, cell: Cell) -> Iterator[Row]:
    listed = type_of(shown.record).lists.get(name)
    items = shown.values.get(name)
    if not (listed and isinstance(items, list)):
        return
    kinds = {**listed.keys, "quantity": "number", "rate": "number"}
    beside = {key: shown.record.value(key) for key in (*listed.beside, "currency")}
    for item in items:
        row = {key: cell(value, kinds.get(key, "text")) for key, value in item.items() if key in listed.columns}
        yield row | beside | {"party": item.get("name"), "direction": shown.direction} | _around_item(shown, item)


def _is_evidence(column: Column) -> bool:
    return column.group == "detail" and column.name.endswith(("_page", "_quotation", "_reason"))


def _record_row(shown: Shown, columns: Sequence[Column]) -> Row:
    return {
        column.name: Unclear() if column.is_unclear(shown) else readable_cell(column.value(shown), column.type)
        for column in columns
    }


def _evidence_rows(shown: Shown, columns: Sequence[Column]) -> Iterator[Row]:
    """An unclear value has a row for each of its readings."""
    record = shown.record
    for column in columns:
        if column.group == "rule" and column.subject in record.rules:
            verdict = record.rules[column.subject]
            yield _cited(shown, verdict.evidence) | {
                "field": column.name,
                "value": verdict.answer,
                "note": verdict.reason,
            }
        elif column.group == "field" and column.subject in record.fields:
            field = record.fields[column.subject]
            derivation = field.derived_from and f"Worked out from {', '.join(field.derived_from)}."
            about = {"field": column.name, "status": field.status, "note": field.reason or derivation or None}
            readings = [(candidate.value, candidate.evidence) for candidate in field.candidates]
            if field.status == "found":
                readings = [(column.value(shown) or field.value, field.evidence)]
            elif field.status != "not_found" and not readings:
                readings = [(None, field.evidence)]
            for value, evidence in readings:
                yield _cited(shown, evidence) | about | {"value": readable_cell(value, column.type)}


def _cited(shown: Shown, evidence: Sequence[Evidence]) -> Row:
    """`source_id` is the amendment or exhibit whose page it is."""
    record = shown.record
    source_id = evidence[0].document_id if evidence else None
    return {
        "name": record.name,
        "page": first_page_of(evidence),
        "quotation": quotation_of(evidence),
        "document_id": record.document_id,
        "source_id": None if source_id == record.document_id else source_id,
    }


def _around_item(shown: Shown, item: dict[str, Any]) -> Row:
    return _cited(shown, [Evidence.model_validate(piece) for piece in item.get("evidence", ())])


def _list_sheets(offered: Columns, wanted: set[str]) -> dict[str, _Sheet]:
    sheets: dict[str, _Sheet] = {}
    for schema in offered.schemas:
        for name, spec in schema.fields.items():
            title = f"field_{name}" if name in _OWN_SHEETS else name
            if name in wanted and spec.columns:
                known = sheets[title].columns if title in sheets else []
                columns = list(dict.fromkeys([*known, *_table_columns(spec)]))
                sheets[title] = _Sheet(columns, partial(_table_rows, name=name))
            elif name in wanted and name in schema.type.lists:
                rows = partial(item_rows, name=name, cell=readable_cell)
                sheets[title] = _Sheet(item_columns(schema.type.lists[name]), rows)
    return sheets


def _table_columns(spec: FieldSpec) -> list[str]:
    columns = ["name"]
    for name, column in spec.columns.items():
        columns.append(_heading(name))
        if column.type == "money":
            columns.append(f"{name}_currency")
    return [*columns, *_AROUND_ITEMS]


def _table_rows(shown: Shown, name: str) -> Iterator[Row]:
    """Of a user's table."""
    spec = schema_of(shown.record).fields.get(name) if shown.values.get(name) else None
    if spec is None or not spec.columns:
        return
    for item in shown.values[name]:
        row = {f"{key}_currency": cell["currency"] for key, cell in item.items() if isinstance(cell, dict)}
        row.update((_heading(key), readable_cell(item.get(key), column.type)) for key, column in spec.columns.items())
        yield row | {key: cell for key, cell in _around_item(shown, item).items() if key in _AROUND_ITEMS}


def _heading(column: str) -> str:
    """A user's column gives way to one of the sheet's own."""
    return f"row_{column}" if column in _AROUND_ITEMS else column


def _total_rows(totals: Totals) -> Iterator[Row]:
    for total in totals.sums:
        amounts = {"total": total.amount, "accepted": total.accepted, "in_review": total.in_review}
        yield {
            "schema": total.kind,
            "currency": total.currency,
            "records": total.records,
            **{name: Money(amount, total.currency) for name, amount in amounts.items()},
            "note": "Credit notes are subtracted." if total.is_payable else "Not payable.",
        }
    for reason, count in totals.left_out.items():
        yield {"records": count, "note": f"Left out: {reason.replace('_', ' ')}."}
