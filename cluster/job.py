"""Run one job from start to end."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import islice
from typing import NamedTuple

from pagemill.cluster.capacity import Machines, Mix, Pace, PoolSizes, size_pools
from pagemill.cluster.connection import Connection, is_ray_running, requested
from pagemill.cluster.driver import Driver
from pagemill.cluster.in_process import InProcess
from pagemill.cluster.pools import Pools
from pagemill.cluster.progress import Summary
from pagemill.cluster.report import figures_of, report_of
from pagemill.cluster.survey import FILES, survey
from pagemill.cluster.uploading import uploaded
from pagemill.pipeline.intake import s3
from pagemill.pipeline.intake.retry import with_retries
from pagemill.pipeline.jobs.freshness import Freshness
from pagemill.pipeline.jobs.schemas import stored_schema
from pagemill.pipeline.jobs.tasks import WorkerConfig
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.entries import Input
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.settings import Rates

log = logging.getLogger(__name__)
QUEUED_AT_ONCE = 2_000
SAVING_SECONDS = 30


class Placement(NamedTuple):
    """A `bulk` job uses a Ray that its caller has started. Any job starts one if it is large enough to repay that.

    It uses at most `cores` and `gpus`, and asks a cluster that scales for them. `served` uses a service's models.
    With `on_ray`, it waits for Ray however small it is.
    """

    address: str | None = None
    bulk: bool = False
    cores: int | None = None
    gpus: int | None = None
    served: bool = False
    on_ray: bool = False

    @property
    def waits_for_ray(self) -> bool:
        """Only Ray can keep a job to some of the GPUs."""
        return bool(self.on_ray or self.address or self.gpus is not None or (self.bulk and is_ray_running()))


def enqueue(storage: Storage, stamped: Iterable[tuple[Input, str]]) -> None:
    remaining = iter(stamped)
    while chunk := list(islice(remaining, QUEUED_AT_ONCE)):
        with storage.queueing() as tx:
            tx.queue.add(chunk)


def run_job(
    worker: Worker,
    storage: Storage,
    job_id: int,
    placement: Placement,
    report: Callable[[Summary], None],
    watch: Callable[[Summary], None] | None = None,
) -> Summary:
    """`worker` is this process's own. `watch` adds inputs until it is stopped."""
    config = worker.config
    summary = Summary(job_id)
    with storage.reading() as tx:
        summary.files = tx.queue.count_waiting(job_id)
        summary.statuses = tx.queue.count_finished(job_id)
        sample = tx.queue.sample(job_id, FILES)
        schema_keys = {job_input.schema_key for job_input in sample}
        has_fields = any(stored_schema(tx, key).has_fields for key in schema_keys)
    summary.statuses.pop("split", None)
    mix = _mix_of(sample, summary.files, worker, storage)._replace(has_fields=has_fields)
    log.info("Job %d: %d inputs wait, of about %d pages", job_id, summary.files, mix.pages)
    with ExitStack() as stack:
        pools, machines, on_ray = _workforce(mix, worker, placement, bool(watch), stack)
        log.info("Job %d: running %s, with %g cores", job_id, "on Ray" if on_ray else "in this process", machines.cores)
        saved_at = time.monotonic()

        def save_figures(finished: bool) -> None:
            summary.seconds = time.monotonic() - summary.started
            figures = figures_of(summary, mix, machines, config.settings, on_ray)

            def write() -> None:
                with storage.queueing() as tx:
                    tx.queue.save_figures(job_id, figures, finished)

            with_retries(write, config.settings.limits.outage_seconds)

        def on_progress(summary: Summary) -> None:
            nonlocal saved_at
            report(summary)
            if time.monotonic() - saved_at > SAVING_SECONDS:
                saved_at = time.monotonic()
                save_figures(finished=False)

        def expects_more() -> bool:
            if watch:
                watch(summary)
            return watch is not None

        Driver(config, storage, job_id, pools, summary, Pace(config.settings.rates, mix)).run(on_progress, expects_more)
    save_figures(finished=True)
    storage.files.sweep()
    log.info("Job %d: finished in %.1f s, after %d retries", job_id, summary.seconds, summary.retries)
    summary.report = storage.files.write_report(job_id, report_of(storage, job_id))
    return summary


