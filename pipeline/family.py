"""An agreement with its amendments: which terms are in force on a day, and which document each comes from.

Precedence follows effective dates, then wording. When a document was ingested plays no part.
"""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from pagemill.pipeline.extraction.contract.derived import shifted_field, start_name
from pagemill.pipeline.extraction.source import ambiguous
from pagemill.pipeline.record import Candidate, Field, Frozen, Issue, Record, Relation
from pagemill.pipeline.text.names import name_key

AMENDABLE = (
    "term",
    "expiration_date",
    "renewal_term",
    "renewal_notice",
    "governing_law",
    "contract_value",
    "payment_terms",
    "liability_cap",
)
UNCLEAR = "unclear_precedence"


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
        member(record, _belonging(record)["relation"], suggested=True)
        for record in others
        if not record.links
        and record.document_id != base.document_id
        and _belonging(record).get("agreement_date") in dates_of(base)
        and _party_keys(record) & _party_keys(base)
    ]


def member(record: Record, relation: Relation, suggested: bool = False) -> Member:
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
    return field is not None and not field.derived_from and (field.status == "found" or bool(field.candidates))


def _prevailing(rivals: Sequence[Record], name: str) -> list[Record]:
    """Of amendments that take effect on one day, those that no wording ranks below another."""
    numbers = [_belonging(record).get("number") for record in rivals]
    if None not in numbers:
        rivals = [record for record, number in zip(rivals, numbers, strict=True) if number == max(numbers)]  # type: ignore[type-var]
    return list({str(record.fields[name].value): record for record in rivals}.values())


def _term(record: Record, field: Field) -> Term:
    return Term(document_id=record.document_id, name=record.name, **dict(field))


def terms_on(base: Record, amendments: Sequence[Record], day: date) -> tuple[dict[str, Term], list[Issue]]:
    amendments = sorted(amendments, key=lambda record: record.document_id)
    terms, since, issues = {}, {}, []
    for name in AMENDABLE:
        stating = [record for record in amendments if _states(record, name)]
        dated = [record for record in stating if (start := start_of(record)) and start <= day.isoformat()]
        since[name] = max((start_of(record) or "" for record in dated), default="")
        rivals = _prevailing([record for record in dated if start_of(record) == since[name]], name) if dated else [base]
        rivals += [
            record
            for record in stating
            if start_of(record) is None and record.fields[name].value != rivals[0].fields[name].value
        ]
        terms[name] = _term(rivals[0], rivals[0].fields[name])
        if len(rivals) > 1:
            names = " and ".join(record.name for record in rivals)
            message = f"{names} give different values for {name}, and neither dates nor wording say which holds."
            readings = [
                Candidate(**{key: getattr(record.fields[name], key) for key in Candidate.model_fields})
                for record in rivals
            ]
            terms[name] = _term(base, ambiguous(readings, message))
            issues.append(Issue(code=UNCLEAR, field=name, message=message))

    fields: dict[str, Field] = {**base.fields, **terms}
    if since["term"] > since["expiration_date"]:
        terms["expiration_date"] = _term(base, shifted_field(fields, start_name(fields), "term"))
    elif since["expiration_date"] > since["term"] and terms["term"].status == "found":
        terms["term"] = _term(base, Field(status="not_found", reason="An amendment has set another end date."))
    terms["notice_deadline"] = _term(base, shifted_field({**fields, **terms}, "expiration_date", "renewal_notice", -1))
    return terms, issues


def terms_in_force(base: Record, amendments: Sequence[Record], members: list[Member], day: date) -> TermsInForce:
    terms, issues = terms_on(base, amendments, day)
    for one in members:
        if one.suggested:
            message = f"{one.name} seems to belong to this agreement, but was not declared so, and is not applied."
            issues.append(Issue(code="undeclared_member", message=message))
        elif one.relation == "amends" and one.status != "accepted":
            issues.append(
                Issue(
                    code="unreviewed_amendment",
                    message=f"{one.name} is {one.status}, so it may change more or less than is shown.",
                )
            )
    start, end = start_of(base), terms["expiration_date"].value
    in_force = None if start is None else start <= day.isoformat()
    if in_force and end and str(end) < day.isoformat():
        in_force = None if terms["renewal_term"].status != "not_found" else False
    return TermsInForce(
        document_id=base.document_id, as_of=day, in_force=in_force, terms=terms, members=members, issues=issues
    )


def with_precedence_checked(base: Record, amendments: Sequence[Record]) -> Record:
    """The agreement's record, held for review if on any day it is unclear which amendment holds."""
    days = {date.max, *(date.fromisoformat(start) for record in amendments if (start := start_of(record)))}
    unclear = {issue.message: issue for day in sorted(days) for issue in terms_on(base, amendments, day)[1]}
    issues = [issue for issue in base.issues if issue.code != UNCLEAR] + list(unclear.values())
    if issues == base.issues:
        return base
    status = "needs_review" if any(issue.blocking for issue in issues) else "accepted"
    return base.model_copy(update={"issues": issues, "status": status, "audit": base.audit and status == "accepted"})
