"""A closer look at the words whose frames leave doubt.

The likeliest class of each frame can spell what the network does not believe: an "m" whose frames waver
towards "n" comes out as "mn". A beam search adds up every way to spell each reading. Among the readings that the
network finds plausible, common words get a head start; figures never lose to them for being rare.
"""

import gzip
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from math import prod

import numpy as np

from pagemill.models.ocr.alphabet import BLANK, CLASS_OF
from pagemill.models.ocr.beam_search import Readings
from pagemill.models.ocr.dictionary import is_word
from pagemill.models.ocr.network_runtime import WEIGHTS

WORD_LIST = WEIGHTS / "words.txt.gz"
# The network learnt on print that is worn past reading, so on real paper it is right more often than it believes.
CALIBRATION_EXPONENT = 0.5
SHORTEST_DICTIONARY_WORD = 4  # letters: most shorter strings are a word in some language

# Odds against a string that is no word.
HIGHEST_ODDS = 60.0  # of a figure or a very common word
RAREST_WORD_ODDS = 8
MIXED_CASE_ODDS = 0.5
LOOK_ALIKE_ODDS = 0.2
COUNT_EXPONENT = 0.35

_PUNCTUATED = re.compile(r"""[("'«¿¡\[]{0,2}(?P<core>.*?)(?:'s)?[)\]"'».,;:!?]{0,3}""")
_FIGURE = re.compile(r"[-$€£§#]?\d[\d.,/:-]*(?:%|st|nd|rd|th|er|ère|ème|º)?")
_WELL_FORMED_FIGURE = re.compile(
    r"""[-$€£§#]? (?: \d+ | \d{1,3} (?:[.,]\d{3})+ ) (?:\.\d+|,\d{1,3})? \D*  # a number or an amount
    | \d+ ([./:-]) \d+ (?:\1\d+)*  # a date, a time, a clause or a telephone number""",
    re.VERBOSE,
)
# A letter among digits, or a digit among letters. A code may well begin with letters, as in PO4711.
_LOOK_ALIKE = re.compile(r"(?<![A-Z])[OoIl]\d|\d[OoIl]|^\D*[^\W\d][01][^\W\d]\D*$")
_LONE_SIGNS = frozenset("$€£§&@:")
_JOINER = re.compile("[-/']")


def is_known(word: str) -> bool:
    """A figure, or made of words from the list or the dictionary."""
    return _odds(word) > 1


def is_common(word: str) -> bool:
    """Made of words from the list alone. The dictionary has the words that firms are named after, too."""
    odds = _odds(word)
    return odds > RAREST_WORD_ODDS or (odds > 1 and word.lower() in _word_odds())


def is_listed(word: str) -> bool:
    """One word of the list, in a usual case, with at most a comma or a full stop after it."""
    letters = word[:-1] if word.endswith((",", ".")) else word
    return letters.lower() in _word_odds() and _has_usual_case(letters)


def with_umlaut(word: str) -> str:
    """On a coarse scan a ü is two dotted strokes, which only the whole word can tell from ii."""
    joined = word.replace("ii", "ü")
    return joined if joined != word and _odds(joined) > _odds(word) else word


def settle(looks: Sequence[Readings], classes: np.ndarray, confidence: np.ndarray) -> None:
    """Rewrite, in place, a stretch's `classes` and `confidence` from the readings of one or more looks at it."""
    by_text: dict[str, float] = defaultdict(float)
    frames: dict[str, tuple[int, ...]] = {}
    for readings in looks:
        for spelt, reading in readings.items():
            text = spelt.rstrip()
            by_text[text] += reading.probability / len(looks)
            frames.setdefault(text, reading.frames[: len(text)])
    scores = {text: probability * _mean_odds(text) for text, probability in by_text.items()}
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    best = next(text for text in ranked if _earliest_frames(text)[-1] < len(classes))  # a wider look may see more
    outside_beam = max(0.0, 1 - sum(by_text.values()))
    total = sum(scores.values()) + outside_beam * min(RAREST_WORD_ODDS, _mean_odds(best))
    confidence[:] = (scores[best] / total) ** CALIBRATION_EXPONENT
    classes[:] = BLANK
    classes[_kept_apart(frames[best], best, len(classes))] = [CLASS_OF[character] for character in best]


def _earliest_frames(text: str) -> list[int]:
    """A frame of its own for each character, and a blank between two that are the same, or one would be lost."""
    return [0, *accumulate(2 if before == after else 1 for before, after in pairwise(text))]


def _kept_apart(frames: Sequence[int], text: str, frame_count: int) -> list[int]:
    if not text:
        return []
    earliest = np.array(_earliest_frames(text))
    delays = np.maximum.accumulate(frames - earliest).clip(0, frame_count - 1 - earliest[-1])
    return list(earliest + delays)


@lru_cache(maxsize=1 << 14)
def _mean_odds(text: str) -> float:
    """Averaged over its words, or splitting a long word into two short ones would pay."""
    words = text.split()
    return prod(map(_odds, words)) ** (1 / max(1, len(words)))


def _odds(word: str) -> float:
    """How much likelier than any string of its kind."""
    if word in _LONE_SIGNS:
        return HIGHEST_ODDS
    match = _PUNCTUATED.fullmatch(word)
    core = match["core"] if match else word
    if _FIGURE.fullmatch(core):
        return HIGHEST_ODDS if _WELL_FORMED_FIGURE.fullmatch(core) else RAREST_WORD_ODDS
    return min(map(_part_odds, _JOINER.split(core))) * LOOK_ALIKE_ODDS ** len(_LOOK_ALIKE.findall(core))


def _part_odds(part: str) -> float:
    if part.isdigit():
        return HIGHEST_ODDS
    if not _has_usual_case(part):
        return MIXED_CASE_ODDS
    word = part.lower()
    if word in _word_odds():
        return _word_odds()[word]
    return RAREST_WORD_ODDS if len(word) >= SHORTEST_DICTIONARY_WORD and is_word(word) else 1


def _has_usual_case(word: str) -> bool:
    return word.isupper() or word[1:].islower() or len(word) == 1


@cache
def _word_odds() -> dict[str, float]:
    lines = gzip.decompress(WORD_LIST.read_bytes()).decode().splitlines()
    return {
        word: min(HIGHEST_ODDS, RAREST_WORD_ODDS * int(count) ** COUNT_EXPONENT)
        for word, count in map(str.split, lines)
    }
