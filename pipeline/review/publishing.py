"""Put what a reviewer did into the catalog, and keep true all that hangs on it. It runs under the write lock."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from pagemill.pipeline.doctypes.registry import type_of
from pagemill.pipeline.extraction.lessons import Lesson
from pagemill.pipeline.jobs.linking import Linker
from pagemill.pipeline.jobs.publishing import duplicates_of, entry_for
from pagemill.pipeline.jobs.states import Event
from pagemill.pipeline.review.desk import Desk
from pagemill.pipeline.review.merging import CHANGED, STALE
from pagemill.pipeline.store.entries import RecordEntry
from pagemill.pipeline.store.outbox import BOOKED
from pagemill.pipeline.store.reviews import DecisionEntry
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import ConflictError
from pagemill.pipeline.types.history import Duplicate
from pagemill.pipeline.types.record import Fields, Frozen, Issue, Record

WITHDRAWN = "withdrawn"
ALREADY_POSTED = "already_posted"


class Posting(Frozen):
    """Unless it `is_confirmed`, it was sent and the receiver did not say whether it is booked."""

    at: datetime | None
    is_confirmed: bool


def is_current(tx: Transaction, document: Document, revision: int) -> bool:
    stored = tx.documents.find(document)
    return stored is not None and stored.record.revision == revision


def require_current(tx: Transaction, document: Document, revision: int) -> None:
    if not is_current(tx, document, revision):
        raise ConflictError(STALE, CHANGED)


def publish(
    tx: Transaction, desk: Desk, event: Event, entry: RecordEntry, lessons: Sequence[Lesson] = (), **details: Any
) -> None:
    """As the next revision. Its `lessons` take the place of the document's earlier ones."""
    document, tenant = entry.document, desk.catalog.tenant
    linker = Linker(tx, tenant)
    linker.publish(event, entry, tx.documents.get(document).record, **details)
    linker.recheck()
    tx.outbox.unstage(document.document_id)
    tx.reviews.replace_lessons(tenant, document.document_id, lessons)


def log_decision(tx: Transaction, desk: Desk, document: Document, decision: str, **details: Any) -> None:
    """For the revision that has just been published. `details` are those of a `DecisionEntry`."""
    published = tx.documents.get(document).record
    entry = DecisionEntry(
        tenant=desk.catalog.tenant,
        document_id=document.document_id,
        version=document.version,
        revision=published.revision,
        by=desk.by,
        at=datetime.now(UTC),
        decision=decision,
        schema=published.schema or "",
        **details,
    )
    tx.reviews.add_decision(entry)


def first_copy(tx: Transaction, desk: Desk, document: Document, record: Record) -> Duplicate | None:
    history = tx.history(desk.catalog.tenant, document.document_id)
    return next(duplicates_of(entry_for(document, record), history), None)


def postings(tx: Transaction, desk: Desk, document_ids: Sequence[str]) -> dict[str, Posting]:
    """Of those that have been sent."""
    sent = tx.outbox.sent(desk.catalog.tenant, "", document_ids)
    return {entry.document_id: Posting(at=entry.tried_at, is_confirmed=entry.state == BOOKED) for entry in sent}


def saying_if_posted(tx: Transaction, desk: Desk, record: Record) -> Record:
    """Nothing that a reviewer does takes a posting back."""
    issues = [issue for issue in record.issues if issue.code != ALREADY_POSTED]
    if postings(tx, desk, [record.document_id]):
        message = "It has been posted, and is not posted again. Make any change in the books too."
        issues.append(Issue(code=ALREADY_POSTED, message=message, blocking=False))
    return record.model_copy(update={"issues": issues})


def lessons_from(desk: Desk, document: Document, record: Record, fields: Fields) -> list[Lesson]:
    """From each value that a reviewer has put in the place of the reader's, in this review or an earlier one."""
    settled = {
        name: field for name, field in fields.items() if field.reviewed and field.text and not field.derived_from
    }
    revisions = desk.catalog.revisions(document) if settled else []
    as_read = {name: field.value for one in revisions for name, field in one.fields.items() if not field.reviewed}
    changed = {name: field for name, field in settled.items() if field.value != as_read.get(name)}
    return list(type_of(record).lessons(partial(desk.source, document, record), changed))
