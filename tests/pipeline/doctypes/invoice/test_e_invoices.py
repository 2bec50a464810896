"""The record of an invoice that comes as XML alone."""

import pytest

from pagemill.pipeline.doctypes.invoice.direction import direction_of
from pagemill.pipeline.intake.vendor_list import read_vendors
from tests.documents import codes, values
from tests.e_invoices import IBAN, cii, enveloped, pages_of, read, ubl, zugferd_1

each_syntax = pytest.mark.parametrize("write", [ubl, cii])


def euros(amount):
    return {"amount": amount, "currency": "EUR"}


def items(record, name="line_items"):
    return [{key: value for key, value in item.items() if key != "evidence"} for item in record.value(name)]


def adjustment(write, is_charge, amount, reason="", code=""):
    if write is ubl:
        return f"""<a:AllowanceCharge><b:ChargeIndicator>{is_charge}</b:ChargeIndicator>
            <b:AllowanceChargeReasonCode>{code}</b:AllowanceChargeReasonCode>
            <b:AllowanceChargeReason>{reason}</b:AllowanceChargeReason>
            <b:Amount currencyID="EUR">{amount}</b:Amount></a:AllowanceCharge>"""
    return f"""<SpecifiedTradeAllowanceCharge><ChargeIndicator><udt:Indicator>{is_charge}</udt:Indicator>
        </ChargeIndicator><ActualAmount>{amount}</ActualAmount><ReasonCode>{code}</ReasonCode>
        <Reason>{reason}</Reason></SpecifiedTradeAllowanceCharge>"""


def cii_terms(day, description=""):
    return f"""<SpecifiedTradePaymentTerms><Description>{description}</Description><DueDateDateTime>
        <udt:DateTimeString format="102">{day}</udt:DateTimeString></DueDateDateTime></SpecifiedTradePaymentTerms>"""


@pytest.mark.parametrize("xml", [ubl(), cii(), zugferd_1(), enveloped(ubl()), enveloped(cii())], ids=range(5))
def test_a_sound_invoice_is_accepted_with_the_values_of_its_xml(xml):
    record = read(xml)

    assert (record.schema_name, record.status, record.issues, record.error_estimate) == ("invoice", "accepted", [], 0)
    assert values(record) | {"line_items": items(record), "taxes": items(record, "taxes")} == {
        "document_type": "invoice",
        "vendor_name": "Rabenau Gartenbau GmbH",
        "vendor_tax_id": "DE136695976",
        "buyer_name": "Kanzlei Vogt GmbH",
        "invoice_number": "RG-2026-114",
        "invoice_date": "2026-05-19",
        "currency": "EUR",
        "po_number": "B-5521",
        "iban": IBAN,
        "payment_reference": "K77 114",
        "line_items": [
            {
                "description": "Heckenschnitt",
                "quantity": "4",
                "unit_price": euros("100.00"),
                "line_total": euros("400.00"),
            }
        ],
        "subtotal": euros("400.00"),
        "tax": euros("76.00"),
        "taxes": [{"rate": "19", "amount": euros("76.00")}],
        "total": euros("476.00"),
        "amount_due": euros("476.00"),
    }


def test_evidence_is_the_row_that_shows_the_value_and_not_a_text_that_looks_like_it():
    record = read(ubl(item="Gesamtbetrag 476,00 EUR"))
    (total,) = record.fields["total"].evidence
    (line,) = record.fields["line_items"].evidence

    assert (total.quotation, record.fields["total"].text) == ("Gesamtbetrag\t476,00 EUR", "476,00 EUR")
    assert total.bbox[1] > line.bbox[3]


@pytest.mark.parametrize("code", "81 83 261 262 296 308 381 396 420 458 502 503 532".split())
def test_each_credit_note_code_gives_a_credit(code):
    records = [read(xml) for xml in (ubl("CreditNote", code=code), ubl(code=code), cii(code=code))]

    assert {(direction_of(record), record.status) for record in records} == {("credit", "accepted")}


@pytest.mark.parametrize(
    ("code", "sign", "direction", "status", "issues"),
    [
        ("326", "", "bill", "accepted", []),
        ("386", "", "bill", "accepted", []),
        ("877", "", "bill", "accepted", []),
        ("389", "", "bill", "accepted", ["self_billed"]),
        ("380", "-", "credit", "accepted", []),
        ("384", "-", "credit", "accepted", []),
        ("384", "", "bill", "needs_review", ["corrects_invoice"]),
        ("381", "-", "credit", "needs_review", ["negative_credit"]),
        ("325", "", "not_payable", "needs_review", ["not_payable"]),
        ("751", "", "not_payable", "needs_review", ["not_payable"]),
        ("220", "", "unsettled", "needs_review", ["field_ambiguous"]),
    ],
)
def test_the_type_code_and_the_totals_sign_say_which_way_the_money_goes(code, sign, direction, status, issues):
    record = read(cii(code=code, net=f"{sign}400.00", quantity=f"{sign}4"))

    assert (direction_of(record), record.status, codes(record)) == (direction, status, issues)
    assert (record.value("total"), items(record)[0]["line_total"]) == (euros("476.00"), euros("400.00"))


