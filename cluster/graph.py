"""The Ray Data graph. Each pool is one streaming dataset: batches from the driver, mapped by an actor pool.

    driver -> feed -> CPU pool (intake, routing, native pages, extraction) -> driver
    driver -> feed -> OCR pool (only the pages that need it)               -> driver

They are two datasets because one chain would queue native pages behind scans. Only tasks and results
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

from pagemill.cluster.capacity import CPUS_PER_ACTOR, PoolSize, PoolSizes
from pagemill.cluster.feed import Feed, as_block, drain
from pagemill.cluster.pools import Pool
from pagemill.pipeline.extraction.deadline import end_process_when_stuck
from pagemill.pipeline.intake import s3
from pagemill.pipeline.jobs.tasks import BatchResult, Failed, Task, WorkerConfig
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.reading.isolation import collect_seldom
from pagemill.pipeline.types.errors import PagemillError
from pagemill.pipeline.types.logs import LogBuffer

MAX_STARTS = 2
SPARE_TASKS = 8  # for OCR, which cost less in the CPU pool than a pool of their own would to start
Outcome = tuple[int, BatchResult] | Exception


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
    def __init__(self, config: WorkerConfig, feed: Any) -> None:
        self._logs = LogBuffer(config.log_level)
        self._worker = Worker(config)
        self._feed = feed
        collect_seldom()
        end_process_when_stuck()
        self._sees_store = s3.is_uri(config.store) or os.path.isdir(config.store)

    def __call__(self, block: pa.Table) -> pa.Table:
        if not self._sees_store:
            raise PagemillError("store_not_shared", "A worker cannot see the store. Mount it on every node, or use S3.")
        batch_id, batch = pickle.loads(block["batch"][0].as_py())
        starts = ray.get(self._feed.start.remote(batch_id))
        if starts > MAX_STARTS:
            result = BatchResult([Failed(task, "Its worker keeps dying.") for task in batch])
        else:
            result = self._worker.run(batch)
        return as_block(pickle.dumps((batch_id, result._replace(logs=self._logs.drain()))))


class Graph:
    """Both pools at one size. `deliver` gets each batch's number and results, or the error that ended a pool."""

    def __init__(
        self, config: WorkerConfig, sizes: PoolSizes, is_shared: bool, deliver: Callable[[Outcome], None]
    ) -> None:
        self._config = config
        self.sizes = {Pool.CPU: sizes.cpu, Pool.OCR: sizes.ocr}
        self._is_shared = is_shared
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
            pool = Pool.CPU
            self._spare_tasks -= len(batch)
        elif pool not in self._streams:
            self._start(pool, self.sizes[pool]._replace(initial=1))
        self._feed.put.remote(pool.value, pickle.dumps((batch_id, batch)))

    def close(self, gracefully: bool) -> None:
        """Without its feed a dataset fails, and gives its actors up."""
        self._deliver = lambda outcome: None
        if gracefully:
            for pool in self._streams:
                self._feed.put.remote(pool.value, None)
            for stream in self._streams.values():
                stream.join(timeout=5)
        ray.kill(self._feed)

    def _start(self, pool: Pool, size: PoolSize) -> None:
        batches = ray.data.read_datasource(FeedSource(self._feed, pool), override_num_blocks=1, **self._beside_driver)
        context = batches.context
        context.target_max_block_size = 1  # pass each batch on at once
        context.execution_no_progress_timeout_s = -1  # a pool may wait hours for its next task
        context.enable_progress_bars = False
        context.print_on_execution_start = False
        results = batches.map_batches(
            PoolActor,
            fn_constructor_args=[self._config, self._feed],
            batch_size=1,
            batch_format="pyarrow",
            num_cpus=CPUS_PER_ACTOR,
            num_gpus=size.gpus,
            compute=ray.data.ActorPoolStrategy(
                min_size=1 if self._is_shared else size.initial,  # idle actors make way for other jobs
                initial_size=size.initial,
                max_size=size.maximum,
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
                    if not block.num_rows:
                        continue
                    for batch in block["batch"].to_pylist():
                        self._deliver(pickle.loads(batch))
        except Exception as error:  # noqa: BLE001 - raised again in the driver's thread
            self._deliver(error)
