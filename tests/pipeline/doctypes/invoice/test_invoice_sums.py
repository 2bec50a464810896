"""Totals that are not printed as one net, one tax and their sum."""

from decimal import Decimal

import pytest

from tests.pipeline.doctypes.sketched_invoices import TOTAL, TOTALS, amount, column_headings, read


def totals(record):
    return [amount(record, name) for name in ("subtotal", "tax", "total")]


@pytest.mark.parametrize(
    ("language", "rows", "wanted"),
    [
        (
            "de",
            "|Gesamtbetrag|400,00 €\n\nMwSt.|Netto|Steuer|Brutto\n7 %|280,37|19,63|300,00\n19 %|84,03|15,97|100,00",
            ["364.40", "35.60", "400.00"],
        ),
        (
            "es",
            "Base imponible|% IVA|Cuota IVA\n300,00|10,00|30,00\n100,00|21,00|21,00\n\n|Total factura|451,00 €",
            ["400.00", "51.00", "451.00"],
        ),
        ("en", "|Subtotal|$400.00\n|GST|$20.00\n|PST|$28.00\n|Total|$448.00", ["400.00", "48.00", "448.00"]),
    ],
)
def test_taxes_at_several_rates_are_added_up(language, rows, wanted):
    assert totals(read(language, totals=rows)) == wanted


@pytest.mark.parametrize(
    ("language", "rows", "subtotal"),
    [
        ("en", "|Total|£400.00", None),
        ("en", "|Subtotal|£400.00\n|Total|£400.00", "400.00"),
        ("de", "|Summe|400,00 €\n|Rechnungsbetrag|400,00 €", None),
        ("fr", "|Net à payer|400,00 €", None),
    ],
)
def test_without_tax_there_is_a_subtotal_only_where_a_label_says_so(language, rows, subtotal):
    assert totals(read(language, totals=rows)) == [subtotal, None, "400.00"]


def test_a_currency_sign_may_stand_for_the_decimal_mark():
    lines = f"{column_headings('fr')}\nPose|2|202€50|405€00"
    record = read("fr", lines=lines, totals="|Total HT|405€00\n|TVA 10 %|40€50\n|Total TTC|445€50")

    assert totals(record) == ["405.00", "40.50", "445.50"]


def test_a_voucher_of_any_name_after_the_sum_is_a_discount_and_no_line():
    rows = "|Subtotal||400.00\n|SPRING10||-40.00\n|Net||360.00\n|VAT 20%||72.00\n|Total GBP||432.00"
    record = read(totals=rows)

    assert (len(record.value("line_items")), amount(record, "discount")) == (2, "40.00")


def test_a_discount_of_nothing_is_none():
    record = read(totals=f"|Discount|£0.00\n{TOTALS['en']}")

    assert record.fields["discount"].status == "not_found"


def test_what_would_be_left_after_a_cash_discount_is_not_the_amount_due():
    record = read(
        "de", closing="Bei Zahlung bis 29.05.2026 gewähren wir 3 % Skonto (14,28 €), Zahlbetrag dann 461,72 €."
    )

    assert amount(record, "amount_due") is None


@pytest.mark.parametrize(
    ("language", "headings", "mark"),
    [
        ("en", "Net|VAT|Rate|Total", "."),
        ("de", "Nettobetrag|MwSt-Betrag|MwSt-%|Endbetrag", ","),
        ("fr", "Base HT|TVA|Taux|Total TTC", ","),
        ("es", "Base|Cuota|% IVA|Total", ","),
    ],
)
def test_the_row_of_one_rate_loses_to_the_unlabelled_sum_of_all_rates(language, headings, mark):
    rows = "300.00|60.00|20.0|360.00\n100.00|5.00|5.0|105.00\n400.00|65.00|EUR|465.00".replace(".", mark)

    assert totals(read(language, totals=f"{headings}\n{rows}")) == ["400.00", "65.00", "465.00"]


def after_a_transfer(language, label):
    """Of 100, which nothing calls a payment. Returns the record, and what is left."""
    left = str(Decimal(TOTAL[language]) - 100)
    sign, mark = ("£", ".") if language == "en" else ("€", ",")
    rows = f"SEPA|20/05/2026|{sign}100.00\n|{label}|{sign}{left}".replace(".", mark)
    return read(language, closing=rows), left


@pytest.mark.parametrize(
    ("language", "label"), [("en", "Residual"), ("de", "Restsumme"), ("fr", "Reliquat"), ("es", "Remanente")]
)
def test_a_balance_is_read_though_its_payment_has_no_label(language, label):
    record, left = after_a_transfer(language, label)

    assert amount(record, "amount_due") == left


@pytest.mark.parametrize(
    ("language", "label"), [("en", "Leaves"), ("de", "Differenz"), ("fr", "Écart"), ("es", "Diferencia")]
)
def test_the_total_less_another_amount_is_read_or_shown_under_any_label(language, label):
    record, left = after_a_transfer(language, label)

    assert amount(record, "amount_due") == left or "amount_due" in {issue.field for issue in record.issues}


def test_a_total_that_is_only_called_gross_is_not_given_as_the_amount_due():
    rows = "|Netto|400,00 €\n|USt. (19 %)|76,00 €\n|Brutto|476,00 €"
    record = read("de", totals=rows, closing="Zahlungsart: Bankeinzug\nDer Betrag wird abgebucht.")

    assert (amount(record, "total"), amount(record, "amount_due")) == ("476.00", None)
