"""A limit of liability that is a formula."""

from pydantic import JsonValue

from pagemill.pipeline.doctypes.contract.clauses import Clause
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.types.record import Field


def cap_formula(source: Source, clauses: list[Clause]) -> Field | None:
    """A cap that is no sum, such as the fees of the last twelve months."""
    prose = source.prose
    for clause in clauses:
        if clause.kind != "cap_on_liability":
            continue
        caps = [hit for hit in source.hits_of("cap") if hit.first in clause.words]
        if caps and "liability" in prose.concepts(clause.words.start, clause.words.stop):
            sentence = prose.sentence_at(caps[0].first)
            text = prose.printed(sentence.start, sentence.stop)
            value: JsonValue = {"amount": None, "currency": None, "formula": text}
            evidence = source.evidence(sentence)
            return Field(status="found", value=value, text=text, evidence=evidence, confidence=clause.chance)
    return None
