"""Training patches for the line finder, cut from real pages whose lines were checked against their true text."""

import pickle
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from pagemill.models.ocr.strips import Line
from pagemill.models.ocr.training.page_truth import SIDE, add_line, as_cells, blank_truth, emphasise
from pagemill.models.ocr.views import between_pixel_centres

PAGES = "real.pages"
AXIS_POINTS = 12


class RealPage(NamedTuple):
    pixels: np.ndarray  # at the scale at which the finder sees a page
    lines: list[Line]
    marks: list[Line]  # what it took for text, and is none


class RealPages:
    def __init__(self, work: Path, random: Random) -> None:
        self.random = random
        self.pages: list[RealPage] = pickle.loads((work / PAGES).read_bytes()) if (work / PAGES).exists() else []

    def sample(self) -> tuple[np.ndarray, np.ndarray]:
        """As `PageSamples.sample`."""
        random = self.random
        page = random.choice(self.pages)
        around = random.choice(page.marks if page.marks and random.random() < 0.3 else page.lines)
        across = random.lognormvariate(-0.1, 0.25)
        is_double_height = random.random() < 0.1
        down = across * (random.uniform(1.5, 2.1) if is_double_height else random.lognormvariate(0, 0.08))
        to_patch = cv2.getRotationMatrix2D((0, 0), random.gauss(0, 1.2), 1) * [[across], [down]]
        place = np.array([random.uniform(0.1, 0.9), random.uniform(0.1, 0.9)]) * SIDE
        to_patch[:, 2] = place - _axis(around, to_patch)[random.randrange(AXIS_POINTS)]

        truth = blank_truth()
        for line in page.lines:
            add_line(truth, _axis(line, to_patch), line.height * down)
        for mark in page.marks:
            emphasise(truth, _axis(mark, to_patch), mark.height * down)
        patch = cv2.warpAffine(
            page.pixels, between_pixel_centres(to_patch), (SIDE, SIDE), borderValue=float(page.pixels[::8, ::8].mean())
        )
        contrast = random.uniform(0.55, 1.2)
        return cv2.addWeighted(patch, contrast, patch, 0, random.uniform(190, 255) * (1 - contrast)), as_cells(truth)


def _axis(line: Line, to_patch: np.ndarray) -> np.ndarray:
    parts = [line.part(distance, distance) for distance in np.linspace(0, line.length, AXIS_POINTS)]
    return np.array([(part.x0, part.y0, 1) for part in parts]) @ to_patch.T
