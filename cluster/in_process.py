"""Workers in the driver's own process: for a small job, and for a large one while Ray starts."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import Any

from pagemill.cluster.pools import BATCH_SECONDS, OrderedPools, for_seconds
from pagemill.pipeline.jobs.tasks import Receipt, Task
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.types.errors import PagemillError

CLOSING_SECONDS = 2


class InProcess(OrderedPools):
    """Each worker has a thread, which mostly waits for its reader's process, so pages are read on several cores."""

    def __init__(self, *workers: Worker) -> None:
        super().__init__(len(workers))
        self._closed = Future[None]()
        self._is_unattended = False  # a thread that is still in its task must clear up after itself
        self._threads = [self.start_thread(partial(self._work, worker)) for worker in workers]

    def close(self) -> None:
        self.retire()
        if not self._closed.done():
            self._closed.set_result(None)
        for thread in self._threads:
            thread.join(CLOSING_SECONDS)
        self._is_unattended = True

    def _work(self, worker: Worker) -> None:
        def run(batch: list[Task]) -> list[Receipt]:
            is_late = for_seconds(BATCH_SECONDS)
            return worker.run(batch, lambda: self.retired.is_set() or is_late())

        worker.run_extraction = self._in_drivers_thread
        try:
            self.feed(run)
        finally:
            if self._is_unattended or not self._closed.done():  # or else the worker's owner is about to
                worker.readers.close()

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
