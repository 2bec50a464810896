"""Sums of money: a number beside a currency."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from babel import Locale
from pydantic import JsonValue

from pagemill.pipeline.text.currencies import decimals_of, meanings_of, sharing
from pagemill.pipeline.text.figures import Convention, ParsedFigure, figure_span, parse_figure, possible_values
from pagemill.pipeline.text.languages import common
from pagemill.pipeline.text.lexicon import words_in_any_language
from pagemill.pipeline.text.numbers import SMALLEST_SCALE, number_in_words
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit

_DOLLAR = "$"
_LONGEST_SHORTENED_FIGURE = 6  # characters
_REPETITION_REACH = 9  # words


class _Amount(NamedTuple):
    """`scale` is the value of a word such as "million". `in_words` is the sum, where it is spelt out."""

    first: int
    stop: int
    currency: str
    figure: ParsedFigure | None
    scale: int = 1
    in_words: int | None = None


def amounts_in(prose: Prose) -> list[Mention]:
    amounts = _find_amounts(prose)
    if not amounts:
        return []
    convention = _convention(prose, amounts)
    currencies = {sign: _currencies(prose, sign) for sign in {amount.currency for amount in amounts}}
    mentions = []
    for amount in amounts:
        readings = [
            money(value, code) for code in currencies[amount.currency] for value in _values(amount, code, convention)
        ]
        mentions.append(Mention(amount.first, amount.stop, tuple(readings)))
    return mentions


def money(amount: Decimal, currency: str | None) -> JsonValue:
    """With the currency's own decimals, and more only where the amount has them, as a price per litre may."""
    rounded = round(amount, decimals_of(currency))
    exact = rounded if rounded == amount else amount.normalize()
    return {"amount": f"{exact:f}", "currency": currency}


def decimal_of(value: Any) -> Decimal:
    """The amount in what `money` gives."""
    return Decimal(value["amount"])


def as_negative(value: Any) -> JsonValue:
    return money(-abs(decimal_of(value)), value["currency"])


def _find_amounts(prose: Prose) -> list[_Amount]:
    amounts: list[_Amount] = []
    for currency in _currency_hits(prose):
        previous = amounts[-1] if amounts else None
        amount = _amount_at(prose, currency, previous.stop if previous else 0)
        if amount is None:
            if previous and previous.currency == _DOLLAR and currency.first - previous.stop <= 1:  # "$500 CAD"
                amounts[-1] = previous._replace(stop=currency.stop, currency=currency.meaning)
        elif previous and _repeats(prose, previous, amount):
            amounts[-1] = _with_repetition(prose, previous, amount)
        else:
            amounts.append(amount)
    return amounts


def _currency_hits(prose: Prose) -> Iterator[Hit]:
    """In "a $500 fee", "Buyer's $500" and "pay us $500", the word before the sign names no dollar."""
    for hit in prose.longest(prose.lexicon.currencies):
        sign = hit.first + 1
        is_parted = hit.stop == sign + 1 and prose.words[sign] == _DOLLAR and prose.gap_before(sign)
        if is_parted and (len(prose.words[hit.first]) == 1 or not prose.is_capitalised(hit.first)):
            yield Hit(sign, hit.stop, _DOLLAR)
        else:
            yield hit


def _amount_at(prose: Prose, currency: Hit, first_free: int) -> _Amount | None:
    """The number before or after a currency. Words before `first_free` belong to the last amount."""
    sign = prose.words[currency.first]
    is_one_letter = len(sign) == 1 and sign.isalpha() and currency.stop - currency.first == 1
    if is_one_letter and not prose.is_capitalised(currency.first):
        return None
    return _in_figures(prose, currency, first_free) or _in_words(prose, currency, first_free)


def _in_figures(prose: Prose, currency: Hit, first_free: int) -> _Amount | None:
    decimals = max(map(decimals_of, sharing(currency.meaning) or [currency.meaning]))
    before, scale_before = _figure_before(prose, currency, decimals)
    after = _figure_after(prose, currency, decimals)
    if before and (before.start < first_free or _fraction_start(prose, currency.first) < currency.first):
        before = None
    if before and after:  # "2019 $500" or "500 € 20 %": the currency goes with the figure that it touches
        touches_next = len(prose.gap_before(after.start)) < len(prose.gap_before(currency.first))
        if touches_next or prose.lexicon.main.currency_first:
            before = None
        else:
            after = None
    if after and (figure := _parsed(prose, after)):
        scale = max(_scale_at(prose, after.stop), _suffix_scale_at(prose, after.stop))
        stop = after.stop + 1 if scale > 1 else after.stop
        return _Amount(currency.first, stop, currency.meaning, figure, scale)
    if before and (figure := _parsed(prose, before)):
        return _Amount(before.start, currency.stop, currency.meaning, figure, scale_before)
    return None


def _figure_before(prose: Prose, currency: Hit, decimals: int) -> tuple[range | None, int]:
    """With its scale."""
    if "\n" in prose.gap_before(currency.first) or prose.words[currency.first] in prose.lexicon.leading_currency_signs:
        return None, 1
    last = currency.first - 1
    while prose.word(last) in ("-", ",", ".", ")") and currency.first - last < 4:  # "500,- EUR"
        last -= 1
    ends_clause = prose.word(last + 1) in (",", ".") and prose.word(last + 2) != "-"
    if ends_clause and _scale_at(prose, last) == 1:  # unlike the full stop of "1,5 Mio. Euro"
        last = currency.first - 1
    scale = _scale_at(prose, last) if prose.word(last - 1)[:1].isdecimal() else 1
    if scale > 1:
        last -= 1
    return figure_span(prose, last, -1, decimals), scale


