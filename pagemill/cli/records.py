"""How a record is printed, and an agreement's family and its terms in force."""

from contextlib import suppress
from typing import Any

import pagemill
from pagemill.cli.console import NO_BILL, first_few, print_line, print_table
from pagemill.pipeline.doctypes.registry import type_of
from pagemill.pipeline.types.errors import NotFoundError, UsageError
from pagemill.pipeline.types.record import Field, Issue, Link, Record, Verdict
from pagemill.pipeline.types.terms import Deadline, Member, Term, TermsInForce

LONGEST_VALUE = 160  # characters
_IN_FORCE = {True: "in force", False: "not in force", None: "its dates do not say whether it is in force"}
_RELATIONS = {"amends": "amendment", "attached_to": "exhibit"}


def print_record(store: "pagemill.Store", record: Record) -> None:
    print_line(f"{record.name}  {record.document_id}  revision {record.revision}", style="bold")
    languages = " ".join(record.languages)
    print_line(f"{record.status}; schema {record.schema_name}; {record.coverage.page_count} pages; {languages}")
    if warning := NO_BILL.get(type_of(record).direction(record)):
        print_line(warning, style="bold")
    if record.fields:
        rows = [_field_row(name, field) for name, field in _signed_fields(record).items()]
        print_table(["Field", "Status", "Value", "Page"], rows)
    _print_rules(record.rules)
    if record.parts:
        print_line(f"Parts: {' '.join(record.parts)}")
    if record.links:
        print_table(["Link", "Document", "Name", "Schema", "Status"], [_link_row(store, link) for link in record.links])
    _print_issues(record.issues)


def print_family(store: "pagemill.Store", record: Record) -> None:
    """After a record, which says only what its own document does."""
    with suppress(UsageError):  # it is no contract
        terms = store.terms(record.document_id)
        if terms.members:
            print_terms(terms)
        else:
            _print_deadline(terms.deadline)


def print_terms(terms: TermsInForce) -> None:
    print_line(f"{terms.name} on {terms.as_of}: {_IN_FORCE[terms.in_force]}", style="bold")
    rows = [_term_row(name, term) for name, term in terms.terms.items()]
    print_table(["Term", "Status", "Value", "Page", "From", "Replaced"], rows)
    _print_rules(terms.rules)
    if terms.members:
        print_table(["Document", "Is", "Effective", "Status", "Changes"], map(_member_row, terms.members))
    _print_deadline(terms.deadline)
    _print_issues([issue for issue in terms.issues if issue.message not in terms.deadline.doubts])


def brief(value: Any) -> str:
    if isinstance(value, list):
        names = list(dict.fromkeys(str(item.get("name") or item.get("type") or "") for item in value))
        return first_few(names, between="; ") if all(names) else f"{len(value)} listed"
    if isinstance(value, dict):
        return " ".join(str(part) for part in value.values() if part is not None)[:LONGEST_VALUE]
    return str(value)


def _field_row(name: str, field: Field) -> list[object]:
    if field.status != "found":
        return [name, field.status, " or ".join(brief(candidate.value) for candidate in field.candidates), ""]
    pages = ", ".join(map(str, sorted({piece.page for piece in field.evidence})))
    return [name, "derived" if field.derived_from else "found", brief(field.value), pages]


def _signed_fields(record: Record) -> dict[str, Field]:
    """A credit's amounts have their minus."""
    signed = type_of(record).signed_values(record)
    return {
        name: field.model_copy(update={"value": signed[name] or field.value}) for name, field in record.fields.items()
    }


def _link_row(store: "pagemill.Store", link: Link) -> list[object]:
    row: list[object] = [link.relation.replace("_", " "), link.document_id]
    with suppress(NotFoundError):  # it has no record yet, or was the first copy and is deleted
        other = store.record(link.document_id)
        row += [other.name, other.schema_name, other.status]
    return row


def _term_row(name: str, term: Term) -> list[object]:
    replaced = [" or ".join(map(brief, earlier.readings)) for earlier in term.replaced]
    return [*_field_row(name, term), term.name if term.status == "found" else "", "; ".join(filter(None, replaced))]


def _member_row(member: Member) -> list[object]:
    relation = _RELATIONS[member.relation] + (", not declared" if member.suggested else "")
    return [member.name, relation, member.effective_date or "", member.status, ", ".join(member.changes)]


def _print_deadline(line: Deadline) -> None:
    if line.notice_deadline:
        safe = f" ({line.safe_date} to be safe)" if line.safe_date != line.notice_deadline else ""
        print_line(f"Give notice by {line.notice_deadline}{safe}, to end it on {line.term_end}.", style="bold")
    else:
        print_line(f"No deadline for notice. {line.reason}", style="bold")
    for doubt in line.doubts:
        print_line(f"? {doubt}")


def _print_rules(rules: dict[str, Verdict]) -> None:
    if rules:
        print_table(["Rule", "Answer", "Reason"], [[name, rule.answer, rule.reason] for name, rule in rules.items()])


def _print_issues(issues: list[Issue]) -> None:
    """One issue may stand at several fields."""
    for blocking, code, message in dict.fromkeys((issue.blocking, issue.code, issue.message) for issue in issues):
        mark = "!" if blocking else "·"
        print_line(f"{mark} {code}: {message}")
