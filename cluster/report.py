"""A job's report: one HTML file that needs nothing else."""

import time
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from pagemill.cluster.capacity import Host, Machines, Mix
from pagemill.cluster.progress import Sample, Summary
from pagemill.pipeline.intake.retry import with_retries
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.statistics import job_statistics
from pagemill.pipeline.types.settings import Prices, Settings

MAX_FAILURES = 500
BARS = 60
SAVING_SECONDS = 30


@dataclass
class SavedFigures:
    """Keeps in the catalog what it cannot work out afterwards. They are the figures of the job's last run."""

    storage: Storage
    mix: Mix
    machines: Machines
    host: Host
    settings: Settings
    saved_at: float = field(default_factory=time.monotonic)

    def save_now_and_then(self, summary: Summary) -> None:
        """So that a running job has a report too."""
        if time.monotonic() - self.saved_at > SAVING_SECONDS:
            self.save(summary, finished=False)

    def save(self, summary: Summary, finished: bool) -> None:
        self.saved_at = time.monotonic()
        summary.seconds = self.saved_at - summary.started
        figures = self._figures(summary)

        def write() -> None:
            with self.storage.queueing() as tx:
                tx.queue.save_figures(summary.job_id, figures, finished)

        with_retries(write, self.settings.limits.outage_seconds)

    def _figures(self, summary: Summary) -> dict[str, Any]:
        work = self.mix.work(self.settings.rates, bool(self.machines.gpus))
        return {
            "seconds": summary.seconds,
            "predicted_seconds": self.mix.seconds(self.settings.rates, self.machines, self.host),
            "pages": summary.pages.total(),
            "predicted_pages": round(self.mix.pages),
            "stages": {stage: [seconds, summary.stage_seconds[stage]] for stage, seconds in work.items()},
            "timeline": summary.timeline,
            "machines": self.machines._asdict(),
            "prices": self.settings.prices.model_dump(),
        }


def machine_cost(seconds: float, machines: Machines, prices: Prices) -> float:
    return seconds / 3600 * (machines.cores * prices.core_hour + machines.gpus * prices.gpu_hour)


def review_cost(documents: float, prices: Prices) -> float:
    return documents * prices.review_minutes / 60 * prices.reviewer_hour


def _throughput(timeline: list[Sample], seconds: float) -> list[tuple[float, float]]:
    """Native and scanned pages a second, in equal stretches of the run."""
    count = max(1, min(BARS, int(seconds / 2)))

    def sample_at(moment: float) -> Sample:
        earlier = [sample for sample in timeline if sample.seconds <= moment]
        return earlier[-1] if earlier else Sample(0, 0, 0)

    edges = [sample_at(seconds * step / count) for step in range(count + 1)]
    width = seconds / count
    return [
        ((end.native - start.native) / width, (end.scanned - start.scanned) / width) for start, end in pairwise(edges)
    ]


def report_of(storage: Storage, job_id: int) -> str:
    from jinja2 import Environment

    statistics = job_statistics(storage, job_id, MAX_FAILURES)
    figures = statistics.job.figures
    prices = Prices(**figures["prices"])
    timeline = list(map(Sample._make, figures["timeline"]))
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    return (
        Environment(autoescape=True)
        .from_string(template)
        .render(
            **statistics._asdict(),
            figures=figures,
            bars=_throughput(timeline, max(figures["seconds"], 1e-3)),
            machine_cost=machine_cost(figures["seconds"], Machines(**figures["machines"]), prices),
            review_cost=review_cost(statistics.statuses.get("needs_review", 0), prices),
        )
    )
