"""The words by which users' own fields are read. en.toml explains the keys of its `field_wording`."""

from functools import cache

from pagemill.pipeline.text.languages import languages
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.words import Hit, Phrasebook


@cache
def wording(*keys: str, codes: tuple[str, ...] = ()) -> Phrasebook:
    """Each phrase means its key. Without `codes` it is that of all languages, since forms mix them."""
    tables = [languages()[code].field_wording for code in codes or languages()]
    return Phrasebook((phrase, key) for table in tables for key in keys for phrase in table.get(key, ()))


def phrase_at(prose: Prose, index: int, *keys: str) -> Hit | None:
    """The longest phrase for one of the keys that starts at a word."""
    return wording(*keys).at(prose.words, index)
