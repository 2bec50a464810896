"""Tasks that wait for a worker. Tenants take turns."""

import threading
from collections import deque
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from pagemill.pipeline.jobs.tasks import Admit, Extract, Task
from pagemill.pipeline.types.settings import Rates

MAX_TASKS = 500  # in a batch
GPU_BATCH_PAGES = 30
SHORTEST_BATCH = 0.2  # seconds


class Lane(Enum):
    """In order of precedence. Finishing a document goes before starting one, and no native page waits behind scans."""

    EXTRACT = auto()
    READ = auto()
    ADMIT = auto()
    SCAN = auto()


ALL_LANES = tuple(Lane)


class Queued(NamedTuple):
    """`seconds` is what the capacity model expects of it. One that failed `is_alone`, to take no other down."""

    task: Task
    seconds: float
    is_alone: bool = False

    @property
    def lane(self) -> Lane:
        if isinstance(self.task, Admit):
            return Lane.ADMIT
        if isinstance(self.task, Extract):
            return Lane.EXTRACT
        return Lane.SCAN if self.task.ocr else Lane.READ


class Appetite(NamedTuple):
    """The batches that a pool of so many `workers` takes, in seconds of a core."""

    lanes: Sequence[Lane]
    workers: int
    longest: float
    shortest: float = SHORTEST_BATCH

    @classmethod
    def of_gpu(cls, rates: Rates) -> "Appetite":
        """Scans only, and as many pages at once as there are, up to what a GPU takes together."""
        seconds = GPU_BATCH_PAGES * rates.ocr
        return cls([Lane.SCAN], workers=1, longest=seconds, shortest=seconds)


class _Backlog:
    """One tenant's."""

    def __init__(self) -> None:
        self.lanes = {lane: deque[Queued]() for lane in Lane}
        self.seconds = dict.fromkeys(Lane, 0.0)

    def take(self, lanes: Sequence[Lane], seconds: float) -> list[Queued]:
        batch: list[Queued] = []
        for lane in lanes:
            waiting = self.lanes[lane]
            while waiting and seconds > 0 and len(batch) < MAX_TASKS:
                if batch and (waiting[0].is_alone or batch[0].is_alone):
                    return batch
                batch.append(waiting.popleft())
                seconds -= batch[-1].seconds
                self.seconds[lane] -= batch[-1].seconds
        return batch


class TaskQueue:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._backlogs: dict[str, _Backlog] = {}  # by tenant, in the order of their turns

    def put(self, tasks: Iterable[Queued], at_front: bool = False) -> None:
        with self._changed:
            if at_front:
                tasks = reversed(list(tasks))
            for queued in tasks:
                backlog = self._backlog_of(queued.task.tenant)
                waiting = backlog.lanes[queued.lane]
                waiting.insert(0 if at_front else len(waiting), queued)
                backlog.seconds[queued.lane] += queued.seconds
            self._changed.notify_all()

    def take(self, appetite: Appetite, stop: threading.Event) -> list[Queued]:
        """Waits for a batch of one tenant's tasks. It is empty only once `stop` is set, with `wake` after it."""
        lanes = appetite.lanes
        with self._changed:
            self._changed.wait_for(lambda: stop.is_set() or self._next_tenant(lanes) is not None)
            tenant = self._next_tenant(lanes)
            if stop.is_set() or tenant is None:
                return []
            backlog = self._backlogs.pop(tenant)
            # Batches shrink as the work runs out, so that the workers finish together.
            even_share = sum(backlog.seconds[lane] for lane in lanes) / (2 * appetite.workers)
            batch = backlog.take(lanes, min(appetite.longest, max(appetite.shortest, even_share)))
            if any(backlog.lanes.values()):
                self._backlogs[tenant] = backlog
            return batch

    def seconds(self, tenant: str) -> dict[Lane, float]:
        with self._changed:
            return dict(self._backlogs.get(tenant, _Backlog()).seconds)

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _backlog_of(self, tenant: str) -> _Backlog:
        if tenant not in self._backlogs:
            self._backlogs[tenant] = _Backlog()
        return self._backlogs[tenant]

    def _next_tenant(self, lanes: Sequence[Lane]) -> str | None:
        for tenant, backlog in self._backlogs.items():
            if any(backlog.lanes[lane] for lane in lanes):
                return tenant
        return None
