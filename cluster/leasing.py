"""A driver's hold on its share of a job's inputs."""

import math
import time
import uuid
from collections.abc import Callable
from contextlib import suppress

from pagemill.pipeline.intake.retry import with_retries
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.entries import Input
from pagemill.pipeline.store.leases import LEASE
from pagemill.pipeline.types.errors import OutageError

MAX_TAKEN = 1000  # of one tenant's inputs at once
RENEWING_SECONDS = LEASE.total_seconds() / 4


class Lease:
    def __init__(self, storage: Storage, job_id: int) -> None:
        self._storage = storage
        self._job_id = job_id
        self._driver_id = uuid.uuid4().hex
        self._renewed_at = -math.inf
        self.has_waiting_inputs = True  # whoever holds them, as last seen

    def take(self, room: Callable[[str], int], is_idle: bool) -> list[Input]:
        """As many of each tenant's inputs as there is `room` for."""
        with self._storage.reading() as tx:
            tenants = tx.queue.waiting_tenants(self._job_id)
        self.has_waiting_inputs = bool(tenants)
        if tenants:
            self.renew()
        taken = []
        if wanted := {tenant: count for tenant in tenants if (count := room(tenant)) > 0}:
            with self._storage.queueing() as tx:
                for tenant, count in wanted.items():
                    taken += tx.leases.take(self._driver_id, self._job_id, tenant, min(count, MAX_TAKEN), is_idle)
        return taken

    def renew(self) -> None:
        """Called often enough, it keeps all that are held."""
        if time.monotonic() - self._renewed_at > RENEWING_SECONDS:
            with self._storage.queueing() as tx:
                tx.leases.renew(self._driver_id)
            self._renewed_at = time.monotonic()

    def close(self) -> None:
        with suppress(OutageError):  # it then runs out by itself
            with_retries(self._release, seconds=0)

    def _release(self) -> None:
        with self._storage.queueing() as tx:
            tx.leases.release(self._driver_id)
