"""The Ray Data graph: each pool is a streaming dataset of tasks, mapped by actors to receipts.

    driver -> CPU pool (admission, native pages, scans, extraction) -> driver
           -> GPU pool (scans, many pages at once)                  -> driver

Both take scans from the same queue, each as fast as it can. Ray hands batches to actors, begins them again when an
actor or a node dies, and grows and shrinks the pools and the cluster. Workers read and write the store themselves.
"""

import logging
import threading
import uuid
from collections.abc import Callable
from itertools import count

import pyarrow as pa
import ray
import ray.data

from pagemill.cluster.actors import PoolActor
from pagemill.cluster.capacity import Machines, PoolSize, PoolSizes
from pagemill.cluster.pools import BATCHES_AHEAD, Pools
from pagemill.cluster.rows import receipts_in, task_rows
from pagemill.cluster.source import OpenSource
from pagemill.cluster.task_queue import ALL_LANES, Appetite, Lane, Queued
from pagemill.pipeline.jobs.tasks import WorkerConfig

log = logging.getLogger(__name__)
POLL_SECONDS = 1
PATIENT_POLLS = 60
CLOSING_SECONDS = 10


class Graph:
    """`size` gives the pools for what a cluster has. `on_ready` is called once the CPU pool can take work."""

    def __init__(
        self, pools: Pools, config: WorkerConfig, size: Callable[[Machines], PoolSizes], on_ready: Callable[[], None]
    ) -> None:
        self._pools = pools
        self._config = config
        self._size = size
        self._on_ready = on_ready

    def run(self, stop: threading.Event) -> None:
        """Until `stop` is set. Meanwhile nodes may come and go."""
        sizes = self._size(machines_present())
        cpu = ActorPool(self._pools, self._config, sizes.cpu, bool(sizes.gpu.workers), self._on_ready)
        gpu = None
        try:
            for polls in count():
                cpu.workers = sizes.cpu.workers
                self._pools.workers = sizes.cpu.workers + sizes.gpu.workers
                if gpu and not sizes.gpu.workers:
                    gpu.close()
                    gpu = None
                elif gpu:
                    gpu.workers = sizes.gpu.workers
                elif sizes.gpu.workers and (sizes.gpu.initial or self._has_scans()):
                    gpu = ActorPool(self._pools, self._config, sizes.gpu)
                if polls == PATIENT_POLLS and not cpu.is_ready:
                    log.warning("No core of the cluster is free. The job waits for one.")
                if stop.wait(POLL_SECONDS):
                    return
                sizes = self._size(machines_present())
        finally:
            for pool in filter(None, (cpu, gpu)):
                pool.close()

    def _has_scans(self) -> bool:
        return self._pools.queue.seconds(self._config.tenant)[Lane.SCAN] > POLL_SECONDS


def machines_present() -> Machines:
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    return Machines(
        cores=sum(node.get("CPU", 0) for node in nodes),
        gpus=sum(node.get("GPU", 0) for node in nodes),
        cores_beside_gpus=sum(node.get("CPU", 0) for node in nodes if node.get("GPU")),
    )


class ActorPool:
    """It takes no task until an actor has answered an empty batch, so none waits for a pool that cannot start."""

    def __init__(
        self,
        pools: Pools,
        config: WorkerConfig,
        size: PoolSize,
        shares_scans: bool = False,
        on_ready: Callable[[], None] = lambda: None,
    ) -> None:
        self.workers = size.workers
        self.is_ready = False
        self._pools = pools
        self._on_ready = on_ready
        self._gpu_appetite = Appetite.of_gpu(config.settings.rates) if size.gpus else None
        self._stop = threading.Event()
        self._changed = threading.Condition()
        self._out: dict[int, list[Queued]] = {0: []}  # by batch
        self._source = OpenSource()
        self._receipts = self._source.dataset().map_batches_internal(
            PoolActor,
            fn_constructor_args=[config, uuid.uuid4().hex, shares_scans],
            batch_size=None,  # `source.py` says why. Plain `map_batches` would refuse it for a GPU.
            batch_format="pyarrow",
            num_cpus=0 if size.gpus else 1,  # so that CPU actors cannot crowd the others off a GPU's node
            num_gpus=size.gpus,
            compute=ray.data.ActorPoolStrategy(
                min_size=size.minimum, initial_size=max(size.initial, 1), max_size=size.maximum
            ),
        )
        self._receipts.set_name("pagemill_gpu_pool" if size.gpus else "pagemill_cpu_pool")
        self._sender = pools.start_thread(self._send)
        self._receiver = pools.start_thread(self._receive)

    def close(self) -> None:
        """Batches that are still out go back to the queue."""
        with self._changed:
            self._stop.set()
            self._changed.notify_all()
        self._pools.queue.wake()
        self._sender.join(CLOSING_SECONDS)
        with self._changed:
            unanswered, self._out = self._out, {}
        for batch in unanswered.values():
            self._pools.deliver(batch, receipts=[])
        if unanswered:
            self._source.blocks.shutdown(force=True)  # the dataset then fails, and gives its actors up
        else:
            self._source.blocks.put(None)
        self._receiver.join(CLOSING_SECONDS)

    def _send(self) -> None:
        self._source.blocks.put(task_rows(0, []))
        for batch_id in count(1):
            with self._changed:
                while not (self._stop.is_set() or self._has_room()):
                    self._changed.wait(POLL_SECONDS)  # the cluster may have grown
            appetite = self._gpu_appetite or Appetite(ALL_LANES, self.workers, self._pools.batch_seconds)
            batch = self._pools.queue.take(appetite, self._stop)
            if not batch:
                return
            with self._changed:
                self._out[batch_id] = batch
            self._source.blocks.put(task_rows(batch_id, self._pools.tasks_of(batch)))

    def _has_room(self) -> bool:
        """Ray's own backpressure counts bytes, and a few bytes of tasks are minutes of work."""
        return self.is_ready and len(self._out) < BATCHES_AHEAD * self.workers

    def _receive(self) -> None:
        try:
            for bundle in self._receipts.iter_internal_ref_bundles():
                for rows in ray.get(list(bundle.block_refs)):
                    if rows.num_rows:
                        self._deliver(rows)
        except Exception:
            if not self._stop.is_set():
                raise

    def _deliver(self, rows: pa.Table) -> None:
        batch_id, receipts = receipts_in(rows)
        if not self.is_ready:
            self._on_ready()
        with self._changed:
            self.is_ready = True
            batch = self._out.pop(batch_id, None)
            self._changed.notify_all()
        if batch:
            self._pools.deliver(batch, receipts)
