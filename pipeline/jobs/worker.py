"""Do a job's tasks, in whichever process hosts this: a Ray actor, a Serve replica, or the caller's own."""

import gc
import logging
import operator
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, TypeGuard

from pagemill.models.language.protocol import ChatModel
from pagemill.pipeline.extraction import fingerprints
from pagemill.pipeline.extraction.document_type import Context
from pagemill.pipeline.extraction.extractor import Extractor
from pagemill.pipeline.extraction.provenance import transient_failure
from pagemill.pipeline.jobs.admission import admit, with_original_kept
from pagemill.pipeline.jobs.linking import stands_alone
from pagemill.pipeline.jobs.publishing import entry_for
from pagemill.pipeline.jobs.renditions import paged_file
from pagemill.pipeline.jobs.short_files import ShortFile, group_in, read_together, was_short
from pagemill.pipeline.jobs.stage_clock import StageClock
from pagemill.pipeline.jobs.tasks import (
    NATIVE_PAGES,
    SCANNED_PAGES,
    Admit,
    Admitted,
    Brief,
    Extract,
    Extracted,
    Failed,
    PagesRead,
    Read,
    Receipt,
    Result,
    StoredPages,
    Task,
    WorkerConfig,
    describe,
)
from pagemill.pipeline.reading.isolation import Isolated
from pagemill.pipeline.reading.processes import Readers
from pagemill.pipeline.reading.reader import Reader
from pagemill.pipeline.store.entries import PageEntry
from pagemill.pipeline.store.files import Files, PageWriter
from pagemill.pipeline.types.document import Document, ReadDocument
from pagemill.pipeline.types.errors import PagemillError, UnreadableError
from pagemill.pipeline.types.logs import log_unexpected
from pagemill.pipeline.types.outages import raise_if_outage
from pagemill.pipeline.types.page import Page

log = logging.getLogger(__name__)


