"""Queue a job's inputs, from files or from the store itself, and run it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import select

from pagemill.cluster.job import Placement, enqueue, run_job
from pagemill.cluster.progress import Summary
from pagemill.cluster.watching import Watch
from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.extraction.provenance import RETRY, recipe_of
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.intake.inputs import Listed, files_in
from pagemill.pipeline.jobs.admission import keep
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import Storage, writing
from pagemill.pipeline.store.entries import Input
from pagemill.pipeline.store.ledger import Ledger
from pagemill.pipeline.store.queue import Queue
from pagemill.pipeline.store.removal import delete
from pagemill.pipeline.store.tables import documents, pages
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import UnreadableError, UsageError
from pagemill.pipeline.types.record import Link

_WHOLE_FILES = documents.c.latest & documents.c.parent_id.is_(None) & (documents.c.page_count > 0)


class Launch:
    def __init__(self, worker: Worker, storage: Storage, tenant: str, report: Callable[[Summary], None]) -> None:
        self._worker, self._storage, self._tenant, self._report = worker, storage, tenant, report
        self._catalog = Catalog(storage, tenant)

    def files(
        self,
        call: object,
        listed: Iterable[Listed] | Watch,
        schema: Schema,
        metadata: Mapping[str, Any],
        links: Sequence[Link],
        placement: Placement,
    ) -> Summary:
        """`call` is what the user asked for, by which the job is known if it has to be taken up again."""
        job_id, key = self._job([call, metadata, [link.model_dump() for link in links]], schema)

        def add(some: Iterable[Listed]) -> None:
            enqueue(
                self._storage,
                (
                    (Input(0, job_id, uri, self._tenant, key, None, metadata, tuple(links)), stamp)
                    for uri, stamp in some
                ),
            )

        def watch(summary: Summary) -> bool:
            if isinstance(listed, Watch) and (new := listed.settled()):
                add(new)
                summary.files += len(new)
            return isinstance(listed, Watch)

        add(() if isinstance(listed, Watch) else listed)
        return run_job(self._worker, self._storage, job_id, placement, self._report, watch)

    def stored(self, schema: Schema, kind: str | None, placement: Placement) -> Summary:
        job_id, key = self._job(["stored", kind], schema)
        found = self._catalog.documents(_WHOLE_FILES, *[documents.c.schema == kind] * bool(kind))
        enqueue(self._storage, self._again(job_id, key, found))
        return run_job(self._worker, self._storage, job_id, placement, self._report)

    def failed(self, placement: Placement) -> Summary:
        job_id, key = self._job(["failed"], named_schema("none"))  # which leaves each document its own schema
        lost_pages = documents.c.file_key.in_(select(pages.c.file_key).filter_by(status="failed"))
        with writing(self._storage.engine) as connection:
            queue = Queue(connection)
            aside = queue.set_aside(self._tenant)
            unkept = [given.document for given in aside if given.document and not given.document.sha256]
            queue.end(aside, "retried")
            queue.add(
                (
                    given._replace(job_id=job_id, document=None if given.document in unkept else given.document),
                    str(given.id),
                )
                for given in aside
            )
        for placeholder in set(unkept):
            delete(self._catalog, placeholder.document_id)
        others = self._catalog.documents(_WHOLE_FILES, (documents.c.recipe == RETRY) | lost_pages)
        queued = {given.document for given in aside}
        enqueue(self._storage, self._again(job_id, key, (document for document in others if document not in queued)))
        return run_job(self._worker, self._storage, job_id, placement, self._report)

    def agreement(
        self, wanted: str | Path, schema: Schema, metadata: Mapping[str, Any], placement: Placement
    ) -> Document:
        """A stored document, or a file, which is ingested first if it has no record."""
        if Path(wanted).is_file():
            (listed,) = files_in([wanted], self._storage.files.location)
            try:
                kept = keep(
                    Input(0, 0, listed.uri, self._tenant, ""), self._worker.site.settings.limits, self._storage.files
                )
            except UnreadableError as error:
                raise UsageError(error.code, f"{wanted}: {error}") from error
            with writing(self._storage.engine) as connection:
                standing = Ledger(connection).register(kept, self._tenant)
            if not standing.current.revision:
                self.files(listed.uri, [listed], schema, metadata, [], placement)
            wanted = standing.document.document_id
        document = self._catalog.find(str(wanted))
        if not document.page_count:
            raise UsageError("no_document", f"{document.name} has no pages, so nothing can belong to it.")
        return document

    def _job(self, call: object, schema: Schema) -> tuple[int, str]:
        with writing(self._storage.engine) as connection:
            key = (queue := Queue(connection)).schema_key(schema)
            return queue.job(self._tenant, recipe_of(self._tenant, key, call)), key

    def _again(self, job_id: int, key: str, found: Iterable[Document]) -> Iterator[tuple[Input, str]]:
        return ((Input(0, job_id, one.document_id, self._tenant, key, one), str(one.version)) for one in found)
