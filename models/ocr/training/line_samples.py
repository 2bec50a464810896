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
from pagemill.models.ocr.training.machines import MACHINES, OFFICE, TILL, TYPEWRITER, Machine
from pagemill.models.ocr.training.phrases import Phrases, transcript
from pagemill.models.ocr.training.wear import Wear, scaled

BORDER = 30  # pixels of surroundings on each side of the line


class Scanning(NamedTuple):
    """The shares of the ways in which paper becomes pixels, and the height of the smallest capital in pixels."""

    plain: int
    coarse: int
    copied: int
    copied_and_shrunk: int
    smallest_cap: float


OF_OFFICE_PRINT = Scanning(plain=42, coarse=22, copied=8, copied_and_shrunk=28, smallest_cap=5.3)
OF_TILL_PRINT = Scanning(plain=66, coarse=2, copied=14, copied_and_shrunk=18, smallest_cap=9)
OF_TYPESCRIPTS = Scanning(plain=55, coarse=2, copied=8, copied_and_shrunk=35, smallest_cap=6.5)
OF_NATIVE_LINES = Scanning(plain=38, coarse=38, copied=4, copied_and_shrunk=20, smallest_cap=5.8)
OF_CLEAN_PRINT = Scanning(plain=84, coarse=0, copied=16, copied_and_shrunk=0, smallest_cap=10.5)
OF_SCANNED_LINES = Scanning(plain=50, coarse=14, copied=12, copied_and_shrunk=24, smallest_cap=6.8)


class Harvest(NamedTuple):
    share: float  # of the samples
    worn_share: float  # of those, that get more wear
    scanning: Scanning = OF_SCANNED_LINES


class Mix(NamedTuple):
    """What a recogniser learns from. The samples that are not harvested are rendered."""

    harvests: dict[str, Harvest]
    machines: dict[Machine, int]
    of_office_print: Scanning
    widening: float = 1


ALL_PRINT = Mix(
    harvests={
        "receipts.lines": Harvest(share=0.23, worn_share=0.5),
        "typescripts.lines": Harvest(share=0.05, worn_share=0.6),
        "scanned.lines": Harvest(share=0.04, worn_share=0.65),
        "native.lines": Harvest(share=0.16, worn_share=0.85, scanning=OF_NATIVE_LINES),
    },
    machines=MACHINES,
    of_office_print=OF_OFFICE_PRINT,
)
WIDENED_PRINT = ALL_PRINT._replace(widening=1.15)
# With enough worn print to learn to doubt it.
MOSTLY_CLEAN_PRINT = Mix(
    harvests={
        "receipts.lines": Harvest(share=0.04, worn_share=0.4),
        "typescripts.lines": Harvest(share=0.01, worn_share=0.4),
        "scanned.lines": Harvest(share=0.04, worn_share=0.4),
        "native.lines": Harvest(share=0.36, worn_share=0.85, scanning=OF_CLEAN_PRINT),
    },
    machines={OFFICE: 90, TILL: 5, TYPEWRITER: 5},
    of_office_print=OF_CLEAN_PRINT._replace(coarse=4, copied_and_shrunk=6),
)


class Sample(NamedTuple):
    crop: np.ndarray
    text: str
    struck: tuple[float, float] = (0, 0)  # the columns of the crop that a line strikes out


