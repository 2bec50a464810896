"""Prometheus metrics. They count the whole service, and name no tenant or document."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram, Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from pagemill.cluster.capacity import Mix
from pagemill.pipeline.store.queue import Queue
from pagemill.serve.service import Service


class Metrics(Collector):
    def __init__(self, service: Service) -> None:
        self._service, self.registry = service, CollectorRegistry()
        self.requests = Histogram(
            "pagemill_request_seconds", "Time to answer, by route.", ["route"], registry=self.registry
        )
        self.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        dispatcher = self._service.dispatcher
        summary, stages = dispatcher.summary, Mix(0, 0, 0).work(self._service.settings.rates)
        for name, meaning, label, counts in (
            ("stage_seconds", "Workers' time in each stage.", "stage", stages | dict(summary.stage_seconds)),
            ("pages", "Pages read by each route, or failed.", "route", dict(summary.pages)),
            ("records", "Records published.", "status", dict(summary.statuses)),
        ):
            family = CounterMetricFamily(f"pagemill_{name}", meaning, labels=[label])
            for value, count in counts.items():
                family.add_metric([value], count)
            yield family
        yield CounterMetricFamily("pagemill_retries", "Tasks that failed and were tried again.", summary.retries)
        with self._service.storage.engine.connect() as connection:
            yield GaugeMetricFamily(
                "pagemill_waiting_uploads", "Uploads with no record yet.", Queue(connection).count(dispatcher.job_id)
            )