def _figure_after(prose: Prose, currency: Hit, decimals: int) -> range | None:
    sign = prose.words[currency.stop - 1]
    first = currency.stop
    if sign.isalpha() and len(sign) <= 3 and prose.word(first) in (".", ":"):  # "Rs. 500"
        first += 1
    return figure_span(prose, first, 1, decimals)


def _parsed(prose: Prose, words: range) -> ParsedFigure | None:
    return parse_figure(" ".join(prose.words[words.start : words.stop]))


def _scale_at(prose: Prose, index: int) -> int:
    value = prose.lexicon.cardinals.get(prose.word(index), 1)
    return value if value >= SMALLEST_SCALE else 1


def _suffix_scale_at(prose: Prose, index: int) -> int:
    """As in "$20MM" or "£1.5m"."""
    is_joined = not prose.gap_before(index) and len(prose.word(index - 1)) <= _LONGEST_SHORTENED_FIGURE
    return prose.lexicon.main.scale_suffixes.get(prose.word(index), 1) if is_joined else 1


def _fraction_start(prose: Prose, stop: int) -> int:
    """Where "and 00/100" or "and no/100" starts, if it ends at `stop`. Otherwise `stop`."""
    if prose.word(stop - 1).endswith("/100"):
        first = stop - 1
    elif prose.word(stop - 1) == "100" and prose.word(stop - 2) == "/":
        first = stop - 3
    else:
        return stop
    return first - 1 if prose.word(first - 1) in prose.lexicon.number_joiners else stop


def _in_words(prose: Prose, currency: Hit, first_free: int) -> _Amount | None:
    stop = _fraction_start(prose, currency.first)
    has_cents = stop < currency.first and prose.words[stop + 1].partition("/")[0].strip("0").isdigit()
    if has_cents and prose.word(currency.stop) != "(":  # only the figure that follows would give them
        return None
    number = number_in_words(prose, stop - 1, -1)
    if number is None and prose.words[currency.first] in prose.lexicon.currencies_before_words:
        number = number_in_words(prose, currency.stop, 1)
    if number is None or number.first < first_free or number.value <= 1:
        return None
    first = min(number.first, currency.first)
    stop = max(number.stop, currency.stop)
    return _Amount(first, stop, currency.meaning, figure=None, in_words=number.value)


def _repeats(prose: Prose, first: _Amount, second: _Amount) -> bool:
    """One sum in words and in figures: "ten thousand dollars ($10,000)"."""
    has_one_figure = (first.figure is None) != (second.figure is None)
    is_repeated_already = first.figure is not None and first.in_words is not None
    between = prose.words[first.stop : second.first]
    return has_one_figure and not is_repeated_already and "(" in between and len(between) < _REPETITION_REACH


def _with_repetition(prose: Prose, first: _Amount, second: _Amount) -> _Amount:
    in_figures = first if first.figure else second
    in_words = second if first.figure else first
    return in_figures._replace(
        first=first.first,
        stop=prose.past(second.stop, (")",)),
        currency=in_words.currency if in_figures.currency == _DOLLAR else in_figures.currency,
        in_words=in_words.in_words,
    )


def _convention(prose: Prose, amounts: list[_Amount]) -> Convention:
    marks = [amount.figure.shown_thousands_mark for amount in amounts if amount.figure]
    return Convention(shown=set(filter(None, marks)), usual=prose.lexicon.thousands_marks)


def _values(amount: _Amount, currency: str | None, convention: Convention) -> list[Decimal]:
    if amount.figure is None:
        return [Decimal(amount.in_words or 0)]
    unscaled = possible_values(amount.figure, currency, convention, is_scaled=amount.scale > 1)
    values = [value * amount.scale for value in unscaled]
    if amount.in_words is None:
        return values
    agreeing = [value for value in values if int(value) == amount.in_words]
    return agreeing or [*values, Decimal(amount.in_words)]


def _currencies(prose: Prose, sign: str) -> Sequence[str | None]:
    if sign == _DOLLAR:
        return [_dollar(prose)]
    if not sharing(sign):
        return [sign]
    places = _named_places(prose)
    countries = {str(code) for code, name in Locale("en").territories.items() if name in places}
    return meanings_of(sign, _named_currencies(prose), countries)


def _dollar(prose: Prose) -> str | None:
    """Which dollar or peso: the one that the document names, or else that of the place it speaks of most."""
    by_place: dict[str, str] = common()["dollars"]
    default = prose.lexicon.dollar
    named = _named_currencies(prose) & set(by_place.values())
    if named == {"USD"} and not default and prose.positions_of(words_in_any_language("local_dollar_words")):
        named.clear()
    if len(named) == 1:
        return named.pop()
    places = _named_places(prose)
    if not places:
        return default
    place, _ = places.most_common(1)[0]
    return by_place.get(place, default)


def _named_currencies(prose: Prose) -> set[str]:
    return {hit.meaning for hit in _currency_hits(prose)}


def _named_places(prose: Prose) -> Counter[str]:
    return Counter(hit.meaning for hit in prose.longest(prose.lexicon.places))
