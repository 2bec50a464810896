"""Check an invoice against the order that it names. It may bill less than was ordered, but not more."""

from collections.abc import Iterator
from decimal import Decimal

from pagemill.pipeline.doctypes.purchase_order.billing import (
    Billed,
    BilledLine,
    Ledger,
    billed_key,
    is_credit,
    is_in_currency,
)
from pagemill.pipeline.doctypes.purchase_order.finding import (
    ORDER_UNCLEAR,
    UNKNOWN_ORDER,
    amount_of,
    is_from,
    order_named_by,
    order_numbers,
)
from pagemill.pipeline.extraction.facets import text_of
from pagemill.pipeline.intake.order_list import order_key
from pagemill.pipeline.types.history import CrossCheck, History, Keys, Related, is_held_as_duplicate
from pagemill.pipeline.types.orders import Order
from pagemill.pipeline.types.record import Issue, Record
from pagemill.pipeline.types.settings import OrderTolerance

VENDOR = "order_vendor_differs"
CURRENCY = "order_currency_differs"
AMOUNT = "order_amount_exceeded"
LINE = "order_line_unknown"
PRICE = "order_price_exceeded"
QUANTITY = "order_quantity_exceeded"
CODES = (UNKNOWN_ORDER, ORDER_UNCLEAR, VENDOR, CURRENCY, AMOUNT, LINE, PRICE, QUANTITY)
ROUNDING = Decimal("0.01")  # of a line, or of an invoice


def keys(invoice: Record) -> Keys:
    numbers = order_numbers(invoice)
    return Keys(own=list(map(billed_key, numbers)), named=list(map(order_key, numbers)))


def cross_check(invoice: Related, history: History, tolerance: OrderTolerance) -> CrossCheck:
    """A duplicate is checked once a reviewer has said that it is none."""
    if is_held_as_duplicate(invoice.record):
        return CrossCheck()
    found = order_named_by(invoice.record, history)
    issues = [found.issue] if found.issue else []
    if found.order is None:
        return CrossCheck(issues=issues)
    issues += _mismatches(invoice, found.order, history, tolerance)
    links = [found.document.document_id] if found.document else []
    return CrossCheck(links, issues, depends_on=[billed_key(found.order.number)])


def _mismatches(invoice: Related, order: Order, history: History, tolerance: OrderTolerance) -> Iterator[Issue]:
    record = invoice.record
    vendor = text_of(record, "vendor_name")
    if not is_from(vendor, order):
        message = f"vendor_name is {vendor}, but the order {order.number} went to {order.vendor}."
        yield Issue(code=VENDOR, field="vendor_name", message=message)
    if not is_in_currency(record, order):
        ordered_in = " or ".join(order.currencies)
        message = f"currency is {record.value('currency')}, but the order {order.number} is in {ordered_in}."
        yield Issue(code=CURRENCY, field="currency", message=message)
    elif not is_credit(invoice):
        ledger = Ledger.of(order, history)
        own, before = ledger.billed_by(record), ledger.before(invoice)
        if issue := _excess(own, before, order, tolerance):
            yield issue
        for line in ledger.lines_of(record):
            yield from _line_issues(line, record, order, tolerance)
        yield from _quantity_issues(own, before, order, tolerance)


def _excess(own: Billed, before: Billed, order: Order, tolerance: OrderTolerance) -> Issue | None:
    """Net against net, and gross against gross."""
    billed = before.plus(own)

    def slack(ordered: Decimal) -> Decimal:
        return max(min(ordered * tolerance.amount_percent / 100, tolerance.amount_limit), ROUNDING)

    def issue(field: str, amount: Decimal, earlier: Decimal, ordered: str) -> Issue:
        message = f"{field} is {_with_earlier(amount, earlier)}, but the order {order.number} is for {ordered}."
        return Issue(code=AMOUNT, field=field, message=message)

    net, unspecified = order.net, order.amount
    if net is None and unspecified is not None and _is_sum_of_lines(unspecified, order):
        net = unspecified
    if net is not None and billed.net > net + slack(net):
        return issue("subtotal", own.net, before.net, f"{net} net")
    if order.gross is not None and order.gross != net and billed.gross > order.gross + slack(order.gross):
        return issue("total", own.gross, before.gross, f"{order.gross} gross")
    if unspecified is not None and net is None and order.gross is None:
        # Invoices whose net comes to just that amount show that it is net. Any others must fit it with their tax.
        is_billed_in_full = abs(billed.net - unspecified) <= slack(unspecified)
        if billed.gross > unspecified + slack(unspecified) and not is_billed_in_full:
            return issue("total", own.gross, before.gross, f"{unspecified}, and does not say whether that is net")
    return None


def _is_sum_of_lines(amount: Decimal, order: Order) -> bool:
    """An order's unit prices are net, and so is an amount that they lead to."""
    priced = [line.amount for line in order.lines if line.amount is not None and line.unit_price is not None]
    return bool(priced) and amount <= sum(priced) + ROUNDING * len(priced)


def _line_issues(line: BilledLine, record: Record, order: Order, tolerance: OrderTolerance) -> Iterator[Issue]:
    """A discount, or the shipping, need not have been ordered. They count towards the amount."""
    if line.amount <= 0:
        return
    named = f"Line {line.number}, “{line.description}”,"
    if line.goods is None:
        if line.amount != amount_of(record.value("shipping")):
            message = f"{named} for {_figure(line.amount)} is not on the order {order.number}."
            yield Issue(code=LINE, field="line_items", message=message)
    elif line.price is not None and line.goods.price is not None:
        rounding = ROUNDING / (line.quantity or 1)
        if line.price > line.goods.price * (1 + tolerance.price_percent / 100) + rounding:
            prices = f"{_figure(line.price)}, but the order {order.number} has {_figure(line.goods.price)}"
            yield Issue(code=PRICE, field="line_items", message=f"{named} has the unit price {prices}.")


def _quantity_issues(own: Billed, before: Billed, order: Order, tolerance: OrderTolerance) -> Iterator[Issue]:
    for goods, quantity in own.quantities.items():
        earlier = before.quantities.get(goods, Decimal(0))
        if goods.quantity is None or quantity <= 0:
            continue
        if quantity + earlier > goods.quantity * (1 + tolerance.quantity_percent / 100):
            ordered = f"the order {order.number} is for {goods.quantity}"
            message = f"The quantity of “{goods.name}” is {_with_earlier(quantity, earlier)}, but {ordered}."
            yield Issue(code=QUANTITY, field="line_items", message=message)


def _with_earlier(billed: Decimal, earlier: Decimal) -> str:
    return f"{billed}, which with {earlier} billed so far makes {billed + earlier}" if earlier else str(billed)


def _figure(worked_out: Decimal) -> str:
    """With two decimals, or up to four."""
    return f"{worked_out:.4f}".removesuffix("0").removesuffix("0")
