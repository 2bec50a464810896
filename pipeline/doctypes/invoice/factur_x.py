"""The values in the XML of a Factur-X or ZUGFeRD invoice."""

from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from typing import Any
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

_CREDIT_NOTE_CODES = frozenset({"81", "83", "261", "262", "381", "396", "502", "503", "532"})
_CURRENCY = ".//InvoiceCurrencyCode"
_TOTAL = ".//GrandTotalAmount"
_LINE_TOTALS = ".//IncludedSupplyChainTradeLineItem//LineTotalAmount"
# Version 1 and version 2 differ in the names of the outer elements only.
_TEXT_PATHS = {
    "invoice_number": ("HeaderExchangedDocument/ID", "ExchangedDocument/ID"),
    "invoice_date": ("HeaderExchangedDocument/IssueDateTime/*", "ExchangedDocument/IssueDateTime/*"),
    "due_date": (".//DueDateDateTime/*",),
    "vendor_name": (".//SellerTradeParty/Name",),
    "buyer_name": (".//BuyerTradeParty/Name",),
    "vendor_tax_id": (".//SellerTradeParty//ID[@schemeID='VA']",),
    "buyer_tax_id": (".//BuyerTradeParty//ID[@schemeID='VA']",),
    "po_number": (".//BuyerOrderReferencedDocument/IssuerAssignedID", ".//BuyerOrderReferencedDocument/ID"),
    "payment_reference": (".//PaymentReference",),
    "currency": (_CURRENCY,),
    "iban": (".//PayeePartyCreditorFinancialAccount/IBANID",),
}
_AMOUNT_PATHS = {
    "subtotal": ".//TaxBasisTotalAmount",
    "tax": ".//TaxTotalAmount",
    "total": _TOTAL,
    "amount_due": ".//DuePayableAmount",
}


def values_in(xml: bytes) -> dict[str, list[Any]]:
    """Each field that the XML has, with its values: an invoice may name several accounts or due dates."""
    root = _without_namespaces(ElementTree.fromstring(xml))
    values: dict[str, list[Any]] = {name: _texts(root, paths) for name, paths in _TEXT_PATHS.items()}
    for name in ("invoice_date", "due_date"):
        values[name] = [datetime.strptime(text, "%Y%m%d").date().isoformat() for text in values[name]]
    for name, path in _AMOUNT_PATHS.items():
        values[name] = _amounts_in_own_currency(root, path)[:1]
    values["document_type"] = ["credit_note" if _is_credit_note(root) else "invoice"]
    if line_totals := [_amount(element) for element in root.findall(_LINE_TOTALS)]:
        values["line_items"] = [line_totals]
    return {name: own for name, own in values.items() if own}


def _without_namespaces(root: Element) -> Element:
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _texts(root: Element, paths: Iterable[str]) -> list[str]:
    elements = [element for path in paths for element in root.findall(path)]
    texts = [(element.text or "").strip() for element in elements]
    return [text for text in texts if text]


def _amounts_in_own_currency(root: Element, path: str) -> list[Decimal]:
    currency = root.findtext(_CURRENCY)
    return [_amount(element) for element in root.findall(path) if element.get("currencyID") in (None, currency)]


def _amount(element: Element) -> Decimal:
    return abs(Decimal(element.text or ""))


def _is_credit_note(root: Element) -> bool:
    code = root.findtext("ExchangedDocument/TypeCode") or root.findtext("HeaderExchangedDocument/TypeCode") or ""
    total = root.findtext(_TOTAL) or ""
    return code.strip() in _CREDIT_NOTE_CODES or total.strip().startswith("-")
