"""The driver: it takes each of a job's inputs through the states in `pipeline/jobs/states.py`.

    QUEUED -> ADMITTING -> DONE                            a new document that fits one task
    QUEUED -> ADMITTING -> READING -> EXTRACTING -> DONE   any other, or SET_ASIDE once a task has failed three times

`run`, `_process` and `_follow` are the whole flow. The rest ticks off the pages of open documents.
"""

import logging
import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar

from pagemill.cluster.capacity import Pace
from pagemill.cluster.leasing import Lease
from pagemill.cluster.pools import Answer, Pools
from pagemill.cluster.progress import Summary
from pagemill.cluster.task_queue import Queued
from pagemill.pipeline.intake.retry import with_retries
from pagemill.pipeline.jobs.planning import Plan
from pagemill.pipeline.jobs.recording import Recorder
from pagemill.pipeline.jobs.states import Event, State, next_state
from pagemill.pipeline.jobs.steps import Admission, Finished, NextStep, Step
from pagemill.pipeline.jobs.tasks import (
    NATIVE_PAGES,
    SCANNED_PAGES,
    Admit,
    Brief,
    Extracted,
    Failed,
    PagesRead,
    Read,
    Task,
    WorkerConfig,
    describe,
)
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.entries import Input, PageEntry
from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.logs import replay

log = logging.getLogger(__name__)
MAX_ATTEMPTS = 3
PULSE_SECONDS = 1

Value = TypeVar("Value")


@dataclass
class OpenDocument:
    """A document that is being read or extracted. `waiting` are other inputs with the same bytes."""

    plan: Plan
    pages: dict[int, PageEntry]
    running_tasks: int = 0
    is_closed: bool = False  # published or set aside, though other tasks of it may still be out
    waiting: list[Input] = field(default_factory=list)