def test_wording_does_not_make_another_kind_of_document_of_it():
    record = read(ubl(vendor="Zahlungserinnerung", note="Mahnung. Dies ist keine Rechnung. Betrag dankend erhalten."))

    assert (record.schema_name, record.status) == ("invoice", "accepted")


def test_one_that_is_marked_as_a_test_is_held():
    context = b"<rsm:Context><TestIndicator><udt:Indicator>true</udt:Indicator></TestIndicator></rsm:Context>"

    assert codes(read(cii().replace(b"<rsm:Exchanged", context + b"<rsm:Exchanged"))) == ["test_invoice"]


@pytest.mark.parametrize(
    ("terms", "due"),
    [
        ("Zahlbar innerhalb von 30 Tagen", "2026-06-18"),
        ("30 Tage netto bis 18.06.2026, 3% Skonto innerhalb 10 Tagen bis 29.05.2026", "2026-06-18"),
        ("Bitte überweisen Sie bis zum 02.06.2026.", "2026-06-02"),
        ("Zahlbar in 30 Tagen\n#SKONTO#TAGE=14#PROZENT=2.00#\n", "2026-06-18"),
        ("#SKONTO#TAGE=14#PROZENT=2.00#\n#VERZUG#TAGE=45#PROZENT=9.00#\n", None),
        ("2 % Skonto bei Zahlung bis 29.05.2026", None),
        ("Gemäß Vertrag vom 03.02.2026", None),
        ("Net 30", "2026-06-18"),
        ("45 jours fin de mois", "2026-07-31"),
        ("Pago a 30 días", "2026-06-18"),
    ],
)
def test_the_terms_give_the_due_date_where_none_is_stated(terms, due):
    record = read(ubl(terms=terms, item="Wartung, zahlbar in 90 Tagen"))

    assert (record.value("due_date"), record.status) == (due, "accepted")


def test_a_lone_period_beside_a_cash_discount_is_no_sure_due_date():
    assert read(ubl(terms="Payment within 10 days, 2% discount")).fields["due_date"].status == "ambiguous"


@pytest.mark.parametrize(
    ("xml", "due"),
    [
        (ubl(in_head="<b:DueDate>2026-06-02+02:00</b:DueDate>", terms="Net 30"), "2026-06-02"),
        (
            ubl("CreditNote").replace(b"<b:PaymentID", b"<b:PaymentDueDate>2026-06-02</b:PaymentDueDate><b:PaymentID"),
            "2026-06-02",
        ),
        (
            cii(in_head=cii_terms("20260529", "Mit 2 % Skonto bis") + cii_terms("20260618", "Ohne Abschlag")),
            "2026-06-18",
        ),
        (cii(in_head=cii_terms("20260618", "1. Rate") + cii_terms("20260718", "2. Rate")), None),
    ],
    ids=["over terms", "credit note", "cash discount", "instalments"],
)
def test_a_stated_due_date_stands_unless_there_are_several(xml, due):
    field = read(xml).fields["due_date"]

    assert (field.value, field.status) == (due, "found" if due else "ambiguous")


@each_syntax
def test_a_lines_base_quantity_and_allowance_are_its_adjustment(write):
    record = read(write(quantity="500", price="90.00", base="100", in_line=adjustment(write, "false", "50.00")))

    assert (items(record)[0]["adjustment"], record.status) == (euros("-44600.00"), "accepted")


def test_a_price_of_fractions_of_a_cent_is_kept_and_no_fault():
    record = read(ubl(quantity="1", price="0.1234", net="0.12"))

    assert (items(record)[0]["unit_price"], record.status) == (euros("0.1234"), "accepted")


@each_syntax
def test_allowances_and_charges_lead_from_the_lines_to_the_subtotal(write):
    stated = [
        adjustment(write, "false", "30.00", "Treuerabatt"),
        adjustment(write, "0", "10.00"),
        adjustment(write, "true", "12.00", code="FC"),
        adjustment(write, "true", "3.00", "Versand"),
        adjustment(write, "1", "5.00", "Mindermenge"),
    ]
    record = read(write(line_total="400.00", net="380.00", in_head="".join(stated)))

    assert [record.value(name)["amount"] for name in ("discount", "shipping", "charges")] == ["40.00", "15.00", "5.00"]
    assert record.status == "accepted"


@pytest.mark.parametrize("listed", ["", adjustment(cii, "false", "-20.00")], ids=["none", "other sign"])
def test_the_total_of_allowances_counts_where_its_parts_fall_short(listed):
    total = "<AllowanceTotalAmount>20.00</AllowanceTotalAmount>"
    record = read(zugferd_1(line_total="400.00", net="380.00", in_head=listed, in_totals=total))

    assert (record.value("discount"), record.status) == (euros("20.00"), "accepted")


