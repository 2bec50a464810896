"""An agreement's line in a list of deadlines: its dates, why any is missing, and what they rest on."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from pagemill.pipeline.text.deadlines.counting import DAY, anchor_day_by, last_day_for_notice
from pagemill.pipeline.text.deadlines.outlook import Outlook, moves_ahead, outlook_on
from pagemill.pipeline.text.deadlines.schedule import Schedule, Stage
from pagemill.pipeline.text.deadlines.working_days import Calendar
from pagemill.pipeline.text.durations import counts_working_days
from pagemill.pipeline.types.record import RecordStatus
from pagemill.pipeline.types.terms import Deadline

_REASONS = {
    "ends": "It ends by itself, so no notice is needed.",
    "ended": "It has ended.",
    "open_ended": "No end date or renewal was found.",
}


class Agreement(NamedTuple):
    """`undeclared` are the names of stored documents that seem to belong to it, but are not linked."""

    document_id: str
    name: str
    status: RecordStatus
    schedule: Schedule
    undeclared: Sequence[str] = ()


def undeclared_note(name: str) -> str:
    return f"{name} seems to belong to this agreement, but was not declared so, and is not applied."


def deadline_on(agreement: Agreement, day: date) -> Deadline:
    schedule = agreement.schedule
    stage = schedule.stage_on(day)
    outlook = outlook_on(schedule, day)
    doubts = [*schedule.doubts, *stage.doubts, *_counting_doubts(stage, outlook)]
    doubts += map(undeclared_note, agreement.undeclared)
    own = outlook._replace(due=outlook.notice_deadline or outlook.term_end) if outlook.due else outlook
    for since, due in moves_ahead(schedule, day, own).items():
        doubts.append(f"An amendment that takes effect on {since} moves it to {due}.")
    return Deadline(
        name=agreement.name,
        document_id=agreement.document_id,
        auto_renews=stage.auto_renews,
        term_end=outlook.term_end,
        notice_deadline=outlook.notice_deadline,
        state=outlook.state,
        due=outlook.due,
        safe_date=_safe_date(stage, outlook),
        reason=_reason(schedule, stage, outlook),
        doubtful=bool(doubts),
        doubts=doubts,
        status=agreement.status,
        title=schedule.title,
        parties=stage.parties,
        renewal_term=" or ".join(stage.renewals) or None,
        notice=" or ".join(stage.notices) or None,
        notice_anchor=stage.anchor,
        governing_law=stage.law,
        contract_value=stage.value,
    )


def _safe_date(stage: Stage, outlook: Outlook) -> date | None:
    """A working day that is in time however the term is counted, and in whichever state the notice is received."""
    if not (outlook.notice_deadline and outlook.term_end and outlook.due):
        return None
    end = outlook.term_end
    if stage.is_anniversary and not stage.anchor:
        end -= DAY
    strictest = Calendar(stage.law, anywhere=True)
    deadlines = [last_day_for_notice(end, notice, stage.anchor, strictest) for notice in stage.notices]
    return Calendar(stage.law).working_day_before(min([outlook.due, *deadlines]))


def _counting_doubts(stage: Stage, outlook: Outlook) -> Iterator[str]:
    if not (outlook.notice_deadline and outlook.term_end):
        return
    if stage.has_term and not stage.ends:
        yield "It may have a first term, before whose end notice has no effect."
    if any(map(counts_working_days, stage.notices)) and not Calendar(stage.law).is_known:
        yield "Its notice is in working days, but the holidays of its place are not known. Only weekends were left out."
    if stage.anchor and (before := anchor_day_by(outlook.term_end, stage.anchor)) < outlook.term_end - DAY:
        yield f"Notice is to a {stage.anchor.replace('_', ' ')}, but the term ends on none. It was counted to {before}."


def _reason(schedule: Schedule, stage: Stage, outlook: Outlook) -> str | None:
    if outlook.state == "notice_due":
        return None
    if outlook.state in _REASONS:
        return _REASONS[outlook.state]
    if schedule.is_unread:
        return "It could not be read."
    missing = []
    if not stage.ends:
        missing.append("the end of its term" if schedule.start else "the day on which its term began")
    if stage.may_renew and not stage.notices:
        missing.append("its period of notice")
    if stage.may_renew and not stage.renewals:
        missing.append("the length of a renewal")
    lead = "It may renew" if stage.may_renew else "It seems to have a fixed term"
    *others, last = missing
    unknown = f"{', '.join(others)} and {last} are" if others else f"{last} is"
    return f"{lead}, but {unknown} not known."
