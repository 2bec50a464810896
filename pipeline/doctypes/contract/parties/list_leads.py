"""The little words before a name in a list, such as "; and (2) the", and what they say about its place there."""

import re
from typing import NamedTuple

from pagemill.pipeline.doctypes.contract.parties.name_kinds import names_of
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.prose import Prose, starts_line

LONGEST_LEAD = 14  # words
# After one of these concepts, a name is part of a description.
ASIDES = frozenset("affiliate represented on_behalf office seat trade_name organised law signs_for outsider".split())
_CONJUNCTIONS = ("also", "other_side", "between")
_ENDS_OF_ITEMS = frozenset({";", "number", "other_side", "between"})
_MARKS = {",": ",", "&": ",", ";": ";"}
_FILLERS = frozenset("-:.*•\"'/")
_NUMBER = re.compile(r"\d\d?|[a-h]|[ivx]{1,4}")


class Lead(NamedTuple):
    first: int
    partings: set[str]  # what parts the name from what went before: conjunctions, marks, "number" and "line"
    follows_end: bool  # of an item, and not the middle of its description

    @property
    def is_strong(self) -> bool:
        return "also" in self.partings or not self.partings.isdisjoint(_ENDS_OF_ITEMS)


def lead_of(source: Source, name_start: int, reached: int) -> Lead:
    """`reached` is where the name of the item before stops."""
    prose = source.prose
    floor = max(reached, name_start - LONGEST_LEAD)
    cues = {
        index: hit.meaning
        for hit in prose.hits(floor, name_start)
        if hit.meaning in (*_CONJUNCTIONS, "firm", "person")
        for index in range(hit.first, hit.stop)
    }
    partings = set()
    first = name_start
    while first > floor:
        word = prose.words[first - 1]
        if length := number_before(prose, first) or _label_before(source, first, floor):
            partings.add("number")
            first = max(floor, first - length)
            continue
        if cues.get(first - 1) in _CONJUNCTIONS:
            partings.add(cues[first - 1])
        elif word in _MARKS:
            partings.add(_MARKS[word])
        elif first - 1 not in cues and not _is_filler(prose, word):
            break
        first -= 1
    if any(starts_line(prose, index) for index in range(first, name_start + 1)):
        partings.add("line")
    return Lead(first, partings, _follows_end(prose, first, partings, reached))


def _is_filler(prose: Prose, word: str) -> bool:
    return word in _FILLERS or word in prose.lexicon.articles or word in prose.lexicon.honorifics


def _follows_end(prose: Prose, first: int, partings: set[str], reached: int) -> bool:
    """An item ends with its name or its short name, or where a semicolon or a number says so."""
    if first == reached or partings & _ENDS_OF_ITEMS or prose.word(first - 1) == ")":
        return True
    follows_short_name = prose.word(first) == '"' or "called" in prose.concepts(max(reached, first - 7), first)
    return follows_short_name and bool(partings)


def number_before(prose: Prose, index: int) -> int:
    """The length of a "(2)", "b)" or "2." that ends there, or 0."""
    if not _NUMBER.fullmatch(prose.word(index - 2)):
        return 0
    if prose.word(index - 1) == ")" and prose.word(index - 3) == "(":
        return 3
    return 2 if prose.word(index - 1) in (")", ".") and starts_line(prose, index - 2) else 0


def _label_before(source: Source, index: int, floor: int) -> int:
    """The length of a "Party B:" that opens the line and ends before an organisation's name, or 0."""
    prose = source.prose
    names = names_of(source)
    if prose.word(index - 1) != ":" or index not in names.cuts:
        return 0
    for first in range(index - 2, max(floor, index - 4) - 1, -1):
        if starts_line(prose, first):
            is_organisation = names.kinds[names.whole(index)] in ("firm", "body")
            return index - first if is_organisation and ASIDES.isdisjoint(prose.concepts(first, index)) else 0
    return 0
