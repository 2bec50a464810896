"""The parties, each with the role that the contract gives it."""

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
    shortlist, chosen, confidence = shortlist_of(source, rankers), list[Party](), 1.0
    for party in shortlist:
        if not any(map(party.overlaps, chosen)):
            [odds] = rankers["parties"].odds([party_features(source, party, chosen, shortlist)])["party"].tolist()
            chance = odds / (1 + odds)
            chosen += [party] * (chance >= LIKELY)
            confidence *= chance if chance >= LIKELY else 1 - chance
    preamble = list(in_preamble(source))
    named = sorted(_introduction(party, preamble) for party in chosen)
    limits = [mention.first for mention in named[1:]] + [len(source.prose.words)]
    return listed(
        [
            (
                {"name": mention.value, "role": _role(source.prose, mention, limit)},
                source.evidence(range(mention.first, mention.stop)),
            )
            for mention, limit in zip(named, limits, strict=False)
        ],
        confidence,
    )


def _introduction(party: Party, preamble: list[Mention]) -> Mention:
    """Its likeliest mention may be at the signatures, but the preamble gives its role."""
    return next((mention for mention in party.mentions if mention in preamble), party.mentions[0])


def _role(prose: Prose, name: Mention, limit: int) -> str | None:
    """What the contract goes on to call the party: (the "Supplier"), or: hereinafter Supplier."""
    stop = min(limit, name.stop + ROLE_REACH)
    called = next((hit.first for hit in prose.hits(name.stop, stop) if hit.meaning == "called"), None)
    quotes = [index for index in range(name.stop, stop) if prose.words[index] == '"']
    if len(quotes) > 1 and 1 < quotes[1] - quotes[0] < 7 and "agreement" not in prose.concepts(quotes[0], quotes[1]):
        role = range(quotes[0] + 1, quotes[1])
    elif called is not None or prose.word(name.stop) == "(":
        opening = name.stop if called is None else called
        capitals = [index for index in range(opening + 1, min(stop, opening + 7)) if prose.is_capitalised(index)]
        if not capitals:
            return None
        role = range(capitals[0], next(index for index in range(capitals[0], stop + 1) if index not in capitals))
    else:
        return None
    first = role.start + (len(role) > 1 and prose.words[role.start] in prose.lexicon.articles)
    return prose.printed(first, role.stop).strip(" ,.'’") or None
