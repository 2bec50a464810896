"""`pagemill serve` itself, on Ray Serve: from an upload to its record."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.clients import Client
from benchmarks.corpus import Corpus
from benchmarks.running import Figure, Run, p95, seconds_of
from tests.servers import RunningService

UPLOADS = 20
FLOOD = 800


@contextmanager
def running_service(corpus: Corpus) -> Iterator[tuple[str, Path]]:
    """Its URL, and its new store."""
    store = corpus.new_store()
    running = RunningService(store, corpus.work / "service.log").start()
    try:
        yield running.url, store
    finally:
        running.stop()


def service(corpus: Corpus) -> Iterator[Figure]:
    """One upload at a time, from the first that the service gets."""
    inputs = {
        "one-page invoice": (1, corpus.made_invoices(UPLOADS)),
        "10-page contract": (10, corpus.ten_page_contracts()[:UPLOADS]),
        "100-page scan": (100, [corpus.one_file(100, scanned=True)]),
    }
    started = time.perf_counter()
    with running_service(corpus) as (url, store):
        yield Figure("serve: to its first answer", 1, Run(time.perf_counter() - started))
        client = Client(url, store)
        for name, (pages, paths) in inputs.items():
            seconds = [seconds_of(client.wait_for_record, path.read_bytes()) for path in paths]
            note = f"of {len(seconds)}; median {median(seconds):.2f} s, and the first {seconds[0]:.2f} s"
            yield Figure(f"HTTP: {name} to record, p95", pages, p95(seconds), note=note)


def fairness(corpus: Corpus) -> Iterator[Figure]:
    """One tenant's invoices, one after another, for as long as another's flood of uploads is being worked off."""
    flood = [path.read_bytes() for path in corpus.made_invoices(FLOOD)]
    invoices = iter(flood)
    waits = []
    with running_service(corpus) as (url, store), ThreadPoolExecutor(8) as threads:
        flooding = Client(url, store, tenant="flooding")
        waiting = Client(url, store, tenant="waiting")
        alone = seconds_of(waiting.wait_for_record, next(invoices))
        *_, last = [threads.submit(flooding.upload, content) for content in flood]
        while not last.done() or flooding.is_processing(last.result()):
            waits.append(seconds_of(waiting.wait_for_record, next(invoices)))
            time.sleep(1)
    note = f"the longest of {len(waits)}; median {median(waits):.2f} s, and {alone:.2f} s without the flood"
    yield Figure(f"HTTP: an invoice to record during another tenant's {FLOOD}", 1, Run(max(waits)), note=note)
