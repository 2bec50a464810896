"""The record that a review makes. Corrections are validated like anything else that was read."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

from pagemill.pipeline.errors import UsageError
from pagemill.pipeline.extraction.contract.derived import renewal_as_long_as, shifted_field, start_name
from pagemill.pipeline.extraction.gate import LOW_CONFIDENCE
from pagemill.pipeline.extraction.invoice.candidates import KINDS
from pagemill.pipeline.extraction.invoice.reader import InvoiceReader
from pagemill.pipeline.extraction.invoice.sheet import Sheet
from pagemill.pipeline.extraction.lessons import Lesson
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.extraction.validation import Validator
from pagemill.pipeline.record import Field, Issue, Record, Review
from pagemill.pipeline.review.correcting import Corrector
from pagemill.pipeline.review.request import ReviewRequest

Fields = dict[str, Field]
# Accepting a record answers these only for a field that the reviewer has dealt with.
_ABOUT_A_FIELD = ("field_ambiguous", "field_processing_failed", "required_field_missing")
_ASKED = {
    "reject": "rejected_by_reviewer",
    "request_attachment": "attachment_requested",
    "keep_in_review": "kept_in_review",
}


def corrected_fields(
    record: Record, request: ReviewRequest, source: Callable[[], Source], validator: Validator
) -> Fields:
    if unknown := {*request.corrections, *request.confirmed} - record.fields.keys():
        raise UsageError("bad_correction", f"The record has no field {min(unknown)!r}.")
    fields = dict(record.fields)
    for name in request.confirmed:
        if fields[name].status == "processing_failed" and name not in request.corrections:
            raise UsageError("bad_correction", f"{name} was not read, so there is nothing to confirm.")
        fields[name] = fields[name].model_copy(update={"reviewed": True, "confidence": 1.0, "derived_from": []})
    for name, correction in request.corrections.items():
        kind = validator.schema.fields[name].type
        fields[name] = Corrector(source(), record).field(name, kind, correction, request.pointers(name))
    if validator.schema.base == "invoice" and "currency" in request.corrections:
        fields = {
            name: field.model_copy(update={"value": _in(fields["currency"].value, field.value)})
            for name, field in fields.items()
        }
    if validator.schema.base == "contract" and request.corrections:
        if fields["renewal_term"].derived_from and "term" in request.corrections:
            fields["renewal_term"] = renewal_as_long_as(fields["term"], fields["renewal_term"].evidence[:1])
        if fields["expiration_date"].derived_from:
            fields["expiration_date"] = shifted_field(fields, start_name(fields), "term")
        if fields["notice_deadline"].derived_from or {"expiration_date", "renewal_notice"} & request.corrections.keys():
            deadline = shifted_field(fields, "expiration_date", "renewal_notice", -1)
            fields["notice_deadline"] = fields["notice_deadline"] if fields["notice_deadline"].reviewed else deadline
    return fields


def _in(currency: Any, value: Any) -> Any:
    if isinstance(value, list):
        return [_in(currency, item) for item in value]
    if isinstance(value, dict):
        return {key: currency if key == "currency" else _in(currency, inner) for key, inner in value.items()}
    return value


def revised(
    record: Record, fields: Fields, request: ReviewRequest, by: str, validator: Validator, history: list[Issue]
) -> Record:
    """`history` is what the tenant's other invoices say against the corrected one.

    Accepting overrules the issues that the reviewer was shown, but not one that their corrections have raised.
    """
    before, after = (validator.findings(own, record.rules, record.issues) for own in (record.fields, fields))
    redone = {issue.code for issue in before.issues} | {*_ASKED.values(), LOW_CONFIDENCE, "duplicate", "layout_changed"}
    issues = [issue for issue in record.issues if issue.code not in redone] + after.issues + history
    seen = {(issue.code, issue.message): issue.blocking for issue in record.issues}

    def stands(issue: Issue) -> bool:
        is_seen, is_accepted = (issue.code, issue.message) in seen, request.decision == "accept"
        if issue.code in _ABOUT_A_FIELD:
            return not (is_accepted and fields[issue.field or ""].reviewed)
        if issue.code in ("page_failed", "extraction_failed") or not issue.blocking:
            return issue.blocking
        return seen.get((issue.code, issue.message), True) and not (
            is_accepted and (is_seen or issue.code == LOW_CONFIDENCE)
        )

    issues = [issue.model_copy(update={"blocking": stands(issue)}) for issue in issues]
    if code := _ASKED.get(request.decision):
        issues.append(Issue(code=code, message=request.note or f"{code.replace('_', ' ').capitalize()}."))
    status = (
        "rejected"
        if request.decision == "reject"
        else "needs_review"
        if any(one.blocking for one in issues)
        else "accepted"
    )
    review = Review(by=by, at=datetime.now(UTC), decision=request.decision, note=request.note)
    changed = {
        "fields": fields,
        "rules": after.rules,
        "issues": issues,
        "status": status,
        "review": review,
        "audit": False,
    }
    return Record.model_validate(dict(record) | changed | {"error_estimate": after.error_estimate if fields else None})


def flagged(record: Record, critical: list[str]) -> list[str]:
    """The fields that a reviewer is shown: those that an issue names, and in an audit every critical one."""
    named = {issue.field for issue in record.issues if issue.blocking}
    if record.audit:
        named.update(critical)
    return [name for name in record.fields if name in named]


def lessons_from(record: Record, fields: Fields, source: Callable[[], Source]) -> Iterator[Lesson]:
    changed = {
        name: field
        for name, field in fields.items()
        if field.reviewed and field.text and field.value != record.value(name)
    }
    sheet = source() if changed else None
    reader = InvoiceReader(sheet) if isinstance(sheet, Sheet) else None
    for name, field in changed.items():
        lesson = Lesson(name, field.text or "")
        if reader and name in KINDS:
            (start, end), page = field.evidence[0].offsets, field.evidence[0].page
            for _, mention in sorted(
                zip(reader.found.odds(name), reader.found.mentions[KINDS[name]], strict=True), key=lambda pair: -pair[0]
            ):
                own = reader.sheet.evidence(range(mention.first, mention.stop))[0]
                if own.page == page and own.offsets[0] < end and start < own.offsets[1]:
                    lesson = lesson._replace(vendor=reader.vendor, spot=reader.found.spot(mention))
                    break
        yield lesson
