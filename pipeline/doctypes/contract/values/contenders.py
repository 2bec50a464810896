"""The first reading: the rankers weigh every candidate, and the few with a real chance go on to the second."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from pagemill.models.fields.ranker import Rankers
from pagemill.pipeline.doctypes.contract.parties.shortlist import Party
from pagemill.pipeline.doctypes.contract.values.candidates import RANKER_OF, candidates_of
from pagemill.pipeline.doctypes.contract.values.features import features_of
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.prose import Mention

LEAST_CHANCE = 0.01
MOST_CONTENDERS = 3  # for each output
MOST_OF_A_VALUE = 2
MOST_NAMES = 16

Odds = Mapping[str, np.ndarray]  # for each output, those of each of its ranker's candidates


def first_odds(source: Source, rankers: Rankers) -> Odds:
    odds = {}
    for ranker in set(RANKER_OF.values()):
        odds.update(rankers[ranker].odds(features_of(source, ranker)))
    return odds


def contenders_of(source: Source, odds: Odds) -> dict[str, list[int]]:
    """For each output, the numbers of its likeliest candidates."""
    contenders = {}
    for name, ranker in RANKER_OF.items():
        candidates = candidates_of(source)[ranker]
        chances = odds[name] / (1 + odds[name].sum())
        taken: Counter[str] = Counter()
        numbers = []
        for number in np.argsort(-chances)[:MOST_CONTENDERS].tolist():
            value = str(candidates[number].value)
            if chances[number] >= LEAST_CHANCE and taken[value] < MOST_OF_A_VALUE:
                taken[value] += 1
                numbers.append(number)
        contenders[name] = numbers
    return contenders


def mentions_to_read(
    source: Source, contenders: Mapping[str, list[int]], shortlist: Sequence[Party]
) -> Iterator[Mention]:
    for name, numbers in contenders.items():
        candidates = candidates_of(source)[RANKER_OF[name]]
        yield from (candidates[number] for number in numbers)
    for party in shortlist[:MOST_NAMES]:
        if party.chance >= LEAST_CHANCE:
            yield party.mentions[0]
