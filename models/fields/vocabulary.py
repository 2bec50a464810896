"""Words to the pieces that the encoder knows.

The `tokenizers` library does the same, but would bring a model hub's client into the base install.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

OPENING, CLOSING, UNKNOWN = range(3)  # the numbers of the first pieces
INNER = "##"  # marks a piece that does not open its word
LONGEST_WORD = 32  # characters
_PARTS = re.compile(r"[^\W_]+|_+|\S")


class Vocabulary:
    """BERT's WordPiece, for words in small letters and without accents."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self._numbers = {piece: number for number, piece in enumerate(pieces)}
        self.cut = lru_cache(100_000)(self._cut)

    def _cut(self, word: str) -> list[int]:
        parts = _PARTS.findall(word[:LONGEST_WORD])
        return [number for part in parts for number in self._longest_first("_" if "_" in part else part)]

    def _longest_first(self, part: str) -> list[int]:
        numbers: list[int] = []
        while part:
            mark = INNER if numbers else ""
            length = next((length for length in range(len(part), 0, -1) if mark + part[:length] in self._numbers), 0)
            if not length:
                return [UNKNOWN]
            numbers.append(self._numbers[mark + part[:length]])
            part = part[length:]
        return numbers
