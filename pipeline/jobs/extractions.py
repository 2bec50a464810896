"""Publish the records that workers have extracted, whether their document took one task or many.

Most are a document's first, and bear on no other unless it is their duplicate. Those go in together.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagemill.pipeline.extraction.provenance import RETRY
from pagemill.pipeline.jobs.bare_records import keep_earlier_record
from pagemill.pipeline.jobs.freshness import PAGES_ONLY
from pagemill.pipeline.jobs.planning import Plan
from pagemill.pipeline.jobs.publishing import compared, publish_all
from pagemill.pipeline.jobs.states import Event
from pagemill.pipeline.jobs.steps import Batch, Finished, NextStep, Recorded, Step
from pagemill.pipeline.jobs.tasks import Extracted
from pagemill.pipeline.jobs.transitions import queue_agreements, start
from pagemill.pipeline.store.entries import DocumentEntry, Origin, PageEntry, Publication, RecordEntry, RecordInfo
from pagemill.pipeline.types.history import History
from pagemill.pipeline.types.record import Link, RecordStatus


class _Ready(NamedTuple):
    """A step that has both its plan and its records."""

    step: Step
    plan: Plan
    result: Extracted

    @classmethod
    def of(cls, step: Step) -> "_Ready":
        result = step.extracted
        assert step.plan and result
        return cls(step, step.plan, result)

    @property
    def origin(self) -> Origin:
        plan = self.plan
        return Origin(plan.input.id, plan.schema_key, RETRY if self.result.failure else plan.config_hash)

    def finished(self, statuses: Sequence[RecordStatus], queued: int = 0) -> Finished:
        record = self.result.record
        cause = self.result.failure if record.status == "failed" else None
        return Finished(self.plan.input, record.document, statuses, cause, queued=queued)


def may_go_together(step: Step) -> bool:
    """As far as can be told without the catalog."""
    _, plan, result = _Ready.of(step)
    is_first = not (plan.stored.record.revision or plan.replaces_pages)
    return is_first and result.stands_alone and not (result.parts or plan.input.links)


def publish_together(batch: Batch, steps: Sequence[Step]) -> Recorded:
    """With a statement for each table. Any that bears on another record is left `unpublished`."""
    tx = batch.tx
    firsts = list(_unconnected(batch, _firsts(batch, [_Ready.of(step) for step in steps if may_go_together(step)])))
    vendors = batch.config.vendors(batch.tenant)

    def rehearse(history: History) -> None:
        for first in firsts:
            compared(first.result.record, history, vendors)

    history = tx.batch_history(batch.tenant)
    history.prepare(rehearse)
    publications = []
    done: list[tuple[Step, NextStep | None]] = []
    for first in firsts:
        entry, duplicate_of = compared(first.result.record, history, vendors)
        history.add(entry, duplicate_of)
        publications.append(Publication(entry, first.plan.stored.record, first.origin, {"duplicate_of": duplicate_of}))
        done.append((first.step, first.finished([entry.status])))
    publish_all(tx, Event.PUBLISH, publications)
    tx.keys.add(batch.tenant, [(one.entry.document.key, one.entry.keys) for one in publications])
    tx.queue.finish_all([first.plan.input for first in firsts])
    published = {step.input.id for step, _ in done}
    return Recorded(done, unpublished=[step for step in steps if step.input.id not in published])


def publish_each(batch: Batch, steps: Sequence[Step]) -> Recorded:
    return Recorded([(step, _publish(batch, _Ready.of(step))) for step in steps])


def _firsts(batch: Batch, candidates: Sequence[_Ready]) -> list[_Ready]:
    """Those whose document still has no record and no link, and just the pages that their record was made from."""
    documents = [ready.plan.document for ready in candidates]
    untouched = batch.tx.documents.untouched([document.document_id for document in documents])
    stored = batch.tx.documents.count_pages([document.file_key for document in documents])
    firsts = []
    for document, ready in zip(documents, candidates, strict=True):
        has_same_pages = Counter([page.piece for page in ready.step.pages]).items() == stored[document.file_key].items()
        if has_same_pages and document.document_id in untouched:
            untouched.remove(document.document_id)  # another input may have the same bytes
            firsts.append(ready)
    return firsts


def _unconnected(batch: Batch, firsts: Sequence[_Ready]) -> Iterator[_Ready]:
    """Those that name no other record, and that no other names."""
    own_keys = {key for first in firsts for key in first.result.record.keys.own}
    named_keys = {key for first in firsts for key in first.result.record.keys.named}
    in_use = batch.tx.keys.in_use(batch.tenant, own_keys | named_keys)
    findable = own_keys.union(in_use.own)
    sought = set(in_use.named)
    has_order_list = bool(named_keys) and batch.tx.order_lists.exists(batch.tenant)
    for first in firsts:
        keys = first.result.record.keys
        names_another = bool(keys.named) and (has_order_list or not findable.isdisjoint(keys.named))
        if not names_another and sought.isdisjoint(keys.own):
            yield first


def _publish(batch: Batch, ready: _Ready) -> NextStep:
    tx = batch.tx
    step, plan, result = ready
    document, job_input = result.document, plan.input
    (stored,) = tx.documents.with_pages_and_links([tx.documents.get(document)])
    if batch.planner.is_outdated(plan, stored):
        return start(batch, job_input, stored)
    if cause := _page_lost(step.pages, stored) or _values_lost(result, stored.record):
        return keep_earlier_record(batch, job_input, document, cause)
    if plan.replaces_pages or set(step.pages) != set(stored.pages):  # its evidence points into these
        tx.documents.replace_pages(document, step.pages)
        tx.revisions.unindex(document, range(document.page_count + 1, stored.document.page_count + 1))
    statuses = _publish_with_parts(batch, ready, stored)
    tx.queue.finish(job_input)

    has_new_pages = not stored.record.revision or set(step.pages) != set(plan.stored.pages)
    if not has_new_pages:
        to_refresh = list(job_input.links)
    elif job_input.force:
        to_refresh = []
    else:
        to_refresh = [Link(relation=link.relation, document_id=link.target_id) for link in stored.links]
    return ready.finished(statuses, queue_agreements(batch, job_input, to_refresh))


def _page_lost(pages: Sequence[PageEntry], stored: DocumentEntry) -> str | None:
    """Names the first page that has failed now, and is part of the current record."""
    if not stored.record.revision:
        return None
    read_before = {entry.page for entry in stored.pages if entry.status != "failed"}
    lost = [entry.page for entry in pages if entry.status == "failed" and entry.page in read_before]
    return f"Page {min(lost)} could not be read again." if lost else None


def _values_lost(result: Extracted, earlier: RecordInfo) -> str | None:
    """Names the failure. An earlier record with failures of its own gives way, unless the new one has no values."""
    has_values = earlier.status in ("accepted", "needs_review", "split") and earlier.schema_key != PAGES_ONLY
    gives_way = earlier.config_hash == RETRY and result.record.status != "failed"
    return result.failure if has_values and not gives_way else None


def _publish_with_parts(batch: Batch, ready: _Ready, stored: DocumentEntry) -> list[RecordStatus]:
    """Returns the status of its record, or of its parts' records."""
    documents = batch.tx.documents
    _, plan, result = ready
    was_split = stored.record.status == "split"
    is_broken = result.record.status == "failed" and not was_split
    is_latest = True
    if not (plan.cuts or is_broken) and (result.parts or was_split or result.document.version > 1):
        is_latest = documents.make_latest(result.document)
    status = _publish_compared(batch, result.record, stored, ready.origin)
    statuses = []
    for part in result.parts:
        before = documents.find(part.document) or documents.add(part.document, batch.tenant, batch.batch_at)
        if before.record.reviewed and before.record.status:
            statuses.append(before.record.status)
        else:
            statuses.append(_publish_compared(batch, part, before, ready.origin, latest=is_latest))
    return statuses or [status]


def _publish_compared(
    batch: Batch, entry: RecordEntry, before: DocumentEntry, origin: Origin, **columns: bool
) -> RecordStatus:
    """Compared under the locks of its keys, so of two copies one is always the first."""
    history = batch.tx.history(batch.tenant, entry.document.document_id)
    entry, duplicate_of = compared(entry, history, batch.config.vendors(batch.tenant))
    return batch.linker.publish(Event.PUBLISH, entry, before.record, origin, duplicate_of=duplicate_of, **columns)
