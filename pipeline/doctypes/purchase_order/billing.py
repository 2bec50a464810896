"""What each invoice bills on an order, and what the others have billed before it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from pagemill.pipeline.doctypes.invoice.direction import direction_of
from pagemill.pipeline.doctypes.purchase_order.finding import amount_of, is_from, order_named_by
from pagemill.pipeline.doctypes.purchase_order.lines import Goods, goods_billed, goods_of
from pagemill.pipeline.extraction.facets import text_of
from pagemill.pipeline.text.document_numbers import number_key
from pagemill.pipeline.types.history import History, Related, is_held_as_duplicate
from pagemill.pipeline.types.orders import Order
from pagemill.pipeline.types.record import Record

ZERO = Decimal(0)


class BilledLine(NamedTuple):
    """`price` is net, and after any discount. `goods` is None if the order has none like it."""

    number: int
    description: str
    goods: Goods | None
    quantity: Decimal | None
    price: Decimal | None
    amount: Decimal


class Billed(NamedTuple):
    net: Decimal
    gross: Decimal
    quantities: dict[Goods, Decimal]

    def plus(self, other: "Billed", sign: int = 1) -> "Billed":
        quantities = dict(self.quantities)
        for goods, quantity in other.quantities.items():
            quantities[goods] = quantities.get(goods, ZERO) + sign * quantity
        return Billed(self.net + sign * other.net, self.gross + sign * other.gross, quantities)


class _Precedence(NamedTuple):
    """Invoices use up an order in this sequence. Those of one job arrive together, so there the date decides."""

    is_unposted: bool
    arrived_at: datetime
    invoice_date: str
    number_length: int  # so that 9 comes before 10
    number: str
    document_id: str


class Ledger:
    """The invoices and credit notes on one order. It is made once for all of them that are checked together."""

    def __init__(self, order: Order, history: History) -> None:
        self._goods = goods_of(order.lines)
        others = [other for other in history.known_as(billed_key(order.number)) if _counts(other, order, history)]
        credited = Billed(ZERO, ZERO, {})
        for credit in filter(is_credit, others):
            credited = credited.plus(self.billed_by(credit.record), sign=-1)
        invoices = sorted((other for other in others if not is_credit(other)), key=_precedence)
        self._precedences = list(map(_precedence, invoices))
        self._running_totals = [credited]
        for invoice in invoices:
            self._running_totals.append(self._running_totals[-1].plus(self.billed_by(invoice.record)))

    @classmethod
    def of(cls, order: Order, history: History) -> "Ledger":
        if order not in history.memo:
            history.memo[order] = cls(order, history)
        ledger: Ledger = history.memo[order]
        return ledger

    def before(self, invoice: Related) -> Billed:
        """What the earlier invoices billed, less every credit note, whenever that came."""
        return self._running_totals[bisect_left(self._precedences, _precedence(invoice))]

    def billed_by(self, record: Record) -> Billed:
        billed = Billed(*_net_and_gross(record), {})
        for line in self.lines_of(record):
            if line.goods and line.quantity:
                returned = -1 if line.amount < 0 else 1
                billed.quantities[line.goods] = billed.quantities.get(line.goods, ZERO) + returned * line.quantity
        return billed

    def lines_of(self, record: Record) -> Iterator[BilledLine]:
        if not self._goods:
            return
        items = record.value("line_items") or []
        net_share = _net_share(record, items)
        for number, item in enumerate(items, 1):
            amount = (amount_of(item.get("line_total")) or ZERO) * net_share
            quantity = abs(Decimal(item["quantity"])) if item.get("quantity") else None
            price = amount / quantity if quantity else amount_of(item.get("unit_price"))
            description = item.get("description") or ""
            row = " ".join(piece["quotation"] for piece in item["evidence"])
            goods = goods_billed(description, row, price, self._goods)
            yield BilledLine(number, description, goods, quantity, price, amount)


def billed_key(number: str) -> str:
    """The key that all the invoices on one order share."""
    return number_key("billed", number)


def is_credit(invoice: Related) -> bool:
    return direction_of(invoice.record) == "credit"


def is_in_currency(invoice: Record, order: Order) -> bool:
    currency = text_of(invoice, "currency")
    return not (currency and order.currencies) or currency in order.currencies


def _counts(invoice: Related, order: Order, history: History) -> bool:
    """Whether it uses up the order. One from another vendor, such as a factor, does so only once it is accepted."""
    record = invoice.record
    if is_held_as_duplicate(record) or not is_in_currency(record, order):
        return False
    is_vendors = record.status == "accepted" or is_from(text_of(record, "vendor_name"), order)
    return is_vendors and order_named_by(record, history).order == order


def _precedence(invoice: Related) -> _Precedence:
    record = invoice.record
    number = text_of(record, "invoice_number") or ""
    day = text_of(record, "invoice_date") or ""
    return _Precedence(not invoice.is_posted, invoice.arrived_at, day, len(number), number, record.document_id)


def _net_and_gross(record: Record) -> tuple[Decimal, Decimal]:
    subtotal, tax, total = (abs(amount_of(record.value(name)) or ZERO) for name in ("subtotal", "tax", "total"))
    return subtotal or max(total - tax, ZERO), total or subtotal + tax


def _net_share(record: Record, items: Sequence[dict[str, Any]]) -> Decimal:
    """The share of a line's amount that is net. Lines that add up to the gross total include the tax."""
    net, gross = _net_and_gross(record)
    lines = abs(sum((amount_of(item.get("line_total")) or ZERO for item in items), ZERO))
    return net / gross if lines == gross > net else Decimal(1)
