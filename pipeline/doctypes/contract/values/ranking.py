"""Fields with one value, from the blended odds of their candidates."""

from itertools import zip_longest
from typing import NamedTuple

from pagemill.models.fields.blend import Blend
from pagemill.pipeline.doctypes.contract.values.candidates import BLANK, KINDS, OWN_DATE
from pagemill.pipeline.doctypes.contract.values.readings import Readings
from pagemill.pipeline.doctypes.contract.wording.front import dates_of_the_amended
from pagemill.pipeline.extraction.choosing import BENEFIT_OF_DOUBT, RIVAL, Choice, Weighed, chosen, pooled
from pagemill.pipeline.extraction.source import Source, ambiguous
from pagemill.pipeline.text.places import is_federation, is_state
from pagemill.pipeline.text.prose import Mention, Prose

STATE_REACH = 16  # words
QUOTED_AROUND = 45  # words on each side of a statement's cue


class Statement(NamedTuple):
    """The chance that the contract says a thing at all, and the words that most likely do."""

    chance: float
    words: range


class Ranking:
    def __init__(self, readings: Readings, blend: Blend) -> None:
        self._source = readings.source
        self._readings = readings
        self._blend = blend
        self._weighed = {name: self._weigh(name) for name in KINDS}

    def choose(self, name: str) -> Choice:
        """Its confidence is the readers' own, not yet calibrated."""
        weighed = self._weighed[name]
        values = [(odds, mention) for odds, mention in weighed if mention.value not in (BLANK, OWN_DATE)]
        stand_ins = pooled((odds, mention) for odds, mention in weighed if mention.value in (BLANK, OWN_DATE))
        if stand_ins and name == "effective_date":
            return self._with_own_date(values, stand_ins[0])
        if stand_ins and KINDS[name] == "durations":
            return self._unless_blank(values, stand_ins[0])
        return chosen(self._source, pooled(values))

    def has_rival(self, name: str, choice: Choice) -> bool:
        """Another value would have been given, had the chosen one not been there."""
        if choice.mention is None:
            return False
        others = [
            odds for odds, mention in self._weighed[name] if mention.value not in (choice.mention.value, OWN_DATE)
        ]
        return max(others, default=0) > 1

    def statement(self, name: str) -> Statement:
        odds = self._readings.odds(name, self._blend)
        if not odds.size:
            return Statement(0, range(0))
        cue = self._readings.candidates(name)[odds.argmax()]
        sentence = self._source.prose.sentence_at(cue.first)
        words = range(max(sentence.start, cue.first - QUOTED_AROUND), min(sentence.stop, cue.stop + QUOTED_AROUND))
        return Statement(float(odds.sum() / (1 + odds.sum())), words)

    def _weigh(self, name: str) -> list[Weighed]:
        source = self._source
        mentions = self._readings.candidates(name)
        all_odds = self._readings.odds(name, self._blend).tolist()
        not_its_own = dates_of_the_amended(source)
        weighed = []
        inherited = 0.0  # in "raised from X to Y", Y gets the odds of X
        for mention, following, odds in zip_longest(mentions, mentions[1:], all_odds):
            if following and is_replaced(source.prose, mention, following):
                inherited = odds
            elif mention not in not_its_own:
                meant = state_within(source, mention) if KINDS[name] == "places" else mention
                weighed.append((odds + inherited, meant))
                inherited = 0
        return weighed

    def _with_own_date(self, values: list[Weighed], pointer: Weighed) -> Choice:
        """The odds of "from the date hereof" go to whichever date the agreement bears, or to none."""
        pointer_odds, phrase = pointer
        borne = [(odds, date) for odds, date in self._weighed["agreement_date"] if date.value != OWN_DATE]
        share = pointer_odds / (1 + sum(odds for odds, _ in borne))
        passed_on = [(share * odds, date) for odds, date in borne]
        weighed = [(odds / (1 + share), date) for odds, date in [*values, *passed_on]]
        field, mention = chosen(self._source, pooled(weighed))
        if field.status == "found" and pointer_odds > sum(odds for odds, _ in values):
            field = field.model_copy(update={"evidence": field.evidence + self._source.quoted(phrase)})
        return Choice(field, mention)

    def _unless_blank(self, values: list[Weighed], blank: Weighed) -> Choice:
        blank_odds, place = blank
        ranked = pooled(values)
        best_odds = ranked[0][0] if ranked else 0
        if blank_odds >= max(BENEFIT_OF_DOUBT, RIVAL * best_odds):
            return Choice(ambiguous([], "It is redacted, or was left blank.", self._source.quoted(place)))
        field, mention = chosen(self._source, ranked)
        if field.confidence is None:
            return Choice(field, mention)
        total = 1 + sum(odds for odds, _ in ranked)
        return Choice(field.model_copy(update={"confidence": field.confidence * total / (total + blank_odds)}), mention)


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
