"""Which records a table, a search or an export is about."""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date, timedelta
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, NonNegativeInt, ValidationError, field_validator, model_validator
from sqlalchemy import case

from pagemill.pipeline.store.expressions import Entry, Position
from pagemill.pipeline.store.table_keys import KEY_LENGTH, LARGEST_AMOUNT, entry_start, in_units, rule_key
from pagemill.pipeline.store.tables import documents
from pagemill.pipeline.text.bounds import Amount, typed_amount, typed_period
from pagemill.pipeline.text.matching import comparable
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.typed import typed_value
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.record import Frozen, RecordStatus
from pagemill.pipeline.types.user_files import keyword

MAX_DAYS = 100_000
MAX_RULES = 50
DATE_LENGTH = len("2026-04-03")
_ANSWERS = {"true": "true", "yes": "true", "false": "false", "no": "false", "unknown": "unknown"}
_RULE = re.compile(r"([^=:]+)[=:]\s*(\w+)\s*")


def listed(given: Any) -> list[str]:
    """Of names that come as a list, with commas between them, or both."""
    texts = given if isinstance(given, list | tuple) else [given]
    return [name.strip() for text in texts for name in str(text).split(",") if name.strip()]


Keyword = BeforeValidator(lambda text: keyword(str(text)))
Typed = Annotated[str, BeforeValidator(lambda value: str(value).strip())]


class Filters(Frozen):
    """A record must meet them all. docs/export.md says what each takes."""

    model_config = ConfigDict(extra="forbid")

    kind: Typed | None = None
    status: Annotated[RecordStatus, Keyword] | None = None
    party: Typed | None = None
    date_from: date | None = None
    date_to: date | None = None
    date_field: Annotated[str, Keyword] | None = None
    min_amount: Typed | None = None
    max_amount: Typed | None = None
    currency: Typed | None = None
    rule: Annotated[list[str], BeforeValidator(listed)] = []
    governing_law: Typed | None = None
    notice_within: NonNegativeInt | None = None
    expires_within: NonNegativeInt | None = None

    @field_validator("date_from", mode="before")
    @classmethod
    def _first_day(cls, given: Any) -> Any:
        return given if isinstance(given, date) else typed_period(str(given).strip()).first

    @field_validator("date_to", mode="before")
    @classmethod
    def _last_day(cls, given: Any) -> Any:
        return given if isinstance(given, date) else typed_period(str(given).strip()).last

    @field_validator("min_amount", "max_amount")
    @classmethod
    def _is_an_amount(cls, typed: str) -> str:
        if abs(typed_amount(typed).amount) > LARGEST_AMOUNT:
            raise ValueError(f"{typed!r} is beyond {LARGEST_AMOUNT:,}")
        return typed

    @field_validator("currency")
    @classmethod
    def _currency_code(cls, typed: str) -> str | None:
        if re.fullmatch("[A-Za-z]{3}", typed):
            return typed.upper()
        try:
            return typed_amount(f"1.00 {typed}").currency
        except ValueError:
            raise ValueError(f"{typed!r} is no one currency; write it like EUR") from None

    @field_validator("party")
    @classmethod
    def _has_a_letter(cls, typed: str) -> str:
        if not name_key(typed):
            raise ValueError(f"{typed!r} has no letter or digit")
        return typed

    @field_validator("governing_law")
    @classmethod
    def _place(cls, typed: str) -> str:
        return str(typed_value(typed, "place"))

    @field_validator("rule")
    @classmethod
    def _rules_with_answers(cls, typed: list[str]) -> list[str]:
        if len(typed) > MAX_RULES:
            raise ValueError(f"give at most {MAX_RULES}")
        return list(map(_rule_with_answer, typed))

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.date_from and self.date_to and self.date_from > self.date_to:
            raise ValueError(f"the dates run backwards, from {self.date_from} to {self.date_to}")
        if self.least and self.most and self.least.amount > self.most.amount:
            raise ValueError(f"the least amount, {self.least.amount}, is above the most, {self.most.amount}")
        if len(self.currencies) > 1:
            raise ValueError(f"a record has one currency, but {' and '.join(sorted(self.currencies))} are asked for")
        return self

    @model_validator(mode="wrap")
    @classmethod
    def _refused_with_the_cause(cls, given: Any, validate: Callable[[Any], Self]) -> Self:
        """It comes last, so that it surrounds the others. A form sends its empty boxes too."""
        if isinstance(given, Mapping):
            given = {name: value for name, value in given.items() if value is not None and str(value).strip()}
        try:
            return validate(given)
        except ValidationError as error:
            problems = [": ".join([*map(str, one["loc"][:1]), one["msg"]]) for one in error.errors()]
            raise UsageError("bad_filter", "; ".join(problems).replace("Value error, ", "") + ".") from error

    @property
    def least(self) -> Amount | None:
        return typed_amount(self.min_amount) if self.min_amount else None

    @property
    def most(self) -> Amount | None:
        return typed_amount(self.max_amount) if self.max_amount else None

    @property
    def currencies(self) -> set[str]:
        """An amount that names its currency is about that currency."""
        named = [self.currency, *(bound.currency for bound in (self.least, self.most) if bound)]
        return set(filter(None, named))

    @property
    def answers(self) -> list[tuple[str, str]]:
        """Each rule's name, and the answer that it must have."""
        return [(name, answer) for name, _, answer in (rule.partition("=") for rule in self.rule)]


