"""The language of an e-invoice's pages, and how labels, figures and dates are written in it."""

from datetime import date
from decimal import Decimal

from babel import Locale
from babel.dates import format_date
from babel.languages import get_official_languages
from babel.numbers import get_decimal_symbol, get_group_symbol

from pagemill.pipeline.intake.e_invoice.model import EInvoice
from pagemill.pipeline.text.currencies import decimals_of
from pagemill.pipeline.text.languages import DEFAULT_LANGUAGE, built_in_languages, languages
from pagemill.pipeline.text.lexicon import languages_of

# The symbols of UN/ECE Recommendation 20's commonest units. Pieces need none, and any other is shown by its code.
_UNITS = {
    **dict.fromkeys(["C62", "EA", "H87", "NAR", "XPP"], ""),
    "DAY": "d",
    "GRM": "g",
    "HUR": "h",
    "KGM": "kg",
    "KMT": "km",
    "KWH": "kWh",
    "LTR": "l",
    "MIN": "min",
    "MTK": "m²",
    "MTQ": "m³",
    "MTR": "m",
    "TNE": "t",
}


def language_of(invoice: EInvoice) -> str:
    """The one that it names, or else that of its sentences, or else that of the seller's country."""
    if (named := invoice.language[:2].lower()) in languages():
        return named
    by_sentences = languages_of([" ".join([*invoice.notes, *invoice.terms])])
    likely = by_sentences or get_official_languages(invoice.seller.address.country, de_facto=True)
    return likely[0] if likely and likely[0] in languages() else DEFAULT_LANGUAGE


class Wording:
    """No figure is rounded. A value that is missing is written as nothing."""

    def __init__(self, invoice: EInvoice) -> None:
        language = language_of(invoice)
        self._labels = {**built_in_languages()[DEFAULT_LANGUAGE].e_invoice, **languages()[language].e_invoice}
        self._locale = Locale(language)
        self._currency = invoice.currency
        group_mark = get_group_symbol(self._locale).strip() or " "
        self._marks = str.maketrans({",": group_mark, ".": get_decimal_symbol(self._locale)})

    def label(self, key: str) -> str:
        return self._labels[key]

    def number(self, number: Decimal | None, fewest_decimals: int = 0) -> str:
        if number is None:
            return ""
        _, _, decimals = f"{number:f}".partition(".")
        shown_decimals = max(fewest_decimals, len(decimals.rstrip("0")))
        return f"{number:z,.{shown_decimals}f}".translate(self._marks)

    def amount(self, amount: Decimal | None, currency: str = "") -> str:
        return self.number(amount, decimals_of(currency or self._currency))

    def quantity(self, quantity: Decimal | None, unit: str) -> str:
        return "" if quantity is None else f"{self.number(quantity)} {_UNITS.get(unit, unit)}".strip()

    def percent(self, rate: Decimal | None) -> str:
        return "" if rate is None else f"{self.number(rate)} %"

    def day(self, day: date | str | None) -> str:
        if isinstance(day, date):
            return format_date(day, "medium", self._locale)
        return day or ""

    def country(self, code: str) -> str:
        return self._locale.territories.get(code, code)
