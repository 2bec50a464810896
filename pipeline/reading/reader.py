"""Everything that parses a user's file. It runs in a child process (see `isolation.py`)."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pagemill.pipeline.intake import attachments
from pagemill.pipeline.intake.formats import CONTAINERS, Allowance, Format, format_of, open_document
from pagemill.pipeline.intake.typesetting import typeset
from pagemill.pipeline.layout.compose import lay_out
from pagemill.pipeline.reading import pictures, routing
from pagemill.pipeline.reading.mixed import merged, without_words
from pagemill.pipeline.reading.open_pages import OpenFile, OpenPage, read_text_layers
from pagemill.pipeline.reading.text_layer import TextLayer
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.outages import is_failed_allocation, raise_if_outage
from pagemill.pipeline.types.page import Box, Page

if TYPE_CHECKING:  # the CPU pool never pays for importing the OCR tiers
    from pagemill.models.ocr.ctc import ReadLine
    from pagemill.models.ocr.jpeg import Image
    from pagemill.models.ocr.vision import VisionOcr
    from pagemill.pipeline.intake.containers import Member
    from pagemill.pipeline.reading.handwriting.reading import HandwritingReader
    from pagemill.pipeline.reading.scans import ScanReader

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


class ShortPdf(NamedTuple):
    pages: list[Page]
    embedded_invoice: bytes | None


class _PageKey(NamedTuple):
    path: Path
    number: int


class Reader:
    def __init__(self, options: ReaderOptions) -> None:
        self._options = options
        self._open: OpenFile | None = None
        self._read_ahead: dict[_PageKey, tuple[pictures.Picture, list[ReadLine]]] = {}
        self._last_picture: dict[_PageKey, pictures.Picture] = {}

    def inspect(self, path: Path) -> Inspection:
        self._open = None  # the path may hold other bytes by now
        kind = format_of(path)
        if kind in CONTAINERS:
            return Inspection(kind, 0)
        document = self._file(path).document
        if attachments.attached_documents(document.pages):
            return Inspection("portfolio", 0)
        return Inspection(document.format, document.pages.page_count)

    def unpack(self, path: Path, name: str, folder: Path, allowance: Allowance) -> list["Member"]:
        from pagemill.pipeline.intake.containers import unpack

        return unpack(path, name, folder, allowance, self._options.passwords)

    def embedded_invoice(self, path: Path) -> bytes | None:
        if format_of(path) == "xml":
            return path.read_bytes()
        return attachments.embedded_invoice(self._file(path).document.pages)

    def typeset(self, text: str) -> bytes:
        return typeset(text)

    def as_pdf(self, path: Path) -> bytes:
        return self._file(path).document.pages.tobytes()

    def needs_ocr(self, path: Path, number: int) -> bool:
        return routing.reason_for_ocr(self._page(path, number).text_layer().signals) is not None

    def read_native(self, path: Path, number: int) -> Page | None:
        """None for a page that needs OCR."""
        return self.read_natives(path, (number,))[number]

    def read_natives(self, path: Path, numbers: Sequence[int]) -> dict[int, Page | None]:
        file = self._file(path)
        if laid_out := file.document.laid_out:
            return {number: laid_out[number - 1] for number in numbers}
        read = {page.number: page for page in read_text_layers(map(file.page, numbers)).values()}
        return {number: read.get(number) for number in numbers}

    def read_short_pdfs(self, paths: list[Path], most_pages: int) -> list[ShortPdf | None]:
        """None for a file that is longer, is no plain PDF, needs OCR or cannot be opened."""
        pages_by_file = [self._short_pdf(path, most_pages) for path in paths]
        read = read_text_layers([page for pages in pages_by_file for page in pages])
        return [_if_all_read(pages, read) for pages in pages_by_file]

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
            layer = page.text_layer()
            image, scales[key] = self._bare_jpeg(page, layer) or self._unread_part(page, layer)
            if not page.damage():
                images[key] = image
        for key, read in zip(images, self._scans.fast.decode_and_read(list(images.values())), strict=True):
            self._read_ahead[key] = pictures.Picture(read.pixels, scales[key]), read.lines

    def read_scan(self, path: Path, number: int) -> ScannedPage:
        page = self._page(path, number)
        layer = page.text_layer()
        key = _PageKey(path, number)
        if key in self._read_ahead:
            picture, lines = self._read_ahead.pop(key)
        else:
            picture, lines = self._unread_part(page, layer), None
        scan = self._scans.read(picture, lines)
        scan = scan._replace(tokens=self._handwriting.read(picture, scan, page.source.parent.metadata["creationDate"]))

        tokens = merged(layer.tokens, scan.tokens, layer.signals.is_scan)
        native_words = len(layer.tokens.texts)
        added_words = len(tokens.texts) - native_words
        if routing.ocr_adds_nothing(layer.signals, scan.signals, added_words):
            read = replace(page.read_native(layer), route="native" if native_words else "ocr")
            return ScannedPage(read, None, scan.careful_seconds)

        main_source = scan if added_words > native_words else layer
        layout = lay_out(tokens, main_source.rules, page.width, page.height, main_source.angle, layer.artwork)
        signals = scan.signals._replace(table_misfit=layout.table_misfit)
        quality, shortfall = routing.grade(layer.signals, signals, added_words)
        reason = routing.reason_for_ocr(layer.signals) or "scan"
        read = page.finished(layout, "ocr", reason, main_source.angle)
        read = replace(read, signals={name: round(float(value), 3) for name, value in signals._asdict().items()})
        if shortfall and not read.detail:
            read = replace(read, quality=quality, detail=shortfall)
        return ScannedPage(read, shortfall, scan.careful_seconds)

    def read_with_vision(self, path: Path, before: Page, reason: str) -> Page:
        from pagemill.pipeline.reading.vision_pages import vision_layout

        page = self._page(path, before.number)
        layout = vision_layout(self._vision, self._picture(page, page.text_layer()), before)
        read = replace(page.finished(layout, "vlm", reason, before.angle), signals=before.signals)
        if layout.words.confidence.mean() < routing.POOR_CONFIDENCE:
            return replace(read, quality="poor", detail="low_confidence")
        return read

    def read_again(self, path: Path, read: Page, words: slice) -> str:
        from pagemill.pipeline.reading.second_reading import read_again

        key = _PageKey(path, read.number)
        if key not in self._last_picture:  # values tend to share a page
            page = self._page(path, read.number)
            self._last_picture = {key: self._picture(page, page.text_layer())}
        return read_again(self._scans, self._last_picture[key], read, words)

    def draw(self, path: Path, number: int, dpi: int, box: Box | None = None) -> tuple[np.ndarray, float]:
        """In colour, for people: the whole page, or what lies in `box`."""
        page = self._page(path, number).source
        part = page.rect & (box or page.rect)
        if min(part.width, part.height) < 1:
            raise UnreadableError("bad_box", "The box does not lie on the page.")
        return pictures.rendered(page, dpi, pictures.MOST_PIXELS_UNSCALED, in_colour=True, part=part)

    def _short_pdf(self, path: Path, most_pages: int) -> list[OpenPage]:
        """No pages, for any other file."""
        with _unless_unreadable():
            if format_of(path) == "pdf":
                document = open_document(path, self._options.passwords)
                if document.pages.page_count <= most_pages and not attachments.attached_documents(document.pages):
                    return OpenFile(document).pages()
        return []

    def _unread_part(self, page: OpenPage, layer: TextLayer) -> pictures.Picture:
        picture = self._picture(page, layer)
        return picture if layer.signals.is_scan else without_words(picture, layer.tokens)

    def _picture(self, page: OpenPage, layer: TextLayer) -> pictures.Picture:
        jpeg = self._bare_jpeg(page, layer)
        if jpeg and (picture := jpeg.decoded()):
            return picture
        signals = layer.signals
        shown = layer.painting.pictures
        return pictures.for_reading(page.source, shown, signals.is_scan, signals.has_unread_drawn_text)

    def _bare_jpeg(self, page: OpenPage, layer: TextLayer) -> pictures.CompressedPicture | None:
        """None for a page that must be rendered. One with too many pixels is refused before either is done."""
        shown = layer.painting.pictures
        limit = self._options.page_pixels
        pixels = sum(picture["width"] * picture["height"] for picture in shown)
        if pixels > limit:
            raise UnreadableError("too_many_pixels", f"The page has {pixels:,} pixels; the limit is {limit:,}.")
        is_scan = layer.signals.is_scan
        has_drawn_text = layer.signals.has_unread_drawn_text
        is_bare_scan = is_scan and not len(layer.painting.shapes.boxes) and not has_drawn_text
        return pictures.bare_jpeg(page.source, shown) if is_bare_scan else None

    def _file(self, path: Path) -> OpenFile:
        if self._open is None or self._open.document.path != path:
            self._open = None  # frees the last one first, and stays so if this one cannot be opened
            self._open = OpenFile(open_document(path, self._options.passwords))
        return self._open

    def _page(self, path: Path, number: int) -> OpenPage:
        return self._file(path).page(number)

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


def _if_all_read(pages: list[OpenPage], read: dict[OpenPage, Page]) -> ShortPdf | None:
    if not pages or not all(page in read for page in pages):
        return None
    return ShortPdf([read[page] for page in pages], attachments.embedded_invoice(pages[0].file.document.pages))
