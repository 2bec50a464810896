"""The parties, each with the role that the contract gives it."""

from pagemill.models.fields.ranker import Rankers
from pagemill.pipeline.doctypes.contract.parties.name_kinds import names_of
from pagemill.pipeline.doctypes.contract.parties.preamble import preamble_of
from pagemill.pipeline.doctypes.contract.parties.roles import role_of
from pagemill.pipeline.doctypes.contract.parties.shortlist import Party, party_features
from pagemill.pipeline.doctypes.contract.parties.standing import LISTED
from pagemill.pipeline.extraction.source import EVEN, Source, listed
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Field

LONG_LIST = 4  # parties
LIKELY = 0.42  # under a half, since a name too many costs no more than a name too few, and the gate sees the doubt


def parties_of(source: Source, shortlist: list[Party], rankers: Rankers) -> Field:
    """Its confidence is the rankers' own, not yet calibrated."""
    chosen, confidence = _choose(source, shortlist, rankers)
    preamble = [item.name for item in preamble_of(source)]
    introduced = sorted((_introduction(party, preamble), party.mentions[0]) for party in chosen)
    limits = [*(introduction.first for introduction, _ in introduced), len(source.prose.words)][1:]
    keys = names_of(source).keys
    items = []
    for (introduction, likeliest), limit in zip(introduced, limits, strict=True):
        name = introduction if keys[introduction] == keys[likeliest] else likeliest
        party = {"name": name.value, "role": role_of(source.prose, introduction, limit)}
        items.append((party, source.evidence(range(name.first, name.stop))))
    return listed(items, confidence)


def _choose(source: Source, shortlist: list[Party], rankers: Rankers) -> tuple[list[Party], float]:
    """Those on the shortlist who are parties, and the chance that each name was rightly decided."""
    chosen: list[Party] = []
    confidence = 1.0
    for party in shortlist:
        if any(map(party.overlaps, chosen)):
            continue
        features = party_features(source, party, chosen, shortlist)
        odds = rankers["parties"].odds([features])["party"].item()
        chance = odds / (1 + odds)
        if _continues_long_list(party, chosen):
            chance = max(chance, EVEN)
        if chance >= LIKELY:
            chosen.append(party)
            confidence *= chance
        else:
            confidence *= 1 - chance
    return chosen, confidence


def _continues_long_list(party: Party, chosen: list[Party]) -> bool:
    """The rankers have seen few long preambles, and grow doubtful towards the end of one."""
    listed_before = sum(LISTED in other.spelt for other in chosen)
    return party.kind == "firm" and LISTED in party.spelt and listed_before >= LONG_LIST


def _introduction(party: Party, preamble: list[Mention]) -> Mention:
    """Its likeliest mention may be at the signatures, but the preamble gives its role."""
    return next((mention for mention in party.mentions if mention in preamble), party.mentions[0])
