"""When two spellings are one name. party_names.py and proper_names.py find names in a text."""

import re
from functools import cache, lru_cache

from pagemill.pipeline.text.languages import languages
from pagemill.pipeline.text.words import fold


@lru_cache(10_000)
def name_key(name: str) -> str:
    """Equal for two spellings of one name: "ACME Corp." and "Acme Corporation"."""
    equivalents = _equivalents()
    return "".join(equivalents.get(word, word) for word in re.findall(r"[^\W_]+", fold(name)))


@cache
def _equivalents() -> dict[str, str]:
    tables = [language.name_equivalents for language in languages().values()]
    return {fold(word): fold(equivalent) for table in tables for word, equivalent in table.items()}
