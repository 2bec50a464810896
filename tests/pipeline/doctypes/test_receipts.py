"""Till receipts and payment receipts. None of them is in the wording or the layouts that the rankers learnt from."""

from dataclasses import replace

import numpy as np
import pymupdf
import pytest

from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.page import Mark
from tests.documents import codes, read_document, record_of, saved
from tests.pipeline.doctypes.sketched_invoices import amount, typeset
from tests.stores import catalog_of, ingest

COLUMNS = 42
KASSENBON = """Frischemarkt Oberle GmbH
    Talstraße 12
    79102 Freiburg
    UID Nr.: DE812706034
    |EUR
    BIO EIER|3,29 B
    SPUELMITTEL|1,95 A
    KAFFEE CREMA|12,99 B
    SUMME|EUR 18,23
    Gegeben BAR|EUR 50,00
    Rückgeld|EUR 31,77
    Steuer %    Netto   Steuer|Brutto
    A= 19,0%     1,64     0,31|1,95
    B=  7,0%    15,21     1,07|16,28
    03.04.26   17:42|Bon-Nr.: 8841
    Markt: 0412   Kasse: 2|Bed.: 171717
    Vielen Dank für Ihren Einkauf"""
TICKET = """AU FOURNIL D'ANTAN
    4 place Carnot
    21200 Beaune
    SIRET 512 034 118 00019
    Ticket n° 004512|Caisse 1
    le 03/04/2026 à 12:07
    2 Sandwich jambon|9,80 €
    1 Tarte citron|3,95 €
    TOTAL TTC|13,75 €
    dont TVA 10%|1,25 €
    Espèces|20,00 €
    Rendu monnaie|6,25 €
    Merci et à bientôt"""
FACTURA_SIMPLIFICADA = """DROGUERÍA ALMENAR, S.L.
    CIF B-50123456
    C/ Alfonso I, 22
    50003 Zaragoza
    FACTURA SIMPLIFICADA: A26-007731
    03/04/2026 10:15|Caja 3
    Lejía 2L|2,10
    Guantes nitrilo|10,00
    TOTAL (€)|12,10
    ENTREGADO|15,00
    CAMBIO|2,90
    IVA      BASE IMPONIBLE|CUOTA
    21%               10,00|2,10
    Devoluciones hasta 03/05/2026"""
RESTAURANT_BILL = """Mabel's Smokehouse
    811 Canal St
    New Orleans, LA 70112
    Server: Dana|04/03/2026 8:14 PM
    Check #20418|Table 12
    Brisket Plate|$24.00
    Ribs Half Rack|$22.00
    Subtotal|$46.00
    Sales Tax|$4.35
    Total|$50.35
    Tip|$9.00
    Total|$59.35
    VISA XXXX1184|$59.35
    Suggested tip 22%|$10.12"""
ROUNDED = """Ravi Menon
    GREENFIELD OFFICE
    SUPPLIES (EAST) PTY LTD
    ABN 51 824 753 556
    7 Wattle Road, Dubbo NSW 2830
    TAX INVOICE
    Receipt No: 55120|03/04/26 09:41
    Toner|$41.20
    Labels|$6.10
    Sub Total|$47.30
    GST 10%|$4.73
    Total|$52.03
    Rounding|$0.02
    Total Rounded|$52.05
    Cash|$100.00
    Change|$47.95"""
PAYMENT_RECEIPTS = {
    "en": """#Wexley Tool Hire Ltd|#Receipt
        12 Kiln Lane
        Stroud GL5 2QT

        Received from:|Receipt no: 3310
        Padgett Homes Ltd|Payment date: 3 April 2026
        3 Abbey Road
        Ely CB7 4DL

        Invoice no.|Invoice date|Amount
        INV-7731|2 March 2026|£480.00
        INV-7764|9 March 2026|£120.00

        |Total received|£600.00""",
    "de": """#Rabenau Gartenbau GmbH
        Lindenallee 4, 35037 Marburg

        Kanzlei Vogt GmbH
        Ringstraße 9
        35390 Gießen

        #Zahlungsbestätigung
        Quittung Nr. 3310|Zahlungseingang: 03.04.2026

        Rechnung Nr.|Rechnungsdatum|Betrag
        INV-7731|02.03.2026|480,00 €
        INV-7764|09.03.2026|120,00 €

        |Betrag erhalten|600,00 €""",
}


