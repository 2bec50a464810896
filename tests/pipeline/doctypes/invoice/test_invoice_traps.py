"""Invoices that mislead a reader, each kind in several languages and layouts."""

import pytest

from pagemill.pipeline.doctypes.registry import type_of
from tests.documents import codes, record_of
from tests.pipeline.doctypes.sketched_invoices import (
    HEADS,
    LINES,
    TOTAL,
    TOTALS,
    amount,
    column_headings,
    head_at,
    read,
    typeset,
)


@pytest.mark.parametrize(
    ("language", "town", "mark", "sign", "currency"),
    [
        ("en", "Manama, Bahrain", ".", "BHD {}", "BHD"),
        ("en", "Muscat, Oman", ".", "RO {}", "OMR"),
        ("en", "Safat, Kuwait", ".", "KD {}", "KWD"),
        ("en", "Amman", ".", "{} JOD", "JOD"),
        ("en", "Tunis", ",", "{} TND", "TND"),
        ("fr", "1002 Tunis", ",", "{} DT", "TND"),
        ("fr", "Sfax, Tunisie", ".", "{} dinars", "TND"),
        ("de", "Kuwait", ",", "{} KWD", "KWD"),
        ("es", "Jordania", ",", "{} JOD", "JOD"),
    ],
)
@pytest.mark.parametrize("thousands", ["", "1"])
def test_a_currency_with_three_decimals_keeps_them(language, town, mark, sign, currency, thousands):
    def localised(text):
        return text.translate(str.maketrans(",.", ",." if mark == "." else " ,"))

    line, total = ("1,120.250", "1,145.500") if thousands else ("120.250", "145.500")
    lines = f"{column_headings(language)}\nKit A|1|{line}|{line}\nKit B|2|12.625|25.250"
    record = read(language, head_at(language, town, town), localised(lines), f"|Total|{sign.format(localised(total))}")

    assert record.value("total") == {"amount": f"{thousands}145.500", "currency": currency}
    assert not {"line_mismatch", "lines_mismatch"} & set(codes(record))


@pytest.mark.parametrize(("total", "is_off"), [("110.000", False), ("110.009", True)])
def test_thousandths_must_add_up_too(total, is_off):
    lines = "Item|Qty|Price|Amount\nKit|2|50.000|100.000"
    record = read(lines=lines, totals=f"|Subtotal|BHD 100.000\n|VAT 10%|BHD 10.000\n|Total|BHD {total}")

    assert any(code.endswith("mismatch") for code in codes(record)) == is_off


def test_yen_have_no_decimals_and_are_rounded_to_a_whole_one():
    lines = "Item|Qty|Price|Amount\nLens|3|12,345|37,035"
    record = read(lines=lines, totals="|Subtotal|¥37,035\n|Tax 10%|¥3,703\n|Total|¥40,739")

    assert record.value("total") == {"amount": "40739", "currency": "JPY"}
    assert "totals_mismatch" not in codes(record)


@pytest.mark.parametrize(
    ("language", "town", "other_town", "total", "currency"),
    [
        ("en", "411 05 Göteborg", "Uppsala, Sweden", "400,00 kr", "SEK"),
        ("en", "0150 Oslo", "0150 Oslo", "Kr. 400,00", "NOK"),
        ("de", "6400 Sønderborg, Dänemark", "24937 Flensburg", "400,00 kr.", "DKK"),
        ("fr", "Lund, Suède", "Lund, Suède", "400,00 kr", "SEK"),
        ("es", "Bergen, Noruega", "Bergen, Noruega", "kr 400,00", "NOK"),
        ("en", "101 Reykjavík, Iceland", "Selfoss, Iceland", "400 kr.", "ISK"),
        ("en", "Northtown", "Southtown", "400,00 kr", None),
        ("en", "Lund, Sweden", "Bergen, Norway", "400,00 kr", None),
    ],
)
def test_kr_follows_the_country_or_is_ambiguous(language, town, other_town, total, currency):
    field = read(language, head_at(language, town, other_town), totals=f"|Total|{total}").fields["currency"]

    assert (field.value, field.status) == (currency, "found" if currency else "ambiguous")


