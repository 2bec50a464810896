"""Lengths of time, and arithmetic with them.

ISO 8601 has no working days, and they need a calendar. They read as "30 working days", which `is_duration` refuses.
"""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache

from dateutil.relativedelta import relativedelta

from pagemill.pipeline.text.lexicon import words_in_any_language
from pagemill.pipeline.text.numbers import Number, number_at, parts_of, value_of
from pagemill.pipeline.text.prose import Mention, Prose

_ISO = re.compile(r"P(?:(?P<years>\d+)Y)?(?:(?P<months>\d+)M)?(?:(?P<weeks>\d+)W)?(?:(?P<days>\d+)D)?")
_WORKING_DAYS = re.compile(r"\d+ working days")
_FRACTIONAL_YEARS = re.compile(r"\d{1,2}[.,](?:5|25|75)0?")  # those that come to whole months
_NET_DAYS = ("7", "10", "14", "15", "20", "30", "45", "60", "75", "90", "120")
_LONGEST = {"Y": 99, "M": 600, "W": 520, "D": 3660}
_MOST_FILLERS = 4


def durations_in(prose: Prose) -> list[Mention]:
    counted = _counted_durations(prose)
    taken = {index for mention in counted for index in range(mention.first, mention.stop)}
    uncounted = [mention for mention in (*_periods(prose), *_net_terms(prose)) if mention.stop - 1 not in taken]
    return sorted([*counted, *uncounted, *_compounds(prose)], key=lambda mention: mention.first)


def _counted_durations(prose: Prose) -> list[Mention]:
    found: list[Mention] = []
    for unit in prose.longest(prose.lexicon.units):
        mention = _counted(prose, unit.first, unit.meaning)
        if mention is None:
            continue
        previous = found[-1] if found else None
        if previous and mention.first < previous.stop:  # "two-year anniversary"
            continue
        if previous and _adds_months(prose, previous, mention):
            months = str(mention.value).removeprefix("P")
            found[-1] = Mention(previous.first, mention.stop, (f"{previous.value}{months}",))
        else:
            found.append(mention)
    return found


def _counted(prose: Prose, index: int, unit: str) -> Mention | None:
    """The duration whose unit stands at `index`."""
    last = _last_word_of_count(prose, index)
    if unit == "Y" and _FRACTIONAL_YEARS.fullmatch(prose.word(last)):
        years = float(prose.word(last).replace(",", "."))
        return Mention(last, index + 1, (f"P{round(12 * years)}M",))
    number = number_at(prose, last, -1)
    if number is None or not all(0 < value <= _LONGEST[unit] for value in number.values):
        return None
    is_anniversary = not prose.lexicon.anniversary_words.isdisjoint(prose.words[index : index + 2])
    if _is_ordinal(prose, number, index) and not is_anniversary:  # "the first day of May"
        return None
    if unit == "D":
        if _is_day_of_month(prose, index):
            return None
        if working := next(prose.lexicon.working_days.find(prose.words, number.first, index + 2), None):
            readings = tuple(f"{value} working days" for value in number.values)
            return Mention(number.first, max(index + 1, working.stop), readings)
    return Mention(number.first, index + 1, tuple(f"P{value}{unit}" for value in number.values))


def _last_word_of_count(prose: Prose, unit_index: int) -> int:
    """Before such words as "full" and "business"."""
    lexicon = prose.lexicon
    index = unit_index - 1
    for _ in range(_MOST_FILLERS):
        word = prose.word(index)
        if not (word == "-" or word in lexicon.duration_fillers or lexicon.working_days.at([word], 0)):
            break
        index -= 1
    return index


def _is_ordinal(prose: Prose, number: Number, unit_index: int) -> bool:
    lexicon = prose.lexicon
    words = prose.words[number.first : unit_index]
    return any(word in lexicon.ordinals or word in lexicon.ordinal_suffixes for word in words)


def _is_day_of_month(prose: Prose, unit_index: int) -> bool:
    """As in "30 días del mes de junio"."""
    lexicon = prose.lexicon
    following = prose.words[unit_index + 1 : unit_index + 5]
    return prose.word(unit_index + 1) in lexicon.date_fillers and any(word in lexicon.months for word in following)


def _adds_months(prose: Prose, years: Mention, months: Mention) -> bool:
    """As in "two years and six months"."""
    is_joined = months.first - years.stop == 1 and prose.words[years.stop] in prose.lexicon.number_joiners
    is_certain = len(years.readings) == len(months.readings) == 1
    return is_joined and is_certain and str(years.value).endswith("Y") and str(months.value).endswith("M")


def _periods(prose: Prose) -> Iterator[Mention]:
    """Such as "from year to year"."""
    for hit in prose.longest(prose.lexicon.periods):
        yield Mention(hit.first, hit.stop, (hit.meaning,))


def _net_terms(prose: Prose) -> Iterator[Mention]:
    """Such as "net 30"."""
    for index in prose.positions_of(words_in_any_language("net_words")):
        if prose.word(index + 1) in _NET_DAYS:
            yield Mention(index, index + 2, (f"P{prose.word(index + 1)}D",))


def _compounds(prose: Prose) -> Iterator[Mention]:
    """A number and its unit in one word: "dreimonatige"."""
    lexicon = prose.lexicon
    if not lexicon.unit_suffixes:
        return
    for hit in prose.longest(lexicon.suffixed_units):
        count, suffix, _ = prose.words[hit.first].partition(hit.meaning)
        if parts := parts_of(count, lexicon):
            yield Mention(hit.first, hit.stop, (f"P{value_of(parts)}{lexicon.unit_suffixes[suffix]}",))


def counts_working_days(value: object) -> bool:
    return isinstance(value, str) and bool(_WORKING_DAYS.fullmatch(value))


def is_duration(text: str) -> bool:
    return len(text) > 1 and bool(_ISO.fullmatch(text))


def span_of(duration: str) -> relativedelta:
    match = _ISO.fullmatch(duration)
    if not match:
        raise ValueError(f"{duration!r} is not an ISO 8601 duration")
    counts = {unit: int(count or 0) for unit, count in match.groupdict().items()}
    return relativedelta(years=counts["years"], months=counts["months"], weeks=counts["weeks"], days=counts["days"])


def shifted(day: str, duration: str) -> str:
    return (date.fromisoformat(day) + span_of(duration)).isoformat()


@lru_cache(4096)
def days_in(duration: str) -> tuple[int, int]:
    """The fewest and the most days that it can last: two months are 59 to 62."""
    starts = [date(year, month, 1) for year in (2023, 2024) for month in range(1, 13)]
    lengths = [(start + span_of(duration) - start).days for start in starts]
    return min(lengths), max(lengths)
