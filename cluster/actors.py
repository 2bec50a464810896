"""The worker as an actor in a Ray Data pool."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import ray
from ray.experimental import internal_kv

from pagemill.cluster.dedicated import MAX_DEATHS, DedicatedWorker, given_up
from pagemill.cluster.rows import receipt_rows, tasks_in
from pagemill.cluster.source import keep_blocks_whole
from pagemill.pipeline.intake import s3
from pagemill.pipeline.jobs.tasks import WorkerConfig
from pagemill.pipeline.types.errors import PagemillError


def hide_unclaimed_gpus() -> None:
    """Ray shows an actor that has a share only its own GPU, but one that has none sees them all."""
    if not ray.get_gpu_ids():
        os.environ["CUDA_VISIBLE_DEVICES"] = ""


class PoolActor:
    def __init__(self, config: WorkerConfig, pool_id: str, shares_scans: bool) -> None:
        hide_unclaimed_gpus()  # before the reader's process starts
        self._pool_id = pool_id
        self._worker = DedicatedWorker(config, shares_scans)
        self._sees_store = s3.is_uri(config.store) or os.path.isdir(config.store)
        keep_blocks_whole()

    def __call__(self, rows: pa.Table) -> pa.Table:
        if not self._sees_store:
            raise PagemillError("store_not_shared", "A worker cannot see the store. Mount it on every node, or use S3.")
        batch_id, tasks = tasks_in(rows)
        with _counting_deaths(f"pagemill {self._pool_id} {batch_id}") as deaths:
            receipts = self._worker.run(tasks) if deaths < MAX_DEATHS else given_up(tasks)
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
