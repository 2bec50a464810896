"""The typed value of each cell of a table, read by the habits of its whole document."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import Any

from pydantic import JsonValue

from pagemill.pipeline.extraction.field_spec import ValueSpec
from pagemill.pipeline.text.amounts import amounts_in, as_negative, money
from pagemill.pipeline.text.options import boxes_in
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.quantities import numbers_in
from pagemill.pipeline.text.words import words_of

Readings = tuple[JsonValue, ...]
_SEPARATOR = "\n;\n"  # so that no value takes a currency or a unit from the next cell
_BARE_FIGURE = re.compile(r"[\d.,' ]+")
_NEGATIVE = re.compile(r"^(?P<currency>[^\d\s−-]{0,3}) ?[-−–] ?(?=\S*\s?\d)|(?<=\d)[-−]$|^\((?=[^()]*\d[^()]*\)$)")


def column_readings(document: Prose, column: ValueSpec, heading: str, cells: Sequence[str]) -> list[Readings]:
    """For each cell: none if it holds no value of the type, and several if it reads in several ways."""
    if column.type in ("text", "name"):
        return [(cell,) for cell in cells]
    texts = [_unsigned(cell) for cell in cells] if column.type == "money" else list(cells)
    if unit := _unit(document, column, heading):
        texts = [f"{text} {unit}" if _BARE_FIGURE.fullmatch(text) else text for text in texts]
    prose = Prose(_SEPARATOR.join([document.text, *texts, ""]), document.lexicon)
    starts = accumulate((len(text) + len(_SEPARATOR) for text in texts), initial=len(document.text) + len(_SEPARATOR))
    mentions = _by_first_word(column.mentions(prose))
    if column.type == "money":
        mentions = _bare_amounts(prose) | mentions
    readings = []
    for start, text, cell in zip(starts, texts, cells, strict=False):
        words = range(prose.index_at(start), prose.index_at(start + len(text) - 1) + 1)
        found = _readings_in(prose, words, mentions) or _fallback(document, column, cell)
        is_negative = column.type == "money" and _NEGATIVE.search(cell)
        readings.append(tuple(map(as_negative, found)) if is_negative else found)
    return readings


def _by_first_word(mentions: Sequence[Mention]) -> dict[int, Mention]:
    return {mention.first: mention for mention in mentions}


def _readings_in(prose: Prose, words: range, mentions: Mapping[int, Mention]) -> Readings:
    """A figure beside the value shows that the cell says more than that."""
    readings: list[JsonValue] = []
    index = words.start
    while index < words.stop:
        if index in mentions:
            readings += [reading for reading in mentions[index].readings if reading not in readings]
            index = mentions[index].stop
        elif prose.words[index][0].isdecimal() and prose.gap_before(index):
            return ()
        else:
            index += 1
    return tuple(readings)


def _fallback(document: Prose, column: ValueSpec, cell: str) -> Readings:
    """A town is a place too, and a tick alone is a yes."""
    if column.type == "place":
        return (cell,)
    if column.type != "yes_no":
        return ()
    if cell.lower() == "x":
        return (True,)
    boxes = boxes_in(Prose(cell, document.lexicon))
    return () if any(word.isalnum() and word != "x" for word in words_of(cell)) else tuple(b.is_ticked for b in boxes)


def _unit(document: Prose, column: ValueSpec, heading: str) -> str | None:
    """What a heading such as "Price (EUR)" says of the bare figures under it."""
    if column.type == "percent":
        return "%"
    units = {"money": document.lexicon.currencies, "duration": document.lexicon.units}.get(column.type)
    prose = Prose(heading, document.lexicon)
    hit = next(units.longest(prose.words), None) if units else None
    return prose.printed(hit.first, hit.stop) if hit else None


def _bare_amounts(prose: Prose) -> dict[int, Mention]:
    """A figure that names no currency is in the document's, if that has just one."""
    amounts: list[Any] = [reading for amount in amounts_in(prose) for reading in amount.readings]
    currencies = {amount["currency"] for amount in amounts}
    currency = currencies.pop() if len(currencies) == 1 else None
    return {
        number.first: number._replace(readings=tuple(money(Decimal(str(one)), currency) for one in number.readings))
        for number in numbers_in(prose)
        if prose.word(number.stop) != "%"
    }


def _unsigned(cell: str) -> str:
    return _NEGATIVE.sub(lambda sign: sign["currency"] or "", cell).rstrip(")")
