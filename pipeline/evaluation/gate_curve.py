"""What the gate would let through at each limit. The training recipes print it, so that a limit can be chosen."""

from collections.abc import Sequence
from typing import NamedTuple

from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.extraction.validation import Validator
from pagemill.pipeline.types.record import Field, Issue
from pagemill.pipeline.types.settings import Policy

LIMITS = (0.02, 0.03, 0.04, 0.06, 0.08, 0.1, 0.15, 0.2)


class Judged(NamedTuple):
    """A document as the rankers of the fold that left it out read it. `wrong` names the fields that its labels deny."""

    fields: dict[str, Field]
    issues: Sequence[Issue]
    wrong: set[str]


def print_gate_curve(title: str, schema: Schema, documents: Sequence[Judged]) -> None:
    print(f"{title}: {len(documents)} documents\n limit  accepted  with an error  with an error that is not shown")
    for limit in LIMITS:
        policy = Policy(max_error=limit)
        accepted = escaped = unshown = 0
        for fields, earlier, wrong in documents:
            issues = [*earlier, *Validator(schema, policy).findings(fields, {}, earlier).issues]
            shown = {issue.field for issue in issues if issue.blocking}
            errors = wrong.intersection(schema.critical(policy))
            accepted += not shown
            escaped += bool(errors) and not shown
            unshown += any(not shown.intersection([name, *fields[name].derived_from]) for name in errors)
        print(f"{limit:6} {accepted:9} {escaped:14} {unshown:32}")
