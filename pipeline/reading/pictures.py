"""A page as grey pixels."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pymupdf

if TYPE_CHECKING:
    from pagemill.models.ocr.jpeg import Jpeg

POINTS_PER_INCH = 72
DRAWING_DPI = 220  # for text that is drawn, not scanned
HIGHEST_DPI = 400
MOST_PIXELS = 40_000_000
MOST_PIXELS_UNSCALED = 16_000_000
FEWEST_PIXELS_ACROSS = 200  # at fewer, the page's own text blurs into marks that pass for letters
MINOR_PICTURE = 1 / 8  # of the largest picture's area: a smaller one does not set the page's resolution
PLACEMENT_TOLERANCE = 0.6  # points
_END_OF_JPEG = b"\xff\xd9"
_LONGEST_JPEG_PADDING = 64  # bytes


class Picture(NamedTuple):
    """A point (x, y) of the page, as a viewer shows it, is the pixel (x, y) * `scale`."""

    pixels: np.ndarray
    scale: float


class CompressedPicture(NamedTuple):
    jpeg: "Jpeg"
    scale: float

    def decoded(self) -> Picture | None:
        pixels = self.jpeg.decoded()
        return None if pixels is None else Picture(pixels, self.scale)


class _ImageObject(NamedTuple):
    """An item of PyMuPDF's `get_images`."""

    xref: int
    mask_xref: int
    width: int
    height: int
    bits_per_component: int
    colour_space: str
    alternate_colour_space: str
    name: str
    filter: str


def rendered(
    page: pymupdf.Page,
    dpi: float,
    most_pixels: int = MOST_PIXELS,
    in_colour: bool = False,
    part: pymupdf.Rect | None = None,
) -> Picture:
    scale = min(dpi / POINTS_PER_INCH, math.sqrt(most_pixels / abs(part or page.rect)))
    colour_space = pymupdf.csRGB if in_colour else pymupdf.csGRAY
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), colorspace=colour_space, clip=part)
    shape = (pixmap.height, pixmap.width, pixmap.n) if in_colour else (pixmap.height, pixmap.width)
    return Picture(np.frombuffer(pixmap.samples, np.uint8).reshape(shape), scale)


def for_reading(page: pymupdf.Page, pictures: list[dict[str, Any]], is_scan: bool, has_drawn_text: bool) -> Picture:
    """The page at the resolution that it was scanned in, so that no pixel is lost or invented."""
    if not pictures or not is_scan:
        return rendered(page, DRAWING_DPI)
    largest = max(map(_area, pictures))
    dpi = max(_scanned_dpi(picture) for picture in pictures if _area(picture) > MINOR_PICTURE * largest)
    is_tiny = dpi * max(page.rect.width, page.rect.height) / POINTS_PER_INCH < FEWEST_PIXELS_ACROSS
    if has_drawn_text or is_tiny:  # the picture may be no more than a coarse background
        dpi = max(dpi, DRAWING_DPI)
    # Only a page of ordinary size is held to HIGHEST_DPI: a picture may claim any resolution.
    highest_dpi = max(HIGHEST_DPI, POINTS_PER_INCH * math.sqrt(MOST_PIXELS_UNSCALED / abs(page.rect)))
    return rendered(page, min(dpi, highest_dpi))


def _area(picture: dict[str, Any]) -> float:
    return abs(pymupdf.Rect(picture["bbox"]))


def _scanned_dpi(picture: dict[str, Any]) -> float:
    """The finer of a picture's two resolutions on the page: a fax has fewer rows than columns to the inch."""
    a, b, c, d, _, _ = picture["transform"]
    columns_per_point = picture["width"] / max(math.hypot(a, b), 1e-6)
    rows_per_point = picture["height"] / max(math.hypot(c, d), 1e-6)
    return POINTS_PER_INCH * max(columns_per_point, rows_per_point)


def bare_jpeg(page: pymupdf.Page, pictures: list[dict[str, Any]]) -> CompressedPicture | None:
    """For a page that paints nothing but one upright JPEG: decoding it takes a third of the time of rendering."""
    from pagemill.models.ocr.jpeg import Jpeg  # only the OCR pool needs OpenCV

    if not page.parent.is_pdf or len(pictures) != 1 or page.rotation:
        return None
    images = page.get_images()
    if len(images) != 1:
        return None
    image = _ImageObject(*images[0])
    scale = image.width / page.rect.width
    across_the_page = (page.rect.width, 0, 0, image.height / scale, 0, 0)
    is_upright = np.allclose(pictures[0]["transform"], across_the_page, atol=PLACEMENT_TOLERANCE)
    if not is_upright or not _is_plain_jpeg(page.parent, image, pictures[0]):
        return None
    encoded = page.parent.xref_stream_raw(image.xref)
    if _END_OF_JPEG not in encoded[-_LONGEST_JPEG_PADDING:]:
        return None  # cut short: OpenCV would fill it with grey, where MuPDF reports the damage
    jpeg = Jpeg.of(encoded)
    if jpeg is None or jpeg.shape != (image.height, image.width):
        return None
    shown_rows = min(image.height, math.ceil(page.rect.height * scale))
    return CompressedPicture(jpeg._replace(shape=(shown_rows, image.width)), scale)


def _is_plain_jpeg(document: pymupdf.Document, image: _ImageObject, picture: dict[str, Any]) -> bool:
    if image.filter != "DCTDecode" or picture["has-mask"] or image.width * image.height > MOST_PIXELS_UNSCALED:
        return False
    channels = picture["colorspace"]
    if image.colour_space not in ("DeviceGray", "DeviceRGB", "ICCBased") or channels not in (1, 3):
        return False
    decode_kind, _ = document.xref_get_key(image.xref, "Decode")
    return bool(decode_kind == "null")
