"""Prometheus metrics. They count the whole service, and name no tenant or document."""

from collections.abc import Iterator, Mapping
from typing import Any

from prometheus_client import CollectorRegistry, Histogram, Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from pagemill.cluster.capacity import Mix
from pagemill.serve.service import Service


class Metrics(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service
        self.registry = CollectorRegistry()
        self.requests = Histogram(
            "pagemill_request_seconds", "Time to answer, by route.", ["route"], registry=self.registry
        )
        self.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        dispatcher = self._service.dispatcher
        summary = dispatcher.summary
        stage_seconds = Mix(0, 0, 0).work(self._service.settings.rates)  # every stage, at zero
        stage_seconds.update(summary.stage_seconds)
        yield _counter("pagemill_stage_seconds", "Workers' time in each stage.", "stage", stage_seconds)
        yield _counter("pagemill_pages", "Pages read by each route, or failed.", "route", summary.pages)
        yield _counter("pagemill_records", "Records published.", "status", summary.statuses)
        yield CounterMetricFamily("pagemill_retries", "Tasks that failed and were tried again.", summary.retries)
        with self._service.storage.reading() as tx:
            waiting = tx.queue.count_waiting(dispatcher.job_id)
        yield GaugeMetricFamily("pagemill_waiting_uploads", "Uploads with no record yet.", waiting)


def _counter(name: str, meaning: str, label: str, counts: Mapping[Any, float]) -> Metric:
    family = CounterMetricFamily(name, meaning, labels=[label])
    for value, count in dict(counts).items():  # a copy, since the driver's thread goes on counting
        family.add_metric([value], count)
    return family
