"""Do a job's tasks, in whichever process hosts this: a Ray actor, a Serve replica, or the caller's own."""

import logging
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
from pagemill.pipeline.extraction.provenance import has_transient_failure
from pagemill.pipeline.jobs.admission import admit
from pagemill.pipeline.jobs.publishing import entry_for
from pagemill.pipeline.jobs.renditions import paged_file
from pagemill.pipeline.jobs.tasks import (
    Admit,
    BatchResult,
    Extract,
    Extracted,
    Failed,
    PagesRead,
    Read,
    Result,
    Task,
    WorkerConfig,
    describe,
)
from pagemill.pipeline.reading.isolation import Isolated
from pagemill.pipeline.reading.processes import Readers
from pagemill.pipeline.reading.reader import Reader
from pagemill.pipeline.store.entries import PageEntry
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import PagemillError, UnreadableError
from pagemill.pipeline.types.logs import log_unexpected
from pagemill.pipeline.types.outages import raise_if_outage
from pagemill.pipeline.types.page import Page

if TYPE_CHECKING:
    from pagemill.pipeline.extraction.extractor import Extractor

log = logging.getLogger(__name__)


def _tenant_of(task: Task) -> str:
    return task.input.tenant if isinstance(task, Admit) else task.tenant


class Worker:
    def __init__(
        self,
        config: WorkerConfig,
        model: ChatModel | None = None,
        files: Files | None = None,
        readers: Readers | None = None,
    ) -> None:
        self.config = config
        self._model = model
        self._files = files or Files(config.store, config.settings.limits.outage_seconds)
        self.readers = readers or Readers(config.settings, config.tenant)
        self._tenant = config.tenant  # of the task in hand
        self._seconds: dict[str, float] = defaultdict(float)

    @property
    def reader(self) -> Isolated[Reader]:
        return self.readers.of(self._tenant)

    def run(self, batch: Sequence[Task]) -> BatchResult:
        self._seconds = defaultdict(float)
        results: list[Result] = []
        for tenant, group in groupby(batch, _tenant_of):
            self._tenant = tenant
            tasks = list(group)
            self._read_ahead([task for task in tasks if isinstance(task, Read) and task.ocr])
            results += map(self._attempt, tasks)
        return BatchResult(results, dict(self._seconds))

    def _attempt(self, task: Task) -> Result:
        log.debug("Starting %s", describe(task))
        try:
            match task:
                case Admit():
                    kept = task.kept or task.input.document
                    with self._timed("intake"):
                        return admit(task.input, kept, self.config.settings.limits, self._files, self.reader)
                case Read():
                    return self._read(task)
                case Extract():
                    with self._timed("extraction"):
                        return self._extract(task)
        except PagemillError:
            raise  # the store or the installation is at fault, and the next task would fare no better
        except Exception as error:  # noqa: BLE001 - the driver counts it, and tries again
            raise_if_outage(error)
            log_unexpected(log, error, f"Unexpected error in {describe(task)}")
            return Failed(task, f"{type(error).__name__}: {error}")

    def _read(self, task: Read) -> PagesRead:
        with self._timed("ocr" if task.ocr else "native"):
            path = paged_file(self._files, task.document)
            read = self._pages(path, task)
            pages = [page for page in read.values() if page]
            careful_weights = self.config.settings.careful_weights
            made_by = fingerprints.scan_reader(careful_weights) if task.ocr else fingerprints.text_reader()
            piece = self._files.write_pages(task.document, pages, made_by) if pages else ""
        entries = [PageEntry(page.number, page.status, page.route, page.quality == "poor", piece) for page in pages]
        need_ocr = [number for number, page in read.items() if page is None]
        return PagesRead(task.document, entries, need_ocr)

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
                pages = [(paged_file(self._files, task.document), number) for task in tasks for number in task.pages]
                self.reader.call(Reader.read_ahead, pages)

    @cached_property
    def _batches_pages(self) -> bool:
        return self.reader.call(Reader.batches_pages)

    def page(self, path: Path, number: int, ocr: bool) -> Page | None:
        """None for a page that needs OCR, unless `ocr`."""
        vision = self.config.settings.vision
        try:
            if not ocr:
                return self.reader.call(Reader.read_native, path, number)
            page, shortfall, careful_seconds = self.reader.call(Reader.read_scan, path, number)
        except UnreadableError as error:
            log.info("Page %d failed: %s", number, error.code)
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

        main = self._files.read_pages(task.document, task.stored.pieces, text_only=not task.schema.has_fields)
        context = Context(
            attachments=[self._files.read_pages(other.document, other.pieces) for other in task.attachments],
            embedded_xml=cache(partial(self._embedded_xml, main.document)),
            corrected=task.corrected,
            lessons=task.lessons,
            vendors=self.config.vendors(task.tenant),
            cuts=task.cuts,
        )
        extractions = self.extractor.records(main, task.schema, context)
        entries = []
        for extraction in extractions:
            document = extraction.document
            texts = {}
            if extraction.record.status != "split" and (document.parent_id or not task.is_indexed):
                texts = {page.number: page.text for page in main.pages if page.number in document.page_numbers}
            entries.append(entry_for(document, extraction.record, texts, extraction.layout))
        is_retryable = any(has_transient_failure(extraction.record) for extraction in extractions)
        return Extracted(record=entries[0], parts=entries[1:], is_retryable=is_retryable)

    def _embedded_xml(self, document: Document) -> bytes | None:
        if document.format not in ("pdf", "xml"):
            return None
        return self.reader.call(Reader.embedded_invoice, self._files.original(document))

    def _read_again(self, document: Document, page: Page, words: slice) -> str:
        with self._timed("careful"):
            return self.reader.call(Reader.read_again, paged_file(self._files, document, page.reader), page, words)

    @cached_property
    def extractor(self) -> "Extractor":
        from pagemill.pipeline.extraction.extractor import Extractor

        return Extractor(self.config.settings, self._read_again, self._model)

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        """Time that an inner stage took is that stage's alone."""
        started = time.perf_counter()
        counted_before = sum(self._seconds.values())
        try:
            yield
        finally:
            in_inner_stages = sum(self._seconds.values()) - counted_before
            self._seconds[stage] += time.perf_counter() - started - in_inner_stages
