"""What the catalog keeps of a record so that a table can sort, filter and sum without opening it. It needs no SQL."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from pagemill.pipeline.text.amounts import decimal_of
from pagemill.pipeline.text.deadlines.schedule import Stage
from pagemill.pipeline.text.durations import is_duration, span_of
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.words import fold
from pagemill.pipeline.types.direction import SIGNS, Direction
from pagemill.pipeline.types.record import Record

DATES = (
    "invoice_date",
    "order_date",
    "quote_date",
    "reminder_date",
    "statement_date",
    "agreement_date",
    "effective_date",
)
AMOUNTS = ("total", "contract_value", "closing_balance", "amount_due")
PARTIES = ("vendor_name", "parties")
AMOUNT_DECIMALS = 4  # the most that a currency has
LARGEST_AMOUNT = Decimal(9 * 10**14)  # with those decimals, it fits 64 bits
KEY_LENGTH = 20
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
DECIMAL = re.compile(r"-?\d+(\.\d+)?")
_ENTRY = re.compile(r"\t([^=]+)=([^\t]*)")


class MainValues(NamedTuple):
    """The date, party and amount that stand for a record of any kind. A credit's amount is negative."""

    date: str | None
    party: str | None
    amount: Decimal | None
    currency: str | None


class TableKeys(NamedTuple):
    """`main_amount` is a whole number, so that both databases sum it exactly.

    `sort_keys` has an entry for each value and rule, in one text: a row for each would slow every job.
    """

    main_date: str | None = None
    main_party: str | None = None
    main_amount: int | None = None
    main_currency: str | None = None
    sort_keys: str = ""


def table_keys(record: Record, direction: Direction | None) -> TableKeys:
    main = main_values(record, direction)
    sign = SIGNS.get(direction, 1)
    keys = {name: sort_key(field.value, sign) for name, field in record.fields.items() if field.value is not None}
    keys.update((rule_key(name), verdict.answer) for name, verdict in record.rules.items())
    return TableKeys(
        main_date=main.date,
        main_party=main.party and name_key(main.party),
        main_amount=None if main.amount is None else in_units(main.amount),
        main_currency=main.currency,
        sort_keys=_joined(keys),
    )


def main_values(record: Record, direction: Direction | None) -> MainValues:
    """By the usual names of fields. A kind that has none of them gives its first date, its names and its first sum."""
    usual_dates = [name for name in DATES if name in record.fields]
    dates = filter(_is_date, map(record.value, usual_dates or record.fields))
    usual_amounts = [name for name in record.fields if name in AMOUNTS]
    money: Mapping[str, Any] = next(filter(_is_money, map(record.value, usual_amounts[:1] or record.fields)), {})
    currency = money.get("currency") or record.value("currency")
    return MainValues(
        date=next(dates, None),
        party=" | ".join(dict.fromkeys(_party_names(record))) or None,
        amount=_summable(money, direction),
        currency=currency if isinstance(currency, str) else None,
    )


def amended_keys(sort_keys: str, stage: Stage) -> dict[str, Any]:
    """Those of an agreement from the day when an amendment takes effect."""
    keys = dict(_ENTRY.findall(sort_keys))
    keys.update((name, "" if value is None else sort_key(value)) for name, value in stage.amended.items())
    keys.update((rule_key(name), answer) for name, answer in stage.answers.items())
    money: Any = stage.value
    amount = _summable(money, None) if _is_money(money) else None
    return {
        "main_amount": None if amount is None else in_units(amount),
        "main_currency": None if amount is None else money["currency"],
        "sort_keys": _joined(keys),
    }


def in_units(amount: Decimal) -> int:
    return round(amount.scaleb(AMOUNT_DECIMALS))


def entry_start(name: str) -> str:
    """A tab sorts before all that a key holds, so a short key sorts before a longer one."""
    return f"\t{name}="


def rule_key(name: str) -> str:
    return f"rule {name}"


def sort_key(value: Any, sign: int = 1) -> str:
    """Text that sorts as the value should: amounts, numbers and durations by size, and a list by its first name."""
    if isinstance(value, list):
        return sort_key(value[0].get("name") or "") if value else ""
    if isinstance(value, dict):
        return _number_key(_signed(value, sign)) if _is_money(value) else ""
    text = str(value)
    if DECIMAL.fullmatch(text):
        return _number_key(Decimal(text))
    if is_duration(text):
        span = span_of(text)
        return _number_key(Decimal(span.years * 365 + span.months * 30 + span.days))
    return " ".join(fold(text[:KEY_LENGTH]).replace("\0", " ").split())


def _joined(keys: Mapping[str, str]) -> str:
    return "".join(entry_start(name) + key for name, key in keys.items() if key)


def _number_key(number: Decimal) -> str:
    """Shifted so that none is negative, and all of one width."""
    bounded = max(-LARGEST_AMOUNT, min(number, LARGEST_AMOUNT))
    return f"{in_units(bounded + LARGEST_AMOUNT):0{KEY_LENGTH}}"


def _summable(money: Mapping[str, Any], direction: Direction | None) -> Decimal | None:
    if not money or (direction and direction not in SIGNS):
        return None
    amount = _signed(money, SIGNS.get(direction, 1))
    return amount if abs(amount) <= LARGEST_AMOUNT else None


def _signed(money: Mapping[str, Any], sign: int) -> Decimal:
    """A credit's amount may have its minus already."""
    amount = decimal_of(money)
    return -abs(amount) if sign < 0 else amount


def _party_names(record: Record) -> Iterator[str]:
    own_fields = record.provenance.get("schema", {}).get("fields", {})
    own_names = [name for name, spec in own_fields.items() if spec["type"] == "name"]
    for value in map(record.value, [name for name in PARTIES if name in record.fields] or own_names):
        names = [item.get("name") for item in value] if isinstance(value, list) else [value]
        yield from (name for name in names if isinstance(name, str))


def _is_date(value: Any) -> bool:
    return isinstance(value, str) and bool(ISO_DATE.fullmatch(value))


def _is_money(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("amount"), str)
