"""Decide whether a record may go out without a person's eyes."""

import hashlib
from collections.abc import Iterator, Sequence
from math import prod

from pagemill.pipeline.document import ReadDocument
from pagemill.pipeline.extraction.schemas import Schema
from pagemill.pipeline.record import Field, Issue, RecordStatus, Verdict
from pagemill.pipeline.settings import Policy

EXTRACTION_FAILED = "extraction_failed"


def coverage_issues(read: ReadDocument, prefix: str = "") -> Iterator[Issue]:
    for page in read.pages:
        if page.status == "failed":
            yield Issue(code="page_failed", message=f"{prefix}Page {page.number} could not be read: {page.detail}")
        elif page.quality == "poor":
            yield Issue(code="page_poor", message=f"{prefix}Page {page.number} was read poorly: {page.detail}")
    if not read.pages:
        yield Issue(code="attachment_unreadable", message=f"{prefix}The file could not be opened.")


def error_estimate(fields: dict[str, Field], critical: Sequence[str]) -> float:
    """The chance that any critical field is wrong. A derived value adds no doubt beyond that of its parts."""
    own = [fields[name] for name in critical if not set(fields[name].derived_from) & set(critical)]
    sure = [0 if field.status in ("ambiguous", "processing_failed") else field.confidence for field in own]
    return round(1 - prod(chance for chance in sure if chance is not None), 3)


def policy_issues(
    fields: dict[str, Field], rules: dict[str, Verdict], schema: Schema, policy: Policy
) -> Iterator[Issue]:
    critical, unsettled = schema.critical(policy), False
    for name in critical:
        field = fields[name]
        if field.status in ("ambiguous", "processing_failed"):
            unsettled = True
            yield Issue(code=f"field_{field.status}", field=name, message=f"{name}: {field.reason}")
        elif field.status == "not_found" and name in schema.required(policy):
            yield Issue(code="required_field_missing", field=name, message=f"{name} is required, and was not found.")
    for name, verdict in rules.items():
        if verdict.answer != "true" and schema.rules[name].review:
            message = f"The rule {name} is {verdict.answer}: {verdict.reason}"
            yield Issue(code=f"rule_{verdict.answer}", field=schema.rules[name].field, message=message)
    if not unsettled and (error := error_estimate(fields, critical)) > (limit := schema.max_error(policy)):
        weakest = min(critical, key=lambda name: 1 if fields[name].derived_from else fields[name].confidence or 1)
        message = f"A critical field is wrong with a chance of {error:.0%}, over the limit of {limit:.0%}."
        message += f" The least sure is {weakest}."
        yield Issue(code="low_confidence", field=weakest, message=message)


def status_of(read: ReadDocument, issues: Sequence[Issue]) -> RecordStatus:
    if all(page.status == "failed" for page in read.pages) or any(issue.code == EXTRACTION_FAILED for issue in issues):
        return "failed"
    return "needs_review" if any(issue.blocking for issue in issues) else "accepted"


def is_audited(document_id: str, policy: Policy) -> bool:
    """The same documents on every run, and a larger share keeps all of a smaller one's."""
    return int.from_bytes(hashlib.sha256(f"audit {document_id}".encode()).digest()[:8]) < policy.audit_share * 2**64
