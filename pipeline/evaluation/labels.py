"""Read a user's labels: the true values of some fields of some documents."""

import json
import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import JsonValue

from pagemill.pipeline.intake.user_tables import is_workbook, table_rows, text_of
from pagemill.pipeline.text.typed import ValueType, typed_value
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.user_files import keyword

DOCUMENT_KEYS = ("file", "name", "file_name", "filename", "document", "document_id")
ABSENT = ("none", "n/a", "-")


class Label(NamedTuple):
    """An empty list says that the document has no such value. A field that is left out is not scored."""

    document: str
    fields: dict[str, list[JsonValue]]
    other_keys: frozenset[str]  # such as a column of remarks


def read_labels(path: Path, types: Mapping[str, ValueType]) -> list[Label]:
    """`types` gives the type of each field that may be labelled."""
    path = path / "labels.jsonl" if path.is_dir() else path
    text = "" if is_workbook(path) else text_of(path)
    labels: dict[str, Label] = {}
    for where, row in _json_rows(text, path) if text.lstrip().startswith(("{", "[")) else _table_rows(path):
        try:
            label = _label(row, types)
            if labels.setdefault(label.document, label) != label:
                raise ValueError(f"{label.document} is labelled twice, differently")
        except ValueError as error:
            raise UsageError("bad_labels", f"{path}, {where}: {error}.") from error
    if not any(label.fields for label in labels.values()):
        raise UsageError("bad_labels", f"{path} holds no labels for any of these fields: {', '.join(types)}.")
    return [label for label in labels.values() if label.fields]


def _label(row: dict[str, Any], types: Mapping[str, ValueType]) -> Label:
    row = {keyword(key): value for key, value in row.items()}
    document = next((str(row[key]).strip() for key in DOCUMENT_KEYS if row.get(key)), None)
    if document is None:
        raise ValueError("it names no `file`")
    given = (
        row["fields"]
        if isinstance(row.get("fields"), dict)
        else {key: row[key] for key in row if key not in DOCUMENT_KEYS}
    )
    fields, others = {}, set()
    for key, values in given.items():
        if (name := keyword(key)) not in types:
            if meant := get_close_matches(name, types, 1, cutoff=0.75):
                raise ValueError(f"no record has a field {key!r}; did you mean {meant[0]}?")
            others.add(key)
            continue
        listed = values if isinstance(values, list) else [] if values is None else [values]
        try:
            fields[name] = [
                value if isinstance(value, dict) else typed_value(str(value).strip(), types[name]) for value in listed
            ]
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from error
    return Label(document, fields, frozenset(others))


def _json_rows(text: str, path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """JSON lines, or one array."""
    decoder, position, count = json.JSONDecoder(), 0, 0
    while start := re.compile(r"\S").search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise UsageError("bad_labels", f"{path}, line {error.lineno}: this is not JSON ({error.msg}).") from error
        for row in value if isinstance(value, list) else [value]:
            count += 1
            yield f"row {count}", row if isinstance(row, dict) else {}


def _table_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for number, row in table_rows(path, DOCUMENT_KEYS, fewest_columns=2):
        yield f"row {number}", {name: _cell(name, cell) for name, cell in row.items()}


def _cell(column: str, cell: str) -> str | list[str]:
    if keyword(column) in DOCUMENT_KEYS:
        return cell
    return [] if cell.lower() in ABSENT else [part for part in cell.split("|") if part.strip()]
