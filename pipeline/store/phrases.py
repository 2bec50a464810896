"""A search's words and phrases, and where they stand in a page's text."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from pagemill.pipeline.store.index_terms import LINE_BREAK
from pagemill.pipeline.text.words import fold

Words = Sequence[str]
Span = tuple[int, int]
REACH = 110  # characters on each side of a match
COMPARED_MATCHES = 50  # on a page, for the one to show
_QUOTES = '"“”„‟«»'
_PHRASE = re.compile(
    rf"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]|(?<!\w)[‘‚‹›](.*?)[’‘‹›](?!\w)|([^\s{_QUOTES}]+)", re.DOTALL
)
_WORD = re.compile(r"[^\W_]+")
_SPACE = re.compile(r"\s+")
_LETTER_BEFORE = r"(?<![^\W_].)"  # it follows the first letter, since a pattern that starts with one is found faster
_LETTER_AFTER = r"(?![^\W_])"


class Passage(NamedTuple):
    """`highlights` are offsets into its own `text`, and `spans` the same matches in the page's."""

    text: str
    highlights: list[Span]
    spans: list[Span]


def phrases_in(query: str) -> list[Words]:
    """Words in any language's quotation marks, or joined by marks, are one phrase."""
    pieces = _PHRASE.findall(unicodedata.normalize("NFC", query))
    phrases = [_WORD.findall("".join(piece)) for piece in pieces]
    return [words for words in phrases if words]


class Finder:
    def __init__(self, phrases: Sequence[Words]) -> None:
        self._patterns = [_pattern(words) for words in phrases]
        in_a_row = [word for words in phrases for word in words]
        self._scored = [*self._patterns, _pattern(in_a_row)] if len(phrases) > 1 else self._patterns

    def score(self, text: str) -> float:
        """As in BM25, each repeat adds less, and a long page needs more of them. All words in a row add to it."""
        folded = fold(text)
        counts = [len(pattern.findall(folded)) for pattern in self._scored]
        return sum(count / (count + 0.5 + len(text) / 4000) for count in counts)

    def passage(self, text: str) -> Passage:
        """Around the match that has the most different matches near it."""
        matches = self._matches(text)
        match_start, match_end = _best_span(matches[:COMPARED_MATCHES])
        start = _word_edge(text, match_start - REACH, match_start)
        end = _word_edge(text, match_end + REACH, match_end + 2 * REACH)
        spans = _merged([match.span() for match in matches if start <= match.start() and match.end() <= end])

        def shown_up_to(offset: int) -> str:
            return _SPACE.sub(" ", text[start:offset]).lstrip()

        highlights = [(len(shown_up_to(first)), len(shown_up_to(last))) for first, last in spans]
        return Passage(shown_up_to(end).rstrip(), highlights, spans)

    def _matches(self, text: str) -> list[re.Match[str]]:
        folded = fold(text)
        if len(folded) != len(text):  # some letter's small form is longer, and the offsets would not fit
            folded = "".join(fold(letter)[0] for letter in text)
        return sorted((match for pattern in self._patterns for match in pattern.finditer(folded)), key=re.Match.span)


def _pattern(words: Words) -> re.Pattern[str]:
    """A word may be broken at a line's end after any of its letters."""
    spelt = r"[\W_]+".join(f"(?:{LINE_BREAK})?".join(fold(word)) for word in words)
    return re.compile(spelt[0] + _LETTER_BEFORE + spelt[1:] + _LETTER_AFTER)


def _best_span(matches: Sequence[re.Match[str]]) -> Span:
    def neighbours(match: re.Match[str]) -> int:
        return len({other.re for other in matches if abs(other.start() - match.start()) < REACH})

    return max(matches, key=neighbours).span() if matches else (0, 0)


def _word_edge(text: str, earliest: int, latest: int) -> int:
    if earliest <= 0:
        return 0
    space = _SPACE.search(text, earliest, latest)
    return space.start() if space else latest


def _merged(spans: Sequence[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in spans:
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