@pytest.mark.parametrize(
    ("language", "total"),
    [
        ("en", "|Total|£400.00CR"),
        ("en", "|Total|400.00 GBP Cr"),
        ("en", "|Total|£400.00|CR"),
        ("en", "|Total GBP|(400.00)"),
        ("en", "|Total|£(400.00)"),
        ("en", "|Total|£400.00-"),
        ("en", "|Total|£ - 400.00"),
        ("en", "|Total (CR)|£400.00"),
        ("en", "|Total|£400.00\n|Balance due|£400.00 CR"),
        ("en", "|Total in your favour|£400.00"),
        ("de", "|Gesamtbetrag|400,00 €-"),
        ("de", "|Gesamtbetrag EUR|400,00 H"),
        ("de", "|Gesamtbetrag|400,00 € Haben"),
        ("de", "|Gesamtbetrag|400,00 €\n|Ihr Guthaben|400,00 €"),
        ("fr", "|Total TTC|(400,00 €)"),
        ("fr", "|Total TTC|400,00 - €"),
        ("fr", "|Total en votre faveur|400,00 €"),
        ("fr", "|Total de l'avoir|400,00 €"),
        ("es", "|Total|(400,00) €"),
        ("es", "|Total|400,00- €"),
        ("es", "|Total a su favor|400,00 €"),
    ],
)
def test_a_total_that_is_marked_as_a_credit_makes_a_credit_note(language, total):
    record = read(language, totals=total)

    assert (record.value("document_type"), amount(record, "total")) == ("credit_note", "400.00")
    assert [item["line_total"]["amount"] for item in record.value("line_items")] == ["300.00", "100.00"]
    assert amount(record, "amount_due") in (None, "400.00")


@pytest.mark.parametrize(
    ("language", "total"),
    [
        ("en", "|Total|£400.00\nFour hundred pounds (£400.00)"),
        ("en", "|Total|£400.00\n|Paid by credit card|(£400.00)\n|Balance due|£0.00"),
        ("de", "|Gesamtbetrag|400,- €"),
        ("de", "|Gesamtbetrag|400,00 €\n|Mit Guthaben verrechnet|400,00 €"),
        ("fr", "|Total TTC|400,00 €\nMerci d'avoir choisi notre atelier."),
    ],
)
def test_what_only_looks_like_a_credit_is_an_invoice(language, total):
    assert read(language, totals=total).value("document_type") == "invoice"


@pytest.mark.parametrize(
    ("language", "rows", "due"),
    [
        ("en", "|Less advance|£100.00\n|Now payable|£380.00", "380.00"),
        ("en", "|Payment 02/05/2026|-£100.00\n|Total due|£380.00", "380.00"),
        ("en", "|Brought forward|£95.00\n|Total to pay|£575.00", "575.00"),
        ("en", "|Previous balance|£95.00\n|Payments received|£60.00\n|Amount due|£515.00", "515.00"),
        ("de", "|abzgl. Anzahlung|100,00 €\n|Restbetrag|376,00 €", "376.00"),
        ("de", "|Offen aus Vormonat|95,00 €\n|Gesamt zu zahlen|571,00 €", "571.00"),
        ("fr", "|Acompte reçu|100,00 €\n|Net à payer|380,00 €", "380.00"),
        ("fr", "|Solde précédent|95,00 €\n|Total à payer|575,00 €", "575.00"),
        ("es", "|Anticipo|-100,00 €\n|Total a pagar|384,00 €", "384.00"),
        ("es", "|Saldo anterior|95,00 €\n|Total a pagar|579,00 €", "579.00"),
        ("en", "|Direct debits paid|£600.00\n|Balance|£120.00 CR", "-120.00"),
        ("en", "|Payments on account|£600.00\n|We owe you|£120.00", "-120.00"),
        ("de", "|Abschläge|600,00 €\n|Guthaben|124,00 €", "-124.00"),
        ("fr", "|Mensualités versées|600,00 €\n|Solde en votre faveur|120,00 €", "-120.00"),
        ("fr", "|Prélèvements effectués|600,00 €\n|Solde|120,00 €", "-120.00"),
        ("es", "|Pagos a cuenta|600,00 €\n|Total a pagar|-116,00 €", "-116.00"),
    ],
)
def test_payments_and_earlier_balances_change_the_amount_due_and_not_the_total(language, rows, due):
    record = read(language, totals=f"{TOTALS[language]}\n{rows}")

    assert (record.value("document_type"), amount(record, "total")) == ("invoice", TOTAL[language])
    assert amount(record, "amount_due") == due
    assert ("refund_due" in codes(record)) == due.startswith("-")


