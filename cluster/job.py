"""Run one job from start to end."""

import math
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice
from typing import NamedTuple

from pagemill.cluster.capacity import Machines, Mix, size_pools
from pagemill.cluster.connection import connected, requested
from pagemill.cluster.driver import Driver
from pagemill.cluster.pools import InProcess, Pools
from pagemill.cluster.progress import Summary
from pagemill.cluster.report import figures_of, report_of
from pagemill.cluster.survey import FILES, survey
from pagemill.pipeline.intake import s3
from pagemill.pipeline.jobs.recipes import Recipes
from pagemill.pipeline.jobs.tasks import Site
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.store.database import Storage, writing
from pagemill.pipeline.store.entries import Input
from pagemill.pipeline.store.ledger import Ledger
from pagemill.pipeline.store.queue import Queue
from pagemill.pipeline.types.document import Document

QUEUED_AT_ONCE = 2_000
SAVING_SECONDS = 30


class Placement(NamedTuple):
    """A `bulk` job always runs on Ray, and any other when it is large enough to repay starting it.

    It uses at most `cores` and `gpus`, and asks a cluster that scales for them. `served` uses a service's models.
    """

    address: str | None = None
    bulk: bool = False
    cores: int | None = None
    gpus: int | None = None
    served: bool = False


def enqueue(storage: Storage, stamped: Iterable[tuple[Input, str]]) -> None:
    remaining = iter(stamped)
    while some := list(islice(remaining, QUEUED_AT_ONCE)):
        with writing(storage.engine) as connection:
            Queue(connection).add(some)


def run_job(
    worker: Worker,
    storage: Storage,
    job_id: int,
    placement: Placement,
    report: Callable[[Summary], None],
    watch: Callable[[Summary], bool] | None = None,
) -> Summary:
    """`worker` is this process's own, and is closed if the job goes to Ray. `watch` may add inputs as the job runs."""
    site, summary = worker.site, Summary(job_id)
    with storage.engine.connect() as connection:
        queue = Queue(connection)
        summary.files, summary.statuses, sample = queue.count(job_id), queue.ended(job_id), queue.spread(job_id, FILES)
        has_fields = any(queue.schema(key).has_fields for key in {given.schema_key for given in sample})
    summary.statuses.pop("split", None)
    mix = _mix_of(sample, summary.files, worker, storage)._replace(has_fields=has_fields)
    with ExitStack() as stack:
        pools, machines = _pools_for(mix, worker, placement, stack)
        saved = time.monotonic()

        def save(finished: bool) -> None:
            summary.seconds = time.monotonic() - summary.started
            with writing(storage.engine) as connection:
                figures = figures_of(summary, mix, machines, site.settings, on_ray=not isinstance(pools, InProcess))
                Queue(connection).note_figures(job_id, figures, finished)

        def pulse(now: Summary) -> None:
            nonlocal saved
            report(now)
            if time.monotonic() - saved > SAVING_SECONDS:
                saved = time.monotonic()
                save(finished=False)

        Driver(site, storage, job_id, pools, summary).run(pulse, lambda: bool(watch and watch(summary)))
    save(finished=True)
    summary.report = storage.files.write_report(job_id, report_of(storage.engine, job_id))
    return summary


def _mix_of(sample: list[Input], files: int, worker: Worker, storage: Storage) -> Mix:
    stored = [given.document for given in sample if given.document and given.document.page_count]
    if len(stored) > len(sample) / 2:
        pages = sum(document.page_count for document in stored)
        return Mix(files, files * pages / len(stored), _stale_scans(stored, worker.site, storage) / pages)
    return survey([given.uri for given in sample if not given.document], files, worker.reader)


def _stale_scans(stored: list[Document], site: Site, storage: Storage) -> int:
    """How many of their pages will go through OCR again."""
    with storage.engine.connect() as connection:
        ledger = Ledger(connection)
        receipts = [receipt for document in stored for receipt in ledger.receipts(document)]
    return sum(receipt.route != "native" for receipt in filter(Recipes(site).is_stale, receipts))


def _pools_for(mix: Mix, worker: Worker, placement: Placement, stack: ExitStack) -> tuple[Pools, Machines]:
    site, rates = worker.site, worker.site.settings.rates
    if not (placement.address or placement.bulk or mix.is_worth_a_cluster(rates, Machines.here())):
        return InProcess(worker), Machines(1)
    worker.readers.close()
    present = stack.enter_context(connected(placement.address))
    machines = Machines(placement.cores or present.cores, present.gpus if placement.gpus is None else placement.gpus)
    # Ray reads its settings from the environment on import.
    if placement.served:
        from pagemill.cluster.served import ServedPools

        pools: Pools = stack.enter_context(closing(ServedPools.running(site, size_pools(machines, mix, rates))))
    else:
        from pagemill.cluster.elastic import RayPools

        most = Machines(placement.cores or math.inf, math.inf if placement.gpus is None else placement.gpus)
        if placement.address and (placement.cores or placement.gpus):
            stack.enter_context(requested(machines))
        size = partial(size_pools, mix=mix, rates=rates)
        pools = stack.enter_context(closing(RayPools(site, size, most, is_shared=bool(placement.address))))
    if placement.address and s3.is_uri(site.store):
        from pagemill.cluster.uploading import Uploading

        pools = stack.enter_context(closing(Uploading(pools, site)))
    return pools, machines
