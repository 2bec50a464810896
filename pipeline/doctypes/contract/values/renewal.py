"""Whether a contract renews by itself."""

from math import prod

from pagemill.pipeline.doctypes.contract.values.ranking import Ranking, Statement
from pagemill.pipeline.extraction.source import EVEN, Source, not_found
from pagemill.pipeline.types.record import Field, Fields

ENDS = ("term", "expiration_date")


def stated_renewal(source: Source, ranking: Ranking, fields: Fields) -> Field:
    """True where it says that it does. False here is for a fixed term whose length and end were not found."""
    renewing = ranking.statement("auto_renews")
    if renewing.chance >= EVEN:
        return _stated(source, True, renewing, renewing.chance)
    fixing = ranking.statement("fixed_term")
    if fixing.chance >= EVEN and all(fields[name].status != "found" for name in ENDS):
        return _stated(source, False, fixing, (1 - renewing.chance) * fixing.chance)
    return not_found(1 - renewing.chance)


def _stated(source: Source, renews: bool, statement: Statement, chance: float) -> Field:
    return Field(status="found", value=renews, evidence=source.evidence(statement.words), confidence=chance)


def unstated_renewal(fields: Fields, chance: float) -> Field:
    """A contract that is silent on it does not renew, if it has a fixed term. `chance` is that it is silent."""
    fixed = [name for name in ENDS if fields[name].status == "found"][:1]
    parts = fixed or list(ENDS)
    confidence = round(chance * prod(fields[name].confidence or 1 for name in parts), 4)
    if not fixed:
        return Field(status="not_found", confidence=confidence, derived_from=parts)
    evidence = fields[fixed[0]].evidence
    return Field(status="found", value=False, evidence=evidence, confidence=confidence, derived_from=parts)
