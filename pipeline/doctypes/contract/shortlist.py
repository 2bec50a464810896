"""The likeliest names, and how each stands to the others.

The first ranker sees one name at a time. It cannot know that a contract has two sides and standard terms have one,
or that a name is the best of a poor lot. A second ranker goes down its shortlist, and knows who is already taken.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pagemill.models.fields.calibration import logit
from pagemill.models.fields.ranker import Rankers
from pagemill.pipeline.doctypes.contract.name_features import genre_of, name_features
from pagemill.pipeline.doctypes.contract.name_kinds import kind_of_name
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.extraction.steps import step
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Mention, Prose

FEWEST, FAINTEST = 6, 0.02  # names on a shortlist, and the chance that any further one needs


class Party(NamedTuple):
    chance: float
    key: str
    mentions: list[Mention]  # the likeliest first
    kind: str

    def overlaps(self, other: "Party") -> bool:
        """A longer or shorter cut of the other name, or the same name without its legal form."""
        best, (short, long) = self.mentions[0], sorted([self, other], key=lambda party: len(party.key))
        if short.kind != "firm" == long.kind and long.key.startswith(short.key) and len(long.key) - len(short.key) < 5:
            return True
        return any(best.first < mention.stop and mention.first < best.stop for mention in other.mentions)


def shortlist_of(source: Source, rankers: Rankers) -> list[Party]:
    grouped: dict[str, list[tuple[float, Mention]]] = defaultdict(list)
    all_odds = rankers["names"].odds(name_features(source))["parties"].tolist()
    for odds, mention in sorted(zip(all_odds, source.mentions("names"), strict=True), key=lambda pair: -pair[0]):
        grouped[name_key(str(mention.value))].append((odds, mention))
    summed = sorted(((sum(odds for odds, _ in own), key) for key, own in grouped.items()), reverse=True)
    return [
        Party(odds / (1 + odds), key, [one for _, one in grouped[key]], kind_of_name(source.prose, grouped[key][0][1]))
        for rank, (odds, key) in enumerate(summed[:40])
        if rank < FEWEST or odds > FAINTEST
    ]


def party_features(source: Source, party: Party, taken: Sequence[Party], shortlist: Sequence[Party]) -> list[str]:
    prose, level, count = source.prose, logit(party.chance), min(len(taken), 3)
    later = [other for other in shortlist[shortlist.index(party) + 1 :] if not any(map(other.overlaps, taken))]
    cut = next((other for other in later if other.overlaps(party)), None)
    rival = next((other for other in later if not other.overlaps(party)), None)
    kinds = sorted({other.kind for other in taken})
    return [
        "bias",
        *(f"above {bound}" for bound in range(-28, min(24, math.ceil(4 * level)))),
        f"taken {count}",
        f"taken {count} {party.kind}",
        *(f"taken {count} {genre}" for genre in genre_of(prose)),
        *(f"taken {count} {genre} {party.kind}" for genre in genre_of(prose)),
        *(f"{party.kind} after {kinds} {count} {genre}" for genre in genre_of(prose)),
        f"{party.kind} after {kinds}",
        *(f"ahead by {gap} {count}" for gap in range(min(5, round(level - logit(rival.chance)) if rival else 5))),
        *(f"behind by {gap}" for gap in range(min(6, round(logit(taken[-1].chance) - level)) if taken else 0)),
        f"cut {cut and (min(3, int(level - logit(cut.chance))), len(cut.key) > len(party.key))}",
        *{f"{tie} {count > 1}" for other in taken for tie in _ties(prose, party, other)},
        *{f"{tie} {party.kind}" for other in taken for tie in _ties(prose, party, other)},
    ]


def _ties(prose: Prose, party: Party, other: Party) -> list[str]:
    own, theirs = party.mentions[0], other.mentions[0]
    one, next_one = sorted([own, theirs])
    is_later, gap = own > theirs, next_one.first - one.stop
    is_near = gap < 120 and prose.paragraph_of(next_one.first) - prose.paragraph_of(one.first) < 4
    between = prose.concepts(one.stop, next_one.first) if is_near else set()
    return [
        f"within {party.key in other.key} {other.key in party.key}",
        f"same brand {prose.words[own.first] == prose.words[theirs.first]}",
        f"apart {step(gap) // 2} {is_later}",
        f"same sentence {next_one.first in prose.sentence_at(one.first)}",
        f"same lead {prose.word(own.first - 1) == prose.word(theirs.first - 1)}",
        f"same tail {prose.word(own.stop) == prose.word(theirs.stop)} {is_near}",
        *(f"across {concept} {is_later}" for concept in between & {"also", "other_side", "represented", "affiliate"}),
        *[f"not parted {is_later}"] * (is_near and not between & {"also", "other_side"}),
    ]
