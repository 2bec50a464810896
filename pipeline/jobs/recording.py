"""A driver's transactions: each takes a batch of one tenant's results, and locks only what they can conflict on."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple, TypeVar

from pagemill.pipeline.intake.retry import with_retries
from pagemill.pipeline.jobs.first_records import file_lock, is_whole, lock_keys, publish_new
from pagemill.pipeline.jobs.freshness import Freshness
from pagemill.pipeline.jobs.planning import Plan, Planner
from pagemill.pipeline.jobs.tasks import (
    Admitted,
    Brief,
    Extracted,
    Failed,
    PagesRead,
    Result,
    Task,
    WorkerConfig,
    pages_in,
)
from pagemill.pipeline.jobs.transitions import Finished, NextStep, Transitions
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.entries import Input, PageEntry
from pagemill.pipeline.store.transaction import TooFewLocksError, Transaction
from pagemill.pipeline.types.record import RecordStatus

MAX_STEPS = 250  # in one transaction, so that its keys can be locked, and other writers get their turn
Value = TypeVar("Value")


class Step(NamedTuple):
    """A task that has come back. An open document's has its `plan`, and an extraction the `pages` that it was given."""

    input: Input
    task: Task
    result: Result
    is_last_attempt: bool = False
    plan: Plan | None = None
    pages: Sequence[PageEntry] = ()

    @property
    def tenant(self) -> str:
        return self.input.tenant


class Recorded(NamedTuple):
    """Each step with what comes next for its input, if anything. `moved` corrects the counts of statuses."""

    steps: Sequence[tuple[Step, NextStep | None]]
    moved: Counter[RecordStatus]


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
        for start in range(0, len(inputs), MAX_STEPS):
            batch = inputs[start : start + MAX_STEPS]
            keys = {file_lock(job_input.document) for job_input in batch if job_input.document}
            yield from self._commit(tenant, keys, partial(self._start_each, batch))

    def record(self, tenant: str, steps: Sequence[Step]) -> Iterator[Recorded]:
        """Yields after each transaction."""
        if contents := set().union(*map(_piece_contents, steps)):
            self._commit(tenant, (), lambda tx: tx.pieces.add(contents))
        for start in range(0, len(steps), MAX_STEPS):
            batch = steps[start : start + MAX_STEPS]
            wholes = [step for step in batch if isinstance(step.result, Admitted) and is_whole(step.input, step.result)]
            if wholes:
                recorded = self._commit(tenant, _keys_of(wholes), partial(self._publish_new, wholes))
                yield recorded
                done = {step.input.id for step, _ in recorded.steps}
                batch = [step for step in batch if step.input.id not in done]
            if batch:
                yield self._commit(tenant, _keys_of(batch), partial(self._write_each, batch))

    def _start_each(self, inputs: Sequence[Input], tx: Transaction) -> list[NextStep]:
        return list(map(self._transitions(tx).start, inputs))

    def _publish_new(self, steps: Sequence[Step], tx: Transaction) -> Recorded:
        by_input = {step.input.id: step for step in steps}
        wholes = [(step.input, step.result) for step in steps if isinstance(step.result, Admitted)]
        finished = []
        for first in publish_new(tx, wholes, self._config, self._freshness, self.batch_at):
            finished.append((by_input[first.input.id], Finished.of(first)))
        return Recorded(finished, Counter())

    def _write_each(self, steps: Sequence[Step], tx: Transaction) -> Recorded:
        transitions = self._transitions(tx)
        transitions.pages_read(
            (step.plan, step.result) for step in steps if step.plan and isinstance(step.result, PagesRead)
        )
        written = [(step, _write(transitions, step)) for step in steps]
        return Recorded(written, transitions.recheck())

    def _transitions(self, tx: Transaction) -> Transitions:
        return Transitions(tx, self._storage.files, self._config, self._freshness, self.batch_at)

    def _commit(self, tenant: str, keys: Collection[str], write: Callable[[Transaction], Value]) -> Value:
        """`write` changes nothing but the catalog, so it can be run again: after an outage, or with more locks."""

        def attempt() -> Value:
            try:
                with self._storage.transaction(tenant, keys) as tx:
                    return write(tx)
            except TooFewLocksError:
                with self._storage.transaction(tenant) as tx:
                    return write(tx)

        return with_retries(attempt, self._config.settings.limits.outage_seconds)


def _write(transitions: Transitions, step: Step) -> NextStep | None:
    """None if its input stays in the same state."""
    match step.result:
        case Admitted():
            return transitions.admitted(step.input, step.result)
        case PagesRead():
            return None
        case Extracted():
            assert step.plan
            return transitions.extracted(step.plan, step.result, step.pages)
        case Failed():
            return transitions.failed(step.input, step.result.cause, step.is_last_attempt)


def _piece_contents(step: Step) -> set[tuple[str, str]]:
    read = pages_in(step.result)
    return {(read.document.file_key, piece) for piece in {page.piece for page in read.pages}} if read else set()


def _keys_of(steps: Sequence[Step]) -> set[str]:
    keys = set()
    for step in steps:
        result = step.result
        if not isinstance(result, Failed):
            keys.add(file_lock(result.document))
        extracted = result.extracted if isinstance(result, Admitted) else result
        if isinstance(extracted, Extracted):
            for entry in (extracted.record, *extracted.parts):
                keys.update(lock_keys(entry))
    return keys
