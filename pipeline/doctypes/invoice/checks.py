"""Checks across an invoice's fields. They flag, and never change a value."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from pagemill.pipeline.doctypes.invoice.rounding import Rounding
from pagemill.pipeline.doctypes.invoice.vat_rates import unknown_rates
from pagemill.pipeline.text.amounts import decimal_of
from pagemill.pipeline.text.identifiers import has_wrong_check_digits, is_valid_iban
from pagemill.pipeline.text.typed import typed_value
from pagemill.pipeline.types.record import Field, Issue, issues_for

Values = dict[str, Any]


def _amount(money: Any) -> Decimal:
    return decimal_of(money) if money else Decimal(0)


def _rounding(values: Values) -> Rounding:
    return Rounding.of(values["currency"])


def invoice_issues(fields: dict[str, Field], review_above: Sequence[str] = ()) -> Iterator[Issue]:
    values: Values = {name: field.value for name, field in fields.items()}
    for name in ("discount", "shipping", "charges", "adjustment"):
        if fields[name].candidates:  # too unsure to be given, it may still explain a sum
            values[name] = fields[name].candidates[0].value
    for check in (_products, _lines_to_subtotal, _subtotal_to_total, unknown_rates, _dates, _check_digits, _refund):
        yield from check(values)
    yield from _corroboration(fields, values)
    yield from _limit(values, review_above)


def _products(values: Values) -> Iterator[Issue]:
    rounding = _rounding(values)
    for number, item in enumerate(values["line_items"] or (), 1):
        if not (item.get("quantity") and item.get("unit_price")):
            continue
        quantity = Decimal(item["quantity"])
        price = _amount(item["unit_price"])
        amount = _amount(item["line_total"])
        unadjusted = abs(amount) - _amount(item.get("adjustment"))
        if not rounding.is_product(abs(quantity), abs(price), unadjusted):
            message = f"Line {number}: {quantity} times {price} is not {amount}."
            yield Issue(code="line_mismatch", field="line_items", message=message)


def _line_sum(values: Values) -> Decimal:
    return abs(sum((_amount(item["line_total"]) for item in values["line_items"] or ()), Decimal(0)))


def _lines_come_to(values: Values, name: str) -> bool:
    """Discount and shipping may be lines themselves, or come after them."""
    lines = _line_sum(values)
    if not (values[name] and lines):
        return False
    discount = _amount(values["discount"])
    shipping = _amount(values["shipping"])
    charged = lines + _amount(values["charges"])
    sums = [lines, charged, charged - discount, charged + shipping, charged - discount + shipping]
    rounding = _rounding(values)
    roundings = 1 + len(values["line_items"]) // 2
    return any(rounding.is_close(_amount(values[name]), possible, roundings) for possible in sums)


def _lines_add_up(values: Values) -> bool:
    """Lines whose prices include the tax come to the total."""
    return _lines_come_to(values, "subtotal") or _lines_come_to(values, "total")


def _lines_to_subtotal(values: Values) -> Iterator[Issue]:
    name = "subtotal" if values["subtotal"] else "total"
    lines = _line_sum(values)
    if lines and values[name] and not _lines_add_up(values):
        message = f"The lines come to {lines}, but the {name} is {_amount(values[name])}."
        yield Issue(code="lines_mismatch", field="line_items", message=message)


def _subtotal_to_total(values: Values) -> Iterator[Issue]:
    if not (values["subtotal"] and values["total"]):
        return
    subtotal = _amount(values["subtotal"])
    tax = _amount(values["tax"])
    total = _amount(values["total"])
    if not _rounding(values).is_close(subtotal + tax + _amount(values["adjustment"]), total):
        message = f"The subtotal, {subtotal}, and the tax, {tax}, come to {subtotal + tax}, not to {total}."
        yield from issues_for(["total", "subtotal", "tax"], "totals_mismatch", message)


def _corroboration(fields: dict[str, Field], values: Values) -> Iterator[Issue]:
    """A total that nothing else on the invoice leads to could be any figure."""
    has_printed_subtotal = values["subtotal"] and not fields["subtotal"].derived_from
    is_confirmed = fields["total"].confidence == 1  # by embedded XML or a reviewer
    if values["total"] and not (has_printed_subtotal or is_confirmed or values["taxes"] or _lines_add_up(values)):
        message = "No subtotal, tax rate or sum of lines confirms the total."
        yield Issue(code="total_unconfirmed", field="total", message=message)


def _dates(values: Values) -> Iterator[Issue]:
    issued, due = values["invoice_date"], values["due_date"]
    if issued and due and due < issued:
        message = f"It is due on {due}, but dated {issued}."
        yield from issues_for(["due_date", "invoice_date"], "due_before_issue", message)


def _check_digits(values: Values) -> Iterator[Issue]:
    if values["iban"] and not is_valid_iban(values["iban"]):
        yield Issue(code="iban_invalid", field="iban", message=f"The check digits of {values['iban']} are wrong.")
    if values["vendor_tax_id"] and has_wrong_check_digits(values["vendor_tax_id"]):
        message = f"The check digits of {values['vendor_tax_id']} are wrong."
        yield Issue(code="tax_id_invalid", field="vendor_tax_id", message=message)


def _refund(values: Values) -> Iterator[Issue]:
    due = _amount(values["amount_due"])
    if due < 0:
        message = f"More was paid than is charged: {-due} is owed to the buyer, and nothing is to be paid."
        yield Issue(code="refund_due", field="amount_due", message=message)


def _limit(values: Values, review_above: Sequence[str]) -> Iterator[Issue]:
    """A limit without a currency serves any. A total in a currency that has no limit is held."""
    if not (review_above and values["total"]):
        return
    limits: list[Any] = [typed_value(text, "money") for text in review_above]
    by_currency = {limit["currency"]: _amount(limit) for limit in limits}
    limit = by_currency.get(values["currency"], by_currency.get(None))
    amount = max(_amount(values["total"]), _amount(values["amount_due"]))
    if limit is None:
        yield Issue(code="over_limit", field="total", message=f"No review limit is set for {values['currency']}.")
    elif amount > limit:
        yield Issue(code="over_limit", field="total", message=f"{amount} is over the review limit of {limit}.")