class Driver:
    def __init__(
        self, config: WorkerConfig, storage: Storage, job_id: int, pools: Pools, summary: Summary, pace: Pace
    ) -> None:
        self._config = config
        self._storage = storage
        self._job_id = job_id
        self._pools = pools
        self._summary = summary
        self._pace = pace
        self._lease = Lease(storage, job_id)
        self._recorder = Recorder(config, storage, batch_at=datetime.now(UTC))
        self._inputs: dict[int, Input] = {}  # those in progress, by id
        self._states: dict[int, State] = {}
        self._open: dict[DocumentKey, OpenDocument] = {}
        self._ready: list[Input] = []  # already in the store, so they need no worker to start
        self._new_tasks: list[Queued] = []
        self._failures = Counter[Hashable]()

    def run(self, report: Callable[[Summary], None], expects_more: Callable[[], bool] = lambda: False) -> None:
        """Until the job's inputs are done, by any of its drivers, and `expects_more`, which may add some, says no."""
        with closing(self._lease):
            while True:
                started = time.thread_time()
                stays_open = expects_more()
                if stays_open:
                    self._recorder.batch_at = None
                has_taken = self._take_inputs()
                if not (stays_open or self._inputs or self._open or self._lease.has_waiting_inputs):
                    return
                self._submit(started)
                answers = self._pools.take(0 if has_taken or self._ready else PULSE_SECONDS)
                started = time.thread_time()
                self._process(answers)
                self._submit(started)
                report(self._summary)

    def _process(self, answers: Sequence[Answer]) -> None:
        """The catalog first, in batches, and only then the driver's memory."""
        ready, self._ready = self._ready, []
        for tenant, inputs in _by_tenant(ready).items():
            for first_step in self._recorder.start(tenant, inputs):
                self._follow(first_step)
        for task, receipt in answers:
            self._summary.stage_seconds.update(receipt.seconds)
            self._pace.learn(task, receipt)
            replay(receipt.logs)
        steps = [self._step_of(answer) for answer in answers]
        for tenant, own_steps in _by_tenant(steps).items():
            for recorded in self._recorder.record(tenant, own_steps):
                for step, next_step in recorded.done:
                    self._apply(step, next_step)
                self._summary.statuses += recorded.moved
                self._with_retries(self._lease.renew)

    def _apply(self, step: Step, next_step: NextStep | None) -> None:
        """What a result means for its document's other tasks."""
        if isinstance(step.result, Failed) and next_step is None:
            self._retry(step.task)
        elif isinstance(step.task, Admit):
            assert next_step
            self._summary.admitted += 1
            self._summary.pages_expected += len(step.pages)
            self._summary.count_pages(step.pages)
            self._follow(next_step)
        elif (document := self._open[step.task.document.key]).is_closed:  # an earlier task has ended it
            self._task_ended(document)
        elif next_step:
            if not isinstance(next_step, Finished):
                self._move(step.input, Event.RESTART)
            document.is_closed = True
            self._task_ended(document)
            self._follow(next_step)
        else:
            assert isinstance(step.result, PagesRead)
            self._add_pages(document, step.result)
            self._task_ended(document)

    def _follow(self, step: NextStep) -> None:
        """Take an input to its next state. `_task_ended` takes it from reading to extraction."""
        match step:
            case Admission():
                self._summary.admitted -= 1  # it is counted when it comes back
                self._admit(step.input)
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

    def _take_inputs(self) -> bool:
        def room(tenant: str) -> int:
            return math.ceil(self._pools.room(tenant) / self._pace.input_seconds(tenant))

        leased = self._with_retries(partial(self._lease.take, room, is_idle=not self._inputs))
        new = [job_input for job_input in leased if job_input.id not in self._inputs]
        briefs = self._with_retries(partial(self._recorder.briefs_for, new))
        for job_input in new:
            self._inputs[job_input.id] = job_input
            self._states[job_input.id] = State.QUEUED
            if job_input.is_admitted:
                self._ready.append(job_input)
                self._summary.admitted += 1
            else:
                self._admit(job_input, briefs[job_input.tenant, job_input.schema_key])
        return bool(new)

    def _add_task(self, task: Task, is_alone: bool = False) -> None:
        self._new_tasks.append(Queued(task, self._pace.seconds(task), is_alone))

    def _submit(self, started: float) -> None:
        """All at once, or the first worker to wake would get a batch of one."""
        self._pools.queue.put(self._new_tasks)
        self._new_tasks = []
        self._summary.stage_seconds.update({"driver": time.thread_time() - started})

    def _step_of(self, answer: Answer) -> Step:
        task, result = answer.task, answer.receipt.result
        is_last_attempt = isinstance(result, Failed) and self._failures[_task_key(task)] + 1 >= MAX_ATTEMPTS
        if isinstance(task, Admit):
            return Step(self._inputs[task.input_id], task, result, is_last_attempt)
        document = self._open[task.document.key]
        pages = list(document.pages.values()) if isinstance(result, Extracted) else ()
        return Step(document.plan.input, task, result, is_last_attempt, document.plan, pages)

    def _admit(self, job_input: Input, brief: Brief | None = None) -> None:
        self._move(job_input, Event.ADMIT)
        self._add_task(Admit(job_input.id, job_input.uri, job_input.tenant, job_input.document, brief))

    def _start_reading(self, plan: Plan) -> None:
        document = OpenDocument(plan, {entry.page: entry for entry in plan.stored.pages})
        self._open[plan.document.key] = document
        unread = [number for number in plan.document.page_numbers if number not in document.pages]
        self._summary.pages_expected += len(unread)
        if plan.read:
            self._add_pages(document, plan.read)
        else:
            self._read(document, unread, ocr=False)
        if not document.running_tasks:
            self._extract(document)

    def _read(self, document: OpenDocument, numbers: Sequence[int], ocr: bool) -> None:
        size = SCANNED_PAGES if ocr else NATIVE_PAGES
        for start in range(0, len(numbers), size):
            document.running_tasks += 1
            pages = tuple(numbers[start : start + size])
            self._add_task(Read(document.plan.document, pages, ocr, document.plan.input.tenant))

    def _add_pages(self, document: OpenDocument, read: PagesRead) -> None:
        self._summary.count_pages(read.pages)
        document.pages.update((entry.page, entry) for entry in read.pages)
        self._read(document, read.need_ocr, ocr=True)

    def _extract(self, document: OpenDocument) -> None:
        self._move(document.plan.input, Event.EXTRACT)
        document.running_tasks += 1
        self._add_task(document.plan.extract_task(list(document.pages.values())))

    def _retry(self, task: Task) -> None:
        self._failures[_task_key(task)] += 1
        self._summary.retries += 1
        log.info("Job %d: retrying %s", self._job_id, describe(task))
        self._add_task(task, is_alone=True)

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
        del self._inputs[finished.input.id]
        state = self._states.pop(finished.input.id)
        document_id = finished.document.document_id
        log.info("Job %d: document %s is %s (%s)", self._job_id, document_id, state, ", ".join(finished.statuses))
        self._summary.count_records(finished)

    def _with_retries(self, call: Callable[[], Value]) -> Value:
        return with_retries(call, self._config.settings.limits.outage_seconds)


OfTenant = TypeVar("OfTenant", Input, Step)


def _by_tenant(items: Sequence[OfTenant]) -> dict[str, list[OfTenant]]:
    grouped = defaultdict(list)
    for item in items:
        grouped[item.tenant].append(item)
    return grouped


def _task_key(task: Task) -> Hashable:
    """What a task's failures are counted by."""
    if isinstance(task, Admit):
        return task.input_id
    return task if isinstance(task, Read) else task.document
