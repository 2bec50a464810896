"""Workers on other machines cannot open the driver's files, so the driver puts those in the store for them."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from pagemill.cluster.pools import Pool, Pools
from pagemill.pipeline.intake.inputs import local_path
from pagemill.pipeline.jobs.admission import keep_original
from pagemill.pipeline.jobs.tasks import Admit, BatchResult, Task, WorkerConfig
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.settings import Rates

THREADS = 8


class UploadingPools(Pools):
    def __init__(self, pools: Pools, config: WorkerConfig) -> None:
        self._pools = pools
        self._config = config
        self._finished = pools._finished
        self._threads = ThreadPoolExecutor(THREADS)

    def workers(self, pool: Pool) -> int:
        return self._pools.workers(pool)

    def scan_seconds(self, rates: Rates) -> float:
        return self._pools.scan_seconds(rates)

    def submit(self, pool: Pool, batch: list[Task]) -> None:
        if any(map(_needs_upload, batch)):
            self._threads.submit(self._upload, pool, batch)
        else:
            self._pools.submit(pool, batch)

    def take(self, seconds: float) -> list[tuple[Pool, BatchResult]]:
        return self._pools.take(seconds)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _upload(self, pool: Pool, batch: list[Task]) -> None:
        limits = self._config.settings.limits
        files = Files(self._config.store, limits.outage_seconds)
        try:
            for index, task in enumerate(batch):
                if isinstance(task, Admit) and _needs_upload(task):
                    with suppress(UnreadableError):  # the worker cannot read it either, and rejects it
                        kept = keep_original(task.input.uri, task.input.tenant, limits, files)
                        batch[index] = task._replace(kept=kept)
            self._pools.submit(pool, batch)
        except Exception as error:  # noqa: BLE001 - raised again in the driver's thread
            self._finished.put(error)


def _needs_upload(task: Task) -> bool:
    return isinstance(task, Admit) and not (task.kept or task.input.document) and local_path(task.input.uri) is not None
