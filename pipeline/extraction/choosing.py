"""From a ranker's odds for each mention to a field. The odds of equal values add up."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple

from pagemill.models.fields.ranker import Rankers
from pagemill.pipeline.extraction.source import Source, ambiguous, not_found
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Candidate, Field

Weighed = tuple[float, Mention]
RIVAL = 0.75  # a second value with this share of the best one's chance leaves the field ambiguous
# A value is given if it has this share of the chance that there is none. The gate sees the doubt.
BENEFIT_OF_DOUBT = 0.6


class Choice(NamedTuple):
    field: Field
    mention: Mention | None = None


class Decision(NamedTuple):
    """A field with the reader's own confidence, and the signs that calibration weighs beside that."""

    field: Field
    signs: list[str]


def true_signs(signs: Mapping[str, object]) -> list[str]:
    return [sign for sign, holds in signs.items() if holds]


def pooled(
    weighed: Iterable[Weighed], key: Callable[[Mention], Hashable] = lambda mention: str(mention.readings)
) -> list[Weighed]:
    """Each value once, by its likeliest mention, the likeliest value first."""
    by_value = defaultdict(list)
    for odds, mention in weighed:
        by_value[key(mention)].append((odds, mention))
    pools = [(sum(odds for odds, _ in own), max(own, key=lambda pair: pair[0])[1]) for own in by_value.values()]
    return sorted(pools, key=lambda pair: -pair[0])


def chosen(source: Source, ranked: list[Weighed], least: float = BENEFIT_OF_DOUBT, rival: float = RIVAL) -> Choice:
    """Its confidence is the ranker's own, not yet calibrated."""
    total = 1 + sum(odds for odds, _ in ranked)
    if not ranked or ranked[0][0] < least:
        return Choice(not_found(1 / total))
    odds, best = ranked[0]
    rivals = [mention for other, mention in ranked[:4] if other >= rival * odds]
    if len(rivals) > 1:
        readings = [reading for mention in rivals for reading in source.candidates(mention)]
        return Choice(ambiguous(readings, "Several values are about equally likely."))
    return Choice(source.field(best, odds / total), best)


def calibrated(rankers: Rankers, name: str, field: Field, signs: Iterable[str] = ()) -> Field:
    """With its measured confidence. A value that is too often wrong at that confidence is only a candidate."""
    if field.confidence is None:
        return field
    decision = f"{name} {field.status}"
    confidence = rankers.calibration.confidence(decision, field.confidence, signs)
    if confidence < rankers.calibration.floors.get(decision, 0):
        return unconfirmed(field)
    return field.model_copy(update={"confidence": confidence})


def unconfirmed(field: Field) -> Field:
    candidate = Candidate(value=field.value, text=field.text, evidence=field.evidence)
    return ambiguous([candidate], "This is the likeliest value, but such readings are often wrong.")
