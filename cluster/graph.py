"""The Ray Data graph. Each pool is one streaming dataset: batches from the driver, mapped by an actor pool.

    driver -> feed -> CPU pool (intake, routing, native pages, extraction) -> driver
    driver -> feed -> OCR pool (only the pages that need it)               -> driver

They are two datasets because one chain would queue native pages behind scans. Only tasks and receipts
pass through them: workers read originals from the store and write their pages to it.
"""

import os
import pickle
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import pyarrow as pa
import ray
import ray.data
from ray.data.block import BlockMetadata

from pagemill.cluster.capacity import CPUS_AN_ACTOR, PoolSize, PoolSizes
from pagemill.cluster.feed import Feed, as_block, drain
from pagemill.cluster.pools import Pool
from pagemill.pipeline.intake import s3
from pagemill.pipeline.jobs.tasks import Done, Failed, Site, Task
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.reading.isolation import collect_seldom
from pagemill.pipeline.types.errors import PagemillError

MOST_STARTS = 2
SPARE_TASKS = 8  # for OCR, which cost less in the CPU pool than a pool of their own would to start
Outcome = tuple[int, Done] | Exception


class FeedSource(ray.data.Datasource):
    """A dataset that goes on for as long as the driver has tasks for it."""

    def __init__(self, feed: Any, pool: Pool) -> None:
        super().__init__()
        self._blocks = partial(drain, feed, pool.value)

    def estimate_inmemory_data_size(self) -> None:
        return None

    def get_read_tasks(self, parallelism: int, *args: Any, **kwargs: Any) -> list[ray.data.ReadTask]:
        unknown = BlockMetadata(num_rows=None, size_bytes=None, input_files=None, exec_stats=None)
        return [ray.data.ReadTask(self._blocks, unknown)]


class PoolActor:
    def __init__(self, site: Site, feed: Any) -> None:
        self._worker, self._feed = Worker(site), feed
        collect_seldom()
        self._sees_store = s3.is_uri(site.store) or os.path.isdir(site.store)

    def __call__(self, block: pa.Table) -> pa.Table:
        if not self._sees_store:
            raise PagemillError("store_not_shared", "A worker cannot see the store. Mount it on every node, or use S3.")
        batch_id, batch = pickle.loads(block["batch"][0].as_py())
        is_deadly = ray.get(self._feed.start.remote(batch_id)) > MOST_STARTS
        done = (
            Done([Failed(task, "Its worker keeps dying.") for task in batch]) if is_deadly else self._worker.run(batch)
        )
        return as_block(pickle.dumps((batch_id, done)))


class Graph:
    """Both pools at one size. `deliver` gets each batch's number and results, or the error that ended a pool."""

    def __init__(self, site: Site, sizes: PoolSizes, is_shared: bool, deliver: Callable[[Outcome], None]) -> None:
        self._site, self.sizes, self._is_shared = site, {Pool.CPU: sizes.cpu, Pool.OCR: sizes.ocr}, is_shared
        self._deliver: Callable[[Outcome], None] = deliver
        # The feed and its readers stay beside the driver, so losing a worker node loses no task.
        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
        self._beside_driver: dict[str, Any] = {"num_cpus": 0, "label_selector": here}
        self._feed: Any = ray.remote(Feed).options(**self._beside_driver).remote()
        self._spare_tasks = SPARE_TASKS
        self._streams: dict[Pool, threading.Thread] = {}
        for pool, size in self.sizes.items():
            if size.initial:
                self._start(pool, size)

    def submit(self, pool: Pool, batch_id: int, batch: list[Task]) -> None:
        if pool not in self._streams and self._spare_tasks >= len(batch):
            pool, self._spare_tasks = Pool.CPU, self._spare_tasks - len(batch)
        elif pool not in self._streams:
            self._start(pool, self.sizes[pool]._replace(initial=1))
        self._feed.put.remote(pool.value, pickle.dumps((batch_id, batch)))

    def close(self, gently: bool) -> None:
        """Without its feed a dataset fails, and gives its actors up."""
        self._deliver = lambda outcome: None
        for pool in self._streams if gently else ():
            self._feed.put.remote(pool.value, None)
        for stream in self._streams.values() if gently else ():
            stream.join(timeout=5)
        ray.kill(self._feed)

    def _start(self, pool: Pool, size: PoolSize) -> None:
        batches = ray.data.read_datasource(FeedSource(self._feed, pool), override_num_blocks=1, **self._beside_driver)
        context = batches.context
        context.target_max_block_size = 1  # pass each batch on at once
        context.execution_no_progress_timeout_s = -1  # a pool may wait hours for its next task
        context.enable_progress_bars = context.print_on_execution_start = False
        results = batches.map_batches(
            PoolActor,
            fn_constructor_args=[self._site, self._feed],
            batch_size=1,
            batch_format="pyarrow",
            num_cpus=CPUS_AN_ACTOR,
            num_gpus=size.gpus,
            compute=ray.data.ActorPoolStrategy(
                min_size=1 if self._is_shared else size.initial,  # idle actors make way for other jobs
                initial_size=size.initial,
                max_size=size.most,
                max_tasks_in_flight_per_actor=2,
            ),
        )
        results.set_name(f"pagemill_{pool.value}_pool")
        self._streams[pool] = threading.Thread(target=self._collect, args=[results], daemon=True)
        self._streams[pool].start()

    def _collect(self, results: ray.data.Dataset) -> None:
        try:
            for bundle in results.iter_internal_ref_bundles():
                for block in ray.get(list(bundle.block_refs)):
                    for batch in block["batch"].to_pylist() if block.num_rows else ():
                        self._deliver(pickle.loads(batch))
        except Exception as error:  # noqa: BLE001 - raised again in the driver's thread
            self._deliver(error)
