"""Set text in Debian's fonts, from cached glyphs, at one standard size."""

import re
import subprocess
from collections import defaultdict
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

CAP = 28  # pixels from the baseline to the top of a capital
BASELINE = 42
ROWS = 58

# Offices print mostly in Times, Arial, Courier and a few others; these stand in for them.
COMMON = {
    "LiberationSerif|NimbusRoman|FreeSerif|termes": 26,
    "LiberationSans|NimbusSans|FreeSans|heros": 15,
    "FreeMono|NimbusMono|cursor": 11,
    "LiberationMono|Courier.?Prime|GNUTypewriter|cmuntt": 6,
    "Carlito|Caladea|tahoma|DejaVuSans[.-]|DejaVuSansCondensed": 8,
    "": 34,
}
# Symbols, and faces whose small letters are capitals, would teach wrong labels.
UNUSABLE = re.compile(
    r"math|symbol|D050000L|dings|marlett|initial|_[IK]\.|SC|caps|Keyboard|outline|hairline|thin|STIX(?!General)"
    r"|Bebas|Tamil|wine/fonts/(?!tahoma)|OCRB[EFLX]|Cd(?:Bold)?No|cmun(?:tx|ui|ci|bxo)|Lin\w+_a?[SC]",
    re.I,
)
SLANTED = re.compile(r"ital|obli|-It|_R?[BZ]?I\.", re.I)
HEAVY = re.compile(r"bold|black|heavy|bd\.|demi", re.I)
# How often these are drawn, beside a regular face of the same group.
SLANTED_SHARE = 0.2
HEAVY_SHARE = 0.35


class Glyph(NamedTuple):
    ink: np.ndarray
    left: int
    advance: float


class Style(NamedTuple):
    """`tracking` is added to each advance; `wobble` is a typewriter's unevenness. Both are in pixels."""

    font: "Font"
    tracking: float
    space: float
    wobble: float


class SetLine(NamedTuple):
    ink: np.ndarray  # from its first column to its last
    text: str  # what the font could set
    starts: list[int]  # the column at which each character begins, and then the end


class Font:
    def __init__(self, path: str) -> None:
        trial_size = 200
        _, cap_top, _, _ = ImageFont.truetype(path, trial_size).getbbox("H", anchor="ls")
        self.face = ImageFont.truetype(path, trial_size * CAP / -cap_top, layout_engine=ImageFont.Layout.BASIC)
        self.characters = {chr(code) for code in TTFont(path, lazy=True).getBestCmap() or ()}
        is_proportional = self.face.getlength("i") < 0.8 * self.face.getlength("m")
        self.has_ligatures = is_proportional and "ﬁ" in self.characters
        self._glyphs: dict[str, Glyph] = {}

    def glyph(self, character: str) -> Glyph:
        if character not in self._glyphs:
            left, _, right, _ = map(int, self.face.getbbox(character, anchor="ls"))
            image = Image.new("L", (max(1, right - left), ROWS))
            ImageDraw.Draw(image).text((-left, BASELINE), character, 255, self.face, anchor="ls")
            self._glyphs[character] = Glyph(np.asarray(image), left, self.face.getlength(character))
        return self._glyphs[character]


def _installed_paths() -> list[str]:
    packages = Path(__file__).with_name("font-packages.txt").read_text().split()
    listing = subprocess.run(["dpkg", "-L", *packages], capture_output=True, text=True, check=True).stdout
    paths = {Path(path).name: path for path in sorted(listing.split("\n")) if path.endswith((".ttf", ".otf"))}
    return [path for path in paths.values() if not UNUSABLE.search(path)]


def _share_in_group(path: str) -> float:
    share = 1.0
    if SLANTED.search(path):
        share *= SLANTED_SHARE
    if HEAVY.search(path):
        share *= HEAVY_SHARE
    return share


def _weights(paths: list[str]) -> list[float]:
    """Each font has a part of the weight of the first group in COMMON that it belongs to."""
    groups = defaultdict(list)
    for path in paths:
        pattern = next(pattern for pattern in COMMON if re.search(pattern, path))
        groups[pattern].append(path)
    weights = {}
    for pattern, members in groups.items():
        total = sum(map(_share_in_group, members))
        for path in members:
            weights[path] = COMMON[pattern] * _share_in_group(path) / total
    return [weights[path] for path in paths]


class Typesetter:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.paths = _installed_paths()
        self._fonts: dict[str, Font] = {}
        self._cumulative = np.cumsum(_weights(self.paths)).tolist()

    def style(self) -> Style:
        random = self.random
        path = random.choices(self.paths, cum_weights=self._cumulative)[0]
        if path not in self._fonts:
            self._fonts[path] = Font(path)
        font = self._fonts[path]
        tracking = random.choice([0, 0, 0, 0, random.uniform(-1.2, 2), random.uniform(-0.6, 4)])
        justification = random.choice([1, 1, 1, random.uniform(0.8, 2)])
        space = max(9, font.glyph(" ").advance) * justification + max(0, tracking)
        return Style(font, tracking, space, wobble=random.choice([0, 0, 0, 0, 0.5, 1.2]))

    def draw(self, text: str, style: Style) -> SetLine:
        random = self.random
        font = style.font
        if font.has_ligatures and random.random() < 0.4:
            text = text.replace("fi", "ﬁ")
        settable = "".join(character for character in text if character in font.characters or character == " ")
        text = " ".join(settable.split()) or "1"
        canvas = np.zeros((ROWS, (len(text) + 2) * 3 * CAP), np.uint8)
        pen = float(CAP)
        starts = []
        for previous, character in zip(" " + text, text, strict=False):
            starts.append(int(pen))
            if character == " ":
                is_double = previous in ".:" and random.random() < 0.3
                pen += 2 * style.space if is_double else style.space
                continue
            glyph = font.glyph(character)
            mark = glyph.ink
            if style.wobble:
                shift = round(random.gauss(0, style.wobble))
                pressure = 1 - random.random() * style.wobble / 3
                mark = cv2.convertScaleAbs(np.roll(mark, shift, axis=0), alpha=pressure)
            left = max(0, round(pen + random.uniform(-0.6, 0.6)) + glyph.left)
            window = canvas[:, left : left + mark.shape[1]]
            np.maximum(window, mark[:, : window.shape[1]], out=window)
            pen += glyph.advance + style.tracking
        left, _, width, _ = cv2.boundingRect(canvas[:, : int(pen) + CAP])
        starts.append(int(pen))
        return SetLine(canvas[:, left : left + max(width, 1)], text, [max(0, start - left) for start in starts])
