"""The most that the driver and the catalog can take: workers cost nothing, and answer with real content.

The driver's seconds are those of its process on a core. They include Arrow's rows both ways, and leave out Ray.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus import Corpus
from benchmarks.running import Figure, Run
from pagemill.cluster.capacity import Machines, Mix, Pace
from pagemill.cluster.driver import Driver
from pagemill.cluster.job import enqueue
from pagemill.cluster.pools import BATCH_SECONDS, Answer, Pools
from pagemill.cluster.progress import Summary
from pagemill.cluster.rows import receipt_rows, receipts_in, task_rows
from pagemill.cluster.task_queue import ALL_LANES, Appetite
from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.jobs.schemas import save_schema
from pagemill.pipeline.jobs.tasks import (
    NATIVE_PAGES,
    Admit,
    Admitted,
    Brief,
    Extracted,
    PagesRead,
    Read,
    Receipt,
    Result,
    Task,
    WorkerConfig,
)
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.reading.isolation import collect_seldom
from pagemill.pipeline.store.database import open_storage
from pagemill.pipeline.store.entries import FIELDS_PAGE, Input, PageEntry, RecordEntry
from pagemill.pipeline.types.document import Document, new_document
from pagemill.pipeline.types.history import Keys
from pagemill.pipeline.types.settings import Rates, Settings
from tests.servers import postgres_server

VENDORS = 1000
BATCHES_AT_ONCE = 8  # a driver that is the bottleneck finds several waiting whenever it looks
BACKFILL = Mix(documents=500_000, pages=10_000_000, scan_share=0.4)
CLUSTER = Machines(cores=32 * 16)


class Cost(NamedTuple):
    """Seconds of a core for a page."""

    driver: float
    catalog: float


class Costless(Pools):
    """Answers in the driver's thread with copies of `samples`, and keeps count of the time that this takes."""

    def __init__(self, samples: Sequence[Extracted], length: int) -> None:
        super().__init__(workers=BATCHES_AT_ONCE)
        self._samples = cycle(samples)
        entries = [sample.record for sample in samples]
        self._texts = cycle([(one.passages[page], terms) for one in entries for page, terms in one.index_terms.items()])
        self._length = length
        self._made = 0
        self._pace = {"native": Rates().native * min(length, NATIVE_PAGES)}
        self.own_seconds = 0.0

    @property
    def batch_seconds(self) -> float:
        return BATCH_SECONDS

    def take(self, seconds: float) -> list[Answer]:
        for _ in range(BATCHES_AT_ONCE):
            if sum(self.queue.seconds("default").values()) < 1e-6:
                break
            batch = self.queue.take(Appetite(ALL_LANES, 1, BATCH_SECONDS), threading.Event())
            tasks = self.tasks_of(batch)
            task_rows(0, tasks)
            started = time.process_time()
            rows = receipt_rows(0, [Receipt(self._answer(task), self._pace) for task in tasks])
            self.own_seconds += time.process_time() - started
            self.deliver(batch, receipts_in(rows)[1])
        return super().take(0)

    def _answer(self, task: Task) -> Result:
        if isinstance(task, Read):
            return self._read(task.document, task.pages)
        if not isinstance(task, Admit):
            return self._extracted(task.document)
        document = new_document("default", task.uri, task.uri)._replace(format="pdf", page_count=self._length)
        if self._length > NATIVE_PAGES:
            return Admitted(document)
        return Admitted(document, read=self._read(document, document.page_numbers), extracted=self._extracted(document))

    def _read(self, document: Document, numbers: Sequence[int]) -> PagesRead:
        piece = f"{self._made // 500:064}_reader.parquet"
        return PagesRead(document, [PageEntry(number, "read", "native", False, piece) for number in numbers], [])

    def _extracted(self, document: Document) -> Extracted:
        self._made += 1
        sample = next(self._samples)
        pages = dict(zip(document.page_numbers, islice(self._texts, self._length), strict=True))
        texts = {number: text for number, (text, _) in pages.items()}
        entry = sample.record._replace(
            document=document,
            passages={FIELDS_PAGE: sample.record.passages[FIELDS_PAGE], **texts},
            index_terms={number: terms for number, (_, terms) in pages.items()},
            body=sample.record.body + " " * 150 * max(0, self._length - sample.document.page_count),  # the manifest
        )
        return sample._replace(record=_as_another_bill(entry, self._made) if entry.facets.direction else entry)


