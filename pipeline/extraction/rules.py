"""Answer a user's rule about a field or a clause: true, false or unknown."""

from decimal import Decimal
from typing import Any

from pydantic import JsonValue

from pagemill.pipeline.extraction.schema import Rule, Schema
from pagemill.pipeline.text.durations import counts_working_days, days_in
from pagemill.pipeline.text.matching import comparable
from pagemill.pipeline.text.typed import ValueType, typed_value
from pagemill.pipeline.types.record import Evidence, Field, Verdict


def _verdict(holds: bool | None, reason: str, evidence: list[Evidence]) -> Verdict:
    return Verdict(
        answer="unknown" if holds is None else "true" if holds else "false", reason=reason, evidence=evidence
    )


def verdict_of(rule: Rule, fields: dict[str, Field], schema: Schema, all_read: bool) -> Verdict:
    name = rule.field or "clauses"
    field = fields[name]
    if field.status in ("ambiguous", "processing_failed"):
        return _verdict(None, f"{name} is {field.status}.", field.evidence)
    if rule.clause:
        listed: Any = field.value or []
        evidence = [
            Evidence(**piece) for clause in listed if clause["type"] == rule.clause for piece in clause["evidence"]
        ]
        if not evidence and not all_read:
            return _verdict(None, "Some pages were not read well.", [])
        return _verdict(
            bool(evidence) == rule.present, f"{'A' if evidence else 'No'} {rule.clause} clause was found.", evidence
        )
    if field.status == "not_found":
        return _verdict(None if rule.present is None else not rule.present, f"{name} was not found.", [])
    holds = rule.present if rule.present is not None else _compares(rule, name, field.value, schema.fields[name].type)
    return _verdict(holds, f"{name} is {field.text or 'there'}.", field.evidence)


def _compares(rule: Rule, name: str, value: JsonValue, kind: ValueType) -> bool | None:
    answers = []
    if rule.one_of:
        allowed = {comparable(name, typed_value(option, kind)) for option in rule.one_of}
        answers.append(any(comparable(name, one) in allowed for one in (value if isinstance(value, list) else [value])))
    bounds = [(typed_value(rule.at_least, kind), value)] if rule.at_least else []
    bounds += [(value, typed_value(rule.at_most, kind))] if rule.at_most else []
    results = [*answers, *(_is_at_most(low, high, kind) for low, high in bounds)]
    return False if False in results else None if None in results else True


def _is_at_most(low: Any, high: Any, kind: ValueType) -> bool | None:
    """None when it depends: on an exchange rate, a formula, or which months or working days are meant."""
    if kind == "duration":
        if counts_working_days(low) or counts_working_days(high):
            return True if low == high else None
        (shortest, longest), (least, most) = days_in(low), days_in(high)
        return True if longest <= least or (shortest, longest) == (least, most) else False if shortest > most else None
    if kind == "money":
        if None in (low["amount"], high["amount"]) or len({low["currency"], high["currency"]} - {None}) > 1:
            return None
        low, high = low["amount"], high["amount"]
    return low <= high if kind == "date" else Decimal(low) <= Decimal(high)
