"""Compare two values of one type. The answer is None where it depends on something that the document leaves open."""

from decimal import Decimal
from typing import Any

from pagemill.pipeline.extraction.rule_spec import Comparison
from pagemill.pipeline.text.amounts import decimal_of
from pagemill.pipeline.text.durations import counts_working_days, days_in
from pagemill.pipeline.text.matching import comparable_as
from pagemill.pipeline.text.typed import ValueType

ORDERED_TYPES = ("date", "duration", "money", "percent", "number")
_OPPOSITES: dict[Comparison, Comparison] = {"less_than": "at_least", "more_than": "at_most", "not_equals": "equals"}


def compares(value: Any, comparison: Comparison, other: Any, kind: ValueType) -> bool | None:
    if comparison in _OPPOSITES:
        opposite = compares(value, _OPPOSITES[comparison], other, kind)
        return None if opposite is None else not opposite
    if comparison == "at_least":
        return _is_at_most(other, value, kind)
    if comparison == "at_most":
        return _is_at_most(value, other, kind)
    if kind in ORDERED_TYPES:
        return all_hold([_is_at_most(value, other, kind), _is_at_most(other, value, kind)])
    items = value if isinstance(value, list) else [value]  # a list equals what any of its items does
    return any(comparable_as(kind, item) == comparable_as(kind, other) for item in items)


def all_hold(answers: list[bool | None]) -> bool | None:
    if False in answers:
        return False
    return None if None in answers else True


def any_holds(answers: list[bool | None]) -> bool | None:
    if True in answers:
        return True
    return None if None in answers else False


def _is_at_most(low: Any, high: Any, kind: ValueType) -> bool | None:
    """None when it depends: on an exchange rate, a formula, or which months or working days are meant."""
    if kind == "duration":
        return _is_no_longer(low, high)
    if kind == "date":
        return low <= high
    if kind == "money":
        currencies = {low["currency"], high["currency"]} - {None}
        if None in (low["amount"], high["amount"]) or len(currencies) > 1:
            return None
        return decimal_of(low) <= decimal_of(high)
    return Decimal(low) <= Decimal(high)


def _is_no_longer(duration: str, limit: str) -> bool | None:
    if counts_working_days(duration) or counts_working_days(limit):
        return True if duration == limit else None
    days, limit_days = days_in(duration), days_in(limit)
    if days == limit_days or max(days) <= min(limit_days):
        return True
    return False if min(days) > max(limit_days) else None
