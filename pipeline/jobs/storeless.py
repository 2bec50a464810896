"""Take one file through a job's tasks, one after another, with no catalog and no driver."""

import concurrent.futures.thread  # noqa: F401 - so that a fork takes its lock after ours, as extraction does
import os
import shutil
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from tempfile import mkdtemp
from typing import NamedTuple, TypeVar

from pagemill.pipeline.doctypes.registry import type_of
from pagemill.pipeline.extraction.provenance import bare_record
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.intake.given_file import GivenFile
from pagemill.pipeline.jobs.admission import placeholder
from pagemill.pipeline.jobs.linking import cross_checked
from pagemill.pipeline.jobs.publishing import compared
from pagemill.pipeline.jobs.states import Event, State, allows
from pagemill.pipeline.jobs.tasks import (
    Admit,
    Admitted,
    Brief,
    Extract,
    Extracted,
    Failed,
    Member,
    PagesRead,
    Read,
    Rejection,
    StoredPages,
    Task,
    WorkerConfig,
)
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.reading.processes import Readers
from pagemill.pipeline.store.entries import PageEntry, RecordEntry
from pagemill.pipeline.store.scratch import ScratchFiles, ScratchHistory
from pagemill.pipeline.types.document import Document, ReadDocument
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.record import Issue, Link, Record, Relation, Source
from pagemill.pipeline.types.settings import Settings

Answer = TypeVar("Answer", Admitted, PagesRead, Extracted)
RANGE_PAGES = 16  # for one task, so that they share a deadline

# Document types and a local language model are written for one document at a time. A fork waits its turn too.
_EXTRACTING = threading.RLock()
os.register_at_fork(before=_EXTRACTING.acquire, after_in_parent=_EXTRACTING.release, after_in_child=_EXTRACTING.release)


class RecordAndPages(NamedTuple):
    record: Record
    pages: Sequence[Page] = ()


class _TaskError(Exception):
    """What a job would try again, and then set aside."""


def records_of(file: GivenFile, schema: Schema, settings: Settings, readers: Readers) -> list[RecordAndPages]:
    """Those that a job would list for this file in a new store, in the file's own order."""
    folder = mkdtemp(prefix="pagemill-")  # a process forked meanwhile would remove a TemporaryDirectory at its exit
    try:
        job = _Job(WorkerConfig.of(folder, settings), schema, readers)
        return job.linked(list(job.records(file)))
    finally:
        shutil.rmtree(folder)


