"""Publish a batch's new documents together. Each came back whole from one task, as most of a job's do."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from pagemill.pipeline.extraction.provenance import RETRY
from pagemill.pipeline.jobs.freshness import Freshness
from pagemill.pipeline.jobs.publishing import compared, publish_first
from pagemill.pipeline.jobs.tasks import Admitted, WorkerConfig
from pagemill.pipeline.store.entries import FirstRecord, Input, Origin, RecordEntry
from pagemill.pipeline.store.removal import uris_of_rejections
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.history import History

Whole = tuple[Input, Admitted]


def is_whole(job_input: Input, result: Admitted) -> bool:
    """It has one record, and nothing of it is known to be in the catalog or to depend on what is."""
    extracted = result.extracted
    is_plain = extracted is not None and extracted.stands_alone and not extracted.parts
    return is_plain and not (job_input.document or job_input.links)


def file_lock(document: Document) -> str:
    return f"file {document.file_key}"


def lock_keys(entry: RecordEntry) -> Iterator[str]:
    """Two records can bear on each other only if they share one of these."""
    yield file_lock(entry.document)
    if entry.facets.direction:
        yield f"amount {entry.facets.amount}"
    if entry.facets.duplicate_key:
        yield f"duplicate {entry.facets.duplicate_key}"
    for key in (*entry.keys.own, *entry.keys.named):
        yield f"key {key}"


def publish_new(
    tx: Transaction, wholes: Sequence[Whole], config: WorkerConfig, freshness: Freshness, batch_at: datetime | None
) -> list[FirstRecord]:
    """They are one tenant's, and their `lock_keys` are locked. Those that it leaves out need `Transitions`."""
    firsts = [_as_first(tx, job_input, result, freshness) for job_input, result in wholes]
    tenant = firsts[0].input.tenant
    firsts = list(_unconnected(tx, tenant, firsts))
    vendors = config.vendors(tenant)

    def rehearse(history: History) -> None:
        for first in firsts:
            compared(first.entry, history, vendors)

    history = tx.batch_history(tenant)
    history.prepare(rehearse)
    published = []
    for first in firsts:
        entry, duplicate_of = compared(first.entry, history, vendors)
        history.add(entry, duplicate_of)
        published.append(first._replace(entry=entry, duplicate_of=duplicate_of))
    publish_first(tx, tenant, published, batch_at)
    tx.queue.finish_first(published)
    return published


def _as_first(tx: Transaction, job_input: Input, result: Admitted, freshness: Freshness) -> FirstRecord:
    assert result.read and result.extracted
    key = job_input.schema_key
    config_hash = freshness.config_hash(key, freshness.schema(tx, key), job_input.tenant, attachments=())
    origin = Origin(job_input.id, key, RETRY if result.extracted.is_retryable else config_hash)
    return FirstRecord(job_input, result.read.pages, result.extracted.record, origin)


def _unconnected(tx: Transaction, tenant: str, firsts: Sequence[FirstRecord]) -> Iterator[FirstRecord]:
    """Those that have nothing to do with any other document, unless it is their duplicate."""
    known_files = tx.documents.known_files([first.entry.document.file_key for first in firsts])
    rejected_uris = uris_of_rejections(tx, tenant, [first.input.uri for first in firsts])
    deletions = tx.leases.deletions(tenant)
    own_keys = {key for first in firsts for key in first.entry.keys.own}
    named_keys = {key for first in firsts for key in first.entry.keys.named}
    in_use = tx.keys.in_use(tenant, own_keys | named_keys)
    findable = own_keys.union(in_use.own)
    sought = set(in_use.named)
    has_order_list = bool(named_keys) and tx.order_lists.exists(tenant)
    for first in firsts:
        document, keys = first.entry.document, first.entry.keys
        is_known = document.file_key in known_files or first.input.uri in rejected_uris
        names_another = bool(keys.named) and (has_order_list or not findable.isdisjoint(keys.named))
        is_named = not sought.isdisjoint(keys.own)
        known_files.add(document.file_key)
        if not (is_known or names_another or is_named or deletions.may_have_hit(document, first.input)):
            yield first
