"""Facts about currencies: their decimals, and which of them a shared sign such as "kr" stands for."""

from collections.abc import Collection
from functools import cache

from babel import Locale
from babel.numbers import get_currency_precision, get_decimal_symbol

from pagemill.pipeline.text.languages import common

USUAL_DECIMALS = 2


@cache
def decimals_of(currency: str | None) -> int:
    return get_currency_precision(currency) if currency else USUAL_DECIMALS


def home_of(currency: str) -> str:
    """A national currency's code begins with that of its country."""
    return currency[:2]


@cache
def home_decimal_mark(currency: str) -> str:
    return get_decimal_symbol(Locale.parse(f"und_{home_of(currency)}"))


def sharing(sign: str) -> list[str]:
    """The currencies that are written with a sign, if there are several."""
    return list(common()["shared_signs"].get(sign, ()))


def meanings_of(sign: str, named: Collection[str], countries: Collection[str]) -> list[str]:
    """Of the currencies that share a sign: those that a document names, or else those of its countries, or else all."""
    possible = sharing(sign)
    by_name = [code for code in possible if code in named]
    by_country = [code for code in possible if home_of(code) in countries]
    return by_name or by_country or possible
