"""The likeliest names, and how each stands to the others.

The first ranker sees one name at a time. It cannot know that a contract has two sides and standard terms have one,
or that a name is the best of a poor lot. A second ranker goes down its shortlist, and knows who is already taken.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from pagemill.models.fields.calibration import logit
from pagemill.models.fields.ranker import Rankers
from pagemill.pipeline.doctypes.contract.name_features import genre_of, name_features
from pagemill.pipeline.doctypes.contract.name_kinds import kind_of_name
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.extraction.steps import step
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Mention, Prose

MIN_NAMES = 6
MAX_NAMES = 40
MIN_ODDS = 0.02  # for any name past the first MIN_NAMES


class Party(NamedTuple):
    chance: float
    key: str
    mentions: list[Mention]  # the likeliest first
    kind: str

    def overlaps(self, other: "Party") -> bool:
        """A longer or shorter cut of the other name, or the same name without its legal form."""
        short, long = sorted([self, other], key=lambda party: len(party.key))
        has_short_suffix = long.key.startswith(short.key) and len(long.key) - len(short.key) < 5
        if has_short_suffix and long.kind == "firm" and short.kind != "firm":
            return True
        best = self.mentions[0]
        return any(best.first < mention.stop and mention.first < best.stop for mention in other.mentions)


def shortlist_of(source: Source, rankers: Rankers) -> list[Party]:
    all_odds = rankers["names"].odds(name_features(source))["parties"].tolist()
    weighed = zip(all_odds, source.mentions("names"), strict=True)
    mentions: dict[str, list[Mention]] = defaultdict(list)
    total_odds: dict[str, float] = defaultdict(float)
    for odds, mention in sorted(weighed, key=itemgetter(0), reverse=True):
        key = name_key(str(mention.value))
        mentions[key].append(mention)
        total_odds[key] += odds

    ranked = sorted(total_odds, key=lambda key: (total_odds[key], key), reverse=True)
    shortlist = []
    for rank, key in enumerate(ranked[:MAX_NAMES]):
        odds = total_odds[key]
        if rank < MIN_NAMES or odds > MIN_ODDS:
            kind = kind_of_name(source.prose, mentions[key][0])
            shortlist.append(Party(odds / (1 + odds), key, mentions[key], kind))
    return shortlist


def party_features(source: Source, party: Party, taken: Sequence[Party], shortlist: Sequence[Party]) -> list[str]:
    level = logit(party.chance)
    count = min(len(taken), 3)
    later = [other for other in shortlist[shortlist.index(party) + 1 :] if not any(map(other.overlaps, taken))]
    cut = next((other for other in later if other.overlaps(party)), None)
    rival = next((other for other in later if not other.overlaps(party)), None)
    kinds = sorted({other.kind for other in taken})
    genres = genre_of(source)
    ties = [tie for other in taken for tie in _ties(source.prose, party, other)]
    lead = round(level - logit(rival.chance)) if rival else 5
    lag = round(logit(taken[-1].chance) - level) if taken else 0
    against_cut = None
    if cut:
        against_cut = (min(3, int(level - logit(cut.chance))), len(cut.key) > len(party.key))
    return [
        "bias",
        *(f"above {bound}" for bound in range(-28, min(24, math.ceil(4 * level)))),
        f"taken {count}",
        f"taken {count} {party.kind}",
        *(f"taken {count} {genre}" for genre in genres),
        *(f"taken {count} {genre} {party.kind}" for genre in genres),
        *(f"{party.kind} after {kinds} {count} {genre}" for genre in genres),
        f"{party.kind} after {kinds}",
        *(f"ahead by {gap} {count}" for gap in range(min(5, lead))),
        *(f"behind by {gap}" for gap in range(min(6, lag))),
        f"cut {against_cut}",
        *{f"{tie} {count > 1}" for tie in ties},
        *{f"{tie} {party.kind}" for tie in ties},
    ]


def _ties(prose: Prose, party: Party, other: Party) -> list[str]:
    own, theirs = party.mentions[0], other.mentions[0]
    one, next_one = sorted([own, theirs])
    is_later = own > theirs
    gap = next_one.first - one.stop
    is_near = gap < 120 and prose.paragraph_of(next_one.first) - prose.paragraph_of(one.first) < 4
    between = prose.concepts(one.stop, next_one.first) if is_near else set()
    ties = [
        f"within {party.key in other.key} {other.key in party.key}",
        f"same brand {prose.words[own.first] == prose.words[theirs.first]}",
        f"apart {step(gap) // 2} {is_later}",
        f"same sentence {next_one.first in prose.sentence_at(one.first)}",
        f"same lead {prose.word(own.first - 1) == prose.word(theirs.first - 1)}",
        f"same tail {prose.word(own.stop) == prose.word(theirs.stop)} {is_near}",
        *(f"across {concept} {is_later}" for concept in between & {"also", "other_side", "represented", "affiliate"}),
    ]
    if is_near and not between & {"also", "other_side"}:
        ties.append(f"not parted {is_later}")
    return ties
