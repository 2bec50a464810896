"""`pagemill.Store`."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Literal

from pagemill.pipeline import export
from pagemill.pipeline.document import Document
from pagemill.pipeline.errors import UsageError
from pagemill.pipeline.markdown import markdown
from pagemill.pipeline.pages import Page
from pagemill.pipeline.record import Record
from pagemill.pipeline.settings import Settings
from pagemill.pipeline.store.catalog import Catalog, Status
from pagemill.pipeline.store.database import open_catalog
from pagemill.pipeline.store.files import Files

if TYPE_CHECKING:
    from PIL.Image import Image

    from pagemill.pipeline.evaluation import Evaluation
    from pagemill.pipeline.family import TermsInForce


class Store:
    """One tenant's documents in a store. A `document` is named by its id, the start of its id, or its file name."""

    def __init__(self, path: str | Path, tenant: str = "default") -> None:
        root = Path(path).expanduser().resolve()
        self._catalog, self._files = Catalog(open_catalog(root, create=False), tenant), Files(root)

    def status(self) -> Status:
        return self._catalog.status()

    def record(self, document: str) -> Record:
        return self._catalog.record(self._catalog.find(document))

    def records(self, *, everything: bool = False) -> Iterator[Record]:
        """Accepted records only, unless `everything`."""
        return self._catalog.records() if everything else self._catalog.accepted()

    def pages(self, document: str | None = None) -> Iterator[dict[str, Any]]:
        """Every page of one document or of all. Each has its own status and quality."""
        for own in [self._catalog.find(document)] if document else self._catalog.documents():
            yield from (export.page_row(own, page) for page in self._pages(own))

    def export(
        self,
        what: Literal["records", "pages"],
        file: BinaryIO,
        *,
        format: Literal["jsonl", "parquet"] = "jsonl",
        everything: bool = False,
    ) -> int:
        """Returns how many rows were written."""
        if what not in ("records", "pages") or format not in ("jsonl", "parquet"):
            raise UsageError("bad_export", "Export `records` or `pages`, as `jsonl` or `parquet`.")
        if format == "jsonl":
            return export.write_jsonl(self.records(everything=everything) if what == "records" else self.pages(), file)
        if what == "pages":
            return export.write_parquet(self.pages(), export.PAGE_COLUMNS, file)
        rows = map(export.record_row, self.records(everything=everything))
        return export.write_parquet(rows, export.RECORD_COLUMNS, file)

    def markdown(self, document: str, page: int | None = None) -> str:
        found = self._catalog.find(document)
        return markdown([self._page(found, page)] if page else self._pages(found))

    def picture(self, document: str, page: int = 1, settings: Settings | None = None) -> "Image":
        """The page with its blocks, their order and the evidence. `settings` gives an encrypted file's password."""
        from pagemill.pipeline import drawing
        from pagemill.pipeline.reading.reader import Reader
        from pagemill.pipeline.worker import isolated_reader

        found = self._catalog.find(document)
        read, reader = self._page(found, page), isolated_reader(settings or Settings.load())
        try:
            pixels, scale = reader.call(Reader.draw, self._files.paged(found), page, drawing.DPI)
        finally:
            reader.close()
        return drawing.annotated(pixels, scale, read, self._catalog.record(found))

    def terms(self, document: str, as_of: date) -> "TermsInForce":
        """An agreement's terms on a day, after its amendments."""
        from pagemill.pipeline.store.families import terms_in_force

        return terms_in_force(self._catalog, self.record(document), as_of)

    def evaluate(self, labels: str | Path) -> "Evaluation":
        from pagemill.pipeline import evaluation
        from pagemill.pipeline.labels import read_labels

        types = evaluation.field_types(self._catalog.one_of_each_recipe())
        return evaluation.evaluate(
            [(label, self._labelled(label.document)) for label in read_labels(Path(labels), types)]
        )

    def _labelled(self, document: str) -> Record | None:
        try:
            return self.record(document)
        except UsageError as error:
            if error.code == "ambiguous_document":
                raise
            return None

    def _pages(self, document: Document) -> list[Page]:
        return self._files.read_pages(document, self._catalog.pieces(document)).pages

    def _page(self, document: Document, number: int) -> Page:
        for page in self._pages(document):
            if page.number == number:
                return page
        raise UsageError("no_page", f"{document.name} has no page {number}: it has {document.page_count}.")
