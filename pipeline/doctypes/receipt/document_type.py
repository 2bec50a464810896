"""The receipt as a type of document."""

from collections.abc import Iterator

from pagemill.pipeline.doctypes.forms import named_invoices
from pagemill.pipeline.doctypes.forms.account import entries_on
from pagemill.pipeline.doctypes.forms.paper import Paper
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.forms.trade_paper import TradePaper
from pagemill.pipeline.doctypes.receipt.duplicates import duplicate_key, duplicates_of
from pagemill.pipeline.doctypes.receipt.reader import REQUIRED, ReceiptReader
from pagemill.pipeline.doctypes.receipt.slip import Slip
from pagemill.pipeline.extraction import fingerprints
from pagemill.pipeline.extraction.document_type import Context, Reading
from pagemill.pipeline.extraction.facets import text_of
from pagemill.pipeline.extraction.field_spec import built_in
from pagemill.pipeline.extraction.references import Dossier
from pagemill.pipeline.extraction.source import not_found
from pagemill.pipeline.intake.vendor_list import vendor_key
from pagemill.pipeline.text.currency_names import currency_code
from pagemill.pipeline.types.facets import Facets
from pagemill.pipeline.types.history import Duplicate, History, NewRecord
from pagemill.pipeline.types.record import Field, Record


class Receipt(TradePaper):
    name = "receipt"
    fields = {
        "vendor_name": built_in("text", "the name of the shop or firm that was paid", required=True),
        "invoice_number": built_in("text", "the receipt's own number"),
        "invoice_date": built_in("date", "the date of the purchase or payment", required=True),
        "currency": built_in("other", "the currency of the total", critical=True),
        "tax": built_in("money", "the total amount of tax"),
        "total": built_in("money", "what was paid, with tax, tip and rounding", required=True),
        "invoices": built_in("other", "the invoices that the payment was for"),
    }
    lists = {"invoices": named_invoices.INVOICE_LIST}
    parsers = {"currency": currency_code}
    max_error = 0.06  # chosen by its result: see models/fields/RECEIPT_MODEL_CARD.md

    def read(self, dossier: Dossier, context: Context) -> Reading:
        sheet = dossier.main
        assert isinstance(sheet, Sheet)
        if not sheet.cells:
            return Reading(dict.fromkeys(self.fields, not_found()))
        reader = ReceiptReader(sheet, context.read_again)
        fields = {**reader.stated(), "invoices": _invoices_on(reader.slip)}
        return Reading(fields, list(self.kind_issues(sheet)), reread=REQUIRED)

    def facets(self, record: Record) -> Facets:
        vendor = text_of(record, "vendor_name")
        facets = super().facets(record)
        return facets._replace(vendor=vendor and vendor_key(vendor), duplicate_key=duplicate_key(record))

    def duplicates(self, record: NewRecord, history: History) -> Iterator[Duplicate]:
        return duplicates_of(self.name, record, history)

    def fingerprint(self) -> str:
        return f"{fingerprints.rankers(self.name)}.{super().fingerprint()}"


def _invoices_on(slip: Slip) -> Field:
    """A till may call its own receipt an invoice. One that it takes a payment for is an item, with an amount."""
    paper = Paper(slip.sheet)
    named = named_invoices.named_invoices(paper, entries_on(paper))
    paid = [invoice for invoice in named if invoice.amount or not slip.is_roll]
    return named_invoices.as_field(paper, paid, named_invoices.UNCONFIRMED)
