"""Training patches for the line finder: prose, tables, forms and clutter, with the true lines."""

from itertools import pairwise
from pathlib import Path
from random import Random

import cv2
import numpy as np

from pagemill.models.ocr.training.fonts import BASELINE, CAP, Style, Typesetter
from pagemill.models.ocr.training.machines import MACHINES, TILL, TYPEWRITER
from pagemill.models.ocr.training.page_truth import CORE, KNOWN, SIDE, SIDEWAYS, add_line, as_cells, blank_truth
from pagemill.models.ocr.training.phrases import Phrases, transcript
from pagemill.models.ocr.training.wear import Wear, scaled

ZOOM = 2  # patches are drawn larger and shrunk, as pages are before line finding
CANVAS = SIDE * ZOOM
CAP_RANGES = [(4.3, 7), (6, 12), (11, 20), (18, 36)]  # heights of a capital, in pixels of a patch
CAP_SHARES = [26, 40, 24, 10]
LONE_ITEMS = ["1", "1", "1.", ":", "-", "•", "b.", "ii.", "(c)", "{}", "{}", "{}.", "1{}.", "-{}-", "-{}-", "- {} -"]


def _turned(square: np.ndarray, degrees: float) -> np.ndarray:
    centre = (len(square) - 1) / 2
    return cv2.warpAffine(square, cv2.getRotationMatrix2D((centre, centre), degrees, 1), square.shape)


