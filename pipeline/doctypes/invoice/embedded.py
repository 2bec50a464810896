"""Factur-X and ZUGFeRD: hold the XML inside a PDF against what its pages show."""

from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal, InvalidOperation
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from pagemill.pipeline.doctypes.invoice.candidates import KINDS
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.invoice.reader import InvoiceReader
from pagemill.pipeline.intake.vendor_list import vendor_key
from pagemill.pipeline.text.matching import comparable
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import words_of
from pagemill.pipeline.types.record import Field, Fields, Issue

SURE = 0.8  # a reading of the page above this is not given up for another that the page also shows
_CREDIT_NOTES = frozenset({"81", "83", "261", "262", "381", "396", "502", "503", "532"})
# Version 1 and version 2 differ in the names of the outer elements only.
_PATHS = {
    "invoice_number": ("HeaderExchangedDocument/ID", "ExchangedDocument/ID"),
    "invoice_date": ("HeaderExchangedDocument/IssueDateTime/*", "ExchangedDocument/IssueDateTime/*"),
    "due_date": (".//DueDateDateTime/*",),
    "vendor_name": (".//SellerTradeParty/Name",),
    "buyer_name": (".//BuyerTradeParty/Name",),
    "vendor_tax_id": (".//SellerTradeParty//ID[@schemeID='VA']",),
    "po_number": (".//BuyerOrderReferencedDocument/IssuerAssignedID", ".//BuyerOrderReferencedDocument/ID"),
    "payment_reference": (".//PaymentReference",),
    "currency": (".//InvoiceCurrencyCode",),
    "iban": (".//PayeePartyCreditorFinancialAccount/IBANID",),
    "subtotal": (".//TaxBasisTotalAmount",),
    "tax": (".//TaxTotalAmount",),
    "total": (".//GrandTotalAmount",),
    "amount_due": (".//DuePayableAmount",),
}
# A page may well leave these out, or word them otherwise.
_OPTIONAL = frozenset({"buyer_name", "vendor_tax_id", "po_number", "payment_reference", "amount_due", "line_items"})


def _parsed(xml: bytes) -> Element:
    root = ElementTree.fromstring(xml)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _stated(root: Element) -> Iterator[tuple[str, list[Any]]]:
    """Each field that the XML has, with its values: an invoice may name several accounts or due dates."""
    for name, paths in _PATHS.items():
        texts = [text for path in paths for element in root.findall(path) if (text := (element.text or "").strip())]
        if KINDS.get(name) == "amounts":
            currency, elements = root.findtext(_PATHS["currency"][0]), root.findall(paths[0])
            amounts = [abs(Decimal(one.text or "")) for one in elements if one.get("currencyID") in (None, currency)]
            yield name, amounts[:1]
        else:
            yield name, [str(datetime.strptime(text, "%Y%m%d").date()) if "date" in name else text for text in texts]
    kind = root.findtext("ExchangedDocument/TypeCode") or root.findtext("HeaderExchangedDocument/TypeCode") or ""
    is_credit = kind.strip() in _CREDIT_NOTES or (root.findtext(_PATHS["total"][0]) or "").strip().startswith("-")
    yield "document_type", ["credit_note" if is_credit else "invoice"]
    lines = root.findall(".//IncludedSupplyChainTradeLineItem//LineTotalAmount")
    yield "line_items", [[abs(Decimal(line.text or "")) for line in lines]] if lines else []


def compared(reader: InvoiceReader, fields: Fields, xml: bytes) -> tuple[Fields, list[Issue]]:
    """Values still come from the page, so that each has evidence. The XML confirms them, or helps to choose."""
    try:
        stated = {name: values for name, values in _stated(_parsed(xml)) if values}
    except (ParseError, DefusedXmlException, InvalidOperation, ValueError) as error:
        message = f"The invoice's embedded XML cannot be read ({type(error).__name__})."
        return fields, [Issue(code="embedded_unreadable", message=message)]
    fields, issues = dict(fields), []
    for name, values in stated.items():
        field = fields[name]
        if field.status == "found" and any(_agrees(name, field.value, value) for value in values):
            fields[name] = field.model_copy(update={"confidence": 1.0})
        elif _may_yield(name, field) and (printed := _printed(reader, name, values[0])):
            fields[name] = printed
        elif KINDS.get(name) == "names" and vendor_key(str(field.value)) == vendor_key(values[0]):
            fields[name] = _printed(reader, name, values[0]) or field  # one of the two leaves the legal form out
        elif name not in _OPTIONAL and field.status != "not_found":
            shown = field.text or field.value or "something else"
            message = f"{name}: the embedded XML says {values[0]}, but the page says {shown}."
            issues.append(Issue(code="embedded_differs", field=name, message=message))
    if "iban" in stated and fields["iban"].status == "not_found":
        message = f"The embedded XML names the account {stated['iban'][0]}, which the page does not show."
        issues.append(Issue(code="embedded_only", field="iban", message=message, blocking=False))
    return fields, issues


def _may_yield(name: str, field: Field) -> bool:
    """The XML must not talk the reader out of what it plainly sees: it could name any other figure on the page."""
    return field.status != "found" or name in _OPTIONAL or (field.confidence or 1) < SURE


def _agrees(name: str, value: Any, stated: Any) -> bool:
    if name == "line_items":
        return [abs(Decimal(item["line_total"]["amount"])) for item in value] == stated
    if isinstance(stated, Decimal):
        return abs(Decimal(value["amount"])) == stated
    return comparable(name, value) == comparable(name, stated)


def _printed(reader: InvoiceReader, name: str, stated: Any) -> Field | None:
    found = reader.found
    if name == "line_items":
        weighed = sorted(zip(found.odds("line_total"), found.amounts, strict=True), key=lambda pair: -pair[0])
        rows: dict[int, Figure] = {}
        for amount in stated:
            figure = next((one for _, one in weighed if one.value == amount and one.cell.row not in rows), None)
            if figure is None:
                return None
            rows[figure.cell.row] = figure
        return reader.line_items([rows[row] for row in sorted(rows)], confidence=1.0)
    for _, mention in found.ranked(name) if name in KINDS else ():
        if isinstance(stated, Decimal) and Decimal(str(mention.value)) == stated:
            return reader.field_at(mention._replace(readings=(reader.money(stated),)), 1.0)
        if same := [reading for reading in mention.readings if comparable(name, reading) == comparable(name, stated)]:
            return reader.field_at(mention._replace(readings=(same[0],)), 1.0)
        if KINDS[name] == "names" and str(mention.value).startswith(f"{stated} "):
            return reader.field_at(Mention(mention.first, mention.first + len(words_of(stated)), (stated,)), 1.0)
    return None
