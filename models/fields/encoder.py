"""The second reader: a small pretrained transformer that scores spans of an English passage, in int8 on a CPU."""

from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pagemill.models.fields.vocabulary import CLOSING, OPENING, Vocabulary
from pagemill.models.onnx_sessions import cpu_session

CASES = 3
BREAKS = 3
PLACES = 15  # the steps of a distance
TRAITS = CASES + BREAKS + 2 * PLACES
MOST_PIECES = 512


class Word(NamedTuple):
    spelling: str  # in small letters, and without accents
    case: int  # 0 for small letters, 1 for a capital, 2 for all capitals
    opens: int  # 0 for nothing, 1 for a line or a cell, 2 for a paragraph


_NO_WORD = Word("", case=0, opens=0)


class Passage(NamedTuple):
    """Its place in the document is given in steps, each under `PLACES`."""

    words: list[Word]
    from_start: int
    from_end: int


class Span(NamedTuple):
    """Some words of one of a document's passages."""

    passage: int
    words: range


class Tokens(NamedTuple):
    """The network's inputs, with a row for each piece. A word's pieces run from its offset to the next word's."""

    pieces: np.ndarray
    traits: np.ndarray
    offsets: np.ndarray

    def bounds(self, span: range) -> tuple[int, int]:
        """The first and the last piece of some words."""
        last = min(self.offsets[span.stop], len(self.pieces)) - 1
        return min(self.offsets[span.start], last), last


def tokens_of(passage: Passage, vocabulary: Vocabulary) -> Tokens:
    pieces = [OPENING]
    words = [_NO_WORD]  # that of each piece
    offsets = []
    for word in passage.words:
        offsets.append(len(pieces))
        cut = vocabulary.cut(word.spelling)
        pieces += cut
        words += repeat(word, len(cut))
    offsets.append(len(pieces))
    pieces.append(CLOSING)
    words.append(_NO_WORD)
    # All traits share one table of embeddings, so each starts where the one before it ends.
    traits = np.array([(word.case, word.opens, passage.from_start, passage.from_end) for word in words])
    traits += np.cumsum([0, CASES, BREAKS, PLACES])
    return Tokens(np.array(pieces[:MOST_PIECES]), traits[:MOST_PIECES], np.array(offsets))


class SpanScores(NamedTuple):
    """For each piece and each output, its score for opening a span, for filling one and for closing one."""

    tokens: Tokens
    outputs: list[str]
    opens: np.ndarray
    fills: np.ndarray
    closes: np.ndarray

    def of(self, output: str, span: range) -> float:
        """The logarithm of the odds, against "none", that these words give the output's value."""
        first, last = self.tokens.bounds(span)
        column = self.outputs.index(output)
        return float(
            self.opens[first, column] + self.fills[first : last + 1, column].mean() + self.closes[last, column]
        )


class Encoder:
    """`folder` holds the network, and beside it the vocabulary and the names of the outputs."""

    def __init__(self, folder: Path) -> None:
        with np.load(folder / "vocabulary.npz") as stored:
            pieces = stored["pieces"].tobytes().decode().split("\n")
            self._vocabulary = Vocabulary(pieces)
            self.outputs: list[str] = stored["outputs"].tolist()
        self._session = cpu_session(folder / "encoder.onnx")

    def read(self, passage: Passage) -> SpanScores:
        tokens = tokens_of(passage, self._vocabulary)
        (heads,) = self._session.run(None, {"pieces": tokens.pieces, "traits": tokens.traits})
        return SpanScores(tokens, self.outputs, *np.split(heads, 3, axis=1))
