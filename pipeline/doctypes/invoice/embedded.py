"""Factur-X and ZUGFeRD: hold the XML inside a PDF against what its pages show."""

from decimal import Decimal
from typing import Any

from pagemill.pipeline.doctypes.invoice.candidates import RANKER_OF, Candidates
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.invoice.head_fields import field_at
from pagemill.pipeline.doctypes.invoice.reader import InvoiceReader
from pagemill.pipeline.intake.e_invoice.model import EInvoice
from pagemill.pipeline.intake.e_invoice.parsing import parse
from pagemill.pipeline.intake.vendor_list import vendor_key
from pagemill.pipeline.text.amounts import decimal_of
from pagemill.pipeline.text.matching import comparable
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import words_of
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.record import Field, Fields, Issue

SURE = 0.8  # a reading of the page above this is not given up for another that the page also shows
LEAST_ODDS_OF_A_ZERO = 0.1  # most pages have a zero somewhere, so it must look like the field

# A page may well leave these out, or word them otherwise.
_OPTIONAL = frozenset(
    {"buyer_name", "vendor_tax_id", "buyer_tax_id", "po_number", "payment_reference", "amount_due", "line_items"}
)


def compared(reader: InvoiceReader, fields: Fields, xml: bytes) -> tuple[Fields, list[Issue]]:
    """Values still come from the page, so that each has evidence. The XML confirms them, or helps to choose."""
    try:
        stated = _values_in(parse(xml))
    except UnreadableError as error:
        message = f"The invoice's embedded XML cannot be read. {error}"
        return fields, [Issue(code="embedded_unreadable", message=message)]
    fields = dict(fields)
    issues = []
    for name, values in stated.items():
        field = fields[name]
        if name == "amount_due" and field.status == "not_found" and values == stated.get("total"):
            fields[name] = field.model_copy(update={"confidence": 1.0})  # the XML has one even where the page has none
        elif reconciled := _reconciled(reader, name, field, values):
            fields[name] = reconciled
        elif name not in _OPTIONAL and field.status != "not_found":
            shown = field.text or field.value or "something else"
            message = f"{name}: the embedded XML says {values[0]}, but the page says {shown}."
            issues.append(Issue(code="embedded_differs", field=name, message=message))
    if "iban" in stated and fields["iban"].status == "not_found":
        message = f"The embedded XML names the account {stated['iban'][0]}, which the page does not show."
        issues.append(Issue(code="embedded_only", field="iban", message=message, blocking=False))
    return fields, issues


def _values_in(invoice: EInvoice) -> dict[str, list[Any]]:
    """Each field that the XML has, with its values: an invoice may name several accounts or due dates."""
    totals = invoice.totals
    texts = {
        "invoice_number": [invoice.number],
        "invoice_date": [str(invoice.issued or "")],
        "due_date": [str(due.day) for due in invoice.due_dates],
        "vendor_name": [invoice.seller.name],
        "buyer_name": [invoice.buyer.name],
        "vendor_tax_id": [invoice.seller.vat_id],
        "buyer_tax_id": [invoice.buyer.vat_id],
        "po_number": [invoice.order_number],
        "payment_reference": [invoice.payment_reference],
        "currency": [invoice.currency],
        "iban": list(invoice.ibans),
        "document_type": ["credit_note" if invoice.is_credit else "invoice"],
    }
    amounts = {"subtotal": totals.net, "tax": totals.tax, "total": totals.gross, "amount_due": totals.due}
    values: dict[str, list[Any]] = {name: own for name, own in texts.items() if any(own)}
    values.update({name: [abs(amount)] for name, amount in amounts.items() if amount is not None})
    if line_totals := [abs(line.total) for line in invoice.lines if line.total is not None]:
        values["line_items"] = [line_totals]
    return values


def _reconciled(reader: InvoiceReader, name: str, field: Field, stated: list[Any]) -> Field | None:
    """The field on which the page and the XML agree, if there is one."""
    if field.status == "found" and any(_agrees(name, field.value, value) for value in stated):
        return field.model_copy(update={"confidence": 1.0})
    if _may_yield(name, field) and (printed := _printed(reader, name, stated[0])):
        return printed
    if RANKER_OF.get(name) == "names" and vendor_key(str(field.value)) == vendor_key(stated[0]):
        return _printed(reader, name, stated[0]) or field  # one of the two leaves the legal form out
    return None


def _may_yield(name: str, field: Field) -> bool:
    """The XML must not talk the reader out of what it plainly sees: it could name any other figure on the page."""
    return field.status != "found" or name in _OPTIONAL or (field.confidence or 1) < SURE


def _agrees(name: str, value: Any, stated: Any) -> bool:
    if name == "line_items":
        return [abs(decimal_of(item["line_total"])) for item in value] == stated
    if isinstance(stated, Decimal):
        return abs(decimal_of(value)) == stated
    return comparable(name, value) == comparable(name, stated)


def _printed(reader: InvoiceReader, name: str, stated: Any) -> Field | None:
    """The field as the XML states it, if the page shows that too."""
    if name == "line_items":
        amounts = _printed_line_amounts(reader.candidates, stated)
        return reader.amounts.line_items(amounts, confidence=1.0) if amounts else None
    if name not in RANKER_OF:
        return None
    for odds, mention in reader.candidates.ranked(name):
        if stated == 0 and odds < LEAST_ODDS_OF_A_ZERO:
            break
        if agreeing := _read_as(reader, name, mention, stated):
            return field_at(reader.sheet, agreeing, confidence=1.0)
    return None


def _read_as(reader: InvoiceReader, name: str, mention: Mention, stated: Any) -> Mention | None:
    """The mention with the stated value for its one reading, if it can have that."""
    if isinstance(stated, Decimal) and Decimal(str(mention.value)) == stated:
        return mention._replace(readings=(reader.amounts.money(stated),))
    for reading in mention.readings:
        if comparable(name, reading) == comparable(name, stated):
            return mention._replace(readings=(reading,))
    if RANKER_OF[name] == "names" and str(mention.value).startswith(f"{stated} "):
        return Mention(mention.first, mention.first + len(words_of(stated)), (stated,))
    return None


def _printed_line_amounts(candidates: Candidates, stated: list[Decimal]) -> list[Figure]:
    """A figure for each, in a row of its own, or none at all."""
    figures = [scored.figure for scored in candidates.likeliest_amounts("line_total")]
    by_row: dict[int, Figure] = {}
    for amount in stated:
        match = next((figure for figure in figures if figure.value == amount and figure.cell.row not in by_row), None)
        if match is None:
            return []
        by_row[match.cell.row] = match
    return [by_row[row] for row in sorted(by_row)]