def roll(text):
    """A row to a line. What follows "|" is set flush right, and a row without one is centred."""
    rows = [line.strip() for line in text.splitlines()]
    document = pymupdf.open()
    page = document.new_page(width=250, height=12 * len(rows) + 40)
    writer = pymupdf.TextWriter(page.rect)
    for number, row in enumerate(rows):
        left, bar, right = row.partition("|")
        line = left + right.rjust(COLUMNS - len(left)) if bar else row.center(COLUMNS)
        writer.append((10, 24 + 12 * number), line, pymupdf.Font("cour"), 9)
    writer.write_text(page)
    return document


def receipt(text):
    return record_of(roll(text), "receipt")


def scanned(text, second_readings=None):
    """As if OCR had read it so. The careful tier agrees, but for the texts in `second_readings`."""
    read = read_document(roll(text))
    (page,) = read.pages
    words = page.words._replace(marks=np.full_like(page.words.marks, Mark.SCANNED.value))

    def read_again(document, page, words):
        first = page.text[page.words.spans[words][0, 0] : page.words.spans[words][-1, 1]]
        second = (second_readings or {}).get(first, first)
        if isinstance(second, Exception):
            raise second
        return second

    return record_of(read._replace(pages=[replace(page, route="ocr", words=words)]), "receipt", read_again=read_again)


@pytest.mark.parametrize(
    ("text", "vendor", "number", "currency", "tax", "total"),
    [
        (KASSENBON, "Frischemarkt Oberle GmbH", "8841", "EUR", "1.38", "18.23"),
        (TICKET, "AU FOURNIL D'ANTAN", "004512", "EUR", "1.25", "13.75"),
        (FACTURA_SIMPLIFICADA, "DROGUERÍA ALMENAR, S.L.", "A26-007731", "EUR", "2.10", "12.10"),
        (RESTAURANT_BILL, "Mabel's Smokehouse", "20418", "USD", "4.35", "59.35"),
        (ROUNDED, "GREENFIELD OFFICE SUPPLIES (EAST) PTY LTD", "55120", "AUD", "4.73", "52.05"),
    ],
    ids=["de", "fr", "es", "with a tip", "rounded"],
)
def test_a_till_receipt_gives_its_shop_its_day_and_what_was_paid(text, vendor, number, currency, tax, total):
    record = receipt(text)
    assert (record.value("vendor_name"), record.value("invoice_number")) == (vendor, number)
    assert record.value("invoice_date") == "2026-04-03"
    assert (record.value("currency"), amount(record, "tax"), amount(record, "total")) == (currency, tax, total)
    assert record.fields["invoices"].status == "not_found"


@pytest.mark.parametrize("text", [KASSENBON, FACTURA_SIMPLIFICADA], ids=["de", "es"])
def test_a_clear_receipt_whose_sums_agree_is_accepted(text):
    record = receipt(text)
    assert record.status == "accepted", record.issues


@pytest.mark.parametrize("language", PAYMENT_RECEIPTS)
def test_a_payment_receipt_gives_the_payee_the_day_of_payment_and_the_invoices(language):
    record = record_of(typeset(PAYMENT_RECEIPTS[language]), "receipt")
    assert record.value("vendor_name") in PAYMENT_RECEIPTS[language].splitlines()[0]
    assert (record.value("invoice_number"), record.value("invoice_date")) == ("3310", "2026-04-03")
    assert amount(record, "total") == "600.00"
    assert [invoice["invoice_number"] for invoice in record.value("invoices")] == ["INV-7731", "INV-7764"]


def test_a_till_receipt_that_is_read_as_an_invoice_has_its_own_total_and_is_not_payable():
    record = record_of(roll(ROUNDED), "invoice")
    assert amount(record, "total") == "52.05"
    assert "not_payable" in codes(record)


def test_a_bill_paid_in_two_ways_has_their_sum_as_its_total():
    text = TICKET.replace("Espèces|20,00 €", "Titre restaurant|10,00 €").replace("Rendu monnaie|6,25", "CB|3,75")
    assert amount(receipt(text), "total") == "13.75"


def test_a_refund_has_a_negative_total():
    head = "\n".join(KASSENBON.splitlines()[:4])
    record = receipt(f"{head}\nRETOURE KAFFEE|-12,99\nSUMME|EUR -12,99\nRückgeld|EUR 12,99\n03.04.26 17:42")
    assert amount(record, "total") == "-12.99"


def test_a_currency_without_cents_is_read():
    text = "Almacén Don Lucho SpA\nSantiago, Chile\n03/04/2026 10:15\nPan|$2.300\nQueso|$5.190\nTOTAL|$7.490"
    record = receipt(f"{text}\nEfectivo|$10.000\nVuelto|$2.510")
    assert record.value("total") == {"amount": "7490", "currency": "CLP"}


