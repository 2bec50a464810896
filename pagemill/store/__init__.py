"""`pagemill.Store`. Each method imports what it needs, since every command that reads a store starts here."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import date
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from pagemill.pipeline.export.chunks import MAX_CHARS, Chunk, chunks_of
from pagemill.pipeline.export.markdown import markdown
from pagemill.pipeline.export.rows import page_row
from pagemill.pipeline.store import listings, search
from pagemill.pipeline.store.catalog import Catalog, Status
from pagemill.pipeline.store.database import open_storage
from pagemill.pipeline.store.filters import EVERYTHING, Filters
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import NotFoundError
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.record import Record
from pagemill.pipeline.types.settings import Settings
from pagemill.store.reviewing import ReviewMethods

if TYPE_CHECKING:
    from PIL.Image import Image

    from pagemill.pipeline.evaluation.scoring import Evaluation
    from pagemill.pipeline.export.deadlines import DeadlineFormat
    from pagemill.pipeline.export.pdf.exporter import ExportedPdf
    from pagemill.pipeline.export.register import Kind, Table
    from pagemill.pipeline.export.writing import Format, What
    from pagemill.pipeline.learning.forecast import Forecast
    from pagemill.pipeline.types.terms import TermsInForce, Timeline

log = logging.getLogger(__name__)


class Store(ReviewMethods):
    """One tenant's documents in a store. A `document` is named by its id, the start of its id, or its file name.

    `reviewer` is the name under which it reviews: by default, the user's login.
    """

    def __init__(
        self,
        path: str | Path,
        tenant: str = "default",
        settings: Settings | None = None,
        *,
        reviewer: str | None = None,
    ) -> None:
        settings = (settings or Settings.load()).for_tenant(tenant)
        storage = open_storage(path, settings, create=False, pooled=False)
        super().__init__(Catalog(storage, tenant), settings, reviewer)

    def status(self) -> Status:
        return self._catalog.status()

    def record(self, document: str) -> Record:
        return self._catalog.record(self._catalog.find(document))

    def records(self, *, everything: bool = False) -> Iterator[Record]:
        """Accepted records only, unless `everything`."""
        return self._catalog.records() if everything else self._catalog.accepted()

    def pages(self, document: str | None = None) -> Iterator[dict[str, Any]]:
        """Every page of one document or of all. Each has its own status and quality."""
        from pagemill.pipeline.export.writing import pages_of

        if document is None:
            return starmap(page_row, pages_of(self._catalog))
        found = self._catalog.find(document)
        return (page_row(found, page) for page in self._catalog.read(found).pages)

    def export(
        self,
        what: "What",
        file: BinaryIO,
        *,
        format: "Format" = "jsonl",
        everything: bool = False,
        columns: Sequence[str] = (),
        sort: str | None = None,
        **filters: Any,
    ) -> int:
        """Returns how many rows were written."""
        from pagemill.pipeline.export.register import View
        from pagemill.pipeline.export.writing import write

        with self._connected() as catalog:
            return write(catalog, what, format, everything, file, View(Filters(**filters), columns, sort))

    def kinds(self) -> "list[Kind]":
        """All kinds together and then each kind, with the columns on offer."""
        from pagemill.pipeline.export.register import kinds

        return kinds(self._catalog)

    def table(
        self, *, columns: Sequence[str] = (), sort: str | None = None, limit: int = 50, offset: int = 0, **filters: Any
    ) -> "Table":
        """Some rows, with the count and the totals of all the records that meet the filters."""
        from pagemill.pipeline.export.register import View, table

        return table(self._catalog, View(Filters(**filters), columns, sort), limit, offset)

    def versions(self, document: str) -> list[listings.DocumentRow]:
        """The newest first."""
        return listings.versions_of(self._catalog, self._catalog.find(document).document_id)

    def export_pdf(self, document: str, file: BinaryIO) -> list[str]:
        """Write the original as a PDF with a text layer. Returns notes on its faults, such as a page that failed."""
        from pagemill.pipeline.export.pdf.exporter import PdfExporter

        with closing(PdfExporter(self._catalog, self._settings)) as exporter:
            return exporter.write(self._catalog.find(document), file)

    def export_pdfs(self, folder: str | Path) -> "list[ExportedPdf]":
        """The same for every document, each to a file of its own. One that cannot be exported stops no other."""
        from pagemill.pipeline.export.pdf.exporter import PdfExporter

        with closing(PdfExporter(self._catalog, self._settings)) as exporter:
            return [exporter.write_into(Path(folder), document) for document in list(self._catalog.documents())]

    def search(self, query: str = "", *, limit: int = 20, offset: int = 0, **filters: Any) -> search.Hits:
        """The best first. The list's `total` counts them all."""
        return search.search(self._catalog, query, self._filters(filters), limit, offset)

    def markdown(self, document: str, page: int | None = None) -> str:
        found = self._catalog.find(document)
        return markdown([self._page(found, page)] if page else self._catalog.read(found).pages)

    def chunks(self, document: str, max_chars: int = MAX_CHARS) -> list[Chunk]:
        return chunks_of(*self._catalog.read(self._catalog.find(document)), max_chars)

    def picture(self, document: str, page: int | None = None) -> "Image":
        """A page, or else the first, with its blocks, their order and the evidence."""
        from pagemill.pipeline.export import drawing
        from pagemill.pipeline.jobs.renditions import file_of_page
        from pagemill.pipeline.reading.processes import isolated_reader
        from pagemill.pipeline.reading.reader import Reader

        found = self._catalog.find(document)
        read = self._page(found, page or found.first_page)
        reader = isolated_reader(self._settings, self._catalog.tenant)
        try:
            path = file_of_page(self._catalog, found, read.number)
            pixels, scale = reader.call(Reader.draw, path, read.number, drawing.DPI)
        finally:
            reader.close()
        return drawing.annotated(pixels, scale, read, self._catalog.record(found))

    def terms(self, document: str, as_of: date | None = None) -> "TermsInForce":
        """An agreement's terms today or on another day, after its amendments and renewals."""
        from pagemill.pipeline.jobs.families import terms_in_force

        return terms_in_force(self._catalog, self.record(document), as_of)

    def deadlines(
        self, as_of: date | None = None, *, within: int | None = None, everything: bool = False, **filters: Any
    ) -> "Timeline":
        """Each agreement's next deadline, the earliest first. Accepted ones only, unless `everything`."""
        from pagemill.pipeline.store.deadlines import Wanted, timeline

        asked = self._filters(filters)
        return timeline(self._catalog, Wanted(as_of, within, everything or bool(asked.status), filters=asked))

    def export_deadlines(self, file: BinaryIO, *, format: "DeadlineFormat" = "jsonl", **wanted: Any) -> "Timeline":
        """Write what `deadlines` gives for the same keywords, and return it."""
        from pagemill.pipeline.export.deadlines import write_deadlines

        timeline = self.deadlines(**wanted)
        write_deadlines(timeline, format, file)
        return timeline

    def evaluate(self, labels: str | Path) -> "Evaluation":
        """Records are scored as they were before any review."""
        from pagemill.pipeline.evaluation.labels import read_labels
        from pagemill.pipeline.evaluation.scoring import evaluate, field_types
        from pagemill.pipeline.store.register import sample_ids

        one_of_each_schema = self._catalog.records_with_ids(sample_ids(self._catalog))
        wanted = read_labels(Path(labels), field_types(one_of_each_schema))
        with self._connected() as catalog:
            return evaluate([(label, _unreviewed(catalog, label.document)) for label in wanted])

    def learn(
        self, labels: str | Path, schema: str | Path, folder: str | Path, *, on_step: Callable[[str], None] = log.info
    ) -> "Forecast":
        """Train a reader on labelled documents of this store, and write it to a folder that `schema=` then takes."""
        from pagemill.pipeline.doctypes.own.learnt.folder import check_replaceable, write_folder
        from pagemill.pipeline.doctypes.own.schema_files import schema_to_learn
        from pagemill.pipeline.evaluation.labels import read_labels
        from pagemill.pipeline.learning.learning import learn

        check_replaceable(Path(folder))
        policy = self._settings.policy
        wanted = schema_to_learn(schema, policy)
        learnt = learn(read_labels(Path(labels), wanted.fields), self._catalog, wanted, policy, on_step)
        write_folder(Path(folder), learnt.reader, learnt.schema)
        return learnt.forecast

    def post(
        self, webhook: str, *, seconds: float = 30, settle: float = 60, headers: Mapping[str, str] = {}
    ) -> Counter[str]:
        """Send each accepted invoice that has not been booked yet. Returns how many are in each state."""
        from pagemill.pipeline.export.posting import Poster, Webhook

        return Poster(self._catalog, Webhook(webhook, seconds, settle, headers)).post()

    def delete(self, document: str) -> int:
        """For good: its original, pages, records and search entries. Returns how many documents went with it."""
        from pagemill.pipeline.jobs import deleting

        return deleting.delete(self._catalog, self._catalog.find(document).document_id)

    def expire(self, days: int) -> int:
        """Delete each document that last arrived more than so many days ago."""
        from pagemill.pipeline.jobs import deleting

        return deleting.expire(self._catalog.storage, days, self._catalog.tenant)

    def report(self, job: int | None = None) -> str:
        """A job's report as HTML, or else the last job's."""
        from pagemill.cluster.report import report_of
        from pagemill.pipeline.store.statistics import find_job

        return report_of(self._catalog.storage, find_job(self._catalog, job))

    @contextmanager
    def _connected(self) -> Iterator[Catalog]:
        """For many questions in a row. Otherwise each makes its own connection, so that a store needs no closing."""
        with closing(open_storage(self._catalog.storage.files.location, self._settings, create=False)) as storage:
            yield Catalog(storage, self._catalog.tenant)

    def _filters(self, given: Mapping[str, Any]) -> Filters:
        if not given:  # checking them would load every document type
            return EVERYTHING
        from pagemill.pipeline.export.register import checked

        return checked(self._catalog, Filters(**given))

    def _page(self, document: Document, number: int) -> Page:
        for page in self._catalog.read(document).pages:
            if page.number == number:
                return page
        raise NotFoundError("no_page", f"{document.name} has no page {number}: it has {document.page_count}.")


def _unreviewed(catalog: Catalog, document: str) -> Record | None:
    try:
        return catalog.unreviewed(catalog.find(document))
    except NotFoundError:
        return None
