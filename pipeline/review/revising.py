"""The record that a review makes. Corrections are validated like anything else that was read."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from pagemill.pipeline.extraction.gate import EXTRACTION_FAILED, LOW_CONFIDENCE
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.extraction.validation import Validator
from pagemill.pipeline.review.describing import can_be_waived, parser_of
from pagemill.pipeline.review.editing import is_waived
from pagemill.pipeline.text.typed import OneOf
from pagemill.pipeline.types.history import DUPLICATE
from pagemill.pipeline.types.record import Fields, Issue, Record, RecordStatus, Review

Remedy = Literal["correct", "waive", "settle", "overrule", "none"]
INVALID = "invalid_value"
EXTRACTED_AGAIN = "extracted_again"
REOPENED = "reopened"
_WITHOUT_A_VALUE = ("field_ambiguous", "field_processing_failed", "required_field_missing")
_DECISION_CODES = {
    "reject": "rejected_by_reviewer",
    "request_attachment": "attachment_requested",
    "keep_in_review": "kept_in_review",
    "reopen": REOPENED,
}


class Obstacle(Issue):
    """An issue that accepting would not clear, and what the reviewer can do about it."""

    remedy: Remedy


class Seen(NamedTuple):
    """An issue, as a reviewer would know it again."""

    code: str
    message: str


def seen(issues: Iterable[Issue]) -> set[Seen]:
    return {Seen(issue.code, issue.message) for issue in issues}


def revalidated(record: Record, fields: Fields, validator: Validator, duplicates: list[Issue]) -> Record:
    """With these fields and their issues, before any decision. What a reviewer has overruled stays so."""
    before = validator.findings(record.fields, record.rules, record.issues)
    after = validator.findings(fields, record.rules, record.issues)
    redone = {LOW_CONFIDENCE, DUPLICATE, INVALID, EXTRACTED_AGAIN, *_DECISION_CODES.values()}
    redone.update(issue.code for issue in before.issues)
    issues = [issue for issue in record.issues if issue.code not in redone]
    issues += [*after.issues, *_invalid_values(fields, validator.schema), *duplicates]
    revised = record.model_copy(
        update={
            "fields": fields,
            "rules": after.rules,
            "issues": issues,
            "error_estimate": after.error_estimate if fields else None,
        }
    )
    return overruling(revised, seen(issue for issue in record.issues if not issue.blocking), validator)


def overruling(record: Record, shown: Collection[Seen], validator: Validator) -> Record:
    """The issues that a reviewer was shown stay on the record, no longer blocking, if that is all they need."""

    def is_overruled(issue: Issue) -> bool:
        return Seen(issue.code, issue.message) in shown and remedy_for(issue, validator) == "overrule"

    return _with_issues(record, [_cleared(issue) if is_overruled(issue) else issue for issue in record.issues])


def decided(record: Record, review: Review, shown: Collection[Seen], validator: Validator) -> Record:
    """Accepting overrules the issues that the reviewer was shown, but not one that their corrections have raised."""
    record = record.model_copy(update={"review": review, "audit": False})
    if code := _DECISION_CODES.get(review.decision):
        said = Issue(code=code, message=review.note or f"{code.replace('_', ' ').capitalize()}.")
        return _with_issues(record, [*record.issues, said])
    issues = [_cleared(issue) if _is_answered(issue, record, validator) else issue for issue in record.issues]
    return overruling(_with_issues(record, issues), shown, validator)


def with_issues_raised_again(record: Record, revisions: Sequence[Record]) -> Record:
    """For reopening: what was overruled is to be looked at again."""
    once_blocking = seen(issue for revision in revisions for issue in revision.issues if issue.blocking)
    for_information = [issue for issue in record.issues if Seen(issue.code, issue.message) not in once_blocking]
    issues = [
        issue if issue in for_information else issue.model_copy(update={"blocking": True}) for issue in record.issues
    ]
    return record.model_copy(update={"issues": issues})


def remedy_for(issue: Issue, validator: Validator) -> Remedy:
    if issue.code in ("page_failed", EXTRACTION_FAILED):
        return "none"
    if issue.code == INVALID:
        return "correct"
    if issue.code not in _WITHOUT_A_VALUE or issue.field is None:
        return "overrule"
    if issue.field not in validator.schema.required(validator.policy):
        return "settle"
    return "waive" if can_be_waived(validator.schema, issue.field) else "correct"


def flagged(record: Record, critical: list[str]) -> list[str]:
    """The fields that a reviewer is shown: those that an issue names, and every critical one where none need be."""
    named = {issue.field for issue in record.issues if issue.blocking}
    if record.audit or any(issue.code in (REOPENED, EXTRACTED_AGAIN) for issue in record.issues):
        named.update(critical)
    return [name for name in record.fields if name in named]


def _is_answered(issue: Issue, record: Record, validator: Validator) -> bool:
    match remedy_for(issue, validator):
        case "settle":
            return record.fields[issue.field or ""].reviewed
        case "waive":
            return is_waived(record.fields[issue.field or ""])
    return issue.code == LOW_CONFIDENCE


def _invalid_values(fields: Fields, schema: Schema) -> Iterator[Issue]:
    """What a reviewer could not type cannot be accepted either, wherever it came from."""
    for name, field in fields.items():
        parser = parser_of(schema, name, name)
        if parser is None or isinstance(parser, OneOf) or not isinstance(field.value, str):
            continue
        try:
            parser(field.value)
        except ValueError as error:
            yield Issue(code=INVALID, field=name, message=f"{name}: {error}.")


def _cleared(issue: Issue) -> Issue:
    return issue.model_copy(update={"blocking": False})


def _with_issues(record: Record, issues: list[Issue]) -> Record:
    status: RecordStatus = "needs_review" if any(issue.blocking for issue in issues) else "accepted"
    if any(issue.code == _DECISION_CODES["reject"] for issue in issues):
        status = "rejected"
    return record.model_copy(update={"issues": issues, "status": status})
