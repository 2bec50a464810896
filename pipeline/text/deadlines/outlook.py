"""Roll a schedule forward to a day. Every deadline that pagemill shows, finds or exports is worked out here."""

from collections.abc import Iterator
from datetime import date
from itertools import product
from typing import Any, NamedTuple

from pagemill.pipeline.text.deadlines.counting import ANCHORS, DAY, End, Length, last_day_for_notice, length_of
from pagemill.pipeline.text.deadlines.schedule import Schedule, Stage
from pagemill.pipeline.text.deadlines.working_days import Calendar
from pagemill.pipeline.text.matching import comparable
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.types.terms import TERM_STATES, TermState


class Outlook(NamedTuple):
    """It is the same on every day from `since` to `until`.

    `running_end` is that of the term which runs on the day, and `term_end` that of the one which notice can still stop.
    `due` is the day to watch: the deadline, or else the end.
    """

    state: TermState
    running_end: date | None = None
    term_end: date | None = None
    notice_deadline: date | None = None
    due: date | None = None
    since: date = date.min
    until: date = date.max


def outlook_on(schedule: Schedule, day: date) -> Outlook:
    stage = schedule.stage_on(day)
    outlook = _under(stage, schedule.start, day)
    since = max(outlook.since, stage.since)
    until = min([outlook.until, *(later.since - DAY for later in schedule.stages_after(day))])
    due = min([outlook.due, *moves_ahead(schedule, day, outlook).values()]) if outlook.due else None
    return outlook._replace(since=since, until=until, due=due)


def moves_ahead(schedule: Schedule, day: date, outlook: Outlook) -> dict[date, date]:
    """The days on which amendments will take effect before the day to watch, each with the day that it moves it to."""
    moves = {}
    for stage in schedule.stages_after(day):
        if outlook.due and stage.since <= outlook.due:
            moves[stage.since] = _under(stage, schedule.start, stage.since).due
    return {since: due for since, due in moves.items() if due and due != outlook.due}


def facets_on(schedule: Schedule, day: date) -> dict[str, Any]:
    """Those of an agreement that amendments and renewals change."""
    stage = schedule.stage_on(day)
    outlook = outlook_on(schedule, day)
    dates = {
        "notice_deadline": outlook.notice_deadline,
        "expiration_date": outlook.running_end,
        "deadline": outlook.due,
        "terms_since": outlook.since,
        "terms_until": outlook.until,
    }
    return {
        **{name: value and value.isoformat() for name, value in dates.items()},
        "term_state": outlook.state,
        "parties": " ".join(map(name_key, stage.parties)) or None,
        "governing_law": stage.law and comparable("governing_law", stage.law),
        "amount": stage.amount,
        "currency": stage.currency,
        "schedule": schedule.model_dump_json(exclude_defaults=True),
    }


def running_ends(stage: Stage, day: date) -> list[End]:
    """The end of the term that runs on a day, by each reading. One that cannot be rolled forward stays."""
    if not (stage.may_renew and stage.renewals):
        return stage.ends
    readings = product(stage.ends, map(length_of, stage.renewals))
    return sorted({end.plus(renewal, _renewals_by(day, end, renewal)) for end, renewal in readings})


def _under(stage: Stage, start: date | None, day: date) -> Outlook:
    """The most pressing of its readings, for as long as none of them changes."""
    readings = list(_readings(stage, start, day))
    first = min(readings, key=lambda one: (one.due or date.max, TERM_STATES.index(one.state)))
    return first._replace(since=max(one.since for one in readings), until=min(one.until for one in readings))


def _readings(stage: Stage, start: date | None, day: date) -> Iterator[Outlook]:
    if stage.is_indefinite:
        yield from _indefinite(stage, start, day)
    elif stage.may_renew and stage.ends:
        renewals: list[Length | None] = list(map(length_of, stage.renewals))
        notices: list[str | None] = list(stage.notices)
        for end, renewal, notice in product(stage.ends, renewals or [None], notices or [None]):
            yield _renewing(stage, end, renewal, notice, day)
    elif stage.ends:
        yield from (_fixed(end.day, day) for end in stage.ends)
    elif stage.may_renew:
        yield Outlook("notice_unknown")
    else:
        yield Outlook("end_unknown" if stage.has_term else "open_ended")


def _fixed(end: date, day: date) -> Outlook:
    if day <= end:
        return Outlook("ends", end, end, due=end, until=end)
    return Outlook("ended", end, end, since=end + DAY)


def _indefinite(stage: Stage, start: date | None, day: date) -> Iterator[Outlook]:
    """As if it renewed from one anchor day to the next, though only a first term has an end of its own."""
    assert stage.anchor
    first_ends: list[date | None] = [end.day for end in stage.ends]
    for first_end, notice in product(first_ends or [None], stage.notices):
        earliest = first_end or start or day
        if first_end and stage.is_anniversary:
            earliest -= DAY
        outlook = _renewing(stage, End.at_anchor(earliest, stage.anchor), Length(ANCHORS[stage.anchor], 0), notice, day)
        outlook = outlook._replace(running_end=None)
        if first_end and day <= first_end:
            yield outlook._replace(running_end=first_end, until=min(outlook.until, first_end))
        elif first_end:
            yield outlook._replace(since=max(outlook.since, first_end + DAY))
        elif start:
            yield outlook
        else:  # it was counted from this day, and says nothing of earlier ones
            yield outlook._replace(since=day)


def _renewing(stage: Stage, first: End, renewal: Length | None, notice: str | None, day: date) -> Outlook:
    def end_after(renewals: int) -> date:
        return first.plus(renewal, renewals).day if renewal and renewals else first.day

    def deadline_after(renewals: int) -> date | None:
        if renewals == 0 and stage.reviewed_deadline:
            return stage.reviewed_deadline
        if notice is None or (renewals and not renewal):
            return None
        return last_day_for_notice(end_after(renewals), notice, stage.anchor, Calendar(stage.law))

    if renewal is None and day > first.day:
        return Outlook("notice_unknown", since=first.day + DAY)
    renewals = _renewals_by(day, first, renewal) if renewal else 0
    running_end = end_after(renewals)
    since = end_after(renewals - 1) + DAY if renewals else date.min
    while (deadline := deadline_after(renewals)) and deadline < day:
        since = max(since, deadline + DAY)
        renewals += 1
    if deadline is None:
        return Outlook("notice_unknown", running_end, running_end, due=running_end, since=since, until=running_end)
    until = min(deadline, running_end)
    return Outlook("notice_due", running_end, end_after(renewals), deadline, due=deadline, since=since, until=until)


def _renewals_by(day: date, first: End, renewal: Length) -> int:
    """How many have begun by the day."""
    count = max(0, (day - first.day).days // renewal.most_days - 1)
    while first.plus(renewal, count).day < day:
        count += 1
    return count
