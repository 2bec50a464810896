"""Write what admissions, readings and failures bring, and say what comes next for each input."""

from collections.abc import Iterator, Sequence

from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.intake.formats import CONTAINERS
from pagemill.pipeline.jobs.admission import placeholder
from pagemill.pipeline.jobs.bare_records import reject, set_aside, unpack
from pagemill.pipeline.jobs.freshness import PAGES_ONLY
from pagemill.pipeline.jobs.linking import Linker
from pagemill.pipeline.jobs.planning import Plan
from pagemill.pipeline.jobs.registering import register, replace_rejections
from pagemill.pipeline.jobs.schemas import save_schema
from pagemill.pipeline.jobs.steps import Admission, Batch, Finished, NextStep, Recorded, Step
from pagemill.pipeline.jobs.tasks import Admitted, Failed, PagesRead
from pagemill.pipeline.store.entries import DocumentEntry, Input
from pagemill.pipeline.store.leases import Deletions
from pagemill.pipeline.store.removal import erase_files
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.record import Link


def start(batch: Batch, job_input: Input, stored: DocumentEntry) -> NextStep:
    """For an input whose document is in the store. `stored` has its pages and links."""
    if batch.planner.needs_admission(stored):
        return Admission(job_input)
    return _plan(batch, job_input, stored)


def take_in(batch: Batch, steps: Sequence[Step]) -> Recorded:
    """All but records. An admission that brings one which fits its plan is left `unpublished`."""
    done: list[tuple[Step, NextStep | None]] = []
    unpublished = []
    reads = []
    for step, next_step in _admitted(batch, [step for step in steps if isinstance(step.result, Admitted)]):
        if isinstance(next_step, Plan) and next_step.read:
            reads.append(next_step.read)
            if step.extracted and next_step.is_as_briefed(step.extracted):
                unpublished.append(step._replace(plan=next_step, pages=next_step.read.pages))
                continue
        done.append((step, next_step))
    for step in steps:
        if isinstance(step.result, PagesRead):
            done.append((step, None))
            if step.plan and not step.plan.replaces_pages:
                reads.append(step.result)
        elif isinstance(step.result, Failed):
            cause = step.result.cause
            batch.tx.queue.count_failure(step.input, cause)
            done.append((step, set_aside(batch, step.input, cause) if step.is_last_attempt else None))
    batch.tx.documents.add_pages((read.document, read.pages) for read in reads)
    return Recorded(done, unpublished)


def overtaken(batch: Batch, job_input: Input, documents: Sequence[Document]) -> Finished:
    """For an input that no longer waits, say because another driver saw to it while this one stalled.

    If its `documents` have since been deleted, so is what this driver's workers went on to write of them.
    """
    stored = batch.tx.documents.of_files([document.file_key for document in documents])
    if gone := {document.file_key for document in documents if document.sha256} - stored.keys():
        batch.tx.require_tenant_lock()
        erase_files(batch.tx, batch.files, batch.tenant, gone)
    document = documents[0] if documents else placeholder(job_input.tenant, job_input.uri)
    statuses = batch.tx.documents.statuses(stored[document.file_key]) if document.file_key in stored else []
    return Finished(job_input, document, statuses, was_known=True)


def queue_agreements(batch: Batch, job_input: Input, links: Sequence[Link]) -> int:
    """An agreement's values may stand in its new attachment. Returns how many were queued."""
    assert job_input.document
    new_inputs = []
    for link in links:
        target = batch.tx.documents.current(link.document_id) if link.relation == "attached_to" else None
        if target and target.document.page_count and target.document.key != job_input.document.key:
            uri = target.document.document_id
            new_inputs.append(Input(job_input.job_id, uri, job_input.tenant, PAGES_ONLY, target.document, force=True))
    if new_inputs:
        save_schema(batch.tx, named_schema(PAGES_ONLY))
        batch.tx.queue.add((new, str(job_input.id)) for new in new_inputs)
    return len(new_inputs)


def _admitted(batch: Batch, steps: Sequence[Step]) -> Iterator[tuple[Step, NextStep]]:
    if not steps:
        return
    deletions = batch.tx.leases.deletions(batch.tenant)
    kept = []
    for step in steps:
        assert isinstance(step.result, Admitted)
        if _has_lost_files(batch, step, step.result, deletions):
            yield step, Admission(step.input)
        else:
            kept.append((step, step.result))
    entries = register(batch, [(step.input, result.document) for step, result in kept])
    arrived = {}
    for (step, result), stored in zip(kept, batch.tx.documents.with_pages_and_links(entries), strict=True):
        yield step, _after_admission(batch, step.input, result, stored)
        if not step.input.document:
            arrived[step.input.uri] = stored.document
    replace_rejections(batch, arrived)


def _has_lost_files(batch: Batch, step: Step, result: Admitted, deletions: Deletions) -> bool:
    """The same bytes were deleted as another document, after the worker had kept them or found them kept."""
    for document in step.documents:
        if document.sha256 and document != step.input.document and deletions.may_have_hit(document, step.input):
            pages = result.read.pages if result.read else ()
            if not batch.files.has_all(document, {page.page: page.piece for page in pages}):
                return True
    return False


def _after_admission(batch: Batch, job_input: Input, result: Admitted, stored: DocumentEntry) -> NextStep:
    if result.rejection and job_input.is_admitted:
        # It no longer opens, say for want of its password, so its stored pages must do.
        return _plan(batch, job_input, stored)
    found = result.document
    if found.format and found.format != stored.document.format:
        stored = stored._replace(document=stored.document._replace(format=found.format, page_count=found.page_count))
        batch.tx.documents.update_format(stored.document)
    job_input = job_input._replace(document=stored.document)
    if result.rejection:
        return reject(batch, job_input, stored.document, result.rejection)
    if found.format in CONTAINERS:
        return unpack(batch, job_input, stored.document, result.members)
    step = _plan(batch, job_input, stored, found.page_count)
    if isinstance(step, Plan) and not (step.stored.pages or step.replaces_pages):
        return step._replace(read=result.read)
    return step


def _plan(batch: Batch, job_input: Input, stored: DocumentEntry, page_count: int | None = None) -> Plan | Finished:
    if plan := batch.planner.plan(job_input, stored, page_count):
        return plan
    batch.tx.queue.finish(job_input)
    if job_input.links:
        batch.linker.changed.add(stored.document.document_id)
    if batch.tenant in batch.config.order_lists:
        stored = _checked_against_list(batch, stored)
    queued = queue_agreements(batch, job_input, job_input.links)
    return Finished(job_input, stored.document, batch.tx.documents.statuses(stored), was_known=True, queued=queued)


def _checked_against_list(batch: Batch, stored: DocumentEntry) -> DocumentEntry:
    """A record that need not be made again may still name an order that the job's list lacks."""
    tx = batch.tx
    linker = Linker(tx, batch.tenant)
    linker.touch(tx.keys.named(tx.keys.with_parts(stored.document.document_id)))
    return tx.documents.get(stored.document) if linker.recheck() else stored
