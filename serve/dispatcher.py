"""The service's permanent job: the same driver as a bulk job's, fed by uploads."""

import logging
import threading
from collections.abc import Callable
from contextlib import closing, suppress

from tenacity import RetryCallState, RetryError, Retrying, stop_when_event_set, wait_fixed

from pagemill.cluster.capacity import Mix, Pace
from pagemill.cluster.driver import Driver
from pagemill.cluster.pools import Pools
from pagemill.cluster.progress import Summary
from pagemill.pipeline.jobs.deleting import expire
from pagemill.pipeline.jobs.order_lists import keep_order_lists
from pagemill.pipeline.jobs.tasks import WorkerConfig
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.queue import SERVICE
from pagemill.pipeline.types.errors import PagemillError
from pagemill.pipeline.types.logs import log_unexpected

PAUSE_SECONDS = 5
RETENTION_SECONDS = 3600
FIRST_UPLOADS = Mix(documents=1, pages=10, scan_share=0)  # a guess, until a tenant's own have been timed
log = logging.getLogger(__name__)


class Dispatcher:
    """What was accepted is in the catalog, so a restart, of this thread or of the service, finishes it."""

    def __init__(self, config: WorkerConfig, storage: Storage, new_pools: Callable[[], Pools]) -> None:
        self._config = config
        self._storage = storage
        self._new_pools = new_pools
        keep_order_lists(storage, config)
        with storage.transaction() as tx:
            self.job_id = tx.queue.start_job("", SERVICE)
        self.summary = Summary(self.job_id)
        self._pools = new_pools()
        self._stopping = threading.Event()
        self.is_working = True

    def start(self) -> None:
        for work in (self._drive, self._expire):
            threading.Thread(target=work, daemon=True).start()

    def wake(self) -> None:
        self._pools.wake()

    def stop(self) -> None:
        self._stopping.set()
        self.wake()

    def _drive(self) -> None:
        restarting = Retrying(
            stop=stop_when_event_set(self._stopping),
            wait=wait_fixed(PAUSE_SECONDS),
            before_sleep=self._prepare_restart,
        )
        with suppress(RetryError):  # the service is stopping
            restarting(self._run_driver)

    def _run_driver(self) -> None:
        pace = Pace(self._config.settings.rates, FIRST_UPLOADS)
        with closing(self._pools):
            driver = Driver(self._config, self._storage, self.job_id, self._pools, self.summary, pace)
            driver.run(self._on_progress, expects_more=lambda: True)

    def _on_progress(self, summary: Summary) -> None:
        self.is_working = True
        if self._stopping.is_set():
            raise InterruptedError

    def _prepare_restart(self, attempt: RetryCallState) -> None:
        assert attempt.outcome
        _log_failure("Processing stopped, and will start again", attempt.outcome.exception())
        self.is_working = False
        self._pools = self._new_pools()

    def _expire(self) -> None:
        days = self._config.settings.service.retention_days
        while days and not self._stopping.is_set():
            try:
                expire(self._storage, days)
            except Exception as error:  # noqa: BLE001 - it is tried again in an hour
                _log_failure("The retention job failed", error)
            self._stopping.wait(RETENTION_SECONDS)


def _log_failure(what: str, error: BaseException | None) -> None:
    if isinstance(error, PagemillError):
        log.error("%s: %s", what, error)
    elif error:
        log_unexpected(log, error, what)
