"""The likeliest names, and how each stands to the others.

The first ranker sees one name at a time. It cannot know that a contract has two sides and standard terms have one,
or that a name is the best of a poor lot. A second ranker goes down its shortlist, and knows who is already taken.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from rapidfuzz import fuzz

from pagemill.models.fields.calibration import logit
from pagemill.models.fields.ranker import Rankers
from pagemill.pipeline.doctypes.contract.parties.name_features import genre_of, name_features, setting_of
from pagemill.pipeline.doctypes.contract.parties.name_kinds import names_of
from pagemill.pipeline.doctypes.contract.parties.preamble import preamble_of
from pagemill.pipeline.doctypes.contract.parties.signature_blocks import signatures_of
from pagemill.pipeline.doctypes.contract.parties.standing import HEAD, LISTED, REPRESENTS, SIGNS_FOR_SELF, standing_of
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.extraction.steps import step
from pagemill.pipeline.text.name_cues import is_described
from pagemill.pipeline.text.prose import Mention, Prose

MIN_NAMES = 10
MAX_NAMES = 120
MIN_ODDS = 0.02  # for any name past the first MIN_NAMES that neither parser took


class Party(NamedTuple):
    chance: float
    key: str
    mentions: list[Mention]  # the likeliest first
    kind: str
    stem: str  # its key without the legal form
    standing: set[str]  # where the preamble and the signature blocks have it
    spelt: set[str]  # where they have it in just this spelling
    place: Mention | None  # where a parser took just this cut for a name

    @property
    def signs(self) -> bool:
        return HEAD in self.standing or SIGNS_FOR_SELF in self.standing

    def stands_beside(self, other: "Party") -> bool:
        """Both spellings are in the preamble, or both sign."""
        return not self.spelt.isdisjoint(other.spelt & {LISTED, HEAD})

    def overlaps(self, other: "Party") -> bool:
        """A longer or shorter cut of the other name, or the same name without its legal form."""
        if self.stem == other.stem and not self.stands_beside(other):
            is_shortened = self.key.startswith(other.key) or other.key.startswith(self.key)
            if is_shortened or "firm" not in (self.kind, other.kind):
                return True
        if self.place and other.place:  # "Fund L.P." and "Fund L.P. II" each have a block of their own
            return _share_words(self.place, other.place)
        return any(_share_words(self.mentions[0], mention) for mention in other.mentions)


def _share_words(one: Mention, other: Mention) -> bool:
    return one.first < other.stop and other.first < one.stop


def shortlist_of(source: Source, rankers: Rankers) -> list[Party]:
    names = names_of(source)
    all_odds = rankers["names"].odds(name_features(source))["parties"].tolist()
    weighed = zip(all_odds, source.mentions("names"), strict=True)
    fuller = _fuller_spellings(source)
    mentions: dict[str, list[Mention]] = defaultdict(list)
    total_odds: dict[str, float] = defaultdict(float)
    for odds, mention in sorted(weighed, key=itemgetter(0), reverse=True):
        key = fuller.get(mention) or names.keys[mention]
        mentions[key].append(mention)
        total_odds[key] += odds

    ranked = sorted(total_odds, key=lambda key: (total_odds[key], key), reverse=True)
    shortlist = []
    for rank, key in enumerate(ranked[:MAX_NAMES]):
        odds = total_odds[key]
        fullest_first = sorted(mentions[key], key=lambda mention: mention in fuller)
        party = _party(source, odds / (1 + odds), fullest_first)
        is_likely = rank < MIN_NAMES or odds > MIN_ODDS or bool(party.spelt) or party.signs
        if is_likely and party.standing != {REPRESENTS}:
            shortlist.append(party)
    return shortlist


def _party(source: Source, chance: float, mentions: list[Mention]) -> Party:
    names = names_of(source)
    standing = standing_of(source)
    best = mentions[0]
    return Party(
        chance=chance,
        key=names.keys[best],
        mentions=mentions,
        kind=names.kinds[best],
        stem=names.stems[best],
        standing=standing.of_name(best),
        spelt=standing.of_spelling(best),
        place=next((mention for mention in mentions if mention in standing.places), None),
    )


def _fuller_spellings(source: Source) -> dict[Mention, str]:
    """The key of "ACME, INC." for an "Acme" in the preamble, unless both are listed there."""
    if not source.prose.lexicon.main.title_case_names:
        return {}
    names = names_of(source)
    listed = [item.name for item in preamble_of(source)]
    stems = Counter(names.stems[name] for name in listed)
    firms = {names.stems[name]: names.keys[name] for name in signatures_of(source).heads if names.kinds[name] == "firm"}
    bare = [name for name in listed if names.kinds[name] != "firm" and stems[names.stems[name]] == 1]
    return {name: firms[names.stems[name]] for name in bare if names.stems[name] in firms}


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
    with_cuts = logit(1 - math.prod(1 - other.chance for other in [party, *later] if other.overlaps(party)))
    beside = f"beside {sum(map(party.stands_beside, taken[:2]))} of {min(count, 2)}"
    against_cut = None
    if cut:
        against_cut = (min(3, int(level - logit(cut.chance))), len(cut.key) > len(party.key))
    return [
        "bias",
        *[f"above {bound}" for bound in range(-28, min(24, math.ceil(4 * level)))],
        *[f"with its cuts above {bound}" for bound in range(-5, min(5, math.ceil(with_cuts)))],
        *[f"{beside} above {bound}" for bound in range(-3, min(4, math.ceil(level)))],
        f"taken {count}",
        f"taken {count} {party.kind}",
        *[f"taken {count} {genre}" for genre in genres],
        *[f"taken {count} {genre} {party.kind}" for genre in genres],
        *[f"{party.kind} after {kinds} {count} {genre}" for genre in genres],
        f"{party.kind} after {kinds}",
        *[f"ahead by {gap} {count}" for gap in range(min(5, lead))],
        *[f"behind by {gap}" for gap in range(min(6, lag))],
        f"cut {against_cut}",
        *{f"{tie} {count > 1}" for tie in ties},
        *{f"{tie} {party.kind}" for tie in ties},
        *[f"{feature} {setting_of(source)}" for feature in _against_the_taken(source, party, taken)],
        f"rival {rival and (LISTED in rival.standing, rival.signs)} {LISTED in party.standing} {party.signs} {count}",
    ]


def _against_the_taken(source: Source, party: Party, taken: Sequence[Party]) -> list[str]:
    """A name is likelier if it stands where the taken ones do, and less so if it is one of them spelt otherwise."""
    count = min(len(taken), 2)
    is_listed = LISTED in party.standing
    stands = f"{is_listed} {party.signs}"
    listed = sum(LISTED in other.standing for other in taken)
    signing = sum(other.signs for other in taken)
    likest = max(taken, key=lambda other: fuzz.ratio(party.stem, other.stem), default=None)
    features = [
        f"stands {stands} {count}",
        f"stands {stands} {count} {party.kind}",
        f"stands {stands} after {min(listed, 2)} listed",
        f"stands {stands} after {min(signing, 2)} signing",
        f"stands {stands} all listed {listed == len(taken)} all sign {signing == len(taken)} {count}",
        f"preamble of {min(len(preamble_of(source)), 3)} {is_listed} {count}",
        *party.standing,
        f"heads {step(len(signatures_of(source).heads)) // 2} {stands} {count}",
        f"beside one {any(map(party.stands_beside, taken))} {count} {party.kind}",
        f"signs for self {SIGNS_FOR_SELF in party.standing} {party.kind} after {[other.kind for other in taken[:3]]}",
        *[f"{place} {count}" for place in party.standing],
        *[f"{place} {party.kind}" for place in party.standing],
        *[f"{genre} {stands} {count} {party.kind == 'person'}" for genre in genre_of(source)],
        f"own cut {party.place is not None} {stands}",
        f"described {is_described(source.prose, (party.place or party.mentions[0]).stop)} {stands}",
    ]
    if likest:
        likeness = max(5, int(fuzz.ratio(party.stem, likest.stem)) // 10)
        side_by_side = party.stands_beside(likest)
        features += [f"alike {bound} {side_by_side}" for bound in range(6, likeness + 1)]
        features.append(f"alike {likeness > 6} {stands} {LISTED in likest.standing} {likest.signs}")
    return features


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
        *[f"across {concept} {is_later}" for concept in between & {"also", "other_side", "represented", "affiliate"}],
    ]
    if is_near and not between & {"also", "other_side"}:
        ties.append(f"not parted {is_later}")
    return ties
