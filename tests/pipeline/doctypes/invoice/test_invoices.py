"""Reading one invoice, and the checks on it."""

from dataclasses import replace
from decimal import Decimal
from random import Random

import openpyxl
import pytest
from babel.numbers import format_decimal

from examples import make
from examples.billing import Invoice
from pagemill import Settings, UsageError
from pagemill.pipeline.doctypes.invoice.figures import number_of
from pagemill.pipeline.intake.vendor_list import read_vendors
from tests.documents import EXAMPLES, LAW, LENIENT, PREAMBLE, codes, from_text, read_document, record_of, values
from tests.pipeline.doctypes.sketched_invoices import HEADS, LINES, TOTALS, USUAL, head_at, typeset

IBAN = "DE89370400440532013000"
VENDORS = read_vendors(EXAMPLES / "vendors.csv")
XML = """<rsm:CrossIndustryInvoice xmlns:rsm="urn:rsm" xmlns="urn:ram">
<rsm:ExchangedDocument><ID>{number}</ID><TypeCode>380</TypeCode></rsm:ExchangedDocument>
<rsm:SupplyChainTradeTransaction><ApplicableHeaderTradeSettlement><SpecifiedTradeSettlementPaymentMeans>
<PayeePartyCreditorFinancialAccount><IBANID>{iban}</IBANID></PayeePartyCreditorFinancialAccount>
</SpecifiedTradeSettlementPaymentMeans><SpecifiedTradeSettlementHeaderMonetarySummation>
<GrandTotalAmount>{total}</GrandTotalAmount></SpecifiedTradeSettlementHeaderMonetarySummation>
</ApplicableHeaderTradeSettlement></rsm:SupplyChainTradeTransaction></rsm:CrossIndustryInvoice>"""


def read(invoice, schema="auto", **options):
    return record_of(invoice.pdf(), schema, **options)


@pytest.mark.parametrize("layout", range(3))
@pytest.mark.parametrize("language", ["en", "de", "fr", "es"])
def test_an_invoice_is_read_in_each_language_and_layout_with_evidence(language, layout):
    invoice = Invoice(7 + layout, language, layout)
    document = read_document(invoice.pdf())
    record = record_of(document, "auto")
    found = values(record)

    assert (record.schema_name, record.languages, record.status) == ("invoice", [language], "accepted")
    assert [found[name] for name in ("vendor_name", "invoice_number", "invoice_date")] == [
        invoice.vendor,
        invoice.number,
        str(invoice.day),
    ]
    assert [found[name] for name in ("subtotal", "tax", "total")] == [
        {"amount": str(amount), "currency": invoice.currency}
        for amount in (invoice.subtotal, invoice.tax, invoice.total)
    ]
    assert [
        (item["description"], int(item["quantity"]), Decimal(item["unit_price"]["amount"]))
        for item in found["line_items"]
    ] == invoice.lines
    assert [tax["rate"] for tax in found["taxes"]] == [str(invoice.rate)]
    assert all(
        piece.quotation in document.pages[0].text for field in record.fields.values() for piece in field.evidence
    )


def test_lines_go_on_across_pages_and_the_invoice_stays_whole():
    record = read(Invoice(1, "de", line_count=50))

    assert (record.status, record.coverage.page_count, len(record.value("line_items"))) == ("accepted", 3, 50)


@pytest.mark.parametrize("language", ["en", "de", "fr", "es"])
def test_a_credit_note_is_told_from_an_invoice(language):
    assert read(Invoice(1, language, is_credit=True)).value("document_type") == "credit_note"


def test_auto_tells_contracts_from_invoices_and_sends_the_rest_to_triage():
    letter = record_of(
        "Dear Ms Ortega,\n\nThank you for your visit on 3 May 2026. We look forward to the next.", "auto"
    )

    assert record_of(PREAMBLE + LAW, "auto").schema_name == "contract"
    assert (letter.schema_name, letter.status, codes(letter)) == ("none", "needs_review", ["unknown_document_type"])


