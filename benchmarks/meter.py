"""Share a process's CPU time out among the stages of its work."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

DEVICE = "device"  # the stage that is not the host's


class Meter(ExitStack):
    """While it is open, it charges each moment of CPU time to the innermost stage that is running."""

    def __init__(self) -> None:
        super().__init__()
        self.seconds: dict[str, float] = defaultdict(float)
        self.counts: dict[str, float] = defaultdict(float)
        self._running = ["nothing"]
        self._since = time.process_time()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self._charge()
        self._running.append(name)
        try:
            yield
        finally:
            self._charge()
            self._running.pop()

    def watch(self, name: str, owner: object, *functions: str) -> None:
        for function in functions:
            self.wrap(owner, function, self.stage(name))

    def wrap(self, owner: object, function: str, wrapper: Callable[[Any], Any]) -> None:
        self.enter_context(patch.object(owner, function, wrapper(getattr(owner, function))))

    def _charge(self) -> None:
        now = time.process_time()
        self.seconds[self._running[-1]] += now - self._since
        self._since = now
