"""What the gate would let through at each limit. The training recipes print it, so that a limit can be chosen."""

from collections.abc import Sequence
from typing import NamedTuple

from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.extraction.validation import Validator
from pagemill.pipeline.types.record import Field, Issue
from pagemill.pipeline.types.settings import Policy

LIMITS = (0.02, 0.03, 0.04, 0.06, 0.08, 0.1, 0.12, 0.15, 0.2)


class Judged(NamedTuple):
    """A document as the rankers of the fold that left it out read it. `wrong` names the fields that its labels deny."""

    fields: dict[str, Field]
    issues: Sequence[Issue]
    wrong: set[str]


def print_gate_curve(title: str, schema: Schema, documents: Sequence[Judged]) -> None:
    print(f"{title}: {len(documents)} documents\n limit  accepted  with an error  with an error that is not shown")
    for limit in LIMITS:
        policy = Policy(max_error=limit)
        critical = schema.critical(policy)
        accepted = 0
        accepted_with_error = 0
        with_unshown_error = 0
        for document in documents:
            shown = _fields_shown(document, schema, policy)
            errors = document.wrong.intersection(critical)
            if not shown:
                accepted += 1
            if errors and not shown:
                accepted_with_error += 1
            if any(shown.isdisjoint([name, *document.fields[name].derived_from]) for name in errors):
                with_unshown_error += 1
        print(f"{limit:6} {accepted:9} {accepted_with_error:14} {with_unshown_error:32}")


def _fields_shown(document: Judged, schema: Schema, policy: Policy) -> set[str | None]:
    """Those that a reviewer is asked about. None stands for an issue of the whole record."""
    findings = Validator(schema, policy).findings(document.fields, {}, document.issues)
    return {issue.field for issue in [*document.issues, *findings.issues] if issue.blocking}
