"""The options with which a reviewer corrects a record."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from pagemill.pipeline.types.errors import UsageError

if TYPE_CHECKING:
    from pagemill.pipeline.types.record import Record

Revision = Annotated[int | None, Option(help="The revision that you looked at. By default, the current one.")]
Values = Annotated[
    list[str] | None,
    Option("--set", metavar="FIELD=VALUE", help="No value means absent. A cell is LIST.ROW.COLUMN, from row 1."),
]
Confirmed = Annotated[list[str] | None, Option("--confirm", metavar="FIELD", help="It is right as it stands.")]
Waived = Annotated[
    list[str] | None, Option("--waive", metavar="FIELD=REASON", help="It is required, and the paper lacks it.")
]
EditsFile = Annotated[
    Path | None, Option("--edits", exists=True, dir_okay=False, help="A JSON file of edits, as HTTP takes them.")
]


@dataclass
class EditOptions:
    values: Values = None
    confirmed: Confirmed = None
    waived: Waived = None
    edits: EditsFile = None
    revision: Revision = None

    def on(self, record: "Record") -> dict[str, Any]:
        """As `Store.review` takes them. The options win over the file."""
        sent: dict[str, Any] = {"expected_revision": record.revision, "corrections": {}, "confirmed": [], "waived": {}}
        if self.edits:
            sent.update(_read_edits(self.edits))
        if self.revision is not None:
            sent["expected_revision"] = self.revision
        for path, value in map(_assignment, self.values or ()):
            if "." in path:
                _set_cell(sent["corrections"], record, path, value)
            else:
                sent["corrections"][path] = value or None
        sent["confirmed"] += self.confirmed or []
        sent["waived"].update(map(_assignment, self.waived or ()))
        return sent


def _read_edits(file: Path) -> dict[str, Any]:
    from pagemill.pipeline.review.request import Edits
    from pagemill.pipeline.types.user_files import validated

    try:
        content = json.loads(file.read_bytes())
    except ValueError as error:
        raise UsageError("bad_file", f"{file} is not JSON: {error}") from error
    if not isinstance(content, dict):
        raise UsageError("bad_file", f'{file} must hold an object, such as {{"corrections": {{"total": "12.50"}}}}.')
    validated(Edits, {"expected_revision": 0} | content, str(file))
    return content


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise UsageError("bad_correction", f"Write {text!r} as FIELD=VALUE.")
    return name.strip(), value


def _set_cell(corrections: dict[str, Any], record: "Record", path: str, value: str) -> None:
    """The row after the last is a new one."""
    from pagemill.pipeline.review.correcting import ROW, rows_of

    name, _, cell = path.partition(".")
    row, _, column = cell.partition(".")
    present = rows_of(record.fields[name]) if name in record.fields else []
    items = corrections.setdefault(name, [{ROW: index} for index in range(len(present))])
    if not (isinstance(items, list) and column and row.isdecimal() and 0 < int(row) <= len(items) + 1):
        raise UsageError("bad_correction", f"{path} is no cell. Write LIST.ROW.COLUMN, such as line_items.1.quantity.")
    if int(row) > len(items):
        items.append({ROW: None})
    items[int(row) - 1][column] = value