@pytest.mark.parametrize(
    ("language", "rows", "due"),
    [
        ("en", "|Balance forward|$95.00\n|New charges|$400.00\n|Total|$495.00", "495.00"),
        ("en", "|This month|$400.00\n|Past due|$95.00\n|Please pay|$495.00", "495.00"),
        ("en", "|Charges for the year|$400.00\n|Instalments paid|-$450.00\n|Total|-$50.00", "-50.00"),
        ("de", "|Summe Mai|400,00 €\n|Saldovortrag|95,00 €\n|Gesamtbetrag|495,00 €", "495.00"),
        ("fr", "|Total du mois|400,00 €\n|Arriérés|95,00 €\n|Total à régler|495,00 €", "495.00"),
        ("es", "|Cargos del mes|400,00 €\n|Saldo anterior|95,00 €\n|Total|495,00 €", "495.00"),
    ],
)
def test_without_tax_the_total_is_still_this_invoices_own_charges(language, rows, due):
    record = read(language, totals=rows)

    assert (record.value("document_type"), amount(record, "total")) == ("invoice", "400.00")
    assert amount(record, "amount_due") == due


@pytest.mark.parametrize(
    ("language", "rows", "currency"),
    [
        ("en", "|Net (EUR)|464.00\n|VAT (EUR)|92.80\n|Total (EUR)|556.80", "GBP"),
        ("en", "Shown in euros at a rate of 1.1600\n|Net|464.00\n|VAT 20%|92.80\n|Total|556.80", "GBP"),
        ("de", "Gegenwert in CHF\n|Netto|380,00 CHF\n|MwSt. 19 %|72,20 CHF\n|Gesamtbetrag|452,20 CHF", "EUR"),
        ("fr", "|Total HT en USD|440,00 USD\n|TVA en USD|88,00 USD\n|Total TTC en USD|528,00 USD", "EUR"),
        ("es", "Tipo de cambio: 1 EUR = 1,10 USD\n|Base|440,00 $\n|IVA 21 %|92,40 $\n|Total|532,40 $", "EUR"),
    ],
)
def test_totals_that_are_repeated_in_a_second_currency_are_passed_over(language, rows, currency):
    record = read(language, totals=f"{TOTALS[language]}\n{rows}")

    assert record.value("total") == {"amount": TOTAL[language], "currency": currency}
    assert (amount(record, "subtotal"), len(record.value("line_items"))) == ("400.00", 2)


