"""Which amendment's value holds on a day.

Precedence follows effective dates, then wording. When a document was ingested plays no part.
"""

from collections.abc import Sequence
from datetime import date
from typing import Any

from pagemill.pipeline.doctypes.contract.derived import start_name
from pagemill.pipeline.extraction.source import ambiguous, as_candidate
from pagemill.pipeline.text.deadlines.counting import day_in
from pagemill.pipeline.types.record import Field, Issue, Record
from pagemill.pipeline.types.terms import Term

AMENDABLE = (
    "term",
    "expiration_date",
    "auto_renews",
    "renewal_term",
    "renewal_notice",
    "notice_anchor",
    "convenience_notice",
    "cure_period",
    "governing_law",
    "contract_value",
    "payment_terms",
    "liability_cap",
)
UNCLEAR = "unclear_precedence"
_NO_PRECEDENCE = ", and neither dates nor wording say which holds."


def has_terms(record: Record) -> bool:
    """False if it was rejected, or failed before it had fields."""
    return "parties" in record.fields and "effective_date" in record.fields


def start_of(record: Record) -> date | None:
    return day_in(record.value(start_name(record.fields))) if has_terms(record) else None


def belonging(record: Record) -> dict[str, Any]:
    value = record.value("belongs_to")
    return value if isinstance(value, dict) else {}


def number_of(record: Record) -> int:
    return belonging(record).get("number") or 0


def states(record: Record, name: str) -> bool:
    field = record.fields.get(name)
    if field is None or field.derived_from:
        return False
    if field.value is False and not field.reviewed:
        return False  # an amendment that gives a new end, and says nothing of renewal, leaves that as it is
    return field.status == "found" or bool(field.candidates)


def changes_of(record: Record) -> list[str]:
    return [name for name in (*AMENDABLE, "extension") if states(record, name)]


def effective_days(amendments: Sequence[Record]) -> list[date]:
    """With `date.min`, for the agreement as it was made."""
    return sorted({date.min, *filter(None, map(start_of, amendments))})


def as_term(record: Record, field: Field, since: date | None = None) -> Term:
    return Term(document_id=record.document_id, name=record.name, since=since, **dict(field))


def stated_on(base: Record, amendments: Sequence[Record], day: date) -> dict[str, Term]:
    """The agreement may have been stored before contracts had some of these fields."""
    amendments = sorted(amendments, key=lambda record: record.document_id)
    return {name: _term_on(base, amendments, name, day) for name in AMENDABLE if name in base.fields}


def _term_on(base: Record, amendments: Sequence[Record], name: str, day: date) -> Term:
    stating = [(start_of(record), record) for record in amendments if states(record, name)]
    since = max((start for start, _ in stating if start and start <= day), default=None)
    rivals = _prevailing([record for start, record in stating if start == since], name) if since else [base]
    rivals += [record for start, record in stating if not start and record.value(name) != rivals[0].value(name)]
    if len(rivals) == 1:
        return as_term(rivals[0], rivals[0].fields[name], since)
    names = " and ".join(record.name for record in rivals)
    fields = [record.fields[name] for record in rivals]
    readings = [reading for field in fields for reading in field.candidates or [as_candidate(field)]]
    return as_term(base, ambiguous(readings, f"{names} give different values for {name}{_NO_PRECEDENCE}"), since)


def _prevailing(rivals: Sequence[Record], name: str) -> list[Record]:
    """Of amendments that take effect on one day, those that no wording ranks below another."""
    numbers = list(map(number_of, rivals))
    if all(numbers):
        rivals = [record for record in rivals if number_of(record) == max(numbers)]
    return list({str(record.fields[name].readings): record for record in rivals}.values())


def precedence_issues(terms: dict[str, Term]) -> list[Issue]:
    reasons = {name: term.reason or "" for name, term in terms.items()}
    unclear = {name: reason for name, reason in reasons.items() if reason.endswith(_NO_PRECEDENCE)}
    return [Issue(code=UNCLEAR, field=name, message=reason) for name, reason in unclear.items()]


def with_precedence_checked(base: Record, amendments: Sequence[Record]) -> Record:
    """The agreement's record, held for review if on any day it is unclear which amendment holds."""
    unclear: dict[str, Issue] = {}
    for day in effective_days(amendments):
        unclear.update((issue.message, issue) for issue in precedence_issues(stated_on(base, amendments, day)))
    issues = [issue for issue in base.issues if issue.code != UNCLEAR] + list(unclear.values())
    if issues == base.issues:
        return base
    status = "needs_review" if any(issue.blocking for issue in issues) else "accepted"
    return base.model_copy(update={"issues": issues, "status": status, "audit": base.audit and status == "accepted"})
