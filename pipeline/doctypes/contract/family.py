"""An agreement with its amendments: which terms are in force on a day, and which document each comes from.

Precedence follows effective dates, then wording. When a document was ingested plays no part.
"""

from collections.abc import Iterable, Sequence
from datetime import date
from operator import itemgetter
from typing import Any

from pagemill.pipeline.doctypes.contract.derived import end_of_term, extended_end, notice_deadline, start_name
from pagemill.pipeline.extraction.source import ambiguous
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.types.record import Candidate, Field, Issue, Record, Relation
from pagemill.pipeline.types.terms import Family, Member, Term, TermsInForce

AMENDABLE = (
    "term",
    "expiration_date",
    "auto_renews",
    "renewal_term",
    "renewal_notice",
    "convenience_notice",
    "cure_period",
    "governing_law",
    "contract_value",
    "payment_terms",
    "liability_cap",
)
UNCLEAR = "unclear_precedence"
_NO_PRECEDENCE = ", and neither dates nor wording say which holds."


def start_of(record: Record) -> str | None:
    if "effective_date" not in record.fields:
        return None
    value = record.fields[start_name(record.fields)].value
    return None if value is None else str(value)


def _belonging(record: Record) -> dict[str, Any]:
    value = record.fields["belongs_to"].value if "belongs_to" in record.fields else None
    return value if isinstance(value, dict) else {}


def _party_keys(record: Record) -> set[str]:
    parties: Any = record.fields["parties"].value
    return {name_key(party["name"]) for party in parties or []}


def dates_of(base: Record) -> set[str]:
    return {str(base.fields[name].value) for name in ("agreement_date", "effective_date") if base.fields[name].value}


def suggested_members(base: Record, others: Iterable[Record]) -> list[Member]:
    """Documents that call themselves an amendment or exhibit, name this agreement's date, and share a party."""
    return [
        _as_member(record, _belonging(record)["relation"], suggested=True)
        for record in others
        if not record.links
        and record.document_id != base.document_id
        and _belonging(record).get("agreement_date") in dates_of(base)
        and _party_keys(record) & _party_keys(base)
    ]


def _as_member(record: Record, relation: Relation, suggested: bool = False) -> Member:
    return Member(
        document_id=record.document_id,
        name=record.name,
        relation=relation,
        effective_date=start_of(record),
        status=record.status,
        suggested=suggested,
    )


def _states(record: Record, name: str) -> bool:
    field = record.fields.get(name)
    if field is None or field.derived_from:
        return False
    if field.value is False and not field.reviewed:
        return False  # an amendment that gives a new end, and says nothing of renewal, leaves that as it is
    return field.status == "found" or bool(field.candidates)


def _prevailing(rivals: Sequence[Record], name: str) -> list[Record]:
    """Of amendments that take effect on one day, those that no wording ranks below another."""
    numbers = [_belonging(record).get("number") or 0 for record in rivals]
    if all(numbers):
        rivals = [record for record, number in zip(rivals, numbers, strict=True) if number == max(numbers)]
    return list({str(record.fields[name].value): record for record in rivals}.values())


def _term(record: Record, field: Field) -> Term:
    return Term(document_id=record.document_id, name=record.name, **dict(field))


def _effective(amendments: Sequence[Record], name: str, day: date) -> list[tuple[str, Record]]:
    """The amendments that state a field and have taken effect, each with its day, the earliest first."""
    dated = ((start_of(record), record) for record in amendments if _states(record, name))
    return sorted(((start, record) for start, record in dated if start and start <= day.isoformat()), key=itemgetter(0))


def _term_on(base: Record, amendments: Sequence[Record], name: str, day: date) -> tuple[Term, str]:
    """The term, and the day on which an amendment set it. That is empty if none did."""
    effective = _effective(amendments, name, day)
    since = ""
    rivals = [base]
    if effective:
        since, _ = effective[-1]
        rivals = _prevailing([record for start, record in effective if start == since], name)
    undated = [record for record in amendments if _states(record, name) and start_of(record) is None]
    rivals += [record for record in undated if record.fields[name].value != rivals[0].fields[name].value]
    if len(rivals) == 1:
        return _term(rivals[0], rivals[0].fields[name]), since
    names = " and ".join(record.name for record in rivals)
    readings = [Candidate.model_validate(record.fields[name], from_attributes=True) for record in rivals]
    return _term(base, ambiguous(readings, f"{names} give different values for {name}{_NO_PRECEDENCE}")), since


