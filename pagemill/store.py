"""`pagemill.Store`."""

import getpass
import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from pagemill.pipeline.export import register
from pagemill.pipeline.export import rows as export
from pagemill.pipeline.export import writing as exporting
from pagemill.pipeline.export.chunks import MAX_CHARS, Chunk, chunks_of
from pagemill.pipeline.export.markdown import markdown
from pagemill.pipeline.store import listings, search
from pagemill.pipeline.store.catalog import Catalog, Status
from pagemill.pipeline.store.database import open_storage
from pagemill.pipeline.store.filters import Filters
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import NotFoundError
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.record import Record
from pagemill.pipeline.types.settings import Settings
from pagemill.pipeline.types.user_files import validated

if TYPE_CHECKING:
    from PIL.Image import Image

    from pagemill.pipeline.evaluation.scoring import Evaluation
    from pagemill.pipeline.export.deadlines import DeadlineFormat
    from pagemill.pipeline.export.pdf.exporter import ExportedPdf
    from pagemill.pipeline.learning.forecast import Forecast
    from pagemill.pipeline.review.checking import Check
    from pagemill.pipeline.review.desk import Desk
    from pagemill.pipeline.review.opening import UnderReview
    from pagemill.pipeline.review.queue import Claim, ReviewQueue
    from pagemill.pipeline.types.terms import TermsInForce, Timeline

log = logging.getLogger(__name__)


