"""A warm `pagemill serve`, over HTTP. Its store holds 100,000 pages."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import requests

from benchmarks.corpus import Corpus
from benchmarks.driver import filled
from benchmarks.running import Figure, Run, p95, timed
from pagemill import Settings
from pagemill.pipeline.store.database import open_storage
from pagemill.pipeline.store.tokens import create_token
from tests.servers import RunningService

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

    def record_of(self, content: bytes) -> None:
        path = "/documents/{document_id}/extractions/{version}".format(
            **self.post(f"{self.url}/documents", files={"file": content}).json()
        )
        started = time.perf_counter()
        while self.get(self.url + path).json()["status"] == "processing":
            time.sleep(0.02 + (time.perf_counter() - started) / 50)

    def search(self, **asked: Any) -> None:
        self.get(f"{self.url}/search", params=asked).raise_for_status()


def service(corpus: Corpus) -> Iterator[Figure]:
    store = corpus.new_store()
    filled(corpus, store, 100_000, 10)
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
