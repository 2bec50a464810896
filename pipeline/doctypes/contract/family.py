"""An agreement with its amendments: its schedule, its terms on a day, and the document that each comes from."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from pagemill.pipeline.doctypes.contract.amendments import (
    belonging,
    changes_of,
    has_terms,
    precedence_issues,
    start_of,
)
from pagemill.pipeline.doctypes.contract.derived import start_name
from pagemill.pipeline.doctypes.contract.phases import END, Phase, phases_of, renewed_to, worked_out
from pagemill.pipeline.doctypes.contract.stages import RENEWAL, notice_name
from pagemill.pipeline.doctypes.contract.values.renewal import ENDS
from pagemill.pipeline.extraction.document_type import DocumentType
from pagemill.pipeline.extraction.facets import text_of
from pagemill.pipeline.extraction.gate import all_pages_read
from pagemill.pipeline.extraction.rules import verdict_of
from pagemill.pipeline.extraction.schema import Schema, SchemaFile
from pagemill.pipeline.extraction.source import ambiguous
from pagemill.pipeline.text.deadlines.lines import Agreement, deadline_on, undeclared_note
from pagemill.pipeline.text.deadlines.outlook import outlook_on, running_ends
from pagemill.pipeline.text.deadlines.schedule import Schedule, Stage
from pagemill.pipeline.text.wording import spaced
from pagemill.pipeline.types.record import Field, Issue, Record, Verdict
from pagemill.pipeline.types.terms import UNKNOWN_STATES, Deadline, Family, LinkedRecord, Member, Term, TermsInForce


def schedule_of(document_type: DocumentType, base: Record, family: Family) -> Schedule:
    if not has_terms(base) or base.status == "failed":
        return Schedule(is_unread=True, stages=[Stage(may_renew=True)])
    dates = [text_of(base, name) for name in ("agreement_date", "effective_date")]
    return Schedule(
        title=text_of(base, "title"),
        start=start_of(base),
        dated=sorted(set(filter(None, dates))),
        stages=[_stage(document_type, base, phase) for phase in phases_of(base, family.amendments)],
        doubts=[*_own_doubts(base), *(issue.message for issue in _amendment_issues(family))],
    )


def _stage(document_type: DocumentType, base: Record, phase: Phase) -> Stage:
    if not (phase.stage.amended and base.rules):
        return phase.stage
    answers = {name: verdict.answer for name, verdict in _rules_in_force(document_type, base, phase.terms).items()}
    return phase.stage.model_copy(update={"answers": answers})


def _rules_in_force(document_type: DocumentType, base: Record, terms: Mapping[str, Term]) -> dict[str, Verdict]:
    """A language model's answer to a question stays that for the agreement's own text."""
    amended = {name: term for name, term in terms.items() if term.since}
    if not (amended and base.rules):
        return base.rules
    definition = base.provenance["schema"]
    written = SchemaFile(fields=definition.get("fields", {}), rules=definition["rules"])
    schema = Schema(base.schema_name, document_type, written.fields, written.rules)
    fields = {**base.fields, **amended}
    all_read = all_pages_read(base.issues)
    return {
        name: verdict_of(rule, fields, schema, all_read, base.rules[name] if rule.question else None)
        for name, rule in schema.rules.items()
    }


def _own_doubts(base: Record) -> Iterator[str]:
    if base.status != "accepted":
        flagged = {issue.field for issue in base.issues if issue.blocking}
        names = [spaced(name) for name in (start_name(base.fields), *ENDS, *RENEWAL) if name in flagged]
        yield f"It is held for review, with doubts about {', '.join(names)}." if names else "It is held for review."
    if belonging(base).get("relation") == "amends":
        yield "It calls itself an amendment, but is linked to no agreement."


def _amendment_issues(family: Family) -> Iterator[Issue]:
    for record in family.amendments:
        if record.status != "accepted":
            message = f"{record.name} is not accepted, so it may change more or less than is shown."
            yield Issue(code="unreviewed_amendment", message=message)
        if not changes_of(record):
            message = f"{record.name} changes nothing that is shown here, as far as could be read."
            yield Issue(code="amendment_not_applied", message=message, blocking=False)
        elif not start_of(record):
            yield Issue(code="undated_amendment", message=f"It is not known when {record.name} takes effect.")


def terms_in_force(document_type: DocumentType, base: Record, family: Family, day: date) -> TermsInForce:
    schedule = schedule_of(document_type, base, family)
    undeclared = [record.name for record in family.suggested]
    deadline = deadline_on(Agreement(base.document_id, base.name, base.status, schedule, undeclared), day)
    phases = [phase for phase in phases_of(base, family.amendments) if phase.stage.since <= day]
    terms = dict(phases[-1].terms)
    terms[END] = renewed_to(phases[-1], [end.day for end in running_ends(phases[-1].stage, day)])
    terms = {name: term.model_copy(update={"replaced": _replaced(name, phases)}) for name, term in terms.items()}
    terms["notice_deadline"] = _deadline_term(base, phases[-1], deadline)
    issues = [*precedence_issues(terms), *_amendment_issues(family)]
    issues += [Issue(code="undeclared_member", message=undeclared_note(name)) for name in undeclared]
    return TermsInForce(
        document_id=base.document_id,
        name=base.name,
        as_of=day,
        in_force=_is_in_force(schedule, day),
        deadline=deadline,
        terms=terms,
        rules=_rules_in_force(document_type, base, phases[-1].terms),
        members=_members(base, family),
        issues=issues,
    )


def _replaced(name: str, phases: Sequence[Phase]) -> list[Term]:
    last_of_each = {phase.terms[name].since: phase.terms[name] for phase in phases}
    *earlier, _ = last_of_each.values()
    return [term for term in reversed(earlier) if term.status != "not_found"]


def _deadline_term(base: Record, phase: Phase, deadline: Deadline) -> Term:
    """It comes from whichever document last changed one of its parts."""
    stage = phase.stage
    names = [END] if stage.ends else []
    names.append(notice_name(phase.terms))
    if stage.renewals and stage.ends and deadline.term_end not in [end.day for end in stage.ends]:
        names.append("renewal_term")
    if stage.anchor:
        names.append("notice_anchor")
    parts = {name: phase.terms[name] for name in names}
    source = max(parts.values(), key=lambda term: term.since or date.min)
    if deadline.state in UNKNOWN_STATES:
        return source.model_copy(update=dict(ambiguous([], deadline.reason or "")))
    if deadline.notice_deadline is None:
        return source.model_copy(update=dict(Field(status="not_found", reason=deadline.reason)))
    if deadline.notice_deadline == stage.reviewed_deadline:
        return source.model_copy(update=dict(base.fields["notice_deadline"]))
    return worked_out(source, [deadline.notice_deadline], parts)


def _members(base: Record, family: Family) -> list[Member]:
    """In the order in which they take effect."""
    members = [_as_member(linked, suggested=False) for linked in family.members]
    for record in family.suggested:
        linked = LinkedRecord(record, belonging(record)["relation"], base.document_id)
        members.append(_as_member(linked, suggested=True))
    return sorted(members, key=lambda member: (member.suggested, member.effective_date or date.max, member.name))


def _as_member(linked: LinkedRecord, suggested: bool) -> Member:
    record = linked.record
    return Member(
        document_id=record.document_id,
        name=record.name,
        relation=linked.relation,
        target_id=linked.target_id,
        effective_date=start_of(record),
        status=record.status,
        suggested=suggested,
        changes=changes_of(record) if linked.relation == "amends" else [],
    )


def _is_in_force(schedule: Schedule, day: date) -> bool | None:
    outlook = outlook_on(schedule, day)
    if outlook.state == "ended" or (schedule.start and day < schedule.start):
        return False
    if schedule.start is None or (outlook.state in UNKNOWN_STATES and not outlook.running_end):
        return None
    return True