def test_lines_that_repeat_the_amounts_of_others_are_shown_and_not_counted():
    part = """<a:SubInvoiceLine><b:ID>1.1</b:ID><b:LineExtensionAmount currencyID="EUR">400.00</b:LineExtensionAmount>
        <a:Item><b:Name>Südseite</b:Name></a:Item></a:SubInvoiceLine>"""
    group = b"<LineID>1</LineID><LineStatusReasonCode>GROUP</LineStatusReasonCode>"
    records = read(ubl(in_line=part)), read(cii(line_count=2, line_total="400").replace(b"<LineID>1</LineID>", group))

    assert [(len(items(record)), record.status) for record in records] == [(1, "accepted")] * 2
    assert "Südseite" in pages_of(ubl(in_line=part))[0].text


@pytest.mark.parametrize(
    "xml",
    [
        ubl(
            in_head='<b:TaxCurrencyCode>SEK</b:TaxCurrencyCode><a:TaxTotal><b:TaxAmount currencyID="SEK">836.00'
            "</b:TaxAmount></a:TaxTotal>"
        ),
        cii(
            in_head="<TaxCurrencyCode>SEK</TaxCurrencyCode>",
            in_totals='<TaxTotalAmount currencyID="SEK">836.00</TaxTotalAmount>',
        ),
    ],
    ids=["ubl", "cii"],
)
def test_tax_in_an_accounting_currency_is_shown_and_not_taken_for_the_tax(xml):
    assert read(xml).value("tax") == euros("76.00")
    assert "836,00 SEK" in pages_of(xml)[0].text


@pytest.mark.parametrize(
    "xml",
    [
        ubl(
            due="375.50",
            in_totals="<b:PrepaidAmount>100.40</b:PrepaidAmount><b:PayableRoundingAmount>-0.10</b:PayableRoundingAmount>",
        ),
        cii(
            due="375.50",
            in_totals="<RoundingAmount>-0.10</RoundingAmount><TotalPrepaidAmount>100.40</TotalPrepaidAmount>",
        ),
        cii(due="375.50").replace(b"<LineTotalAmount>400.00</LineTotalAmount>\n", b""),
    ],
    ids=["ubl", "cii", "minimum"],
)
def test_prepayment_and_rounding_change_the_amount_due_and_not_the_total(xml):
    record = read(xml)

    assert (record.value("total"), record.value("amount_due"), codes(record)) == (euros("476.00"), euros("375.50"), [])


def test_what_xrechnung_collects_for_third_parties_is_due_too():
    extension = """<b:CustomizationID>#conformant#urn:xeinkauf.de:kosit:extension:xrechnung_3.0</b:CustomizationID>
        <a:PrepaidPayment><b:PaidAmount currencyID="EUR">24.00</b:PaidAmount></a:PrepaidPayment>"""

    assert read(ubl(in_head=extension, due="500.00")).status == "accepted"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"price": "90.00"}, "line_mismatch"),
        ({"price": "90.00", "base": "100"}, "line_mismatch"),
        ({"price": "90.00", "line_total": "360.00"}, "lines_mismatch"),
        ({"total": "486.00"}, "totals_mismatch"),
        ({"tax": "86.00"}, "taxes_mismatch"),
        ({"due": "576.00"}, "amount_due_mismatch"),
        ({"account": IBAN[:-1] + "1"}, "iban_invalid"),
        ({"rate": "20"}, "tax_rate_unknown"),
        ({"number": ""}, "required_field_missing"),
    ],
)
def test_a_faulty_invoice_is_held(change, code):
    record = read(ubl(**change))

    assert (record.status, set(codes(record))) == ("needs_review", {code})


def test_one_without_a_currency_is_held():
    assert codes(read(cii().replace(b"<InvoiceCurrencyCode>EUR</InvoiceCurrencyCode>", b""))) == ["field_ambiguous"]


def test_vat_at_the_rate_of_the_buyers_country_is_no_fault():
    record = read(ubl(rate="20", buyer_country="AT"))

    assert (record.status, items(record, "taxes")[0]["country"]) == ("accepted", "AT")


def test_what_only_stands_in_for_a_value_gives_none():
    record = read(ubl(order="NA", account="5555-1234", vat_id=""))

    assert [record.value(name) for name in ("po_number", "iban", "vendor_tax_id")] == [None, None, "31/815/4711"]


def test_the_vendor_list_applies(tmp_path):
    (tmp_path / "vendors.csv").write_text("name,iban\nRabenau Gartenbau GmbH,GB82WEST12345698765432")

    assert codes(read(ubl(), vendors=read_vendors(tmp_path / "vendors.csv"))) == ["iban_changed"]


def test_an_embedded_file_is_named_on_the_page_and_in_the_record():
    xml = ubl(
        in_head=f"""<a:AdditionalDocumentReference><b:ID>A1</b:ID><a:Attachment><b:EmbeddedDocumentBinaryObject
        filename="hours.pdf">{"QUJD" * 3_000_000}</b:EmbeddedDocumentBinaryObject></a:Attachment>
        </a:AdditionalDocumentReference>"""
    )
    record = read(xml)

    assert (record.status, codes(record)) == ("accepted", ["embedded_file"])
    assert "hours.pdf" in record.issues[0].message
    assert "hours.pdf" in pages_of(xml)[0].text
