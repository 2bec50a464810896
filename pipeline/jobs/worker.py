"""Do a job's tasks, in whichever process hosts this: a Ray actor, a Serve replica, or the caller's own."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from pagemill.models.language.protocol import ChatModel
from pagemill.pipeline.extraction import fingerprints
from pagemill.pipeline.extraction.provenance import met_passing_failure
from pagemill.pipeline.jobs.admission import admit
from pagemill.pipeline.jobs.tasks import Admit, Done, Extract, Extracted, Failed, PagesRead, Read, Result, Site, Task
from pagemill.pipeline.reading.isolation import Isolated
from pagemill.pipeline.reading.processes import Readers
from pagemill.pipeline.reading.reader import Reader
from pagemill.pipeline.store.entries import Published, Receipt
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import PagemillError, UnreadableError
from pagemill.pipeline.types.page import Page

if TYPE_CHECKING:
    from pagemill.pipeline.extraction.extractor import Extractor


def _tenant_of(task: Task) -> str:
    return task.input.tenant if isinstance(task, Admit) else task.tenant


class Worker:
    def __init__(self, site: Site, model: ChatModel | None = None) -> None:
        self.site, self._model = site, model
        self._files = Files(site.store, site.settings.limits.outage_seconds)
        self.readers = Readers(site.settings, site.tenant)
        self._tenant = site.tenant  # of the task in hand
        self._seconds: dict[str, float] = defaultdict(float)

    @property
    def reader(self) -> Isolated[Reader]:
        return self.readers.of(self._tenant)

    def run(self, batch: Sequence[Task]) -> Done:
        self._seconds = defaultdict(float)
        results: list[Result] = []
        for tenant, own in groupby(batch, _tenant_of):
            self._tenant, tasks = tenant, list(own)
            self._read_ahead([task for task in tasks if isinstance(task, Read) and task.ocr])
            results += map(self._attempt, tasks)
        return Done(results, dict(self._seconds))

    def _attempt(self, task: Task) -> Result:
        try:
            match task:
                case Admit(given, kept):
                    with self._timed("intake"):
                        return admit(given, kept or given.document, self.site.settings.limits, self._files, self.reader)
                case Read():
                    return self._read(task)
                case Extract():
                    with self._timed("extraction"):
                        return self._extract(task)
        except PagemillError:
            raise  # the store or the installation is at fault, and the next task would fare no better
        except Exception as error:  # noqa: BLE001 - the driver counts it, and tries again
            return Failed(task, f"{type(error).__name__}: {error}")

    def _read(self, task: Read) -> PagesRead:
        with self._timed("ocr" if task.ocr else "native"):
            path = self._files.paged(task.document)
            read = self._pages(path, task)
            pages = [page for page in read.values() if page]
            careful_weights = self.site.settings.careful_weights
            made_by = fingerprints.scan_reader(careful_weights) if task.ocr else fingerprints.text_reader()
            piece = self._files.write_pages(task.document, pages, made_by) if pages else ""
        receipts = [Receipt(page.number, page.status, page.route, page.quality == "poor", piece) for page in pages]
        return PagesRead(task.document, receipts, [number for number, page in read.items() if page is None])

    def _pages(self, path: Path, task: Read) -> dict[int, Page | None]:
        """Native pages are asked for all at once, which saves a tenth of their time, and one by one if that fails."""
        if not task.ocr and len(task.pages) > 1:
            with suppress(UnreadableError):
                return self.reader.call(Reader.read_natives, path, task.pages)
        return {number: self.page(path, number, task.ocr) for number in task.pages}

    def _read_ahead(self, tasks: Sequence[Read]) -> None:
        """A GPU takes the lines of many pages at once. Should that fail, each page is read alone, and fails alone."""
        if sum(len(task.pages) for task in tasks) > 1 and self._batches_pages:
            with self._timed("ocr"), suppress(UnreadableError, FileNotFoundError):
                pages = [(self._files.paged(task.document), number) for task in tasks for number in task.pages]
                self.reader.call(Reader.read_ahead, pages)

    @cached_property
    def _batches_pages(self) -> bool:
        return self.reader.call(Reader.batches_pages)

    def page(self, path: Path, number: int, ocr: bool) -> Page | None:
        """None for a page that needs OCR, unless `ocr`."""
        vision = self.site.settings.vision
        try:
            if not ocr:
                return self.reader.call(Reader.read_native, path, number)
            page, shortfall, careful_seconds = self.reader.call(Reader.read_scan, path, number)
        except UnreadableError as error:
            return Page(number, "failed", "ocr" if ocr else "native", error.code, detail=error.message)
        self._seconds["careful"] += careful_seconds
        if not (shortfall and vision.enabled):
            return page
        try:
            with self._timed("vision"), self.reader.within(vision.seconds + self.reader.seconds):
                return self.reader.call(Reader.read_with_vision, path, page, shortfall)
        except UnreadableError as error:
            return replace(page, detail=f"{shortfall}; the vision tier failed: {error}")

    def _extract(self, task: Extract) -> Extracted:
        from pagemill.pipeline.extraction.document_type import Context

        main = self._files.read_pages(*task.stored, text_only=not task.schema.has_fields)
        attachments = [self._files.read_pages(*stored) for stored in task.attachments]
        xml = cache(partial(self._embedded_xml, main.document))
        context = Context(attachments, xml, task.corrected, task.lessons, self.site.vendors(task.tenant), task.cuts)
        made = self.extractor.records(main, task.schema, context)
        published = []
        for document, record, layout in made:
            is_due = record.status != "split" and (not task.is_indexed or document.parent_id)
            texts = {page.number: page.text for page in main.pages if is_due and page.number in document.page_numbers}
            published.append(Published.of(document, record, texts, layout))
        return Extracted(published, any(met_passing_failure(one.record) for one in made))

    def _embedded_xml(self, document: Document) -> bytes | None:
        return (
            self.reader.call(Reader.embedded_invoice, self._files.paged(document)) if document.format == "pdf" else None
        )

    def _read_again(self, document: Document, page: Page, words: slice) -> str:
        with self._timed("careful"):
            return self.reader.call(Reader.read_again, self._files.paged(document, page.reader), page, words)

    @cached_property
    def extractor(self) -> "Extractor":
        from pagemill.pipeline.extraction.extractor import Extractor

        return Extractor(self.site.settings, self._read_again, self._model)

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        """Time that an inner stage took is that stage's alone."""
        started = time.perf_counter() - sum(self._seconds.values())
        try:
            yield
        finally:
            self._seconds[stage] += time.perf_counter() - sum(self._seconds.values()) - started
