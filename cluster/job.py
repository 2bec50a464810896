"""Run one job from start to end."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from sqlalchemy import Engine

from pagemill.cluster.capacity import StageSeconds, is_worth_a_cluster, size_pools
from pagemill.cluster.connection import connected
from pagemill.cluster.driver import Delivery, Driver
from pagemill.cluster.pools import InProcess, Pools
from pagemill.cluster.progress import Summary
from pagemill.cluster.survey import survey
from pagemill.pipeline.tasks import Job
from pagemill.pipeline.worker import Worker


def run_job(
    job: Job, delivery: Delivery, engine: Engine, report: Callable[[Summary], None], address: str | None, bulk: bool
) -> Summary:
    """A `bulk` job always runs on Ray. Any other does when it is large enough to repay starting it."""
    started = time.monotonic()
    seconds = StageSeconds() if job.schema.has_fields else StageSeconds(extraction=0.0005)
    with ExitStack() as stack:
        worker = Worker(job)
        stack.callback(worker.reader.close)
        mix = survey(delivery.paths, worker.reader)
        pools: Pools = InProcess(worker)
        if bulk or address or is_worth_a_cluster(mix, seconds):
            worker.reader.close()
            cores = stack.enter_context(connected(address))
            from pagemill.cluster.graph import RayPools  # Ray reads its settings from the environment on import

            pools = stack.enter_context(closing(RayPools(job, size_pools(cores, mix, seconds))))
        summary = Driver(job, delivery, engine, pools, seconds).run(report)
    summary.seconds = time.monotonic() - started
    return summary
