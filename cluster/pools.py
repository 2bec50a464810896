"""Where a driver leaves its tasks and finds their receipts. Any kind of worker may take them from there."""

import logging
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from pagemill.cluster.task_queue import ALL_LANES, SHORTEST_BATCH, Appetite, Lane, Queued, TaskQueue
from pagemill.pipeline.jobs.tasks import Receipt, Task
from pagemill.pipeline.types.errors import OutageError, PagemillError
from pagemill.pipeline.types.logs import log_unexpected

log = logging.getLogger(__name__)
BATCH_SECONDS = 5.0  # long, since a batch's pages make one file
BATCHES_AHEAD = 3  # for each worker, so that none waits for the driver
SCANS_AHEAD = 20  # times as far, so that native files can go on past waiting scans


class Answer(NamedTuple):
    task: Task
    receipt: Receipt


class Pools:
    """`prepare` is given each batch on its way to a worker."""

    def __init__(self, workers: int, longest_batch: float = BATCH_SECONDS) -> None:
        self.workers = workers
        self.queue = TaskQueue()
        self.prepare: Callable[[list[Task]], list[Task]] = list
        self._longest_batch = longest_batch
        self._started = time.monotonic()
        # The driver's thread calls each of these, which may add to the answers or raise an error.
        self._inbox = queue.SimpleQueue[Callable[[], object]]()
        self._answers: list[Answer] = []

    @property
    def batch_seconds(self) -> float:
        """Short at first, while the workers' pace is a guess and the user waits for a sign of life."""
        return min(self._longest_batch, SHORTEST_BATCH + (time.monotonic() - self._started) / 2)

    def room(self, tenant: str) -> float:
        """How many more seconds of the tenant's work it takes to keep the workers from running dry."""
        waiting = self.queue.seconds(tenant)
        waiting[Lane.SCAN] /= SCANS_AHEAD
        return BATCHES_AHEAD * self.workers * self.batch_seconds - sum(waiting.values())

    def take(self, seconds: float) -> list[Answer]:
        """Waits for some, but no longer than `seconds` or a call to `wake`."""
        with suppress(queue.Empty):
            first = self._inbox.get(timeout=seconds)
            for call in [first, *(self._inbox.get() for _ in range(self._inbox.qsize()))]:
                call()
        answers, self._answers = self._answers, []
        return answers

    def wake(self) -> None:
        self._inbox.put(lambda: None)

    def close(self) -> None:
        """For pools that have workers of their own."""

    def tasks_of(self, batch: Sequence[Queued]) -> list[Task]:
        return self.prepare([queued.task for queued in batch])

    def deliver(self, batch: Sequence[Queued], receipts: Sequence[Receipt]) -> None:
        """The tasks that a worker did not get to are the next to be taken."""
        self.queue.put(batch[len(receipts) :], at_front=True)
        answers = [Answer(queued.task, receipt) for queued, receipt in zip(batch, receipts, strict=False)]
        self._inbox.put(lambda: self._answers.extend(answers))

    def start_thread(self, work: Callable[[], None]) -> threading.Thread:
        """An error in it stops the job."""

        def guarded() -> None:
            try:
                work()
            except Exception as error:  # noqa: BLE001 - raised again in the driver's thread
                self._inbox.put(partial(_stop_job, error))

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread


class OrderedPools(Pools):
    """Batches are delivered in the order in which they were taken: of two copies, the one named first is the first."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self.retired = threading.Event()
        self._taking = threading.Lock()
        self._delivering = threading.Lock()
        self._in_order = deque[tuple[list[Queued], Future[list[Receipt]]]]()

    def retire(self) -> None:
        """Its workers take no further batch."""
        self.retired.set()
        self.queue.wake()

    def feed(self, run: Callable[[list[Task]], list[Receipt]]) -> None:
        """Give one worker batch after batch. Each worker needs a thread that does so."""
        while True:
            done = Future[list[Receipt]]()
            with self._taking:
                batch = self.queue.take(Appetite(ALL_LANES, self.workers, self.batch_seconds), self.retired)
                if not batch:
                    return
                self._in_order.append((batch, done))
            done.set_result(run(self.tasks_of(batch)))
            with self._delivering:
                while self._in_order and self._in_order[0][1].done():
                    earliest, receipts = self._in_order.popleft()
                    self.deliver(earliest, receipts.result())


def for_seconds(seconds: float) -> Callable[[], bool]:
    """Tells a worker to stop a batch that is far longer than it was meant to be, so that others can share the rest."""
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() > deadline


def _stop_job(error: Exception) -> None:
    error = getattr(error, "cause", error)  # Ray wraps a worker's error
    if not isinstance(error, PagemillError):
        log_unexpected(log, error, "A pool of workers failed")
    cause = (str(error).strip() or type(error).__name__).splitlines()[-1]
    message = f"The job stopped: {cause}\nRun it again to go on from here."
    if isinstance(error, OutageError):
        raise OutageError(error.code, message) from error
    raise PagemillError("job_failed", message) from error
