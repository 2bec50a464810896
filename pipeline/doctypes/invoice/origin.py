"""Where an invoice comes from, by the names, postcodes and registry numbers in its text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from babel import Locale

from pagemill.pipeline.text.languages import common, languages
from pagemill.pipeline.text.words import Phrasebook, words_of

_POSTCODES = {
    "US": re.compile(r"(?:[a-z],?|[A-Z],) (?!DE |FR |ES |AT |CH |SE |FI |IT )[A-Z]{2},? \d{5}(?:-\d{4})?(?![ -]?\w)"),
    "CA": re.compile(r"\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b"),
    "GB": re.compile(r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b"),
}
_COUNTRY_PREFIX = re.compile(r"\b([A-Z]{2}) ?(?:[A-Z]?\d[\d ]{7,}|\d\d ?[A-Z]{4} ?\d{4})")  # of a VAT number or an IBAN


def countries() -> dict[str, Any]:
    return common("countries")


def home_currency(country: str) -> str:
    return countries()[country]["currency"]


def home_currencies(countries_shown: Iterable[str]) -> set[str]:
    return set(map(home_currency, countries_shown))


@cache
def _country_signs() -> Phrasebook:
    signs = []
    for language in languages():
        names = Locale(language).territories
        signs += [(names[code], code) for code in countries()]
    for code, facts in countries().items():
        signs += [(sign, code) for sign in facts.get("signs", ())]
    return Phrasebook(signs)


def countries_in(text: str, words: Sequence[str] | None = None) -> Counter[str]:
    """How many signs of each country the text has. `words` are its own, where the caller has them."""
    votes = Counter(hit.meaning for hit in _country_signs().longest(words or words_of(text)))
    votes.update({code: len(postcode.findall(text)) for code, postcode in _POSTCODES.items()})
    votes.update(code for code in _COUNTRY_PREFIX.findall(text) if code in countries())
    return +votes  # without those that have none
