"""Time each of `features` through each interface, on a small store and a large one.

With BENCHMARK_CATALOG set to the URL of a PostgreSQL database, empty the first time, the large store uses that.
"""

import os
import shlex
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

import uvicorn

import pagemill
from benchmarks.clients import Client, signed_in_tab
from benchmarks.corpus import Corpus
from benchmarks.features import FEATURES, Bench, Feature, Screen
from benchmarks.running import Figure, Run, seconds_of
from benchmarks.sets import write_rows
from benchmarks.stores import RULES, filled_store
from pagemill.cluster.in_process import InProcess
from pagemill.pipeline.jobs.tasks import WorkerConfig
from pagemill.pipeline.store.database import open_storage
from pagemill.pipeline.types.settings import Service as ServiceSettings
from pagemill.serve.api import create_app
from pagemill.serve.hosting import ModelWorker
from pagemill.serve.service import Service
from tests.servers import free_port, until

if TYPE_CHECKING:
    from playwright.sync_api import Page

SMALL = 1_000
LARGE = 100_000
REPEATS = 3
EXAMPLES = RULES.parent


def interfaces(corpus: Corpus) -> Iterator[Figure]:
    """A figure's time is its slowest, and its note has them all."""
    stores = filled_store(corpus, SMALL), filled_store(corpus, LARGE, os.environ.get("BENCHMARK_CATALOG"))
    times: dict[str, dict[str, list[float]]] = {feature.name: defaultdict(list) for feature in FEATURES}
    for store in stores:
        with _bench(corpus, store) as bench:
            for interface, feature, seconds in _timings(bench):
                times[feature.name][interface].append(seconds)
    for name, by_interface in times.items():
        cells = [f"{way} {1000 * small:,.0f} / {1000 * large:,.0f}" for way, (small, large) in by_interface.items()]
        slowest = max(map(max, by_interface.values()))
        yield Figure(name, 1, Run(slowest), note=f"ms, small / large: {'; '.join(cells)}")


def _timings(bench: Bench) -> Iterator[tuple[str, Feature, float]]:
    """Each interface has all its turns in a row, since it undoes and deletes what it has done."""
    for feature in FEATURES:
        if feature.command:
            yield "command", feature, seconds_of(_command, bench, feature.command)
    for feature in FEATURES:
        if feature.python:
            yield "Python", feature, _median_seconds(feature, partial(feature.python, bench))
    for feature in FEATURES:
        if feature.http:
            yield "HTTP", feature, _median_seconds(feature, partial(_request, bench, feature.http))
    with signed_in_tab(bench.client) as tab:
        tab.goto(f"{bench.client.url}/#tokens")
        for feature in FEATURES:
            if feature.page:
                _show(tab, bench, Screen("tokens", ".new-token"))  # so that the last screen is gone
                yield "page", feature, seconds_of(_show, tab, bench, feature.page)


def _median_seconds(feature: Feature, call: Callable[[], object]) -> float:
    return median(seconds_of(call) for _ in range(REPEATS if feature.repeats else 1))


def _command(bench: Bench, line: str) -> None:
    words = [word.format(**bench._asdict()) for word in shlex.split(line)]
    subprocess.run([sys.executable, "-m", "pagemill", *words, "--store", bench.path], capture_output=True, check=True)


def _request(bench: Bench, request: str | Callable[[Bench], object]) -> None:
    if isinstance(request, str):
        bench.client.call("GET", request.format(**bench._asdict()))
    else:
        request(bench)


def _show(tab: "Page", bench: Bench, screen: Screen) -> None:
    tab.evaluate("address => location.hash = address", screen.address.format(**bench._asdict()))
    tab.wait_for_function("selector => document.querySelector(selector)", arg=screen.selector)


@contextmanager
def _bench(corpus: Corpus, path: Path) -> Iterator[Bench]:
    settings = pagemill.Settings(orders=EXAMPLES / "orders.csv", service=ServiceSettings(schemas=(RULES,)))
    store = pagemill.Store(path, settings=settings)
    contract, other_contract = store.table(kind="vendor_review", limit=2).rows
    (held,) = store.table(kind="invoice", status="needs_review", limit=1).rows
    labels = corpus.work / "labels.jsonl"
    invoices = store.table(kind="invoice", limit=100).rows
    write_rows(labels, [{"file": row.name, "fields": {"vendor_name": row.cells["vendor_name"]}} for row in invoices])
    with _serving(path, settings) as url:
        yield Bench(
            path,
            store,
            Client(url, path),
            settings,
            contract=contract.document_id,
            other_contract=other_contract.document_id,
            held=held.document_id,
            labels=labels,
            new_invoice=EXAMPLES / "ordered" / "as-ordered.pdf",
            output=corpus.work / "output",
        )


@contextmanager
def _serving(store: Path, settings: pagemill.Settings) -> Iterator[str]:
    """The API as `pagemill serve` runs it, but with its worker in this process. The group `service` has Ray's."""
    config = WorkerConfig.of(str(store), settings)
    worker = ModelWorker(config)
    worker.warm_up(reads_scans=False)
    service = Service(config, open_storage(store, settings, create=False), partial(InProcess, worker), lambda *_: None)
    server = uvicorn.Server(uvicorn.Config(create_app(service), port=free_port(), log_level="warning"))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        until(lambda: server.started)
        yield f"http://127.0.0.1:{server.config.port}"
    finally:
        server.should_exit = True
        thread.join()
        worker.readers.close()
