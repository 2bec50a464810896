"""Sums of money: a number beside a currency."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from babel import Locale
from pydantic import JsonValue

from pagemill.pipeline.text.currencies import USUAL_DECIMALS, decimals_of, home_decimal_mark, meanings_of, sharing
from pagemill.pipeline.text.languages import common
from pagemill.pipeline.text.numbers import Number, spelt
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit

_FIGURE = re.compile(
    r"(?P<whole>\d{1,3}(?:(?P<group>[.,' ])\d{3})(?:(?P=group)\d{3})*|\d{1,15})(?:(?P<point>[.,])(?P<part>\d{1,4}))?"
)
_GROUP = re.compile(r"\d{3}(?:[.,](?P<part>\d{1,3}))?")
_MILLIONS_MARK = re.compile(r"'(\d{3})([.,])(?=\d{3})")
_DOLLAR = "$"


class _Sum(NamedTuple):
    first: int
    stop: int
    currency: str
    figure: re.Match[str] | None
    scale: int = 1
    in_words: int | None = None


def amounts_in(prose: Prose) -> list[Mention]:
    sums: list[_Sum] = []
    for hit in prose.lexicon.currencies.longest(prose.words):
        found = _sum_at(prose, hit, sums[-1].stop if sums else 0)
        if sums and found is None and hit.first - sums[-1].stop <= 1 and sums[-1].currency == _DOLLAR:  # "$500 CAD"
            sums[-1] = sums[-1]._replace(stop=hit.stop, currency=hit.meaning)
        elif found:
            sums.append(
                _with_repetition(prose, sums.pop(), found) if sums and _repeats(prose, sums[-1], found) else found
            )
    if not sums:
        return []
    marks = _thousands_marks(prose, sums)
    meanings = {sign: _currencies(prose, sign) for sign in {found.currency for found in sums}}
    mentions = []
    for found in sums:
        readings = [money(value, code) for code in meanings[found.currency] for value in _values(found, code, marks)]
        mentions.append(Mention(found.first, found.stop, tuple(readings)))
    return mentions


def money(amount: Decimal, currency: str | None) -> JsonValue:
    """With the currency's own decimals, and more only where the amount has them, as a price per litre may."""
    rounded = round(amount, decimals_of(currency))
    return {"amount": f"{rounded if rounded == amount else amount.normalize():f}", "currency": currency}


def figure_span(prose: Prose, index: int, step: int, decimals: int = USUAL_DECIMALS) -> range | None:
    """The words of a figure that starts or ends at a word. French parts thousands with spaces."""
    if not prose.word(index)[:1].isdecimal():
        return None
    first = last = index

    def joins(left: int) -> bool:
        before = prose.word(left)
        if not (before.isdecimal() and len(before) <= 3 and prose.gap_before(left + 1) == " "):
            return False
        group = _GROUP.fullmatch(prose.word(left + 1))
        return group is not None and len(group["part"] or "") <= max(decimals, USUAL_DECIMALS)

    while step > 0 and joins(last):
        last += 1
    while step < 0 and joins(first - 1):
        first -= 1
    return range(first, last + 1)


def _figure(prose: Prose, words: range) -> re.Match[str] | None:
    # Some countries mark millions with an apostrophe and thousands with another sign: 1'250,000.00
    return _FIGURE.fullmatch(_MILLIONS_MARK.sub(r"\2\1\2", " ".join(prose.words[words.start : words.stop])))


def _sum_at(prose: Prose, hit: Hit, free: int) -> _Sum | None:
    """The number before or after a currency. Words before `free` belong to the last sum."""
    if (
        len(prose.words[hit.first]) == 1
        and prose.words[hit.first].isalpha()
        and hit.stop - hit.first == 1
        and not prose.is_capitalised(hit.first)
    ):
        return None
    scales = prose.lexicon.cardinals
    decimals = max(map(decimals_of, sharing(hit.meaning) or [hit.meaning]))
    before = hit.first - 1
    while prose.word(before) in ("-", ",", ".", ")") and hit.first - before < 4:  # "500,- EUR"
        before -= 1
    if (
        prose.word(before + 1) in (",", ".")
        and prose.word(before + 2) != "-"
        and scales.get(prose.word(before), 0) < 1000
    ):
        before = hit.first - 1
    scale = scales.get(prose.word(before), 1) if prose.word(before - 1)[:1].isdecimal() else 1
    leading = figure_span(prose, before - (scale >= 1000), -1, decimals)
    after = hit.stop + (
        prose.word(hit.stop) in (".", ":") and len(prose.words[hit.first]) <= 3 and prose.words[hit.first].isalpha()
    )
    trailing = figure_span(prose, after, 1, decimals)
    if leading and (
        leading.start < free or "\n" in prose.gap_before(hit.first) or prose.words[hit.first] in ("g", "l", "q")
    ):
        leading = None
    if trailing and leading:  # "2019 $500" or "500 € 20 %": the currency goes with the figure that it touches
        touches = len(prose.gap_before(trailing.start)) < len(prose.gap_before(hit.first))
        leading, trailing = (None, trailing) if touches or prose.lexicon.codes[0] == "en" else (leading, None)
    if trailing and (figure := _figure(prose, trailing)):
        scale = scales.get(prose.word(trailing.stop), 1)
        return _Sum(hit.first, trailing.stop + (scale >= 1000), hit.meaning, figure, scale if scale >= 1000 else 1)
    if leading and (figure := _figure(prose, leading)):
        return _Sum(leading.start, hit.stop, hit.meaning, figure, scale if scale >= 1000 else 1)
    words: Number | None = spelt(prose, hit.first - 1, -1) or (
        spelt(prose, hit.stop, 1) if prose.words[hit.first] == "pesos" else None
    )
    if words and words.first >= free and words.values[0] > 1:
        return _Sum(min(words.first, hit.first), max(words.stop, hit.stop), hit.meaning, None, in_words=words.values[0])
    return None


