"""The ends of a range of dates or amounts, as people type them into a filter."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta

from pagemill.pipeline.text.amounts import decimal_of
from pagemill.pipeline.text.currencies import decimals_of
from pagemill.pipeline.text.typed import typed_value

_DAYS = [  # only those who put the day first write dots
    re.compile(r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})"),
    re.compile(r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)"),
]
_YEAR = re.compile(r"\d{4}")
_MONTHS = [re.compile(r"(?P<year>\d{4})[-/](?P<month>\d\d?)"), re.compile(r"(?P<month>\d\d?)[-/.](?P<year>\d{4})")]
_QUARTERS = [
    re.compile(r"[qt](?P<quarter>[1-4])[ /-]?(?P<year>\d{4})", re.IGNORECASE),
    re.compile(r"(?P<year>\d{4})[ /-]?[qt](?P<quarter>[1-4])", re.IGNORECASE),
]
_NAMED_MONTH = re.compile(r"[^\W\d_][^\d]*\d{4}")
_THOUSANDS = re.compile(r"(?<![\d.,])([1-9]\d{0,2})[.,](\d{3})(?![\d.,])")


class Period(NamedTuple):
    first: date
    last: date


class Amount(NamedTuple):
    amount: Decimal
    currency: str | None = None


def typed_period(text: str) -> Period:
    """A day, or a whole month, quarter or year. Raises ValueError unless it reads in just one way."""
    with suppress(ValueError):  # such as a thirteenth month, which is refused below
        if period := _period(text):
            return period
    day = date.fromisoformat(str(typed_value(text, "date")))
    return Period(day, day)


def typed_amount(text: str) -> Amount:
    """Nobody bounds a sum to the thousandth, so "1,000" and "1.000" are a thousand, unless the currency has those."""
    text = text.replace("−", "-")
    money: Any = typed_value(_THOUSANDS.sub(r"\1\2", text), "money")
    if decimals_of(money["currency"]) > 2:
        money = typed_value(text, "money")
    return Amount(decimal_of(money), money["currency"])


def _period(text: str) -> Period | None:
    if parts := _numbers(_DAYS, text):
        return Period(date(**parts), date(**parts))
    if _YEAR.fullmatch(text):
        return _months_from(date(int(text), 1, 1), 12)
    if parts := _numbers(_QUARTERS, text):
        return _months_from(date(parts["year"], parts["quarter"] * 3 - 2, 1), 3)
    if parts := _numbers(_MONTHS, text):
        return _months_from(date(**parts, day=1), 1)
    if _NAMED_MONTH.fullmatch(text):
        return _months_from(date.fromisoformat(str(typed_value(f"1 {text}", "date"))), 1)
    return None


def _numbers(patterns: list[re.Pattern[str]], text: str) -> dict[str, int]:
    for pattern in patterns:
        if match := pattern.fullmatch(text):
            return {name: int(digits) for name, digits in match.groupdict().items()}
    return {}


def _months_from(first: date, months: int) -> Period:
    return Period(first, first + relativedelta(months=months, days=-1))
