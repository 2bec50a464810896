"""The parties, each with the role that the contract gives it."""

from itertools import zip_longest

from pagemill.models.fields.ranker import CONTRACTS, Rankers
from pagemill.pipeline.doctypes.contract.shortlist import Party, party_features, shortlist_of
from pagemill.pipeline.doctypes.contract.signatories import in_preamble
from pagemill.pipeline.extraction.source import Source, listed
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.types.record import Field

LIKELY = 0.42  # under a half, since a name too many costs no more than a name too few, and the gate sees the doubt
ROLE_REACH = 70


def parties_of(source: Source, rankers: Rankers = CONTRACTS) -> Field:
    """Its confidence is the rankers' own, not yet calibrated."""
    chosen, confidence = _choose(source, rankers)
    names = sorted(_introduction(party, in_preamble(source)) for party in chosen)
    items = []
    for name, following in zip_longest(names, names[1:]):
        limit = following.first if following else len(source.prose.words)
        party = {"name": name.value, "role": _role(source.prose, name, limit)}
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


def _role(prose: Prose, name: Mention, limit: int) -> str | None:
    """What the contract goes on to call the party: (the "Supplier"), or: hereinafter Supplier."""
    following = range(name.stop, min(limit, name.stop + ROLE_REACH))
    role = _quoted_role(prose, following) or _unquoted_role(prose, following)
    if not role:
        return None
    if len(role) > 1 and prose.words[role.start] in prose.lexicon.articles:
        role = role[1:]
    return prose.printed(role.start, role.stop).strip(" ,.'’") or None


def _quoted_role(prose: Prose, words: range) -> range | None:
    quotes = [index for index in words if prose.words[index] == '"']
    if len(quotes) < 2:
        return None
    opening, closing = quotes[:2]
    if 1 < closing - opening < 7 and "agreement" not in prose.concepts(opening, closing):
        return range(opening + 1, closing)
    return None


def _unquoted_role(prose: Prose, words: range) -> range | None:
    """The first run of capitalised words after "hereinafter", or in a bracket right after the name."""
    cues = [hit.first for hit in prose.hits(words.start, words.stop) if hit.meaning == "called"]
    if not cues and prose.word(words.start) != "(":
        return None
    opening = cues[0] if cues else words.start
    capitals = [index for index in range(opening + 1, min(words.stop, opening + 7)) if prose.is_capitalised(index)]
    if not capitals:
        return None
    stop = capitals[0]
    while stop in capitals:
        stop += 1
    return range(capitals[0], stop)
