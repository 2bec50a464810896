"""Which way a record's money goes. Its own amounts have no sign, so whatever shows or sums them asks here."""

from decimal import Decimal
from typing import Any

from pagemill.pipeline.types.direction import SIGNS, Direction
from pagemill.pipeline.types.record import Record

# Not every field of the schema: a record stays an invoice when a later release adds one.
_INVOICE_FIELDS = frozenset({"document_type", "vendor_name", "vendor_tax_id", "invoice_number", "total", "amount_due"})


def looks_unpayable(record: Record) -> bool:
    """The reader took it for a receipt, a reminder or the like, whatever a reviewer has said since."""
    return any(issue.code == "not_payable" for issue in record.issues)


def direction_of(record: Record) -> Direction | None:
    """None unless it is an invoice. Accepting a receipt does not make it payable; settling its type does."""
    if not record.fields.keys() >= _INVOICE_FIELDS:
        return None
    kind = record.fields["document_type"]
    if looks_unpayable(record) and not (kind.reviewed and kind.value):
        return "not_payable"
    if kind.value == "credit_note":
        return "credit"
    if kind.value is None or _is_negative(record.value("total")):
        return "unsettled"
    if kind.value != "invoice":
        return "not_payable"
    return "refund" if _is_negative(record.value("amount_due")) else "bill"


def signed_values(record: Record) -> dict[str, Any]:
    """Each field's value, fit to be summed: a credit's money is negative, and that of no bill or credit is None."""
    direction = direction_of(record)
    values = {name: field.value for name, field in record.fields.items()}
    if direction is None or SIGNS.get(direction) == 1:
        return values
    signed = {name: _signed(value, direction) for name, value in values.items()}
    for name in ("total", "amount_due"):
        if direction == "credit" and _is_negative(values[name]):
            signed[name] = values[name]  # it has its sign already
    return signed


def _signed(value: Any, direction: Direction) -> Any:
    if isinstance(value, list):
        return [_signed(item, direction) for item in value]
    if not isinstance(value, dict):
        return value
    if not isinstance(value.get("amount"), str):
        return {key: _signed(inner, direction) for key, inner in value.items()}
    if direction != "credit":
        return None
    return dict(value, amount=f"{-Decimal(value['amount']):f}")


def _is_negative(money: Any) -> bool:
    return isinstance(money, dict) and Decimal(money.get("amount") or 0) < 0
