"""The review queue, a record under review, what a reviewer does with it, and the dashboard."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field

from pagemill.pipeline.export.labels import labels_of
from pagemill.pipeline.review import checking, opening, queue, redoing, reviewing
from pagemill.pipeline.review.dashboard import Dashboard, dashboard
from pagemill.pipeline.review.desk import Desk
from pagemill.pipeline.review.merging import Conflict, ReviewConflictError
from pagemill.pipeline.review.request import Draft, ReviewRequest
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.record import Frozen, Record
from pagemill.serve.access import Caller, Reader, Reviewer
from pagemill.serve.routes.parameters import Limit, Offset

router = APIRouter(tags=["review"])
Ids = Annotated[list[Annotated[str, Field(pattern=r"^\w+$")]], Field(max_length=10_000)]
_STALE: dict[int | str, dict[str, Any]] = {409: {"description": "`expected_revision` is stale."}}


class Opened(opening.UnderReview):
    """`kinds` are those that the record may be given."""

    kinds: list[str]


class Next(queue.Backlog):
    """Nothing is left only when `count` is 0."""

    opened: Opened | None


class Saved(Frozen):
    check: checking.Check
    claim: queue.Claim


class Passed(BaseModel):
    """Ids of records not to hand out: those that the reviewer has `skipped`, and those that they have `loaded`."""

    skipped: Ids = []
    loaded: Ids = []


class AtRevision(BaseModel):
    model_config = ConfigDict(extra="forbid")

    expected_revision: int


class Split(AtRevision):
    """`expected_revision` is the file's. A document begins on its first page and on each of `starts`."""

    starts: list[int]


class Kind(AtRevision):
    kind: str


def _desk(caller: Caller) -> Desk:
    service = caller.service
    by = caller.token.name or caller.token.token_id
    return Desk(caller, by, service.settings, service.config.vendors(caller.tenant))


def _document(caller: Reviewer, document_id: str, version: int | None = None) -> Document:
    return caller.version(document_id, version)


Named = Annotated[Document, Depends(_document)]


def _opened(caller: Caller, document: Document, draft: Draft | None = None) -> Opened:
    return Opened(**dict(opening.open_record(_desk(caller), document, draft)), kinds=caller.service.kinds())


@router.get("/review/queue")
def get_queue(caller: Reviewer, limit: Limit = 50, offset: Offset = 0) -> queue.ReviewQueue:
    """What waits for a person, by money at stake and by deadline."""
    return queue.review_queue(_desk(caller), limit, offset)


@router.post("/review/next")
def post_next(caller: Reviewer, passed: Passed | None = None) -> Next:
    """Claim and open the first record that nobody else has."""
    passed = passed or Passed()
    document, backlog = queue.claim_next(_desk(caller), passed.skipped, passed.loaded)
    return Next(**dict(backlog), opened=_opened(caller, document) if document else None)


@router.get("/extractions/{document_id}/review")
def get_review(caller: Reviewer, document: Named) -> Opened:
    """The record with all that is needed to review it. It claims nothing."""
    return _opened(caller, document)


@router.post("/extractions/{document_id}/review", response_model=Record, responses={409: {"model": Conflict}})
def post_review(caller: Reviewer, document: Named, request: ReviewRequest) -> Record | JSONResponse:
    """Correct and decide, or reopen. The answer is the new revision, which may still need review."""
    try:
        return reviewing.review(_desk(caller), document, request)
    except ReviewConflictError as error:
        return JSONResponse(error.conflict.model_dump(mode="json"), 409)


@router.post("/extractions/{document_id}/check")
def post_check(caller: Reviewer, document: Named, draft: Draft) -> checking.Check:
    """What accepting with these edits would do. It changes nothing."""
    return checking.check(_desk(caller), document, draft)


@router.put("/extractions/{document_id}/draft")
def put_draft(caller: Reviewer, document: Named, draft: Draft) -> Saved:
    """Keep these edits, valid or not, renew the claim, and check them."""
    claim = opening.save_draft(_desk(caller), document, draft)
    return Saved(check=checking.check(_desk(caller), document, draft), claim=claim)


@router.patch("/extractions/{document_id}/draft")
def patch_draft(
    caller: Reviewer, document: Named, draft: Draft, reconciled: Annotated[int | None, Query(ge=1, le=10**9)] = None
) -> Opened:
    """Merge these edits into the caller's draft by `changed_at`, renew the claim, and open the record with it.

    `reconciled` is a revision whose conflicts the caller has seen: what is still in the draft stands against it.
    """
    return _opened(caller, document, opening.merge_draft(_desk(caller), document, draft, reconciled))


@router.delete("/extractions/{document_id}/draft", status_code=204)
def delete_draft(caller: Reviewer, document: Named) -> None:
    """Discard the caller's draft."""
    opening.discard_draft(_desk(caller), document)


@router.put("/extractions/{document_id}/claim")
def put_claim(caller: Reviewer, document: Named, take_over: bool = False) -> queue.Claim:
    """Take or renew the claim. The answer says who holds it."""
    return queue.claim(_desk(caller), document, take_over)


@router.delete("/extractions/{document_id}/claim", status_code=204)
def delete_claim(caller: Reviewer, document: Named) -> None:
    """Give up the caller's claim."""
    queue.release(_desk(caller), document)


@router.post("/extractions/{document_id}/undo", responses=_STALE)
def post_undo(caller: Reviewer, document: Named, request: AtRevision) -> Record:
    """Undo the last decision, in a new revision."""
    return reviewing.undo(_desk(caller), document, request.expected_revision)


@router.post("/extractions/{document_id}/split", responses=_STALE)
def post_split(caller: Reviewer, document: Named, request: Split) -> list[Record]:
    """Cut its file anew, or with no `starts` join it. The answer is the file's records."""
    return redoing.split(_desk(caller), document, request.starts, request.expected_revision)


@router.post("/extractions/{document_id}/kind", responses=_STALE)
def post_kind(caller: Reviewer, document: Named, request: Kind) -> Record:
    """Say what kind of document it is, and have it extracted as that."""
    return redoing.give_kind(_desk(caller), document, caller.service.schema(request.kind), request.expected_revision)


@router.get("/review/labels")
def get_labels(caller: Reviewer) -> list[dict[str, Any]]:
    """What reviewers have settled, as labels for `pagemill evaluate`."""
    return list(labels_of(caller))


@router.get("/dashboard")
def get_dashboard(caller: Reader) -> Dashboard:
    """Review rate, time a review, escaped errors, cost and warnings."""
    return dashboard(caller, caller.service.settings.prices, caller.service.settings.rates)
