"""The limit of liability: a sum, or a formula such as the fees of the last twelve months."""

from pydantic import JsonValue

from pagemill.pipeline.doctypes.contract.wording.cap_statements import Statement, cap_statements, only_looks_like_a_cap
from pagemill.pipeline.extraction.choosing import Choice, true_signs
from pagemill.pipeline.extraction.source import Source, ambiguous, not_found
from pagemill.pipeline.types.record import Field

CHANCE = 0.8  # for calibration to start from
LEAST_WEIGHT = 1


def cap_of(source: Source, ranked: Choice) -> Field:
    """`ranked` is the ranker's choice among the sums. It stands where no sentence is plainly a cap."""
    statements = _plain_statements(source)
    if not statements:
        is_misled = ranked.mention and only_looks_like_a_cap(source.prose, ranked.mention)
        return not_found(CHANCE) if is_misled else ranked.field
    best = statements[0]
    if best.kind == "withheld":
        return ambiguous([], "The limit is redacted, left blank or not legible.", source.evidence(best.words))
    if best.amount is None:
        text = source.prose.printed(best.words.start, best.words.stop)
        value: JsonValue = {"amount": None, "currency": None, "formula": text}
        evidence = source.evidence(best.words)
        return Field(status="found", value=value, text=text, evidence=evidence, confidence=CHANCE)
    if ranked.mention and any(one.amount and ranked.mention.first in one.words for one in statements):
        return ranked.field  # it knows the new sum of an amendment from the old
    rivals = {str(one.amount.value): one.amount for one in statements if one.amount and one.weight == best.weight}
    if len(rivals) > 1:
        readings = [reading for amount in rivals.values() for reading in source.candidates(amount)]
        return ambiguous(readings, "It has several limits.")
    return source.field(best.amount, CHANCE)


def _plain_statements(source: Source) -> list[Statement]:
    return [statement for statement in cap_statements(source) if statement.weight >= LEAST_WEIGHT]


def cap_signs(source: Source) -> list[str]:
    statements = _plain_statements(source)
    if not statements:
        return ["no statement"]
    best = statements[0]
    signs = {"other kinds": any(other.kind != best.kind for other in statements), "several": len(statements) > 1}
    return [best.kind, *sorted(best.signs), *true_signs(signs)]
