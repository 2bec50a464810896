"""What the rankers choose among: the values in the text, and phrases that stand in for one."""

from collections.abc import Iterator
from operator import methodcaller
from typing import Literal

from pagemill.pipeline.extraction.source import Kind, Source, cached_per_source
from pagemill.pipeline.text.prose import Mention, Prose

RankerName = Kind | Literal["statements"]
KINDS: dict[str, Kind] = {
    "agreement_date": "dates",
    "effective_date": "dates",
    "expiration_date": "dates",
    "term": "durations",
    "renewal_term": "durations",
    "renewal_notice": "durations",
    "convenience_notice": "durations",
    "cure_period": "durations",
    "payment_terms": "durations",
    "governing_law": "places",
    "contract_value": "amounts",
    "liability_cap": "amounts",
}
# Which sentence, if any, gives the contract an end, and which makes it renew by itself.
STATEMENTS = ("fixed_term", "auto_renews")
RANKER_OF: dict[str, RankerName] = {**KINDS, **dict.fromkeys(STATEMENTS, "statements")}

OWN_DATE = "own date"  # the value of "the date hereof"
BLANK = "blank"  # the value of "[***] days"

_BLANK_MARKS = ("*", "_", "•", "●", "xxx")
_BEFORE_A_LENGTH = frozenset({"within", "at_least", "period", "term", "automatic", "lasts"})
# The word that a statement turns on is the first of these that it has.
_STATEMENT_CUES = ("by_itself", "renew", "lasts", "remain", "term", "period")
_SUBJECTS = frozenset({"this_agreement", "agreement", "term"})


@cached_per_source
def candidates_of(source: Source) -> dict[RankerName, list[Mention]]:
    """For each ranker but that of names, in the order of the text."""
    dates = source.mentions("dates")
    durations = _in_order([*source.mentions("durations"), *_blanks(source.prose)])
    return {
        "dates": _in_order([*dates, *_own_dates(source)]),
        "durations": durations,
        "amounts": source.mentions("amounts"),
        "places": source.mentions("places"),
        "statements": list(_statements(source, [*dates, *durations])),
    }


def _in_order(mentions: list[Mention]) -> list[Mention]:
    return sorted(mentions, key=lambda mention: mention.first)


def _own_dates(source: Source) -> Iterator[Mention]:
    """As in "The term commences on the date hereof"."""
    prose = source.prose
    for hit in [*source.hits_of("own_date"), *source.hits_of("signing_day")]:
        around = prose.concepts(hit.first - 9, hit.first) | prose.concepts(hit.stop, hit.stop + 7) & {"start_label"}
        if around & {"effective", "start_label"}:
            yield Mention(hit.first, hit.stop, (OWN_DATE,))


def _blanks(prose: Prose) -> Iterator[Mention]:
    """Lengths of time that were redacted or never filled in."""
    reached = 0
    for index in prose.where(methodcaller("startswith", _BLANK_MARKS)):
        if index < reached:
            continue
        first = index - 1 if prose.word(index - 1) == "[" else index
        reached = index + 1
        while prose.word(reached).startswith(_BLANK_MARKS) or prose.word(reached) == "]":
            reached += 1
        unit = next(prose.lexicon.units.find(prose.words, reached, reached + 3), None)
        if unit:
            yield Mention(first, unit.stop, (BLANK,))
        elif _stands_for_a_length(prose, first, reached):
            yield Mention(first, reached, (BLANK,))


def _stands_for_a_length(prose: Prose, first: int, stop: int) -> bool:
    """The unit may be redacted too."""
    leads = {hit.meaning for hit in prose.hits(first - 4, first) if first - hit.stop < 2}
    return bool(leads & _BEFORE_A_LENGTH) or "notice" in prose.concepts(stop, stop + 4)


def _statements(source: Source, times: list[Mention]) -> Iterator[Mention]:
    """The sentences that may say how long the contract lasts."""
    prose = source.prose
    timed = {prose.sentence_at(time.first) for time in times}
    cued = {prose.sentence_at(hit.first) for cue in _STATEMENT_CUES for hit in source.hits_of(cue)}
    for sentence in sorted(cued, key=lambda words: words.start):
        hits = prose.hits(sentence.start, sentence.stop)
        concepts = {hit.meaning for hit in hits}
        is_about_it = bool(concepts & _SUBJECTS)
        if sentence in timed:
            is_candidate = is_about_it or bool(concepts & {"lasts", "renew", "by_itself"})
        else:
            is_candidate = is_about_it and bool(concepts & {"lasts", "renew"})
        if is_candidate:
            cue = next(hit for concept in _STATEMENT_CUES for hit in hits if hit.meaning == concept)
            yield Mention(cue.first, cue.stop, (True,))
