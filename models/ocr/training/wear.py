"""What printers, pens, copiers, faxes and scanners do to ink."""

from random import Random

import cv2
import numpy as np


class Wear:
    def __init__(self, random: Random) -> None:
        self.random = random
        self._grain = np.random.default_rng(random.getrandbits(32)).standard_normal(1 << 22, np.float32)

    def grain(self, shape: tuple[int, ...], size: float = 1) -> np.ndarray:
        """Gaussian noise whose blots are `size` pixels across."""
        rows, columns = shape
        if size > 1:
            rows = max(2, int(rows / size))
            columns = max(2, int(columns / size))
        start = self.random.randrange(self._grain.size - rows * columns)
        noise = self._grain[start : start + rows * columns].reshape(rows, columns)
        return cv2.resize(noise, shape[::-1]) if size > 1 else noise

    def reweigh(self, ink: np.ndarray) -> np.ndarray:
        """Thinner or thicker strokes."""
        kind = self.random.random()
        if kind > 0.35:
            return ink
        kernel = np.ones(self.random.choice([(2, 2), (2, 2), (1, 2), (2, 1), (3, 3)]), np.uint8)
        if kind < 0.17:
            return cv2.dilate(ink, kernel)
        return cv2.addWeighted(cv2.erode(ink, kernel[:2, :2]), 0.7, ink, 0.3, 0)

    def ribbon(self, ink: np.ndarray, cap: float) -> np.ndarray:
        """A typewriter's strikes: some so hard that their loops fill, some so light that a side is missing."""
        random = self.random
        soft = cv2.GaussianBlur(ink, (0, 0), cap * random.uniform(0.025, 0.075)).astype(np.float32)
        force = np.exp(self.grain(ink.shape, cap * random.uniform(0.4, 1.1)) * random.uniform(0.1, 0.45))
        weave = 1 + self.grain(ink.shape, random.choice([2, 3])) * random.uniform(0, 0.3)
        gain = random.uniform(0.9, 2.3) * 255 / max(60.0, float(soft.max()))
        return (soft * force * weave * gain).clip(0, 255).astype(np.uint8)

    def thermal(self, ink: np.ndarray, cap: float) -> np.ndarray:
        """A till's print: dead dots in the head leave white streaks, and the paper fades in patches."""
        random = self.random
        rows, columns = ink.shape
        soft = cv2.GaussianBlur(ink, (0, 0), cap * random.uniform(0.015, 0.045)).astype(np.float32)
        if random.random() < 0.4:
            soft *= (random.uniform(1.4, 2.4) - self.grain((2, columns), 2)[:1]).clip(0, 1)
        if random.random() < 0.2:
            soft *= (random.uniform(1.2, 2) - self.grain((rows, 2), 2)[:, :1]).clip(0.2, 1)
        fading = self.grain(ink.shape, cap * random.uniform(0.5, 4)) * random.uniform(0, 0.25)
        soft *= 1 + fading + self.grain(ink.shape, 2) * random.uniform(0, 0.25)
        return (soft * random.uniform(0.9, 1.6)).clip(0, 255).astype(np.uint8)

    def dotted(self, ink: np.ndarray, cap: float) -> np.ndarray:
        """An outline font on a till's coarse grid of dots, where each stroke is a whole number of dots or none."""
        random = self.random
        down = random.uniform(10, 22) / cap
        dots = scaled(ink, down * random.choice([1, 1, 0.7]), down) > random.uniform(85, 150)
        return cv2.resize(dots.astype(np.uint8) * 255, ink.shape[::-1])

    def coarse_scan(self, ink: np.ndarray) -> np.ndarray:
        """A cheap scanner at its worst settings: much noise, and then hard compression."""
        random = self.random
        soft = cv2.GaussianBlur(ink, (0, 0), random.uniform(0.55, 0.9))
        pixels = 245 - soft * np.float32(0.9) + self.grain(ink.shape) * random.uniform(10, 16)
        return _compressed(pixels.clip(0, 255).astype(np.uint8), random.randint(24, 40))

    def scribble(self, ink: np.ndarray, size: float) -> None:
        """A pen stroke or the rim of a stamp, drawn in place."""
        random = self.random
        centre = random.randrange(ink.shape[1]), random.randrange(ink.shape[0])
        shade = random.randint(90, 255)
        thickness = max(1, round(size * random.uniform(0.04, 0.14)))
        layer = np.zeros_like(ink)
        if random.random() < 0.4:
            axes = int(size * random.uniform(2, 8)), int(size * random.uniform(1.5, 8))
            cv2.ellipse(layer, centre, axes, random.uniform(0, 180), 0, 360, shade, thickness, cv2.LINE_AA)
        else:
            knots = np.array([[random.gauss(0.25, 0.8), random.gauss(0, 1.2)] for _ in range(random.randint(4, 14))])
            knots[:, 0] = knots[:, 0].cumsum()
            path = cv2.resize(knots * size + centre, (2, len(knots) * 8), interpolation=cv2.INTER_CUBIC)
            cv2.polylines(layer, [path.astype(np.int32)], False, shade, thickness, cv2.LINE_AA)
        np.maximum(ink, layer, out=ink)

    def blot(self, ink: np.ndarray, centre: tuple[int, int], size: float) -> None:
        """A punched hole or its rim, a staple, a tick or a crease, drawn in place."""
        random = self.random
        shade = random.randint(110, 255)
        thickness = max(1, round(size * random.uniform(0.04, 0.2)))
        if random.random() < 0.4:
            radius = int(size * random.uniform(0.3, 1.2))
            arc = random.choice([360, random.uniform(90, 300)])
            fill = random.choice([cv2.FILLED, thickness])
            cv2.ellipse(ink, centre, (radius, radius), random.uniform(0, 360), 0, arc, shade, fill)
        else:
            corners = [[random.gauss(0, 0.5), random.gauss(0, 1)] for _ in range(random.randint(2, 4))]
            cv2.polylines(ink, [(np.array(corners) * size + centre).astype(np.int32)], False, shade, thickness)

    def speckle(self, ink: np.ndarray, size: float) -> None:
        """Dust and toner, drawn in place."""
        random = self.random
        density = random.uniform(0, 0.35) ** 2
        for _ in range(1 + int(ink.size / size**2 * density)):
            centre = random.randrange(ink.shape[1]), random.randrange(ink.shape[0])
            axes = [max(1, round(size * random.uniform(0.1, 0.45) ** 2)) for _ in range(2)]
            cv2.ellipse(ink, centre, axes, random.uniform(0, 180), 0, 360, random.randint(120, 255), -1)

    def photocopy(self, ink: np.ndarray, cap: float, highest_threshold: float = 255) -> np.ndarray:
        """Black and white at some threshold, with ragged edges and specks. `cap` is a capital's height."""
        random = self.random
        blur = max(0.3, cap * random.uniform(0.01, 0.05))
        soft = cv2.GaussianBlur(ink, (0, 0), blur).astype(np.float32)
        darkest = max(60.0, float(soft.max()))
        soft += self.grain(ink.shape, random.choice([1, 1, 2])) * random.uniform(0.01, 0.11) * darkest
        if random.random() < 0.3:
            soft *= 1 + self.grain(ink.shape, cap * random.uniform(0.5, 4)) * 0.2
        # Thin strokes never reach full ink, so the threshold follows what the strokes do reach.
        strokes = soft[soft > 0.25 * darkest]
        usual_ink = float(strokes.mean()) if strokes.size else darkest
        black = soft > min(usual_ink * random.uniform(0.45, 0.92), highest_threshold)
        if random.random() < 0.25:
            black |= self.grain(ink.shape, max(1, cap * random.uniform(0.05, 0.12))) > random.uniform(1.9, 3)
        return black.astype(np.uint8) * 255

    def scan(self, ink: np.ndarray, cap: float) -> np.ndarray:
        """Ink on paper as a grey picture. The smaller the type, the less blur it can take and stay legible."""
        random = self.random
        if random.random() < 0.15:
            return 255 - ink
        blur = random.uniform(0.2, min(1.8, 0.35 + cap * 0.06))
        paper = random.choice([255, 250, 245, random.uniform(150, 255)])
        contrast = (paper - random.choice([0, 15, 15, random.uniform(0, paper * 0.6)])) / 255
        pixels = paper - cv2.GaussianBlur(ink, (0, 0), blur).astype(np.float32) * contrast
        if random.random() < 0.2:
            pixels += self.grain(ink.shape, cap * random.uniform(2, 20)) * random.uniform(2, 14)
        noise = random.choice([0, 3, 6, random.uniform(0, 10), random.uniform(9, 17), random.uniform(9, 17)])
        grey = (pixels + self.grain(ink.shape) * noise * contrast).clip(0, 255).astype(np.uint8)
        if random.random() < 0.25:
            return grey
        return _compressed(grey, random.choice([random.randint(22, 45), random.randint(30, 90)]))


def _compressed(grey: np.ndarray, quality: int) -> np.ndarray:
    _, jpeg = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))


def scaled(pixels: np.ndarray, across: float, down: float) -> np.ndarray:
    size = max(2, round(pixels.shape[1] * across)), max(2, round(pixels.shape[0] * down))
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if down < 0.7 else cv2.INTER_LINEAR)
