"""What each party must do, or must not."""

from collections.abc import Iterator, Sequence

from pydantic import JsonValue

from pagemill.pipeline.doctypes.contract.duties import conditions
from pagemill.pipeline.doctypes.contract.duties.lists import end_of_list
from pagemill.pipeline.doctypes.contract.duties.statements import Force, Sentence, Statement
from pagemill.pipeline.doctypes.contract.duties.subjects import Subjects
from pagemill.pipeline.doctypes.contract.duties.times import Times
from pagemill.pipeline.doctypes.contract.duties.wording import wording_of
from pagemill.pipeline.extraction.source import Source, listed
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.types.record import Field

FEWEST_WORDS = 5  # a shorter clause shares its object with the next: "shall keep secret, and shall not use, the Data"
_BINDING = (Force.DUTY, Force.PROHIBITION)


def obligations_of(source: Source, subjects: Subjects, times: Times, sentences: Sequence[Sentence]) -> Field:
    prose = source.prose
    items = []
    for sentence in sentences:
        places = list(_binding(sentence.statements))
        if not places:
            continue
        end = end_of_list(prose, sentence.words)
        evidence = source.evidence(range(sentence.words.start, end))
        for place in places:
            if obligation := _obligation(prose, subjects, times, sentence, place, end):
                items.append((obligation, evidence))
    return listed(items)


def _binding(statements: Sequence[Statement]) -> Iterator[int]:
    """The places of those that bind a party. "... and shall pay" goes on with the duty before it."""
    for place, statement in enumerate(statements):
        if statement.subject and statement.force in _BINDING and not _goes_on(statements, place):
            yield place


def _goes_on(statements: Sequence[Statement], place: int) -> bool:
    return statements[place].shares_subject and statements[place].force is statements[place - 1].force


def _obligation(
    prose: Prose, subjects: Subjects, times: Times, sentence: Sentence, place: int, end: int
) -> dict[str, JsonValue] | None:
    statement = sentence.statements[place]
    stop = _end_of_clause(prose, sentence.statements, place, end)
    if statement.subject is None or not any(map(str.isalpha, prose.words[statement.act : stop])):
        return None  # a lead-in whose list was not found
    following = sentence.statements[place + 1 :]
    own_stop = min(stop, following[0].opening if following else sentence.words.stop)
    act = conditions.main_part(prose, range(statement.act, own_stop))
    leading = conditions.leading_condition(prose, sentence.words, statement, sentence.statements[:place])
    condition = leading or conditions.inner_condition(prose, statement)
    if not condition and act.stop < own_stop:
        condition = conditions.trailing_condition(prose, act, stop)
    by_when = None
    if statement.force is Force.DUTY:
        by_when = times.deadline(range(statement.opening, act.stop)) or _fronted_deadline(prose, times, sentence, place)
    return {
        "who": subjects.printed(statement.subject),
        "what": prose.printed(statement.first, stop),
        "prohibited": statement.force is Force.PROHIBITION,
        "by_when": by_when,
        "condition": prose.printed(condition.start, condition.stop) if condition else None,
    }


def _end_of_clause(prose: Prose, statements: Sequence[Statement], place: int, end: int) -> int:
    """Before the next duty, if a joiner or a semicolon parts the two. A proviso stays, since it limits the duty."""
    joiners = wording_of(prose).joiners
    for later in range(place + 1, len(statements)):
        other = statements[later]
        if other.subject is None or other.force not in _BINDING or _goes_on(statements, later):
            continue
        stop = start = min(other.opening, other.first)
        while prose.words[stop - 1] in joiners or prose.words[stop - 1] in ",;":
            stop -= 1
        is_parted = prose.words[stop:start] not in ([], [","])
        if is_parted and stop - statements[place].verb.first >= FEWEST_WORDS:
            return stop
    return end


def _fronted_deadline(prose: Prose, times: Times, sentence: Sentence, place: int) -> JsonValue:
    """As in "Within ten days of delivery, Buyer shall"."""
    if place > 0:
        return None
    lead = range(sentence.words.start, sentence.statements[0].opening)
    return times.deadline(conditions.main_part(prose, lead)) if times.deadline(lead) else None
