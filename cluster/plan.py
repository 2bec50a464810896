"""`pagemill plan`: the machines, hours and money that a workload needs. docs/capacity.md gives each formula."""

import math
from typing import Any

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from pagemill.cluster.capacity import ASSUMED_RATES, ONE_SCAN, Machines, Mix
from pagemill.cluster.report import machine_cost, review_cost
from pagemill.pipeline.types.settings import Prices, Rates
from pagemill.pipeline.types.user_files import Strict, validated

MONTH_SECONDS = 30 * 24 * 3600
REVIEWER_HOURS = 160  # a month
LONG_DOCUMENT = 100  # pages
ASSUMED = "assumed, never measured"


class Workload(Strict):
    """`scan_seconds` replaces the OCR tiers' rates, and `scan_workers` asks how a given number of them would fare."""

    documents_per_month: PositiveFloat
    pages_per_document: PositiveFloat
    scan_share: float = Field(ge=0, le=1)
    scan_seconds: PositiveFloat | None = None
    peak_factor: float = Field(default=10, ge=1)
    utilisation: float = Field(default=0.7, gt=0, le=1)
    peak_hours: NonNegativeFloat = 1
    scan_workers: PositiveInt | None = None
    review_share: float = Field(default=0.1, ge=0, le=1)
    gpu: bool = False


def plan(load: Workload, rates: Rates, prices: Prices) -> dict[str, Any]:
    if load.scan_seconds:
        rates = rates.model_copy(
            update={"ocr": load.scan_seconds, "gpu_feeding": load.scan_seconds, "careful": 0, "vision": 0}
        )
    month = Mix(load.documents_per_month, load.documents_per_month * load.pages_per_document, load.scan_share)
    at_peak = load.peak_factor / MONTH_SECONDS
    work = month.work(rates, load.gpu)
    cpu_work, ocr_work = month.pool_work(rates, load.gpu)
    scans = month.pages * load.scan_share
    scan_seconds = ONE_SCAN.pool_work(rates, load.gpu).ocr

    def needed(seconds_a_month: float) -> int:
        return math.ceil(seconds_a_month * at_peak / load.utilisation - 1e-9)

    cpu_workers = max(1, needed(cpu_work))
    scan_workers = load.scan_workers or needed(ocr_work)
    machines = Machines(cpu_workers + scan_workers + 1, needed(scans * rates.gpu) if load.gpu else 0)
    review_hours = month.documents * load.review_share * prices.review_minutes / 60
    reviewers = math.ceil(review_hours / REVIEWER_HOURS / load.utilisation)
    busy = {
        "native": cpu_work * at_peak / cpu_workers,
        "ocr": ocr_work * at_peak / max(scan_workers, 1),
        "gpu": scans * rates.gpu * at_peak / machines.gpus if machines.gpus else 0,
        "driver": month.bounds(rates, machines)["driver"] * at_peak,
    }
    served = min(scan_workers / scan_seconds, machines.gpus / rates.gpu if machines.gpus else math.inf)
    backlog = max(0.0, scans * at_peak - served) * load.peak_hours * 3600
    spare = served - scans / MONTH_SECONDS
    least = math.ceil(LONG_DOCUMENT / max(scan_workers, 1)) * scan_seconds
    wait = _p95_wait(busy["ocr"], load.pages_per_document / max(served, 1e-9), backlog, served)
    machines_cost = machine_cost(MONTH_SECONDS, machines, prices)
    reviews_cost = review_cost(month.documents * load.review_share, prices)
    cost = machines_cost + reviews_cost
    accepted = month.documents * (1 - load.review_share)
    return {
        "pages_per_month": month.pages,
        "pages_per_second": month.pages / MONTH_SECONDS,
        "peak_pages_per_second": month.pages * at_peak,
        "peak_scan_pages_per_second": scans * at_peak,
        "scan_seconds": scan_seconds,
        "scan_workers": scan_workers,
        "fewest_scan_workers": math.ceil(ocr_work * at_peak - 1e-9),
        "scan_pages_served_per_second": served,
        "native_workers": cpu_workers,
        "cpus": machines.cores,
        "gpus": machines.gpus,
        "reviewers": reviewers,
        "cores_busy_at_peak": {stage: seconds * at_peak for stage, seconds in work.items()},
        "utilisation_at_peak": busy | {"review": review_hours / REVIEWER_HOURS / max(reviewers, 1)},
        "bottleneck": max(busy, key=busy.__getitem__),
        "backlog_pages_after_peak": backlog,
        "seconds_to_drain": _seconds_to_drain(backlog, spare),
        "least_seconds_for_100_scanned_pages": least,
        "p95_seconds_for_100_scanned_pages": least + wait,
        "review_hours_per_month": review_hours,
        "review_cost_per_month": reviews_cost,
        "machine_cost_per_month": machines_cost,
        "cost_per_month": cost,
        "cost_per_page": cost / month.pages,
        "cost_per_document": cost / month.documents,
        "cost_per_accepted_record": cost / accepted if accepted else None,
    }


def with_prices(prices: Prices, **given: float | None) -> Prices:
    changes = {name: price for name, price in given.items() if price is not None}
    return validated(Prices, dict(prices, **changes), "plan")


def about_rates(rates: Rates, configured: Rates, uses_gpus: bool) -> dict[str, Any]:
    """What a plan says of the rates that it rests on."""
    about: dict[str, Any] = {"rates": rates.model_dump(), "rate_sources": _rate_sources(rates, configured)}
    if uses_gpus and assumed_rates(rates, configured) & {"gpu", "gpu_feeding"}:
        about["warning"] = "The GPU rates are assumed, so every figure for scans here is a guess."
    return about


def assumed_rates(rates: Rates, configured: Rates) -> set[str]:
    return {name for name, source in _rate_sources(rates, configured).items() if source == ASSUMED}


def _rate_sources(rates: Rates, configured: Rates) -> dict[str, str]:
    """Where each of `rates` comes from. They differ from the `configured` ones where a sample was measured."""
    defaults = Rates()
    sources = {}
    for name, rate in rates:
        if rate != getattr(configured, name):
            sources[name] = "measured on your sample"
        elif rate != getattr(defaults, name):
            sources[name] = "from your settings"
        elif name in ASSUMED_RATES:
            sources[name] = ASSUMED
        else:
            sources[name] = "measured on two Arm cores"
    return sources


def _seconds_to_drain(backlog: float, spare_rate: float) -> float | None:
    """None if it never drains."""
    if not backlog:
        return 0
    return backlog / spare_rate if spare_rate > 0 else None


def _p95_wait(busy: float, document_seconds: float, backlog: float, served: float) -> float:
    """At the peak. A document spreads over the whole pool, so the pool is one server: an M/M/1 queue."""
    if busy >= 1:
        return 0.95 * backlog / served
    return document_seconds / (1 - busy) * math.log(20 * busy) if busy > 0.05 else 0


def backfill(mix: Mix, rates: Rates, prices: Prices, machines: Machines, review_share: float) -> dict[str, Any]:
    """One job over all of `mix`, on these machines."""
    seconds = mix.seconds(rates, machines, mix.host(rates, machines))
    bounds = mix.bounds(rates, machines)
    reviews = mix.documents * review_share if mix.has_fields else 0
    return {
        "documents": mix.documents,
        "pages": mix.pages,
        "scan_share": mix.scan_share,
        "cores": machines.cores,
        "gpus": machines.gpus,
        "seconds": seconds,
        "bottleneck": max(bounds, key=bounds.__getitem__),
        "machine_cost": machine_cost(seconds, machines, prices),
        "review_cost": review_cost(reviews, prices),
    }
