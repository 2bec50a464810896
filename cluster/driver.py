"""The driver: hand out tasks, tick pages off, and publish each document as soon as it is complete."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Engine

from pagemill.cluster.backlog import Backlog
from pagemill.cluster.capacity import StageSeconds
from pagemill.cluster.pools import Pool, Pools
from pagemill.cluster.progress import MOST_PROBLEMS, Summary
from pagemill.pipeline.document import Document
from pagemill.pipeline.extraction.provenance import recipe_of, rejected_record, serves
from pagemill.pipeline.record import Link, Record
from pagemill.pipeline.store.database import writing
from pagemill.pipeline.store.entries import Published, Receipt
from pagemill.pipeline.store.ledger import Ledger
from pagemill.pipeline.tasks import Admit, Admitted, Extract, Extracted, Job, PagesRead, Read, Stored

RANGE_PAGES = {Pool.CPU: 64, Pool.OCR: 3}
MOST_OPEN_DOCUMENTS = 20_000  # native files go on past waiting scans until this many are open


class Delivery(NamedTuple):
    """The files of one job, and what the caller says about them all."""

    paths: Sequence[Path]
    metadata: Mapping[str, Any]
    links: Sequence[Link] = ()
    stored: Sequence[Document] = ()  # already read, and to be extracted again


@dataclass
class OpenDocument:
    receipts: dict[int, Receipt]
    arrivals: int = 1


class Driver:
    def __init__(self, job: Job, delivery: Delivery, engine: Engine, pools: Pools, seconds: StageSeconds) -> None:
        self._job, self._delivery, self._engine, self._pools, self._seconds = job, delivery, engine, pools, seconds
        self._backlogs = {pool: Backlog(pool, pools) for pool in Pool}
        self._open: dict[str, OpenDocument] = {}
        self._offered = 0
        self._summary = Summary(files=len(delivery.paths))

    def run(self, report: Callable[[Summary], None]) -> Summary:
        with writing(self._engine) as connection:
            self._reopen(Ledger(connection))
        while self._dispatch():
            pool, results = self._pools.take()
            self._backlogs[pool].running -= 1
            with writing(self._engine) as connection:
                ledger = Ledger(connection)
                for result in results:
                    match result:
                        case Admitted():
                            self._open_document(ledger, result)
                        case PagesRead():
                            self._tick_off(ledger, result)
                        case Extracted(document, record):
                            ledger.publish(document, record)
                            self._count(document, record, self._open.pop(document.document_id).arrivals)
            report(self._summary)
        return self._summary

    def _dispatch(self) -> bool:
        """Keep both pools fed. False once there is nothing left to wait for."""
        summary, cpu = self._summary, self._backlogs[Pool.CPU]
        # Each file brings its pages with it, so intake runs only a little ahead of reading.
        ahead = min(max(8, summary.admitted), 300) * self._pools.workers(Pool.CPU)
        while self._offered < min(summary.files, summary.admitted + ahead):
            if not cpu.has_room or len(self._open) >= MOST_OPEN_DOCUMENTS:
                break
            cpu.add(Admit(self._delivery.paths[self._offered]), self._seconds.intake)
            self._offered += 1
        for backlog in self._backlogs.values():
            backlog.dispatch()
        return any(backlog.running for backlog in self._backlogs.values())

    def _reopen(self, ledger: Ledger) -> None:
        for standing in filter(None, (ledger.standing(document.document_id) for document in self._delivery.stored)):
            if not (
                standing.record
                and standing.record.recipe == recipe_of(self._job, ledger.attachments(standing.document))
            ):
                self._open[standing.document.document_id] = OpenDocument(
                    {receipt.page: receipt for receipt in standing.receipts}
                )
                self._extract_if_complete(ledger, standing.document)

    def _open_document(self, ledger: Ledger, admitted: Admitted) -> None:
        self._summary.admitted += 1
        standing = ledger.arrive(admitted.document, self._job.tenant, admitted.uri, self._delivery.metadata)
        document, record = standing.document, standing.record
        for link in self._delivery.links:
            ledger.link(document, link)
        read = {receipt.page: receipt for receipt in standing.receipts if self._stands(receipt)}
        unread = [number for number in range(1, document.page_count + 1) if number not in read]

        if document.document_id in self._open:
            self._open[document.document_id].arrivals += 1
            self._summary.known += 1
        elif admitted.rejection and (record is None or record.status == "rejected"):
            rejected = Published.of(rejected_record(document, self._job.schema, admitted.rejection), "")
            ledger.publish(document, rejected)
            self._count(document, rejected)
        elif record and (
            admitted.rejection or (not unread and serves(record, self._job, ledger.attachments(document)))
        ):
            self._summary.known += 1
            self._count(document, record)
        else:
            self._open[document.document_id] = OpenDocument(read)
            self._summary.pages_expected += len(unread)
            self._read(Pool.CPU, document, unread)
            self._extract_if_complete(ledger, document)

    def _stands(self, receipt: Receipt) -> bool:
        """A stored page is read again only if it failed, or if it is poor and there is now a vision tier."""
        awaits_vision = receipt.poor and receipt.route == "ocr" and self._job.settings.vision.enabled
        return receipt.status != "failed" and not awaits_vision

    def _tick_off(self, ledger: Ledger, result: PagesRead) -> None:
        document, receipts, need_ocr = result
        ledger.tick_off(document, receipts)
        self._open[document.document_id].receipts.update((receipt.page, receipt) for receipt in receipts)
        self._summary.pages.update("failed" if receipt.status == "failed" else receipt.route for receipt in receipts)
        self._read(Pool.OCR, document, need_ocr)
        self._extract_if_complete(ledger, document)

    def _read(self, pool: Pool, document: Document, numbers: list[int]) -> None:
        seconds = self._seconds.ocr if pool is Pool.OCR else self._seconds.native
        for start in range(0, len(numbers), RANGE_PAGES[pool]):
            pages = tuple(numbers[start : start + RANGE_PAGES[pool]])
            self._backlogs[pool].add(Read(document, pages, ocr=pool is Pool.OCR), seconds * len(pages))

    def _extract_if_complete(self, ledger: Ledger, document: Document) -> None:
        receipts = self._open[document.document_id].receipts.values()
        if len(receipts) < document.page_count:
            return
        attachments = ledger.attachments(document)
        main, *others = (
            Stored(own, {receipt.page: receipt.piece for receipt in pages})
            for own, pages in [(document, receipts), *((other.document, other.receipts) for other in attachments)]
        )
        # Values read from a scan get a second reading, and the OCR pool has the models for that.
        rereads = self._job.schema.has_fields and any(receipt.route != "native" for receipt in receipts)
        seconds = self._seconds.intake + self._seconds.extraction * document.page_count + rereads * self._seconds.ocr
        task = Extract(main, tuple(others), recipe_of(self._job, attachments))
        self._backlogs[Pool.OCR if rereads else Pool.CPU].add(task, seconds)

    def _count(self, document: Document, record: Published, arrivals: int = 1) -> None:
        self._summary.statuses[record.status] += arrivals
        if record.status in ("failed", "rejected") and len(self._summary.problems) < MOST_PROBLEMS:
            self._summary.problems.append((document.name, Record.model_validate_json(record.body).issues[0].message))