@pytest.mark.parametrize(
    ("language", "changes", "kind"),
    [
        ("en", {"title": "Payment Reminder"}, "reminder"),
        ("en", {"title": "Overdue invoice"}, "reminder"),
        ("en", {"title": "F I N A L  N O T I C E"}, "reminder"),
        ("en", {"more": "Second reminder"}, "reminder"),
        ("en", {"title": "", "closing": "Our records show that this invoice is still unpaid."}, "reminder"),
        ("de", {"title": "2. Mahnung"}, "reminder"),
        ("de", {"title": "Erinnerung zur Rechnung 7731"}, "reminder"),
        ("fr", {"title": "Lettre de relance"}, "reminder"),
        ("es", {"title": "Recordatorio de pago"}, "reminder"),
        ("en", {"title": "Invoice / Receipt"}, "receipt"),
        ("en", {"title": "Payment confirmation"}, "receipt"),
        ("de", {"title": "Quittung"}, "receipt"),
        ("fr", {"title": "Reçu de paiement"}, "receipt"),
        ("fr", {"title": "Facture acquittée"}, "receipt"),
        ("es", {"title": "Justificante de pago"}, "receipt"),
        ("en", {"title": "Proforma Invoice"}, "quote"),
        ("en", {"closing": "---\nIssued pro forma, for customs use."}, "quote"),
        ("en", {"number": "Pro-forma invoice no. 7731"}, "quote"),
        ("de", {"title": "Proformarechnung"}, "quote"),
        ("de", {"closing": "Dies ist eine Pro-forma-Rechnung."}, "quote"),
        ("fr", {"closing": "Facture pro forma valable 30 jours"}, "quote"),
        ("en", {"title": "Cost estimate"}, "quote"),
        ("fr", {"more": "Document pro forma"}, "quote"),
        ("es", {"closing": "Factura proforma, sin validez fiscal."}, "quote"),
        ("en", {"title": "Estimate"}, "quote"),
        ("en", {"title": "Order Acknowledgement"}, "quote"),
        ("de", {"title": "Angebot Nr. 7731"}, "quote"),
        ("fr", {"title": "Confirmation de commande"}, "quote"),
        ("es", {"title": "Presupuesto"}, "quote"),
        ("en", {"title": "Account Statement"}, "statement"),
        ("en", {"title": "Outstanding invoices"}, "statement"),
        ("de", {"title": "Saldenbestätigung"}, "statement"),
        ("fr", {"title": "Relevé de factures"}, "statement"),
        ("es", {"title": "Facturas pendientes"}, "statement"),
        (
            "en",
            {"title": "Where we stand", "lines": "Invoice 51|02/04/2026|300.00\nInvoice 58|21/04/2026|100.00"},
            "statement",
        ),
        ("en", {"title": "Purchase Order"}, "purchase order"),
        ("de", {"title": "Bestellung"}, "purchase order"),
        ("fr", {"title": "Bon de commande"}, "purchase order"),
    ],
)
def test_what_is_no_invoice_to_pay_is_held_with_its_kind_and_keeps_its_fields(language, changes, kind):
    record = read(language, **changes)
    issues = [issue for issue in record.issues if issue.code == "not_payable"]

    assert [(issue.field, f"a {kind}," in issue.message) for issue in issues] == [("document_type", True)]
    assert (record.status, amount(record, "total")) == ("needs_review", TOTAL[language])
    sorted_out = read(language, schema="auto", **changes)
    assert type_of(sorted_out).direction(sorted_out) in (None, "not_payable")


@pytest.mark.parametrize(
    ("language", "changes"),
    [
        ("en", {"more": "Quote no. Q-118"}),
        ("en", {"more": "Purchase order 4500118"}),
        ("en", {"more": "Pro forma ref: PF-118"}),
        ("en", {"title": "Invoice for estimate 118"}),
        ("en", {"closing": "As per our pro forma of 2 May. Payment is due on receipt."}),
        ("en", {"closing": "A reminder fee is charged if this invoice remains unpaid. Pay by card for a receipt."}),
        ("en", {"closing": "Thank you for your payment. This will show on your card statement."}),
        ("de", {"more": "Angebot Nr. 118 vom 02.05.2026", "closing": "Für jede Mahnung berechnen wir 5 Euro."}),
        ("de", {"more": "Auftragsbestätigung: 118", "closing": "Zahlung per Karte möglich."}),
        ("fr", {"more": "Devis n° 118 accepté le 02/05/2026", "closing": "Frais de relance : 40 euros."}),
        ("fr", {"closing": "Relevé d'identité bancaire\nTVA acquittée sur les encaissements."}),
        ("es", {"more": "Presupuesto n.º 118", "closing": "Forma de pago: recibo domiciliado."}),
    ],
)
def test_an_invoice_may_mention_other_papers(language, changes):
    record = read(language, **changes)

    assert "not_payable" not in codes(record)
    assert record.value("invoice_number") == "7731"


