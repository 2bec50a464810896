"""Do a job's tasks, in whichever process hosts this: a Ray actor, or the caller's own."""

from dataclasses import replace
from functools import cached_property, partial

from pagemill.pipeline.document import Document
from pagemill.pipeline.errors import UnreadableError
from pagemill.pipeline.extraction.extractor import Extractor
from pagemill.pipeline.extraction.provenance import RETRY, met_passing_failure
from pagemill.pipeline.intake import admit
from pagemill.pipeline.pages import Page
from pagemill.pipeline.reading.isolation import Isolated
from pagemill.pipeline.reading.reader import Reader, ReaderOptions
from pagemill.pipeline.settings import Settings
from pagemill.pipeline.store.entries import Published, Receipt
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.tasks import Admit, Extract, Extracted, Job, PagesRead, Read, Result, Task


def isolated_reader(settings: Settings) -> Isolated[Reader]:
    options = ReaderOptions(
        passwords=tuple(password.get_secret_value() for password in settings.passwords),
        page_pixels=settings.limits.page_pixels,
        careful_weights=settings.careful_weights,
        vision_url=str(settings.vision.url) if settings.vision.url else None,
        vision_seconds=settings.vision.seconds,
    )
    return Isolated(partial(Reader, options), settings.limits.page_seconds)


class Worker:
    def __init__(self, job: Job) -> None:
        self._job, self._files = job, Files(job.store)
        self.reader = isolated_reader(job.settings)

    def run(self, task: Task) -> Result:
        match task:
            case Admit(path):
                return admit(path, self._job.tenant, self._job.settings.limits, self._files, self.reader)
            case Read():
                return self._read(task)
            case Extract():
                return self._extract(task)

    def _read(self, task: Read) -> PagesRead:
        read = {number: self._page(task.document, number, task.ocr) for number in task.pages}
        pages = [page for page in read.values() if page]
        piece = self._files.write_pages(task.document, pages) if pages else ""
        receipts = [Receipt(page.number, page.status, page.route, page.quality == "poor", piece) for page in pages]
        return PagesRead(task.document, receipts, [number for number, page in read.items() if page is None])

    def _page(self, document: Document, number: int, ocr: bool) -> Page | None:
        path, vision = self._files.paged(document), self._job.settings.vision
        try:
            if not ocr:
                return self.reader.call(Reader.read_native, path, number)
            page, shortfall = self.reader.call(Reader.read_scan, path, number)
        except UnreadableError as error:
            return Page(number, "failed", "ocr" if ocr else "native", error.code, detail=error.message)
        if not (shortfall and vision.enabled):
            return page
        try:
            with self.reader.within(vision.seconds + self.reader.seconds):
                return self.reader.call(Reader.read_with_vision, path, page, shortfall)
        except UnreadableError as error:
            return replace(page, detail=f"{shortfall}; the vision tier failed: {error}")

    def _extract(self, task: Extract) -> Extracted:
        main, *attachments = (self._files.read_pages(*stored) for stored in (task.stored, *task.attachments))
        record = self._extractor.record(main, attachments)
        return Extracted(main.document, Published.of(record, RETRY if met_passing_failure(record) else task.recipe))

    def _read_again(self, document: Document, page: Page, words: slice) -> str:
        return self.reader.call(Reader.read_again, self._files.paged(document), page, words)

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(self._job.schema, self._job.settings, self._read_again)
