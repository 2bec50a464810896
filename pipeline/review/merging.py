"""Whether a review of an earlier revision can stand beside what has happened to the record since."""

from collections.abc import Iterator

from pagemill.pipeline.review.editing import Edited
from pagemill.pipeline.review.request import ReviewRequest
from pagemill.pipeline.types.errors import ConflictError
from pagemill.pipeline.types.record import Field, Frozen, Record

STALE = "stale_revision"
CHANGED = "The record has changed since it was loaded. Load it again."


class FieldConflict(Frozen):
    field: str
    yours: Field
    theirs: Field


class Conflict(Frozen):
    """`record` is the current one. Send the review again with its `revision`, and yours stands."""

    code: str = STALE
    message: str
    record: Record
    conflicts: list[FieldConflict] = []


class ReviewConflictError(ConflictError):
    def __init__(self, conflict: Conflict) -> None:
        super().__init__(conflict.code, conflict.message)
        self.conflict = conflict


def conflict_of(record: Record, shown: Record, request: ReviewRequest, yours: Edited) -> Conflict | None:
    """`yours` is what the request would make of the current `record`. A value with a problem agrees with none."""
    if record.revision == request.expected_revision:
        return None
    review = record.review if record.review != shown.review else None
    conflicts = list(_field_conflicts(record, shown, request, yours))
    has_new_values = list(map(_says, record.fields.values())) != list(map(_says, shown.fields.values()))
    outcome = {"accepted": "accept", "rejected": "reject"}.get(record.status)
    if conflicts:
        names = ", ".join(conflict.field for conflict in conflicts)
        message = f"{review.by if review else 'A later revision'} has settled {names} otherwise."
    elif review and outcome not in (None, request.decision):
        message = f"{review.by} has {record.status} it meanwhile."
    elif not request.merge or shown.revision != request.expected_revision or (has_new_values and not review):
        message = CHANGED
    else:
        return None
    return Conflict(message=message, record=record, conflicts=conflicts)


def _field_conflicts(record: Record, shown: Record, request: ReviewRequest, yours: Edited) -> Iterator[FieldConflict]:
    unread = {problem.field for problem in yours.problems}
    for name in request.names:
        if name not in record.fields or name not in shown.fields:
            continue
        before = shown.fields[name]
        theirs = record.fields[name]
        is_only_confirmed = name not in request.corrections and name not in request.waived
        own = before if is_only_confirmed else yours.fields[name]
        is_touched = _says(theirs) != _says(before) or (theirs.reviewed and not before.reviewed)
        if is_touched and (name in unread or _says(own) != _says(theirs)):
            yield FieldConflict(field=name, yours=own, theirs=theirs)


def _says(field: Field) -> tuple[object, ...]:
    return field.status, field.value