class LineSamples:
    def __init__(self, work: Path, random: Random, mix: Mix = ALL_PRINT) -> None:
        self.random = random
        self.mix = mix
        self.phrases = Phrases(work, random)
        self.typesetter = Typesetter(random)
        self.wear = Wear(random)
        harvested = [name for name in mix.harvests if (work / name).exists()]
        self.harvests = {name: pickle.loads((work / name).read_bytes()) for name in harvested}

    def sample(self, longest: int) -> Sample:
        random = self.random
        draw = random.random()
        for name, lines in self.harvests.items():
            draw -= self.mix.harvests[name].share
            if draw < 0:
                crop, text = random.choice(lines)
                return self._harvested(crop, text, self.mix.harvests[name])
        machine = random.choices(list(self.mix.machines), list(self.mix.machines.values()))[0]
        phrase = self.phrases.form_line if random.random() < 0.25 else self.phrases.line
        if machine is TILL:
            phrase = self.phrases.till_line
        while True:
            length = random.choice([1, 3, random.randint(4, longest), *[longest] * 4])
            sample = self._rendered(phrase(length), machine)
            if can_spell(sample.text):
                return sample

    def _harvested(self, crop: np.ndarray, text: str, harvest: Harvest) -> Sample:
        """Real lines are few, so each is bent, stretched and often worn anew whenever it is drawn."""
        random = self.random
        enlargement = 2 * CAP / len(crop)
        picture = self._bent(scaled(crop, enlargement, enlargement))
        width = picture.shape[1] * strips.HEIGHT / len(picture) * self.mix.widening * random.lognormvariate(0, 0.1)
        if random.random() < harvest.worn_share:
            picture = self._worn(picture, harvest.scanning)
        size = max(2, round(width / strips.FRAME)) * strips.FRAME, strips.HEIGHT
        is_larger = len(picture) > strips.HEIGHT
        return Sample(cv2.resize(picture, size, interpolation=cv2.INTER_AREA if is_larger else cv2.INTER_LINEAR), text)

    def _bent(self, picture: np.ndarray) -> np.ndarray:
        random = self.random
        rows, columns = picture.shape
        x, y = np.meshgrid(np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32) - rows / 2)
        waver = random.uniform(0, 1.1)
        x = x + y * random.gauss(0, 0.05) + random.gauss(0, 2) + self.wear.grain(picture.shape, CAP / 2) * waver
        y = y * random.lognormvariate(0, 0.06) + random.gauss(rows / 2, 1.3)
        y += self.wear.grain(picture.shape, CAP / 2) * waver
        return cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def _worn(self, picture: np.ndarray, scanning: Scanning) -> np.ndarray:
        paper = np.full_like(picture, np.median(picture[::4, ::4]))
        ink = cv2.subtract(paper, picture)
        ink = cv2.convertScaleAbs(ink, alpha=255 / max(60, int(ink.max())))
        if self.random.random() < 0.1:
            ink = self.wear.thermal(ink, CAP)
        return self._printed(self.wear.reweigh(ink), stretch=1, scanning=scanning)

    def _rendered(self, phrase: str, machine: Machine) -> Sample:
        random = self.random
        style = self.typesetter.style(machine)
        ink, text, starts = self.typesetter.draw(phrase, style)
        if len(text) < 6 and random.random() < 0.14:  # the line finder took a speck, a stroke or a rule for text
            ink = np.zeros((ROWS, random.choice([ink.shape[1], ink.shape[1], 6 * CAP])), np.uint8)
            text = ""
            starts = [0]
            random.choice([self.wear.speckle, self.wear.scribble, self._dashes, self._blot])(ink, CAP)
        elif random.random() < 0.04:  # a box that is too low for its text cuts off the descenders
            ink[BASELINE + random.randint(1, 5) :] = 0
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
        page = self._printed_by(machine, canvas, style.stretch * self.mix.widening)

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

    def _dashes(self, ink: np.ndarray, cap: float) -> None:
        """A single or double dashed rule, as large as it looks when it is taken for tiny print."""
        random = self.random
        period = cap * random.uniform(0.5, 2.5)
        dashes = np.arange(ink.shape[1]) % period < period * random.uniform(0.4, 0.9)
        thickness = random.randint(4, 12)
        for top in random.choice([[BASELINE - 16], [BASELINE - 28, BASELINE - 6]]):
            ink[top : top + thickness, dashes] = 255

    def _blot(self, ink: np.ndarray, cap: float) -> None:
        self.wear.blot(ink, (ink.shape[1] // 2, ROWS // 2), cap)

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
        for column in (BORDER - random.randint(4, 16), width - BORDER + random.randint(2, 16)):
            if random.random() < 0.08:
                canvas[:, column : column + random.randint(2, 4)] = 255
        if random.random() < 0.04:
            self.wear.scribble(canvas, CAP)
        if random.random() < 0.05:
            self.wear.speckle(canvas, CAP)
        if random.random() < 0.05:  # another line shows through the sheet
            behind = np.roll(canvas[:, :: random.choice([1, -1])], (random.randint(-CAP, CAP), 5 * CAP), axis=(0, 1))
            np.maximum(canvas, cv2.blur(behind, (4, 4)) // random.randint(3, 8), out=canvas)
        if random.random() < 0.03 and not style.wobble:
            screen = self.wear.grain(canvas.shape, 2) > random.uniform(0.7, 1.4)
            np.maximum(canvas, screen.astype(np.uint8) * random.randint(80, 255), out=canvas)

    def _form_rule(self, canvas: np.ndarray, drop: float) -> None:
        """A rule right across the canvas, and not quite level."""
        left_row = BORDER + BASELINE + int(CAP * drop)
        right_row = left_row + self.random.randint(-2, 2)
        cv2.line(canvas, (0, left_row), (canvas.shape[1], right_row), 255, self.random.randint(1, 3))

    def _printed_by(self, machine: Machine, canvas: np.ndarray, stretch: float) -> np.ndarray:
        canvas = self.wear.reweigh(canvas)
        if machine is TYPEWRITER:
            return self._printed(self.wear.ribbon(canvas, CAP), stretch, OF_TYPESCRIPTS)
        if machine is TILL:
            if self.random.random() < 0.3:
                canvas = self.wear.dotted(canvas, CAP)
            return self._printed(self.wear.thermal(canvas, CAP), stretch, OF_TILL_PRINT)
        return self._printed(canvas, stretch, self.mix.of_office_print)

    def _printed(self, canvas: np.ndarray, stretch: float, scanning: Scanning) -> np.ndarray:
        """The canvas after one of the ways in which paper becomes pixels."""
        random = self.random
        wear = self.wear
        *shares, smallest_cap = scanning
        way = random.choices(["plain", "coarse", "copied", "copied_and_shrunk"], shares)[0]
        small_cap = smallest_cap + random.choice([random.uniform(0, 3.5), random.uniform(0.7, 6)])
        if way == "coarse":
            return wear.coarse_scan(scaled(canvas, small_cap / CAP * stretch, small_cap / CAP))
        if way == "plain":
            cap = random.choice([small_cap, random.uniform(9, 24)])
            return wear.scan(scaled(canvas, cap / CAP * stretch, cap / CAP), cap)
        cap = random.uniform(max(12, 1.7 * smallest_cap), 28)
        row_share = 0.5 if cap > 17 and random.random() < 0.25 else 1  # a fax in standard mode has half the rows
        copy = wear.photocopy(scaled(canvas, cap / CAP * stretch, cap / CAP * row_share), cap * row_share)
        if way == "copied":
            return 255 - copy
        if random.random() < 0.25 and small_cap > 7:
            return 255 - cv2.resize(
                copy, None, fx=small_cap / cap, fy=small_cap / cap / row_share, interpolation=cv2.INTER_LINEAR
            )
        shrunk = scaled(copy, small_cap / cap, small_cap / cap / row_share)
        return 255 - shrunk if random.random() < 0.6 else wear.scan(shrunk, small_cap * 0.6)
