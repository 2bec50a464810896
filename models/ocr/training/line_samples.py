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
# Shares of the rendered lines, by the way in which they become pixels. The rest are copied and then shrunk.
SCANNED_SHARE = 0.56
COPIED_SHARE = 0.18
NEVER_FAXED_SHARE = 0.78


class Harvest(NamedTuple):
    share: float  # of the samples
    worn_share: float  # of those, that get more wear


HARVESTS = {"scanned.lines": Harvest(share=0.06, worn_share=0.4), "native.lines": Harvest(share=0.25, worn_share=0.95)}


class Sample(NamedTuple):
    crop: np.ndarray
    text: str
    struck: tuple[float, float] = (0, 0)  # the columns of the crop that a line strikes out


class LineSamples:
    def __init__(self, work: Path, random: Random) -> None:
        self.random = random
        self.phrases = Phrases(work, random)
        self.typesetter = Typesetter(random)
        self.wear = Wear(random)
        self.harvests = {name: pickle.loads((work / name).read_bytes()) for name in HARVESTS if (work / name).exists()}

    def sample(self, longest: int) -> Sample:
        for name, lines in self.harvests.items():
            if self.random.random() < HARVESTS[name].share:
                crop, text = self.random.choice(lines)
                return self._harvested(crop, text, worn=self.random.random() < HARVESTS[name].worn_share)
        while True:
            length = self.random.choice([1, 3, self.random.randint(4, longest), *[longest] * 4])
            sample = self._rendered(self.phrases.line(length))
            if can_spell(sample.text):
                return sample

    def _harvested(self, crop: np.ndarray, text: str, worn: bool) -> Sample:
        random = self.random
        _, width = crop.shape
        if worn:
            enlargement = 2 * CAP / strips.HEIGHT
            ink = scaled(255 - crop, enlargement, enlargement)
            on_clean_paper = cv2.subtract(ink, np.full_like(ink, np.median(ink)))
            crop = cv2.resize(self._printed(on_clean_paper), (width, strips.HEIGHT))
        zoom = random.uniform(0.92, 1.08)
        new_width = round(width * random.uniform(0.9, 1.15) / strips.FRAME) * strips.FRAME
        drop = strips.HEIGHT / 2 * (1 - zoom) + random.gauss(0, 0.7)
        move = np.array([[new_width / width, 0, 0], [0, zoom, drop]])
        return Sample(cv2.warpAffine(crop, move, (new_width, strips.HEIGHT), borderMode=cv2.BORDER_REPLICATE), text)

    def _rendered(self, phrase: str) -> Sample:
        random = self.random
        style = self.typesetter.style()
        ink, text, starts = self.typesetter.draw(phrase, style)
        if len(text) < 6 and random.random() < 0.08:  # the line finder took a speck or a pen stroke for text
            ink = np.zeros_like(ink)
            text = ""
            starts = [0]
            random.choice([self.wear.speckle, self.wear.scribble])(ink, CAP)
        canvas = cv2.copyMakeBorder(ink, BORDER, BORDER, BORDER, BORDER, cv2.BORDER_CONSTANT, value=0)
        left, right = self._some_words(text, starts)
        is_struck = len(text) > 3 and random.random() < 0.025
        if is_struck:
            self._rule(canvas, left, right, drop=-random.uniform(0.3, 0.5))
        elif random.random() < 0.1:
            self._rule(canvas, left, right, drop=random.uniform(0.03, 0.25))
        if random.random() < 0.07:
            self._cell_borders(canvas, text, starts)
        self._surround(canvas, ink, style)
        page = self._printed(self.wear.reweigh(canvas))

        y_scale, x_scale = np.divide(page.shape, canvas.shape).tolist()
        line = self._as_found(ink.shape[1], x_scale, y_scale)
        crop = strips.cut(page, line)
        if not is_struck:
            return Sample(crop, transcript(text))
        first, last = (((x * x_scale - line.x0) / line.height + strips.MARGIN) * strips.HEIGHT for x in (left, right))
        return Sample(crop, transcript(text), struck=(first, last))

    def _as_found(self, ink_width: int, x_scale: float, y_scale: float) -> strips.Line:
        """The line's place on the printed canvas, as far off as the line finder is."""
        random = self.random
        height = 2 * CAP * y_scale * random.lognormvariate(0, 0.065)
        axis = (BORDER + BASELINE - 0.4 * CAP) * y_scale + random.gauss(0, 0.025) * height
        x0 = BORDER * x_scale + random.gauss(0, 0.07) * height
        x1 = max(x0 + 1, (BORDER + ink_width) * x_scale + random.gauss(0, 0.07) * height)
        tilt = random.gauss(0, 0.02) * min(height, (x1 - x0) / 4)
        return strips.Line(x0, axis - tilt, x1, axis + tilt, height)

    def _rule(self, canvas: np.ndarray, left: int, right: int, drop: float) -> None:
        """A strike or an underline, `drop` capitals below the baseline."""
        row = BORDER + BASELINE + int(CAP * drop)
        canvas[row : row + self.random.randint(1, 3), left:right] = 255

    def _cell_borders(self, canvas: np.ndarray, text: str, starts: list[int]) -> None:
        random = self.random
        for index, character in enumerate(text):
            if character == " " and random.random() < 0.5:
                column = BORDER + (starts[index] + starts[index + 1]) // 2 + random.randint(-3, 2)
                canvas[:, column : column + random.randint(1, 4)] = 255

    def _some_words(self, text: str, starts: list[int]) -> tuple[int, int]:
        """The columns of the canvas between which a random run of words lies."""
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
        if random.random() < 0.12:
            self._form_rule(canvas, drop=random.uniform(-0.08, 0.55))
        if random.random() < 0.06:
            self._form_rule(canvas, drop=random.uniform(-1.45, -1.1))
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

    def _form_rule(self, canvas: np.ndarray, drop: float) -> None:
        """A rule right across the canvas, and not quite level."""
        left_row = BORDER + BASELINE + int(CAP * drop)
        right_row = left_row + self.random.randint(-2, 2)
        cv2.line(canvas, (0, left_row), (canvas.shape[1], right_row), 255, self.random.randint(1, 3))

    def _printed(self, canvas: np.ndarray) -> np.ndarray:
        """The canvas after one of the ways in which paper becomes pixels."""
        random = self.random
        wear = self.wear
        stretch = random.choice([1, 1, random.uniform(0.85, 1.2), random.uniform(0.75, 1.35)])
        way = random.random()
        if way < SCANNED_SHARE:
            cap = random.choice([random.uniform(6, 10), random.uniform(6, 13), random.uniform(9, 24)])
            return wear.scan(scaled(canvas, cap / CAP * stretch, cap / CAP), cap)
        cap = random.uniform(12, 28)
        is_fax = way > NEVER_FAXED_SHARE and cap > 17 and random.random() < 0.4
        row_share = 0.5 if is_fax else 1  # a fax in standard mode has half the rows
        copy = wear.photocopy(scaled(canvas, cap / CAP * stretch, cap / CAP * row_share), cap * row_share)
        if way < SCANNED_SHARE + COPIED_SHARE:
            return 255 - copy
        small_cap = random.choice([random.uniform(5.5, 10), random.uniform(6.5, 14)])
        if random.random() < 0.25 and small_cap > 7:
            return 255 - cv2.resize(
                copy, None, fx=small_cap / cap, fy=small_cap / cap / row_share, interpolation=cv2.INTER_LINEAR
            )
        shrunk = scaled(copy, small_cap / cap, small_cap / cap / row_share)
        return 255 - shrunk if random.random() < 0.6 else wear.scan(shrunk, small_cap * 0.6)