@pytest.mark.parametrize(
    ("language", "heading", "footer", "vendor"),
    [
        ("en", "#Conditions of Sale", "Wexley Tool Hire Ltd, 12 Kiln Lane, Stroud GL5 2QT", "Wexley Tool Hire Ltd"),
        ("en", "#Please Note", "Tess Warrender\n12 Kiln Lane, Stroud GL5 2QT\nTel 01453 496 012", "Tess Warrender"),
        ("en", "", "Payment Details\nIvo Brandreth · 12 Kiln Lane · Stroud GL5 2QT", "Ivo Brandreth"),
        ("de", "#Zahlungsbedingungen", "Silke Rabenau|Steuernummer 031/860/01234\nLindenallee 4", "Silke Rabenau"),
        ("de", "", "Rabenau Bau GmbH · Lindenallee 4 · 35037 Marburg", "Rabenau Bau GmbH"),
        ("fr", "#Conditions de paiement", "Odile Carrel - 5 rue des Lilas - 69003 Lyon", "Odile Carrel"),
        ("fr", "", "Carrel Bois SARL|SIRET 123 456 782 00010\n5 rue des Lilas", "Carrel Bois SARL"),
        ("es", "#Condiciones de pago", "Amaia Olarte Ruiz · Calle Mayor, 14 · 31001 Pamplona", "Amaia Olarte Ruiz"),
    ],
)
def test_a_vendor_in_the_footer_is_not_mistaken_for_a_heading_or_the_buyer(language, heading, footer, vendor):
    buyer, street = {
        "en": ("Padgett Homes Ltd", "3 Abbey Road\nEly CB7 4DL"),
        "de": ("Kanzlei Vogt GmbH", "Ringstraße 9\n35390 Gießen"),
        "fr": ("Hôtel Belrive SAS", "18 quai Perrache\n69002 Lyon"),
        "es": ("Bodegas Arnedo S.A.", "Avenida del Ebro, 2\n26580 Arnedo"),
    }[language]
    head = f"{heading}\n\n\n{buyer}\n{street}\n\n#{{title}}\n{{number}}\n{{date}}"
    record = read(language, head, closing=f"---\n{footer}")

    assert (record.value("vendor_name"), record.value("buyer_name")) == (vendor, buyer)


@pytest.mark.parametrize(
    ("language", "vendor_town", "buyer_town", "closing", "wanted"),
    [
        ("en", "Tulsa, OK 74103", "Lyon, France\nVAT no. FR40303265045", "", None),
        ("en", "Tulsa, OK 74103", "Lyon, France", "VAT number FR40303265045. Reverse charge.", None),
        ("en", "Tulsa, OK 74103-2211\nEIN: pending", "Reno, NV 89501", "", None),
        ("en", "Stroud GL5 2QT", "Ely CB7 4DL", "Customer VAT number: GB980780684", None),
        ("de", "35037 Marburg", "35390 Gießen", "Ihre USt-IdNr.: DE136695976", None),
        ("de", "35037 Marburg\nDE89370400440532013000", "35390 Gießen", "", None),
        ("fr", "69003 Lyon", "Gand\nTVA BE0403019261", "---\nNorvik Trading Ltd|TVA FR40303265045", "FR40303265045"),
        ("es", "31001 Pamplona", "26580 Arnedo\nCIF: A58818501", "Cuenta: ES91 2100 0418 4502 0005 1332", None),
        ("es", "31001 Pamplona\nCIF: B58378431", "26580 Arnedo\nCIF: A58818501", "", "B58378431"),
    ],
)
def test_the_tax_id_is_the_vendors_own_or_none(language, vendor_town, buyer_town, closing, wanted):
    assert read(language, head_at(language, vendor_town, buyer_town), closing=closing).value("vendor_tax_id") == wanted


@pytest.mark.parametrize(
    ("vendor_town", "buyer_town", "due", "closing", "wanted"),
    [
        ("Tulsa, OK 74103", "69002 Lyon, France", "", "", "2026-05-06"),
        ("Tulsa, OK 74103", "Ely CB7 4DL", "Due date: 06/05/2026", "Payable in 30 days.", "2026-05-06"),
        ("Tulsa, OK 74103", "Ely CB7 4DL", "Due date: 05/07/2026", "Terms: net 30", "2026-06-05"),
        ("Stroud GL5 2QT", "Tulsa, OK 74103", "", "", "2026-06-05"),
        ("Toronto, Ontario M5V 2T6", "69002 Lyon, France", "", "", None),
        ("Toronto, Ontario M5V 2T6", "69002 Lyon, France", "Due date: 06/05/2026", "Net 30", "2026-05-06"),
    ],
)
def test_the_terms_or_else_the_vendors_country_give_the_order_of_day_and_month(
    vendor_town, buyer_town, due, closing, wanted
):
    head = head_at("en", vendor_town, buyer_town)
    record = read("en", head, totals="|Total|€400.00", closing=closing, date="Invoice date: 05/06/2026", more=due)
    field = record.fields["invoice_date"]

    assert (field.value, field.status) == (wanted, "found" if wanted else "ambiguous")


