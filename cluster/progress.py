"""What a job has done so far."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from pagemill.pipeline.store.entries import PageEntry
from pagemill.pipeline.types.record import RecordStatus

if TYPE_CHECKING:
    from pagemill.pipeline.jobs.steps import Finished

MAX_PROBLEMS = 20
MAX_SAMPLES = 400


class Sample(NamedTuple):
    """How many pages had been read, so many seconds into a run."""

    seconds: float
    native: int
    scanned: int


@dataclass
class Summary:
    """`statuses` counts the records of the input files; `known` files needed no new work.

    `pages` counts those read in this run by route, or as `failed`. `problems` names the first few files
    that were rejected or failed, each with its cause. `report` is where the job's report was written, and
    `cores` is how many its workers had.
    """

    job_id: int = 0
    files: int = 0
    admitted: int = 0
    known: int = 0
    retries: int = 0
    cores: float = 1
    pages_expected: int = 0
    statuses: Counter[RecordStatus] = field(default_factory=Counter)
    pages: Counter[str] = field(default_factory=Counter)
    problems: list[tuple[str, str]] = field(default_factory=list)
    seconds: float = 0
    stage_seconds: Counter[Any] = field(default_factory=Counter)
    timeline: list[Sample] = field(default_factory=list)
    report: str | None = None
    started: float = field(default_factory=time.monotonic, repr=False)

    @property
    def ok(self) -> bool:
        """Every document was processed. One that needs review was."""
        return not (self.statuses["failed"] or self.statuses["rejected"])

    @property
    def scans(self) -> int:
        return self.pages["ocr"] + self.pages["vlm"]

    @property
    def pages_projected(self) -> int:
        """How many pages the job will read, if the files to come are like those so far."""
        return round(self.pages_expected * max(1, self.files / max(self.admitted, 1)))

    def count_pages(self, pages: Sequence[PageEntry]) -> None:
        if not pages:
            return
        self.pages.update("failed" if page.status == "failed" else page.route for page in pages)
        now = time.monotonic() - self.started
        timeline = self.timeline
        # The last sample is always now, and the others thin out as the job grows.
        if len(timeline) > 1 and now - timeline[-2].seconds < max(0.5, now / MAX_SAMPLES):
            timeline.pop()
        timeline.append(Sample(now, self.pages["native"], self.scans))
        if len(timeline) > MAX_SAMPLES:
            del timeline[1:-1:2]

    def count_records(self, finished: "Finished") -> None:
        self.files += finished.queued
        is_for_attachment = finished.input.force  # an agreement, read again for its attachment's sake
        if not is_for_attachment:
            self.statuses.update(finished.statuses)
            self.known += finished.was_known
        if finished.cause and len(self.problems) < MAX_PROBLEMS:
            self.problems.append((finished.document.name, finished.cause))
