"""CTC prefix beam search: add up every way in which a stretch of frames can spell each reading."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from pagemill.models.ocr.alphabet import ALPHABET, BLANK

PLAUSIBLE = 0.002  # the probability below which a frame's character is not tried
BEAM_WIDTH = 20
HOPELESS = 0.002  # of the likeliest text's probability: no word list makes up for so much


class Reading(NamedTuple):
    probability: float
    frames: tuple[int, ...]  # where each character is


Readings = dict[str, Reading]


def readings(probabilities: np.ndarray) -> Readings:
    """The likeliest texts, in order. None has a space at its start or two together, but one may end in a space."""
    beam = {"": 1.0}  # the probability that the frames so far spell each text
    in_character: dict[str, float] = {}  # the part of it in which the last frame is no blank
    best_paths = {"": Reading(0.0, ())}
    blanks = probabilities[:, BLANK].tolist()
    previous_frame = -1
    for frame, options in _plausible_characters(probabilities).items():
        if frame > previous_frame + 1:  # the frames between are blank
            in_character = {}
        previous_frame = frame
        least = _least_useful(list(beam.values()), max(blanks[frame], options[0][1]))
        grown = {text: total * blanks[frame] for text, total in beam.items()}
        grown_in_character: dict[str, float] = defaultdict(float)
        for text, total in beam.items():
            for character, probability in options:
                gain = total * probability
                if gain < least:
                    break
                repeats = text.endswith(character)
                if character == " " and (repeats or not text):
                    grown[text] += gain
                    continue
                if repeats:
                    held = in_character.get(text, 0.0) * probability
                    grown_in_character[text] += held
                    gain -= held
                longer = text + character
                if gain > 0:
                    grown_in_character[longer] += gain
                    if longer not in best_paths or gain > best_paths[longer].probability:
                        best_paths[longer] = Reading(gain, (*best_paths[text].frames, frame))
        for text, gain in grown_in_character.items():
            grown[text] = grown.get(text, 0.0) + gain
        beam = {text: grown[text] for text in sorted(grown, key=grown.__getitem__, reverse=True)[:BEAM_WIDTH]}
        in_character = grown_in_character
    return {text: Reading(total, best_paths[text].frames) for text, total in beam.items() if total}


def _least_useful(totals: list[float], likeliest_class: float) -> float:
    """A path less likely than this is hopeless, or would fall off the end of a full beam."""
    last = totals[-1] if len(totals) == BEAM_WIDTH else 0
    return max(HOPELESS * totals[0], last / 2) * likeliest_class


def _plausible_characters(probabilities: np.ndarray) -> dict[int, list[tuple[str, float]]]:
    """For each frame that has any, its characters with their probabilities, the likeliest first."""
    of_characters = probabilities[:, BLANK + 1 :]
    frames, indexes = np.nonzero(of_characters > PLAUSIBLE)
    values = of_characters[frames, indexes]
    order = np.lexsort((-values, frames))
    options = defaultdict(list)
    for frame, index, value in zip(
        frames[order].tolist(), indexes[order].tolist(), values[order].tolist(), strict=True
    ):
        options[frame].append((ALPHABET[index], value))
    return options
