"""Read what a reviewer typed or took from the page, by the habits of the document that they are looking at.

Each function raises ValueError with the cause, rather than guess between two readings.
"""

import re
from decimal import Decimal
from typing import Any, NamedTuple

from pydantic import JsonValue

from pagemill.pipeline.extraction.field_spec import ValueSpec
from pagemill.pipeline.extraction.source import Source, cached_per_source
from pagemill.pipeline.text.amounts import decimal_of, money
from pagemill.pipeline.text.currencies import USUAL_DECIMALS, decimals_of
from pagemill.pipeline.text.currency_names import currency_code
from pagemill.pipeline.text.dates import dates_in
from pagemill.pipeline.text.figures import GROUP_DIGITS, Convention, ParsedFigure, parse_figure, possible_values
from pagemill.pipeline.text.lexicon import lexicon_for
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.quantities import convention_of, decimal_string, numbers_in

_FIGURE_WITH_UNIT = re.compile(r"(?P<before>\D*)(?P<figure>\d(?:[\d.,' ]*\d)?)(?:[.,]-+)?(?P<after>\D*)")
_LONG_FRACTION = re.compile(r"\d+[.,]\d{4,6}")
_DAY_AND_MONTH = re.compile(r"(?P<first>\d{1,2})[./-](?P<second>\d{1,2})[./-]\d+")
_AS_ASCII = str.maketrans("−–’", "--'")


class Typed(NamedTuple):
    """`is_printed` for words that were taken from the page, and `is_cell` for a value in a list."""

    text: str
    is_printed: bool = False
    is_cell: bool = False


def parsed(typed: Typed, spec: ValueSpec, source: Source, currency: str | None) -> JsonValue:
    """`currency` is that of an amount which names none."""
    if spec.type == "money":
        return _money(typed, spec, source, currency)
    if spec.type == "number":
        return _number(typed, spec, source)
    prose = _prose(typed.text, source)
    if spec.type == "date":
        return _only(dates_in(prose, _puts_month_first(source)), typed.text, spec)
    if spec.type in ("duration", "place"):
        return _only(spec.mentions(prose), typed.text, spec)
    try:
        return spec.typed(typed.text)
    except ValueError:
        return _only(spec.mentions(prose), typed.text, spec)


def exact_money(given: dict[str, Any], currency: str | None) -> JsonValue:
    """As a record writes it, where a point is always the decimal mark."""
    amount = Decimal(str(given.get("amount")))
    if not amount.is_finite():
        raise ValueError("its amount is no number")
    return money(amount, currency_code(str(given["currency"])) if given.get("currency") else currency)


def _prose(text: str, source: Source) -> Prose:
    return Prose(text, lexicon_for(source.languages))


def _only(mentions: list[Mention], text: str, spec: ValueSpec) -> JsonValue:
    """What the document's language cannot read may be in the reviewer's own."""
    readings = list({str(reading): reading for mention in mentions for reading in mention.readings}.values())
    if len(readings) > 1:
        shown = [" ".join(map(str, one.values())) if isinstance(one, dict) else str(one) for one in readings]
        raise ValueError(f"{text!r} can be read in several ways; write {' or '.join(shown)}")
    return readings[0] if readings else spec.typed(text)


def _money(typed: Typed, spec: ValueSpec, source: Source, usual: str | None) -> JsonValue:
    match = _FIGURE_WITH_UNIT.fullmatch(typed.text.translate(_AS_ASCII))
    figure = _figure(match["figure"]) if match else None
    if not (match and figure) or match["before"].strip("-( ") in (".", ","):
        return _in_words(typed.text, spec, source, usual)
    around = match["before"] + match["after"]
    unit = around.strip("-() ")
    try:
        currency = currency_code(unit, usual) if unit else usual
    except ValueError:
        has_label = typed.is_printed and not match["after"] and match["before"].endswith(" ")
        if not has_label or spec.mentions(_prose(typed.text, source)):
            return _in_words(typed.text, spec, source, usual)
        currency = usual
    amount = _value(figure, typed, source, currency)
    has_thousandths = figure.is_ambiguous and amount != figure.value()
    if has_thousandths and not typed.is_cell and decimals_of(currency) <= USUAL_DECIMALS:  # only a price has them
        raise _ambiguous(figure, typed.text)
    is_negative = "-" in around or (around.startswith("(") and around.endswith(")"))
    return money(-amount if is_negative else amount, currency)


def _in_words(text: str, spec: ValueSpec, source: Source, usual: str | None) -> JsonValue:
    """Such as "1,5 Mio. €", or a sum in its sentence."""
    reading: Any = _only(spec.mentions(_prose(text, source)), text, spec)
    currency = reading["currency"] or usual
    if "$" in text and usual and not re.search(r"[A-Z]\$|\b[A-Z]{3}\b", text):
        currency = currency_code("$", usual)
    amount = decimal_of(reading)
    return money(-abs(amount) if text.startswith("-") else amount, currency)


def _number(typed: Typed, spec: ValueSpec, source: Source) -> JsonValue:
    text = typed.text.translate(_AS_ASCII)
    figure = _figure(text.removeprefix("-"))
    if figure is None:
        return _only(numbers_in(_prose(text, source), _convention(source)), text, spec)
    # This is how records write three decimals, so whoever types it may be copying one.
    is_as_in_records = figure.lone_mark == "." and not text.endswith("0") and not typed.is_printed
    if is_as_in_records and possible_values(figure, None, _convention(source)) != [figure.value()]:
        value = figure.value(".")
    elif is_as_in_records and figure.is_ambiguous:
        raise _ambiguous(figure, text)
    else:
        value = _value(figure, typed, source, None)
    return decimal_string(-value if text.startswith("-") else value)


def _figure(text: str) -> ParsedFigure | None:
    return parse_figure(text, strict=not _LONG_FRACTION.fullmatch(text))


def _value(figure: ParsedFigure, typed: Typed, source: Source, currency: str | None) -> Decimal:
    """A page may print one as 1.000, but nobody types it so."""
    if not figure.is_ambiguous:
        return figure.value()
    value, *others = possible_values(figure, currency, _convention(source))
    may_mean_thousands = value != figure.value() and figure.groups[-1] == "000" and not typed.is_printed
    if others or (may_mean_thousands and decimals_of(currency) != GROUP_DIGITS):
        raise _ambiguous(figure, typed.text)
    return value


def _ambiguous(figure: ParsedFigure, text: str) -> ValueError:
    as_decimal = figure.value(figure.lone_mark)
    return ValueError(f"{text!r} can be read in two ways; write {figure.value()} or {as_decimal:.4f}")


@cached_per_source
def _convention(source: Source) -> Convention:
    """A bill's own prose is read in all languages at once, so that would know no usual mark."""
    return convention_of(source.prose)._replace(usual=lexicon_for(source.languages).thousands_marks)


@cached_per_source
def _puts_month_first(source: Source) -> bool | None:
    """None unless the dates that the document has in digits agree on it."""
    habits = set()
    for mention in source.mentions("dates"):
        match = _DAY_AND_MONTH.fullmatch(source.prose.printed(mention.first, mention.stop))
        if match and len(mention.readings) == 1 and int(match["first"]) != int(match["second"]):
            _, month, _ = str(mention.value).split("-")
            habits.add(int(match["first"]) == int(month))
    return habits.pop() if len(habits) == 1 else None
