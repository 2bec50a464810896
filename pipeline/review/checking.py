"""What a review would make of a record. A decision publishes just what a check shows."""

from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from pagemill.pipeline.jobs.linking import cross_checked
from pagemill.pipeline.jobs.publishing import duplicate_issue
from pagemill.pipeline.jobs.states import Event, allows, record_state
from pagemill.pipeline.review import revising
from pagemill.pipeline.review.correcting import Problem
from pagemill.pipeline.review.desk import Desk
from pagemill.pipeline.review.editing import edited
from pagemill.pipeline.review.merging import Conflict, conflict_of
from pagemill.pipeline.review.publishing import WITHDRAWN, first_copy
from pagemill.pipeline.review.request import Edits, ReviewRequest
from pagemill.pipeline.review.revising import Obstacle, seen
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import ConflictError, UsageError
from pagemill.pipeline.types.record import Fields, Frozen, Issue, Record, Review


class Check(Frozen):
    """`record` is as accepting would leave it, and `overrules` are the issues that this would set aside.

    It `can_accept` when there is no error, obstacle or conflict. `flagged` are the fields to show now.
    """

    record: Record
    can_accept: bool
    errors: list[Problem]
    obstacles: list[Obstacle]
    overrules: list[Issue]
    conflict: Conflict | None
    flagged: list[str]
    duplicate_of: str | None


class Proposal(NamedTuple):
    """A request as it bears on the current revision, before the tenant's other records are asked."""

    document: Document
    request: ReviewRequest
    record: Record
    shown: Record
    fields: Fields
    problems: list[Problem]
    conflict: Conflict | None


class Outcome(NamedTuple):
    undecided: Record
    record: Record
    duplicate_of: str | None


def check(desk: Desk, document: Document, edits: Edits) -> Check:
    """A dry run of accepting with these edits. It changes nothing."""
    return check_record(desk, document, desk.catalog.record(document), edits)


def check_record(desk: Desk, document: Document, current: Record, edits: Edits) -> Check:
    request = ReviewRequest(**{name: getattr(edits, name) for name in Edits.model_fields}, merge=True)
    proposal = propose(desk, document, current, request)
    with desk.catalog.reading() as tx:
        undecided, record, duplicate_of = outcome_of(tx, desk, proposal)
    validator = desk.validator(record)
    blocking = [issue for issue in record.issues if issue.blocking]
    critical = validator.schema.critical(validator.policy)
    names = {*revising.flagged(current, critical), *(issue.field for issue in blocking)}
    return Check(
        record=record,
        can_accept=not (proposal.problems or blocking or proposal.conflict),
        errors=proposal.problems,
        obstacles=[Obstacle(**dict(issue), remedy=revising.remedy_for(issue, validator)) for issue in blocking],
        overrules=[issue for issue in undecided.issues if issue.blocking and issue not in blocking],
        conflict=proposal.conflict,
        flagged=[name for name in record.fields if name in names],
        duplicate_of=duplicate_of,
    )


def refusal(record: Record) -> UsageError | None:
    """Why a record takes no decision."""
    for issue in record.issues:
        if issue.code == WITHDRAWN:
            return ConflictError(WITHDRAWN, issue.message)
    if not allows(record_state(record.status), Event.REVIEW) or not record.coverage.pages:
        return UsageError("not_reviewable", f"A record that is {record.status} has nothing to review.")
    return None


def propose(desk: Desk, document: Document, record: Record, request: ReviewRequest) -> Proposal:
    is_stale = record.revision != request.expected_revision
    if error := refusal(record):
        raise ConflictError(error.code, error.message) if is_stale else error
    shown = record
    if 0 < request.expected_revision < record.revision:
        with desk.catalog.reading() as tx:
            earlier = tx.reviews.revision(document.key, request.expected_revision)
        shown = earlier.record if earlier else record
    source = partial(desk.source, document, record)
    yours = edited(record, shown, request, source, desk.validator(record).schema)
    conflict = conflict_of(record, shown, request, yours)
    return Proposal(document, request, record, shown, yours.fields, yours.problems, conflict)


def outcome_of(tx: Transaction, desk: Desk, proposal: Proposal) -> Outcome:
    request = proposal.request
    record = proposal.record
    validator = desk.validator(record)
    if request.decision == "reopen":
        record = revising.with_issues_raised_again(record, desk.catalog.revisions(proposal.document))
    duplicate = first_copy(tx, desk, proposal.document, record.model_copy(update={"fields": proposal.fields}))
    duplicate_issues = [duplicate_issue(duplicate)] if duplicate else []
    undecided = revising.revalidated(record, proposal.fields, validator, duplicate_issues)

    review = Review(by=desk.by, at=datetime.now(UTC), decision=request.decision, note=request.note)
    shown = seen([*proposal.shown.issues, *request.overruled])
    record = revising.decided(undecided, review, shown, validator)
    if request.decision == "accept":
        history = tx.history(desk.catalog.tenant, record.document_id)
        record, _ = cross_checked(history.placed(record), history)
        record = revising.overruling(record, shown, validator)
    return Outcome(undecided, record, duplicate.document_id if duplicate else None)