def test_terms_that_are_attached_stay_with_their_invoice():
    document = Invoice(1).pdf()
    document.insert_pdf(from_text("TERMS AND CONDITIONS\n\n" + (PREAMBLE + LAW) * 3))

    record = record_of(document, "auto")
    assert (record.schema_name, record.parts, record.value("invoice_number")) == ("invoice", [], "2026-4101")


@pytest.mark.parametrize(
    ("misprint", "code"),
    [
        ({"total": "9999.99"}, "totals_mismatch"),
        ({"line": "777.77"}, "line_mismatch"),
        ({"line": "777.77"}, "lines_mismatch"),
        ({"due_date": "2026-01-20"}, "due_before_issue"),
        ({"iban": "GB83 WEST 1234 5698 7654 32"}, "iban_invalid"),
    ],
)
def test_what_does_not_add_up_goes_to_review(misprint, code):
    record = read(Invoice(1, misprints=misprint))

    assert record.status == "needs_review"
    assert code in codes(record)


def test_a_tax_rate_that_the_country_does_not_have_goes_to_review():
    invoice = Invoice(1, "de")
    invoice.rate = 25
    invoice.tax = (invoice.subtotal / 4).quantize(Decimal("0.01"))
    invoice.total = invoice.subtotal + invoice.tax

    assert codes(read(invoice, settings=LENIENT)) == ["tax_rate_unknown"]


@pytest.mark.parametrize(
    ("limit", "wanted"), [("100", ["over_limit"]), ("100,000.00 GBP", []), ("100000 EUR", ["over_limit"])]
)
def test_an_amount_above_the_users_limit_always_gets_a_review(limit, wanted):
    settings = Settings(policy={"review_above": limit, "max_error": 1})

    assert codes(read(Invoice(1), settings=settings)) == wanted


@pytest.mark.parametrize(
    ("invoice", "wanted"),
    [
        (Invoice(1), []),
        (Invoice(1, "es"), ["unknown_vendor"]),
        (Invoice(1, misprints={"iban": "GB29 NWBK 6016 1331 9268 19"}), ["iban_changed"]),
        (
            Invoice(1, "de", misprints={"vendor_name": "Thornbury Office Supplies Ltd"}),
            ["iban_changed", "unusual_currency"],
        ),
    ],
)
def test_an_invoice_is_held_against_the_vendor_list(invoice, wanted):
    assert codes(read(invoice, vendors=VENDORS, settings=LENIENT)) == wanted


def test_a_vendor_list_is_the_same_however_it_was_saved(tmp_path):
    _, first, *others = [line.split(",") for line in (EXAMPLES / "vendors.csv").read_text().splitlines()]
    rows = [["Kreditoren 2026"], [], ["LIEFERANT", "Iban ", "Währung"], first, ["", "", ""], *others]
    (tmp_path / "a.csv").write_text("\r\n".join(";".join(row).replace("EUR", "€") for row in rows), "utf-8-sig")
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")

    assert read_vendors(tmp_path / "a.csv") == read_vendors(tmp_path / "a.xlsx") == VENDORS


def test_a_vendor_list_with_a_mistyped_iban_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("name,iban\nAcme,DE00370400440532013000")
    with pytest.raises(UsageError, match="row 2: the check digits"):
        read_vendors(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({}, None),
        ({"total": "1.00"}, "total"),
        ({"total": Invoice(1).subtotal}, "total"),
        ({"iban": "GB29NWBK60161331926819"}, "iban"),
        ({"number": "X-1"}, "invoice_number"),
    ],
)
def test_embedded_xml_that_differs_from_the_page_goes_to_review_and_the_page_stands(change, field):
    invoice = Invoice(1)
    stated = {"number": invoice.number, "total": invoice.total, "iban": "GB82WEST12345698765432"} | change
    xml = XML.format(**stated).encode()
    record = read(invoice, embedded_xml=lambda: xml)

    wanted = [("embedded_differs", field)] if field else []
    assert [(issue.code, issue.field) for issue in record.issues] == wanted
    assert record.value("total")["amount"] == str(invoice.total)


