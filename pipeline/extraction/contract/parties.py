"""The parties, each with the role that the contract gives it."""

from collections import defaultdict
from typing import NamedTuple

from pagemill.models.ranker import CONTRACTS, Shelf
from pagemill.pipeline.extraction.contract.name_features import name_features
from pagemill.pipeline.extraction.source import Source, listed
from pagemill.pipeline.record import Field
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Mention, Prose

LIKELY = 0.4
LIKELY_ENOUGH = (0.2, 0.25)  # for the first and second party: a contract has two, though one may be unnamed
ROLE_REACH = 70


class Party(NamedTuple):
    chance: float
    key: str
    mentions: list[Mention]  # the likeliest first


def parties_of(source: Source, rankers: Shelf = CONTRACTS) -> Field:
    """Its confidence is the ranker's own, not yet calibrated."""
    names = rankers["names"]
    grouped: dict[str, list[tuple[float, Mention]]] = defaultdict(list)
    for mention, odds in zip(
        source.mentions("names"), names.odds(name_features(source))["parties"].tolist(), strict=True
    ):
        grouped[name_key(str(mention.value))].append((odds, mention))
    candidates = []
    for key, own in grouped.items():
        odds = sum(weight for weight, _ in own)
        candidates.append(
            Party(odds / (1 + odds), key, [mention for _, mention in sorted(own, key=lambda pair: -pair[0])])
        )

    chosen: list[Party] = []
    confidence = 1.0
    for party in sorted(candidates, key=lambda party: -party.chance)[:40]:
        if any(_is_same(party, other) for other in chosen):
            confidence *= 1 - party.chance / 2
        elif party.chance >= (*LIKELY_ENOUGH, LIKELY)[min(len(chosen), 2)]:
            chosen.append(party)
            confidence *= party.chance
        else:
            confidence *= 1 - party.chance
    named = sorted(party.mentions[0] for party in chosen)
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


def _is_same(party: Party, other: Party) -> bool:
    """A longer or shorter cut of a name that is already taken."""
    best = party.mentions[0]
    if any(best.first < mention.stop and mention.first < best.stop for mention in other.mentions):
        return True
    return party.chance < 0.8 and (party.key in other.key or other.key in party.key)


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
