"""VAT at the rate of the buyer's country, on paper."""

import pytest

from tests.documents import codes
from tests.pipeline.doctypes.sketched_invoices import head_at, read

VENDORS = {
    "en": "VAT no. IE6388047V",
    "de": "USt-IdNr. DE136695976",
    "fr": "N° TVA FR40303265045",
    "es": "NIF ESB58378431",
}


def taxed(language, buyer_town, rate):
    tax = 4 * rate
    totals = {
        "en": f"|Net|€400.00\n|VAT {rate}%|€{tax}.00\n|Total|€{400 + tax}.00",
        "de": f"|Netto|400,00 €\n|MwSt. {rate} %|{tax},00 €\n|Rechnungsbetrag|{400 + tax},00 €",
        "fr": f"|Total HT|400,00 €\n|TVA {rate} %|{tax},00 €\n|Total TTC|{400 + tax},00 €",
        "es": f"|Base imponible|400,00 €\n|IVA {rate} %|{tax},00 €\n|Total|{400 + tax},00 €",
    }
    return read(language, head_at(language, VENDORS[language], buyer_town), totals=totals[language])


@pytest.mark.parametrize(
    ("language", "buyer_town", "rate", "country"),
    [
        ("en", "35037 Marburg, Germany", 19, "DE"),
        ("de", "1010 Wien\nÖsterreich", 20, "AT"),
        ("de", "A-1010 Wien", 20, "AT"),
        ("de", "00-950 Warszawa\nPolska", 23, "PL"),
        ("fr", "1000 Bruxelles\nBELGIQUE", 21, "BE"),
        ("es", "1100-148 Lisboa (Portugal)", 23, "PT"),
    ],
)
def test_the_rate_of_the_buyers_country_is_no_fault(language, buyer_town, rate, country):
    record = taxed(language, buyer_town, rate)

    assert record.value("taxes")[0]["country"] == country
    assert "tax_rate_unknown" not in codes(record)


@pytest.mark.parametrize("buyer_town", ["35037 Marburg", "8001 Zürich\nSchweiz", "35037 Marburg\nHolz aus Österreich"])
def test_a_rate_of_neither_country_is_held(buyer_town):
    assert "tax_rate_unknown" in codes(taxed("de", buyer_town, 20))
