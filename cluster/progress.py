"""What a job has done so far."""

from collections import Counter
from dataclasses import dataclass, field

from pagemill.pipeline.record import RecordStatus

MOST_PROBLEMS = 20


@dataclass
class Summary:
    """`statuses` counts input files by their record's status; `known` of them needed no new work.

    `pages` counts those read in this job by route, or as `failed`. `problems` names the first few files
    that were rejected or failed, each with its cause.
    """

    files: int = 0
    admitted: int = 0
    known: int = 0
    pages_expected: int = 0
    statuses: Counter[RecordStatus] = field(default_factory=Counter)
    pages: Counter[str] = field(default_factory=Counter)
    problems: list[tuple[str, str]] = field(default_factory=list)
    seconds: float = 0

    @property
    def ok(self) -> bool:
        """Every document was processed. One that needs review was."""
        return not (self.statuses["failed"] or self.statuses["rejected"])

    @property
    def pages_projected(self) -> int:
        """How many pages the job will read, if the files to come are like those so far."""
        return round(self.pages_expected * self.files / max(self.admitted, 1))
