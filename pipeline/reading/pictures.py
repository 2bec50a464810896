"""A page as grey pixels."""

import math
from typing import Any, NamedTuple

import numpy as np
import pymupdf

DRAWING_DPI = 220  # for text that is drawn, not scanned
LOWEST_DPI, HIGHEST_DPI = 72, 400
MOST_PIXELS = 40_000_000
MOST_PIXELS_UNSCALED = 16_000_000


class Picture(NamedTuple):
    """A point (x, y) of the page, as a viewer shows it, is the pixel (x, y) * `scale`."""

    pixels: np.ndarray
    scale: float


def rendered(page: pymupdf.Page, dpi: float, most_pixels: int = MOST_PIXELS, in_colour: bool = False) -> Picture:
    scale = min(dpi / 72, math.sqrt(most_pixels / abs(page.rect)))
    pixmap = page.get_pixmap(
        matrix=pymupdf.Matrix(scale, scale), colorspace=pymupdf.csRGB if in_colour else pymupdf.csGRAY
    )
    return Picture(
        np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, *[3] * in_colour), scale
    )


def scanned_dpi(picture: dict[str, Any]) -> float:
    """The finer of a picture's two resolutions on the page: a fax has fewer rows than columns to the inch."""
    a, b, c, d, _, _ = picture["transform"]
    return 72 * max(picture["width"] / max(math.hypot(a, b), 1e-6), picture["height"] / max(math.hypot(c, d), 1e-6))


def for_reading(page: pymupdf.Page, pictures: list[dict[str, Any]], is_scan: bool, has_drawn_text: bool) -> Picture:
    """The page at the resolution that it was scanned in, so that no pixel is lost or invented."""
    if not pictures or not is_scan:
        return rendered(page, DRAWING_DPI)
    largest = max(abs(pymupdf.Rect(picture["bbox"])) for picture in pictures)
    dpi = max(scanned_dpi(picture) for picture in pictures if abs(pymupdf.Rect(picture["bbox"])) > largest / 8)
    if has_drawn_text:  # the picture may be no more than a coarse background
        dpi = max(dpi, DRAWING_DPI)
    # Only a page of ordinary size is held to HIGHEST_DPI: a picture may claim any resolution.
    return rendered(page, min(dpi, max(HIGHEST_DPI, 72 * math.sqrt(MOST_PIXELS_UNSCALED / abs(page.rect)))))


def bare_jpeg(page: pymupdf.Page, pictures: list[dict[str, Any]]) -> Picture | None:
    """For a page that paints nothing but one upright JPEG: decoding it takes a third of the time of rendering."""
    import cv2  # only the OCR pool needs it

    listed = page.get_images() if page.parent.is_pdf and len(pictures) == 1 and not page.rotation else []
    if len(listed) != 1:
        return None
    (picture,), (xref, _, width, height, _, colours, _, _, encoding) = pictures, listed[0]
    scale = width / page.rect.width
    upright = np.allclose(picture["transform"], (page.rect.width, 0, 0, height / scale, 0, 0), atol=0.6)
    plain = encoding == "DCTDecode" and colours in ("DeviceGray", "DeviceRGB", "ICCBased") and not picture["has-mask"]
    if not (upright and plain and picture["colorspace"] in (1, 3) and width * height <= MOST_PIXELS_UNSCALED):
        return None
    if page.parent.xref_get_key(xref, "Decode")[0] != "null":
        return None
    encoded = page.parent.xref_stream_raw(xref)
    if b"\xff\xd9" not in encoded[-64:]:  # cut short: OpenCV would fill it with grey, where MuPDF reports the damage
        return None
    pixels = cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None or pixels.shape != (height, width):
        return None
    return Picture(pixels[: math.ceil(page.rect.height * scale)], scale)
