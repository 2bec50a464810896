"""How long a task spends in each stage, for a job's report and its capacity model."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class StageClock:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        """Time that an inner stage took is that stage's alone."""
        started = time.perf_counter()
        counted_before = sum(self.seconds.values())
        try:
            yield
        finally:
            in_inner_stages = sum(self.seconds.values()) - counted_before
            self.seconds[stage] += time.perf_counter() - started - in_inner_stages
