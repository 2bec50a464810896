"""From a ranker's odds for each mention to a field. The odds of equal values add up."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from operator import itemgetter
from typing import NamedTuple

from pagemill.models.fields.ranker import Rankers
from pagemill.pipeline.extraction.source import Source, ambiguous, as_candidate, not_found
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Field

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


def _readings(mention: Mention) -> str:
    return str(mention.readings)


def pooled(weighed: Iterable[Weighed], key: Callable[[Mention], Hashable] = _readings) -> list[Weighed]:
    """Each value once, by its likeliest mention, the likeliest value first."""
    sums: dict[Hashable, float] = defaultdict(float)
    likeliest: dict[Hashable, Weighed] = {}
    for odds, mention in weighed:
        value = key(mention)
        sums[value] += odds
        if value not in likeliest or odds > likeliest[value][0]:
            likeliest[value] = odds, mention
    pools = [(sums[value], mention) for value, (_, mention) in likeliest.items()]
    return sorted(pools, key=itemgetter(0), reverse=True)


def chosen(source: Source, ranked: list[Weighed], least: float = BENEFIT_OF_DOUBT, rival: float = RIVAL) -> Choice:
    """Its confidence is the ranker's own, not yet calibrated."""
    total = 1 + sum(odds for odds, _ in ranked)
    odds, best = ranked[0] if ranked else (0, None)
    if best is None or odds < least:
        return Choice(not_found(1 / total))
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
    return ambiguous([as_candidate(field)], "This is the likeliest value, but such readings are often wrong.")
