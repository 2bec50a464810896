"""Everything that parses a user's file. It runs in a child process (see `isolation.py`)."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pymupdf

from pagemill.pipeline.intake import attachments
from pagemill.pipeline.intake.formats import (
    CONTAINERS,
    Allowance,
    Format,
    OpenDocument,
    format_of,
    open_document,
)
from pagemill.pipeline.intake.typesetting import typeset
from pagemill.pipeline.layout.compose import lay_out
from pagemill.pipeline.layout.writing import Layout
from pagemill.pipeline.reading import pictures, routing
from pagemill.pipeline.reading.font_maps import FontMaps
from pagemill.pipeline.reading.mixed import merged, without_words
from pagemill.pipeline.reading.text_layer import TextLayer, text_layer_of
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.outages import FAILED_ALLOCATION, is_failed_allocation, raise_if_outage
from pagemill.pipeline.types.page import Box, Page, Route

if TYPE_CHECKING:  # the CPU pool never pays for importing the OCR tiers
    from pagemill.models.ocr.ctc import ReadLine
    from pagemill.models.ocr.jpeg import Image
    from pagemill.models.ocr.vision import VisionOcr
    from pagemill.pipeline.intake.containers import Member
    from pagemill.pipeline.reading.handwriting.reading import HandwritingReader
    from pagemill.pipeline.reading.scans import ScanReader

_DAMAGE_WARNINGS = (
    "syntax error",
    "cannot find",
    "zlib error",
    "cannot load",
    "premature end",
    "read error",
    "cannot draw",
)
MOST_PIXELS_AHEAD = 8 * pictures.MOST_PIXELS  # 36 A4 pages at 300 dpi


class ReaderOptions(NamedTuple):
    passwords: tuple[str, ...] = ()
    page_pixels: int = 400_000_000
    careful_weights: str | None = None
    vision_url: str | None = None
    vision_seconds: float = 300
    runtime: str = "auto"


class Inspection(NamedTuple):
    format: Format
    page_count: int  # 0 for a container


class ScannedPage(NamedTuple):
    page: Page
    shortfall: str | None  # why it should go on to the vision tier
    careful_seconds: float


class _PageKey(NamedTuple):
    path: Path
    number: int


class Reader:
    def __init__(self, options: ReaderOptions) -> None:
        self._options = options
        self._open: OpenDocument | None = None
        self._font_maps = FontMaps()
        self._read_ahead: dict[_PageKey, tuple[pictures.Picture, list[ReadLine]]] = {}
        self._last_picture: dict[_PageKey, pictures.Picture] = {}

    def inspect(self, path: Path) -> Inspection:
        self._open = None  # the path may hold other bytes by now
        kind = format_of(path)
        if kind in CONTAINERS:
            return Inspection(kind, 0)
        document = self._document(path)
        if attachments.attached_documents(document.pages):
            return Inspection("portfolio", 0)
        return Inspection(document.format, document.pages.page_count)

    def unpack(self, path: Path, name: str, folder: Path, allowance: Allowance) -> list["Member"]:
        from pagemill.pipeline.intake.containers import unpack

        return unpack(path, name, folder, allowance, self._options.passwords)

    def embedded_invoice(self, path: Path) -> bytes | None:
        if format_of(path) == "xml":
            return path.read_bytes()
        return attachments.embedded_invoice(self._document(path).pages)

    def typeset(self, text: str) -> bytes:
        return typeset(text)

    def as_pdf(self, path: Path) -> bytes:
        return self._document(path).pages.tobytes()

    def needs_ocr(self, path: Path, number: int) -> bool:
        return routing.reason_for_ocr(self._layer(self._page(path, number)).signals) is not None

    def read_native(self, path: Path, number: int) -> Page | None:
        """None for a page that needs OCR."""
        if laid_out := self._document(path).laid_out:
            return laid_out[number - 1]
        page = self._page(path, number)
        layer = self._layer(page)
        return None if routing.reason_for_ocr(layer.signals) else self._native(page, layer)

    def read_natives(self, path: Path, numbers: tuple[int, ...]) -> dict[int, Page | None]:
        return {number: self.read_native(path, number) for number in numbers}

    def read_short_pdfs(self, paths: list[Path], most_pages: int) -> list[list[Page] | None]:
        """None for a file that is longer, is no plain PDF, needs OCR or cannot be read."""
        # All are opened first: that takes half as long as when a page is read in between.
        documents = [self._short_pdf(path, most_pages) for path in paths]
        return [document and self._all_native(document) for document in documents]

    def batches_pages(self) -> bool:
        return self._scans.fast.batches_pages

    def read_ahead(self, pages: list[tuple[Path, int]]) -> None:
        """Put pages through the fast tier together, and keep its lines for `read_scan`."""
        self._read_ahead = {}
        images: dict[_PageKey, Image] = {}
        scales = {}
        for path, number in pages:
            if sum(math.prod(image.shape) for image in images.values()) >= MOST_PIXELS_AHEAD:
                break
            key = _PageKey(path, number)
            page = self._page(path, number)
            layer = self._layer(page)
            image, scales[key] = self._bare_jpeg(page, layer) or self._unread_part(page, layer)
            if not self._damage():
                images[key] = image
        for key, read in zip(images, self._scans.fast.decode_and_read(list(images.values())), strict=True):
            self._read_ahead[key] = pictures.Picture(read.pixels, scales[key]), read.lines

    def read_scan(self, path: Path, number: int) -> ScannedPage:
        page = self._page(path, number)
        layer = self._layer(page)
        key = _PageKey(path, number)
        if key in self._read_ahead:
            picture, lines = self._read_ahead.pop(key)
        else:
            picture, lines = self._unread_part(page, layer), None
        scan = self._scans.read(picture, lines)
        scan = scan._replace(tokens=self._handwriting.read(picture, scan, page.parent.metadata["creationDate"]))

        tokens = merged(layer.tokens, scan.tokens, layer.signals.is_scan)
        native_words = len(layer.tokens.texts)
        added_words = len(tokens.texts) - native_words
        if routing.ocr_adds_nothing(layer.signals, scan.signals, added_words):
            read = replace(self._native(page, layer), route="native" if native_words else "ocr")
            return ScannedPage(read, None, scan.careful_seconds)

        main_source = scan if added_words > native_words else layer
        layout = lay_out(tokens, main_source.rules, *_size(page), main_source.angle, layer.artwork)
        signals = scan.signals._replace(table_misfit=layout.table_misfit)
        quality, shortfall = routing.grade(layer.signals, signals, added_words)
        reason = routing.reason_for_ocr(layer.signals) or "scan"
        read = self._finished(page, layout, "ocr", reason, main_source.angle)
        read = replace(read, signals={name: round(float(value), 3) for name, value in signals._asdict().items()})
        if shortfall and not read.detail:
            read = replace(read, quality=quality, detail=shortfall)
        return ScannedPage(read, shortfall, scan.careful_seconds)

    def read_with_vision(self, path: Path, before: Page, reason: str) -> Page:
        from pagemill.pipeline.reading.vision_pages import vision_layout

        page = self._page(path, before.number)
        layout = vision_layout(self._vision, self._picture(page, self._layer(page)), before)
        read = replace(self._finished(page, layout, "vlm", reason, before.angle), signals=before.signals)
        if layout.words.confidence.mean() < routing.POOR_CONFIDENCE:
            return replace(read, quality="poor", detail="low_confidence")
        return read

    def read_again(self, path: Path, read: Page, words: slice) -> str:
        from pagemill.pipeline.reading.second_reading import read_again

        key = _PageKey(path, read.number)
        if key not in self._last_picture:  # values tend to share a page
            page = self._page(path, read.number)
            self._last_picture = {key: self._picture(page, self._layer(page))}
        return read_again(self._scans, self._last_picture[key], read, words)

    def draw(self, path: Path, number: int, dpi: int, box: Box | None = None) -> tuple[np.ndarray, float]:
        """In colour, for people: the whole page, or what lies in `box`."""
        page = self._page(path, number)
        part = page.rect & (box or page.rect)
        if min(part.width, part.height) < 1:
            raise UnreadableError("bad_box", "The box does not lie on the page.")
        return pictures.rendered(page, dpi, pictures.MOST_PIXELS_UNSCALED, in_colour=True, part=part)

    def _short_pdf(self, path: Path, most_pages: int) -> OpenDocument | None:
        with _unless_unreadable():
            if format_of(path) == "pdf":
                document = open_document(path, self._options.passwords)
                if document.pages.page_count <= most_pages and not attachments.attached_documents(document.pages):
                    return document
        return None

    def _all_native(self, document: OpenDocument) -> list[Page] | None:
        self._open = document
        self._font_maps = FontMaps()
        with _unless_unreadable():
            pages = [self.read_native(document.path, index + 1) for index in range(document.pages.page_count)]
            if all(pages):
                return list(filter(None, pages))
        return None

    def _layer(self, page: pymupdf.Page) -> TextLayer:
        return text_layer_of(page, self._font_maps)

    def _native(self, page: pymupdf.Page, layer: TextLayer) -> Page:
        layout = lay_out(layer.tokens, layer.rules, *_size(page), layer.angle, layer.artwork)
        read = self._finished(page, layout, "native", "text_layer", layer.angle)
        if read.text or self._unread_note(page):
            return read
        if read.detail:
            raise UnreadableError("damaged_page", read.detail)
        return replace(read, status="blank", reason="no_ink", quality=None)

    def _finished(self, page: pymupdf.Page, layout: Layout, route: Route, reason: str, angle: float) -> Page:
        problem = self._damage() or self._unread_note(page)
        has_labels = self._open is not None and self._open.has_labels
        stated_label = page.get_label() if has_labels else None
        width, height = _size(page)
        return Page(
            page.number + 1,
            "read",
            route,
            reason,
            quality="poor" if problem else "good",
            label=stated_label or layout.label,
            detail=problem,
            width=width,
            height=height,
            angle=round(angle, 2),
            text=layout.text,
            words=layout.words,
            blocks=layout.blocks,
        )

    def _damage(self) -> str | None:
        """MuPDF skips what it cannot parse and at most warns, which would pass for a page with less on it."""
        if self._open and self._open.is_cut_short:
            return "The file is damaged: its end is missing."
        for warning in pymupdf.TOOLS.mupdf_warnings().split("\n"):
            if FAILED_ALLOCATION.search(warning):
                raise MemoryError(warning)
            if any(sign in warning for sign in _DAMAGE_WARNINGS):
                return f"The page is damaged: {warning}"
        return None

    def _unread_note(self, page: pymupdf.Page) -> str | None:
        return self._open.unread_notes.get(page.number) if self._open else None

    def _unread_part(self, page: pymupdf.Page, layer: TextLayer) -> pictures.Picture:
        picture = self._picture(page, layer)
        return picture if layer.signals.is_scan else without_words(picture, layer.tokens)

    def _picture(self, page: pymupdf.Page, layer: TextLayer) -> pictures.Picture:
        jpeg = self._bare_jpeg(page, layer)
        if jpeg and (picture := jpeg.decoded()):
            return picture
        signals = layer.signals
        return pictures.for_reading(page, layer.painting.pictures, signals.is_scan, signals.has_unread_drawn_text)

    def _bare_jpeg(self, page: pymupdf.Page, layer: TextLayer) -> pictures.CompressedPicture | None:
        """None for a page that must be rendered. One with too many pixels is refused before either is done."""
        shown = layer.painting.pictures
        limit = self._options.page_pixels
        pixels = sum(picture["width"] * picture["height"] for picture in shown)
        if pixels > limit:
            raise UnreadableError("too_many_pixels", f"The page has {pixels:,} pixels; the limit is {limit:,}.")
        is_scan = layer.signals.is_scan
        has_drawn_text = layer.signals.has_unread_drawn_text
        is_bare_scan = is_scan and not len(layer.painting.shapes.boxes) and not has_drawn_text
        return pictures.bare_jpeg(page, shown) if is_bare_scan else None

    def _document(self, path: Path) -> OpenDocument:
        if self._open is None or self._open.path != path:
            self._open = None  # frees the last one first, and stays so if this one cannot be opened
            self._font_maps = FontMaps()
            self._open = open_document(path, self._options.passwords)
        return self._open

    def _page(self, path: Path, number: int) -> pymupdf.Page:
        document = self._document(path).pages
        pymupdf.TOOLS.reset_mupdf_warnings()
        if number % 16 == 0:
            pymupdf.TOOLS.store_shrink(50)  # decoded pictures would otherwise pile up over a long file
        return document[number - 1]

    @cached_property
    def _scans(self) -> "ScanReader":
        import cv2

        from pagemill.pipeline.reading.scans import ScanReader

        cv2.setNumThreads(1)
        return ScanReader(self._options.careful_weights, self._options.runtime)

    @cached_property
    def _handwriting(self) -> "HandwritingReader":
        from pagemill.pipeline.reading.handwriting.reading import HandwritingReader

        return HandwritingReader(self._scans.careful)

    @cached_property
    def _vision(self) -> "VisionOcr":
        from pagemill.models.ocr.vision import VisionOcr

        return VisionOcr(self._options.vision_url, self._options.vision_seconds)


@contextmanager
def _unless_unreadable() -> Iterator[None]:
    """One bad file leaves the others of a call to be read, unless it has left this process unfit for them."""
    try:
        yield
    except UnreadableError as error:
        raise_if_outage(error)
        if is_failed_allocation(error):
            raise


def _size(page: pymupdf.Page) -> tuple[float, float]:
    sheet = page.rect
    return sheet.width, sheet.height
