"""What the search index holds of a page beside its text. Workers make it, so it needs no SQL.

Broken words are made whole, so that they are found. Repeated words get a term that says how often they stand there,
so that the index can name the best pages for a word that is on every page, without each of them being scored.
"""

import re
import string
from collections import Counter
from functools import lru_cache

from pagemill.pipeline.text.words import fold

LEVELS = range(6, 0, -1)  # a word that stands 33 times or more, 17 to 32, 9 to 16, 5 to 8, 3 or 4, and twice
LINE_BREAK = r"-\n+"
_BROKEN_WORD = re.compile(r"-(?<=[^\W\d_]-)\n+(?=[^\W\d_])")
_MARKS_TO_SPACES = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))


def index_terms(text: str) -> str:
    whole = _BROKEN_WORD.sub("", text).replace("\0", " ")
    # The text keeps its own spelling too, since the hyphen of "opt-\nout" belongs to the word.
    mended = [paragraph for paragraph in whole.split("\n\n") if paragraph not in text] if whole != text else []
    words = fold(whole).encode(errors="replace").translate(_MARKS_TO_SPACES).decode().split()  # quicker as bytes
    repeats = [_marks(count) + word for word, count in Counter(words).items() if count > 1 and word.isalnum()]
    return "\n\n".join([*mended, " ".join(repeats)])


def repeat_term(word: str, level: int) -> str:
    """One word to either database, and none of any language."""
    return f"xx{level}{word}"


@lru_cache(1000)
def _marks(count: int) -> str:
    """What a word's term begins with, if it stands so many times."""
    return repeat_term("", min((count - 1).bit_length(), LEVELS[0]))
