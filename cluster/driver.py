"""The driver: it takes each of a job's inputs through the states in `pipeline/jobs/states.py`.

    QUEUED -> ADMITTING -> READING -> EXTRACTING -> DONE, or SET_ASIDE once a task has failed three times

`run`, `_write` and `_follow` are the whole flow. The rest counts tasks and sizes them.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple, TypeVar

from pagemill.cluster.backlog import Backlog
from pagemill.cluster.capacity import WITHOUT_FIELDS
from pagemill.cluster.pools import Pool, Pools
from pagemill.cluster.progress import Summary
from pagemill.pipeline.intake.retry import with_retries
from pagemill.pipeline.jobs.freshness import Freshness
from pagemill.pipeline.jobs.planning import Plan
from pagemill.pipeline.jobs.states import Event, State, next_state
from pagemill.pipeline.jobs.tasks import (
    Admit,
    Admitted,
    Extracted,
    Failed,
    PagesRead,
    Read,
    Result,
    Task,
    WorkerConfig,
    describe,
)
from pagemill.pipeline.jobs.transitions import Finished, NextStep, Transitions
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.entries import Input, PageEntry
from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.logs import replay
from pagemill.pipeline.types.record import RecordStatus

log = logging.getLogger(__name__)
RANGE_PAGES = {Pool.CPU: 64, Pool.OCR: 3}
MAX_OPEN_DOCUMENTS = 5_000  # native files go on past waiting scans until this many are open
MIN_ADMITTING = 8  # files a worker, at the start of a job
MAX_ADMITTING = 300
MAX_ATTEMPTS = 3
PULSE_SECONDS = 1

Answer = TypeVar("Answer")


@dataclass
class OpenDocument:
    """A document that is being read or extracted. `waiting` are other inputs with the same bytes."""

    plan: Plan
    pages: dict[int, PageEntry]
    running_tasks: int = 0
    is_closed: bool = False  # published or set aside, though other tasks of it may still be out
    waiting: list[Input] = field(default_factory=list)


class Committed(NamedTuple):
    """The next steps of the inputs that were ready, and of the results. `moved` corrects the counts of statuses."""

    first_steps: list[NextStep]
    next_steps: list[NextStep | None]
    moved: Counter[RecordStatus]


class Driver:
    def __init__(self, config: WorkerConfig, storage: Storage, job_id: int, pools: Pools, summary: Summary) -> None:
        self._config = config
        self._storage = storage
        self._job_id = job_id
        self._pools = pools
        self._summary = summary
        self._rates = config.settings.rates
        self._freshness = Freshness(config)
        self._backlogs = {pool: Backlog(pool, pools) for pool in Pool}
        self._states: dict[int, State] = {}  # by input, of those in progress
        self._open: dict[DocumentKey, OpenDocument] = {}
        self._ready: list[Input] = []  # already in the store, so they need no worker to start
        self._failures = Counter[Hashable]()
        self._last_input_id = 0
        self._admitting = 0
        self._batch_at: datetime | None = datetime.now(UTC)

    def run(self, report: Callable[[Summary], None], expects_more: Callable[[], bool] = lambda: False) -> None:
        """Until the job's inputs are done and `expects_more`, which may add some, says no."""
        while True:
            stays_open = expects_more()
            if stays_open:
                self._batch_at = None
            self._take_inputs()
            self._dispatch()
            if not (stays_open or self._is_busy()):
                return
            results = self._collect()
            if results or self._ready:
                self._process(results)
            report(self._summary)

    def _write(self, transitions: Transitions, result: Result) -> NextStep | None:
        """What a result means for the catalog. None if its input stays in the same state."""
        match result:
            case Admitted():
                return transitions.admitted(result)
            case PagesRead():
                transitions.pages_read(self._open[result.document.key].plan, result)
                return None
            case Extracted():
                document = self._open[result.document.key]
                return transitions.extracted(document.plan, result, list(document.pages.values()))
            case Failed():
                is_last_attempt = self._failures[_task_key(result.task)] + 1 >= MAX_ATTEMPTS
                return transitions.failed(self._input_of(result.task), result.cause, is_last_attempt)

    def _follow(self, step: NextStep) -> None:
        """Take an input to its next state. `_task_ended` takes it from reading to extraction."""
        match step:
            case Admit():
                self._summary.admitted -= 1  # it is counted when it comes back
                self._admit(step)
            case Plan() if step.document.key in self._open:
                self._move(step.input, Event.WAIT)
                self._open[step.document.key].waiting.append(step.input)
            case Plan():
                self._move(step.input, Event.READ)
                self._start_reading(step)
            case Finished():
                self._move(step.input, Event.SET_ASIDE if step.is_set_aside else Event.FINISH)
                self._finish(step)

    def _move(self, job_input: Input, event: Event) -> None:
        state = next_state(self._states[job_input.id], event)
        self._states[job_input.id] = state
        log.debug("Job %d, input %d: %s", self._job_id, job_input.id, state)

    def _process(self, results: list[Result]) -> None:
        """The catalog first, in one transaction, and only then the driver's memory."""
        started = time.perf_counter()
        committed = self._with_retries(partial(self._commit, results))
        self._ready = []
        for first_step in committed.first_steps:
            self._follow(first_step)
        for result, step in zip(results, committed.next_steps, strict=True):
            self._apply(result, step)
        self._summary.statuses += committed.moved
        self._summary.stage_seconds.update({"driver": time.perf_counter() - started})

    def _commit(self, results: list[Result]) -> Committed:
        with self._storage.transaction() as tx:
            transitions = Transitions(tx, self._config, self._freshness, self._batch_at)
            first_steps = [transitions.start(job_input) for job_input in self._ready]
            next_steps = [self._write(transitions, result) for result in results]
            return Committed(first_steps, next_steps, transitions.recheck())

    def _apply(self, result: Result, step: NextStep | None) -> None:
        match result:
            case Failed() if step is None:
                self._retry(result.task)
            case Admitted() | Failed(task=Admit()):
                self._admitting -= 1
                self._summary.admitted += 1
            case PagesRead():
                self._add_pages(self._open[result.document.key], result)
            case Extracted():
                if isinstance(step, Admit | Plan):
                    self._move(step.input, Event.RESTART)
                self._close(self._open[result.document.key])
            case Failed(task=task):
                assert not isinstance(task, Admit)
                document = self._open[task.document.key]
                if document.is_closed:  # an earlier task has set it aside
                    step = None
                self._close(document)
        if step:
            self._follow(step)

    def _take_inputs(self) -> None:
        # Each file brings its pages with it, so intake runs only a little ahead of reading.
        ahead = min(max(MIN_ADMITTING, self._summary.admitted), MAX_ADMITTING) * self._pools.workers(Pool.CPU)
        room = min(
            ahead - self._admitting,
            MAX_OPEN_DOCUMENTS - len(self._open),
            self._backlogs[Pool.CPU].room(self._rates.intake),
        )
        if room <= 0:
            return
        for job_input in self._with_retries(partial(self._waiting, room)):
            self._last_input_id = job_input.id
            self._states[job_input.id] = State.QUEUED
            if job_input.is_admitted:
                self._ready.append(job_input)
                self._summary.admitted += 1
            else:
                self._admit(Admit(job_input))

    def _waiting(self, limit: int) -> list[Input]:
        with self._storage.reading() as tx:
            return tx.queue.waiting(self._job_id, self._last_input_id, limit)

    def _dispatch(self) -> None:
        for backlog in self._backlogs.values():
            backlog.dispatch()

    def _is_busy(self) -> bool:
        return bool(self._ready) or any(backlog.running for backlog in self._backlogs.values())

    def _collect(self) -> list[Result]:
        results = []
        for pool, batch in self._pools.take(0 if self._ready else PULSE_SECONDS):
            self._backlogs[pool].running -= 1
            self._summary.stage_seconds.update(batch.seconds)
            replay(batch.logs)
            results += batch.results
        return results

    def _admit(self, task: Admit) -> None:
        self._move(task.input, Event.ADMIT)
        self._admitting += 1
        self._backlogs[Pool.CPU].add(task, self._rates.intake)

    def _start_reading(self, plan: Plan) -> None:
        document = OpenDocument(plan, {entry.page: entry for entry in plan.stored.pages})
        self._open[plan.document.key] = document
        unread = [number for number in plan.document.page_numbers if number not in document.pages]
        self._summary.pages_expected += len(unread)
        if unread:
            self._read(Pool.CPU, document, unread)
        else:
            self._extract(document)

    def _read(self, pool: Pool, document: OpenDocument, numbers: list[int]) -> None:
        page_seconds = self._pools.scan_seconds(self._rates) if pool is Pool.OCR else self._rates.native
        for start in range(0, len(numbers), RANGE_PAGES[pool]):
            pages = tuple(numbers[start : start + RANGE_PAGES[pool]])
            task = Read(document.plan.document, pages, ocr=pool is Pool.OCR, tenant=document.plan.input.tenant)
            document.running_tasks += 1
            self._backlogs[pool].add(task, page_seconds * len(pages))

    def _add_pages(self, document: OpenDocument, result: PagesRead) -> None:
        self._summary.count_pages(result.pages)
        document.pages.update((entry.page, entry) for entry in result.pages)
        self._read(Pool.OCR, document, result.need_ocr)
        self._task_ended(document)

    def _extract(self, document: OpenDocument) -> None:
        plan = document.plan
        self._move(plan.input, Event.EXTRACT)
        pages = list(document.pages.values())
        has_fields = plan.schema.has_fields
        share = 1 if has_fields else WITHOUT_FIELDS
        seconds = self._rates.intake + self._rates.extraction * plan.document.page_count * share
        pool = Pool.CPU
        # Values read from a scan get a second reading, and the OCR pool has the models for that.
        if has_fields and any(page.route != "native" for page in pages):
            pool = Pool.OCR
            seconds += self._rates.ocr
        document.running_tasks += 1
        self._backlogs[pool].add(plan.extract_task(pages), seconds)

    def _retry(self, task: Task) -> None:
        self._failures[_task_key(task)] += 1
        self._summary.retries += 1
        log.info("Job %d: retrying %s", self._job_id, describe(task))
        pool = Pool.OCR if isinstance(task, Read) and task.ocr else Pool.CPU
        self._backlogs[pool].add_alone(task)

    def _close(self, document: OpenDocument) -> None:
        document.is_closed = True
        self._task_ended(document)

    def _task_ended(self, document: OpenDocument) -> None:
        """A document is extracted after its last page, and leaves memory after its last task."""
        document.running_tasks -= 1
        if document.running_tasks:
            return
        if document.is_closed:
            del self._open[document.plan.document.key]
            self._ready += document.waiting
        else:
            self._extract(document)

    def _finish(self, finished: Finished) -> None:
        state = self._states.pop(finished.input.id)
        document_id = finished.document.document_id
        log.info("Job %d: document %s is %s (%s)", self._job_id, document_id, state, ", ".join(finished.statuses))
        self._summary.count_records(finished)

    def _input_of(self, task: Task) -> Input:
        return task.input if isinstance(task, Admit) else self._open[task.document.key].plan.input

    def _with_retries(self, call: Callable[[], Answer]) -> Answer:
        return with_retries(call, self._config.settings.limits.outage_seconds)


def _task_key(task: Task) -> Hashable:
    """What a task's failures are counted by."""
    if isinstance(task, Admit):
        return task.input.id
    return task if isinstance(task, Read) else task.document