def terms_on(base: Record, amendments: Sequence[Record], day: date) -> tuple[dict[str, Term], list[Issue]]:
    amendments = sorted(amendments, key=lambda record: record.document_id)
    terms = {}
    since = {}
    for name in AMENDABLE:
        if name in base.fields:  # it may have been stored before contracts had this field
            terms[name], since[name] = _term_on(base, amendments, name, day)
    unclear = {
        name: term.reason for name, term in terms.items() if term.reason and term.reason.endswith(_NO_PRECEDENCE)
    }

    if since["term"] > since["expiration_date"]:
        end = end_of_term({**base.fields, **terms})
        terms["expiration_date"] = terms["term"].model_copy(update=dict(end))
    for start, record in _effective(amendments, "extension", day):
        if start > max(since["term"], since["expiration_date"]):
            end = extended_end({**record.fields, **terms})
            terms["expiration_date"] = _term(record, end)
    if terms["expiration_date"].document_id not in (base.document_id, terms["term"].document_id):
        terms["term"] = _term(base, Field(status="not_found", reason="An amendment has set another end date."))
    deadline = notice_deadline(dict(terms))
    terms["notice_deadline"] = terms["expiration_date"].model_copy(update=dict(deadline))
    return terms, [Issue(code=UNCLEAR, field=name, message=reason) for name, reason in unclear.items()]


def terms_in_force(base: Record, family: Family, day: date) -> TermsInForce:
    amendments = family.amendments
    naming_its_date = [
        record for known in dates_of(base) for record in family.mentioning(f'"agreement_date":"{known}"')
    ]
    members = [_as_member(linked.record, linked.relation) for linked in family.members]
    members += suggested_members(base, naming_its_date)
    terms, issues = terms_on(base, amendments, day)
    for member in members:
        if member.suggested:
            message = f"{member.name} seems to belong to this agreement, but was not declared so, and is not applied."
            issues.append(Issue(code="undeclared_member", message=message))
        elif member.relation == "amends" and member.status != "accepted":
            message = f"{member.name} is {member.status}, so it may change more or less than is shown."
            issues.append(Issue(code="unreviewed_amendment", message=message))
    for record in amendments:
        if not any(_states(record, name) for name in (*AMENDABLE, "extension")):
            message = f"{record.name} changes nothing that is shown here, as far as could be read."
            issues.append(Issue(code="amendment_not_applied", message=message, blocking=False))
    in_force = _is_in_force(base, terms, day)
    return TermsInForce(
        document_id=base.document_id, as_of=day, in_force=in_force, terms=terms, members=members, issues=issues
    )


def _is_in_force(base: Record, terms: dict[str, Term], day: date) -> bool | None:
    start = start_of(base)
    if start is None:
        return None
    if day.isoformat() < start:
        return False
    end = terms["expiration_date"].value
    if not end or day.isoformat() <= str(end):
        return True
    may_have_renewed = terms["renewal_term"].status != "not_found"
    return None if may_have_renewed else False


def with_precedence_checked(base: Record, amendments: Sequence[Record]) -> Record:
    """The agreement's record, held for review if on any day it is unclear which amendment holds."""
    starts = filter(None, map(start_of, amendments))
    days = {date.max, *map(date.fromisoformat, starts)}
    unclear: dict[str, Issue] = {}
    for day in sorted(days):
        _, found = terms_on(base, amendments, day)
        unclear.update((issue.message, issue) for issue in found)
    issues = [issue for issue in base.issues if issue.code != UNCLEAR] + list(unclear.values())
    if issues == base.issues:
        return base
    status = "needs_review" if any(issue.blocking for issue in issues) else "accepted"
    return base.model_copy(update={"issues": issues, "status": status, "audit": base.audit and status == "accepted"})
