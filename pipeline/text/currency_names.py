"""The currency that a person means by a code, a sign or a name."""

from functools import cache

from babel.core import get_global

from pagemill.pipeline.text.currencies import sharing
from pagemill.pipeline.text.languages import DEFAULT_LANGUAGE, common
from pagemill.pipeline.text.lexicon import mixed_lexicon
from pagemill.pipeline.text.words import words_of


def currency_code(typed: str, usual: str | None = None) -> str:
    """A sign that currencies share, such as "$", stands for the `usual` one if it can. Raises ValueError."""
    if typed.upper() in _legal_tender():
        return typed.upper()
    words = words_of(typed)
    hit = next(mixed_lexicon(DEFAULT_LANGUAGE).currencies.longest(words), None)
    if hit is None or hit.stop - hit.first < len(words):
        raise ValueError(f"{typed!r} is no currency; give its ISO code, such as EUR")
    shared = list(common()["dollars"].values()) if hit.meaning == "$" else sharing(hit.meaning)
    if not shared:
        return hit.meaning
    if usual not in shared:
        raise ValueError(f"{typed!r} stands for several currencies; give a code, such as {shared[0]}")
    return str(usual)


@cache
def _legal_tender() -> frozenset[str]:
    """Today's and yesterday's, since papers may be old."""
    by_country = get_global("territory_currencies").values()
    return frozenset(code for currencies in by_country for code, _, _, is_tender in currencies if is_tender)
