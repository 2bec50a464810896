"""Calendar dates, however they are written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from pagemill.pipeline.text.languages import languages
from pagemill.pipeline.text.numbers import Number, number_at
from pagemill.pipeline.text.places import is_wholly_american
from pagemill.pipeline.text.prose import Mention, Prose

FIRST_YEAR = 1850
LAST_YEAR = 2150
FORMAT_REACH = 16  # words after a stated format in which bare digits may be a date
YEAR_REACH = 16  # words before a month in which its year may stand
_YEAR_LAST = re.compile(r"(?P<first>\d{1,2})(?P<mark>[./-])(?P<second>\d{1,2})(?P=mark)(?P<year>\d{4}|\d{2})")
_YEAR_FIRST = re.compile(r"(?P<year>\d{4})(?P<mark>[./-])(?P<month>\d{1,2})(?P=mark)(?P<day>\d{1,2})")
_SQUEEZED = re.compile(r"(?P<day>\d{1,2})[,.](?P<year>\d{4})")  # "May 8,2014"
_DASHED = re.compile(r"(?P<day>\d{1,2})[-/](?P<year>\d{4})")  # "May-08-2014"
_SPACED = re.compile(r"\d{1,2} ?([./-]) ?\d{1,2} ?\1 ?\d{4}(?!\d)")  # "8. 5. 2014"
_WITHOUT_YEAR = re.compile(r"(?P<first>\d{1,2})[./](?P<second>\d{1,2})")
_FORMAT = re.compile(r"([a-z])\1{1,3}[./ -]{0,3}([a-z])\2[./ -]{0,3}([a-z])\3{1,3}(?![a-z])")  # "dd/mm/yyyy"
_MAY_OPEN_DATE = re.compile(r"\d.{0,9}")
_MAY_OPEN_FORMAT = re.compile(r"([a-z])\1")
_PUNCTUATION = frozenset(",.-/")
_DASHES = ("-", "/")


class _StatedFormat(NamedTuple):
    position: int
    order: str  # such as "dmy"


class _NumericDate(NamedTuple):
    words: range
    day_first: str | None
    month_first: str | None


def dates_in(prose: Prose, month_first: bool | None = None) -> list[Mention]:
    """`month_first` is what the caller knows of the writer's habit. What the text itself shows goes before it."""
    named = list(_with_month_names(prose))
    spelt_out = {str(mention.value) for mention in named}
    numeric = {mention.first: mention for mention in _in_digits(prose, spelt_out, month_first)}
    numeric.update({mention.first: mention for mention in _in_stated_formats(prose)})
    return sorted([*named, *numeric.values()], key=lambda mention: mention.first)


def dates_without_year(prose: Prose, whole: Sequence[Mention], year: int) -> Iterator[Mention]:
    """Such as "14 March" and "14.03.", read as of `year`. `whole` are the dates that have a year."""
    taken = {index for mention in whole for index in range(mention.first, mention.stop)}
    for index, word in enumerate(prose.words):
        if index in taken:
            continue
        if word in prose.lexicon.months:
            if mention := _day_beside_month(prose, index, year):
                yield mention
        elif (match := _WITHOUT_YEAR.fullmatch(word)) and ("/" in word or prose.word(index + 1) == "."):
            numeric = _in_both_orders(range(index, index + 1), match, year)
            if readings := _distinct([numeric.day_first, numeric.month_first]):
                yield Mention(index, index + 1, readings)


def _iso(year: int, month: int, day: int) -> str | None:
    if not FIRST_YEAR <= year <= LAST_YEAR:
        return None
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None


def _full_year(year: int) -> int:
    if year >= 100:
        return year
    return year + (1900 if year >= 70 else 2000)


def _distinct(readings: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, readings)))


# Dates with a month's name


def _with_month_names(prose: Prose) -> Iterator[Mention]:
    months = prose.lexicon.months
    named = [(index, months[prose.words[index]]) for index in prose.positions_of(months)]
    for index, month in [*named, *_misspelt_months(prose)]:
        if mention := _around_month(prose, index, month):
            yield mention


