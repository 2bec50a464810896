"""Hold fields against their labels: `python -m pagemill.pipeline.doctypes.invoice.training.judging SET RECORDS`.

RECORDS is an export of SET's files. It prints how often each field, and each part of a line, is right.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from pagemill.pipeline.doctypes.invoice.training.questions import LabelRow, match_key
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.types.record import Fields, Record

_FIGURES_OF_A_LINE = ("quantity", "unit_price", "line_total")


def is_right(name: str, fields: Fields, row: LabelRow) -> bool | None:
    """None if the field has no label. Lines are judged by their number."""
    given = fields[name]
    if name == "taxes":
        return _taxes(given.value or []) == _taxes(row["taxes"]) if "taxes" in row else None
    wanted = row["fields"].get("line_count" if name == "line_items" else name)
    if wanted is None:
        return None
    if name == "line_items":
        counts = [len(given.value)] if isinstance(given.value, list) else []
        return wanted == counts
    if name == "amount_due":  # where there is none, the total is what is to be paid
        given = fields["total"] if given.status == "not_found" else given
        wanted = wanted or row["fields"]["total"]
    given_keys = [] if given.value is None else [match_key(name, given.value)]
    return given_keys == [match_key(name, value) for value in wanted]


def _size(figure: Any) -> Decimal | None:
    if figure is None:
        return None
    return abs(Decimal(figure["amount"] if isinstance(figure, dict) else figure))


def _taxes(taxes: Any) -> set[tuple[Decimal | None, Decimal | None]]:
    """A tax of nothing may be listed or not."""
    return {(_size(tax["rate"]), _size(tax["amount"])) for tax in taxes if _size(tax["amount"])}


def _judged_lines(fields: Fields, row: LabelRow) -> Iterator[tuple[str, bool]]:
    """Each labelled line against the next one with its amount. A description is right if it holds the label's words."""
    items: Any = fields["line_items"].value or []
    unused = list(items)
    for line in row.get("lines", ()):
        item = next((item for item in unused if _size(item["line_total"]) == _size(line["line_total"])), None)
        if item:
            unused.remove(item)
        yield "description", item is not None and name_key(line["description"]) in name_key(item["description"] or "")
        for key in _FIGURES_OF_A_LINE:
            yield key, item is not None and _size(item[key]) == _size(line[key])


def main(folder: Path, export: Path) -> None:
    records = {record.name: record for record in map(Record.model_validate_json, export.read_bytes().splitlines())}
    judged, right, given, given_right = (Counter[str]() for _ in range(4))
    for row in map(json.loads, (folder / "labels.jsonl").read_bytes().splitlines()):
        fields = records[row["file"]].fields
        for name, field in fields.items():
            if (verdict := is_right(name, fields, row)) is not None:
                judged[name] += 1
                right[name] += verdict
                given[name] += field.status == "found"
                given_right[name] += verdict and field.status == "found"
        for key, is_same in _judged_lines(fields, row):
            judged[key] += 1
            right[key] += is_same
    for name, count in judged.items():
        of_values = f"; of the values given, {given_right[name]} of {given[name]}" if name in given else " lines"
        print(f"{name:18} right in {right[name]} of {count}{of_values}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
