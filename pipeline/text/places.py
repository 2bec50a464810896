"""Places that are named in the same breath as a law."""

from pagemill.pipeline.text.languages import common
from pagemill.pipeline.text.prose import Mention, Prose

WORDS_BEFORE = 10
WORDS_AFTER = 30


def is_federation(place: object) -> bool:
    return place in common()["federations"]


def is_state(place: object) -> bool:
    """Or a province or the like. "England and Wales" is one too."""
    return place in common()["us_states"] or str(place).split(" and ")[0] in common()["jurisdictions"]


def is_wholly_american(prose: Prose) -> bool:
    """It speaks of the law of a US state, and names no place outside the United States."""
    states = set(common()["us_states"])
    if states.isdisjoint(place.value for place in places_of_law_in(prose)):
        return False
    return all(hit.meaning in states or hit.meaning == "United States" for hit in prose.longest(prose.lexicon.places))


def places_of_law_in(prose: Prose) -> list[Mention]:
    found: list[Mention] = []
    searched_to = 0
    for law in sorted([*prose.hits_of("law"), *prose.hits_of("governed")], key=lambda hit: (hit.first, -hit.stop)):
        first = max(searched_to, law.first - WORDS_BEFORE)
        if found:
            first = max(first, found[-1].stop)
        searched_to = law.stop + WORDS_AFTER
        hits = prose.lexicon.places.longest(prose.words, first, searched_to)
        found += [Mention(hit.first, hit.stop, (hit.meaning,)) for hit in hits]
    return found
