"""The parties, each with the role that the contract gives it."""

from itertools import zip_longest

from pagemill.models.fields.ranker import CONTRACTS, Rankers
from pagemill.pipeline.doctypes.contract.roles import role_of
from pagemill.pipeline.doctypes.contract.shortlist import Party, party_features, shortlist_of
from pagemill.pipeline.doctypes.contract.signatories import in_preamble
from pagemill.pipeline.extraction.source import Source, listed
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Field

LIKELY = 0.42  # under a half, since a name too many costs no more than a name too few, and the gate sees the doubt


def parties_of(source: Source, rankers: Rankers = CONTRACTS) -> Field:
    """Its confidence is the rankers' own, not yet calibrated."""
    chosen, confidence = _choose(source, rankers)
    names = sorted(_introduction(party, in_preamble(source)) for party in chosen)
    items = []
    for name, following in zip_longest(names, names[1:]):
        limit = following.first if following else len(source.prose.words)
        party = {"name": name.value, "role": role_of(source.prose, name, limit)}
        items.append((party, source.evidence(range(name.first, name.stop))))
    return listed(items, confidence)


def _choose(source: Source, rankers: Rankers) -> tuple[list[Party], float]:
    """Those on the shortlist who are parties, and the chance that each name was rightly decided."""
    shortlist = shortlist_of(source, rankers)
    chosen: list[Party] = []
    confidence = 1.0
    for party in shortlist:
        if any(map(party.overlaps, chosen)):
            continue
        features = party_features(source, party, chosen, shortlist)
        odds = rankers["parties"].odds([features])["party"].item()
        chance = odds / (1 + odds)
        if chance >= LIKELY:
            chosen.append(party)
            confidence *= chance
        else:
            confidence *= 1 - chance
    return chosen, confidence


def _introduction(party: Party, preamble: list[Mention]) -> Mention:
    """Its likeliest mention may be at the signatures, but the preamble gives its role."""
    return next((mention for mention in party.mentions if mention in preamble), party.mentions[0])
