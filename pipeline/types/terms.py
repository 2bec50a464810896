"""An agreement with the documents that belong to it, and its terms on a day."""

from collections.abc import Callable, Iterable
from datetime import date
from typing import NamedTuple

from pagemill.pipeline.types.record import Field, Frozen, Issue, Record, Relation


class LinkedRecord(NamedTuple):
    record: Record
    relation: Relation


class Family(NamedTuple):
    """`members` were declared to belong to an agreement. `mentioning` finds any record whose JSON holds a text."""

    members: list[LinkedRecord]
    mentioning: Callable[[str], Iterable[Record]]

    @property
    def amendments(self) -> list[Record]:
        return [member.record for member in self.members if member.relation == "amends"]


class Member(Frozen):
    """One that is only `suggested` by its text changes no term until it is declared."""

    document_id: str
    name: str
    relation: Relation
    effective_date: str | None
    status: str
    suggested: bool = False


class Term(Field):
    document_id: str
    name: str


class TermsInForce(Frozen):
    document_id: str
    as_of: date
    in_force: bool | None  # None when the dates do not say, or it may have renewed
    terms: dict[str, Term]
    members: list[Member]
    issues: list[Issue]
