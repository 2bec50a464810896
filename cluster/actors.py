"""The worker as an actor in a Ray Data pool."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import ray
from ray.experimental import internal_kv

from pagemill.cluster.pools import BATCH_SECONDS, for_seconds
from pagemill.cluster.rows import receipt_rows, tasks_in
from pagemill.cluster.source import keep_blocks_whole
from pagemill.pipeline.extraction.deadline import end_process_when_stuck
from pagemill.pipeline.intake import s3
from pagemill.pipeline.jobs.tasks import Failed, Receipt, WorkerConfig
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.reading.isolation import collect_seldom
from pagemill.pipeline.types.errors import PagemillError
from pagemill.pipeline.types.logs import LogBuffer

MAX_DEATHS = 2  # of the actors that begin one batch


def hide_unclaimed_gpus() -> None:
    """Ray shows an actor that has a share only its own GPU, but one that has none sees them all."""
    if not ray.get_gpu_ids():
        os.environ["CUDA_VISIBLE_DEVICES"] = ""


class PoolActor:
    def __init__(self, config: WorkerConfig, pool_id: str, shares_scans: bool) -> None:
        hide_unclaimed_gpus()  # before the reader's process starts
        self._pool_id = pool_id
        self._logs = LogBuffer(config.log_level)
        self._worker = Worker(config, shares_scans=shares_scans)
        self._sees_store = s3.is_uri(config.store) or os.path.isdir(config.store)
        keep_blocks_whole()
        collect_seldom()
        end_process_when_stuck()

    def __call__(self, rows: pa.Table) -> pa.Table:
        if not self._sees_store:
            raise PagemillError("store_not_shared", "A worker cannot see the store. Mount it on every node, or use S3.")
        batch_id, tasks = tasks_in(rows)
        with _counting_deaths(f"pagemill {self._pool_id} {batch_id}") as deaths:
            if deaths < MAX_DEATHS:
                receipts = self._worker.run(tasks, for_seconds(2 * BATCH_SECONDS))
            else:
                receipts = [Receipt(Failed("Its worker keeps dying."))] * len(tasks)
        if receipts:
            receipts[0] = receipts[0]._replace(logs=self._logs.drain())
        return receipt_rows(batch_id, receipts)


@contextmanager
def _counting_deaths(key: str) -> Iterator[int]:
    """Ray begins a batch again whenever its actor dies. Its own limit on that would end the whole dataset."""
    deaths = int(internal_kv._internal_kv_get(key) or 0)
    internal_kv._internal_kv_put(key, str(deaths + 1))
    try:
        yield deaths
    finally:
        internal_kv._internal_kv_del(key)
