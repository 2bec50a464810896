"""Which kind of paper `auto` takes a document for, and when a person must confirm it."""

import textwrap

import pytest

from pagemill.pipeline.doctypes.forms.recognition import verdict_on
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.registry import type_of
from tests.documents import codes, read_document, record_of
from tests.pipeline.doctypes.sketched_invoices import LINES, TOTALS, read, typeset

TILL_ROLLS = {
    "en": "Corner Hardware\nTAX INVOICE\nInvoice no. 4471\n14/03/2026 10:02\nBrush 12.90\nTape 6.50\nTotal $19.40",
    "de": "Markt Brandt oHG\nHauptstr. 12\n14.03.2026 09:12\nKaffee 6,99\nMilch 1,19\nMwSt. 0,54\nSumme EUR 8,18",
    "fr": "Boulangerie Martin\n8 rue Nationale\n14/03/2026 12:31\nTarte 9,80\nPain 3,20\nTVA 1,18\nTotal TTC 13,00 €",
    "es": "Bar La Plaza S.L.\nFactura simplificada\nNº T-412\n14/03/2026\nMenú 14,00\nCafé 1,50\nTotal 15,50 €",
}


def sorted_as(text):
    return record_of(typeset(text), "auto")


def prose(title, text):
    return f"#{title}\n" + textwrap.fill(text, 100)


@pytest.mark.parametrize(
    ("language", "title", "kind"),
    [
        ("en", "Payment Reminder", "reminder"),
        ("de", "2. Mahnung", "reminder"),
        ("fr", "Lettre de relance", "reminder"),
        ("es", "Recordatorio de pago", "reminder"),
        ("en", "Proforma Invoice", "quote"),
        ("de", "Auftragsbestätigung", "quote"),
        ("fr", "Devis", "quote"),
        ("es", "Presupuesto", "quote"),
        ("en", "Purchase Order", "purchase_order"),
        ("de", "Bestellung", "purchase_order"),
        ("fr", "Commande", "purchase_order"),
        ("es", "Pedido", "purchase_order"),
        ("en", "Payment confirmation", "receipt"),
        ("de", "Quittung", "receipt"),
        ("fr", "Reçu de paiement", "receipt"),
        ("es", "Justificante de pago", "receipt"),
    ],
)
def test_a_title_gives_the_kind_and_no_such_kind_is_payable(language, title, kind):
    record = read(language, schema="auto", title=title, number="Nr. 7731")

    assert (record.schema_name, type_of(record).direction(record)) == (kind, None)


@pytest.mark.parametrize(
    ("language", "payment"),
    [
        ("en", "Cash 20.00\nChange 0.60"),
        ("en", "Visa ****4417"),
        ("de", "Geg. Girocard 8,18"),
        ("de", "Bar 10,00\nRückgeld 1,82"),
        ("fr", "CB sans contact 13,00"),
        ("es", "Efectivo 20,00\nCambio 4,50"),
    ],
)
def test_what_was_paid_at_a_till_is_surely_a_receipt_whatever_its_title(language, payment):
    text = f"{TILL_ROLLS[language]}\n{payment}"

    assert sorted_as(text).schema_name == "receipt"
    assert verdict_on(Sheet(read_document(typeset(text)))).doubt is None
    assert "not_payable" in codes(record_of(typeset(text), "invoice"))


@pytest.mark.parametrize(
    ("rows", "is_in_doubt"),
    [
        ("|Amount paid|£480.00\n|Balance due|£0.00", False),
        ("|Deposit paid|£100.00\n|Balance due|£380.00", True),
        ("|Amount paid|£0.00", True),
    ],
)
def test_a_receipt_that_leaves_something_to_pay_is_in_doubt(rows, is_in_doubt):
    text = f"#Wexley Tool Hire Ltd|#Invoice / Receipt\n\n{LINES['en']}\n{TOTALS['en']}\n{rows}"
    verdict = verdict_on(Sheet(read_document(typeset(text))))

    assert (verdict.kind, bool(verdict.doubt)) == ("receipt", is_in_doubt)