class _Job:
    def __init__(self, config: WorkerConfig, schema: Schema, readers: Readers) -> None:
        self._config = config
        self._schema = schema
        self._files = ScratchFiles(config.store)
        self._received_at = datetime.now(UTC)
        self._history = ScratchHistory(config.order_lists.get(config.tenant, {}), self._received_at)
        self._worker = Worker(config, files=self._files, readers=readers)

    def records(self, file: GivenFile) -> Iterator[RecordAndPages]:
        arrivals: dict[str, list[Member]] = {}  # the same bytes are one document
        for admitted in self._documents_in(self._kept(file)):
            arrivals.setdefault(admitted.document.document_id, []).append(admitted)
        for copies in arrivals.values():
            sources = [Source(uri=copy.uri, received_at=self._received_at) for copy in copies]
            for record, pages in self._records_of(copies[0]):
                yield RecordAndPages(record.model_copy(update={"sources": sources}), pages)

    def linked(self, results: list[RecordAndPages]) -> list[RecordAndPages]:
        """Once all are made, each is checked against the records that it names, and against the list of orders."""
        checked = []
        named_by: dict[str, list[str]] = defaultdict(list)
        for record, pages in results:
            names: list[str] = []
            if allows(State(record.status), Event.RECHECK) and type_of(record).keys(record).named:
                record, found = cross_checked(self._history.placed(record), self._history)
                names = sorted(set(found.links))
            for target in names:
                named_by[target].append(record.document_id)
            checked.append(RecordAndPages(_with_links(record, "names", names), pages))
        return [
            RecordAndPages(_with_links(record, "named_by", sorted(named_by[record.document_id])), pages)
            for record, pages in checked
        ]

    def _kept(self, file: GivenFile) -> Member:
        tenant = self._config.tenant
        most_bytes = self._config.settings.limits.file_bytes
        try:
            return Member(file.uri, self._files.keep_original(tenant, file.name, file.open, most_bytes).document)
        except UnreadableError as error:
            document = placeholder(tenant, file.uri)._replace(name=file.name)
            return Member(file.uri, document, Rejection(error.code, error.message))

    def _documents_in(self, kept: Member) -> Iterator[Member]:
        """The file itself, or what it holds if it is a message or an archive."""
        admitted = self._admitted(kept)
        if not admitted.members:
            yield Member(kept.uri, admitted.document, admitted.rejection)
        for member in admitted.members:
            yield from self._documents_in(member)

    def _admitted(self, kept: Member) -> Admitted:
        if kept.rejection:
            return Admitted(kept.document, kept.rejection)
        try:
            return self._do(Admit(0, kept.uri, self._config.tenant, kept.document), Admitted)
        except _TaskError as error:
            return Admitted(kept.document, Rejection("read_error", str(error)))

    def _records_of(self, admitted: Member) -> Iterator[RecordAndPages]:
        document = admitted.document
        if rejection := admitted.rejection:
            issues = [Issue(code=rejection.code, message=rejection.message)]
            yield RecordAndPages(bare_record(ReadDocument(document, []), self._schema, "rejected", issues=issues))
            return
        try:
            stored = StoredPages.of(document, self._all_pages(document))
            with _EXTRACTING:
                extracted = self._do(Extract(stored, self._config.tenant, Brief(self._schema)), Extracted)
        except _TaskError as error:
            yield _failed(document, self._schema, str(error))
            return
        for entry in extracted.parts or [extracted.record]:
            pieces = {number: stored.pieces[number] for number in entry.document.page_numbers}
            yield RecordAndPages(self._compared(entry), self._files.read_pages(entry.document, pieces).pages)

    def _all_pages(self, document: Document) -> list[PageEntry]:
        entries: list[PageEntry] = []
        for start in range(0, document.page_count, RANGE_PAGES):
            numbers = tuple(document.page_numbers[start : start + RANGE_PAGES])
            task = Read(document, numbers, ocr=False, tenant=self._config.tenant)
            native = self._do(task, PagesRead)
            entries += native.pages
            if native.need_ocr:
                entries += self._do(task._replace(pages=tuple(native.need_ocr), ocr=True), PagesRead).pages
        return entries

    def _compared(self, entry: RecordEntry) -> Record:
        """With the file's earlier documents: an invoice may be twice in a stack, or come with its receipt."""
        entry, duplicate_of = compared(entry, self._history, self._config.vendors(self._config.tenant))
        self._history.add(entry, duplicate_of)
        return _with_links(entry.parse(), "duplicate_of", [duplicate_of] if duplicate_of else [])

    def _do(self, task: Task, answer_type: type[Answer]) -> Answer:
        (receipt,) = self._worker.run([task])
        result = receipt.result
        if isinstance(result, Failed):
            raise _TaskError(result.cause)
        assert isinstance(result, answer_type)
        return result


def _with_links(record: Record, relation: Relation, targets: Sequence[str]) -> Record:
    links = [Link(relation=relation, document_id=target) for target in targets]
    return record.model_copy(update={"links": [*record.links, *links]})


def _failed(document: Document, schema: Schema, cause: str) -> RecordAndPages:
    pages = [Page(number, "failed", "native", "read_error", detail=cause) for number in document.page_numbers]
    issues = [Issue(code="read_error", message=cause)]
    return RecordAndPages(bare_record(ReadDocument(document, pages), schema, "failed", issues=issues), pages)
