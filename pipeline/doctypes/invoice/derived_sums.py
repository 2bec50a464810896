"""Sums that a paper does not print, worked out again after a reviewer has corrected their parts."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from math import prod
from typing import Any

from pagemill.pipeline.text.amounts import decimal_of, money
from pagemill.pipeline.types.record import Field, Fields


def with_sums(stated: Fields, corrected: Collection[str]) -> Fields:
    """For a bill or any of its kin, whichever of these fields it has."""
    fields = dict(stated)
    changed = set(corrected)
    if _follows(fields, "tax", ["taxes"], changed):
        fields["tax"] = _sum(fields, ["taxes"], [tax["amount"] for tax in _items(fields["taxes"])])
        changed.add("tax")
    if _follows(fields, "subtotal", ["total", "tax"], changed):
        fields["subtotal"] = _net(fields)
    if _follows(fields, "amount_due", ["invoices"], changed):
        owed = [invoice.get("amount_due") or invoice.get("amount") for invoice in _items(fields["invoices"])]
        fields["amount_due"] = _sum(fields, ["invoices"], owed)
    return fields


def _follows(fields: Fields, name: str, parts: list[str], changed: set[str]) -> bool:
    """It was worked out from these parts, or is missing and can be now."""
    if not fields.keys() >= {name, *parts} or fields[name].reviewed or changed.isdisjoint(parts):
        return False
    can_be_filled = fields[name].status == "not_found" and all(fields[part].value for part in parts)
    return fields[name].derived_from == parts or can_be_filled


def _items(field: Field) -> list[Any]:
    return field.value if isinstance(field.value, list) else []


def _net(fields: Fields) -> Field:
    total, tax = fields["total"].value, fields["tax"].value
    taken_off = [amount for amount in (tax, fields["adjustment"].value) if isinstance(amount, dict)]
    negated = [dict(amount, amount=-decimal_of(amount)) for amount in taken_off]
    return _sum(fields, ["total", "tax"], [total, *negated])


def _sum(fields: Fields, parts: list[str], amounts: Sequence[Any]) -> Field:
    if not (amounts and all(amounts)):
        return Field(status="not_found", derived_from=parts)
    return Field(
        status="found",
        value=money(sum(map(decimal_of, amounts), Decimal(0)), amounts[0]["currency"]),
        evidence=[piece for part in parts for piece in fields[part].evidence],
        confidence=round(prod(fields[part].confidence or 1 for part in parts), 4),
        derived_from=parts,
    )