def _repeats(prose: Prose, first: _Sum, second: _Sum) -> bool:
    """One sum in words and in figures: "ten thousand dollars ($10,000)"."""
    between = prose.words[first.stop : second.first]
    return (
        (first.figure is None) != (second.figure is None)
        and not (first.figure and first.in_words)
        and "(" in between
        and len(between) < 9
    )


def _with_repetition(prose: Prose, first: _Sum, second: _Sum) -> _Sum:
    figures, words = (first, second) if first.figure else (second, first)
    currency = words.currency if figures.currency == _DOLLAR else figures.currency
    return figures._replace(
        first=first.first,
        stop=second.stop + (prose.word(second.stop) == ")"),
        currency=currency,
        in_words=words.in_words,
    )


def _is_unclear(figure: re.Match[str]) -> bool:
    """The figure 1.200 is twelve hundred in Berlin and one and a fifth in London."""
    return figure["group"] in (".", ",") and not figure["point"] and figure["whole"].count(figure["group"]) == 1


def _thousands_marks(prose: Prose, sums: list[_Sum]) -> tuple[set[str], set[str]]:
    """The marks that the document's clear figures show to part thousands, and those that its language would use."""
    shown = set()
    for figure in (found.figure for found in sums if found.figure and not _is_unclear(found.figure)):
        if figure["point"]:
            shown.add("," if figure["point"] == "." else ".")
        elif figure["group"] in (".", ","):
            shown.add(figure["group"])
    return shown, prose.lexicon.thousands_marks


def _values(found: _Sum, currency: str | None, marks: tuple[set[str], set[str]]) -> list[Decimal]:
    figure = found.figure
    if figure is None:
        return [Decimal(found.in_words or 0)]
    values = [Decimal(re.sub(r"\D", "", figure["whole"]) + "." + (figure["part"] or "0"))]
    if _is_unclear(figure):
        shown, usual = marks
        grouped, decimal = values[0], values[0] / 1000
        if figure["whole"].startswith("0"):
            values = [decimal]
        elif len(shown) == 1:
            values = [grouped if figure["group"] in shown else decimal]
        elif found.scale == 1 and decimals_of(currency) == 0:
            values = [grouped]
        elif decimals_of(currency) == 3 and figure["group"] not in usual:
            values = [decimal]
        elif (decimals_of(currency) == 3 and _may_be_decimal_mark(figure["group"], currency)) or usual != {
            figure["group"]
        }:
            values = [grouped, decimal]
    values = [value * found.scale for value in values]
    if found.in_words is None:
        return values
    return [value for value in values if int(value) == found.in_words] or [*values, Decimal(found.in_words)]


def _may_be_decimal_mark(mark: str, currency: str | None) -> bool:
    """Dinars are written with a decimal point in any language, and with a comma where that is the custom."""
    return mark == "." or (currency is not None and mark == home_decimal_mark(currency))


def _currencies(prose: Prose, sign: str) -> Sequence[str | None]:
    if sign == _DOLLAR:
        return [_dollar(prose)]
    if not sharing(sign):
        return [sign]
    named = {hit.meaning for hit in prose.lexicon.currencies.longest(prose.words)}
    places = {hit.meaning for hit in prose.lexicon.places.longest(prose.words)}
    countries = {str(code) for code, name in Locale("en").territories.items() if name in places}
    return meanings_of(sign, named, countries)


def _dollar(prose: Prose) -> str | None:
    """Which dollar or peso: the one that the document names, or else that of the place it speaks of most."""
    by_place = common()["dollars"]
    named = {hit.meaning for hit in prose.lexicon.currencies.longest(prose.words)} & set(by_place.values())
    if len(named) == 1 and (prose.lexicon.dollar or "pesos" not in prose.words or named != {"USD"}):
        return named.pop()
    places = Counter(hit.meaning for hit in prose.lexicon.places.longest(prose.words))
    return by_place.get(places.most_common(1)[0][0], prose.lexicon.dollar) if places else prose.lexicon.dollar
