"""Follow a drop folder."""

import time
from collections.abc import Callable, Iterable

from pagemill.pipeline.intake.inputs import Listed

POLL_SECONDS = 2
_UNFINISHED = (".part", ".partial", ".crdownload", ".tmp", ".filepart")


class Watch:
    """A file is taken once it has stayed the same from one look to the next, since it may still be being written."""

    def __init__(self, listing: Callable[[], Iterable[Listed]]) -> None:
        self._listing = listing
        self._next_look = 0.0
        self._seen: set[Listed] = set()
        self._taken: set[Listed] = set()

    def settled(self) -> list[Listed]:
        started = time.monotonic()
        if started < self._next_look:
            return []
        present = {
            listed
            for listed in self._listing()
            if not listed.uri.endswith(_UNFINISHED) and not listed.stamp.startswith("0 ")
        }
        unchanged = present & self._seen
        new = sorted(unchanged - self._taken)
        self._seen = present
        self._taken = unchanged
        self._next_look = time.monotonic() + max(POLL_SECONDS, 10 * (time.monotonic() - started))
        return new