class Store:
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
        self._reviewer = reviewer
        self._settings = (settings or Settings.load()).for_tenant(tenant)
        self._catalog = Catalog(open_storage(path, self._settings, create=False, pooled=False), tenant)

    def status(self) -> Status:
        return self._catalog.status()

    def record(self, document: str) -> Record:
        return self._catalog.record(self._catalog.find(document))

    def records(self, *, everything: bool = False) -> Iterator[Record]:
        """Accepted records only, unless `everything`."""
        return self._catalog.records() if everything else self._catalog.accepted()

    def pages(self, document: str | None = None) -> Iterator[dict[str, Any]]:
        """Every page of one document or of all. Each has its own status and quality."""
        if document is None:
            return exporting.page_rows(self._catalog)
        found = self._catalog.find(document)
        return (export.page_row(found, page) for page in self._catalog.read(found).pages)

    def export(
        self,
        what: exporting.What,
        file: BinaryIO,
        *,
        format: exporting.Format = "jsonl",
        everything: bool = False,
        columns: Sequence[str] = (),
        sort: str | None = None,
        **filters: Any,
    ) -> int:
        """Returns how many rows were written."""
        view = register.View(Filters(**filters), columns, sort)
        return exporting.write(self._catalog, what, format, everything, file, view)

    def kinds(self) -> list[register.Kind]:
        """All kinds together and then each kind, with the columns on offer."""
        return register.kinds(self._catalog)

    def table(
        self, *, columns: Sequence[str] = (), sort: str | None = None, limit: int = 50, offset: int = 0, **filters: Any
    ) -> register.Table:
        """Some rows, with the count and the totals of all the records that meet the filters."""
        return register.table(self._catalog, register.View(Filters(**filters), columns, sort), limit, offset)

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
        return search.search(self._catalog, query, register.checked(self._catalog, Filters(**filters)), limit, offset)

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

        asked = register.checked(self._catalog, Filters(**filters))
        return timeline(self._catalog, Wanted(as_of, within, everything or bool(asked.status), filters=asked))

    def export_deadlines(self, file: BinaryIO, *, format: "DeadlineFormat" = "jsonl", **wanted: Any) -> "Timeline":
        """Write what `deadlines` gives for the same keywords, and return it."""
        from pagemill.pipeline.export.deadlines import write_deadlines

        timeline = self.deadlines(**wanted)
        write_deadlines(timeline, format, file)
        return timeline

    def review_queue(self, *, limit: int = 50, offset: int = 0) -> "ReviewQueue":
        """What waits for review, the most pressing first."""
        from pagemill.pipeline.review.queue import review_queue

        return review_queue(self._desk, limit, offset)

    def next_review(self, *, skipped: Sequence[str] = ()) -> "UnderReview | None":
        """Claim and open the first record that nobody else has."""
        from pagemill.pipeline.review import opening, queue

        ids = [self._catalog.find(document).document_id for document in skipped]
        document = queue.claim_next(self._desk, ids).document
        return opening.open_record(self._desk, document) if document else None

    def open_review(self, document: str) -> "UnderReview":
        """A record with the fields to look at, how each is edited, and the reviewer's draft."""
        from pagemill.pipeline.review.opening import open_record

        return open_record(self._desk, self._catalog.find(document))

    def claim(self, document: str, *, take_over: bool = False) -> "Claim":
        """Take or renew the claim on a record. If another reviewer holds it, theirs is returned."""
        from pagemill.pipeline.review.queue import claim

        return claim(self._desk, self._catalog.find(document), take_over)

    def release(self, document: str) -> None:
        from pagemill.pipeline.review.queue import release

        release(self._desk, self._catalog.find(document))

    def save_draft(self, document: str, **edits: Any) -> None:
        from pagemill.pipeline.review.opening import save_draft
        from pagemill.pipeline.review.request import Draft

        found = self._catalog.find(document)
        save_draft(self._desk, found, validated(Draft, self._at_revision(found, edits), "The draft"))

    def check_review(self, document: str, **edits: Any) -> "Check":
        """What accepting with these edits would do. It changes nothing."""
        from pagemill.pipeline.review.checking import check
        from pagemill.pipeline.review.request import Edits

        found = self._catalog.find(document)
        return check(self._desk, found, validated(Edits, self._at_revision(found, edits), "The review"))

    def review(self, document: str, decision: str = "accept", **edits: Any) -> Record:
        """Correct and decide, with the keys that HTTP takes. Returns the new revision, which may still need review."""
        from pagemill.pipeline.review.request import ReviewRequest
        from pagemill.pipeline.review.reviewing import review

        found = self._catalog.find(document)
        request = {"decision": decision, "merge": True, **self._at_revision(found, edits)}
        return review(self._desk, found, validated(ReviewRequest, request, "The review"))

    def undo_review(self, document: str, *, expected_revision: int | None = None) -> Record:
        """Undo the last decision, with its corrections."""
        from pagemill.pipeline.review.reviewing import undo

        found = self._catalog.find(document)
        return undo(self._desk, found, self._revision(found, expected_revision))

    def split(self, document: str, starts: Sequence[int], *, expected_revision: int | None = None) -> list[Record]:
        """Cut its file so that a document begins on each of these pages. With none, the file is one document."""
        from pagemill.pipeline.review.redoing import file_of, split

        file = file_of(self._desk, self._catalog.find(document))
        return split(self._desk, file, starts, self._revision(file, expected_revision))

    def give_kind(self, document: str, kind: str | Path, *, expected_revision: int | None = None) -> Record:
        """Extract it again as this kind, which is what `schema=` takes."""
        from pagemill.pipeline.doctypes.own.schema_files import load_schema
        from pagemill.pipeline.review.redoing import give_kind

        found = self._catalog.find(document)
        schema = load_schema(kind, self._settings.policy)
        return give_kind(self._desk, found, schema, self._revision(found, expected_revision))

    def evaluate(self, labels: str | Path) -> "Evaluation":
        """Records are scored as they were before any review."""
        from pagemill.pipeline.evaluation import scoring as evaluation
        from pagemill.pipeline.evaluation.labels import read_labels

        types = evaluation.field_types(self._catalog.one_of_each_schema())
        return evaluation.evaluate(
            [(label, self._labelled(label.document)) for label in read_labels(Path(labels), types)]
        )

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

    @cached_property
    def _desk(self) -> "Desk":
        from pagemill.pipeline.intake.vendor_list import read_vendors
        from pagemill.pipeline.review.desk import Desk

        path = self._settings.tenant(self._catalog.tenant).vendors
        vendors = read_vendors(path) if path else None
        return Desk(self._catalog, self._reviewer or getpass.getuser(), self._settings, vendors)

    def _revision(self, document: Document, expected: int | None) -> int:
        """The current one, unless the caller names that which they saw."""
        return self._catalog.record(document).revision if expected is None else expected

    def _at_revision(self, document: Document, edits: dict[str, Any]) -> dict[str, Any]:
        return edits | {"expected_revision": self._revision(document, edits.get("expected_revision"))}

    def _labelled(self, document: str) -> Record | None:
        try:
            return self._catalog.unreviewed(self._catalog.find(document))
        except NotFoundError:
            return None

    def _page(self, document: Document, number: int) -> Page:
        for page in self._catalog.read(document).pages:
            if page.number == number:
                return page
        raise NotFoundError("no_page", f"{document.name} has no page {number}: it has {document.page_count}.")
