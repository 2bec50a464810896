"""A due date that is not printed follows from the invoice's date and its terms of payment."""

import pytest

from pagemill.pipeline.doctypes.invoice.document_type import Invoice
from tests.pipeline.doctypes.sketched_invoices import read

# Each sketched invoice is dated 19 May 2026.


@pytest.mark.parametrize(
    ("language", "terms", "due"),
    [
        ("en", "Terms: Net 30", "2026-06-18"),
        ("en", "Terms: net 28", "2026-06-16"),
        ("en", "Please pay within fourteen days of the invoice date.", "2026-06-02"),
        ("en", "Payment terms|45 days", "2026-07-03"),
        ("en", "Terms: 2% 10 days, net 30", "2026-06-18"),
        ("en", "Terms: 2/10 net 60", "2026-07-18"),
        ("en", "Terms: 30 days end of month", "2026-06-30"),
        ("en", "Terms: Net 15 EOM", "2026-06-15"),
        ("de", "Zahlbar innerhalb von 30 Tagen ohne Abzug.", "2026-06-18"),
        ("de", "Bitte überweisen Sie den Betrag binnen zwei Wochen.", "2026-06-02"),
        ("de", "Zahlbar in 10 Tagen mit 2 % Skonto oder in 30 Tagen netto.", "2026-06-18"),
        ("de", "Konditionen: 14 Tage 3 % Skonto 60 Tage netto", "2026-07-18"),
        ("fr", "Paiement à 30 jours.", "2026-06-18"),
        ("fr", "Règlement à 30 jours fin de mois", "2026-06-30"),
        ("fr", "Règlement : 45 jours fin de mois", "2026-07-31"),
        ("fr", "Règlement : 30 jours fin de mois le 10", "2026-07-10"),
        ("es", "Forma de pago: transferencia a 60 días", "2026-07-18"),
        ("es", "Pago a 30 días fin de mes.", "2026-06-30"),
    ],
)
def test_the_due_date_follows_from_the_terms_and_says_so(language, terms, due):
    fields = read(language, closing=terms).fields
    field = fields["due_date"]

    assert (field.value, field.derived_from) == (due, ["invoice_date"])
    assert field.text in terms
    assert field.evidence[-1] == fields["invoice_date"].evidence[-1]
    assert field.confidence <= fields["invoice_date"].confidence


@pytest.mark.parametrize(
    ("language", "closing"),
    [
        ("en", "2% discount if paid within 10 days."),
        ("en", "Payment is due within 30 days of receipt."),
        ("en", "Please pay within 10 working days."),
        ("en", "Goods may be returned within 30 days."),
        ("en", "Interest is charged on payments that are 30 days late."),
        ("en", "Payment is due on receipt."),
        ("de", "Bei Zahlung innerhalb von 10 Tagen gewähren wir 2 % Skonto."),
        ("de", "Zahlbar innerhalb von 14 Tagen nach Rechnungserhalt."),
        ("de", "Reklamationen nur innerhalb von 8 Tagen."),
        ("fr", "Escompte de 2 % pour paiement sous 10 jours."),
        ("fr", "Paiement à 30 jours après livraison."),
        ("es", "Descuento por pronto pago a 10 días."),
        ("es", "Pago a 30 y 60 días."),
        ("es", "Garantía de 90 días."),
    ],
)
def test_a_period_that_is_not_the_time_to_pay_gives_no_due_date(language, closing):
    assert read(language, closing=closing).value("due_date") is None


def test_a_printed_due_date_stands_against_the_terms():
    field = read(more="Due date: 1 July 2026", closing="Terms: net 30").fields["due_date"]

    assert (field.value, field.derived_from) == ("2026-07-01", [])


@pytest.mark.parametrize(
    ("language", "closing"),
    [
        ("en", "You may deduct £8.00 if paid by 29 May 2026.\nDue date: 18 June 2026"),
        ("de", "Bis zum 29.05.2026 erhalten Sie 2 % Skonto\nBis zum 18.06.2026 ohne Abzug"),
        ("fr", "Escompte de 2 % si paiement avant le 29/05/2026. Règlement à 30 jours."),
    ],
)
def test_the_last_day_of_a_cash_discount_is_not_the_due_date(language, closing):
    assert read(language, closing=closing).value("due_date") == "2026-06-18"


def test_terms_that_disagree_leave_the_due_date_to_a_person():
    record = read(more="Terms: net 14", closing="Payment is due within 30 days.")

    assert (record.fields["due_date"].status, record.status) == ("ambiguous", "needs_review")


def test_a_credit_note_gets_no_due_date_from_printed_terms():
    assert read(title="Credit note", closing="Terms: net 30").value("due_date") is None


@pytest.mark.parametrize("date", ["Date: 19/05/2026", "Date : 19 mai"])
def test_the_due_date_follows_a_corrected_invoice_date(date):
    fields = read("fr", date=date, closing="Règlement à 30 jours fin de mois").fields
    evidence = fields["invoice_number"].evidence
    change = {"status": "found", "value": "2026-06-10", "evidence": evidence, "reviewed": True}
    corrected = fields | {"invoice_date": fields["invoice_date"].model_copy(update=change)}

    due = Invoice().after_correction(corrected, ["invoice_date"])["due_date"]

    assert due.value == "2026-07-31"
    assert [piece.quotation for piece in due.evidence] == ["30 jours fin de mois", evidence[0].quotation]
