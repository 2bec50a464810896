"""The service's standing job: the same driver as a bulk job's, fed by uploads."""

import logging
import threading
import time
from collections.abc import Callable

from pagemill.cluster.driver import Driver
from pagemill.cluster.pools import Pools
from pagemill.cluster.progress import Summary
from pagemill.pipeline.jobs.tasks import Site
from pagemill.pipeline.store.database import Storage, writing
from pagemill.pipeline.store.queue import SERVICE, Queue
from pagemill.pipeline.store.removal import expire
from pagemill.pipeline.types.errors import PagemillError

PAUSE_SECONDS = 5
RETENTION_SECONDS = 3600
_log = logging.getLogger("pagemill")


class Dispatcher:
    """What was accepted is in the catalog, so a restart, of this thread or of the service, finishes it."""

    def __init__(self, site: Site, storage: Storage, new_pools: Callable[[], Pools]) -> None:
        self._site, self._storage, self._new_pools = site, storage, new_pools
        with writing(storage.engine) as connection:
            self.job_id = Queue(connection).job("", SERVICE)
        self.summary, self._pools, self._stopping = Summary(self.job_id), new_pools(), threading.Event()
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
        def pulse(summary: Summary) -> None:
            self.is_working = True
            if self._stopping.is_set():
                raise InterruptedError

        while not self._stopping.is_set():
            try:
                Driver(self._site, self._storage, self.job_id, self._pools, self.summary).run(pulse, lambda: True)
            except Exception as error:  # noqa: BLE001 - the service goes on
                if not self._stopping.is_set():
                    _complain("Processing stopped, and will start again", error)
                    self.is_working, self._pools = False, self._new_pools()
                    time.sleep(PAUSE_SECONDS)

    def _expire(self) -> None:
        while (days := self._site.settings.service.retention_days) and not self._stopping.is_set():
            try:
                expire(self._storage, days)
            except Exception as error:  # noqa: BLE001 - it is tried again in an hour
                _complain("The retention job failed", error)
            self._stopping.wait(RETENTION_SECONDS)


def _complain(what: str, error: Exception) -> None:
    """Other libraries' messages may quote a document."""
    _log.error("%s: %s", what, error if isinstance(error, PagemillError) else type(error).__name__)
