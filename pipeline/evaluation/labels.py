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
_NOT_SPACE = re.compile(r"\S")


class Label(NamedTuple):
    """An empty list says that the document has no such value. A field that is left out is not scored."""

    document: str
    fields: dict[str, list[JsonValue]]
    other_keys: frozenset[str]  # such as a column of remarks


def read_labels(path: Path, types: Mapping[str, ValueType]) -> list[Label]:
    """`types` gives the type of each field that may be labelled."""
    path = path / "labels.jsonl" if path.is_dir() else path
    labels: dict[str, Label] = {}
    for number, row in _rows(path):
        try:
            label = _label(row, types)
            if labels.setdefault(label.document, label) != label:
                raise ValueError(f"{label.document} is labelled twice, differently")
        except ValueError as error:
            raise UsageError("bad_labels", f"{path}, row {number}: {error}.") from error
    with_fields = [label for label in labels.values() if label.fields]
    if not with_fields:
        raise UsageError("bad_labels", f"{path} holds no labels for any of these fields: {', '.join(types)}.")
    return with_fields


def _label(row: dict[str, Any], types: Mapping[str, ValueType]) -> Label:
    row = {keyword(key): value for key, value in row.items()}
    document = next((str(row[key]).strip() for key in DOCUMENT_KEYS if row.get(key)), None)
    if document is None:
        raise ValueError("it names no `file`")
    given = row.get("fields")
    if not isinstance(given, dict):
        given = {key: value for key, value in row.items() if key not in DOCUMENT_KEYS}

    fields = {}
    other_keys = set()
    for key, values in given.items():
        name = keyword(key)
        if name in types:
            fields[name] = _typed_values(name, values, types[name])
        elif similar := get_close_matches(name, types, n=1, cutoff=0.75):
            raise ValueError(f"no record has a field {key!r}; did you mean {similar[0]}?")
        else:
            other_keys.add(key)
    return Label(document, fields, frozenset(other_keys))


def as_list(value: JsonValue) -> list[JsonValue]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _typed_values(name: str, values: JsonValue, value_type: ValueType) -> list[JsonValue]:
    try:
        return [
            value if isinstance(value, dict) else typed_value(str(value).strip(), value_type)
            for value in as_list(values)
        ]
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from error


def _rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each with its number, for errors."""
    text = "" if is_workbook(path) else text_of(path)
    if text.lstrip().startswith(("{", "[")):
        return enumerate(_json_rows(text, path), start=1)
    return _table_rows(path)


def _json_rows(text: str, path: Path) -> Iterator[dict[str, Any]]:
    """JSON lines, or one array."""
    decoder = json.JSONDecoder()
    position = 0
    while next_value := _NOT_SPACE.search(text, position):
        try:
            value, position = decoder.raw_decode(text, next_value.start())
        except json.JSONDecodeError as error:
            raise UsageError("bad_labels", f"{path}, line {error.lineno}: this is not JSON ({error.msg}).") from error
        rows = value if isinstance(value, list) else [value]
        for row in rows:
            yield row if isinstance(row, dict) else {}


def _table_rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, row in table_rows(path, DOCUMENT_KEYS, fewest_columns=2):
        yield number, {column: _cell(column, cell) for column, cell in row.items()}


def _cell(column: str, cell: str) -> str | list[str]:
    if keyword(column) in DOCUMENT_KEYS:
        return cell
    if cell.lower() in ABSENT:
        return []
    return [part for part in cell.split("|") if part.strip()]