@pytest.mark.parametrize("due", ["0.00", "480.00"])
def test_embedded_xml_makes_no_amount_due_of_a_stray_zero_or_of_the_total(due):
    xml = XML.format(number="7731", total="480.00", iban="GB82WEST12345698765432")
    xml = xml.replace("<Grand", f"<DuePayableAmount>{due}</DuePayableAmount><Grand").encode()
    text = "\n\n".join([HEADS["en"].format(**USUAL["en"], more="Weight: 0.00 kg"), LINES["en"], TOTALS["en"]])
    record = record_of(typeset(text), "invoice", embedded_xml=lambda: xml)

    assert record.fields["amount_due"].status == "not_found"


@pytest.fixture(scope="module")
def scan():
    head = HEADS["en"].format(**USUAL["en"], more="")
    return read_document(make.scanned(typeset("\n\n".join([head, LINES["en"], TOTALS["en"], f"IBAN: {IBAN}"]))))


def read_scan(scan, change=str):
    def read_again(document, page, words):
        spans = page.words.spans[words]
        return change(page.text[spans[0, 0] : spans[-1, 1]])

    return record_of(scan, "invoice", read_again=read_again)


def test_an_iban_whose_check_digits_fit_is_sure_however_faint_it_is(scan):
    page = scan.pages[0]
    faint = scan._replace(pages=[replace(page, words=page.words._replace(confidence=page.words.confidence * 0.6))])
    iban = read_scan(faint).fields["iban"]

    assert (iban.value, iban.confidence > 0.95) == (IBAN, True)


@pytest.mark.parametrize(("as_read", "form"), [(" El", "EI"), ("SCl", "SCI"), (" Al", "Al")])
def test_a_legal_form_whose_capital_i_was_read_as_an_l_is_mended(scan, as_read, form):
    page = scan.pages[0]
    misread = scan._replace(pages=[replace(page, text=page.text.replace("Hire Ltd", f"Hire {as_read}"))])

    assert read_scan(misread).value("vendor_name").split()[-2:] == ["Hire", form]


def test_a_scanned_number_that_a_second_reader_spells_otherwise_is_shown(scan):
    records = read_scan(scan), read_scan(scan, lambda text: text.replace("7731", "773T"))

    assert ["invoice_number" in {issue.field for issue in record.issues} for record in records] == [False, True]


@pytest.mark.parametrize(
    ("town", "sign", "is_shown"),
    [
        ("San Pedro, Costa Rica", "$", True),  # as OCR may read the local sign
        ("Tel Aviv", "R", True),
        ("Mumbai, India", "£", True),
        ("Durban, South Africa", "R", False),
        ("Stroud GL5 2QT", "£", False),
        ("Tel Aviv", "GBP ", False),
    ],
)
def test_a_scanned_sign_alone_is_trusted_only_in_its_own_country(town, sign, is_shown):
    head = head_at("en", town, town).format(**USUAL["en"], more="")
    native = typeset("\n\n".join([head, LINES["en"], TOTALS["en"].replace("£", sign)]))
    record = read_scan(read_document(make.scanned(native)))

    assert record.fields["currency"].status == "found"
    assert ("currency" in {issue.field for issue in record.issues}) == is_shown


def test_a_native_sign_needs_no_country():
    head = head_at("en", "Newtown", "Newtown").format(**USUAL["en"], more="")
    currency = record_of(typeset("\n\n".join([head, LINES["en"], TOTALS["en"]])), "invoice").fields["currency"]

    assert (currency.value, currency.confidence > 0.95) == ("GBP", True)


@pytest.mark.parametrize("xml", [b"<CrossIndustryInvoice", b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'])
def test_embedded_xml_that_is_broken_or_expands_is_not_read(xml):
    assert codes(read(Invoice(1), embedded_xml=lambda: xml)) == ["embedded_unreadable"]


def test_figures_are_read_back_from_any_locales_spelling():
    random = Random(1)
    for _ in range(500):
        digits = random.randint(1, 11)
        amount = Decimal(random.randint(1, 10**digits)) / 100
        locale = random.choice(["en_US", "de_DE", "fr_FR", "es_ES"])
        printed = format_decimal(amount, "#,##0.00", locale).replace("\u202f", " ")
        assert number_of(printed, decimal_mark=None) == amount
