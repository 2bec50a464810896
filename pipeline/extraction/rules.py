"""Answer a user's rule about a field or a clause: true, false or unknown."""

from typing import Any

from pydantic import JsonValue

from pagemill.pipeline.extraction.comparing import all_hold, any_holds, compares
from pagemill.pipeline.extraction.rule_spec import OtherField, Rule, Test
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.types.record import Evidence, Field, Fields, Verdict

NOT_APPLICABLE = "It does not apply"


def _verdict(holds: bool | None, reason: str, evidence: list[Evidence]) -> Verdict:
    if holds is None:
        return Verdict(answer="unknown", reason=reason, evidence=evidence)
    return Verdict(answer="true" if holds else "false", reason=reason, evidence=evidence)


def verdict_of(rule: Rule, fields: Fields, schema: Schema, all_read: bool, judged: Verdict | None = None) -> Verdict:
    """A rule that does not apply is true. `judged` is a language model's answer to a `question`."""
    conditions = [_tested(condition, fields, schema, all_read) for condition in rule.when]
    if unmet := next((condition for condition in conditions if condition.answer == "false"), None):
        return _verdict(True, f"{NOT_APPLICABLE}: {unmet.reason}", unmet.evidence)
    if judged and judged.reason.startswith(NOT_APPLICABLE):
        return _verdict(None, "It applies since a correction, and no language model has judged it.", [])
    verdict = judged or _tested(rule, fields, schema, all_read)
    unsettled = next((condition for condition in conditions if condition.answer == "unknown"), None)
    if unsettled and verdict.answer == "false":
        reason = f"{verdict.reason} Whether the rule applies is unknown: {unsettled.reason}"
        return _verdict(None, reason, verdict.evidence + unsettled.evidence)
    return verdict


def _tested(test: Test, fields: Fields, schema: Schema, all_read: bool) -> Verdict:
    name = test.field or "clauses"
    field = fields[name]
    if field.status in ("ambiguous", "processing_failed"):
        return _verdict(None, _state(name, field), field.evidence)
    if test.clause:
        return _clause_verdict(test, field.value or [], all_read)
    if field.status == "not_found":
        return _verdict(None if test.present is None else not test.present, _state(name, field), [])
    holds = test.present if test.present is not None else _compares(test, name, fields, schema)
    involved = {name: field} | {other: fields[other] for other in test.other_fields}
    reason = " ".join(_state(*entry) for entry in involved.items())
    return _verdict(holds, reason, [piece for one in involved.values() for piece in one.evidence])


def _state(name: str, field: Field) -> str:
    if field.status == "not_found":
        return f"{name} was not found."
    if field.status != "found":
        return f"{name} is {field.status}."
    if isinstance(field.value, bool):
        return f"{name} is {str(field.value).lower()}."
    return f"{name} is {field.text or 'there'}."


def _clause_verdict(test: Test, clauses: Any, all_read: bool) -> Verdict:
    matching = [clause for clause in clauses if clause["type"] == test.clause]
    evidence = [Evidence(**piece) for clause in matching for piece in clause["evidence"]]
    if not evidence and not all_read:
        return _verdict(None, "Some pages were not read well.", [])
    reason = f"{'A' if evidence else 'No'} {test.clause} clause was found."
    return _verdict(bool(evidence) == test.present, reason, evidence)


def operand_value(text: str, name: str, schema: Schema) -> JsonValue:
    """As a value of the field that it is compared with. Raises ValueError with the reason."""
    is_parsed = name in schema.type.fields and name in schema.type.parsers
    return schema.type.parsers[name](text) if is_parsed else schema.fields[name].typed(text)


def _compares(test: Test, name: str, fields: Fields, schema: Schema) -> bool | None:
    spec = schema.fields[name]
    value = fields[name].value
    answers = []
    if test.one_of:
        options = [operand_value(option, name, schema) for option in test.one_of]
        answers.append(any_holds([compares(value, "equals", option, spec.type) for option in options]))
    for comparison, operand in test.comparisons.items():
        other = fields[operand.field].value if isinstance(operand, OtherField) else operand_value(operand, name, schema)
        answers.append(None if other is None else compares(value, comparison, other, spec.type))
    return all_hold(answers)
