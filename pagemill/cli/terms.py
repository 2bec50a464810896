"""How `pagemill show` prints an agreement's family and its terms in force."""

from contextlib import suppress

import pagemill
from pagemill.cli.console import brief, field_row, print_issues, print_line, print_table
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.record import Record
from pagemill.pipeline.types.terms import Deadline, Member, Term, TermsInForce

_IN_FORCE = {True: "in force", False: "not in force", None: "its dates do not say whether it is in force"}
_RELATIONS = {"amends": "amendment", "attached_to": "exhibit"}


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
    print_table(["Term", "Status", "Value", "Page", "From", "Replaced"], [_row(*one) for one in terms.terms.items()])
    if terms.members:
        print_table(["Document", "Is", "Effective", "Status", "Changes"], list(map(_member_row, terms.members)))
    _print_deadline(terms.deadline)
    print_issues([issue for issue in terms.issues if issue.message not in terms.deadline.doubts])


def _row(name: str, term: Term) -> list[object]:
    replaced = [" or ".join(map(brief, earlier.readings)) for earlier in term.replaced]
    return [*field_row(name, term), term.name if term.status == "found" else "", "; ".join(filter(None, replaced))]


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
