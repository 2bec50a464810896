"""Training lines for the recogniser."""

import pickle
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from pagemill.models.ocr import strips
from pagemill.models.ocr.alphabet import can_spell
from pagemill.models.ocr.training.fonts import BASELINE, CAP, ROWS, Style, Typesetter
from pagemill.models.ocr.training.phrases import Phrases, transcript
from pagemill.models.ocr.training.wear import Wear, scaled

BORDER = 30  # pixels of surroundings on each side of the line
# For each file of harvested lines: its share of the samples, and how many of those get more wear.
HARVESTS = {"scanned.lines": (0.06, 0.4), "native.lines": (0.25, 0.95)}


class Sample(NamedTuple):
    crop: np.ndarray
    text: str
    struck: tuple[float, float] = (0, 0)  # the columns of the crop that a line strikes out


class LineSamples:
    def __init__(self, work: Path, random: Random) -> None:
        self.random = random
        self.phrases, self.typesetter, self.wear = Phrases(work, random), Typesetter(random), Wear(random)
        self.harvests = {name: pickle.loads((work / name).read_bytes()) for name in HARVESTS if (work / name).exists()}

    def sample(self, longest: int) -> Sample:
        for name, lines in self.harvests.items():
            if self.random.random() < HARVESTS[name][0]:
                crop, text = self.random.choice(lines)
                return self._harvested(crop, text, worn=self.random.random() < HARVESTS[name][1])
        while True:
            length = self.random.choice([1, 3, self.random.randint(4, longest), *[longest] * 4])
            sample = self._rendered(self.phrases.line(length))
            if can_spell(sample.text):
                return sample

    def _harvested(self, crop: np.ndarray, text: str, worn: bool) -> Sample:
        random = self.random
        if worn:
            ink = scaled(255 - crop, 2 * CAP / strips.HEIGHT, 2 * CAP / strips.HEIGHT)
            crop = cv2.resize(self._printed(cv2.subtract(ink, np.full_like(ink, np.median(ink)))), crop.shape[::-1])
        zoom, width = random.uniform(0.92, 1.08), crop.shape[1]
        stretched = round(width * random.uniform(0.9, 1.15) / strips.FRAME) * strips.FRAME
        move = np.array([[stretched / width, 0, 0], [0, zoom, 16 * (1 - zoom) + random.gauss(0, 0.7)]])
        return Sample(cv2.warpAffine(crop, move, (stretched, strips.HEIGHT), borderMode=cv2.BORDER_REPLICATE), text)

    def _rendered(self, phrase: str) -> Sample:
        random = self.random
        style = self.typesetter.style()
        ink, text, starts = self.typesetter.draw(phrase, style)
        if len(text) < 6 and random.random() < 0.08:  # the line finder took a speck or a pen stroke for text
            ink, text, starts = np.zeros_like(ink), "", [0]
            random.choice([self.wear.speckle, self.wear.scribble])(ink, CAP)
        canvas = cv2.copyMakeBorder(ink, BORDER, BORDER, BORDER, BORDER, cv2.BORDER_CONSTANT, value=0)
        left, right = self._some_words(text, starts)
        struck = len(text) > 3 and random.random() < 0.025
        if struck or random.random() < 0.1:
            row = BORDER + BASELINE + int(CAP * (-random.uniform(0.3, 0.5) if struck else random.uniform(0.03, 0.25)))
            canvas[row : row + random.randint(1, 3), left:right] = 255
        if random.random() < 0.07:  # the rules between a table's cells
            for index in (index for index, character in enumerate(text) if character == " " and random.random() < 0.5):
                column = BORDER + (starts[index] + starts[index + 1]) // 2 + random.randint(-3, 2)
                canvas[:, column : column + random.randint(1, 4)] = 255
        self._surround(canvas, ink, style)
        page = self._printed(self.wear.reweigh(canvas))
        across, down = page.shape[1] / canvas.shape[1], page.shape[0] / canvas.shape[0]

        # The line finder is a little off too.
        height = 2 * CAP * down * random.lognormvariate(0, 0.065)
        axis = (BORDER + BASELINE - 0.4 * CAP) * down + random.gauss(0, 0.025) * height
        x0 = BORDER * across + random.gauss(0, 0.07) * height
        x1 = max(x0 + 1, (BORDER + ink.shape[1]) * across + random.gauss(0, 0.07) * height)
        tilt = random.gauss(0, 0.02) * min(height, (x1 - x0) / 4)
        crop = strips.cut(page, strips.Line(x0, axis - tilt, x1, axis + tilt, height))
        first, last = (((x * across - x0) / height + strips.MARGIN) * strips.HEIGHT for x in (left, right))
        return Sample(crop, transcript(text), (first, last) if struck else (0, 0))

    def _some_words(self, text: str, starts: list[int]) -> tuple[int, int]:
        edges = [-1, *(index for index, character in enumerate(text) if character == " "), len(text)]
        before, last = sorted(self.random.sample(edges, 2))
        return BORDER + starts[before + 1], BORDER + starts[last]

    def _surround(self, canvas: np.ndarray, ink: np.ndarray, style: Style) -> None:
        """Add what reaches into a line's crop on real paper: its neighbours, a form's rules, a pen."""
        random = self.random
        pitch = int(CAP * random.uniform(1.45, 2.0))
        for offset in (-pitch, pitch):
            if random.random() < 0.55:
                neighbour = np.roll(ink, random.randrange(ink.shape[1]), axis=1)
                top = BORDER + offset
                window = canvas[max(0, top) : top + ROWS, BORDER:-BORDER]
                np.maximum(window, neighbour[max(0, -top) :][: len(window)], out=window)
        width = canvas.shape[1]
        for chance, low, high in ((0.12, -0.08, 0.55), (0.06, -1.45, -1.1)):
            if random.random() < chance:
                row = BORDER + BASELINE + int(CAP * random.uniform(low, high))
                cv2.line(canvas, (0, row), (width, row + random.randint(-2, 2)), 255, random.randint(1, 3))
        for column in (BORDER - random.randint(6, 20), width - BORDER + random.randint(4, 20)):
            if random.random() < 0.06:
                canvas[:, column : column + random.randint(2, 4)] = 255
        if random.random() < 0.04:
            self.wear.scribble(canvas, CAP)
        if random.random() < 0.05:
            self.wear.speckle(canvas, CAP)
        if random.random() < 0.02:
            np.maximum(canvas, cv2.flip(canvas, -1) // random.randint(4, 9), out=canvas)  # shows through the sheet
        if random.random() < 0.03 and not style.wobble:
            screen = self.wear.grain(canvas.shape, 2) > random.uniform(0.7, 1.4)
            np.maximum(canvas, screen.astype(np.uint8) * random.randint(80, 255), out=canvas)

    def _printed(self, canvas: np.ndarray) -> np.ndarray:
        """The canvas after one of the ways in which paper becomes pixels."""
        random, wear = self.random, self.wear
        stretch = random.choice([1, 1, random.uniform(0.85, 1.2), random.uniform(0.75, 1.35)])
        way = random.random()
        if way < 0.56:
            cap = random.choice([random.uniform(6, 10), random.uniform(6, 13), random.uniform(9, 24)])
            return wear.scan(scaled(canvas, cap / CAP * stretch, cap / CAP), cap)
        cap = random.uniform(12, 28)
        fax = 0.5 if way > 0.78 and cap > 17 and random.random() < 0.4 else 1  # standard mode: half the rows
        copy = wear.photocopy(scaled(canvas, cap / CAP * stretch, cap / CAP * fax), cap * fax)
        if way < 0.74:
            return 255 - copy
        small = random.choice([random.uniform(5.5, 10), random.uniform(6.5, 14)])
        if random.random() < 0.25 and small > 7:
            return 255 - cv2.resize(copy, None, fx=small / cap, fy=small / cap / fax, interpolation=cv2.INTER_LINEAR)
        shrunk = scaled(copy, small / cap, small / cap / fax)
        return 255 - shrunk if random.random() < 0.6 else wear.scan(shrunk, small * 0.6)
