"""Pools that keep to the size of a cluster whose nodes come and go.

An actor that lost its node waits for room elsewhere, and holds on to its batches. If the other actors fill what is
left of the cluster, it waits for ever. So the graph is built anew for the cluster as it now is.
"""

import logging
import threading
import time
from collections.abc import Callable
from itertools import count

import ray

from pagemill.cluster.capacity import CPUS_PER_ACTOR, Machines, PoolSizes
from pagemill.cluster.graph import Graph, Outcome
from pagemill.cluster.pools import Pool, Pools
from pagemill.pipeline.jobs.tasks import BatchResult, Task, WorkerConfig
from pagemill.pipeline.types.settings import Rates

log = logging.getLogger(__name__)
POLL_SECONDS = 2
GROWING_SECONDS = 30  # between two rebuilds while nodes arrive
WORTH_GROWING = 1.2


class RayPools(Pools):
    """`limit` is what the job may use of the cluster. A cluster `is_shared` unless the job started it."""

    def __init__(
        self, config: WorkerConfig, size: Callable[[Machines], PoolSizes], limit: Machines, is_shared: bool
    ) -> None:
        super().__init__()
        self._config = config
        self._size = size
        self._limit = limit
        self._is_shared = is_shared
        self._ids = count()
        self._lock = threading.Lock()
        self._in_flight: dict[int, tuple[Pool, list[Task]]] = {}
        self._polled_at = time.monotonic()
        self._build(self._present())

    def workers(self, pool: Pool) -> int:
        return self._graph.sizes[pool].maximum

    def scan_seconds(self, rates: Rates) -> float:
        return rates.gpu_feeding if self._built_for.gpus else rates.ocr

    def submit(self, pool: Pool, batch: list[Task]) -> None:
        with self._lock:
            batch_id = next(self._ids)
            self._in_flight[batch_id] = pool, batch
            self._graph.submit(pool, batch_id, batch)

    def take(self, seconds: float) -> list[tuple[Pool, BatchResult]]:
        if self._is_shared and time.monotonic() - self._polled_at > POLL_SECONDS:
            self._polled_at = time.monotonic()
            present = self._present()
            if self._needs_rebuild(present):
                log.info("The cluster now has %g cores and %g GPUs: rebuilding the pools", present.cores, present.gpus)
                with self._lock:
                    self._graph.close(gracefully=False)
                    self._build(present)
        return super().take(seconds)

    def close(self) -> None:
        self._graph.close(gracefully=not self._in_flight)

    def _present(self) -> Machines:
        resources = ray.cluster_resources()
        return Machines(min(self._limit.cores, resources.get("CPU", 0)), min(self._limit.gpus, resources.get("GPU", 0)))

    def _needs_rebuild(self, present: Machines) -> bool:
        built = self._built_for
        if present.gpus < built.gpus:
            return True
        if present.cores < built.cores and ray.available_resources().get("CPU", 0) < CPUS_PER_ACTOR:
            return True
        has_grown = present.cores > WORTH_GROWING * built.cores or present.gpus > WORTH_GROWING * built.gpus
        return has_grown and time.monotonic() - self._built_at > GROWING_SECONDS

    def _build(self, machines: Machines) -> None:
        self._graph = Graph(self._config, self._size(machines), self._is_shared, self._deliver)
        self._built_for = machines
        self._built_at = time.monotonic()
        for batch_id, (pool, batch) in list(self._in_flight.items()):
            self._graph.submit(pool, batch_id, batch)

    def _deliver(self, outcome: Outcome) -> None:
        if isinstance(outcome, Exception):
            self._finished.put(outcome)
            return
        batch_id, result = outcome
        submitted = self._in_flight.pop(batch_id, None)
        if submitted:  # or else an earlier graph has finished it too
            pool, _ = submitted
            self._finished.put((pool, result))
