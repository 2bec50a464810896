"""Fields with one value: the rankers weigh each mention, and the weights of equal values add up."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from pagemill.models.contracts import ranker
from pagemill.pipeline.extraction.contract.features import features_of
from pagemill.pipeline.extraction.contract.front import dates_of_the_amended
from pagemill.pipeline.extraction.source import Kind, Source, ambiguous, not_found
from pagemill.pipeline.record import Field
from pagemill.pipeline.text.prose import Mention, Prose

Rankers = Callable[[str], ranker.Ranker]
KINDS: dict[str, Kind] = {
    "agreement_date": "dates",
    "effective_date": "dates",
    "expiration_date": "dates",
    "term": "durations",
    "renewal_term": "durations",
    "renewal_notice": "durations",
    "payment_terms": "durations",
    "governing_law": "places",
    "contract_value": "amounts",
    "liability_cap": "amounts",
}
RIVAL = 0.75  # a second value with this share of the best one's chance leaves the field ambiguous
BENEFIT_OF_DOUBT = (
    0.6  # a value is given if it has this share of the chance that there is none; the gate sees the doubt
)


class Choice(NamedTuple):
    field: Field
    mention: Mention | None = None


class Ranking:
    def __init__(self, source: Source, rankers: Rankers = ranker.shipped) -> None:
        self._source, self._not_its_own = source, dates_of_the_amended(source)
        self._odds = {kind: rankers(kind).odds(features_of(source, kind)) for kind in set(KINDS.values())}

    def choose(self, name: str) -> Choice:
        """Its confidence is the ranker's own, not yet calibrated."""
        source, kind = self._source, KINDS[name]
        mentions = source.mentions(kind)
        by_value: dict[str, list[tuple[float, Mention]]] = defaultdict(list)
        replaced = 0.0
        for mention, following, odds in zip(
            mentions, [*mentions[1:], None], self._odds[kind][name].tolist(), strict=False
        ):
            if following and is_replaced(source.prose, mention, following):
                replaced = odds
            elif mention not in self._not_its_own:
                by_value[str(mention.readings)].append((odds + replaced, mention))
                replaced = 0
        ranked = sorted(
            ((sum(odds for odds, _ in own), max(own, key=lambda pair: pair[0])[1]) for own in by_value.values()),
            key=lambda pair: -pair[0],
        )
        total = 1 + sum(odds for odds, _ in ranked)
        if not ranked or ranked[0][0] < BENEFIT_OF_DOUBT:
            return Choice(not_found(1 / total))
        odds, best = ranked[0]
        rivals = [mention for other, mention in ranked[:4] if other >= RIVAL * odds]
        if len(rivals) > 1:
            readings = [reading for mention in rivals for reading in source.candidates(mention)]
            return Choice(ambiguous(readings, "Several values are about equally likely."))
        return Choice(source.field(best, odds / total), best)


def is_replaced(prose: Prose, old: Mention, new: Mention) -> bool:
    """The first value in "is raised from X to Y"."""
    if new.first - old.stop > 3 or "change_to" not in prose.concepts(old.stop, new.first):
        return False
    return "change_from" in prose.concepts(old.first - 3, old.first) and "change" in prose.concepts(
        old.first - 8, new.stop + 3
    )


def calibrated(name: str, field: Field) -> Field:
    if field.confidence is None:
        return field
    return field.model_copy(update={"confidence": ranker.calibrated(f"{name} {field.status}", field.confidence)})
