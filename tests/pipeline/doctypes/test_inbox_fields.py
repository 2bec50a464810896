"""The fields of reminders, statements and quotes."""

import textwrap

import pytest

from pagemill.pipeline.doctypes.registry import type_of
from tests.documents import codes, record_of
from tests.pipeline.doctypes.sketched_invoices import HEADS, USUAL, amount, read, typeset

VENDORS = {
    "en": "Wexley Tool Hire Ltd",
    "de": "Rabenau Gartenbau GmbH",
    "fr": "Menuiserie Carrel SARL",
    "es": "Suministros Olarte S.L.",
}


def paper(language, title, body, date=None):
    """Dated 19 May 2026, unless `date` gives another line."""
    head = HEADS[language].format(title=title, number="", date=date or USUAL[language]["date"], more="")
    return record_of(typeset(f"{head}\n\n{body}"), "auto")


def letter(language, title, text):
    return paper(language, title, textwrap.fill(text, 100))


def invoices(record):
    items = record.value("invoices")
    return [(item["invoice_number"], item.get("invoice_date"), item["amount"]["amount"]) for item in items]


@pytest.mark.parametrize(
    ("language", "title", "body"),
    [
        (
            "en",
            "Second reminder",
            """Invoice no.|Your order|Due date|Date|Amount
            A-118|PO-5521|16/04/2026|17/03/2026|£300.00
            A-131|PO-5560|23/04/2026|24/03/2026|£100.00
            |Late payment charge|£5.00
            |Total due|£405.00
            Please pay by 29 May 2026.""",
        ),
        (
            "de",
            "2. Mahnung",
            """Beleg|Datum|Fällig am|Tage|Offen
            A-118|17.03.2026|16.04.2026|33|300,00 €
            A-131|24.03.2026|23.04.2026|26|100,00 €
            |Mahngebühr|3,00 €
            |Verzugszinsen|2,00 €
            |Summe|405,00 €
            Zahlungen bis zum 15.05.2026 sind berücksichtigt. Bitte zahlen Sie bis zum 29.05.2026.""",
        ),
        (
            "fr",
            "Relance n° 2",
            """Facture A-118 du 17/03/2026|300,00 €
            Facture A-131 du 24/03/2026|100,00 €
            Frais de relance|5,00 €
            Total à régler|405,00 €
            Merci de régler cette somme avant le 29 mai 2026.""",
        ),
        (
            "es",
            "Segundo aviso",
            """Factura|Fecha|Vencimiento|Gastos|Importe
            A-118|17/03/2026|16/04/2026|3,00|300,00
            A-131|24/03/2026|23/04/2026|2,00|100,00
            |Total a pagar|405,00 €
            Rogamos que efectúe el ingreso antes del 29 de mayo.""",
        ),
    ],
)
def test_a_reminder_gives_its_invoices_its_fees_and_its_new_deadline(language, title, body):
    record = paper(language, title, body)

    assert (record.schema_name, record.value("vendor_name")) == ("reminder", VENDORS[language])
    assert invoices(record) == [("A-118", "2026-03-17", "300.00"), ("A-131", "2026-03-24", "100.00")]
    assert (amount(record, "fees"), amount(record, "amount_due")) == ("5.00", "405.00")
    assert [record.value(name) for name in ("reminder_date", "level", "due_date")] == ["2026-05-19", 2, "2026-05-29"]


@pytest.mark.parametrize(
    ("language", "title", "text"),
    [
        ("en", "", "Our records show that invoice A-118 of 17 March 2026 for £300.00 remains unpaid. Please pay "
         "£300.00 now, or we will add a fee of £40.00. If you have already paid, please ignore this letter."),
        ("de", "Zahlungserinnerung", "Unsere Rechnung Nr. A-118 vom 17.03.2026 über 300,00 € ist noch offen. Bitte "
         "überweisen Sie den Betrag von 300,00 €. Sonst berechnen wir eine Mahngebühr von 5,00 €."),
        ("fr", "Mise en demeure", "Notre facture n° A-118 du 17 mars 2026, d'un montant de 300,00 €, demeure impayée. "
         "Selon notre contrat, vous devez la régler sous huit jours, sous peine d'une indemnité de 40,00 €."),
        ("es", "Recordatorio", "La factura A-118 de fecha 17 de marzo de 2026, por un importe de 300,00 €, sigue "
         "pendiente de pago. Si no la abona en diez días, le cobraremos gastos de 18,00 €."),
    ],
)  # fmt: skip
def test_a_letter_names_its_invoice_in_a_sentence_and_a_threatened_fee_is_not_charged(language, title, text):
    record = letter(language, title, text)

    assert invoices(record) == [("A-118", "2026-03-17", "300.00")]
    assert (amount(record, "amount_due"), record.fields["fees"].status) == ("300.00", "not_found")


def test_a_number_that_wraps_after_its_hyphen_is_whole():
    body = "Wir konnten leider noch keinen Eingang feststellen für unsere Rechnung Nr. 2026-\n141 über 300,00 €."

    assert invoices(paper("de", "Zahlungserinnerung", body)) == [("2026-141", None, "300.00")]


