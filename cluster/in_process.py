"""Workers in the driver's own process: for a small job, and for a larger one while Ray starts."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import Any

from pagemill.cluster.pools import BATCH_SECONDS, Pools, for_seconds
from pagemill.cluster.task_queue import ALL_LANES, Appetite, Queued
from pagemill.pipeline.jobs.tasks import Receipt
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.types.errors import PagemillError

CLOSING_SECONDS = 2


class InProcess(Pools):
    """Each worker has a thread, which mostly waits for its reader's process, so pages are read on several cores.

    Batches are delivered in the order in which they were taken: of two copies, the one named first is the first.
    """

    def __init__(self, *workers: Worker) -> None:
        super().__init__(len(workers))
        self._retired = threading.Event()
        self._closed = Future[None]()
        self._is_unattended = False  # a thread that is still in its task must clear up after itself
        self._taking = threading.Lock()
        self._delivering = threading.Lock()
        self._in_order = deque[tuple[list[Queued], Future[list[Receipt]]]]()
        self._threads = [self.start_thread(partial(self._work, worker)) for worker in workers]

    def retire(self) -> None:
        """Other workers have come, and take the tasks from here on."""
        self._retired.set()
        self.queue.wake()

    def close(self) -> None:
        self.retire()
        if not self._closed.done():
            self._closed.set_result(None)
        for thread in self._threads:
            thread.join(CLOSING_SECONDS)
        self._is_unattended = True

    def _work(self, worker: Worker) -> None:
        worker.run_extraction = self._in_drivers_thread
        try:
            while not self._retired.is_set():
                self._do_batch(worker)
        finally:
            if self._is_unattended or not self._closed.done():  # or else the worker's owner is about to
                worker.readers.close()

    def _do_batch(self, worker: Worker) -> None:
        done = Future[list[Receipt]]()
        with self._taking:
            batch = self.queue.take(Appetite(ALL_LANES, self.workers, self.batch_seconds), self._retired)
            self._in_order.append((batch, done))
        is_late = for_seconds(BATCH_SECONDS)
        done.set_result(worker.run(self.tasks_of(batch), lambda: self._retired.is_set() or is_late()))
        with self._delivering:
            while self._in_order and self._in_order[0][1].done():
                earliest, receipts = self._in_order.popleft()
                self.deliver(earliest, receipts.result())

    def _in_drivers_thread(self, extract: Callable[[], Any]) -> Any:
        """So they run one at a time, and in the only thread that a deadline or Ctrl-C can stop wherever it is."""
        extracted = Future[Any]()

        def call() -> None:
            try:
                extracted.set_result(extract())
            except Exception as error:  # noqa: BLE001 - raised again in the worker's thread
                extracted.set_exception(error)

        self._inbox.put(call)
        wait([extracted, self._closed], return_when=FIRST_COMPLETED)
        if not extracted.done():
            raise PagemillError("job_stopped", "The job has stopped.")
        return extracted.result()
