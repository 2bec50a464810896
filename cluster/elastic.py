"""Pools that keep to the size of a cluster whose nodes come and go.

An actor that lost its node waits for room elsewhere, and holds on to its batches. If the other actors fill what is
left of the cluster, it waits for ever. So the graph is built anew for the cluster as it now is.
"""

import threading
import time
from collections.abc import Callable
from itertools import count

import ray

from pagemill.cluster.capacity import CPUS_AN_ACTOR, Machines, PoolSizes
from pagemill.cluster.graph import Graph, Outcome
from pagemill.cluster.pools import Pool, Pools
from pagemill.pipeline.jobs.tasks import Done, Site, Task
from pagemill.pipeline.types.settings import Rates

LOOKING_SECONDS = 2
GROWING_SECONDS = 30  # between two rebuilds while nodes arrive
WORTH_GROWING = 1.2


class RayPools(Pools):
    """`most` is what the job may use of the cluster. A cluster `is_shared` unless the job started it."""

    def __init__(self, site: Site, size: Callable[[Machines], PoolSizes], most: Machines, is_shared: bool) -> None:
        super().__init__()
        self._site, self._size, self._most, self._is_shared = site, size, most, is_shared
        self._ids, self._lock = count(), threading.Lock()
        self._out: dict[int, tuple[Pool, list[Task]]] = {}
        self._looked = time.monotonic()
        self._build(self._present())

    def workers(self, pool: Pool) -> int:
        return self._graph.sizes[pool].most

    def scan_seconds(self, rates: Rates) -> float:
        return rates.gpu_feeding if self._built_for.gpus else rates.ocr

    def submit(self, pool: Pool, batch: list[Task]) -> None:
        with self._lock:
            self._out[batch_id := next(self._ids)] = pool, batch
            self._graph.submit(pool, batch_id, batch)

    def take(self, seconds: float) -> list[tuple[Pool, Done]]:
        if self._is_shared and time.monotonic() - self._looked > LOOKING_SECONDS:
            self._looked = time.monotonic()
            if self._has_to_change(present := self._present()):
                with self._lock:
                    self._graph.close(gently=False)
                    self._build(present)
        return super().take(seconds)

    def close(self) -> None:
        self._graph.close(gently=not self._out)

    def _present(self) -> Machines:
        resources = ray.cluster_resources()
        return Machines(min(self._most.cores, resources.get("CPU", 0)), min(self._most.gpus, resources.get("GPU", 0)))

    def _has_to_change(self, present: Machines) -> bool:
        built = self._built_for
        if present.gpus < built.gpus or (
            present.cores < built.cores and ray.available_resources().get("CPU", 0) < CPUS_AN_ACTOR
        ):
            return True
        has_grown = present.cores > WORTH_GROWING * built.cores or present.gpus > WORTH_GROWING * built.gpus
        return has_grown and time.monotonic() - self._built > GROWING_SECONDS

    def _build(self, machines: Machines) -> None:
        self._graph = Graph(self._site, self._size(machines), self._is_shared, self._deliver)
        self._built_for, self._built = machines, time.monotonic()
        for batch_id, (pool, batch) in list(self._out.items()):
            self._graph.submit(pool, batch_id, batch)

    def _deliver(self, outcome: Outcome) -> None:
        if isinstance(outcome, Exception):
            self._finished.put(outcome)
        elif sent := self._out.pop(outcome[0], None):  # or else an earlier graph has finished it too
            self._finished.put((sent[0], outcome[1]))
