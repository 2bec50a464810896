"""Queue a job's inputs, from files or from the store itself, and run it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pagemill.cluster.job import enqueue, run_job
from pagemill.cluster.placement import Placement
from pagemill.cluster.progress import MAX_PROBLEMS, Summary
from pagemill.cluster.watching import Watch
from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.extraction.provenance import RETRY, short_hash
from pagemill.pipeline.extraction.schema import AUTO, Schema
from pagemill.pipeline.intake.inputs import Listed, files_in
from pagemill.pipeline.jobs.admission import keep_original
from pagemill.pipeline.jobs.deleting import delete
from pagemill.pipeline.jobs.freshness import PAGES_ONLY
from pagemill.pipeline.jobs.schemas import save_schema
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.entries import Input
from pagemill.pipeline.store.queue import RETRIED
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import UnreadableError, UsageError
from pagemill.pipeline.types.record import Link

MIXED = "It was left as it is: it holds other kinds of document too, which this schema would replace."


class JobLauncher:
    def __init__(self, worker: Worker, storage: Storage, tenant: str, report: Callable[[Summary], None]) -> None:
        self._worker = worker
        self._storage = storage
        self._tenant = tenant
        self._report = report
        self._catalog = Catalog(storage, tenant)

    def ingest(
        self,
        call: object,
        files: Iterable[Listed] | Watch,
        schema: Schema,
        metadata: Mapping[str, Any],
        links: Sequence[Link],
        placement: Placement,
    ) -> Summary:
        """`call` is what the user asked for, by which the job is known if it has to be taken up again."""
        job_id, schema_key = self._start_job([call, metadata, [link.model_dump() for link in links]], schema)

        def input_for(file: Listed) -> tuple[Input, str]:
            return Input(job_id, file.uri, self._tenant, schema_key, metadata=metadata, links=tuple(links)), file.stamp

        if not isinstance(files, Watch):
            enqueue(self._storage, map(input_for, files))
            return self._run(job_id, placement)

        def add_new_files(summary: Summary) -> None:
            new = files.settled()
            enqueue(self._storage, map(input_for, new))
            summary.files += len(new)

        return self._run(job_id, placement, add_new_files)

    def reextract(self, schema: Schema, kind: str | None, placement: Placement) -> Summary:
        """A file has one schema, so one that holds other kinds too is made anew only under the schema that it has."""
        job_id, schema_key = self._start_job(["stored", kind], schema)
        mixed = list(self._catalog.mixed_files(kind)) if kind else []
        self._enqueue_stored(job_id, schema_key, self._catalog.whole_files(kind))
        keeps_schemas = schema_key in (AUTO, PAGES_ONLY, kind)
        if keeps_schemas:
            with self._storage.transaction() as tx:
                own_schema = save_schema(tx, named_schema(PAGES_ONLY if schema_key == PAGES_ONLY else AUTO))
            self._enqueue_stored(job_id, own_schema, mixed)
        summary = self._run(job_id, placement)
        if not keeps_schemas:
            summary.problems += [(document.name, MIXED) for document in mixed[:MAX_PROBLEMS]]
        return summary

    def retry(self, placement: Placement) -> Summary:
        job_id, schema_key = self._start_job(["failed"], named_schema(PAGES_ONLY))  # each keeps its own schema
        queued = self._enqueue_set_aside(job_id)
        failed = self._catalog.whole_files_with_failures(RETRY)
        self._enqueue_stored(job_id, schema_key, (document for document in failed if document not in queued))
        return self._run(job_id, placement)

    def agreement(
        self, name: str | Path, schema: Schema, metadata: Mapping[str, Any], placement: Placement
    ) -> Document:
        """A stored document, or a file, which is ingested first if it has no record."""
        if Path(name).is_file():
            (file,) = files_in([name], self._storage.files.location)
            try:
                limits = self._worker.config.settings.limits
                kept = keep_original(file.uri, self._tenant, limits, self._storage.files).document
            except UnreadableError as error:
                raise UsageError(error.code, f"{name}: {error}") from error
            with self._catalog.transaction() as tx:
                stored = tx.documents.get_or_add(kept, self._tenant)
            if not stored.record.revision:
                self.ingest(file.uri, [file], schema, metadata, [], placement)
            name = stored.document.document_id
        document = self._catalog.find(str(name))
        if not document.page_count:
            raise UsageError("no_document", f"{document.name} has no pages, so nothing can belong to it.")
        return document

    def _start_job(self, call: object, schema: Schema) -> tuple[int, str]:
        with self._storage.transaction() as tx:
            schema_key = save_schema(tx, schema)
            job_id = tx.queue.start_job(self._tenant, signature=short_hash(self._tenant, schema_key, call))
        return job_id, schema_key

    def _run(self, job_id: int, placement: Placement, watch: Callable[[Summary], None] | None = None) -> Summary:
        return run_job(self._worker, self._storage, job_id, placement, self._report, watch)

    def _enqueue_stored(self, job_id: int, schema_key: str, documents: Iterable[Document]) -> None:
        def input_for(document: Document) -> tuple[Input, str]:
            return Input(job_id, document.document_id, self._tenant, schema_key, document), str(document.version)

        enqueue(self._storage, map(input_for, documents))

    def _enqueue_set_aside(self, job_id: int) -> set[Document]:
        """Returns their documents. A file whose bytes never came in loses its placeholder, and starts afresh."""
        with self._storage.transaction() as tx:
            set_aside = tx.queue.set_aside_inputs(self._tenant)
            documents = {job_input.document for job_input in set_aside if job_input.document}
            placeholders = {document for document in documents if not document.sha256}
            for job_input in set_aside:
                document = None if job_input.document in placeholders else job_input.document
                tx.queue.finish(job_input, RETRIED)
                tx.queue.add([(job_input._replace(job_id=job_id, document=document), str(job_input.id))])
        for placeholder in placeholders:
            delete(self._catalog, placeholder.document_id)
        return documents
