"""Some words of a strip, side by side, so that a costlier recogniser reads only those."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pagemill.models.ocr.network_runtime import NetworkRuntime
from pagemill.models.ocr.strips import FRAME
from pagemill.models.ocr.views import Array

CONTEXT = 10  # frames that are shown on each side of a word


class Excerpt(NamedTuple):
    pixels: Array
    frame_of: np.ndarray  # where each shown frame of the strip is in the excerpt


def excerpt_of(runtime: NetworkRuntime, strip: Array, stretches: Sequence[slice]) -> Excerpt:
    is_shown = np.zeros(strip.shape[1] // FRAME, bool)
    for stretch in stretches:
        is_shown[max(0, stretch.start - CONTEXT) : stretch.stop + CONTEXT] = True
    columns = np.flatnonzero(is_shown.repeat(FRAME))
    return Excerpt(strip[:, runtime.placed(columns)], frame_of=is_shown.cumsum() - 1)
