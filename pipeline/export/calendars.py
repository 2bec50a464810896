"""Deadlines as an iCalendar file: an all-day event for each agreement that has one, with reminders."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from typing import BinaryIO

from icalendar import Alarm, Calendar, Event

from pagemill.pipeline.types.terms import UNKNOWN_STATES, Deadline, Timeline

REMINDER_DAYS = (30, 7, 1)  # before the safe date
_EPOCH = datetime(2025, 1, 1, tzinfo=UTC)
_HEADLINES = {
    "notice_due": "Last day for notice",
    "notice_unknown": "Deadline for notice unknown",
    "ends": "Contract ends",
    "end_unknown": "End of contract unknown",
}


def write_calendar(timeline: Timeline, file: BinaryIO) -> None:
    calendar = Calendar()
    calendar.add("prodid", "-//pagemill//deadlines//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", "Contract deadlines")
    now = datetime.now(UTC)
    for line in timeline.items:
        if line.state in _HEADLINES:
            calendar.add_component(_event(line, timeline.as_of, now))
    file.write(calendar.to_ical())


def _event(line: Deadline, as_of: date, now: datetime) -> Event:
    """One that is unknown stands on the first day, where it is seen at once."""
    day = as_of if line.state in UNKNOWN_STATES else line.notice_deadline or line.term_end
    assert day
    doubt = " (to be checked)" if line.doubtful and line.state not in UNKNOWN_STATES else ""
    summary = _plain(f"{_HEADLINES[line.state]}{doubt}: {line.name}")
    event = Event()
    event.add("uid", f"{line.document_id}@pagemill")
    event.add("dtstamp", now)
    event.add("sequence", (now - _EPOCH) // timedelta(minutes=1))  # calendars take a change only with a higher one
    event.add("dtstart", day)
    event.add("dtend", day + timedelta(1))
    event.add("transp", "TRANSPARENT")
    event.add("summary", summary)
    event.add("description", "\n".join(map(_plain, _details(line))))
    margin = day - (line.safe_date or day)
    for days in REMINDER_DAYS:
        alarm = Alarm()
        alarm.add("action", "DISPLAY")
        alarm.add("description", summary)
        alarm.add("trigger", -(margin + timedelta(days)))
        event.add_component(alarm)
    return event


def _details(line: Deadline) -> Iterator[str]:
    yield from filter(None, [line.title, line.reason])
    facts = {
        "Parties": "; ".join(line.parties),
        "Notice must be received by": line.notice_deadline,
        "To be safe, by": line.safe_date,
        "The term ends": line.term_end,
        "Notice": line.notice,
        "Renewal": line.renewal_term,
        "Governing law": line.governing_law,
        "Document": line.document_id,
    }
    yield from (f"{label}: {fact}" for label, fact in facts.items() if fact)
    yield from line.doubts


def _plain(text: str) -> str:
    """iCalendar has no escape for control characters."""
    return "".join(character if character.isprintable() else " " for character in text)
