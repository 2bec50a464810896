"""A driver's transactions: each takes a batch of one tenant's results, and locks only what they can conflict on."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import TypeVar

from pagemill.pipeline.intake.retry import with_retries
from pagemill.pipeline.jobs.extractions import may_go_together, publish_each, publish_together
from pagemill.pipeline.jobs.freshness import Freshness
from pagemill.pipeline.jobs.planning import Planner
from pagemill.pipeline.jobs.steps import Batch, NextStep, Recorded, Step
from pagemill.pipeline.jobs.tasks import Brief, Extracted, WorkerConfig, pages_in
from pagemill.pipeline.jobs.transitions import overtaken, start, take_in
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.entries import Input, RecordEntry
from pagemill.pipeline.store.transaction import TooFewLocksError
from pagemill.pipeline.types.document import Document

MAX_STEPS = 250  # in one transaction, so that its keys can be locked
MAX_PAGES = 3000  # that one transaction indexes, so that other writers get their turn, and no lease runs out
Value = TypeVar("Value")
Stage = Callable[[Batch, Sequence[Step]], Recorded]


class Recorder:
    """`batch_at` is when a bulk job began. A job that stays open has none: its documents arrive one by one."""

    def __init__(self, config: WorkerConfig, storage: Storage, batch_at: datetime | None) -> None:
        self.batch_at = batch_at
        self._config = config
        self._storage = storage
        self._freshness = Freshness(config)

    def briefs_for(self, inputs: Sequence[Input]) -> dict[tuple[str, str], Brief]:
        """By tenant and schema key."""
        wanted = {(job_input.tenant, job_input.schema_key) for job_input in inputs}
        if not wanted:
            return {}
        with self._storage.reading() as tx:
            planner = Planner(tx, self._freshness)
            return {(tenant, key): planner.brief(tenant, key) for tenant, key in wanted}

    def start(self, tenant: str, inputs: Sequence[Input]) -> Iterator[NextStep]:
        """For inputs whose documents are in the store."""
        for first in range(0, len(inputs), MAX_STEPS):
            some = [(one, one.document) for one in inputs[first : first + MAX_STEPS] if one.document]
            yield from self._commit(tenant, {_file_lock(document) for _, document in some}, partial(_start_each, some))

    def record(self, tenant: str, steps: Sequence[Step]) -> Iterator[Recorded]:
        """Yields after each transaction. Records go first, so that another input with the same bytes finds its own."""
        if contents := set().union(*map(_piece_contents, steps)):
            self._commit(tenant, (), lambda batch: batch.tx.pieces.add(contents))
        with_records: dict[str, Step] = {}  # by file
        others = []
        for step in steps:
            extracted = step.extracted
            if extracted and extracted.document.file_key not in with_records:
                with_records[extracted.document.file_key] = step
            else:
                others.append(step)
        for some in (*_in_batches(with_records.values()), *_in_batches(others)):
            yield from self._record(tenant, some)

    def _record(self, tenant: str, steps: Sequence[Step]) -> Iterator[Recorded]:
        ready = [step for step in steps if isinstance(step.result, Extracted)]
        if others := [step for step in steps if not isinstance(step.result, Extracted)]:
            yield (recorded := self._run(take_in, tenant, others))
            ready += recorded.unpublished
        if any(map(may_go_together, ready)):
            yield (recorded := self._run(publish_together, tenant, ready))
            ready = list(recorded.unpublished)
        if ready:
            yield self._run(publish_each, tenant, ready)

    def _run(self, stage: Stage, tenant: str, steps: Sequence[Step]) -> Recorded:
        keys = {key for step in steps for key in _locks(step)}
        return self._commit(tenant, keys, partial(_write, stage, steps))

    def _commit(self, tenant: str, keys: Collection[str], write: Callable[[Batch], Value]) -> Value:
        """`write` is run again after an outage, or with more locks."""

        def holding(keys: Collection[str] | None) -> Value:
            with self._storage.transaction(tenant, keys) as tx:
                return write(Batch(tx, tenant, self._storage.files, self._config, self._freshness, self.batch_at))

        def attempt() -> Value:
            try:
                return holding(keys)
            except TooFewLocksError:
                return holding(None)

        return with_retries(attempt, self._config.settings.limits.outage_seconds)


def _start_each(inputs: Sequence[tuple[Input, Document]], batch: Batch) -> list[NextStep]:
    documents = batch.tx.documents
    waiting = batch.tx.queue.waiting([job_input for job_input, _ in inputs])
    found = documents.find_all([document for _, document in inputs])
    stored = {entry.document.key: entry for entry in documents.with_pages_and_links(list(found.values()))}
    next_steps: list[NextStep] = []
    for job_input, document in inputs:
        if job_input.id in waiting:
            next_steps.append(start(batch, job_input, stored[document.key]))
        else:
            next_steps.append(overtaken(batch, job_input, [document]))
    batch.recheck()
    return next_steps


def _write(stage: Stage, steps: Sequence[Step], batch: Batch) -> Recorded:
    """Nothing is written for an input that no longer waits, so of two drivers that have it only the first counts."""
    waiting = batch.tx.queue.waiting([step.input for step in steps])
    recorded = stage(batch, [step for step in steps if step.input.id in waiting])
    for step in steps:
        if step.input.id not in waiting:
            recorded.done.append((step, overtaken(batch, step.input, step.documents)))
    return recorded._replace(moved=batch.recheck())


def _in_batches(steps: Iterable[Step]) -> Iterator[list[Step]]:
    batch: list[Step] = []
    pages = 0
    for step in steps:
        batch.append(step)
        if extracted := step.extracted:
            pages += extracted.document.page_count
        if len(batch) == MAX_STEPS or pages >= MAX_PAGES:
            yield batch
            batch = []
            pages = 0
    if batch:
        yield batch


def _piece_contents(step: Step) -> set[tuple[str, str]]:
    read = pages_in(step.result)
    return {(read.document.file_key, piece) for piece in {page.piece for page in read.pages}} if read else set()


def _locks(step: Step) -> Iterator[str]:
    yield from map(_file_lock, step.documents[:1])  # an archive's members need the tenant's lock
    if step.plan and (extracted := step.extracted):
        for entry in (extracted.record, *extracted.parts):
            yield from _record_locks(entry)


def _file_lock(document: Document) -> str:
    return f"file {document.file_key}"


def _record_locks(entry: RecordEntry) -> Iterator[str]:
    """Records of two files can bear on each other only if they share one of these."""
    if entry.facets.direction:
        yield f"amount {entry.facets.amount}"
    if entry.facets.duplicate_key:
        yield f"duplicate {entry.facets.duplicate_key}"
    for key in (*entry.keys.own, *entry.keys.named):
        yield f"key {key}"