class PageSamples:
    def __init__(self, work: Path, random: Random) -> None:
        self.random = random
        self.phrases = Phrases(work, random)
        self.typesetter = Typesetter(random)
        self.wear = Wear(random)
        self.ink = np.zeros((CANVAS, CANVAS), np.uint8)
        self.truth = blank_truth()
        self.machine = TILL
        self.last_ink = self.ink.copy()

    def sample(self) -> tuple[np.ndarray, np.ndarray]:
        """A grey patch, and the truth about each of its cells."""
        random = self.random
        self.ink[:] = 0
        self.truth[:] = 0
        self.machine = random.choices(list(MACHINES), list(MACHINES.values()))[0]
        top = random.uniform(-20, 60)
        while top < CANVAS:
            top = self._block(top) + random.choice([0, 4, 15, 40, random.uniform(0, 250)])
        self._print_unevenly()
        if random.random() < 0.12:
            self._turn_sideways()
        for _ in range(random.choice([0, 0, 0, 1, 2, 4])):
            self._clutter()
        if random.random() < 0.2:
            self.wear.speckle(self.ink, 14)
        angle = random.choice([0, random.gauss(0, 0.7), random.gauss(0, 2), random.gauss(0, 4)])
        cells = as_cells(np.stack([_turned(layer, angle) for layer in self.truth]))
        return self._printed(_turned(self.ink, angle)), cells

    def _print_unevenly(self) -> None:
        """Add the machine's faults, and now and then the last patch, as the next sheet shows through thin paper."""
        random = self.random
        behind = self.last_ink
        self.last_ink = self.ink.copy()
        if self.machine is TILL:
            self.ink = self.wear.thermal(self.ink, 20)
        elif self.machine is TYPEWRITER:
            self.ink = self.wear.ribbon(self.ink, 14)
        if random.random() < 0.18 and self.truth[CORE].mean() > 0.04:
            ghost = cv2.blur(behind[:, :: random.choice([1, -1])], (5, 5))
            np.maximum(self.ink, cv2.convertScaleAbs(ghost, alpha=random.uniform(0.08, 0.25)), out=self.ink)

    def _printed(self, ink: np.ndarray) -> np.ndarray:
        random = self.random
        if random.random() < 0.35 and ink.mean() < 45:  # copying wipes out text on a dark ground
            ink = self.wear.photocopy(ink, 14, highest_threshold=110)
        resolution = random.choice([0.36, 0.45, 0.55, 0.55, 0.75])
        page = self.wear.scan(scaled(ink, resolution, resolution), 12 * resolution)
        return cv2.resize(page, (SIDE, SIDE), interpolation=cv2.INTER_LINEAR)

    def _block(self, top: float) -> float:
        """Draw rows of one style in columns, and return where they end."""
        random = self.random
        style = self.typesetter.style(self.machine)
        caps = [random.uniform(lowest, highest) for lowest, highest in CAP_RANGES]
        cap = ZOOM * random.choices(caps, CAP_SHARES)[0]
        if self.machine is TILL and random.random() < 0.2:  # double height
            style = style._replace(stretch=random.uniform(0.35, 0.6))
        is_table = random.random() < 0.45
        pitch = cap * random.choice([1.5, 1.7, 1.75, random.uniform(1.4, 2.4), random.uniform(1.9, 3.5)])
        edges = [random.choice([-30, -30, random.uniform(0, 300)])]
        while edges[-1] < CANVAS:
            column_width = random.uniform(4, 18) if is_table else random.uniform(14, 90)
            edges.append(edges[-1] + cap * column_width)
        ruled = is_table and pitch > 1.7 * cap and random.random() < 0.6
        gutter = cap * random.uniform(2.6, 4)
        filled_share = random.choice([1, 1, 0.7, 0.3])
        lone_share = random.choice([0.1, 0.1, 0.1, 0.1, 0.1, 0.8])
        baseline = top + 1.2 * cap
        for _ in range(random.randint(1, max(1, int(220 / pitch)))):
            for left, right in pairwise(edges):
                if random.random() < filled_share:
                    room = right - left - gutter
                    if is_table or random.random() < 0.3:
                        room *= random.random()
                    if random.random() < lone_share:  # a quantity, or the number of a page or a clause
                        item = random.choice(LONE_ITEMS).format(random.randint(0, 9))
                        self._line(item, style, cap, left, baseline, room=right - left - cap)
                    else:
                        self._line(self._phrase(style, cap, left, room), style, cap, left, baseline, room)
            if ruled or random.random() < 0.05:
                self._rule(edges[0] - cap, baseline + random.uniform(0.15, 0.5) * cap, random.uniform(200, 900))
            elif random.random() < (0.2 if self.machine is TILL else 0.04):
                baseline += pitch
                dashes = random.choice(["-", "-", "=", "=", "- ", ".", "_"]) * random.randint(20, 60)
                self._set(dashes, style, cap, edges[0], baseline, room=CANVAS)
            baseline += pitch
        bottom = baseline - pitch + 0.55 * cap
        rows = slice(max(0, int(top - 0.2 * cap)), max(0, int(bottom)))
        if ruled and random.random() < 0.7:
            for edge in edges:
                column = int(edge - cap * 0.6)
                self.ink[rows, max(0, column) : max(0, column + random.randint(1, 3))] = 255
        if random.random() < 0.06:  # light text on a dark ground
            self.ink[rows] = cv2.convertScaleAbs(255 - self.ink[rows], alpha=random.uniform(0.5, 1))
        elif random.random() < 0.08:  # a tint
            self.ink[rows] = np.maximum(self.ink[rows], random.randint(20, 100))
        return bottom

    def _phrase(self, style: Style, cap: float, left: float, room: float) -> str:
        letter_width = style.font.glyph("n").advance * cap / CAP * style.stretch
        letters = max(1, int(min(room, CANVAS + 40 - left) / (letter_width * 0.85)) - 5)
        phrases = self.phrases.till_line if self.machine is TILL else self.phrases.line
        return transcript(phrases(letters)) or "1"

    def _line(self, phrase: str, style: Style, cap: float, left: float, baseline: float, room: float) -> None:
        random = self.random
        width = self._set(phrase, style, cap, left, baseline, room)
        if not width:
            return
        if random.random() < 0.06:
            self._rule(left, baseline + cap * random.choice([0.15, 0.15, 0.15, -0.4]), width)
        axis = baseline - 0.4 * cap
        add_line(self.truth, np.array([(left, axis), (left + width, axis)]) / ZOOM, 2 * cap / ZOOM)

    def _set(self, phrase: str, style: Style, cap: float, left: float, baseline: float, room: float) -> int:
        """Draw the phrase, and return its width, or 0 if it lies off the canvas."""
        scale = cap / CAP
        ink = self.typesetter.draw(phrase, style).ink
        ink = scaled(ink, scale * style.stretch, scale)[:, : int(max(room, 1.2 * cap))]
        x = round(left)
        y = round(baseline - BASELINE * scale)
        window = self.ink[max(0, y) : max(0, y + len(ink)), max(0, x) : max(0, x + ink.shape[1])]
        if not window.size:
            return 0
        faded = ink if self.random.random() < 0.93 else ink // 2
        np.maximum(window, faded[max(0, -y) :, max(0, -x) :][: len(window), : window.shape[1]], out=window)
        return int(ink.shape[1])

    def _rule(self, left: float, row: float, length: float) -> None:
        random = self.random
        dash_period = random.choice([0, 0, 0, 5, 9, 14])
        columns = np.arange(max(0, int(left)), min(CANVAS, int(left + length)))
        if dash_period:
            columns = columns[columns % dash_period < dash_period * random.uniform(0.3, 0.8)]
        shade = random.randint(150, 255)
        thickness = random.choice([1, 2, 2, 3])
        self.ink[max(0, int(row)) : max(0, int(row) + thickness), columns] = shade

    def _turn_sideways(self) -> None:
        """Turn the patch, or a band at its edge as a Bates number is, by a quarter."""
        random = self.random
        turns = random.choice([1, 3])
        width = random.choice([SIDE, random.randint(20, 90)])
        ink = np.rot90(self.ink, turns).copy()
        near_text = np.rot90(self.truth[KNOWN], turns).copy()
        cleared = width + 8
        self.ink[:, : cleared * ZOOM] = 0
        self.truth[..., :cleared] = 0
        self.ink[:, : width * ZOOM] = ink[:, : width * ZOOM]
        self.truth[SIDEWAYS, :, :width] = near_text[:, :width]

    def _clutter(self) -> None:
        """Things that are not text: pen strokes, and photographs, bars, holes and borders that hide what they cover."""
        random = self.random
        kind = random.random()
        if kind < 0.35:
            self.wear.scribble(self.ink, random.uniform(12, 35))
            return
        x, y = random.randrange(SIDE - 12), random.randrange(SIDE - 12)
        if kind < 0.52:
            self.wear.blot(self.ink, (x * ZOOM, y * ZOOM), random.uniform(15, 40))
            return
        if kind < 0.62:  # an empty frame
            side = random.randint(6, 90)
            corner = (x + side) * ZOOM, (y + random.choice([side, random.randint(20, 90)])) * ZOOM
            cv2.rectangle(self.ink, (x * ZOOM, y * ZOOM), corner, 255, random.randint(1, 3))
            return
        width, height = random.choice([(random.randint(30, 160), random.randint(30, 160)), (SIDE, 8), (10, SIDE)])
        window = self.ink[y * ZOOM : (y + height) * ZOOM, x * ZOOM : (x + width) * ZOOM]
        texture = sum(self.wear.grain(window.shape, size) * random.uniform(0, 70) for size in (2, 6, 18, 60))
        if kind < 0.7:
            window[:] = (self.wear.grain((2, window.shape[1]), 2)[:1] > 0) * 255  # a bar code
        else:
            window[:] = np.clip(texture + random.uniform(40, 330), 0, 255)
        self.truth[:, y : y + height, x : x + width] = 0
