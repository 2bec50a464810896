"""A record's values as the cells of a flat file, which a program reads, or of a workbook, which a person does."""

import json
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from pagemill.pipeline.store.table_keys import DECIMAL, ISO_DATE
from pagemill.pipeline.text.amounts import decimal_of
from pagemill.pipeline.text.wording import in_words


class Money(NamedTuple):
    amount: Decimal
    currency: str | None


class Unclear:
    """An empty cell whose value the document may still state."""


def flat_cell(value: Any, kind: str) -> Any:
    """Two schemas may give one name to fields of different types, so a value may not be of its column's."""
    if isinstance(value, list):
        names = None if kind == "table" else _names(value)
        return names or json.dumps(list(map(_without_evidence, value)), ensure_ascii=False)
    if isinstance(value, dict):
        if value.get("amount"):
            return decimal_of(value)
        return value.get("formula") or json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    if kind in ("number", "percent") and DECIMAL.fullmatch(value):
        return Decimal(value)
    if kind == "date" and ISO_DATE.fullmatch(value):
        return date.fromisoformat(value)
    return datetime.fromisoformat(value) if kind == "moment" else value


def readable_cell(value: Any, kind: str) -> Any:
    """No JSON, and no ISO duration."""
    if isinstance(value, list):
        return list_summary(value)
    if isinstance(value, dict) and value.get("amount"):
        return Money(decimal_of(value), value.get("currency"))
    if isinstance(value, dict):
        return value.get("formula") or ", ".join(str(part) for part in value.values() if part)
    if kind == "duration" and isinstance(value, str):
        return in_words(value)
    return flat_cell(value, kind)


def list_summary(items: list[dict[str, Any]]) -> str:
    return _names(items) or ("1 item" if len(items) == 1 else f"{len(items)} items")


def _names(items: list[dict[str, Any]]) -> str | None:
    """Such as those of parties or clauses."""
    names = [item.get("name") or item.get("type") for item in items]
    return " | ".join(map(str, dict.fromkeys(names))) if all(names) else None


def _without_evidence(item: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in item.items() if key != "evidence"}
