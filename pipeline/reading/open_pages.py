"""The pages of an open file: their text layers, the damage that MuPDF meets in them, and the `Page` that results."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Concatenate, ParamSpec, TypeVar

import pymupdf

from pagemill.pipeline.intake.formats import OpenDocument
from pagemill.pipeline.layout.compose import Sheet, lay_out_all
from pagemill.pipeline.layout.writing import Layout
from pagemill.pipeline.reading.font_maps import FontMaps
from pagemill.pipeline.reading.listing import Listing, listing_of
from pagemill.pipeline.reading.painting import painting_from
from pagemill.pipeline.reading.routing import reason_for_ocr
from pagemill.pipeline.reading.text_layer import TextLayer, picture_signals, text_layer_from, text_layer_of
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.outages import FAILED_ALLOCATION
from pagemill.pipeline.types.page import Page, Route

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

PAGES_BETWEEN_PURGES = 16
BATCH_SIZE = 20_000  # words and blocks: about 45 pages of text, or one large drawing
_DAMAGE_WARNINGS = (
    "syntax error",
    "cannot find",
    "zlib error",
    "cannot load",
    "premature end",
    "read error",
    "cannot draw",
)


class OpenFile:
    """A document, and what has been learnt of its fonts."""

    def __init__(self, document: OpenDocument) -> None:
        self.document = document
        self.font_maps = FontMaps()

    def page(self, number: int) -> "OpenPage":
        if number % PAGES_BETWEEN_PURGES == 0:
            pymupdf.TOOLS.store_shrink(50)  # decoded pictures would otherwise pile up over a long file
        return OpenPage(self, number)

    def pages(self) -> list["OpenPage"]:
        return [self.page(index + 1) for index in range(self.document.pages.page_count)]


class OpenPage:
    """MuPDF keeps one list of warnings for all pages, so a page takes its own from there after each step it runs."""

    def __init__(self, file: OpenFile, number: int) -> None:
        _pop_warnings()
        self.file = file
        self.number = number
        self.source: pymupdf.Page = file.document.pages.load_page(number - 1)
        paper = self.source.rect
        self.width: float = paper.width
        self.height: float = paper.height
        self._warnings = _pop_warnings()

    def run(
        self,
        step: Callable[Concatenate[pymupdf.Page, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        _pop_warnings()  # those of another page, or of a file that was opened meanwhile
        result = step(self.source, *args, **kwargs)
        self._warnings += _pop_warnings()
        return result

    def text_layer(self) -> TextLayer:
        return self.run(text_layer_of, self.file.font_maps)

    def sheet(self, layer: TextLayer) -> Sheet:
        return Sheet(layer.tokens, layer.rules, self.width, self.height, layer.angle, layer.artwork)

    def read_native(self, layer: TextLayer) -> Page:
        (layout,) = lay_out_all([self.sheet(layer)])
        return self.finished_native(layout, layer.angle)

    def finished_native(self, layout: Layout, angle: float) -> Page:
        read = self.finished(layout, "native", "text_layer", angle)
        if read.text or self._unread_note():
            return read
        if read.detail:
            raise UnreadableError("damaged_page", read.detail)
        return replace(read, status="blank", reason="no_ink", quality=None)

    def finished(self, layout: Layout, route: Route, reason: str, angle: float) -> Page:
        problem = self.damage() or self._unread_note()
        stated_label = self.run(pymupdf.Page.get_label) if self.file.document.has_labels else None
        return Page(
            self.number,
            "read",
            route,
            reason,
            quality="poor" if problem else "good",
            label=stated_label or layout.label,
            detail=problem,
            width=self.width,
            height=self.height,
            angle=round(angle, 2),
            text=layout.text,
            words=layout.words,
            blocks=layout.blocks,
        )

    def damage(self) -> str | None:
        """MuPDF skips what it cannot parse and at most warns, which would pass for a page with less on it."""
        if self.file.document.is_cut_short:
            return "The file is damaged: its end is missing."
        self._warnings += _pop_warnings()
        for warning in self._warnings:
            if FAILED_ALLOCATION.search(warning):
                raise MemoryError(warning)
            if any(sign in warning for sign in _DAMAGE_WARNINGS):
                return f"The page is damaged: {warning}"
        return None

    def _unread_note(self) -> str | None:
        return self.file.document.unread_notes.get(self.number - 1)


def read_text_layers(pages: Iterable[OpenPage]) -> dict[OpenPage, Page]:
    """Those that need OCR are left out."""
    read: dict[OpenPage, Page] = {}
    batch: dict[OpenPage, Listing] = {}
    size = 0
    for page in pages:
        listing = page.run(listing_of)
        if page.run(picture_signals, listing.pictures).may_have_text_in_pictures:
            continue
        batch[page] = listing
        size += len(listing.words) + len(listing.blocks)
        if size >= BATCH_SIZE:
            read |= _read_batch(batch)
            batch = {}
            size = 0
    return read | _read_batch(batch)


def _read_batch(batch: dict[OpenPage, Listing]) -> dict[OpenPage, Page]:
    """Each step is taken for all pages before the next, which keeps its code in the processor's caches."""
    paintings = {page: painting_from(listing) for page, listing in batch.items()}
    mismapped = {page: page.run(page.file.font_maps.mismapped) for page in batch}
    layers = {page: page.run(text_layer_from, paintings[page], mismapped[page]) for page in batch}
    sheets = {page: page.sheet(layer) for page, layer in layers.items() if not reason_for_ocr(layer.signals)}
    layouts = lay_out_all(list(sheets.values()))
    laid_out = zip(sheets, layouts, strict=True)
    return {page: page.finished_native(layout, sheets[page].angle) for page, layout in laid_out}


def _pop_warnings() -> list[str]:
    """Not `reset_mupdf_warnings`, after which MuPDF would still withhold a repeat of the last one."""
    return pymupdf.TOOLS.mupdf_warnings().splitlines()
