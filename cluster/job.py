"""Run one job from start to end."""

import logging
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from itertools import islice

from pagemill.cluster.capacity import Mix, Pace
from pagemill.cluster.driver import Driver
from pagemill.cluster.placement import Placement, start_workers
from pagemill.cluster.progress import Summary
from pagemill.cluster.report import SavedFigures, report_of
from pagemill.cluster.survey import FILES, survey
from pagemill.pipeline.jobs.freshness import Freshness
from pagemill.pipeline.jobs.schemas import stored_schema
from pagemill.pipeline.jobs.tasks import WorkerConfig
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.entries import Input
from pagemill.pipeline.types.document import Document

log = logging.getLogger(__name__)
QUEUED_AT_ONCE = 2_000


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
    settings = worker.config.settings
    summary = Summary(job_id)
    with storage.reading() as tx:
        summary.files = tx.queue.count_waiting(job_id)
        summary.statuses = tx.queue.count_finished(job_id)
    summary.statuses.pop("split", None)
    mix = _mix_of(job_id, summary.files, worker, storage)
    log.info("Job %d: %d inputs wait, of about %d pages", job_id, summary.files, mix.pages)
    with ExitStack() as stack:
        pools, machines, host = start_workers(mix, worker, placement, bool(watch), stack)
        log.info("Job %d: running %s, with %g cores", job_id, host, machines.cores)
        summary.cores = machines.cores
        figures = SavedFigures(storage, mix, machines, host, settings)

        def on_progress(summary: Summary) -> None:
            report(summary)
            figures.save_now_and_then(summary)

        def expects_more() -> bool:
            if watch:
                watch(summary)
            return watch is not None

        Driver(worker.config, storage, job_id, pools, summary, Pace(settings.rates, mix)).run(on_progress, expects_more)
    figures.save(summary, finished=True)
    storage.files.sweep()
    log.info("Job %d: finished in %.1f s, after %d retries", job_id, summary.seconds, summary.retries)
    summary.report = storage.files.write_report(job_id, report_of(storage, job_id))
    return summary


def _mix_of(job_id: int, files: int, worker: Worker, storage: Storage) -> Mix:
    """From a sample of the inputs that wait."""
    with storage.reading() as tx:
        sample = tx.queue.sample(job_id, FILES)
        schema_keys = {job_input.schema_key for job_input in sample}
        has_fields = any(stored_schema(tx, key).has_fields for key in schema_keys)
    stored = [job_input.document for job_input in sample if job_input.document and job_input.is_admitted]
    if len(stored) > len(sample) / 2:
        pages = sum(document.page_count for document in stored)
        scans = _stale_scans(stored, worker.config, storage)
        return Mix(files, files * pages / len(stored), scans / pages, has_fields)
    uris = [job_input.uri for job_input in sample if not job_input.document]
    return survey(uris, files, worker.reader)._replace(has_fields=has_fields)


def _stale_scans(stored: list[Document], config: WorkerConfig, storage: Storage) -> int:
    """How many of their pages will go through OCR again."""
    freshness = Freshness(config)
    with storage.reading() as tx:
        pages = [page for document in stored for page in tx.documents.pages(document)]
    return sum(page.route != "native" and freshness.is_stale(page) for page in pages)
