"""Export a store's documents as searchable PDFs. Their files are parsed in a child process, a page at a time."""

import logging
import re
import shutil
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple

from pagemill.pipeline.export.pdf.copies import Copier, needs_layer
from pagemill.pipeline.export.whole_files import whole_or_absent
from pagemill.pipeline.intake.formats import CONTAINERS, RENDERED
from pagemill.pipeline.jobs.renditions import file_of_page
from pagemill.pipeline.reading.isolation import Isolated
from pagemill.pipeline.reading.processes import passwords_of
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import UnreadableError, UsageError
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.settings import Settings

log = logging.getLogger(__name__)

PAGES_IN_A_DEADLINE = 100  # for opening and saving a whole file, in the time that one page may take to read
LONGEST_STEM = 50  # characters, of up to four bytes each
ID_LENGTH = 12
_UNSAFE_IN_NAME = re.compile(r"[^\w .,()&+-]|^[. -]")


class ExportedPdf(NamedTuple):
    """With no `path`, nothing was written, and the note says why."""

    document_id: str
    name: str
    path: Path | None
    notes: list[str]


class PdfExporter:
    def __init__(self, catalog: Catalog, settings: Settings) -> None:
        self._catalog = catalog
        self._settings = settings

    def write(self, document: Document, file: BinaryIO) -> list[str]:
        """Returns notes on what the PDF lacks. Nothing is written until it is complete."""
        log.info("Exporting %s as a PDF", document.document_id)
        pages = self._pages(document)
        notes = [note for page in pages if (note := _shortfall(page))]
        source = file_of_page(self._catalog, document, document.first_page)
        is_whole_pdf = document.format in ("pdf", *RENDERED) and not document.parent_id
        with TemporaryDirectory(prefix="pagemill-") as folder:
            if any(map(needs_layer, pages)) or not is_whole_pdf:
                target = Path(folder, "searchable.pdf")
                notes += self._copy(source, pages, target)
                source = target
            with source.open("rb") as finished:
                shutil.copyfileobj(finished, file)
        return notes

    def write_into(self, folder: Path, document: Document) -> ExportedPdf:
        """The file's name has the start of the id, since documents may share a name."""
        stem = _UNSAFE_IN_NAME.sub("_", Path(document.name).stem[:LONGEST_STEM])
        path = folder / f"{stem}-{document.document_id[:ID_LENGTH]}.pdf"
        try:
            with whole_or_absent(path) as file:
                notes = self.write(document, file)
        except (UnreadableError, UsageError) as error:
            return ExportedPdf(document.document_id, document.name, None, [error.message])
        return ExportedPdf(document.document_id, document.name, path, notes)

    def close(self) -> None:
        if "_copier" in vars(self):
            self._copier.close()

    def _pages(self, document: Document) -> list[Page]:
        record = self._catalog.record(document)
        if record.status == "rejected" or not (document.page_count or record.parts):
            causes = " ".join(issue.message for issue in record.issues)
            raise UnreadableError("no_pages", f"{document.name} was {record.status}, so it has no PDF. {causes}")
        if document.format in CONTAINERS:
            parts = ", ".join(record.parts)
            raise UsageError("no_pages", f"{document.name} holds other documents. Give one of their ids: {parts}")
        read = {page.number: page for page in self._catalog.read(document).pages}
        return [
            read.get(line.page) or Page(line.page, "failed", line.route, line.reason, detail=line.detail)
            for line in record.coverage.pages
        ]

    def _copy(self, source: Path, pages: list[Page], target: Path) -> list[str]:
        copier = self._copier
        whole_file_seconds = copier.seconds * (1 + len(pages) / PAGES_IN_A_DEADLINE)
        with copier.within(whole_file_seconds):
            is_signed = copier.call(Copier.start, source, range(pages[0].number, pages[-1].number + 1))
        for page in pages:
            try:
                copier.call(Copier.copy_page, page)
            except UnreadableError as error:
                raise UnreadableError(error.code, f"Page {page.number} cannot be copied. {error}") from error
        with copier.within(whole_file_seconds):
            copier.call(Copier.finish, target)
        return ["The original's digital signature is not valid for this copy."] if is_signed else []

    @cached_property
    def _copier(self) -> Isolated[Copier]:
        passwords = passwords_of(self._settings, self._catalog.tenant)
        return Isolated(partial(Copier, passwords), self._settings.limits.page_seconds, repeats=False)


def _shortfall(page: Page) -> str | None:
    if page.status == "failed":
        return f"Page {page.number} could not be read, and gets no text: {page.detail or page.reason}"
    if page.quality == "poor":
        return f"Page {page.number} was read poorly, so search may miss words on it: {page.detail}"
    return None
