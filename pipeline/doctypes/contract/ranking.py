"""Fields with one value: the rankers weigh each mention."""

from itertools import zip_longest

from pagemill.models.fields.ranker import CONTRACTS, Rankers
from pagemill.pipeline.doctypes.contract.features import features_of
from pagemill.pipeline.doctypes.contract.front import dates_of_the_amended
from pagemill.pipeline.extraction.choosing import Choice, chosen, pooled
from pagemill.pipeline.extraction.source import Kind, Source
from pagemill.pipeline.text.places import is_federation, is_state
from pagemill.pipeline.text.prose import Mention, Prose

STATE_REACH = 16  # words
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
    def __init__(self, source: Source, rankers: Rankers = CONTRACTS) -> None:
        self._source = source
        self._odds = {kind: rankers[kind].odds(features_of(source, kind)) for kind in set(KINDS.values())}

    def choose(self, name: str) -> Choice:
        """Its confidence is the ranker's own, not yet calibrated."""
        source = self._source
        kind = KINDS[name]
        mentions = source.mentions(kind)
        not_its_own = dates_of_the_amended(source)
        weighed = []
        inherited = 0.0  # in "raised from X to Y", Y gets the odds of X
        for mention, following, odds in zip_longest(mentions, mentions[1:], self._odds[kind][name].tolist()):
            if following and is_replaced(source.prose, mention, following):
                inherited = odds
            elif mention not in not_its_own:
                meant = state_within(source, mention) if kind == "places" else mention
                weighed.append((odds + inherited, meant))
                inherited = 0
        return chosen(source, pooled(weighed))


def state_within(source: Source, place: Mention) -> Mention:
    """In "the laws of the United States and the State of Oregon" the country stands for the state."""
    prose = source.prose
    if not is_federation(place.value):
        return place
    for other in source.mentions("places", prose.sentence_at(place.first)):
        earlier, later = sorted([place, other], key=lambda mention: mention.first)
        is_near = later.first - earlier.stop <= STATE_REACH
        if is_state(other.value) and is_near and "courts" not in prose.concepts(earlier.first - 5, later.first):
            return other
    return place


def is_replaced(prose: Prose, old: Mention, new: Mention) -> bool:
    """The first value in "is raised from X to Y"."""
    if new.first - old.stop > 3 or "change_to" not in prose.concepts(old.stop, new.first):
        return False
    follows_from = "change_from" in prose.concepts(old.first - 3, old.first)
    return follows_from and "change" in prose.concepts(old.first - 8, new.stop + 3)