def test_a_narrow_invoice_with_a_time_of_day_and_no_terms_is_held():
    record = sorted_as(TILL_ROLLS["en"])

    assert (record.schema_name, "not_payable" in codes(record)) == ("invoice", True)


def test_a_till_roll_that_shows_no_payment_is_a_receipt_in_doubt():
    verdict = verdict_on(Sheet(read_document(typeset(TILL_ROLLS["en"] + "\nCashier: Ann"))))

    assert (verdict.kind, verdict.doubt) == ("receipt", "nothing on it shows a payment")


@pytest.mark.parametrize(
    ("language", "terms"),
    [
        ("en", "Charged to account"),
        ("de", "Rechnung Nr. 4471\nZahlbar in 14 Tagen"),
        ("fr", "Facture n° 4471\nEn compte, échéance 30/04/2026"),
    ],
)
def test_what_a_till_charges_to_an_account_is_an_invoice(language, terms):
    record = sorted_as(f"{TILL_ROLLS[language]}\n{terms}")

    assert record.schema_name == "invoice"
    assert "not_payable" not in codes(record)


@pytest.mark.parametrize(
    ("language", "changes"),
    [
        ("en", {"title": "Invoice PAID"}),
        ("en", {"closing": "This is not a VAT invoice."}),
        ("de", {"closing": "Betrag dankend bar erhalten."}),
        ("es", {"title": "Recibo", "number": "Factura nº 7731", "closing": "Vencimiento: 19/06/2026"}),
    ],
)
def test_an_invoice_with_a_weak_sign_of_another_kind_stays_an_invoice_and_is_held(language, changes):
    record = read(language, schema="auto", **changes)

    assert (record.schema_name, record.status) == ("invoice", "needs_review")
    assert "not_payable" in codes(record)


@pytest.mark.parametrize(
    ("language", "changes"),
    [
        ("en", {"closing": "If you have already paid, please ignore this. Overdue invoices bear interest."}),
        ("en", {"more": "Delivery note 118", "closing": "---\nRemittance advice"}),
        ("de", {"title": "Rechnung / Lieferschein", "more": "Ihre Bestellung vom 02.05.2026"}),
        ("fr", {"more": "Commande 118", "closing": "Règlement par carte ou par chèque."}),
        ("es", {"more": "Contrato de alquiler", "closing": "Albarán 551 de 02/05/2026. Salvo error u omisión."}),
    ],
)
def test_the_usual_small_print_leaves_an_invoice_payable(language, changes):
    record = read(language, schema="auto", **changes)

    assert (record.schema_name, type_of(record).direction(record)) == ("invoice", "bill")


@pytest.mark.parametrize(
    ("changes", "kind", "reason"),
    [
        ({"more": "Second reminder"}, "reminder", "it is also headed “Invoice”"),
        ({"title": "Demand for payment"}, "reminder", "it has no plain title"),
        ({"title": "Order confirmation"}, "quote", "it has an invoice's number"),
        ({"title": "", "closing": "Our records show that it is still unpaid."}, "reminder", "it has no plain title"),
    ],
)
def test_a_kind_in_doubt_is_held_with_the_reason(changes, kind, reason):
    record = read(schema="auto", **changes)
    [message] = [issue.message for issue in record.issues if issue.code == "kind_unsure"]

    assert (record.schema_name, record.status) == (kind, "needs_review")
    assert reason in message


@pytest.mark.parametrize("schema", ["quote", "reminder", "statement"])
def test_an_invoice_that_is_read_as_another_kind_is_held(schema):
    assert "kind_unsure" in codes(read(schema=schema))


def test_a_bill_that_is_headed_statement_is_not_filed_as_one():
    record = read(schema="auto", title="Statement", closing="Payment is due within 30 days.")

    assert record.schema_name != "statement"
    assert record.status == "needs_review"