@pytest.mark.parametrize(
    ("language", "date"),
    [
        ("en", "Date (MM/DD/YYYY): 05/06/2026"),
        ("en", "Date [yy.mm.dd]: 26.05.06"),
        ("en", "Date (YYMMDD): 260506"),
        ("de", "Datum (JJ-MM-TT): 26-05-06"),
        ("fr", "Date (AA/MM/JJ) : 26/05/06"),
        ("es", "Fecha (MM/DD/AA): 05/06/26"),
    ],
)
def test_a_format_in_the_label_says_how_to_read_the_date(language, date):
    assert read(language, date=date).value("invoice_date") == "2026-05-06"


@pytest.mark.parametrize(
    ("language", "date", "more"),
    [
        ("en", "Invoice date: May 19", "Delivered: 12 May 2026"),
        ("de", "Rechnungsdatum: 19.05.", "Lieferdatum: 12.05.2026"),
        ("fr", "Date de facture : 19 mai", ""),
        ("es", "Fecha: 19 de mayo", "Pedido del 12/05/2026"),
    ],
)
def test_a_date_without_a_year_is_ambiguous_and_no_other_takes_its_place(language, date, more):
    record = read(language, date=date, more=more)

    assert (record.fields["invoice_date"].status, record.status) == ("ambiguous", "needs_review")


@pytest.mark.parametrize(
    ("language", "joined", "number"),
    [
        ("en", "Invoice No/Date: 7731/19/05/2026", "7731"),
        ("en", "Inv. no. / date: W-7731/2026-05-19", "W-7731"),
        ("en", "Date/Number: 19.05.2026/7731", "7731"),
        ("de", "Rechnung Nr./Datum: 26-7731/19.05.26", "26-7731"),
        ("de", "Rechnung 7731 vom 19.05.2026", "7731"),
        ("fr", "N° facture/date : 7731-19/05/2026", "7731"),
        ("es", "Factura/Fecha: 7731 / 19-05-2026", "7731"),
    ],
)
def test_a_number_and_a_date_in_one_cell_are_parted(language, joined, number):
    record = read(language, number=joined, date="")

    assert (record.value("invoice_number"), record.value("invoice_date")) == (number, "2026-05-19")


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en", "Received on 26 May 2026|Document no. 550912|Padgett Homes Ltd"),
        ("de", "Eingegangen 26.05.2026|Beleg 550912"),
        ("fr", "Courrier arrivé le 26/05/2026 - pièce n° 550912"),
        ("es", "Registro de entrada n.º 550912|Fecha: 26/05/2026"),
    ],
)
def test_the_mail_rooms_line_gives_no_value(language, line):
    record = read(language, f"{line}\n\n{HEADS[language]}")

    assert (record.value("invoice_number"), record.value("invoice_date")) == ("7731", "2026-05-19")


def test_a_date_that_has_slipped_a_line_keeps_its_label():
    head = HEADS["en"].replace(
        "3 Abbey Road|{more}\n        Ely CB7 4DL", "3 Abbey Road|Due date|\nEly CB7 4DL||{more}"
    )

    assert read(head=head, more="9 June 2026").value("due_date") == "2026-06-09"


@pytest.mark.parametrize(("language", "mark"), [("en", "."), ("de", ","), ("fr", ","), ("es", ",")])
def test_a_quantity_that_stands_close_to_its_price_is_not_part_of_it(language, mark):
    rows = "Kit A||2 150.00|300.00\nKit B||1 100.00|100.00".replace(".", mark)
    lines = f"{column_headings(language)}\n{rows}"
    items = read(language, lines=lines).value("line_items")

    assert [(item["quantity"], item["unit_price"]["amount"]) for item in items] == [("2", "150.00"), ("1", "100.00")]