def _mix_of(sample: list[Input], files: int, worker: Worker, storage: Storage) -> Mix:
    stored = [job_input.document for job_input in sample if job_input.document and job_input.is_admitted]
    if len(stored) > len(sample) / 2:
        pages = sum(document.page_count for document in stored)
        return Mix(files, files * pages / len(stored), _stale_scans(stored, worker.config, storage) / pages)
    return survey([job_input.uri for job_input in sample if not job_input.document], files, worker.reader)


def _stale_scans(stored: list[Document], config: WorkerConfig, storage: Storage) -> int:
    """How many of their pages will go through OCR again."""
    freshness = Freshness(config)
    with storage.reading() as tx:
        pages = [page for document in stored for page in tx.documents.pages(document)]
    return sum(page.route != "native" and freshness.is_stale(page) for page in pages)


class _Workforce(NamedTuple):
    pools: Pools
    machines: Machines
    on_ray: bool


def _workforce(mix: Mix, worker: Worker, placement: Placement, is_endless: bool, stack: ExitStack) -> _Workforce:
    """A Ray that is running does the whole job. Otherwise it begins in this process, and a large one moves to Ray."""
    rates = worker.config.settings.rates
    if placement.waits_for_ray:
        worker.readers.close()
        return _on_running_ray(mix, worker.config, placement, stack)
    machines = Machines(min(Machines.here().cores, placement.cores or math.inf))
    if not (is_endless or mix.is_worth_ray(rates, machines)):
        threads = 1 if worker.config.settings.language_model.enabled else mix.threads(rates, machines)
        workers = [worker, *(Worker(worker.config) for _ in range(threads - 1))]
        for added in workers[1:]:
            stack.callback(added.readers.close)
        return _Workforce(
            stack.enter_context(closing(InProcess(*workers))), Machines(min(threads, machines.cores)), on_ray=False
        )
    connection = stack.enter_context(closing(Connection(None)))
    pools = stack.enter_context(closing(InProcess(worker)))  # the other cores are busy starting Ray
    stack.enter_context(_graph(pools, connection.join, mix, worker.config, placement, on_ready=pools.retire))
    return _Workforce(pools, machines, on_ray=True)


def _on_running_ray(mix: Mix, config: WorkerConfig, placement: Placement, stack: ExitStack) -> _Workforce:
    present = stack.enter_context(closing(Connection(placement.address))).join()
    machines = Machines(placement.cores or present.cores, present.gpus if placement.gpus is None else placement.gpus)
    if placement.served:
        from pagemill.cluster.served import ServedPools

        sizes = size_pools(machines, mix, config.settings.rates)
        pools: Pools = stack.enter_context(closing(ServedPools.connect(config, sizes)))
    else:
        if placement.address and (placement.cores or placement.gpus):
            stack.enter_context(requested(machines))
        pools = Pools(workers=1)
        stack.enter_context(_graph(pools, lambda: None, mix, config, placement))
    if placement.address and s3.is_uri(config.store):
        pools.prepare = partial(uploaded, config)
    return _Workforce(pools, machines, on_ray=True)


@contextmanager
def _graph(
    pools: Pools,
    wait_for_ray: Callable[[], object],
    mix: Mix,
    config: WorkerConfig,
    placement: Placement,
    on_ready: Callable[[], None] = lambda: None,
) -> Iterator[None]:
    """Ray Data's actors take the pools' tasks, from when they have started until the end of the block."""
    stop = threading.Event()

    def run() -> None:
        wait_for_ray()
        from pagemill.cluster.graph import Graph  # only now, since Ray reads its settings on import

        if not stop.is_set():
            Graph(pools, config, partial(_sizes, mix, config.settings.rates, placement), on_ready).run(stop)

    thread = pools.start_thread(run)
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _sizes(mix: Mix, rates: Rates, placement: Placement, present: Machines) -> PoolSizes:
    most_gpus = math.inf if placement.gpus is None else placement.gpus
    usable = present._replace(cores=min(present.cores, placement.cores or math.inf), gpus=min(present.gpus, most_gpus))
    cpu, gpu = size_pools(usable, mix, rates)
    if placement.cores:  # the cluster may yet grow to that
        cpu = cpu._replace(maximum=max(1, placement.cores - gpu.initial))
    if not placement.address:  # no other job wants an idle actor's core
        cpu = cpu._replace(minimum=cpu.initial, maximum=cpu.workers)
    return PoolSizes(cpu, gpu)