def test_a_reminder_whose_rows_do_not_come_to_its_sum_is_held():
    body = "Invoice|Date|Due date|Amount\nA-118|17/03/2026|16/04/2026|£300.00\n|Total due|£405.00"
    record = paper("en", "Reminder", body)

    assert (record.status, amount(record, "amount_due")) == ("needs_review", "405.00")


LEDGERS = {
    "en": """Date|Details|Debit|Credit|Balance
        01/04/2026|Brought forward|||50.00
        17/04/2026|Invoice A-118|300.00||350.00
        20/04/2026|Payment of invoice A-090||50.00|300.00
        24/04/2026|Credit note C-007||20.00|280.00
        |Amount due|£{}.00""",
    "de": """Datum|Beleg|Soll|Haben|Saldo
        01.04.2026|Saldovortrag|||50,00
        17.04.2026|A-118|300,00||350,00
        20.04.2026|B-0420||50,00|300,00
        24.04.2026|Gutschrift C-007||20,00|280,00
        |Endsaldo|{},00 €""",
    "fr": """Date|Pièce|Échéance|Montant HT|Montant TTC
        17/04/2026|A-118|31/05/2026|250,00|300,00
        24/04/2026|C-007|31/05/2026|-16,67|-20,00
        |Net à payer|{},00 €""",
    "es": """Fecha|Concepto|Debe|Haber|Saldo
        01/04/2026|Saldo anterior|||50,00
        17/04/2026|Factura A-118|300,00||350,00
        20/04/2026|Transferencia 8812||50,00|300,00
        24/04/2026|Nota de crédito C-007||20,00|280,00
        |Saldo final|{},00 €""",
}
STATEMENTS = {"en": "Statement", "de": "Kontoauszug", "fr": "Relevé de factures", "es": "Extracto de cuenta"}


@pytest.mark.parametrize("language", LEDGERS)
def test_a_statement_lists_its_invoices_and_credit_notes_but_no_payments(language):
    record = paper(language, STATEMENTS[language], LEDGERS[language].format(280))

    assert (record.schema_name, record.value("statement_date")) == ("statement", "2026-05-19")
    assert invoices(record) == [("A-118", "2026-04-17", "300.00"), ("C-007", "2026-04-24", "-20.00")]
    assert amount(record, "closing_balance") == "280.00"
    assert not {issue.field for issue in record.issues} & {"invoices", "closing_balance"}
    assert "A-118" in record.value("invoices")[0]["evidence"][0]["quotation"]


@pytest.mark.parametrize("language", LEDGERS)
def test_a_statement_whose_rows_do_not_come_to_its_balance_is_held(language):
    record = paper(language, STATEMENTS[language], LEDGERS[language].format(380))

    assert "invoices" in {issue.field for issue in record.issues}


def test_a_balance_in_the_customers_favour_is_negative_and_a_period_gives_the_date():
    body = """Datum|Text|Soll|Haben
        17.04.2026|Rechnung 4410|300,00|
        20.04.2026|Zahlung||420,00
        |Saldo zu Ihren Gunsten|120,00 €"""
    record = paper("de", "Kontoauszug", body, date="01.04.2026 - 30.04.2026")

    assert (amount(record, "closing_balance"), record.value("statement_date")) == ("-120.00", "2026-04-30")


@pytest.mark.parametrize(
    ("language", "title", "number", "validity"),
    [
        ("en", "Quotation", "Quote no. Q-31", {"more": "Valid until: 18 June 2026"}),
        ("de", "Angebot Nr. Q-31", "Kundennummer: 2001", {"closing": "Dieses Angebot ist 30 Tage gültig."}),
        ("fr", "Devis", "Devis n° Q-31", {"more": "Durée de validité : 30 jours"}),
        ("es", "Presupuesto", "Número: Q-31", {"closing": "Presupuesto válido hasta el 18/06/2026."}),
    ],
)
def test_a_quote_gives_its_number_its_last_day_and_its_prices(language, title, number, validity):
    record = read(language, schema="auto", title=title, number=number, **validity)

    assert [record.value(name) for name in ("quote_number", "quote_date", "valid_until")] == [
        "Q-31",
        "2026-05-19",
        "2026-06-18",
    ]
    assert (amount(record, "subtotal"), len(record.value("line_items"))) == ("400.00", 2)


def test_a_quotes_last_day_follows_a_corrected_date():
    record = read(schema="auto", title="Quotation", number="Quote no. Q-31", closing="It is valid for 30 days.")
    corrected = record.fields["quote_date"].model_copy(update={"value": "2026-05-01"})
    fields = type_of(record).after_correction(record.fields | {"quote_date": corrected}, ["quote_date"])

    assert fields["valid_until"].value == "2026-05-31"


def test_a_quote_whose_totals_do_not_add_up_is_held():
    totals = "|Net|£400.00\n|VAT 20%|£80.00\n|Total|£490.00"

    assert "totals_mismatch" in codes(read(schema="auto", title="Quotation", number="Quote no. Q-31", totals=totals))