@pytest.mark.parametrize(
    ("language", "running", "carried"),
    [
        ("en", "Invoice 7731 of 19 May 2026|Page {} of 2", "Balance carried forward"),
        ("de", "Rechnung Nr. 7731 vom 19.05.2026|Seite {} von 2", "Übertrag"),
        ("fr", "Facture n° 7731 du 19/05/2026|Page {} sur 2", "À reporter"),
        ("es", "Factura n.º 7731 de 19/05/2026|Página {} de 2", "Suma y sigue"),
    ],
)
def test_a_running_footer_gives_number_and_date_and_a_carried_sum_is_no_line(language, running, carried):
    heading, first, second = LINES[language].splitlines()
    carry = f"{carried}|||{first.split('|')[-1]}"
    lines = "\n".join([heading, first, carry, "---", running.format(1), "===", heading, carry, second])
    record = read(language, lines=lines, closing=f"---\n{running.format(2)}", number="", date="")

    assert (record.value("invoice_number"), record.value("invoice_date")) == ("7731", "2026-05-19")
    assert (amount(record, "total"), len(record.value("line_items"))) == (TOTAL[language], 2)


@pytest.mark.parametrize(
    ("language", "text", "vendor", "currency"),
    [
        (
            "en",
            """Kiln Lane Fuels Ltd\n12 Kiln Lane, Stroud\nVAT INVOICE 7731\n19/05/2026 08:14\nPump 2 Unleaded
            40.00 L @ £1.509/L   £60.36\nTOTAL   £60.36\nincl. VAT 20%   £10.06\nCharged to account""",
            "Kiln Lane Fuels Ltd",
            "GBP",
        ),
        (
            "fr",
            """Station Carrel SARL\n5 rue des Lilas\nFACTURE N° 7731\nLe 19/05/2026 à 08:14\nGazole pompe 2
            40,00 L x 1,509 €/L   60,36\nTOTAL TTC   60,36 €\ndont TVA 20 %   10,06\nEn compte""",
            "Station Carrel SARL",
            "EUR",
        ),
        (
            "es",
            """Gasóleos Olarte S.L.\nCalle Mayor, 14\nFACTURA 7731\nFecha 19/05/2026 08:14\nDiésel
            40,00 L x 1,509   60,36\nBase   49,88\nIVA 21 %   10,48\nTOTAL EUR   60,36""",
            "Gasóleos Olarte S.L.",
            "EUR",
        ),
    ],
)
def test_a_till_roll_with_a_price_per_litre_is_read(language, text, vendor, currency):
    record = record_of(typeset(text), "auto")

    assert (record.value("vendor_name"), record.value("invoice_number")) == (vendor, "7731")
    assert record.value("total") == {"amount": "60.36", "currency": currency}


def test_every_critical_field_has_a_confidence():
    fields = read().fields
    names = "document_type vendor_name invoice_number invoice_date due_date currency iban subtotal tax total amount_due"

    assert [name for name in names.split() if not 0.8 < fields[name].confidence < 1.001] == []


@pytest.mark.parametrize(
    ("language", "changes", "name"),
    [
        ("en", {"closing": "IBAN: GB## #### ####"}, "iban"),
        ("de", {"more": "Fällig am: ??"}, "due_date"),
        ("en", {"more": "Due date:"}, "due_date"),
        ("fr", {"totals": "|Total HT|400,00 €\nTVA en sus\n|Total TTC|480,00 €"}, "tax"),
    ],
)
def test_a_field_that_the_page_speaks_of_is_not_safely_absent(language, changes, name):
    field = read(language, **changes).fields[name]

    assert (field.status, field.confidence < 0.7) == ("not_found", True)


@pytest.mark.parametrize(
    ("language", "changes"),
    [
        ("en", {"title": "Goods dispatched"}),
        ("es", {"title": "Situación del cliente", "number": "Factura n.º 7731"}),
        ("de", {"closing": "Der Betrag wird Ihnen gutgeschrieben."}),
    ],
)
def test_an_unknown_heading_or_talk_of_a_credit_puts_the_type_in_doubt(language, changes):
    assert read(language, **changes).fields["document_type"].confidence < 0.5


def test_several_accounts_lower_the_confidence_in_the_first():
    first, second = "IBAN GB82 WEST 1234 5698 7654 32", "IBAN GB29 NWBK 6016 1331 9268 19"
    one, two = (read(closing=text).fields["iban"] for text in (first, f"{first}\n{second}"))

    assert one.value == two.value
    assert two.confidence < one.confidence


def test_a_number_that_a_narrow_cell_breaks_is_read_whole():
    record = read(number="Invoice number: GB-2026-", date="7731", more="Date: 19 May 2026")
    field = record.fields["invoice_number"]

    assert (field.value, field.evidence[-1].quotation) == ("GB-2026-7731", "7731")
