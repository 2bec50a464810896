"""Write each task's result to the catalog, and say what comes next for its input.

Nothing here changes the driver's memory, so a transaction that fails can simply be run again.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.extraction.provenance import RETRY, bare_record
from pagemill.pipeline.intake.formats import CONTAINERS
from pagemill.pipeline.jobs.admission import placeholder
from pagemill.pipeline.jobs.freshness import PAGES_ONLY, Freshness
from pagemill.pipeline.jobs.linking import Linker
from pagemill.pipeline.jobs.planning import Plan, Planner
from pagemill.pipeline.jobs.publishing import compared, entry_for
from pagemill.pipeline.jobs.schemas import save_schema
from pagemill.pipeline.jobs.states import Event, allows, record_state
from pagemill.pipeline.jobs.tasks import Admit, Admitted, Extracted, PagesRead, WorkerConfig
from pagemill.pipeline.store.entries import DocumentEntry, Input, Origin, PageEntry, RecordEntry
from pagemill.pipeline.store.queue import SET_ASIDE
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.document import Document, ReadDocument
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.record import Issue, Link, RecordStatus

MAX_CAUSES = 3  # of an archive's rejected members, in a job's summary


class Finished(NamedTuple):
    """An input that has its records. `queued` is how many inputs it gave rise to."""

    input: Input
    document: Document
    statuses: Sequence[RecordStatus]
    cause: str | None = None
    was_known: bool = False
    queued: int = 0
    is_set_aside: bool = False


NextStep = Admit | Plan | Finished


class Transitions:
    """`batch_at` is when a bulk job began. A job that stays open has none: its documents arrive one by one."""

    def __init__(self, tx: Transaction, config: WorkerConfig, freshness: Freshness, batch_at: datetime | None) -> None:
        self._tx = tx
        self._documents = tx.documents
        self._queue = tx.queue
        self._config = config
        self._freshness = freshness
        self._planner = Planner(tx, freshness)
        self._batch_at = batch_at
        self._linkers: dict[str, Linker] = {}

    def start(self, job_input: Input) -> NextStep:
        """For an input whose document is in the store."""
        stored = self._stored(job_input)
        if self._planner.needs_admission(stored):
            return Admit(job_input)
        return self._plan(job_input, stored)

    def admitted(self, result: Admitted) -> NextStep:
        if result.rejection and result.input.is_admitted:
            # It no longer opens, say for want of its password, so its stored pages must do.
            return self._plan(result.input, self._stored(result.input))
        document = result.document
        stored = self._register(result.input, document)
        if document.format and document.format != stored.document.format:
            inspected = stored.document._replace(format=document.format, page_count=document.page_count)
            self._documents.update_format(inspected)
            stored = stored._replace(document=inspected)
        job_input = result.input._replace(document=stored.document)
        if document.format in CONTAINERS:
            return self._unpack(job_input, stored, result.members)
        if result.rejection:
            return self._finish_rejected(job_input, stored, result.rejection)
        return self._plan(job_input, self._documents.with_pages(stored), document.page_count)

    def pages_read(self, plan: Plan, result: PagesRead) -> None:
        if not plan.replaces_pages:
            self._documents.save_pages(result.document, result.pages)

    def extracted(self, plan: Plan, result: Extracted, pages: Sequence[PageEntry]) -> NextStep:
        """`pages` are those that the records were made from."""
        job_input = plan.input
        stored = self._documents.get(result.document)
        if self._planner.is_outdated(plan, stored):
            return self.start(job_input)
        if len(plan.cuts) > 1 and not result.parts:  # its failed record would hide the reviewed part
            return self._set_aside(job_input, _first_issue(result.record))
        if plan.replaces_pages:
            self._documents.replace_pages(result.document, pages)
        statuses = self._publish_all(plan, result, stored)
        self._queue.finish(job_input)

        links = self._documents.links(result.document)
        has_new_pages = not stored.record.revision or set(pages) != set(plan.stored.pages)
        if not has_new_pages:
            to_refresh = list(job_input.links)
        elif job_input.force:
            to_refresh = []
        else:
            to_refresh = [Link(relation=link.relation, document_id=link.target_id) for link in links]
        return Finished(
            job_input,
            result.document,
            statuses,
            cause=_first_issue(result.record) if result.record.status == "failed" else None,
            queued=self._queue_agreements(job_input, to_refresh),
        )

    def failed(self, job_input: Input, cause: str, is_last_attempt: bool) -> Finished | None:
        """None if the task is to be tried again."""
        self._queue.count_failure(job_input, cause)
        return self._set_aside(job_input, cause) if is_last_attempt else None

    def recheck(self) -> Counter[RecordStatus]:
        """The last step: the records that name those just written. Returns how that moves the job's own counts."""
        moved = Counter[RecordStatus]()
        for linker in self._linkers.values():
            for change in linker.recheck():
                if change.arrived_at == self._batch_at:
                    moved[change.before] -= 1
                    moved[change.after] += 1
        return moved

    def _linker(self, tenant: str) -> Linker:
        return self._linkers.setdefault(tenant, Linker(self._tx, tenant))

    def _stored(self, job_input: Input) -> DocumentEntry:
        assert job_input.document
        return self._documents.with_pages(self._documents.get(job_input.document))

    def _plan(self, job_input: Input, stored: DocumentEntry, page_count: int | None = None) -> Plan | Finished:
        if plan := self._planner.plan(job_input, stored, page_count):
            return plan
        self._queue.finish(job_input)
        if job_input.links:
            self._linker(job_input.tenant).changed.add(stored.document.document_id)
        if job_input.tenant in self._config.order_lists:
            stored = self._checked_against_list(job_input.tenant, stored)
        queued = self._queue_agreements(job_input, job_input.links)
        return Finished(job_input, stored.document, self._statuses(stored), was_known=True, queued=queued)

    def _checked_against_list(self, tenant: str, stored: DocumentEntry) -> DocumentEntry:
        """A record that need not be made again may still name an order that the job's list lacks."""
        linker = Linker(self._tx, tenant)
        linker.touch(self._tx.keys.named(self._tx.keys.with_parts(stored.document.document_id)))
        return self._documents.get(stored.document) if linker.recheck() else stored

    def _register(self, job_input: Input, document: Document, container: Document | None = None) -> DocumentEntry:
        """Enter the document, its arrival and its links, unless an earlier run of the job has."""
        stored = None
        if job_input.document and not container:
            stored = self._documents.find(job_input.document)
        if stored is None:
            stored = self._documents.get_or_add(document, job_input.tenant, self._batch_at)
            if container or self._queue.claim(job_input, stored.document):
                self._documents.add_arrival(stored.document, job_input.uri, job_input.metadata, container)
        for link in job_input.links:
            self._documents.add_link(stored.document, link)
            self._linker(job_input.tenant).changed.add(stored.document.document_id)
        return stored

    def _unpack(self, job_input: Input, stored: DocumentEntry, members: Sequence[Admitted]) -> Finished:
        container = stored.document
        new_inputs = []
        if members and self._queue.is_waiting(job_input):
            part_ids = []
            for member in members:
                part = self._register(member.input, member.document, container)
                part_ids.append(part.document.document_id)
                if member.rejection:
                    self._reject(member.input, part, member.rejection)
                else:
                    new_inputs.append(member.input._replace(uri=part.document.document_id, document=part.document))
            self._queue.add((new, str(job_input.id)) for new in new_inputs)
            self._queue.finish(job_input)
            entry = self._bare(job_input, ReadDocument(container, []), "split", parts=list(dict.fromkeys(part_ids)))
            self._linker(job_input.tenant).publish(Event.UNPACK, entry, stored.record)
            self._documents.make_latest(container)
        causes = [member.rejection.message for member in members if member.rejection]
        statuses: list[RecordStatus] = ["rejected" for _ in causes]
        return Finished(job_input, container, statuses, " ".join(causes[:MAX_CAUSES]) or None, queued=len(new_inputs))

    def _finish_rejected(self, job_input: Input, stored: DocumentEntry, rejection: UnreadableError) -> Finished:
        self._queue.finish(job_input)
        if stored.record.reviewed or not allows(record_state(stored.record.status), Event.REJECT):
            return Finished(job_input, stored.document, self._statuses(stored), was_known=True)
        self._reject(job_input, stored, rejection)
        return Finished(job_input, stored.document, ["rejected"], rejection.message)

    def _reject(self, job_input: Input, stored: DocumentEntry, rejection: UnreadableError) -> None:
        issues = [Issue(code=rejection.code, message=rejection.message)]
        entry = self._bare(job_input, ReadDocument(stored.document, []), "rejected", issues=issues)
        self._linker(job_input.tenant).publish(Event.REJECT, entry, stored.record)

    def _set_aside(self, job_input: Input, cause: str) -> Finished:
        stored = self._register(job_input, job_input.document or placeholder(job_input))
        document = stored.document
        message = f"It was set aside after repeated failures: {cause}"
        if allows(record_state(stored.record.status), Event.GIVE_UP):
            pages = [Page(number, "failed", "native", SET_ASIDE, detail=cause) for number in document.page_numbers]
            issues = [Issue(code=SET_ASIDE, message=message)]
            entry = self._bare(job_input, ReadDocument(document, pages), "failed", issues=issues)
            origin = Origin(input_id=None, schema_key=job_input.schema_key, config_hash=RETRY)
            self._linker(job_input.tenant).publish(Event.GIVE_UP, entry, stored.record, origin=origin)
        was_waiting = self._queue.is_waiting(job_input)
        self._queue.finish(job_input, SET_ASIDE, cause)
        if not was_waiting:  # another of its tasks failed first, and it was counted then
            return Finished(job_input, document, [], is_set_aside=True)
        return Finished(job_input, document, ["failed"], message, is_set_aside=True)

    def _publish_all(self, plan: Plan, result: Extracted, stored: DocumentEntry) -> list[RecordStatus]:
        """Returns the status of its record, or of its parts' records."""
        tenant = plan.input.tenant
        is_latest = True
        is_broken = result.record.status == "failed" and stored.record.status != "split"
        if not (plan.cuts or is_broken) and (
            result.parts or stored.record.status == "split" or result.document.version > 1
        ):
            is_latest = self._documents.make_latest(result.document)
        origin = Origin(plan.input.id, plan.schema_key, RETRY if result.is_retryable else plan.config_hash)
        status = self._publish_checked(tenant, result.record, stored, origin=origin)
        statuses = []
        for part in result.parts:
            before = self._documents.find(part.document) or self._documents.add(part.document, tenant, self._batch_at)
            if before.record.reviewed and before.record.status:
                statuses.append(before.record.status)
            else:
                statuses.append(self._publish_checked(tenant, part, before, origin=origin, latest=is_latest))
        return statuses or [status]

    def _publish_checked(self, tenant: str, entry: RecordEntry, before: DocumentEntry, **details: Any) -> RecordStatus:
        """Compared under the write lock, so of two copies one is always the first."""
        history = self._tx.history(tenant, entry.document.document_id)
        entry, duplicate_of = compared(entry, history, self._config.vendors(tenant))
        return self._linker(tenant).publish(Event.PUBLISH, entry, before.record, duplicate_of=duplicate_of, **details)

    def _bare(self, job_input: Input, read: ReadDocument, status: RecordStatus, **content: object) -> RecordEntry:
        schema = self._freshness.schema(self._tx, job_input.schema_key)
        return entry_for(read.document, bare_record(read, schema, status, **content))

    def _statuses(self, stored: DocumentEntry) -> list[RecordStatus]:
        """Of its record, or of its parts' records."""
        entries = self._documents.parts(stored.document) if stored.record.status == "split" else [stored]
        return [entry.record.status for entry in entries if entry.record.status]

    def _queue_agreements(self, job_input: Input, links: Sequence[Link]) -> int:
        """An agreement's values may stand in its new attachment. Returns how many were queued."""
        assert job_input.document
        new_inputs = []
        for link in links:
            target = self._documents.current(link.document_id) if link.relation == "attached_to" else None
            if target and target.document.page_count and target.document.key != job_input.document.key:
                uri = target.document.document_id
                new_inputs.append(
                    Input(job_input.job_id, uri, job_input.tenant, PAGES_ONLY, target.document, force=True)
                )
        if new_inputs:
            save_schema(self._tx, named_schema(PAGES_ONLY))
            self._queue.add((new, str(job_input.id)) for new in new_inputs)
        return len(new_inputs)


def _first_issue(entry: RecordEntry) -> str:
    return entry.parse().issues[0].message
