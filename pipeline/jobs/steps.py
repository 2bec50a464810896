"""A task that has come back, what follows from it, and the transaction in which that is decided."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from pagemill.pipeline.jobs.freshness import Freshness
from pagemill.pipeline.jobs.linking import Linker
from pagemill.pipeline.jobs.planning import Plan, Planner
from pagemill.pipeline.jobs.tasks import Admit, Admitted, Extracted, Result, Task, WorkerConfig
from pagemill.pipeline.store.entries import Input, PageEntry
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.record import RecordStatus


class Step(NamedTuple):
    """A task with its result. One that brings records has, once it is planned, the `pages` that they were made from."""

    input: Input
    task: Task
    result: Result
    is_last_attempt: bool = False
    plan: Plan | None = None
    pages: Sequence[PageEntry] = ()

    @property
    def tenant(self) -> str:
        return self.input.tenant

    @property
    def documents(self) -> list[Document]:
        """Those whose files its worker may have written."""
        if isinstance(self.result, Admitted):
            return [self.result.document, *(member.document for member in self.result.members)]
        document = self.task.kept if isinstance(self.task, Admit) else self.task.document
        return [document] if document else []

    @property
    def extracted(self) -> Extracted | None:
        if isinstance(self.result, Admitted):
            return self.result.extracted
        return self.result if isinstance(self.result, Extracted) else None


class Finished(NamedTuple):
    """An input that has its records. `queued` is how many inputs it gave rise to."""

    input: Input
    document: Document
    statuses: Sequence[RecordStatus]
    cause: str | None = None
    was_known: bool = False
    queued: int = 0
    is_set_aside: bool = False


class Admission(NamedTuple):
    """An input that must go to a worker before anything can be planned for it."""

    input: Input


NextStep = Admission | Plan | Finished


class Recorded(NamedTuple):
    """What one transaction made of its steps.

    Those that are `done` come with what is next for their input, unless it stays in the same state. Those that are
    `unpublished` go on to the next transaction. `moved` corrects the job's counts of statuses.
    """

    done: list[tuple[Step, NextStep | None]]
    unpublished: Sequence[Step] = ()
    moved: Counter[RecordStatus] = Counter()


class Batch:
    """One transaction of a job, for one tenant. It changes nothing in the driver's memory, so it can be run again."""

    def __init__(
        self,
        tx: Transaction,
        tenant: str,
        files: Files,
        config: WorkerConfig,
        freshness: Freshness,
        batch_at: datetime | None,
    ) -> None:
        self.tx = tx
        self.tenant = tenant
        self.files = files
        self.config = config
        self.freshness = freshness
        self.batch_at = batch_at
        self.planner = Planner(tx, freshness)
        self.linker = Linker(tx, tenant)

    def recheck(self) -> Counter[RecordStatus]:
        """The last step: the records that name those just written. Returns how that moves the job's own counts."""
        moved = Counter[RecordStatus]()
        for change in self.linker.recheck():
            if change.arrived_at == self.batch_at:
                moved[change.before] -= 1
                moved[change.after] += 1
        return moved
