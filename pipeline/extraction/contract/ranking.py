"""Fields with one value: the rankers weigh each mention."""

from pagemill.models.ranker import CONTRACTS, Shelf
from pagemill.pipeline.extraction.choosing import Choice, chosen, pooled
from pagemill.pipeline.extraction.contract.features import features_of
from pagemill.pipeline.extraction.contract.front import dates_of_the_amended
from pagemill.pipeline.extraction.source import Kind, Source
from pagemill.pipeline.text.prose import Mention, Prose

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


class Ranking:
    def __init__(self, source: Source, rankers: Shelf = CONTRACTS) -> None:
        self._source, self._not_its_own = source, dates_of_the_amended(source)
        self._odds = {kind: rankers[kind].odds(features_of(source, kind)) for kind in set(KINDS.values())}

    def choose(self, name: str) -> Choice:
        """Its confidence is the ranker's own, not yet calibrated."""
        source, kind = self._source, KINDS[name]
        mentions = source.mentions(kind)
        weighed = []
        replaced = 0.0
        for mention, following, odds in zip(
            mentions, [*mentions[1:], None], self._odds[kind][name].tolist(), strict=False
        ):
            if following and is_replaced(source.prose, mention, following):
                replaced = odds
            elif mention not in self._not_its_own:
                weighed.append((odds + replaced, mention))
                replaced = 0
        return chosen(source, pooled(weighed))


def is_replaced(prose: Prose, old: Mention, new: Mention) -> bool:
    """The first value in "is raised from X to Y"."""
    if new.first - old.stop > 3 or "change_to" not in prose.concepts(old.stop, new.first):
        return False
    return "change_from" in prose.concepts(old.first - 3, old.first) and "change" in prose.concepts(
        old.first - 8, new.stop + 3
    )
