"""Where a driver's tasks run."""

import logging
import queue
from abc import ABC, abstractmethod
from collections import deque
from contextlib import suppress
from enum import Enum
from typing import NoReturn

from pagemill.pipeline.jobs.tasks import BatchResult, Task
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.types.errors import PagemillError
from pagemill.pipeline.types.logs import log_unexpected
from pagemill.pipeline.types.settings import Rates

log = logging.getLogger(__name__)
MAX_TAKEN = 32  # batches for one transaction


class Pool(Enum):
    CPU = "cpu"
    OCR = "ocr"


class Pools(ABC):
    def __init__(self) -> None:
        self._finished: queue.SimpleQueue[tuple[Pool, BatchResult] | BaseException | None] = queue.SimpleQueue()

    @abstractmethod
    def workers(self, pool: Pool) -> int:
        """How many batches the pool can work on at once."""

    @abstractmethod
    def submit(self, pool: Pool, batch: list[Task]) -> None: ...

    def scan_seconds(self, rates: Rates) -> float:
        """What one scanned page costs a worker."""
        return rates.ocr

    def take(self, seconds: float) -> list[tuple[Pool, BatchResult]]:
        """The batches that have finished. It waits for one, but no longer than `seconds` or a call to `wake`."""
        taken = []
        with suppress(queue.Empty):
            taken.append(self._finished.get(timeout=seconds))
            while len(taken) < MAX_TAKEN:
                taken.append(self._finished.get_nowait())
        for outcome in taken:
            if isinstance(outcome, BaseException):
                _stop_job(outcome)
        return [outcome for outcome in taken if isinstance(outcome, tuple)]

    def wake(self) -> None:
        self._finished.put(None)


def _stop_job(error: BaseException) -> NoReturn:
    if not isinstance(error, PagemillError):
        log_unexpected(log, error, "A pool of workers failed")
    cause = (str(error).strip() or type(error).__name__).splitlines()[-1]
    raise PagemillError("job_failed", f"The job stopped: {cause}\nRun it again to go on from here.") from error


class InProcess(Pools):
    """For a job that would be over before Ray had started."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self._batches: deque[tuple[Pool, list[Task]]] = deque()

    def workers(self, pool: Pool) -> int:
        return 1

    def submit(self, pool: Pool, batch: list[Task]) -> None:
        self._batches.append((pool, batch))

    def take(self, seconds: float) -> list[tuple[Pool, BatchResult]]:
        if not self._batches:
            return super().take(seconds)
        pool, batch = self._batches.popleft()
        return [(pool, self._worker.run(batch))]
