"""CTC prefix beam search: add up every way in which a stretch of frames can spell each reading."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pagemill.models.ocr.alphabet import ALPHABET, BLANK

PLAUSIBLE = 0.004  # the probability below which a frame's character is not tried
BEAM_WIDTH = 10


class Reading(NamedTuple):
    probability: float
    frames: tuple[int, ...]  # where each character is


@dataclass(slots=True)
class _Prefix:
    """The probabilities that the frames so far spell a text, and end in a blank or in its last character."""

    in_blank: float = 0.0
    in_character: float = 0.0

    @property
    def probability(self) -> float:
        return self.in_blank + self.in_character


def readings(probabilities: np.ndarray) -> dict[str, Reading]:
    """The likeliest texts, in order. None has a space at its start or two together, but one may end in a space."""
    beam = {"": _Prefix(in_blank=1.0)}
    best_paths = {"": Reading(0.0, ())}
    previous_frame = -1
    for frame, options in _plausible_characters(probabilities).items():
        if frame > previous_frame + 1:  # the frames between are blank
            beam = {text: _Prefix(in_blank=prefix.probability) for text, prefix in beam.items()}
        previous_frame = frame
        blank = float(probabilities[frame, BLANK])
        grown: dict[str, _Prefix] = defaultdict(_Prefix)
        for text, prefix in beam.items():
            total = prefix.probability
            grown[text].in_blank += total * blank
            for character, probability in options:
                repeats = text.endswith(character)
                if character == " " and (repeats or not text):
                    grown[text].in_blank += total * probability
                    continue
                if repeats:
                    grown[text].in_character += prefix.in_character * probability
                gain = (prefix.in_blank if repeats else total) * probability
                longer = text + character
                grown[longer].in_character += gain
                if gain > (best_paths[longer].probability if longer in best_paths else 0):
                    best_paths[longer] = Reading(gain, (*best_paths[text].frames, frame))
        reachable = [text for text in grown if text in best_paths]
        reachable.sort(key=lambda text: -grown[text].probability)
        beam = {text: grown[text] for text in reachable[:BEAM_WIDTH]}
    return {text: Reading(prefix.probability, best_paths[text].frames) for text, prefix in beam.items()}


def _plausible_characters(probabilities: np.ndarray) -> dict[int, list[tuple[str, float]]]:
    """For each frame that has any, its characters with their probabilities."""
    of_characters = probabilities[:, BLANK + 1 :]
    frames, indexes = np.nonzero(of_characters > PLAUSIBLE)
    values = of_characters[frames, indexes]
    options = defaultdict(list)
    for frame, index, probability in zip(frames.tolist(), indexes.tolist(), values.tolist(), strict=True):
        options[frame].append((ALPHABET[index], probability))
    return options
