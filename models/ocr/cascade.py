"""Read clean print with the small recogniser, and leave to the full one only the words that need it.

The small one's reading stands only where it is sure of a word from the word list. Figures, codes and all other words,
most names among them, are read again, since nothing else would show a mistake in them.
"""

import re

import numpy as np

from pagemill.models.ocr.alphabet import BLANK, CHARACTER_OF
from pagemill.models.ocr.best_path import BestPath, best_path, frames_in, stretches_with
from pagemill.models.ocr.ctc import Places
from pagemill.models.ocr.excerpts import excerpt_of
from pagemill.models.ocr.network_runtime import Frames, NetworkRuntime
from pagemill.models.ocr.spelling import is_listed
from pagemill.models.ocr.views import Array

NARROWEST_SIGN = 2  # frames: a dash that the small one passes over leaves a blank at least this wide
_LIKE_A_FIGURE = re.compile("[lIoOSB]+[.,]?")
_CHARACTERS = np.array(CHARACTER_OF)
_EDGE = "\n"


def recognise(runtime: NetworkRuntime, strip: Array, places: Places) -> Frames:
    """As `runtime.recognise`. The two networks put a character in the same frame, so their frames can be mixed."""
    frames = runtime.recognise_quickly(strip)
    path = best_path(runtime, frames, places)
    stretches = stretches_with(path.is_doubted | path.struck | _opens_unproven_word(path), path.is_edge)
    if not stretches:
        return frames
    stretches = _with_spaces_between(stretches, path.is_edge)
    excerpt = excerpt_of(runtime, strip, stretches)
    full = runtime.recognise(excerpt.pixels)
    wanted = frames_in(stretches)
    in_strip, in_excerpt = runtime.placed(np.stack([wanted, excerpt.frame_of[wanted]]))
    for mixed, better in zip(frames, full, strict=True):
        mixed[in_strip] = better[in_excerpt]
    return frames


def _opens_unproven_word(path: BestPath) -> np.ndarray:
    """For each frame. A strip begins and ends with an edge, so every word follows one."""
    is_new_character = (np.diff(path.classes, prepend=BLANK) != 0) & (path.classes != BLANK)
    shown = np.flatnonzero(is_new_character | path.is_edge)
    characters = np.where(path.is_edge[shown], _EDGE, _CHARACTERS[path.classes[shown]])
    _, *words = "".join(characters.tolist()).split(_EDGE)
    (edges,) = path.is_edge.nonzero()
    widths = np.diff(edges, append=len(path.is_edge)) - 1
    is_unproven = list(map(_is_unproven, words, widths.tolist()))
    opens = np.zeros(len(path.classes), bool)
    opens[edges[is_unproven] + 1] = True
    return opens


def _is_unproven(word: str, width: int) -> bool:
    if not word:
        return width >= NARROWEST_SIGN
    return not is_listed(word) or bool(_LIKE_A_FIGURE.fullmatch(word))


def _with_spaces_between(stretches: list[slice], is_edge: np.ndarray) -> list[slice]:
    """Neighbours become one stretch: what the small one took for a space between figures may be a decimal comma."""
    joined = stretches[:1]
    for stretch in stretches[1:]:
        last = joined[-1]
        if is_edge[last.stop : stretch.start].all():
            joined[-1] = slice(last.start, stretch.stop)
        else:
            joined.append(stretch)
    return joined
