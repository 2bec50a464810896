"""An agreement with the documents that belong to it, and its terms and deadline on a day."""

from collections.abc import Sequence
from datetime import date
from typing import Literal, NamedTuple, get_args

from pydantic import JsonValue

from pagemill.pipeline.types.record import Field, Frozen, Issue, Record, RecordStatus, Relation

TermState = Literal["notice_due", "notice_unknown", "ends", "end_unknown", "open_ended", "ended"]
TERM_STATES: tuple[TermState, ...] = get_args(TermState)  # the most pressing first
UNKNOWN_STATES = ("notice_unknown", "end_unknown")


class LinkedRecord(NamedTuple):
    """`target_id` is the agreement, or the amendment that this one belongs to."""

    record: Record
    relation: Relation
    target_id: str


class Family(NamedTuple):
    """`members` were declared to belong to an agreement. Those that are `suggested` only say so themselves."""

    members: Sequence[LinkedRecord] = ()
    suggested: Sequence[Record] = ()

    @property
    def amendments(self) -> list[Record]:
        """One that a reviewer has rejected amends nothing."""
        declared = [member.record for member in self.members if member.relation == "amends"]
        return [record for record in declared if not is_dismissed(record)]


def is_dismissed(record: Record) -> bool:
    return record.status == "rejected" and record.review is not None


class Member(Frozen):
    """One that is only `suggested` by its text changes no term until it is declared."""

    document_id: str
    name: str
    relation: Relation
    target_id: str
    effective_date: date | None
    status: RecordStatus
    suggested: bool = False
    changes: list[str] = []  # the terms that it states


class Term(Field):
    """With its source, the day on which an amendment set it, and what held before, latest first."""

    document_id: str
    name: str
    since: date | None = None
    replaced: "list[Term]" = []


class Deadline(Frozen):
    """A line of `export deadlines`. docs/deadlines.md describes it for users."""

    name: str
    document_id: str
    auto_renews: bool | None
    term_end: date | None
    notice_deadline: date | None
    state: TermState
    due: date | None
    safe_date: date | None
    reason: str | None
    doubtful: bool
    doubts: list[str]
    status: RecordStatus
    title: str | None
    parties: list[str]
    renewal_term: str | None
    notice: str | None
    notice_anchor: str | None
    governing_law: str | None
    contract_value: JsonValue


class Timeline(Frozen):
    """`total` and `states` count the whole list, of which `items` may be a page.

    `left_out` would be on it, were they accepted. `held_outside` are not accepted, and outside its window as read.
    """

    as_of: date
    total: int
    states: dict[TermState, int]
    left_out: int
    held_outside: int
    items: list[Deadline]


class TermsInForce(Frozen):
    document_id: str
    name: str
    as_of: date
    in_force: bool | None  # None when the dates do not say
    deadline: Deadline
    terms: dict[str, Term]
    members: list[Member]
    issues: list[Issue]