def _misspelt_months(prose: Prose) -> Iterator[tuple[int, int]]:
    """A long word between a day and a year that is nearly one month's name, and no other's."""
    months = prose.lexicon.months
    for year in prose.where(str.isdecimal):
        index = year - 1
        word = prose.word(index)
        if len(prose.words[year]) != 4 or word in months or not prose.word(index - 1).isdecimal():
            continue
        near = {months[name] for name in months if len(name) > 5 and Levenshtein.distance(name, word) < len(name) / 4}
        if len(near) == 1:
            yield index, near.pop()


def _around_month(prose: Prose, index: int, month: int) -> Mention | None:
    following = prose.word(index + 1)
    is_dashed = following in _DASHES
    last = index + 2 if is_dashed else index + 1
    day_and_year = (_DASHED if is_dashed else _SQUEEZED).fullmatch(prose.word(last))
    if day_and_year:
        iso = _iso(int(day_and_year["year"]), month, int(day_and_year["day"]))
        return Mention(index, last + 1, (iso,)) if iso else None

    day, year = _day_and_year(prose, index, is_dashed)
    if not (day and year):
        return None
    ends_cell = prose.gap_before(year.stop) in ("\t", "\n")
    may_be_short = is_dashed or (day.stop == index and len(prose.word(year.first)) == 2 and ends_cell)
    years = [_full_year(value) if may_be_short else value for value in year.values]
    possible = [_iso(year_value, month, day_value) for year_value in years for day_value in day.values]
    readings = tuple(filter(None, possible))
    if not readings:
        return None
    return Mention(min(index, day.first, year.first), max(index + 1, year.stop), readings)


def _day_and_year(prose: Prose, month_index: int, is_dashed: bool) -> tuple[Number | None, Number | None]:
    after = _number_beside(prose, month_index, 1, most_fillers=3)
    if after and after.value <= 31 and not is_dashed:  # "May 8, 2014"
        year = _number_beside(prose, after.stop - 1, 1, most_fillers=3)
        if year and year.value >= FIRST_YEAR:
            return after, year
    day = _number_beside(prose, month_index, -1, most_fillers=6)
    return day, after or _year_before(prose, month_index)


def _day_beside_month(prose: Prose, index: int, year: int) -> Mention | None:
    month = prose.lexicon.months[prose.words[index]]
    for step in (-1, 1):
        day = _number_beside(prose, index, step, most_fillers=2)
        if day and (iso := _iso(year, month, day.value)):
            return Mention(min(index, day.first), max(index + 1, day.stop), (iso,))
    return None


def _number_beside(prose: Prose, index: int, step: int, most_fillers: int) -> Number | None:
    """The nearest number, past words such as "day of" and "del mes de"."""
    for position in range(index + step, index + step * (most_fillers + 2), step):
        if number := number_at(prose, position, step):
            return number
        word = prose.word(position)
        if word not in prose.lexicon.date_fillers and word not in _PUNCTUATION and not word.startswith("_"):
            break
    return None


def _year_before(prose: Prose, index: int) -> Number | None:
    """As a notary writes it: "L'an deux mille dix, le trois mars"."""
    for position in range(max(0, index - YEAR_REACH), index):
        for lead in prose.lexicon.year_leads:
            stop = position + len(lead)
            if prose.words[position:stop] == lead:
                return number_at(prose, stop, 1)
    return None


# Dates in digits


def _in_digits(prose: Prose, spelt_out: set[str], month_first: bool | None) -> Iterator[Mention]:
    dates = list(_numeric_dates(prose))
    is_month_first = _is_month_first(prose, dates, spelt_out, month_first)
    for numeric in dates:
        readings = _distinct([numeric.day_first, numeric.month_first])
        if len(readings) == 2 and is_month_first is not None:
            readings = _distinct([numeric.month_first if is_month_first else numeric.day_first])
        if readings:
            yield Mention(numeric.words.start, numeric.words.stop, readings)


