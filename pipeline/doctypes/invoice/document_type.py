"""The invoice as a type of document."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from pagemill.models.fields.ranker import INVOICES
from pagemill.pipeline.doctypes.forms.invoice_links import invoice_key
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.forms.single_pages import sheet_of_page
from pagemill.pipeline.doctypes.invoice import direction, schema
from pagemill.pipeline.doctypes.invoice.checks import invoice_issues
from pagemill.pipeline.doctypes.invoice.corrections import in_currency, placed_lessons
from pagemill.pipeline.doctypes.invoice.derived_sums import with_sums
from pagemill.pipeline.doctypes.invoice.due_date import following_its_date
from pagemill.pipeline.doctypes.invoice.duplicates import duplicate_key, duplicates_of
from pagemill.pipeline.doctypes.invoice.embedded import compared
from pagemill.pipeline.doctypes.invoice.from_xml.reading import read_xml
from pagemill.pipeline.doctypes.invoice.from_xml.source import XmlSource
from pagemill.pipeline.doctypes.invoice.kinds import first_pages, kind_of
from pagemill.pipeline.doctypes.invoice.layouts import layout_issues, layout_of
from pagemill.pipeline.doctypes.invoice.reader import InvoiceReader
from pagemill.pipeline.doctypes.invoice.unpayable import other_kind_of
from pagemill.pipeline.doctypes.invoice.vat_rates import countries_of_addresses, with_countries_of_rates
from pagemill.pipeline.doctypes.invoice.vendors import vendor_issues
from pagemill.pipeline.doctypes.purchase_order import matching
from pagemill.pipeline.doctypes.receipt.reader import REQUIRED, ReceiptReader
from pagemill.pipeline.doctypes.stacks.document_types import Stackable
from pagemill.pipeline.extraction import fingerprints
from pagemill.pipeline.extraction.document_type import Context, Likelihood, Part, Reading
from pagemill.pipeline.extraction.facets import text_of, texts_of, usual_facets
from pagemill.pipeline.extraction.lessons import Lesson
from pagemill.pipeline.extraction.references import Dossier
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.intake.vendor_list import Vendors, vendor_key
from pagemill.pipeline.text.currency_names import currency_code
from pagemill.pipeline.text.identifiers import compact
from pagemill.pipeline.text.typed import OneOf
from pagemill.pipeline.types.direction import Direction
from pagemill.pipeline.types.facets import Facets
from pagemill.pipeline.types.history import CrossCheck, Duplicate, History, Keys, NewRecord, Related
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.record import Fields, Issue, Record
from pagemill.pipeline.types.settings import Policy

LIKELY = 0.4  # chances that a page is an invoice's first
CERTAIN = 0.9
_AMOUNT = re.compile(r"\d[.,]\d\d|[$€£] ?\d|\d ?[$€£]|\d{3}")


class Invoice(Stackable):
    name = "invoice"
    fields = schema.FIELDS
    lists = {"line_items": schema.LINE_ITEMS, "taxes": schema.TAXES}
    parsers = {
        "document_type": OneOf({"invoice": "invoice", "credit_note": "credit_note"}),
        "currency": currency_code,
        "iban": compact,
    }
    max_error = 0.08  # chosen by its result: see models/fields/INVOICE_MODEL_CARD.md
    is_payable = True
    cross_check_codes = matching.CODES

    def recognise(self, source: Source, context: Context) -> Likelihood:
        pages = first_pages(source.pages)
        chances = [_chance_of_opening(source, page) for page in pages] or [0]
        if chances[0] > CERTAIN:
            return Likelihood.CERTAIN  # whatever terms are attached to it
        if chances[0] >= LIKELY:
            return Likelihood.LIKELY
        return Likelihood.POSSIBLE if max(chances) > LIKELY else Likelihood.NO

    def is_declared(self, context: Context) -> bool:
        return bool(context.embedded_xml())

    def split(self, source: Source, context: Context) -> list[Part]:
        if source.document.format == "xml":
            return [Part(XmlSource(source.read, context.embedded_xml() or b""))]
        return super().split(source, context)

    def read(self, dossier: Dossier, context: Context) -> Reading:
        sheet = dossier.main
        if isinstance(sheet, XmlSource):
            return read_xml(sheet)
        assert isinstance(sheet, Sheet)
        reader = InvoiceReader(sheet, lessons=context.lessons)
        fields = reader.stated()
        issues = reader.issues
        if xml := context.embedded_xml():
            fields, differences = compared(reader, fields, xml)
            issues += differences
        elif (other := other_kind_of(sheet)) and other.shown_by == "till":
            as_a_receipt = ReceiptReader(sheet, context.read_again).stated()
            return Reading(fields | as_a_receipt, issues, derive=following_its_date, reread=REQUIRED)
        fields = with_countries_of_rates(fields, lambda: countries_of_addresses(sheet))
        return Reading(fields, issues, derive=following_its_date, layout=layout_of(sheet, fields))

    def check(self, fields: Fields, policy: Policy, vendors: Vendors | None) -> Iterator[Issue]:
        yield from invoice_issues(fields, policy.review_above)
        if vendors:
            yield from vendor_issues(fields, vendors)

    def after_correction(self, fields: Fields, corrected: Collection[str]) -> Fields:
        fields = with_sums(following_its_date(fields), corrected)
        return in_currency(fields) if "currency" in corrected else fields

    def lessons(self, source: Callable[[], Source], corrected: Fields) -> list[Lesson]:
        if not corrected:
            return []
        sheet = source()
        assert isinstance(sheet, Sheet)
        if sheet.document.format == "xml":
            return []  # its pages are our own, and say nothing of the vendor's
        return placed_lessons(sheet, corrected)

    def facets(self, record: Record) -> Facets:
        way = self.direction(record)
        if way is None:  # it failed before it had fields
            return usual_facets(record)
        vendor = text_of(record, "vendor_name")
        return usual_facets(record)._replace(
            vendor=vendor and vendor_key(vendor),
            duplicate_key=duplicate_key(record.fields),
            direction=way,
            invoice_date=text_of(record, "invoice_date"),
            looks_unpayable=direction.looks_unpayable(record),
        )

    def duplicates(self, record: NewRecord, history: History) -> Iterator[Duplicate]:
        return duplicates_of(record, history)

    def check_history(self, record: NewRecord, history: History, vendors: Vendors | None) -> Iterator[Issue]:
        return layout_issues(record, history, has_vendor_list=bool(vendors))

    def keys(self, record: Record) -> Keys:
        if self.direction(record) in (None, "not_payable"):
            return Keys()
        of_order = matching.keys(record)
        return of_order._replace(own=[*map(invoice_key, texts_of(record, "invoice_number")), *of_order.own])

    def cross_check(self, own: Related, history: History, policy: Policy) -> CrossCheck:
        if not self.keys(own.record).named:
            return CrossCheck()
        return matching.cross_check(own, history, policy.order_tolerance)

    def debt_identity(self, record: Record) -> tuple[object, ...]:
        facets = self.facets(record)
        return facets.vendor, facets.duplicate_key or [facets.direction, facets.amount, facets.invoice_date]

    def direction(self, record: Record) -> Direction | None:
        return direction.direction_of(record)

    def signed_values(self, record: Record) -> dict[str, Any]:
        return direction.signed_values(record)

    def fingerprint(self) -> str:
        return fingerprints.rankers(self.name)


def _chance_of_opening(source: Source, page: Page) -> float:
    if not _AMOUNT.search(page.text):
        return 0
    return kind_of(sheet_of_page(source, page), INVOICES).opening
