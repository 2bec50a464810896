"""A closer look at the words whose frames leave doubt.

The likeliest class of each frame can spell what the network does not believe: an "m" whose frames waver
towards "n" comes out as "mn". A beam search adds up every way to spell each reading. Among the readings that the
network finds plausible, common words get a head start; figures never lose to them for being rare.
"""

import gzip
import re
from collections import defaultdict
from functools import cache
from itertools import pairwise
from math import prod

import numpy as np

from pagemill.models.ocr.alphabet import ALPHABET, CLASS_OF
from pagemill.models.ocr.runtime import WEIGHTS

SURE = 0.85
PLAUSIBLE = 0.004
BEAM = 10
LONGEST = 120  # frames
HIGHEST_ODDS = 100.0  # of a figure or a very common word, against any other string
WORD_LIST = WEIGHTS / "words.txt.gz"
_SPACE = CLASS_OF[" "]
_CORE = re.compile(r"""[("'«¿¡\[]{0,2}(.*?)(?:'s)?[)\]"'».,;:!?]{0,3}""")
_FIGURE = re.compile(r"[-$€£§#]?\d[\d.,/:-]*(?:%|st|nd|rd|th|er|ère|ème|º)?")


@cache
def _word_odds() -> dict[str, float]:
    counts = (line.split() for line in gzip.decompress(WORD_LIST.read_bytes()).decode().splitlines())
    return {word: min(HIGHEST_ODDS, 10 * int(count) ** 0.35) for word, count in counts}


def _odds(word: str) -> float:
    """How much likelier than any string of its kind."""
    core = match[1] if (match := _CORE.fullmatch(word)) else word
    if _FIGURE.fullmatch(core):
        return HIGHEST_ODDS
    known = _word_odds()
    parts = re.split("[-/']", core)
    return min(
        known.get(part.lower(), 1) if part.isupper() or part[1:].islower() or len(part) == 1 else 0.5 for part in parts
    )


def is_known(word: str) -> bool:
    """A figure, or made of words from the list."""
    return _odds(word) > 1


def with_umlaut(word: str) -> str:
    """On a coarse scan a ü is two dotted strokes, which only the whole word can tell from ii."""
    joined = word.replace("ii", "ü")
    return joined if joined != word and _odds(joined) > _odds(word) else word


def reconsider(chances: np.ndarray, classes: np.ndarray, sure: np.ndarray) -> None:
    """Rewrite, in place, the `classes` and `sure` of each doubtful stretch between two clear spaces."""
    frames = np.arange(len(classes))
    # A character that is shared between two frames is in no doubt for that, and nor are the blanks beside it.
    shared = sure + chances[frames - 1, classes] + chances[(frames + 1) % len(frames), classes]
    inside_run = (classes == np.roll(classes, 1)) & (classes == np.roll(classes, -1))
    doubted = np.flatnonzero(np.where(inside_run, sure, np.where(classes == 0, 1, shared)) < SURE)
    runner_up = 1 - sure - chances[:, 0] * (classes != 0)
    doubted = np.union1d(doubted, np.flatnonzero((classes != 0) & (runner_up > 1 - SURE)))
    np.minimum(shared, 1 - runner_up, out=sure, where=classes != 0)
    edges = np.concatenate([[-1], np.flatnonzero((classes == _SPACE) & (sure > SURE)), [len(classes)]])
    for index in np.unique(np.searchsorted(edges, doubted)).tolist():
        start, stop = edges[index - 1] + 1, edges[index]
        if 0 < stop - start <= LONGEST:
            text, places, chance = _best_reading(chances[start:stop])
            classes[start:stop], sure[start:stop] = 0, chance
            classes[start + np.array(places, int)] = [CLASS_OF[character] for character in text]


def _best_reading(chances: np.ndarray) -> tuple[str, tuple[int, ...], float]:
    options: dict[int, list[tuple[str, float]]] = defaultdict(list)
    frames, classes = np.nonzero(chances[:, 1:] > PLAUSIBLE)
    for frame, index, chance in zip(
        frames.tolist(), classes.tolist(), chances[frames, classes + 1].tolist(), strict=True
    ):
        options[frame].append((ALPHABET[index], chance))

    # For each prefix, its chance of ending in a blank and in its last character. Stray spaces at the start fold in.
    beam = {"": [1.0, 0.0]}
    places: dict[str, tuple[float, tuple[int, ...]]] = {"": (0.0, ())}
    for (previous, frame), blank in zip(pairwise([-1, *options]), chances[list(options), 0].tolist(), strict=True):
        grown: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for text, (after_blank, after_character) in beam.items():
            if frame > previous + 1:  # the frames between are blank
                after_blank, after_character = after_blank + after_character, 0.0
            total = after_blank + after_character
            grown[text][0] += total * blank
            for character, chance in options[frame]:
                repeats = text.endswith(character)
                if character == " " and (repeats or not text):
                    grown[text][0] += total * chance
                    continue
                if repeats:
                    grown[text][1] += after_character * chance
                gain = (after_blank if repeats else total) * chance
                grown[longer := text + character][1] += gain
                if gain > places.get(longer, (0.0,))[0]:
                    places[longer] = gain, (*places[text][1], frame)
        beam = dict(
            sorted((item for item in grown.items() if item[0] in places), key=lambda item: -sum(item[1]))[:BEAM]
        )

    readings: dict[str, float] = defaultdict(float)
    for text, ends in beam.items():
        readings[text.rstrip()] += sum(ends)
    # Odds are averaged over a reading's words, or splitting a long word into two short ones would pay.
    weighed = {
        text: chance * prod(map(_odds, words := text.split())) ** (1 / max(1, len(words)))
        for text, chance in readings.items()
    }
    best = max(weighed, key=weighed.__getitem__)
    rest = max(0.0, 1 - sum(readings.values()))
    spelt = best if best in beam else best + " "
    return (
        best,
        places[spelt][1][: len(best)],
        weighed[best] / (sum(weighed.values()) + rest * HIGHEST_ODDS / 10 + 1e-12),
    )
