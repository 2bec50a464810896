"""Tasks that wait for a pool, handed over in batches of about equal work."""

import math
from collections import deque

from pagemill.cluster.pools import Pool, Pools
from pagemill.pipeline.jobs.tasks import Admit, Extract, Read, Task

LONGEST_BATCH = 1.0  # seconds; Ray's cost for each batch is then about 1%
SHORTEST_BATCH = 0.08
BATCHES_PER_WORKER = 3  # one running, and enough behind it that no worker waits for the driver


class Backlog:
    def __init__(self, pool: Pool, pools: Pools) -> None:
        self._pool = pool
        self._pools = pools
        # Finishing a document goes before starting one, which keeps few of them open.
        self._queues: dict[type, deque[tuple[Task, float]]] = {Extract: deque(), Read: deque(), Admit: deque()}
        self.waiting_seconds = 0.0
        self.running = 0

    def room(self, seconds: float) -> int:
        """How many more tasks of this length it takes to keep the pool from running dry."""
        wanted_seconds = LONGEST_BATCH * self._pools.workers(self._pool)
        return math.ceil((wanted_seconds - self.waiting_seconds) / max(seconds, 1e-3))

    def add_alone(self, task: Task) -> None:
        """One that failed gets a batch to itself, so that it takes no other down with it."""
        self._pools.submit(self._pool, [task])
        self.running += 1

    def add(self, task: Task, seconds: float) -> None:
        self._queues[type(task)].append((task, seconds))
        self.waiting_seconds += seconds

    def dispatch(self) -> None:
        slots = BATCHES_PER_WORKER * self._pools.workers(self._pool)
        while self.running < slots and any(self._queues.values()):
            # Batches shrink as the work runs out, so that the workers finish together.
            even_share = self.waiting_seconds / (slots - self.running)
            batch = self._take(min(LONGEST_BATCH, max(SHORTEST_BATCH, even_share)))
            self._pools.submit(self._pool, batch)
            self.running += 1

    def _take(self, batch_seconds: float) -> list[Task]:
        batch = []
        for queue in self._queues.values():
            while queue and batch_seconds > 0:
                task, seconds = queue.popleft()
                batch.append(task)
                batch_seconds -= seconds
                self.waiting_seconds -= seconds
        return batch
