"""When two values of a field count as the same. docs/gate.md states these rules for users."""

import re
from decimal import Decimal

from pydantic import JsonValue

from pagemill.pipeline.text.durations import is_duration, span_of
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.words import fold

# Records name places in English, whatever the language of the document.
_PLACE_STYLE = re.compile(r"^(the )?((people's )?republic|province|state|commonwealth) of | and wales$")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_IDENTIFYING_KEYS = ("name", "type", "amount", "formula")


def comparable(field: str, value: JsonValue) -> str:
    if isinstance(value, dict):
        value = _identifying_part(value)
    text = str(value).strip()
    if _NUMBER.fullmatch(text):
        return f"{abs(Decimal(text)).normalize():f}"  # credit notes print amounts with a sign or without
    if is_duration(text.upper()):
        span = span_of(text.upper())
        return f"P{12 * span.years + span.months}M{span.days}D"
    if field == "governing_law":
        text = _PLACE_STYLE.sub("", fold(text))
    return name_key(text)


def comparable_as(kind: str, value: JsonValue) -> str:
    """By type. A number keeps its sign, and a choice its marks: "A+" is not "A-"."""
    if kind in ("number", "choice", "yes_no"):
        return str(value)
    return comparable("governing_law" if kind == "place" else kind, value)


def _identifying_part(value: dict[str, JsonValue]) -> JsonValue:
    part = next((value[key] for key in _IDENTIFYING_KEYS if value.get(key) is not None), None)
    return part or str(value)
