"""Calendar dates, however they are written."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache

from rapidfuzz.distance import Levenshtein

from pagemill.pipeline.text.languages import languages
from pagemill.pipeline.text.numbers import Number, number_at
from pagemill.pipeline.text.prose import Mention, Prose

FIRST_YEAR, LAST_YEAR = 1850, 2150
FORMAT_REACH = 16  # words after a stated format in which bare digits may be a date
_NUMERIC = re.compile(r"(\d{1,2})([./-])(\d{1,2})\2(\d{4}|\d{2})|(\d{4})([./-])(\d{1,2})\6(\d{1,2})")
_SQUEEZED = re.compile(r"(\d{1,2})[,.](\d{4})")  # "May 8,2014"
_DAY_AND_YEAR = re.compile(r"(\d{1,2})[-/](\d{4})")  # "May-08-2014"
_SPACED = re.compile(r"\d{1,2} ?([./-]) ?\d{1,2} ?\1 ?\d{4}(?!\d)")  # "8. 5. 2014"
_DAY_AND_MONTH = re.compile(r"(\d{1,2})[./](\d{1,2})")
_FORMAT = re.compile(r"([a-z])\1{1,3}[./ -]{0,3}([a-z])\2[./ -]{0,3}([a-z])\3{1,3}(?![a-z])")
_PUNCTUATION = frozenset(",.-/")


def dates_in(prose: Prose, month_first: bool | None = None) -> list[Mention]:
    """`month_first` is what the caller knows of the writer's habit. What the text itself shows goes before it."""
    months = [
        (index, prose.lexicon.months[word]) for index, word in enumerate(prose.words) if word in prose.lexicon.months
    ]
    named = [
        mention for index, month in [*months, *_misspelt_months(prose)] if (mention := _named(prose, index, month))
    ]
    formatted = {mention.first: mention for mention in _in_stated_formats(prose)}
    spelt_out: set[object] = {mention.value for mention in named}
    numeric = {mention.first: mention for mention in _numeric(prose, spelt_out, month_first)}
    return sorted([*named, *(numeric | formatted).values()], key=lambda mention: mention.first)


def dates_without_year(prose: Prose, whole: Sequence[Mention], year: int) -> Iterator[Mention]:
    """Such as "14 March" and "14.03.", read as of `year`. `whole` are the dates that have a year."""
    taken = {index for mention in whole for index in range(mention.first, mention.stop)}
    for index, word in enumerate(prose.words):
        if index in taken:
            continue
        if word in prose.lexicon.months:
            days = (day for step in (-1, 1) if (day := _beside(prose, index, step, 2)))
            for day in days:
                if iso := _iso(year, prose.lexicon.months[word], day.values[0]):
                    yield Mention(min(index, day.first), max(index + 1, day.stop), (iso,))
                    break
        elif (match := _DAY_AND_MONTH.fullmatch(word)) and ("/" in word or prose.word(index + 1) == "."):
            first, second = int(match[1]), int(match[2])
            if readings := [iso for iso in (_iso(year, second, first), _iso(year, first, second)) if iso]:
                yield Mention(index, index + 1, tuple(dict.fromkeys(readings)))


@cache
def _orders() -> dict[str, str]:
    """From a format's letters in any language, such as "tmj", to their English ones."""
    orders: dict[str, str] = {}
    for file in languages().values():
        letters = dict(zip("ymd", file["date_letters"], strict=True))
        orders |= {"".join(letters[part] for part in order): order for order in ("dmy", "mdy", "ymd")}
    return orders


def _stated_formats(prose: Prose) -> Iterator[tuple[int, str]]:
    for index, word in enumerate(prose.words):
        if word[0] == word[1:2] and word[0].isalpha():
            match = _FORMAT.match(" ".join(prose.words[index : index + 5]))
            if match and (order := _orders().get("".join(match.groups()))):
                yield index, order


def _in_stated_formats(prose: Prose) -> Iterator[Mention]:
    """A label such as "Date (YY-MM-DD)" holds until the next one. The first holds for the dates before it too."""
    formats = list(_stated_formats(prose))
    for index, word in enumerate(prose.words if formats else ()):
        if not word[0].isdecimal():
            continue
        start, order = next((stated for stated in reversed(formats) if stated[0] < index), formats[0])
        parts = re.split(r"[./-]", word)
        if len(word) in (6, 8) and word.isdecimal() and 0 < index - start < FORMAT_REACH:
            parts = [word[:-4], word[-4:-2], word[-2:]] if order == "ymd" else [word[:2], word[2:4], word[4:]]
        if len(parts) != 3 or not all(part.isdecimal() and len(part) <= 4 for part in parts):
            continue
        named = dict(zip(order, parts, strict=True))
        iso = _iso(_full_year(int(named["y"])), int(named["m"]), int(named["d"]))
        if iso and len(named["y"]) in (2, 4):
            yield Mention(index, index + 1, (iso,))