class Worker:
    """It `shares_scans` if they are all to go back to the driver, since a pool that is quicker at them may take them.

    `run_extraction` is given each call of a document type's code, since that is written for one document at a time.
    """

    def __init__(
        self,
        config: WorkerConfig,
        model: ChatModel | None = None,
        files: Files | None = None,
        readers: Readers | None = None,
        shares_scans: bool = False,
    ) -> None:
        self.config = config
        self._model = model
        self._files = files or Files(config.store, config.settings.limits.outage_seconds)
        self.readers = readers or Readers(config.settings, config.tenant)
        self._shares_scans = shares_scans
        self.run_extraction: Callable[[Callable[[], Any]], Any] = operator.call
        self._writer = PageWriter(self._files)
        self._tenant = config.tenant  # of the task in hand
        self._known_xml: dict[str, bytes | None] = {}  # of the short file in hand, which its reader has closed
        self._clock = StageClock()

    @property
    def reader(self) -> Isolated[Reader]:
        return self.readers.of(self._tenant)

    def run(self, batch: Sequence[Task], should_stop: Callable[[], bool] = lambda: False) -> list[Receipt]:
        """A receipt for each task, or for the first few if it is told to stop. Their pages are then in the store."""
        self._writer = PageWriter(self._files)
        try:
            with self._files.syncing_meanwhile():
                receipts = list(self._receipts(batch, should_stop))
                with self._clock.timing("native"):
                    self._writer.flush()
        except Exception as error:  # noqa: BLE001 - each task is tried again alone, which shows whose fault it was
            return [Receipt(_failure(error, "a batch of tasks"))] * len(batch)
        finally:
            # A document's reference cycles are few objects but many bytes, so the collector would be slow to start.
            gc.collect(generation=1)
        return receipts

    def _receipts(self, batch: Sequence[Task], should_stop: Callable[[], bool]) -> Iterator[Receipt]:
        begun = deque[ShortFile | Admit]()  # in the place of the next tasks
        result: Result | None = None
        for index, task in enumerate(batch):
            self._tenant = task.tenant
            self._clock = StageClock()
            if _is_scan(task) and not (index and _is_scan(batch[index - 1])):
                self._read_ahead([later for later in batch[index:] if _is_scan(later) and later.tenant == task.tenant])
            if not begun and was_short(result):
                begun += self._begin_group(group_in(batch[index:]))
            step = begun.popleft() if begun else task
            result = self._finish_short(step) if isinstance(step, ShortFile) else self._attempt(step)
            yield Receipt(result, self._clock.seconds)
            if should_stop() and not any(isinstance(later, ShortFile) for later in begun):
                return

    def _attempt(self, task: Task) -> Result:
        log.debug("Starting %s", describe(task))
        try:
            match task:
                case Admit():
                    return self._admit(task)
                case Read():
                    return self._read(task)
                case Extract():
                    with self._clock.timing("extraction"):
                        return self._extract(task)
        except Exception as error:  # noqa: BLE001 - the driver counts it, and tries again
            return _failure(error, describe(task))

    def _begin_group(self, group: list[Admit]) -> Sequence[ShortFile | Admit]:
        """Those that the store fails to take are left out, and meet that fault in their own turn."""
        limits = self.config.settings.limits
        kept = []
        with self._clock.timing("intake"), suppress(PagemillError, OSError):
            for task in group:
                kept.append(with_original_kept(task, limits, self._files))
        with self._clock.timing("native"):
            return read_together(kept, limits, self._files, self.reader) if kept else ()

    def _finish_short(self, file: ShortFile) -> Admitted:
        entries = self._entries(file.document, file.pages, fingerprints.text_reader())
        self._known_xml = {file.document.file_key: file.embedded_xml}
        return self._with_record(Admitted(file.document), PagesRead(file.document, entries, need_ocr=()), file.brief)

    def _admit(self, task: Admit) -> Admitted:
        """Bytes that the store had before may have a record, which only the driver can know."""
        with self._clock.timing("intake"):
            admitted = admit(task, self.config.settings.limits, self._files, self.reader)
        fits = 0 < admitted.document.page_count <= NATIVE_PAGES
        if task.brief and fits and not (admitted.rejection or admitted.was_stored):
            return self._go_on(admitted, task.brief)
        return admitted

    def _go_on(self, admitted: Admitted, brief: Brief) -> Admitted:
        """As far as one task reaches. The driver plans whatever is left, a step that failed too."""
        document = admitted.document
        read = self._attempt(Read(document, tuple(document.page_numbers), ocr=False, tenant=self._tenant))
        if not isinstance(read, PagesRead):
            return admitted
        if 0 < len(read.need_ocr) <= SCANNED_PAGES and not self._shares_scans:
            scans = self._attempt(Read(document, tuple(read.need_ocr), ocr=True, tenant=self._tenant))
            if isinstance(scans, PagesRead):
                read = PagesRead(document, [*read.pages, *scans.pages], need_ocr=())
        if read.need_ocr:
            return admitted._replace(read=read)
        return self._with_record(admitted, read, brief)

    def _with_record(self, admitted: Admitted, read: PagesRead, brief: Brief) -> Admitted:
        extracted = self._attempt(Extract(StoredPages.of(admitted.document, read.pages), self._tenant, brief))
        return admitted._replace(read=read, extracted=extracted if isinstance(extracted, Extracted) else None)

    def _read(self, task: Read) -> PagesRead:
        with self._clock.timing("ocr" if task.ocr else "native"):
            path = paged_file(self._files, task.document)
            read = self._pages(path, task)
        pages = [page for page in read.values() if page]
        careful_weights = self.config.settings.careful_weights
        made_by = fingerprints.scan_reader(careful_weights) if task.ocr else fingerprints.text_reader()
        need_ocr = [number for number, page in read.items() if page is None]
        return PagesRead(task.document, self._entries(task.document, pages, made_by), need_ocr)

    def _entries(self, document: Document, pages: Sequence[Page], made_by: str) -> list[PageEntry]:
        """The pages join the batch's piece."""
        piece = self._writer.add(self._tenant, document, pages, made_by)
        return [PageEntry(page.number, page.status, page.route, page.quality == "poor", piece) for page in pages]

    def _pages(self, path: Path, task: Read) -> dict[int, Page | None]:
        """Native pages are asked for all at once, which saves a tenth of their time, and one by one if that fails."""
        if not task.ocr and len(task.pages) > 1:
            with suppress(UnreadableError):
                return self.reader.call(Reader.read_natives, path, task.pages)
        return {number: self.page(path, number, task.ocr) for number in task.pages}

    def _read_ahead(self, tasks: Sequence[Read]) -> None:
        """A GPU takes the lines of many pages at once. Should that fail, each page is read alone, and fails alone."""
        if sum(len(task.pages) for task in tasks) > 1 and self._batches_pages:
            with self._clock.timing("ocr"), suppress(UnreadableError, FileNotFoundError):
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
        self._clock.seconds["careful"] += careful_seconds
        if not (shortfall and vision.enabled):
            return page
        try:
            with self._clock.timing("vision"), self.reader.within(vision.seconds + self.reader.seconds):
                return self.reader.call(Reader.read_with_vision, path, page, shortfall)
        except UnreadableError as error:
            return replace(page, detail=f"{shortfall}; the vision tier failed: {error}")

    def _extract(self, task: Extract) -> Extracted:
        schema = task.brief.schema
        main = self._writer.read_pages(task.document, task.stored.pieces, text_only=not schema.has_fields)
        context = Context(
            attachments=[self._files.read_pages(other.document, other.pieces) for other in task.attachments],
            embedded_xml=cache(partial(self._embedded_xml, main.document)),
            corrected=task.corrected or {},
            lessons=task.brief.lessons,
            vendors=self.config.vendors(task.tenant),
            cuts=task.cuts,
        )
        extract = partial(self._records, task, main, context)
        return self.run_extraction(extract) if schema.has_fields else extract()

    def _records(self, task: Extract, main: ReadDocument, context: Context) -> Extracted:
        extractions = self.extractor.records(main, task.brief.schema, context)
        entries = []
        for extraction in extractions:
            document = extraction.document
            texts = {}
            if extraction.record.status != "split" and (document.parent_id or not task.is_indexed):
                texts = {page.number: page.text for page in main.pages if page.number in document.page_numbers}
            entries.append(entry_for(document, extraction.record, texts, extraction.layout))
        own, *parts = entries
        failures = filter(None, (transient_failure(extraction.record) for extraction in extractions))
        return Extracted(
            own,
            parts,
            failure=next(failures, None),
            stands_alone=not own.keys.named or stands_alone(extractions[0].record),
        )

    def _embedded_xml(self, document: Document) -> bytes | None:
        if document.format not in ("pdf", "xml"):
            return None
        if document.file_key in self._known_xml:
            return self._known_xml[document.file_key]
        return self.reader.call(Reader.embedded_invoice, self._files.original(document))

    def _read_again(self, document: Document, page: Page, words: slice) -> str:
        with self._clock.timing("careful"):
            return self.reader.call(Reader.read_again, paged_file(self._files, document, page.reader), page, words)

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(self.config.settings, self._read_again, self._model)


def _is_scan(task: Task) -> TypeGuard[Read]:
    return isinstance(task, Read) and task.ocr


def _failure(error: Exception, what: str) -> Failed:
    if isinstance(error, PagemillError):
        raise error  # the store or the installation is at fault, and the next task would fare no better
    raise_if_outage(error)
    log_unexpected(log, error, f"Unexpected error in {what}")
    return Failed(f"{type(error).__name__}: {error}")