def _is_month_first(prose: Prose, dates: list[_NumericDate], spelt_out: set[str], known: bool | None) -> bool | None:
    """A date that can be read only one way, or that also stands in words, shows the document's habit."""
    telling = [numeric for numeric in dates if numeric.day_first != numeric.month_first]
    shows_day_first = any(numeric.month_first is None or numeric.day_first in spelt_out for numeric in telling)
    shows_month_first = any(numeric.day_first is None or numeric.month_first in spelt_out for numeric in telling)
    if shows_day_first != shows_month_first:
        return shows_month_first
    if known is not None:
        return known
    if shows_day_first and shows_month_first:
        return None
    if not prose.lexicon.may_put_month_first:
        return False
    return True if telling and is_wholly_american(prose) else None


def _numeric_dates(prose: Prose) -> Iterator[_NumericDate]:
    for index in prose.where(_MAY_OPEN_DATE.fullmatch):
        word = prose.words[index]
        words = range(index, index + 1)
        text = word
        if len(word) < 6 and (spaced := _SPACED.match(prose.text, prose.starts[index])):
            words = range(index, prose.index_at(spaced.end() - 1) + 1)
            text = spaced[0].replace(" ", "")
        if match := _YEAR_LAST.fullmatch(text):
            is_plain = match["mark"] == "/" or len(match["year"]) == 4 or len(text) == 8  # "1.2.10" is a clause
            if is_plain or (prose.word(index - 1) == ":" and "date_label" in prose.concepts(index - 2, index)):
                yield _in_both_orders(words, match, _full_year(int(match["year"])))
        elif match := _YEAR_FIRST.fullmatch(text):
            iso = _iso(int(match["year"]), int(match["month"]), int(match["day"]))
            yield _NumericDate(words, day_first=iso, month_first=iso)


def _in_both_orders(words: range, match: re.Match[str], year: int) -> _NumericDate:
    first = int(match["first"])
    second = int(match["second"])
    return _NumericDate(words, day_first=_iso(year, second, first), month_first=_iso(year, first, second))


# Dates under a label that states their format


def _in_stated_formats(prose: Prose) -> Iterator[Mention]:
    """A label such as "Date (YY-MM-DD)" holds until the next one. The first holds for the dates before it too."""
    formats = list(_stated_formats(prose))
    if not formats:
        return
    for index, word in enumerate(prose.words):
        if not word[0].isdecimal():
            continue
        stated = next((earlier for earlier in reversed(formats) if earlier.position < index), formats[0])
        if iso := _read_in_order(word, stated.order, may_be_bare=0 < index - stated.position < FORMAT_REACH):
            yield Mention(index, index + 1, (iso,))


def _read_in_order(word: str, order: str, may_be_bare: bool) -> str | None:
    parts = re.split(r"[./-]", word)
    if may_be_bare and len(word) in (6, 8) and word.isdecimal():
        parts = [word[:-4], word[-4:-2], word[-2:]] if order == "ymd" else [word[:2], word[2:4], word[4:]]
    if len(parts) != 3 or not all(part.isdecimal() and len(part) <= 4 for part in parts):
        return None
    by_letter = dict(zip(order, parts, strict=True))
    if len(by_letter["y"]) not in (2, 4):
        return None
    return _iso(_full_year(int(by_letter["y"])), int(by_letter["m"]), int(by_letter["d"]))


def _stated_formats(prose: Prose) -> Iterator[_StatedFormat]:
    for index in prose.where(_MAY_OPEN_FORMAT.match):
        match = _FORMAT.match(" ".join(prose.words[index : index + 5]))
        if match and (order := _orders().get("".join(match.groups()))):
            yield _StatedFormat(index, order)


@cache
def _orders() -> dict[str, str]:
    """From a format's letters in any language, such as "tmj", to their English ones."""
    orders = {}
    for language in languages().values():
        to_local = str.maketrans("ymd", language.date_letters)
        for order in ("dmy", "mdy", "ymd"):
            orders[order.translate(to_local)] = order
    return orders
