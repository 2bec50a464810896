"""Where a driver's tasks run."""

from collections import deque
from enum import Enum
from typing import Protocol

from pagemill.pipeline.tasks import Result, Task
from pagemill.pipeline.worker import Worker


class Pool(Enum):
    CPU = "cpu"
    OCR = "ocr"


class Pools(Protocol):
    def workers(self, pool: Pool) -> int:
        """How many batches the pool can work on at once."""

    def submit(self, pool: Pool, batch: list[Task]) -> None: ...

    def take(self) -> tuple[Pool, list[Result]]:
        """Wait for any batch to finish."""


class InProcess:
    """For a job that would be over before Ray had started."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._batches: deque[tuple[Pool, list[Task]]] = deque()

    def workers(self, pool: Pool) -> int:
        return 1

    def submit(self, pool: Pool, batch: list[Task]) -> None:
        self._batches.append((pool, batch))

    def take(self) -> tuple[Pool, list[Result]]:
        pool, batch = self._batches.popleft()
        return pool, [self._worker.run(task) for task in batch]
