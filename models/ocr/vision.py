"""The vision tier: Surya, for pages that neither OCR tier can read."""

from typing import NamedTuple

import numpy as np


class Region(NamedTuple):
    """A block as Surya labels it. `rows` holds a table's cells, or each line of text as one cell."""

    label: str
    box: tuple[float, float, float, float]
    rows: list[list[str]]
    confidence: float


class VisionOcr:
    def __init__(self, url: str | None, seconds: float) -> None:
        """With no `url`, Surya starts its own server on this machine."""
        from surya.inference import SuryaInferenceManager
        from surya.recognition import RecognitionPredictor
        from surya.settings import settings

        settings.SURYA_INFERENCE_URL = url
        settings.SURYA_INFERENCE_TIMEOUT_SECONDS = seconds
        self._predict = RecognitionPredictor(SuryaInferenceManager())

    def read(self, picture: np.ndarray) -> list[Region]:
        from PIL import Image

        (page,) = self._predict([Image.fromarray(picture).convert("RGB")])
        regions = []
        for block in page.blocks:
            rows = _rows(block.html)
            if rows:
                regions.append(Region(block.label, tuple(block.bbox), rows, block.confidence))
        # Surya answers a failed request with an empty page.
        if not regions or any(block.error for block in page.blocks):
            raise RuntimeError("Surya gave no text for the page, or failed on a part of it.")
        return regions


def _rows(html: str) -> list[list[str]]:
    from bs4 import BeautifulSoup

    soup = BeautifulSoup(html, "html.parser")
    for element in soup.find_all(["br", "p", "li", "h1", "h2", "h3", "h4", "caption"]):
        element.insert_after("\n")
    for row in soup.find_all("tr"):
        cells = [" ".join(cell.get_text().split()) for cell in row.find_all(["td", "th"])]
        row.replace_with("\n" + "\t".join(cells) + "\n")
    return [line.split("\t") for line in soup.get_text().split("\n") if line.strip()]