@pytest.mark.parametrize(
    "printed",
    ["03 Apr 26 09:41", "03APR2026", "03/04/202609:41", "3-4-26", "0304/2026", "03/04/2826", "2026-04-03T09:41"],
)
def test_a_date_is_read_however_the_till_abbreviates_it_or_ocr_damages_it(printed):
    assert receipt(ROUNDED.replace("03/04/26 09:41", printed)).value("invoice_date") == "2026-04-03"


def test_a_time_with_full_stops_does_not_put_the_month_first():
    assert receipt(ROUNDED.replace("09:41", "09.20.00")).value("invoice_date") == "2026-04-03"


@pytest.mark.parametrize("printed", ["18, 23", "18 23", "18,.23"])
def test_an_amount_that_ocr_has_broken_is_read_whole(printed):
    record = scanned(KASSENBON.replace("EUR 18,23", f"EUR {printed}"))
    assert (amount(record, "total"), record.fields["total"].text) == ("18.23", printed)


def test_an_unread_total_is_worked_out_and_cites_its_terms():
    total = scanned(KASSENBON.replace("EUR 18,23", "")).fields["total"]
    assert (total.value["amount"], total.reason) == ("18.23", "It is what was paid, less the change.")
    assert [piece.quotation for piece in total.evidence] == ["EUR 50,00", "EUR 31,77"]


def test_a_misread_total_gives_way_to_the_sums():
    assert amount(scanned(KASSENBON.replace("EUR 18,23", "EUR 16,23"), {"16,23": "18,23"}), "total") == "18.23"


def test_a_total_that_the_sums_prove_survives_a_second_reading_that_differs():
    assert amount(scanned(KASSENBON, {"18,23": "16,23"}), "total") == "18.23"


def test_two_readings_that_nothing_settles_are_both_shown():
    record = scanned(KASSENBON, {"03.04.26": "08.04.26"})
    assert [candidate.value for candidate in record.fields["invoice_date"].candidates] == ["2026-04-03", "2026-04-08"]
    assert record.status == "needs_review"


def test_a_second_reading_that_fails_holds_the_record():
    record = scanned(KASSENBON, {"18,23": UnreadableError("timeout", "It took too long.")})
    assert (record.fields["total"].status, record.status) == ("processing_failed", "needs_review")


def test_the_careful_tier_mends_a_letter_of_the_name_and_the_quotation_stays_as_read():
    misread = "Frischemarkt Oberie GmbH"
    record = scanned(KASSENBON.replace("Oberle", "Oberie"), {misread: "Frischemarkt Oberle GmbH"})
    vendor = record.fields["vendor_name"]
    assert (vendor.value, vendor.text, vendor.evidence[0].quotation) == ("Frischemarkt Oberle GmbH", misread, misread)


def test_a_name_that_reads_quite_differently_again_is_kept_and_held():
    record = scanned(KASSENBON, {"Frischemarkt Oberle GmbH": "Fischmarkt Eberlein GmbH"})
    assert record.value("vendor_name") == "Frischemarkt Oberle GmbH"
    assert "vendor_name" in [issue.field for issue in record.issues]


def test_a_name_on_a_native_page_is_never_respelt():
    assert receipt(KASSENBON.replace("Oberle", "B0X")).value("vendor_name") == "Frischemarkt B0X GmbH"


def test_one_misread_digit_is_no_currency():
    text = ROUNDED.replace("$", "").replace("100.00", "100.0€")
    assert scanned(text).fields["currency"].status == "not_found"


@pytest.mark.parametrize("text", ["", "7", "Thank you"])
def test_a_page_with_no_receipt_on_it_is_held(text):
    record = receipt(text)
    assert record.status == "needs_review"
    assert "required_field_missing" in codes(record)


@pytest.mark.parametrize(
    ("second", "is_duplicate"),
    [
        (KASSENBON.replace("8841", "8B41").replace("Oberle", "Oberie"), True),
        (KASSENBON.replace("8841", "8907").replace("17:42", "19:05"), False),
        (KASSENBON.replace("Frischemarkt Oberle", "Kiosk Yilmaz"), False),
    ],
    ids=["scanned again", "bought again that day", "another shop"],
)
def test_only_a_second_copy_of_a_receipt_is_a_duplicate(tmp_path, store, second, is_duplicate):
    for name, text in (("first.pdf", KASSENBON), ("second.pdf", second)):
        ingest([saved(roll(text), tmp_path / name)], store, schema="receipt")
    records = {record.name: record for record in catalog_of(store).records()}
    assert "duplicate" not in codes(records["first.pdf"])
    assert ("duplicate" in codes(records["second.pdf"])) == is_duplicate
