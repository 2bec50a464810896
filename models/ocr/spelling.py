"""A closer look at the words whose frames leave doubt.

The likeliest class of each frame can spell what the network does not believe: an "m" whose frames waver
towards "n" comes out as "mn". A beam search adds up every way to spell each reading. Among the readings that the
network finds plausible, common words get a head start; figures never lose to them for being rare.
"""

import gzip
import re
from collections import defaultdict
from functools import cache
from math import prod

import numpy as np

from pagemill.models.ocr import beam_search
from pagemill.models.ocr.alphabet import BLANK, CLASS_OF
from pagemill.models.ocr.beam_search import Reading
from pagemill.models.ocr.network_runtime import WEIGHTS

WORD_LIST = WEIGHTS / "words.txt.gz"
SURE = 0.85
LONGEST_STRETCH = 120  # frames

# Odds against a string that is no word.
HIGHEST_ODDS = 100.0  # of a figure or a very common word
RAREST_WORD_ODDS = 10
MIXED_CASE_ODDS = 0.5
COUNT_EXPONENT = 0.35

_SPACE = CLASS_OF[" "]
_PUNCTUATED = re.compile(r"""[("'«¿¡\[]{0,2}(?P<core>.*?)(?:'s)?[)\]"'».,;:!?]{0,3}""")
_FIGURE = re.compile(r"[-$€£§#]?\d[\d.,/:-]*(?:%|st|nd|rd|th|er|ère|ème|º)?")
_JOINER = re.compile("[-/']")


def is_known(word: str) -> bool:
    """A figure, or made of words from the list."""
    return _odds(word) > 1


def with_umlaut(word: str) -> str:
    """On a coarse scan a ü is two dotted strokes, which only the whole word can tell from ii."""
    joined = word.replace("ii", "ü")
    return joined if joined != word and _odds(joined) > _odds(word) else word


def reconsider(probabilities: np.ndarray, classes: np.ndarray, confidence: np.ndarray) -> None:
    """Rewrite, in place, the `classes` and `confidence` of each doubtful stretch between two clear spaces."""
    frames = np.arange(len(classes))
    is_character = classes != BLANK
    # A character that is shared between two frames is in no doubt for that, and nor are the blanks beside it.
    in_frame_before = probabilities[frames - 1, classes]
    in_frame_after = probabilities[(frames + 1) % len(frames), classes]
    shared = confidence + in_frame_before + in_frame_after
    inside_run = (classes == np.roll(classes, 1)) & (classes == np.roll(classes, -1))
    other_characters = 1 - confidence - probabilities[:, BLANK]
    doubted = inside_run & (confidence < SURE)
    doubted |= is_character & ((shared < SURE) | (other_characters > 1 - SURE))
    np.minimum(shared, 1 - other_characters, out=confidence, where=is_character)

    clear_spaces = np.flatnonzero((classes == _SPACE) & (confidence > SURE))
    edges = np.concatenate([[-1], clear_spaces, [len(classes)]])
    for index in np.unique(np.searchsorted(edges, np.flatnonzero(doubted))).tolist():
        start = edges[index - 1] + 1
        stop = edges[index]
        if 0 < stop - start <= LONGEST_STRETCH:
            text, reading = _best_reading(probabilities[start:stop])
            confidence[start:stop] = reading.probability
            classes[start:stop] = BLANK
            classes[start + np.array(reading.frames, int)] = [CLASS_OF[character] for character in text]


def _best_reading(probabilities: np.ndarray) -> tuple[str, Reading]:
    readings = beam_search.readings(probabilities)
    by_text: dict[str, float] = defaultdict(float)
    for text, reading in readings.items():
        by_text[text.rstrip()] += reading.probability
    scores = {text: probability * _mean_odds(text) for text, probability in by_text.items()}
    best = max(scores, key=scores.__getitem__)
    outside_beam = max(0.0, 1 - sum(by_text.values()))
    total = sum(scores.values()) + outside_beam * RAREST_WORD_ODDS + 1e-12
    frames = readings[best if best in readings else best + " "].frames
    return best, Reading(scores[best] / total, frames[: len(best)])


def _mean_odds(text: str) -> float:
    """Averaged over its words, or splitting a long word into two short ones would pay."""
    words = text.split()
    return prod(map(_odds, words)) ** (1 / max(1, len(words)))


def _odds(word: str) -> float:
    """How much likelier than any string of its kind."""
    match = _PUNCTUATED.fullmatch(word)
    core = match["core"] if match else word
    if _FIGURE.fullmatch(core):
        return HIGHEST_ODDS
    return min(map(_part_odds, _JOINER.split(core)))


def _part_odds(part: str) -> float:
    has_usual_case = part.isupper() or part[1:].islower() or len(part) == 1
    return _word_odds().get(part.lower(), 1) if has_usual_case else MIXED_CASE_ODDS


@cache
def _word_odds() -> dict[str, float]:
    lines = gzip.decompress(WORD_LIST.read_bytes()).decode().splitlines()
    return {
        word: min(HIGHEST_ODDS, RAREST_WORD_ODDS * int(count) ** COUNT_EXPONENT)
        for word, count in map(str.split, lines)
    }