def _iso(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat() if FIRST_YEAR <= year <= LAST_YEAR else None
    except ValueError:
        return None


def _beside(prose: Prose, index: int, step: int, most_fillers: int) -> Number | None:
    """The nearest number, past words such as "day of" and "del mes de"."""
    for position in range(index + step, index + step * (most_fillers + 2), step):
        if number := number_at(prose, position, step):
            return number
        word = prose.word(position)
        if word not in prose.lexicon.date_fillers and word not in _PUNCTUATION and not word.startswith("_"):
            break
    return None


def _misspelt_months(prose: Prose) -> Iterator[tuple[int, int]]:
    """A long word between a day and a year that is nearly one month's name, and no other's."""
    months = prose.lexicon.months
    for index, word in enumerate(prose.words[2:], 1):
        if (
            len(word) == 4
            and word.isdecimal()
            and prose.words[index - 1].isdecimal()
            and prose.words[index] not in months
        ):
            near = {
                months[name]
                for name in months
                if len(name) > 5 and Levenshtein.distance(name, prose.words[index]) < len(name) / 4
            }
            if len(near) == 1:
                yield index, near.pop()


def _named(prose: Prose, index: int, month: int) -> Mention | None:
    if squeezed := _SQUEEZED.fullmatch(prose.word(index + 1)):
        iso = _iso(int(squeezed[2]), month, int(squeezed[1]))
        return Mention(index, index + 2, (iso,)) if iso else None
    after = _beside(prose, index, 1, 3)
    day: Number | None
    year: Number | None
    if dashed := prose.word(index + 1) in "-/" and _DAY_AND_YEAR.fullmatch(prose.word(index + 2)):
        iso = _iso(int(dashed[2]), month, int(dashed[1]))
        return Mention(index, index + 3, (iso,)) if iso else None
    day = year = None
    if after and after.values[0] <= 31 and prose.word(index + 1) not in ("-", "/"):
        day, year = after, _beside(prose, after.stop - 1, 1, 3)
    if not (day and year) or year.values[0] < FIRST_YEAR:
        day, year = _beside(prose, index, -1, 6), after or _year_before(prose, index)
    if not (day and year):
        return None
    is_short = prose.word(index + 1) in ("-", "/") or (
        day.stop == index and len(prose.word(year.first)) == 2 and prose.gap_before(year.stop) in ("\t", "\n")
    )
    years = [_full_year(value) if is_short else value for value in year.values]
    readings = [iso for y in years for d in day.values if (iso := _iso(y, month, d))]
    return Mention(min(index, day.first, year.first), max(index + 1, year.stop), tuple(readings)) if readings else None


def _year_before(prose: Prose, index: int) -> Number | None:
    """As a notary writes it: "L'an deux mille dix, le trois mars"."""
    for position in range(max(0, index - 16), index):
        if prose.words[position : position + 3] == ["l", "'", "an"]:
            return number_at(prose, position + 3, 1)
    return None


def _full_year(year: int) -> int:
    return year if year >= 100 else year + (1900 if year >= 70 else 2000)


def _numeric_spans(prose: Prose) -> Iterator[tuple[range, re.Match[str]]]:
    for index, word in enumerate(prose.words):
        if len(word) <= 10 and word[0].isdigit():
            if match := _NUMERIC.fullmatch(word):
                yield range(index, index + 1), match
                continue
            spaced = _SPACED.match(prose.text, prose.starts[index]) if len(word) < 6 else None
            if spaced and (match := _NUMERIC.fullmatch(spaced[0].replace(" ", ""))):
                yield range(index, prose.index_at(spaced.end() - 1) + 1), match


def _numeric(prose: Prose, spelt_out: set[object], month_first: bool | None) -> Iterator[Mention]:
    found: list[tuple[range, str | None, str | None]] = []  # each with its day-first and its month-first reading
    for words, match in _numeric_spans(prose):
        if match[5]:
            iso = _iso(int(match[5]), int(match[7]), int(match[8]))
            found.append((words, iso, iso))
        elif match[2] == "/" or len(match[4]) == 4 or len(match[0]) == 8:  # "1.2.10" is a clause
            first, second, year = int(match[1]), int(match[3]), _full_year(int(match[4]))
            found.append((words, _iso(year, second, first), _iso(year, first, second)))
    # A date that can be read only one way, or that also stands in words, shows the document's habit.
    habits = {
        side
        for _, *readings in found
        for side in (0, 1)
        if readings[side] and readings[0] != readings[1] and (not readings[1 - side] or readings[side] in spelt_out)
    }
    if len(habits) != 1 and month_first is not None:
        habits = {int(month_first)}
    elif not prose.lexicon.may_put_month_first and not habits:
        habits = {0}
    for words, *readings in found:
        possible = [
            iso for side, iso in enumerate(readings) if iso and (habits != {1 - side} or not readings[1 - side])
        ]
        if possible:
            yield Mention(words.start, words.stop, tuple(dict.fromkeys(possible)))
