"""Lengths of time, and arithmetic with them.

ISO 8601 has no working days, and they need a calendar. They read as "30 working days", which `is_duration` refuses.
"""

import re
from datetime import date

from dateutil.relativedelta import relativedelta

from pagemill.pipeline.text.numbers import number_at, parts_of, value_of
from pagemill.pipeline.text.prose import Mention, Prose

_ISO = re.compile(r"P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?")
_WORKING_DAYS = re.compile(r"\d+ working days")
_FRACTION = re.compile(r"(\d{1,2})[.,](5|25|75)0?")
_COMPOUND = re.compile(r"(\w+?)(jahrig|monatig|wochig|tagig)\w*")  # "dreimonatige"
_NET_DAYS = ("7", "10", "14", "15", "20", "30", "45", "60", "75", "90", "120")  # "net 30"
_LONGEST = {"Y": 99, "M": 600, "W": 520, "D": 3660}


def durations_in(prose: Prose) -> list[Mention]:
    found: list[Mention] = []
    for hit in prose.lexicon.units.longest(prose.words):
        mention = _counted(prose, hit.first, hit.meaning)
        if mention is None:
            continue
        before = found[-1] if found else None
        if before and mention.first < before.stop:  # "two-year anniversary"
            continue
        if before and _continues(prose, before, mention):  # "two years and six months"
            mention = Mention(found.pop().first, mention.stop, (f"{before.value}{str(mention.value)[1:]}",))
        found.append(mention)
    taken = {index for mention in found for index in range(mention.first, mention.stop)}
    found += [
        Mention(hit.first, hit.stop, (hit.meaning,))
        for hit in prose.lexicon.periods.longest(prose.words)
        if hit.stop - 1 not in taken
    ]
    found += [
        Mention(index, index + 2, (f"P{days}D",))
        for index, word in enumerate(prose.words)
        if word == "net" and (days := prose.word(index + 1)) in _NET_DAYS and index + 1 not in taken
    ]
    if "de" in prose.lexicon.codes:
        found += filter(None, (_compound(prose, index) for index, word in enumerate(prose.words) if "ig" in word))
    return sorted(found, key=lambda mention: mention.first)


def _counted(prose: Prose, index: int, unit: str) -> Mention | None:
    lexicon, position = prose.lexicon, index - 1
    while index - position < 5 and (
        prose.word(position) in {"-", *lexicon.duration_fillers}
        or any(lexicon.working_days.find([prose.word(position)]))
    ):
        position -= 1
    if unit == "Y" and (fraction := _FRACTION.fullmatch(prose.word(position))):
        return Mention(position, index + 1, (f"P{round(12 * float(f'{fraction[1]}.{fraction[2]}'))}M",))
    number = number_at(prose, position, -1)
    if number is None or not all(0 < value <= _LONGEST[unit] for value in number.values):
        return None
    is_ordinal = any(
        word in lexicon.ordinals or word in ("st", "nd", "rd", "th") for word in prose.words[number.first : index]
    )
    if is_ordinal and "anniversary" not in prose.words[index : index + 2]:  # "the first day of May"
        return None
    if (
        unit == "D"
        and any(word in lexicon.months for word in prose.words[index + 1 : index + 5])
        and prose.word(index + 1) in lexicon.date_fillers
    ):
        return None
    if unit == "D" and (working := next(lexicon.working_days.find(prose.words, number.first, index + 2), None)):
        readings = tuple(f"{value} working days" for value in number.values)
        return Mention(number.first, max(index + 1, working.stop), readings)
    return Mention(number.first, index + 1, tuple(f"P{value}{unit}" for value in number.values))


def _continues(prose: Prose, before: Mention, after: Mention) -> bool:
    adjacent = after.first - before.stop == 1 and prose.words[before.stop] in prose.lexicon.number_joiners
    return (
        adjacent and str(before.value)[-1] + str(after.value)[-1] == "YM" and len(before.readings + after.readings) == 2
    )


def _compound(prose: Prose, index: int) -> Mention | None:
    match = _COMPOUND.fullmatch(prose.words[index])
    if not match or not (parts := parts_of(match[1], prose.lexicon)):
        return None
    return Mention(index, index + 1, (f"P{value_of(parts)}{next(prose.lexicon.units.find([match[2]])).meaning}",))


def counts_working_days(value: object) -> bool:
    return isinstance(value, str) and bool(_WORKING_DAYS.fullmatch(value))


def is_duration(text: str) -> bool:
    return len(text) > 1 and bool(_ISO.fullmatch(text))


def span_of(duration: str) -> relativedelta:
    match = _ISO.fullmatch(duration)
    if not match:
        raise ValueError(f"{duration!r} is not an ISO 8601 duration")
    years, months, weeks, days = (int(count or 0) for count in match.groups())
    return relativedelta(years=years, months=months, weeks=weeks, days=days)


def shifted(day: str, duration: str, sign: int = 1) -> str:
    return (date.fromisoformat(day) + span_of(duration) * sign).isoformat()


def days_in(duration: str) -> tuple[int, int]:
    """The fewest and the most days that it can last: two months are 59 to 62."""
    starts = [date(year, month, 1) for year in (2023, 2024) for month in range(1, 13)]
    lengths = [(start + span_of(duration) - start).days for start in starts]
    return min(lengths), max(lengths)
