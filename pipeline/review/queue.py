"""What waits for a reviewer, and who is at work on what. A claim warns others off; it locks nothing."""

from collections.abc import Collection
from datetime import UTC, date, datetime, timedelta
from typing import Literal, NamedTuple

from pagemill.pipeline.review.desk import Desk
from pagemill.pipeline.review.drafts import KeptDraft
from pagemill.pipeline.store.deadlines import roll_forward
from pagemill.pipeline.store.review_queue import ClaimEntry, ReviewRow, Urgent, Viewpoint
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.direction import Direction, signed_amount
from pagemill.pipeline.types.document import Document, DocumentKey
from pagemill.pipeline.types.record import Frozen

LONG_PAST = 90  # days after which a missed deadline is no longer pressing


class Waiting(Frozen):
    """`review_by` is the top band's time limit. A `parked` record was left in review, and has not changed since."""

    document_id: str
    version: int
    revision: int
    name: str
    kind: str
    amount: float | None
    currency: str | None
    direction: Direction | None
    deadline: str | None
    band: Literal["urgent", "normal", "audit", "parked"]
    review_by: datetime | None
    is_late: bool
    claimed_by: str | None
    has_draft: bool


class Backlog(Frozen):
    """`count` is of all that wait, among them those that others have `claimed` and those that the caller `skipped`."""

    count: int
    late: int
    claimed: int
    skipped: int


class ReviewQueue(Backlog):
    items: list[Waiting]


class Claim(Frozen):
    by: str
    expires_at: datetime
    is_yours: bool


class Handed(NamedTuple):
    document: Document | None
    backlog: Backlog


def review_queue(desk: Desk, limit: int, offset: int = 0) -> ReviewQueue:
    """By band, and within one by money at stake, whichever way it goes, and then by deadline."""
    roll_forward(desk.catalog)
    view = _viewpoint(desk)
    with desk.catalog.reading() as tx:
        items = [_waiting(tx, desk, row) for row in tx.reviews.queue.rows(view, limit, offset)]
        return ReviewQueue(**dict(_backlog(tx, view)), items=items)


def claim_next(desk: Desk, skipped: Collection[str] = (), loaded: Collection[str] = ()) -> Handed:
    """The first that nobody else has. Claims on `skipped` records are given up, and those on `loaded` ones stay."""
    view = _viewpoint(desk, skipped)
    with desk.catalog.transaction() as tx:
        tx.reviews.claims.release(view.tenant, desk.by, set(skipped) - set(loaded))
        backlog = _backlog(tx, view)
        key = tx.reviews.queue.first_free(view, loaded)
        if key is None:
            return Handed(None, backlog)
        take_claim(tx, desk, key)
        return Handed(tx.documents.get(key).document, backlog)


def claim(desk: Desk, document: Document, take_over: bool = False) -> Claim:
    """Take or renew the claim on a record. If another reviewer holds it, theirs is returned."""
    with desk.catalog.transaction() as tx:
        return take_claim(tx, desk, document.key, take_over)


def release(desk: Desk, document: Document) -> None:
    with desk.catalog.transaction() as tx:
        tx.reviews.claims.release(desk.catalog.tenant, desk.by, [document.document_id])


def claim_on(tx: Transaction, desk: Desk, document: DocumentKey) -> Claim | None:
    entry = tx.reviews.claims.find(document)
    return Claim(**entry._asdict(), is_yours=entry.by == desk.by) if entry else None


def take_claim(tx: Transaction, desk: Desk, document: DocumentKey, take_over: bool = False) -> Claim:
    held = claim_on(tx, desk, document)
    if held and not (held.is_yours or take_over):
        return held
    entry = ClaimEntry(desk.by, datetime.now(UTC) + timedelta(minutes=desk.settings.claim_minutes))
    tx.reviews.claims.put(document, entry)
    return Claim(**entry._asdict(), is_yours=True)


def _waiting(tx: Transaction, desk: Desk, row: ReviewRow) -> Waiting:
    review_by = row.published_at + timedelta(hours=desk.settings.urgency.hours) if row.band == "urgent" else None
    is_late = bool(review_by and review_by < datetime.now(UTC))
    # A draft whose edits were all taken back is still kept, so that another tab's older edits cannot return.
    draft = KeptDraft(tx, DocumentKey(row.document_id, row.version), desk.by).find() if row.has_draft else None
    shown = row._replace(amount=signed_amount(row.amount, row.direction), has_draft=bool(draft and not draft.is_empty))
    return Waiting(**shown._asdict(), review_by=review_by, is_late=is_late)


def _viewpoint(desk: Desk, skipped: Collection[str] = ()) -> Viewpoint:
    urgency = desk.settings.urgency
    urgent = Urgent(
        min_amount=urgency.amount,
        first_deadline=date.today() - timedelta(LONG_PAST),
        last_deadline=date.today() + timedelta(urgency.days),
        late_before=datetime.now(UTC) - timedelta(hours=urgency.hours),
    )
    return Viewpoint(desk.catalog.tenant, desk.by, urgent, skipped)


def _backlog(tx: Transaction, view: Viewpoint) -> Backlog:
    counts = tx.reviews.queue.counts(view)
    return Backlog(count=counts.total, late=counts.late, claimed=counts.claimed, skipped=counts.skipped)
