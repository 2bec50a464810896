"""Find the order that an invoice names: in the tenant's list, or among its stored orders."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations
from typing import Any, NamedTuple

from pagemill.pipeline.doctypes.forms.same_vendor import is_same_vendor
from pagemill.pipeline.extraction.facets import text_of, texts_of
from pagemill.pipeline.intake.order_list import order_key
from pagemill.pipeline.intake.vendor_list import is_placeholder
from pagemill.pipeline.text.amounts import decimal_of
from pagemill.pipeline.text.document_numbers import likeness, likest
from pagemill.pipeline.types.history import History, Related
from pagemill.pipeline.types.orders import Order, OrderLine
from pagemill.pipeline.types.record import Issue, Record

UNKNOWN_ORDER = "unknown_order"
ORDER_UNCLEAR = "order_unclear"


class Found(NamedTuple):
    """The `order` that an invoice is checked against, the stored `document` of it, and what stands against either."""

    order: Order | None = None
    document: Record | None = None
    issue: Issue | None = None


class _Stored(NamedTuple):
    order: Order
    related: Related


def order_numbers(record: Record) -> list[str]:
    """The invoice's `po_number`, or each of its candidates if it is ambiguous."""
    return [number for number in texts_of(record, "po_number") if not is_placeholder(number)]


def amount_of(money: Any) -> Decimal | None:
    return decimal_of(money) if money else None


def is_from(vendor: str | None, order: Order) -> bool:
    """True also where the invoice or the order names no vendor."""
    return not (vendor and order.vendor) or is_same_vendor(vendor, order.vendor)


def order_named_by(invoice: Record, history: History) -> Found:
    """An unsure number is settled if just one of its readings is an order with the invoice's own vendor."""
    vendor = text_of(invoice, "vendor_name")
    numbers = order_numbers(invoice)
    results = [_order_numbered(number, vendor, history) for number in numbers]
    if results and invoice.value("po_number"):
        return results[0]
    with_vendor = {found.order: found for found in results if found.order and is_from(vendor, found.order)}
    if len(with_vendor) == 1:
        return with_vendor.popitem()[1]
    if any(found.order or found.issue for found in results):
        return Found(issue=_unclear(f"po_number may be {' or '.join(numbers)}, which settles no order of this vendor."))
    return Found()


def _order_numbered(number: str, vendor: str | None, history: History) -> Found:
    """The list goes before a stored document, since anybody can send one in."""
    stored = _stored_order(number, vendor, history)
    in_list = history.listed_orders(order_key(number))
    if in_list is None:
        return stored
    alike = [order for order in in_list if likeness(number, order.number)]
    listed = likest(number, [order for order in alike if is_from(vendor, order)] or alike, lambda order: order.number)
    if len(listed) > 1:
        return _any_of(number, listed)
    if not listed:
        is_vouched_for = stored.document and stored.document.review and stored.document.status == "accepted"
        message = f"The order {number} is not in the list of orders."
        issue = Issue(code=UNKNOWN_ORDER, field="po_number", message=message)
        return stored if is_vouched_for else stored._replace(issue=issue)
    order = listed[0]
    if not (stored.order and likeness(order.number, stored.order.number) and is_from(order.vendor, stored.order)):
        return Found(order)
    if order.has_figures:
        return Found(order, stored.document)
    return stored._replace(order=stored.order.model_copy(update={"vendor": order.vendor or stored.order.vendor}))


def _stored_order(number: str, vendor: str | None, history: History) -> Found:
    alike = [stored for stored in _stored_orders(order_key(number), history) if likeness(number, stored.order.number)]
    versions = [stored for stored in alike if is_from(vendor, stored.order)] or alike
    if not _are_one_order(versions):
        versions = likest(number, versions, lambda stored: stored.order.number)
    if not _are_one_order(versions):
        return _any_of(number, [stored.order for stored in versions])
    if not versions:
        return Found()
    newest, *rivals = _newest(versions)
    if any(rival.order != newest.order for rival in rivals):
        names = ", ".join(sorted(stored.related.record.name for stored in (newest, *rivals)))
        message = f"The order {number} came in several forms at once: {names}. Reject those that no longer hold."
        return Found(issue=_unclear(message))
    return Found(newest.order, newest.related.record, _unread(newest))


def _stored_orders(key: str, history: History) -> list[_Stored]:
    if key not in history.memo:
        history.memo[key] = [_Stored(_as_order(related.record), related) for related in history.known_as(key)]
    return list(history.memo[key])


def _are_one_order(versions: Sequence[_Stored]) -> bool:
    return all(likeness(one.order.number, other.order.number) for one, other in combinations(versions, 2))


def _newest(versions: Sequence[_Stored]) -> list[_Stored]:
    """An amended order takes the place of the earlier one: by its date, and then by its arrival."""
    dates = [stored.related.record.value("order_date") for stored in versions]
    if all(dates):
        versions = [stored for stored, day in zip(versions, dates, strict=True) if day == max(dates)]
    last = max(stored.related.arrived_at for stored in versions)
    return [stored for stored in versions if stored.related.arrived_at == last]


def _unread(stored: _Stored) -> Issue | None:
    """An order whose vendor or amount was not read cannot be checked against, so it holds the invoice."""
    order, record = stored.order, stored.related.record
    if record.status == "accepted" or (order.vendor and order.has_figures):
        return None
    missing = "amount" if order.vendor else "vendor"
    return _unclear(f"No {missing} was read on the order {order.number}. Review {record.name} first.")


def _any_of(number: str, orders: Sequence[Order]) -> Found:
    numbers = ", ".join(sorted({order.number for order in orders}))
    return Found(issue=_unclear(f"{number} could be any of {len(orders)} orders: {numbers}."))


def _unclear(message: str) -> Issue:
    return Issue(code=ORDER_UNCLEAR, field="po_number", message=message)


def _as_order(record: Record) -> Order:
    """A total with no other subtotal beside it may be net or gross."""
    net, total = amount_of(record.value("subtotal")), amount_of(record.value("total"))
    is_gross = net is not None and total is not None and total > net
    lines = [
        OrderLine(
            description=item.get("description"),
            quantity=item.get("quantity"),
            unit_price=amount_of(item.get("unit_price")),
            amount=amount_of(item.get("line_total")),
        )
        for item in record.value("line_items") or ()
    ]
    return Order(
        number=record.value("po_number"),
        vendor=text_of(record, "vendor_name"),
        currencies=tuple(filter(None, [text_of(record, "currency")])),
        net=net,
        gross=total if is_gross else None,
        amount=total if net is None else None,
        lines=tuple(lines),
    )
