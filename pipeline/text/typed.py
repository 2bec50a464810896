"""The values of one type in a passage, or in a short string that a user typed."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, Literal

from pydantic import JsonValue

from pagemill.pipeline.text.amounts import amounts_in, money
from pagemill.pipeline.text.currencies import USUAL_DECIMALS, decimals_of
from pagemill.pipeline.text.dates import dates_in
from pagemill.pipeline.text.durations import durations_in, is_duration
from pagemill.pipeline.text.languages import languages
from pagemill.pipeline.text.lexicon import lexicon_for
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.types.user_files import keyword

ValueType = Literal["date", "duration", "money", "percent", "place", "text", "other"]
_DECIMAL = re.compile(r"\d+(?:[.,]\d{1,2})?")
# With cents, several groups or spaces, it is plain which mark parts the thousands.
_GROUPED = re.compile(r"(?!\d{1,3}[.,]\d{3}$)(?P<whole>\d{1,3}(?:[.,'\s]\d{3})+)(?:[.,](?P<cents>\d{1,2}))?")
_BARE = re.compile(r"[\d.,' ]+")
_PERCENT_WORDS = ("%", "percent", "prozent")


def _percents_in(prose: Prose) -> list[Mention]:
    return [
        Mention(index - 1, index + 1, (prose.words[index - 1].replace(",", "."),))
        for index, word in enumerate(prose.words)
        if word in _PERCENT_WORDS and _DECIMAL.fullmatch(prose.word(index - 1))
    ]


def _places_in(prose: Prose) -> list[Mention]:
    return [Mention(hit.first, hit.stop, (hit.meaning,)) for hit in prose.lexicon.places.longest(prose.words)]


FINDERS: dict[ValueType, Callable[[Prose], list[Mention]]] = {
    "date": dates_in,
    "duration": durations_in,
    "money": amounts_in,
    "percent": _percents_in,
    "place": _places_in,
}


def typed_value(text: str, kind: ValueType, currency: str | None = None) -> JsonValue:
    """Such as "60 days", "P60D", "1 000,50 €" or "3 April 2026". Raises ValueError unless it reads in just one way.

    `currency` is that of an amount which names none.
    """
    if kind not in FINDERS:
        return text
    if kind == "duration" and is_duration(text.upper()):
        return text.upper()
    if kind == "percent" and _DECIMAL.fullmatch(text.removeprefix("-")):
        return text.replace(",", ".")
    if kind == "money":
        return _typed_money(text, currency)
    return _only_reading(text, kind)


def _typed_money(text: str, currency: str | None) -> JsonValue:
    unsigned = text.removeprefix("-")
    if _DECIMAL.fullmatch(unsigned):
        amount = Decimal(unsigned.replace(",", "."))
    elif decimals_of(currency) != USUAL_DECIMALS and _BARE.fullmatch(unsigned):
        return _typed_money(f"{text} {currency}", None)
    elif grouped := _GROUPED.fullmatch(unsigned):
        amount = Decimal(re.sub(r"\D", "", grouped["whole"]) + "." + (grouped["cents"] or ""))
    else:
        reading: Any = _only_reading(text, "money")
        amount, currency = Decimal(reading["amount"]), reading["currency"]
    return money(amount if unsigned == text else -amount, currency)


def _only_reading(text: str, kind: ValueType) -> JsonValue:
    readings: dict[str, JsonValue] = {}
    for code in sorted(languages(), key=lambda code: code != "en"):  # the first language that can read it does
        prose = Prose(text, lexicon_for((code,)))
        readings = {str(reading): reading for mention in FINDERS[kind](prose) for reading in mention.readings}
        if readings:
            break
    if len(readings) == 1:
        return next(iter(readings.values()))
    if kind == "place" and not readings:
        return text
    example = {
        "date": "2026-04-03",
        "duration": "60 days",
        "money": "1200.00 EUR",
        "percent": "7.5%",
        "place": "Germany",
    }[kind]
    raise ValueError(
        f"{text!r} {'can be read in several ways' if readings else 'is no ' + kind}; write it like {example}"
    )


def one_of(meanings: Mapping[str, JsonValue]) -> Callable[[str], JsonValue]:
    """A parser of a few words, in any case and with spaces or hyphens for underscores."""

    def parse(typed: str) -> JsonValue:
        if keyword(typed) not in meanings:
            raise ValueError(f"it is one of {', '.join(meanings)}")
        return meanings[keyword(typed)]

    return parse