def test_a_quote_behind_a_covering_note_is_not_booked():
    quote = f"#Wexley Tool Hire Ltd|#Quotation\n\n{LINES['en']}\n{TOTALS['en']}"
    record = sorted_as(f"Dear Ms Padgett,\nPlease see the next page.==={quote}")

    assert type_of(record).direction(record) is None


@pytest.mark.parametrize(
    ("language", "title"),
    [("en", "Remittance advice"), ("de", "Lieferschein"), ("fr", "Bon de livraison"), ("es", "Albarán")],
)
def test_paper_of_no_known_kind_is_never_accepted(language, title):
    record = read(language, schema="auto", title=title, number="Nr. 7731")

    assert record.schema_name in ("none", "invoice")
    assert record.status == "needs_review"


@pytest.mark.parametrize(
    ("title", "text"),
    [
        (
            "Purchase Order Terms and Conditions",
            "Each purchase order is an offer by the Buyer, and no quotation of the Seller applies. The Seller agrees "
            "to confirm this order within five days, and to show its number on all invoices. Orders above $10,000.00 "
            "need a signature. Either party may terminate on written notice.",
        ),
        (
            "Fernloop, Inc.",
            "Dear Ms Ortiz: This letter confirms the terms on which you will advise us. You agree to give ten hours a "
            "month, and we will pay you $2,000.00 for them. Either party may terminate on 30 days' written notice. "
            "Please countersign below.",
        ),
        (
            "Darlehensvertrag",
            "Frau Anna Roth gewährt der Roth Design GmbH ein Darlehen von 20.000,00 Euro zu 3 % Zinsen. Es ist am "
            "31.12.2028 zurückzuzahlen. Ist eine Rate trotz unserer Mahnung noch nicht bezahlt, wird der Rest fällig.",
        ),
        (
            "Conditions de vente",
            "Notre devis est valable jusqu'à la fin du mois. La commande est ferme dès son retour avec la mention bon "
            "pour accord. Nos savons sont expédiés sous trois jours, et les frais de port sont de 4,90 € par colis.",
        ),
        (
            "Adenda al contrato de alquiler",
            "Inmobiliaria Sol S.L. y Bar La Plaza S.L. fijan la renta del local en 950,00 € al mes desde el 1 de "
            "julio de 2026. El presupuesto de las obras corre a cargo de la primera. Lo demás no cambia.",
        ),
    ],
)
def test_a_short_contract_is_one_though_it_speaks_of_orders_quotes_or_reminders(title, text):
    assert sorted_as(prose(title, text)).schema_name == "contract"


@pytest.mark.parametrize(
    ("title", "text"),
    [
        (
            "Quarterly report",
            "We signed a distribution agreement with a retailer in May, and the lease of the warehouse will expire in "
            "June. The board must decide whether to renew it. Our estimate for the year is $4.20 million, and you "
            "will find the figures overleaf.",
        ),
        (
            "Kündigung des Wartungsvertrags",
            "Sehr geehrte Damen und Herren, hiermit kündigen wir den zwischen uns geschlossenen Wartungsvertrag zum "
            "30. Juni 2026. Bitte bestätigen Sie uns den Erhalt dieses Schreibens und das Ende der Laufzeit. Die "
            "Einzugsermächtigung widerrufen wir zum selben Tag.",
        ),
        (
            "Mode d'emploi",
            "Le client doit lire cette page avant tout usage. Branchez le câble entre l'imprimante et l'ordinateur, "
            "puis acceptez le contrat de licence du pilote. Le voyant doit passer au vert au bout de trois secondes.",
        ),
        (
            "Acta de la reunión de compras",
            "Reunidos los miembros del comité, se revisa el contrato de limpieza, cuya vigencia termina en junio. El "
            "precio ha subido, y se debe pedir presupuesto a tres empresas. Se levanta la sesión y firman todos.",
        ),
    ],
)
def test_a_writing_about_a_contract_is_none(title, text):
    record = sorted_as(prose(title, text))

    assert (record.schema_name, codes(record)) == ("none", ["unknown_document_type"])
