"""What two readers that err in different ways make of a contract's candidates.

The rankers weigh every candidate by its features. The encoder then reads the passages around those in doubt.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from pagemill.models.fields.blend import Blend, Inputs
from pagemill.models.fields.calibration import logit
from pagemill.models.fields.ranker import Rankers
from pagemill.pipeline.doctypes.contract.parties.shortlist import Party, shortlist_of
from pagemill.pipeline.doctypes.contract.values.candidates import RANKER_OF, candidates_of
from pagemill.pipeline.doctypes.contract.values.contenders import contenders_of, first_odds, mentions_to_read
from pagemill.pipeline.doctypes.contract.values.date_features import is_only_effective
from pagemill.pipeline.doctypes.contract.values.passages import is_english, passage_of, span_of, stretches_around
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.prose import Mention

SETTLED = 0.995  # where the ranker is this sure, the encoder gained nothing in cross-validation
DOUBT = 0.05  # with a chance this near to 0 or 1, it so seldom overturns the ranker that no passage is read for that
LARGEST_SCORE = 9  # past this, one reader's certainty would drown the other
# A value is likelier where the contract has these too.
_COMPANIONS = {
    "agreement_date": ["effective_date"],
    "effective_date": ["agreement_date"],
    "expiration_date": ["fixed_term", "term"],
    "term": ["fixed_term", "expiration_date"],
    "fixed_term": ["term", "expiration_date", "auto_renews"],
    "auto_renews": ["fixed_term", "renewal_term", "renewal_notice"],
    "renewal_term": ["auto_renews", "fixed_term"],
    "renewal_notice": ["auto_renews", "renewal_term"],
}


class _Scores(NamedTuple):
    """Logarithms of odds. The encoder has none for what it did not read."""

    ranker: float
    encoder: float | None

    def inputs(self) -> dict[str, float]:
        if self.encoder is None:
            return {"bias alone": 1, "ranker alone": self.ranker}
        return {"bias": 1, "ranker": self.ranker, "encoder": self.encoder}

    def even_odds(self) -> float:
        return math.exp(self.ranker if self.encoder is None else (self.ranker + self.encoder) / 2)


class Readings:
    def __init__(self, source: Source, rankers: Rankers) -> None:
        self.source = source
        self.first = first_odds(source, rankers)
        self.contenders = contenders_of(source, self.first)
        self.shortlist = shortlist_of(source, rankers)
        self._stretches = stretches_around(source.prose, self._mentions_in_doubt()) if is_english(source) else []
        self._second = [rankers.encoder.read(passage_of(source.prose, stretch.words)) for stretch in self._stretches]
        self._scores = {key: scores for name in RANKER_OF for key, scores in self._contenders_scores(name).items()}
        self._presence = {name: self._chance_of_any(name) for name in RANKER_OF}

    def candidates(self, name: str) -> list[Mention]:
        return candidates_of(self.source)[RANKER_OF[name]]

    def odds(self, name: str, blend: Blend) -> np.ndarray:
        """For each candidate. Those that only the ranker weighed keep the small chance that it gave them."""
        numbers = self.contenders[name]
        blended = [math.exp(blend.score(name, self.inputs(name, number))) for number in numbers]
        chances = self.first[name] / (1 + self.first[name].sum())
        odds = chances * (1 + sum(blended))
        odds[numbers] = blended
        return odds

    def parties(self, blend: Blend) -> list[Party]:
        """The shortlist with blended chances, the likeliest first."""
        all_odds = [math.exp(blend.score("parties", self.party_inputs(party))) for party in self.shortlist]
        blended = [
            party._replace(chance=odds / (1 + odds)) for party, odds in zip(self.shortlist, all_odds, strict=True)
        ]
        return sorted(blended, key=lambda party: party.chance, reverse=True)

    def inputs(self, name: str, number: int) -> Inputs:
        """Beside both scores: whether the contract has the field's companions, and which other field this may be."""
        inputs = self._scores[name, number].inputs()
        for other in _COMPANIONS.get(name, ()):
            inputs[f"has {other}"] = self._presence[other] - 0.5
        for other in RANKER_OF:
            if other != name and RANKER_OF[other] == RANKER_OF[name] and (other, number) in self._scores:
                odds = self._scores[other, number].even_odds()
                inputs[f"is {other}"] = odds / (1 + odds)
        if name == "agreement_date" and is_only_effective(self.source.prose, self.candidates(name)[number]):
            inputs["only effective"] = 1
        return inputs

    def party_inputs(self, party: Party) -> Inputs:
        second = self._second_score("parties", party.mentions)
        return _Scores(logit(party.chance), None if second is None else _bounded([second])[0]).inputs()

    def _mentions_in_doubt(self) -> Iterator[Mention]:
        contenders = {
            name: numbers for name, numbers in self.contenders.items() if any(map(_is_in_doubt, self._chances(name)))
        }
        names = [party for party in self.shortlist if _is_in_doubt(party.chance)]
        return mentions_to_read(self.source, contenders, names)

    def _chances(self, name: str) -> list[float]:
        """The ranker's, for each distinct value among the contenders."""
        odds = self.first[name]
        by_value: dict[str, float] = defaultdict(float)
        for number in self.contenders[name]:
            by_value[str(self.candidates(name)[number].value)] += odds[number] / (1 + odds.sum())
        return list(by_value.values())

    def _contenders_scores(self, name: str) -> dict[tuple[str, int], _Scores]:
        numbers = self.contenders[name]
        first = _bounded(np.log(self.first[name][numbers]).tolist())
        second = _bounded(self._second_scores(name))
        return {(name, number): _Scores(*scores) for number, *scores in zip_longest(numbers, first, second)}

    def _second_scores(self, name: str) -> list[float]:
        """For all of the contenders or for none. The encoder may have read them for the sake of another field."""
        if not self._stretches or max(self._chances(name), default=0) >= SETTLED:
            return []
        scores = [self._second_score(name, [self.candidates(name)[number]]) for number in self.contenders[name]]
        read = [score for score in scores if score is not None]
        return read if len(read) == len(scores) else []

    def _second_score(self, name: str, mentions: list[Mention]) -> float | None:
        """That of any of the mentions that the encoder read."""
        spans = [span for mention in mentions if (span := span_of(mention, self._stretches))]
        scores = [self._second[span.passage].of(name, span.words) for span in spans]
        return float(np.logaddexp.reduce(scores)) if scores else None

    def _chance_of_any(self, name: str) -> float:
        odds = sum(self._scores[name, number].even_odds() for number in self.contenders[name])
        return odds / (1 + odds)


def _is_in_doubt(chance: float) -> bool:
    return DOUBT <= chance < 1 - DOUBT


def _bounded(scores: list[float]) -> list[float]:
    """Rivals come down together, so that the gaps between them stay."""
    excess = max([LARGEST_SCORE, *scores]) - LARGEST_SCORE
    return [max(-LARGEST_SCORE, score - excess) for score in scores]
