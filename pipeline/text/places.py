"""Places that are named in the same breath as a law."""

from pagemill.pipeline.text.languages import common, phrases
from pagemill.pipeline.text.prose import Mention, Prose

REACH = 30  # words


def is_federation(place: object) -> bool:
    return place in phrases(common()["federations"])


def is_state(place: object) -> bool:
    """Or a province or the like. "England and Wales" is one too."""
    return str(place).split(" and ")[0] in phrases(common()["jurisdictions"])


def places_of_law_in(prose: Prose) -> list[Mention]:
    found: list[Mention] = []
    searched = 0
    for law in prose.hits(0, len(prose.words)):
        if law.meaning in ("law", "governed"):
            first, searched = max(searched, law.first - REACH // 3), law.stop + REACH
            hits = prose.lexicon.places.longest(prose.words, max(first, found[-1].stop if found else 0), searched)
            found += [Mention(hit.first, hit.stop, (hit.meaning,)) for hit in hits]
    return found