EVERYTHING = Filters()


def _rule_with_answer(typed: str) -> str:
    match = _RULE.fullmatch(typed)
    if not match or match[2].lower() not in _ANSWERS:
        raise ValueError(f"{typed!r} is no rule with its answer; write NAME=true, NAME=false or NAME=unknown")
    return f"{keyword(match[1])}={_ANSWERS[match[2].lower()]}"


def conditions_of(filters: Filters) -> list[Any]:
    """On `documents`."""
    column = documents.c
    conditions = [*_date_conditions(filters), *_amount_conditions(filters)]
    if filters.kind:
        conditions.append(column.schema.in_(spellings(filters.kind)))
    if filters.status:
        conditions.append(column.status == filters.status)
    if filters.party:
        key = name_key(filters.party)
        conditions.append((Position(column.parties, key) > 0) | (Position(column.main_party, key) > 0))
    for name, answer in filters.answers:
        conditions.append(Position(column.sort_keys, entry_start(rule_key(name)) + answer) > 0)
    if filters.governing_law:
        conditions.append(column.governing_law == comparable("governing_law", filters.governing_law))
    if filters.notice_within is not None:
        conditions.append(_needs_notice_within(filters.notice_within))
    if filters.expires_within is not None:
        conditions.append(_is_within(column.expiration_date, filters.expires_within))
    return conditions


def spellings(kind: str) -> list[str]:
    """A user's schema keeps its name as it was written."""
    return sorted({kind, keyword(kind)})


def stored_key(name: str, length: int = KEY_LENGTH) -> Any:
    """A value's entry in `sort_keys`, or null. The dates that an agreement's renewals move have columns instead."""
    stated = Entry(documents.c.sort_keys, entry_start(name), length)
    if name in ("expiration_date", "notice_deadline"):
        return case((documents.c.term_state.is_(None), stated), else_=documents.c[name])
    return stated


def _date_conditions(filters: Filters) -> Iterator[Any]:
    day = stored_key(filters.date_field, DATE_LENGTH) if filters.date_field else documents.c.main_date
    if filters.date_from or filters.date_to:
        yield day.between(str(filters.date_from or date.min), str(filters.date_to or date.max))


def _amount_conditions(filters: Filters) -> Iterator[Any]:
    if least := filters.least:
        yield documents.c.main_amount >= in_units(least.amount)
    if most := filters.most:
        yield documents.c.main_amount <= in_units(most.amount)
    for currency in filters.currencies:
        yield documents.c.main_currency == currency


def _needs_notice_within(days: int) -> Any:
    """An agreement that may renew, and whose deadline is unknown, may well need it."""
    column = documents.c
    is_due = _is_within(column.deadline, days) & (column.term_state == "notice_due")
    is_stated = _is_within(column.notice_deadline, days)  # a user's own type may have the field, and no schedule
    return is_due | is_stated | (column.term_state == "notice_unknown")


def _is_within(column: Any, days: int) -> Any:
    today = date.today()
    return column.between(str(today), str(today + timedelta(min(days, MAX_DAYS))))
