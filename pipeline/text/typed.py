"""The values of one type in a passage, or in a short string that a user typed."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from pydantic import JsonValue

from pagemill.pipeline.text.amounts import amounts_in, decimal_of, money
from pagemill.pipeline.text.currencies import USUAL_DECIMALS, decimals_of
from pagemill.pipeline.text.dates import dates_in
from pagemill.pipeline.text.durations import durations_in, is_duration
from pagemill.pipeline.text.figures import parse_figure
from pagemill.pipeline.text.languages import DEFAULT_LANGUAGE, languages
from pagemill.pipeline.text.lexicon import lexicon_for, words_in_any_language
from pagemill.pipeline.text.options import Choices, answers_in, choice_phrases
from pagemill.pipeline.text.proper_names import proper_names_in
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.quantities import decimal_string, numbers_in
from pagemill.pipeline.types.user_files import keyword

ValueType = Literal[
    "date", "duration", "money", "percent", "number", "place", "name", "yes_no", "choice", "text", "table", "other"
]
_EXAMPLES = {
    "date": "2026-04-03",
    "duration": "60 days",
    "money": "1200.00 EUR",
    "percent": "7.5%",
    "number": "1200 or 1.2",
    "place": "Germany",
}
_AS_IN_RECORDS = re.compile(r"-?\d{1,15}(\.\d{0,11}[1-9])?")
_TRUTHS = {"1": True, "0": False, "y": True, "n": False, "x": True}


def _is_percentage(text: str) -> bool:
    figure = parse_figure(text)
    return figure is not None and not figure.group_marks and len(figure.fraction) <= 2


def _percents_in(prose: Prose) -> list[Mention]:
    signs = {"%", *words_in_any_language("percent_words")}
    return [
        Mention(index - 1, index + 1, (prose.words[index - 1].replace(",", "."),))
        for index in prose.positions_of(signs)
        if _is_percentage(prose.word(index - 1))
    ]


def _places_in(prose: Prose) -> list[Mention]:
    return [Mention(hit.first, hit.stop, (hit.meaning,)) for hit in prose.longest(prose.lexicon.places)]


FINDERS: dict[ValueType, Callable[[Prose], list[Mention]]] = {
    "date": dates_in,
    "duration": durations_in,
    "money": amounts_in,
    "percent": _percents_in,
    "number": numbers_in,
    "place": _places_in,
    "name": proper_names_in,
    "yes_no": answers_in,
}


def typed_value(text: str, kind: ValueType, currency: str | None = None) -> JsonValue:
    """Such as "60 days", "P60D", "1 000,50 €" or "3 April 2026". Raises ValueError unless it reads in just one way.

    `currency` is that of an amount which names none.
    """
    if kind not in FINDERS or kind == "name":
        return text
    if kind == "yes_no":
        return _typed_answer(text)
    if kind == "number" and _AS_IN_RECORDS.fullmatch(text):
        return decimal_string(Decimal(text))
    if kind == "duration" and is_duration(text.upper()):
        return text.upper()
    if kind == "percent" and _is_percentage(text.removeprefix("-")):
        return text.replace(",", ".")
    if kind == "money":
        return _typed_money(text, currency)
    return _only_reading(text, kind)


def typed_choice(text: str, choices: Choices) -> str:
    """By its value or one of its phrases."""
    prose = Prose(text, lexicon_for(()))
    for mention in choice_phrases(prose, choices):
        if mention.stop - mention.first == len(prose.words):
            return str(mention.value)
    raise ValueError(f"{text!r} is none of {', '.join(choices)}")


def _typed_answer(text: str) -> JsonValue:
    if text.lower() in _TRUTHS:
        return _TRUTHS[text.lower()]
    readings = _readings(text, "yes_no")
    if len(readings) != 1:
        raise ValueError(f"{text!r} is neither yes nor no")
    return readings[0]


def _typed_money(text: str, currency: str | None) -> JsonValue:
    figure = parse_figure(" ".join(text.removeprefix("-").split()))
    if figure and not figure.lone_mark and len(figure.fraction) <= USUAL_DECIMALS:
        amount = figure.value()
    elif figure and decimals_of(currency) != USUAL_DECIMALS:
        return _typed_money(f"{text} {currency}", None)  # its currency may settle it
    else:
        reading: Any = _only_reading(text, "money")
        amount = decimal_of(reading)
        currency = reading["currency"]
    return money(-amount if text.startswith("-") else amount, currency)


def _only_reading(text: str, kind: ValueType) -> JsonValue:
    readings = _readings(text, kind)
    if len(readings) == 1:
        return readings[0]
    if kind == "place" and not readings:
        return text
    problem = "can be read in several ways" if readings else f"is no {kind}"
    raise ValueError(f"{text!r} {problem}; write it like {_EXAMPLES[kind]}")


def _readings(text: str, kind: ValueType) -> list[JsonValue]:
    """In the first language that can read it."""
    for code in dict.fromkeys([DEFAULT_LANGUAGE, *languages()]):
        mentions = FINDERS[kind](Prose(text, lexicon_for((code,))))
        distinct = {str(reading): reading for mention in mentions for reading in mention.readings}
        if distinct:
            return list(distinct.values())
    return []


@dataclass(frozen=True)
class OneOf:
    """A parser of a few words, in any case and with spaces or hyphens for underscores."""

    meanings: Mapping[str, JsonValue]

    def __call__(self, typed: str) -> JsonValue:
        if keyword(typed) not in self.meanings:
            raise ValueError(f"it is one of {', '.join(self.meanings)}")
        return self.meanings[keyword(typed)]
