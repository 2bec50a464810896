"""What an e-invoice's XML shows, and its fields do not."""

from collections.abc import Iterator
from decimal import Decimal

from pagemill.pipeline.doctypes.invoice.rounding import Rounding
from pagemill.pipeline.intake.e_invoice.model import EInvoice
from pagemill.pipeline.intake.e_invoice.type_codes import CORRECTIONS, CREDIT_NOTES, NOT_PAYABLE, SELF_BILLED
from pagemill.pipeline.types.record import Issue, issues_for

TAX_TOLERANCE = 1  # in the currency's main unit, as EN 16931's rule BR-CO-17 has it for tax that is rounded by line


def xml_issues(invoice: EInvoice) -> list[Issue]:
    return [*_kind(invoice), *_taxes(invoice), *_amount_due(invoice), *_attachments(invoice)]


def _kind(invoice: EInvoice) -> Iterator[Issue]:
    code = invoice.type_code
    if code in NOT_PAYABLE:
        message = f"It is {NOT_PAYABLE[code]}, and no invoice to pay: its type code is {code}."
        yield Issue(code="not_payable", field="document_type", message=message)
    if code in CREDIT_NOTES and invoice.is_negative:
        message = "It is a credit note with a negative total. By EN 16931 the buyer owes that, but few senders mean so."
        yield Issue(code="negative_credit", field="document_type", message=message)
    if code in CORRECTIONS and not invoice.is_negative:
        earlier = ", ".join(invoice.preceding_invoices) or "an earlier one"
        message = f"It corrects an invoice ({earlier}), which must not be paid as well."
        yield Issue(code="corrects_invoice", field="total", message=message)
    if code in SELF_BILLED:
        message = "The buyer wrote it, in the vendor's name."
        yield Issue(code="self_billed", field="vendor_name", message=message, blocking=False)
    if invoice.is_test:
        yield Issue(code="test_invoice", field="document_type", message="Its XML marks it as a test.")


def _taxes(invoice: EInvoice) -> Iterator[Issue]:
    for tax in invoice.taxes:
        if tax.rate is None or tax.basis is None or tax.amount is None:
            continue
        if abs(tax.basis * tax.rate / 100 - tax.amount) > TAX_TOLERANCE:
            message = f"{tax.rate}% of {tax.basis} is not {tax.amount}."
            yield Issue(code="taxes_mismatch", field="taxes", message=message)
    by_rate = sum((tax.amount for tax in invoice.taxes if tax.amount), Decimal(0))
    whole = invoice.totals.tax or Decimal(0)
    if invoice.taxes and not Rounding.of(invoice.currency).is_close(by_rate, whole):
        message = f"The taxes at each rate come to {by_rate}, but the tax is {whole}."
        yield from issues_for(["tax", "taxes"], "taxes_mismatch", message)


def _amount_due(invoice: EInvoice) -> Iterator[Issue]:
    totals = invoice.totals
    if totals.gross is None or totals.due is None:
        return
    is_minimum = totals.lines is None  # Factur-X's smallest profile, which has no place for what was paid
    if is_minimum and abs(totals.due) <= abs(totals.gross):
        return
    rest = totals.gross - (totals.prepaid or 0) + (totals.rounding or 0) + (totals.collected or 0)
    if not Rounding.of(invoice.currency).is_close(rest, totals.due):
        message = f"The total, less what was paid and with any rounding, is {rest}, but {totals.due} is said to be due."
        yield Issue(code="amount_due_mismatch", field="amount_due", message=message)


def _attachments(invoice: EInvoice) -> Iterator[Issue]:
    for attachment in invoice.attachments:
        if attachment.is_embedded:
            name = attachment.file_name or attachment.reference
            message = f"The XML has the file “{name}” inside it. That is kept in the original, and was not read."
            yield Issue(code="embedded_file", message=message, blocking=False)
