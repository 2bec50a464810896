"""A worker that has a process to itself, which is replaced if it dies: a Ray actor, or a child of the driver."""

from collections.abc import Sequence

from pagemill.cluster.pools import BATCH_SECONDS, for_seconds
from pagemill.pipeline.extraction.deadline import end_process_when_stuck
from pagemill.pipeline.jobs.tasks import Failed, Receipt, Task, WorkerConfig
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.reading.isolation import collect_seldom
from pagemill.pipeline.types.logs import LogBuffer

MAX_DEATHS = 2  # of the workers that begin one batch


class DedicatedWorker:
    def __init__(self, config: WorkerConfig, shares_scans: bool = False) -> None:
        self._logs = LogBuffer(config.log_level)
        self._worker = Worker(config, shares_scans=shares_scans)
        collect_seldom()
        end_process_when_stuck()

    def run(self, batch: Sequence[Task]) -> list[Receipt]:
        """The first receipt carries the process's log."""
        receipts = self._worker.run(batch, for_seconds(2 * BATCH_SECONDS))
        if receipts:
            receipts[0] = receipts[0]._replace(logs=self._logs.drain())
        return receipts

    def close(self) -> None:
        self._worker.readers.close()


def given_up(batch: Sequence[Task]) -> list[Receipt]:
    """For a batch that has seen `MAX_DEATHS`. The driver tries each task alone, which shows whose fault it is."""
    return [Receipt(Failed("Its worker keeps dying."))] * len(batch)
