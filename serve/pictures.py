"""Pages and parts of them as JPEG. Users' files are parsed in a child process here too."""

import io
import threading
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw

from pagemill.pipeline.jobs.renditions import file_of_page
from pagemill.pipeline.reading.processes import Readers
from pagemill.pipeline.reading.reader import Reader
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.page import Box
from pagemill.pipeline.types.settings import Settings

DPI = 144
KEPT_PICTURES = 128
CROP_WIDTH = 340  # points, at least, so that the label and the lines around a value show
CROP_HEIGHT = 70
MARGIN = 10
_MARKER = (250, 204, 21, 90)


class Drawn(NamedTuple):
    jpeg: bytes
    scale: float  # pixels a point


class Pictures:
    """A picture that is kept waits for no other to be drawn."""

    def __init__(self, settings: Settings) -> None:
        self.readers = Readers(settings)
        self._lock = threading.Lock()
        self._drawn = lru_cache(KEPT_PICTURES)(self._draw)

    def page(self, catalog: Catalog, document: Document, number: int, dpi: int, box: Box | None) -> bytes:
        """The whole page, or just what lies in `box`."""
        return self._drawn(catalog.tenant, file_of_page(catalog, document, number), number, dpi, box).jpeg

    def crop(self, catalog: Catalog, document: Document, number: int, box: Box) -> bytes:
        jpeg, scale = self._drawn(catalog.tenant, file_of_page(catalog, document, number), number, DPI, None)
        image = Image.open(io.BytesIO(jpeg))
        left, top, right, bottom = (edge * scale for edge in box)
        if not (0 <= left < right and 0 <= top < bottom and left < image.width and top < image.height):
            raise UsageError("bad_box", "The box does not lie on the page.")
        beside = max(MARGIN * scale, (CROP_WIDTH * scale - (right - left)) / 2)
        above = max(MARGIN * scale, (CROP_HEIGHT * scale - (bottom - top)) / 2)
        shift = max(0, right + beside - image.width)  # at the right margin, the label to the left matters more
        x = round(max(0, left - beside - shift))
        y = round(max(0, top - above))
        part = image.crop((x, y, round(min(image.width, right + beside)), round(min(image.height, bottom + above))))
        ImageDraw.Draw(part, "RGBA").rectangle((left - x - 2, top - y - 1, right - x + 2, bottom - y + 1), _MARKER)
        return _jpeg(part)

    def _draw(self, tenant: str, path: Path, number: int, dpi: int, box: Box | None) -> Drawn:
        with self._lock:
            pixels, scale = self.readers.of(tenant).call(Reader.draw, path, number, dpi, box)
        return Drawn(_jpeg(Image.fromarray(pixels)), scale)


def _jpeg(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=88)
    return file.getvalue()
