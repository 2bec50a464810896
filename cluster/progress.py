"""What a job has done so far."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pagemill.pipeline.store.entries import Receipt
from pagemill.pipeline.types.record import RecordStatus

if TYPE_CHECKING:
    from pagemill.pipeline.jobs.transitions import Ended

MOST_PROBLEMS = 20
MOST_MOMENTS = 400


@dataclass
class Summary:
    """`statuses` counts the records of the input files; `known` files needed no new work.

    `pages` counts those read in this run by route, or as `failed`. `problems` names the first few files
    that were rejected or failed, each with its cause. `report` is where the job's report was written.
    """

    job_id: int = 0
    files: int = 0
    admitted: int = 0
    known: int = 0
    retries: int = 0
    pages_expected: int = 0
    statuses: Counter[RecordStatus] = field(default_factory=Counter)
    pages: Counter[str] = field(default_factory=Counter)
    problems: list[tuple[str, str]] = field(default_factory=list)
    seconds: float = 0
    stage_seconds: Counter[Any] = field(default_factory=Counter)
    timeline: list[tuple[float, int, int]] = field(default_factory=list)  # seconds, native pages, scanned pages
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

    def count_pages(self, receipts: Iterable[Receipt]) -> None:
        self.pages.update("failed" if receipt.status == "failed" else receipt.route for receipt in receipts)
        now, timeline = time.monotonic() - self.started, self.timeline
        # The last moment is always now, and the others thin out as the job grows.
        if len(timeline) > 1 and now - timeline[-2][0] < max(0.5, now / MOST_MOMENTS):
            timeline.pop()
        timeline.append((now, self.pages["native"], self.scans))
        if len(timeline) > MOST_MOMENTS:
            del timeline[1:-1:2]

    def count_records(self, ended: "Ended") -> None:
        self.files += ended.queued
        if not (ended.input.again and ended.input.schema_key == "none"):  # an agreement, read for its attachment's sake
            self.statuses.update(ended.statuses)
            self.known += ended.was_known
        if ended.cause and len(self.problems) < MOST_PROBLEMS:
            self.problems.append((ended.document.name, ended.cause))
