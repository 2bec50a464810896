"""Finish the inputs that give no fields: mail and archives, files that cannot be opened or that keep failing."""

from collections.abc import Sequence

from pagemill.pipeline.extraction.provenance import RETRY, bare_record
from pagemill.pipeline.jobs.admission import placeholder
from pagemill.pipeline.jobs.publishing import entry_for
from pagemill.pipeline.jobs.registering import add_links, register, replace_rejections
from pagemill.pipeline.jobs.states import Event, allows, record_state
from pagemill.pipeline.jobs.steps import Batch, Finished
from pagemill.pipeline.jobs.tasks import Member, Rejection
from pagemill.pipeline.store.entries import Arrival, Input, Origin, RecordEntry
from pagemill.pipeline.store.queue import SET_ASIDE
from pagemill.pipeline.types.document import Document, ReadDocument
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.record import Issue, RecordStatus

MAX_CAUSES = 3  # of an archive's rejected members, in a job's summary


def unpack(batch: Batch, job_input: Input, container: Document, members: Sequence[Member]) -> Finished:
    """Each member that could be kept becomes an input of its own."""
    tx = batch.tx
    tx.require_tenant_lock()
    by_file = tx.documents.get_or_add_all([member.document for member in members], batch.tenant, batch.batch_at)
    parts = [by_file[member.document.file_key].document for member in members]
    arrivals = []
    new_inputs = []
    for member, part in zip(members, parts, strict=True):
        arrivals.append(Arrival(part, member.uri, job_input.metadata, container))
        add_links(batch, job_input, part)
        if member.rejection:
            _reject(batch, job_input, part, member.rejection)
        else:
            new_inputs.append(job_input._replace(uri=part.document_id, document=part))
    tx.documents.add_arrivals(arrivals)
    tx.queue.add((new, str(job_input.id)) for new in new_inputs)
    tx.queue.finish(job_input)
    replace_rejections(batch, {arrival.uri: arrival.document for arrival in arrivals})
    part_ids = list(dict.fromkeys(part.document_id for part in parts))
    entry = _bare(batch, job_input, ReadDocument(container, []), "split", parts=part_ids)
    batch.linker.publish(Event.UNPACK, entry, tx.documents.get(container).record)
    tx.documents.make_latest(container)
    causes = [member.rejection.message for member in members if member.rejection]
    statuses: list[RecordStatus] = ["rejected" for _ in causes]
    return Finished(job_input, container, statuses, " ".join(causes[:MAX_CAUSES]) or None, queued=len(new_inputs))


def reject(batch: Batch, job_input: Input, document: Document, rejection: Rejection) -> Finished:
    batch.tx.queue.finish(job_input)
    if _reject(batch, job_input, document, rejection):
        return Finished(job_input, document, ["rejected"], rejection.message)
    statuses = batch.tx.documents.statuses(batch.tx.documents.get(document))
    return Finished(job_input, document, statuses, was_known=True)


def set_aside(batch: Batch, job_input: Input, cause: str) -> Finished:
    batch.tx.require_tenant_lock()
    (stored,) = register(batch, [(job_input, placeholder(job_input.tenant, job_input.uri))])
    document = stored.document
    message = f"It was set aside after repeated failures: {cause}"
    if allows(record_state(stored.record.status), Event.GIVE_UP):
        pages = [Page(number, "failed", "native", SET_ASIDE, detail=cause) for number in document.page_numbers]
        issues = [Issue(code=SET_ASIDE, message=message)]
        entry = _bare(batch, job_input, ReadDocument(document, pages), "failed", issues=issues)
        origin = Origin(input_id=None, schema_key=job_input.schema_key, config_hash=RETRY)
        batch.linker.publish(Event.GIVE_UP, entry, stored.record, origin)
    batch.tx.queue.finish(job_input, SET_ASIDE, cause)
    if not job_input.document:
        replace_rejections(batch, {job_input.uri: document})
    return Finished(job_input, document, ["failed"], message, is_set_aside=True)


def keep_earlier_record(batch: Batch, job_input: Input, document: Document, cause: str) -> Finished:
    """For a document that could not be extracted again. It is set aside, so that `retry` takes it up."""
    batch.tx.queue.finish(job_input, SET_ASIDE, cause)
    return Finished(job_input, document, ["failed"], f"It keeps its earlier record. {cause}", is_set_aside=True)


def _reject(batch: Batch, job_input: Input, document: Document, rejection: Rejection) -> bool:
    """False if it has a record from when it could be read, which stands."""
    before = batch.tx.documents.get(document).record
    if before.reviewed or not allows(record_state(before.status), Event.REJECT):
        return False
    issues = [Issue(code=rejection.code, message=rejection.message)]
    entry = _bare(batch, job_input, ReadDocument(document, []), "rejected", issues=issues)
    batch.linker.publish(Event.REJECT, entry, before)
    return True


def _bare(batch: Batch, job_input: Input, read: ReadDocument, status: RecordStatus, **content: object) -> RecordEntry:
    schema = batch.freshness.schema(batch.tx, job_input.schema_key)
    return entry_for(read.document, bare_record(read, schema, status, **content))
