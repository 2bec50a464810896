"""The most that the driver and the store can take: workers are stubbed out, and answer at once with real content."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import pagemill
from benchmarks.corpus import Corpus
from benchmarks.running import Figure, Run
from pagemill.cluster.driver import Driver
from pagemill.cluster.job import enqueue
from pagemill.cluster.pools import Pool, Pools
from pagemill.cluster.progress import Summary
from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.jobs.publishing import entry_for
from pagemill.pipeline.jobs.schemas import save_schema
from pagemill.pipeline.jobs.tasks import (
    Admit,
    Admitted,
    BatchResult,
    Extracted,
    PagesRead,
    Read,
    Result,
    Task,
    WorkerConfig,
)
from pagemill.pipeline.store.database import open_storage
from pagemill.pipeline.store.entries import Input, PageEntry
from pagemill.pipeline.types.document import new_document


class Stubbed(Pools):
    def __init__(self, length: int, record: pagemill.Record, texts: Sequence[str]) -> None:
        super().__init__()
        self._length = length
        self._texts = texts
        self._made = 0
        self._record = entry_for(new_document("", "", ""), record)

    def workers(self, pool: Pool) -> int:
        return 16

    def submit(self, pool: Pool, batch: list[Task]) -> None:
        self._finished.put((pool, BatchResult(list(map(self._answer, batch)))))

    def _answer(self, task: Task) -> Result:
        if isinstance(task, Admit):
            return Admitted(
                task.input,
                new_document("default", task.input.uri, task.input.uri)._replace(format="pdf", page_count=self._length),
            )
        if isinstance(task, Read):
            return PagesRead(
                task.document, [PageEntry(page, "read", "native", False, "piece") for page in task.pages], []
            )
        self._made += self._length
        texts = {page: self._texts[(self._made + page) % len(self._texts)] for page in task.stored.pieces}
        return Extracted(self._record._replace(document=task.document, passages={**self._record.passages, **texts}))


def filled(corpus: Corpus, store: Path, pages: int, length: int) -> Run:
    """A catalog with that many pages of real text, and no files."""
    source = corpus.new_store()
    pagemill.ingest(sorted(corpus.native(300).iterdir()), source)
    settings = pagemill.Settings.load()
    real = pagemill.Store(source)
    record = sorted(real.records(everything=True), key=lambda one: abs(one.coverage.page_count - length))[0]
    pools = Stubbed(length, record, [page["text"] for page in real.pages()])
    storage = open_storage(store, settings, create=True)
    started = time.perf_counter()
    with storage.transaction() as tx:
        job_id = tx.queue.start_job("default", "")
        key = save_schema(tx, named_schema("contract"))
    enqueue(storage, ((Input(job_id, f"{number}.pdf", "default", key), "") for number in range(pages // length)))
    Driver(WorkerConfig(str(store), settings), storage, job_id, pools, Summary()).run(lambda summary: None)
    return Run(time.perf_counter() - started)


def driver(corpus: Corpus) -> Iterator[Figure]:
    for pages, length in ((10_000, 10), (100_000, 10), (100_000, 40), (10_000, 1)):
        yield Figure(
            f"driver alone, {pages:,} pages, {length} a document",
            pages,
            filled(corpus, corpus.new_store(), pages, length),
        )
