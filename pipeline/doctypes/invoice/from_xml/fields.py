"""The invoice schema's fields, from the XML."""

from collections import defaultdict
from decimal import Decimal

from pydantic import JsonValue

from pagemill.pipeline.doctypes.forms.cues import cues_in
from pagemill.pipeline.doctypes.invoice.figures import plain_number
from pagemill.pipeline.doctypes.invoice.from_xml.due_date import due_date_in
from pagemill.pipeline.doctypes.invoice.from_xml.source import UNSHOWN, XmlSource
from pagemill.pipeline.doctypes.invoice.rounding import Rounding
from pagemill.pipeline.extraction.source import ambiguous, listed, not_found
from pagemill.pipeline.intake.e_invoice.model import Adjustment, Line, Party
from pagemill.pipeline.intake.e_invoice.type_codes import CREDIT_NOTES, INVOICES
from pagemill.pipeline.text.amounts import money
from pagemill.pipeline.text.identifiers import compact
from pagemill.pipeline.text.languages import in_any_language
from pagemill.pipeline.text.words import words_of
from pagemill.pipeline.types.record import Field, Fields

_ABSENT = not_found(confidence=1.0)
_NO_CURRENCY = ambiguous([], "The XML does not name the invoice's currency.")


class XmlFields:
    """As on paper, amounts have no sign: those of an invoice whose total is negative are turned round."""

    def __init__(self, source: XmlSource) -> None:
        self._source = source
        self._invoice = source.invoice
        self._sign = -1 if source.invoice.is_negative else 1
        self._rounding = Rounding.of(source.invoice.currency)

    def all(self) -> Fields:
        invoice, totals = self._invoice, self._invoice.totals
        fields = {
            "document_type": self._document_type(),
            "vendor_name": self._text(invoice.seller.name, "vendor_name"),
            "vendor_tax_id": self._tax_id(invoice.seller, "vendor"),
            "buyer_name": self._text(invoice.buyer.name, "buyer_name"),
            "buyer_tax_id": self._tax_id(invoice.buyer, "buyer"),
            "invoice_number": self._text(invoice.number, "invoice_number"),
            "invoice_date": self._source.stated(str(invoice.issued), "invoice_date") if invoice.issued else _ABSENT,
            "currency": self._text(invoice.currency, "currency") if invoice.currency else _NO_CURRENCY,
            "po_number": self._reference(invoice.order_number, "po_number"),
            "iban": self._iban(),
            "payment_reference": self._reference(invoice.payment_reference, "payment_reference"),
            "line_items": self._line_items(),
            **self._adjustments(),
            "subtotal": self._amount(totals.net, "subtotal"),
            "tax": self._amount(totals.tax, "tax"),
            "taxes": self._taxes(),
            "adjustment": _ABSENT,  # rounding and prepayments come after the total
            "total": self._amount(totals.gross, "total"),
            "amount_due": self._amount(totals.due, "amount_due"),
        }
        return fields | {"due_date": due_date_in(self._source, fields["invoice_date"])}

    def _document_type(self) -> Field:
        invoice = self._invoice
        if invoice.type_code not in CREDIT_NOTES | INVOICES:
            reason = f"EN 16931 has no type code “{invoice.type_code}”."
            return ambiguous([], reason, self._source.shown("title", "type_code"))
        keys = ["title", "type_code", "total"] if invoice.is_negative else ["title", "type_code"]
        return self._source.stated("credit_note" if invoice.is_credit else "invoice", *keys)

    def _text(self, text: str, key: str) -> Field:
        return self._source.stated(text, key, text=text) if text else _ABSENT

    def _reference(self, text: str, key: str) -> Field:
        """Where the syntax demands one and there is none, senders write "NA"."""
        placeholders = {"", *map(compact, in_any_language("placeholders"))}
        return _ABSENT if compact(text) in placeholders else self._text(text, key)

    def _tax_id(self, party: Party, role: str) -> Field:
        if party.vat_id:
            return self._text(party.vat_id, f"{role}_vat_id")
        return self._text(party.tax_number, f"{role}_tax_number")

    def _iban(self) -> Field:
        for iban, index in self._invoice.ibans.items():
            return self._source.stated(iban, f"account {index}")
        return _ABSENT

    def _money(self, amount: Decimal) -> JsonValue:
        return money(amount + 0, self._invoice.currency or None)  # which turns -0.00 into 0.00

    def _amount(self, amount: Decimal | None, *keys: str) -> Field:
        return _ABSENT if amount is None else self._source.stated(self._money(self._sign * amount), *keys)

    def _adjustments(self) -> Fields:
        by_field: dict[str, dict[str, Decimal]] = defaultdict(dict)
        for index, adjustment in enumerate(self._invoice.adjustments):
            by_field[_field_of(adjustment)][f"adjustment {index}"] = adjustment.amount
        return {
            name: self._amount(sum(by_field[name].values(), Decimal(0)) or None, *by_field[name])
            for name in ("discount", "shipping", "charges")
        }

    def _list(self, items: dict[str, dict[str, JsonValue]]) -> Field:
        """`items` are by their keys."""
        if not all(map(self._source.shown, items)):
            return UNSHOWN
        return listed([(item, self._source.shown(key)) for key, item in items.items()], confidence=1.0)

    def _line_items(self) -> Field:
        lines = enumerate(self._invoice.lines)
        return self._list({f"line {index}": self._item(line) for index, line in lines if line.total is not None})

    def _taxes(self) -> Field:
        items: dict[str, dict[str, JsonValue]] = {}
        for index, tax in enumerate(self._invoice.taxes):
            if tax.rate is not None and tax.amount is not None:
                amount = self._money(self._sign * tax.amount)
                items[f"tax {index}"] = {"rate": plain_number(tax.rate), "amount": amount}
        return self._list(items)

    def _item(self, line: Line) -> dict[str, JsonValue]:
        assert line.total is not None
        item: dict[str, JsonValue] = {
            "description": line.name or None,
            "quantity": None if line.quantity is None else plain_number(abs(line.quantity)),
            "unit_price": None if line.price is None else self._money(abs(line.price)),
            "line_total": self._money(self._sign * line.total),
        }
        if difference := self._explained_difference(line):
            item["adjustment"] = self._money(difference)
        return item

    def _explained_difference(self, line: Line) -> Decimal | None:
        """What the base quantity, allowances and charges add to quantity times price. The check finds any other."""
        if line.quantity is None or line.price is None or line.total is None:
            return None
        quantity, price, total = abs(line.quantity), abs(line.price), abs(line.total)
        if self._rounding.is_product(quantity, price, total):
            return None
        unadjusted = abs(line.total - sum(adjustment.signed for adjustment in line.adjustments))
        bases = quantity / line.base_quantity
        is_rounded = self._rounding.is_close(bases * price, unadjusted, roundings=2)
        return total - quantity * price if is_rounded or self._rounding.is_product(bases, price, unadjusted) else None


def _field_of(adjustment: Adjustment) -> str:
    if not adjustment.is_charge:
        return "discount"
    is_called_shipping = any(hit.meaning == "shipping" for hit in cues_in(words_of(adjustment.reason)))
    return "shipping" if adjustment.is_shipping or is_called_shipping else "charges"
