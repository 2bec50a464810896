"""Decide on a record, and undo that. Either makes a new revision."""

import logging
from collections.abc import Sequence
from typing import Any

from pagemill.pipeline.extraction.lessons import Lesson
from pagemill.pipeline.jobs.publishing import duplicate_issue, entry_for
from pagemill.pipeline.jobs.states import Event
from pagemill.pipeline.review.checking import Proposal, outcome_of, propose, refusal
from pagemill.pipeline.review.desk import Desk
from pagemill.pipeline.review.drafts import KeptDraft
from pagemill.pipeline.review.merging import ReviewConflictError
from pagemill.pipeline.review.publishing import (
    first_copy,
    is_current,
    lessons_from,
    log_decision,
    publish,
    require_current,
    saying_if_posted,
)
from pagemill.pipeline.review.queue import take_claim
from pagemill.pipeline.review.request import Draft, ReviewRequest
from pagemill.pipeline.store.reviews import UNDO, DecisionEntry
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.history import DUPLICATE
from pagemill.pipeline.types.record import Record

log = logging.getLogger(__name__)


def review(desk: Desk, document: Document, request: ReviewRequest) -> Record:
    """Returns the new revision, which may still need review. Raises `ReviewConflictError` if another was first."""
    while True:  # again, if another revision came between the reading and the writing
        proposal = propose(desk, document, desk.catalog.record(document), request)
        if _is_repeated(desk, document, request):
            break
        _refuse_if_wrong(desk, proposal)
        is_rejected = request.decision == "reject"
        lessons = [] if is_rejected else lessons_from(desk, document, proposal.record, proposal.fields)
        with desk.catalog.transaction() as tx:
            if is_current(tx, document, proposal.record.revision):
                _publish(tx, desk, proposal, lessons)
                break
    return desk.catalog.record(document)


def undo(desk: Desk, document: Document, expected_revision: int) -> Record:
    """Bring back the record as it was before its last decision. What was typed is its reviewer's draft again."""
    record = desk.catalog.record(document)
    with desk.catalog.reading() as tx:
        require_current(tx, document, expected_revision)
        decision = undoable(tx, document, record)
        earlier = tx.reviews.revision(document.key, decision.revision - 1) if decision else None
    if decision is None or earlier is None:
        raise UsageError("nothing_to_undo", "Its present state comes from no decision that can be undone.")
    restored = earlier.record
    is_rejected = restored.status == "rejected"
    lessons = [] if is_rejected else lessons_from(desk, document, record, restored.fields)
    with desk.catalog.transaction() as tx:
        require_current(tx, document, expected_revision)
        duplicate = first_copy(tx, desk, document, restored)
        if duplicate and not is_rejected and all(issue.code != DUPLICATE for issue in restored.issues):
            restored = restored.held(duplicate_issue(duplicate))
        event = Event.REVIEW if earlier.is_reviewed else Event.PUBLISH
        entry = entry_for(document, saying_if_posted(tx, desk, restored))
        publish(tx, desk, event, entry, lessons, duplicate_of=duplicate.document_id if duplicate else None)
        tx.reviews.mark_undone(document.key, decision.revision)
        log_decision(tx, desk, document, UNDO, changes=_changes(record, restored, list(decision.changes)))
        if decision.edits:
            edits = Draft.model_validate(decision.edits | {"expected_revision": record.revision + 1})
            KeptDraft(tx, document.key, decision.by).hand_back(edits)
        take_claim(tx, desk, document.key)
    log.info("The decision of revision %d of document %s was undone", decision.revision, document.document_id)
    return desk.catalog.record(document)


def undoable(tx: Transaction, document: Document, record: Record) -> DecisionEntry | None:
    """The decision that made the record what it is, unless it has been extracted again since."""
    decision = tx.reviews.last_decision(document.key)
    is_decided = decision and record.review and record.review.decision == decision.decision
    return decision if is_decided and not refusal(record) else None


def _is_repeated(desk: Desk, document: Document, request: ReviewRequest) -> bool:
    """Without an id or `merge`, a repeated request is stale like any other."""
    with desk.catalog.reading() as tx:
        if request.request_id:
            return tx.reviews.has_request(document.key, request.request_id)
        last = tx.reviews.last_decision(document.key) if request.merge else None
    if last is None or last.revision <= request.expected_revision:
        return False
    return (last.by, last.decision, last.edits) == (desk.by, request.decision, _draft_of(request))


def _refuse_if_wrong(desk: Desk, proposal: Proposal) -> None:
    request = proposal.request
    if proposal.conflict:
        if request.merge and _draft_of(request):
            with desk.catalog.transaction() as tx:
                if tx.documents.find(proposal.document):
                    kept = KeptDraft(tx, proposal.document.key, desk.by)
                    kept.put(kept.merged_with(request.as_draft()))
        raise ReviewConflictError(proposal.conflict)
    if proposal.problems:
        raise UsageError("bad_correction", " ".join(map(str, proposal.problems)))
    if request.decision == "reopen" and proposal.record.status == "needs_review":
        raise UsageError("not_decided", "It is in review already.")


def _publish(tx: Transaction, desk: Desk, proposal: Proposal, lessons: Sequence[Lesson]) -> None:
    document, request, before = proposal.document, proposal.request, proposal.record
    _, record, duplicate_of = outcome_of(tx, desk, proposal)
    entry = entry_for(document, saying_if_posted(tx, desk, record))
    publish(tx, desk, Event.REVIEW, entry, lessons, duplicate_of=duplicate_of)
    log_decision(
        tx,
        desk,
        document,
        request.decision,
        changes=_changes(before, record, request.names),
        corrected=any(before.value(name) != record.value(name) for name in request.names),
        was_audit=before.audit,
        seconds=request.seconds,
        vendor=entry.facets.vendor,
        request_id=request.request_id,
        edits=_draft_of(request),
    )
    if request.names or request.decision != "reopen":
        KeptDraft(tx, document.key, desk.by).settle(request, before.revision)
    if record.status == "needs_review" and request.decision in ("accept", "reopen"):
        take_claim(tx, desk, document.key)
    else:
        tx.reviews.claims.release(desk.catalog.tenant, desk.by, [document.document_id])
    log.info("Document %s was reviewed: %s, and it is now %s", document.document_id, request.decision, record.status)


def _draft_of(request: ReviewRequest) -> dict[str, Any] | None:
    """None if nothing was typed."""
    return None if request.is_empty else request.as_draft().model_dump(mode="json")


def _changes(before: Record, after: Record, names: Sequence[str]) -> dict[str, Any]:
    return {
        name: {"before": before.value(name), "after": after.value(name), "status": after.fields[name].status}
        for name in names
    }
