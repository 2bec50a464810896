"""The driver: hand out tasks, tick pages off, and publish each document as soon as it is complete."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from pagemill.cluster.backlog import Backlog
from pagemill.cluster.capacity import WITHOUT_FIELDS
from pagemill.cluster.pools import Pool, Pools
from pagemill.cluster.progress import Summary
from pagemill.pipeline.intake.retry import with_retries
from pagemill.pipeline.jobs.families import check_precedence
from pagemill.pipeline.jobs.recipes import Recipes
from pagemill.pipeline.jobs.tasks import (
    Admit,
    Admitted,
    Extract,
    Extracted,
    Failed,
    PagesRead,
    Read,
    Result,
    Site,
    Stored,
    Task,
)
from pagemill.pipeline.jobs.transitions import Clerk, Ended, Opened
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import Storage, writing
from pagemill.pipeline.store.entries import Input, Receipt, Standing
from pagemill.pipeline.store.queue import Queue
from pagemill.pipeline.types.document import Document

RANGE_PAGES = {Pool.CPU: 64, Pool.OCR: 3}
MOST_OPEN_DOCUMENTS = 5_000  # native files go on past waiting scans until this many are open
MOST_ATTEMPTS = 3
PULSE_SECONDS = 1

Answer = TypeVar("Answer")
Outcome = Opened | Ended | Admit | PagesRead | Failed | None


@dataclass
class OpenDocument:
    """`later` are other inputs with the same bytes, which wait for this one."""

    opened: Opened
    receipts: dict[int, Receipt]
    tasks: int = 0
    is_closed: bool = False  # published or set aside, though other tasks of it may still be out
    later: list[Input] = field(default_factory=list)


class Driver:
    def __init__(self, site: Site, storage: Storage, job_id: int, pools: Pools, summary: Summary) -> None:
        self._site, self._storage, self._job_id, self._pools, self._summary = site, storage, job_id, pools, summary
        self._rates, self._recipes = site.settings.rates, Recipes(site)
        self._backlogs = {pool: Backlog(pool, pools) for pool in Pool}
        self._open: dict[tuple[str, int], OpenDocument] = {}
        self._stored: list[Input] = []  # need no worker to be opened
        self._failures = Counter[object]()
        self._last_input = self._admitting = 0

    def run(self, report: Callable[[Summary], None], goes_on: Callable[[], bool] = lambda: False) -> None:
        """Until the job's inputs are done and `goes_on`, which may add more, says no."""
        while goes_on() | self._dispatch():
            results = []
            for pool, done in self._pools.take(0 if self._stored else PULSE_SECONDS):
                self._backlogs[pool].running -= 1
                self._summary.stage_seconds.update(done.seconds)
                results += done.results
            if results or self._stored:
                started = time.perf_counter()
                outcomes = self._with_retries(partial(self._write, results))
                self._stored = []
                for result, outcome in outcomes:
                    self._advance(result, outcome)
                self._summary.stage_seconds.update({"driver": time.perf_counter() - started})
            report(self._summary)

    def _write(self, results: list[Result]) -> list[tuple[Result | None, Outcome]]:
        with writing(self._storage.engine) as connection:
            clerk = Clerk(connection, self._site, self._recipes)
            opened: list[tuple[Result | None, Outcome]] = [(None, clerk.open(given)) for given in self._stored]
            return opened + [(result, self._note(clerk, result)) for result in results]

    def _note(self, clerk: Clerk, result: Result) -> Outcome:
        match result:
            case Admitted():
                return clerk.admit(result)
            case PagesRead(document, receipts):
                if not self._open[document.key].opened.replaces_pages:
                    clerk.ledger.tick_off(document, receipts)
                return result
            case Extracted([own, *_]):
                entry = self._open[own.document.key]
                return clerk.publish(entry.opened, result, list(entry.receipts.values()))
            case Failed(task, cause):
                given = task.input if isinstance(task, Admit) else self._open[_document_of(task).key].opened.input
                clerk.queue.count_failure(given, cause)
                is_last = self._failures[_identity(task)] + 1 >= MOST_ATTEMPTS
                return clerk.set_aside(given, cause) if is_last else result
        return None

    def _advance(self, result: Result | None, outcome: Outcome) -> None:
        match outcome:
            case PagesRead(document, receipts, need_ocr):
                self._summary.count_pages(receipts)
                self._open[document.key].receipts.update((receipt.page, receipt) for receipt in receipts)
                self._read(Pool.OCR, document, need_ocr)
            case Failed(task):
                self._failures[_identity(task)] += 1
                self._summary.retries += 1
                self._backlogs[Pool.OCR if isinstance(task, Read) and task.ocr else Pool.CPU].add_alone(task)
                return
            case Ended():
                self._end(outcome)
            case Admit():
                self._summary.admitted -= 1  # it is counted when it comes back
                self._admit(outcome)
        self._settle(result, is_closed=isinstance(outcome, Opened | Ended | Admit))
        if isinstance(outcome, Opened):
            self._begin(outcome)

    def _settle(self, result: Result | None, is_closed: bool) -> None:
        """A task is over. Its document is extracted after its last page, and leaves memory after its last task."""
        match result:
            case Admitted() | Failed(Admit()):
                self._admitting -= 1
                self._summary.admitted += 1
                return
            case PagesRead(document):
                entry = self._open[document.key]
            case Extracted([own, *_]):
                entry = self._open[own.document.key]
            case Failed(Read() | Extract() as task):
                entry = self._open[_document_of(task).key]
            case _:
                return
        entry.tasks -= 1
        entry.is_closed |= is_closed
        if entry.tasks:
            return
        if entry.is_closed:
            self._stored += self._open.pop(entry.opened.standing.document.key).later
        else:
            self._extract(entry)

    def _dispatch(self) -> bool:
        """Keep both pools fed. False once there is nothing left to wait for."""
        cpu = self._backlogs[Pool.CPU]
        # Each file brings its pages with it, so intake runs only a little ahead of reading.
        ahead = min(max(8, self._summary.admitted), 300) * self._pools.workers(Pool.CPU)
        room = min(ahead - self._admitting, MOST_OPEN_DOCUMENTS - len(self._open), cpu.room(self._rates.intake))
        for given in self._with_retries(partial(self._waiting, room)) if room > 0 else ():
            self._last_input = given.id
            if given.document and given.document.page_count:
                self._stored.append(given)
                self._summary.admitted += 1
            else:
                self._admit(Admit(given))
        for backlog in self._backlogs.values():
            backlog.dispatch()
        return bool(self._stored) or any(backlog.running for backlog in self._backlogs.values())

    def _admit(self, task: Admit) -> None:
        self._admitting += 1
        self._backlogs[Pool.CPU].add(task, self._rates.intake)

    def _waiting(self, most: int) -> list[Input]:
        with self._storage.engine.connect() as connection:
            return Queue(connection).waiting(self._job_id, self._last_input, most)

    def _begin(self, opened: Opened) -> None:
        document, receipts = opened.standing.document, opened.standing.receipts
        if document.key in self._open:
            self._open[document.key].later.append(opened.input)
            return
        entry = self._open[document.key] = OpenDocument(opened, {receipt.page: receipt for receipt in receipts})
        unread = [number for number in document.page_numbers if number not in entry.receipts]
        self._summary.pages_expected += len(unread)
        self._read(Pool.CPU, document, unread)
        if not unread:
            self._extract(entry)

    def _read(self, pool: Pool, document: Document, numbers: list[int]) -> None:
        seconds = self._pools.scan_seconds(self._rates) if pool is Pool.OCR else self._rates.native
        entry = self._open[document.key]
        for start in range(0, len(numbers), RANGE_PAGES[pool]):
            pages = tuple(numbers[start : start + RANGE_PAGES[pool]])
            entry.tasks += 1
            task = Read(document, pages, ocr=pool is Pool.OCR, tenant=entry.opened.input.tenant)
            self._backlogs[pool].add(task, seconds * len(pages))

    def _extract(self, entry: OpenDocument) -> None:
        given, standing, _, schema, _, attachments, corrected, lessons, cuts, _ = entry.opened
        document, current = standing.document, standing.current
        is_indexed = len(standing.receipts) == document.page_count and current.status in ("accepted", "needs_review")
        main, *others = map(_stored, [standing._replace(receipts=tuple(entry.receipts.values())), *attachments])
        # Values read from a scan get a second reading, and the OCR pool has the models for that.
        rereads = schema.has_fields and any(receipt.route != "native" for receipt in entry.receipts.values())
        seconds = self._rates.intake + self._rates.extraction * document.page_count * (
            1 if schema.has_fields else WITHOUT_FIELDS
        )
        entry.tasks += 1
        self._backlogs[Pool.OCR if rereads else Pool.CPU].add(
            Extract(main, given.tenant, schema, tuple(others), corrected, lessons, is_indexed, cuts),
            seconds + rereads * self._rates.ocr,
        )

    def _end(self, ended: Ended) -> None:
        self._summary.count_records(ended)
        if ended.has_amendments:
            catalog = Catalog(self._storage, ended.input.tenant)
            self._with_retries(partial(check_precedence, catalog, ended.document.document_id))

    def _with_retries(self, call: Callable[[], Answer]) -> Answer:
        return with_retries(call, self._site.settings.limits.outage_seconds)


def _stored(standing: Standing) -> Stored:
    return Stored(standing.document, {receipt.page: receipt.piece for receipt in standing.receipts})


def _document_of(task: Read | Extract) -> Document:
    return task.document if isinstance(task, Read) else task.stored.document


def _identity(task: Task) -> object:
    return task.input.id if isinstance(task, Admit) else task if isinstance(task, Read) else task.stored.document