def _as_another_bill(entry: RecordEntry, number: int) -> RecordEntry:
    """With a number and a total of its own, from one of many vendors who each keep to one layout.

    Every other one names an order.
    """
    amount = 100 + number / 100
    facets = entry.facets._replace(
        amount=amount, vendor=f"{entry.facets.vendor} {number % VENDORS}", duplicate_key=f"invoice {number} {amount}"
    )
    keys = Keys(*([f"{key} {number}" for key in kind] for kind in entry.keys))
    if number % 2:
        keys = Keys([*keys.own, f"billed {number}"], named=[f"order {number}"])
    return entry._replace(facets=facets, keys=keys)


def samples_of(corpus: Corpus, paths: Sequence[Path], schema: str) -> list[Extracted]:
    """What a real worker makes of the files."""
    store = corpus.new_store()
    store.mkdir(parents=True)
    worker = Worker(WorkerConfig(str(store), Settings()))
    with closing(worker.readers):
        receipts = worker.run([Admit(0, path.as_uri(), "default", brief=Brief(named_schema(schema))) for path in paths])
    results = [receipt.result for receipt in receipts]
    return [one.extracted for one in results if isinstance(one, Admitted) and one.extracted and not one.extracted.parts]


def driven(store: Path, settings: Settings, samples: Sequence[Extracted], documents: int, length: int) -> float:
    """Leaves a catalog with that many documents of real text, and no files. Returns the driver's seconds."""
    pools = Costless(samples, length)
    storage = open_storage(store, settings, create=True)
    with storage.transaction() as tx:
        job_id = tx.queue.start_job("default", "")
        key = save_schema(tx, named_schema(samples[0].record.schema))
    pace = Pace(settings.rates, Mix(documents, documents * length, 0))
    started = time.process_time()
    enqueue(storage, ((Input(job_id, f"{number}.pdf", "default", key), "") for number in range(documents)))
    Driver(WorkerConfig(str(store), settings), storage, job_id, pools, Summary(), pace).run(lambda summary: None)
    seconds = time.process_time() - started - pools.own_seconds
    storage.close()
    return seconds


def contract_samples(corpus: Corpus) -> list[Extracted]:
    return samples_of(corpus, sorted(corpus.native(300).iterdir())[:8], "contract")


def driver(corpus: Corpus) -> Iterator[Figure]:
    plain = samples_of(corpus, sorted(corpus.one_page_files(100).iterdir()), "none")
    bills = [one for one in samples_of(corpus, corpus.made_invoices(20), "invoice") if one.record.facets.duplicate_key]
    contracts = contract_samples(corpus)
    loads = {
        "one-page documents, pages only": (plain, 5000, 1),
        "one-page invoices, with the duplicate check": (bills, 5000, 1),
        "pages of 100-page contracts": (contracts, 160, 100),
        "pages of 200-page contracts": (contracts, 80, 200),
        "pages of 1,000-page contracts": (contracts, 16, 1000),
    }
    costs = {}
    collect_seldom()  # as `pagemill ingest` does
    with postgres_server() as server:
        for name, (samples, documents, length) in loads.items():
            settings = Settings(catalog=server.new_database())
            before = server.cpu_seconds()
            seconds = driven(corpus.new_store(), settings, samples, documents, length)
            pages = documents * length
            costs[name] = Cost(driver=seconds / pages, catalog=(server.cpu_seconds() - before) / pages)
            note = f"PostgreSQL's core takes {1 / costs[name].catalog:,.0f} a second"
            yield Figure(f"driver's core: {name}", pages, Run(seconds), note=note)
    invoice = costs["one-page invoices, with the duplicate check"]
    page = costs["pages of 200-page contracts"]
    rates = Rates(driver=page.driver, publishing=invoice.driver, catalog=page.catalog)
    bounds = ", ".join(f"{name} {seconds:,.0f} s" for name, seconds in BACKFILL.bounds(rates, CLUSTER).items())
    predicted = Run(BACKFILL.seconds(rates, CLUSTER))
    yield Figure("predicted: 32 nodes of 16 cores, 40% scans", BACKFILL.pages, predicted, note=bounds)
