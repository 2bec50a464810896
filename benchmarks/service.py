"""A warm `pagemill serve`, over HTTP. Its store holds 100,000 pages."""

import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import requests

from benchmarks.corpus import Corpus
from benchmarks.driver import contract_samples, driven
from benchmarks.running import Figure, Run, p95, timed
from pagemill import Settings
from pagemill.pipeline.store.database import open_storage
from pagemill.pipeline.store.tokens import create_token
from tests.servers import RunningService

FLOOD = 800
FILTERS: list[dict[str, str]] = [{}, {"kind": "contract"}, {"party": "inc"}]
QUERIES = [
    "the agreement",
    "confidential information",
    '"governing law"',
    "indemnify",
    "termination notice days",
    "zyzzyva",
    "delaware",
    "royalty",
]


def _seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


class Client(requests.Session):
    def __init__(self, url: str, store: Path, tenant: str) -> None:
        super().__init__()
        self.url = url
        self.token = create_token(open_storage(store, Settings(), create=False), tenant, "admin")
        self.headers["Authorization"] = f"Bearer {self.token}"

    def upload(self, content: bytes) -> str:
        """Returns the address of its record."""
        accepted = self.post(f"{self.url}/documents", files={"file": content}).json()
        return self.url + "/documents/{document_id}/extractions/{version}".format(**accepted)

    def is_processing(self, address: str) -> bool:
        return self.get(address).json()["status"] == "processing"

    def record_of(self, content: bytes) -> None:
        address = self.upload(content)
        started = time.perf_counter()
        while self.is_processing(address):
            time.sleep(0.02 + (time.perf_counter() - started) / 50)

    def search(self, **asked: Any) -> None:
        self.get(f"{self.url}/search", params=asked).raise_for_status()


def service(corpus: Corpus) -> Iterator[Figure]:
    store = corpus.new_store()
    driven(store, Settings(), contract_samples(corpus), documents=10_000, length=10)
    contracts = corpus.ten_page_contracts()
    scan = corpus.one_file(100, scanned=True)
    running = RunningService(store, corpus.work / "service.log").start()
    try:
        client = Client(running.url, store, "default")
        contents = [contracts[number % len(contracts)].read_bytes() + f"\n%{number}\n".encode() for number in range(63)]
        yield Figure(
            "HTTP: 10-page contract to record, p95",
            10,
            p95([_seconds(partial(client.record_of, one)) for one in contents][3:]),
        )
        yield Figure("HTTP: 100-page scan to record", 100, Run(_seconds(partial(client.record_of, scan.read_bytes()))))
        asked = [dict(filters, q=query) for query in QUERIES for filters in FILTERS] * 4
        yield Figure(
            "HTTP: search of 100,000 pages, p95", 1, p95([_seconds(partial(client.search, **one)) for one in asked])
        )
        yield Figure(
            "command: search of 100,000 pages", 1, timed("-m", "pagemill", "search", "indemnify", "--store", store)
        )
    finally:
        running.stop()


def fairness(corpus: Corpus) -> Iterator[Figure]:
    """One tenant's invoices, one after another, for as long as another's flood of uploads is being worked off."""
    store = corpus.new_store()
    flood = [path.read_bytes() for path in corpus.made_invoices(FLOOD)]
    running = RunningService(store, corpus.work / "service.log").start()
    try:
        first, second = (Client(running.url, store, tenant) for tenant in ("flooding", "waiting"))
        alone = _seconds(partial(second.record_of, flood[0]))
        waits: list[float] = []
        with ThreadPoolExecutor(8) as threads:
            sent = [threads.submit(first.upload, content) for content in flood]
            while not sent[-1].done() or first.is_processing(sent[-1].result()):
                waits.append(_seconds(partial(second.record_of, flood[len(waits) + 1])))
                time.sleep(1)
    finally:
        running.stop()
    note = f"the longest of {len(waits)}; median {statistics.median(waits):.2f} s, and {alone:.2f} s without the flood"
    yield Figure(f"HTTP: an invoice to record during another tenant's {FLOOD}", 1, Run(max(waits)), note=note)
