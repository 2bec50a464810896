"""An agreement's terms from each amendment to the next. Renewals run on between them, and extensions add to those."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from itertools import product
from typing import NamedTuple

from pagemill.pipeline.doctypes.contract.amendments import (
    as_term,
    effective_days,
    number_of,
    start_of,
    stated_on,
    states,
)
from pagemill.pipeline.doctypes.contract.derived import start_name
from pagemill.pipeline.doctypes.contract.stages import countable_readings, stage_of
from pagemill.pipeline.extraction.source import ambiguous
from pagemill.pipeline.text.deadlines.counting import DAY, End, day_in, length_of
from pagemill.pipeline.text.deadlines.outlook import running_ends
from pagemill.pipeline.text.deadlines.schedule import Stage
from pagemill.pipeline.text.durations import counts_working_days
from pagemill.pipeline.text.wording import spaced
from pagemill.pipeline.types.record import Candidate, Field, Record
from pagemill.pipeline.types.terms import Term

END = "expiration_date"


class Phase(NamedTuple):
    """`terms` have their sources and evidence. `stage` is the little of them that deadlines need."""

    terms: dict[str, Term]
    stage: Stage


class Ending(NamedTuple):
    term: Term
    ends: list[End]
    is_anniversary: bool = False


def phases_of(base: Record, amendments: Sequence[Record]) -> list[Phase]:
    phases: list[Phase] = []
    for day in effective_days(amendments):
        terms = stated_on(base, amendments, day)
        if not phases or terms[END].since == day:
            ending = _stated_ending(base, terms)
        elif terms["term"].since == day:
            ending = _ending_of_new_term(base, terms["term"], day)
        else:
            ending = _running_ending(phases[-1], day)
        for record in _extending(amendments, day):
            ending = _extended(ending, record, day)
        terms[END] = ending.term
        if (ending.term.since or date.min) > (terms["term"].since or date.min):
            reason = "An amendment has set another end date."
            terms["term"] = as_term(base, Field(status="not_found", reason=reason), ending.term.since)
        in_effect = [record for record in amendments if (start_of(record) or date.max) <= day]
        stage = stage_of(base, in_effect, terms, ending.ends)
        phases.append(Phase(terms, stage.model_copy(update={"since": day, "is_anniversary": ending.is_anniversary})))
    return phases


def worked_out(source: Term, days: Collection[date], parts: Mapping[str, Field], reason: str | None = None) -> Term:
    """A date that follows from others and cites them all. It is found only if they are settled."""
    evidence = [piece for part in parts.values() for piece in part.evidence]
    evidence += [piece for part in parts.values() for candidate in part.candidates for piece in candidate.evidence]
    unsettled = [name for name, part in parts.items() if not _is_settled(part)]
    if unsettled or len(set(days)) != 1:
        candidates = [Candidate(value=day.isoformat()) for day in sorted(set(days))]
        names = " and ".join(map(spaced, unsettled or parts))
        field = ambiguous(candidates, f"It follows from {names}, which is not settled.")
    else:
        field = Field(status="found", value=min(days).isoformat(), evidence=evidence, reason=reason)
    return source.model_copy(update=dict(field, evidence=evidence, derived_from=list(parts)))


def _is_settled(field: Field) -> bool:
    """Working days are `ambiguous` in a record, which has no calendar."""
    return field.status == "found" or (len(field.readings) == 1 and counts_working_days(field.readings[0]))


def _anniversaries(base: Record, term: Field) -> list[End]:
    starts = filter(None, map(day_in, base.fields[start_name(base.fields)].readings))
    return sorted({End.anniversary(start, length) for start, length in product(starts, countable_readings(term))})


def _stated_ending(base: Record, terms: Mapping[str, Term]) -> Ending:
    stated = terms[END]
    anniversaries = _anniversaries(base, terms["term"])
    follows_from_unsettled = stated.status == "ambiguous" and not (stated.candidates or stated.evidence)
    if follows_from_unsettled:
        return Ending(stated, anniversaries, is_anniversary=True)
    days = sorted(set(filter(None, map(day_in, stated.readings))))
    if days == [end.day for end in anniversaries]:
        return Ending(stated, anniversaries, is_anniversary=True)
    return Ending(stated, list(map(End.printed, days)))


def _ending_of_new_term(base: Record, term: Term, day: date) -> Ending:
    """It counts from the agreement's start, unless it would then be over before the amendment took effect."""
    start = start_name(base.fields)
    ends = _anniversaries(base, term)
    parts = {start: base.fields[start], "term": term}
    if ends and max(ends).day <= day:
        ends = [End.anniversary(day, length) for length in countable_readings(term)]
        del parts[start]
    return Ending(worked_out(term, [end.day for end in ends], parts), ends, is_anniversary=True)


def _running_ending(phase: Phase, day: date) -> Ending:
    """Of the term that ran on the eve of an amendment, which so decides what follows a term that ended then."""
    ends = running_ends(phase.stage, day - DAY)
    return Ending(renewed_to(phase, [end.day for end in ends]), ends, phase.stage.is_anniversary)


def renewed_to(phase: Phase, days: Collection[date]) -> Term:
    end = phase.terms[END]
    if set(days) <= {first.day for first in phase.stage.ends}:
        return end
    return worked_out(end, days, {END: end, "renewal_term": phase.terms["renewal_term"]}, "It has renewed.")


def _extending(amendments: Sequence[Record], day: date) -> list[Record]:
    """On a day when an amendment sets the end outright, only one with a higher number adds to it."""
    of_the_day = sorted((record for record in amendments if start_of(record) == day), key=number_of)
    setting = [number_of(record) for record in of_the_day if states(record, END) or states(record, "term")]
    return [record for record in of_the_day if states(record, "extension") and number_of(record) > max([-1, *setting])]


def _extended(ending: Ending, record: Record, day: date) -> Ending:
    extension = record.fields["extension"]
    ends = sorted({end.plus(length_of(length)) for end, length in product(ending.ends, countable_readings(extension))})
    parts = {END: ending.term, "extension": extension}
    term = worked_out(as_term(record, extension, day), [end.day for end in ends], parts)
    return ending._replace(term=term, ends=ends)
