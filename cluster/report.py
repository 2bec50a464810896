"""A job's report: one HTML file that needs nothing else."""

from itertools import pairwise
from pathlib import Path
from typing import Any

from sqlalchemy import Engine, func, select

from pagemill.cluster.capacity import Machines, Mix
from pagemill.cluster.progress import Summary
from pagemill.pipeline.store.catalog import LISTED, Catalog
from pagemill.pipeline.store.queue import SAME_VERSION, SET_ASIDE
from pagemill.pipeline.store.tables import documents, inputs, jobs, pages, records
from pagemill.pipeline.types.errors import NotFoundError
from pagemill.pipeline.types.record import Record
from pagemill.pipeline.types.settings import Prices, Settings

MOST_FAILURES = 500
BARS = 60


def figures_of(summary: Summary, mix: Mix, machines: Machines, settings: Settings, on_ray: bool) -> dict[str, Any]:
    """What the catalog cannot work out afterwards. They are those of the job's last run."""
    work = mix.work(settings.rates, bool(machines.gpus))
    return {
        "seconds": summary.seconds,
        "predicted_seconds": mix.seconds(settings.rates, machines) if on_ray else sum(work.values()),
        "pages": summary.pages.total(),
        "predicted_pages": round(mix.pages),
        "stages": {stage: [seconds, summary.stage_seconds[stage]] for stage, seconds in work.items()},
        "timeline": summary.timeline,
        "machines": machines._asdict(),
        "prices": settings.prices.model_dump(),
    }


def machine_cost(seconds: float, machines: Machines, prices: Prices) -> float:
    return seconds / 3600 * (machines.cores * prices.core_hour + machines.gpus * prices.gpu_hour)


def review_cost(documents: float, prices: Prices) -> float:
    return documents * prices.review_minutes / 60 * prices.reviewer_hour


def _throughput(timeline: list[list[float]], seconds: float) -> list[tuple[float, float]]:
    """Native and scanned pages a second, in equal stretches of the run."""
    count = max(1, min(BARS, int(seconds / 2)))
    edges = [
        next((moment for moment in reversed(timeline) if moment[0] <= seconds * step / count), [0, 0, 0])
        for step in range(count + 1)
    ]
    return [((b[1] - a[1]) * count / seconds, (b[2] - a[2]) * count / seconds) for a, b in pairwise(edges)]


def job_of(catalog: Catalog, wanted: int | None) -> int:
    """The tenant's job of that number, or else its last."""
    own = select(func.max(jobs.c.id)).where(jobs.c.tenant == catalog.tenant, *[jobs.c.id == wanted] * bool(wanted))
    with catalog.engine.connect() as connection:
        if job_id := connection.scalar(own):
            return job_id
    raise NotFoundError("no_job", "The store has no such job.")


def report_of(engine: Engine, job_id: int) -> str:
    from jinja2 import Environment

    files = (
        select(documents.c.file_key).select_from(inputs.join(documents, SAME_VERSION)).where(inputs.c.job_id == job_id)
    )
    own = documents.c.file_key.in_(files.correlate(None)) & LISTED
    by_page = select(*pages.c["route", "status", "poor"], func.count()).where(pages.c.file_key.in_(files))
    failed = select(records.c.body).where(
        own,
        documents.c.status.in_(["failed", "rejected"])
        | documents.c.file_key.in_(
            select(pages.c.file_key).where(pages.c.status == "failed", pages.c.file_key.in_(files))
        ),
        *(records.c[name] == documents.c[name] for name in ("document_id", "version", "revision")),
    )
    with engine.connect() as connection:
        job = connection.execute(select(jobs).filter_by(id=job_id)).first()
        if job is None or job.figures is None:
            raise NotFoundError("no_job", f"Job {job_id} has no figures yet.")
        statuses = dict(
            connection.execute(select(documents.c.status, func.count()).where(own).group_by(documents.c.status)).all()
        )
        page_counts = connection.execute(by_page.group_by(*pages.c["route", "status", "poor"])).all()
        failures = [Record.model_validate_json(body) for body in connection.scalars(failed.limit(MOST_FAILURES))]
        by_state = select(inputs.c.state, func.count(), func.sum(inputs.c.attempts)).filter_by(job_id=job_id)
        states = connection.execute(by_state.group_by(inputs.c.state)).all()
    figures, prices = job.figures, Prices(**job.figures["prices"])
    template = Environment(autoescape=True).from_string(
        Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    )
    return template.render(
        job=job,
        figures=figures,
        statuses=statuses,
        page_counts=page_counts,
        failures=failures,
        set_aside=sum(count for state, count, _ in states if state == SET_ASIDE),
        retries=sum(attempts for _, _, attempts in states),
        bars=_throughput(figures["timeline"], max(figures["seconds"], 1e-3)),
        machine_cost=machine_cost(figures["seconds"], Machines(**figures["machines"]), prices),
        review_cost=review_cost(statuses.get("needs_review", 0), prices),
    )
