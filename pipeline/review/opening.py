"""All that a reviewer needs of one record at once, and the draft that they come back to."""

from pagemill.pipeline.doctypes.registry import type_of
from pagemill.pipeline.review.checking import Check, check_record, refusal
from pagemill.pipeline.review.context import Surroundings, surroundings
from pagemill.pipeline.review.describing import FieldForm, forms_of
from pagemill.pipeline.review.desk import Desk
from pagemill.pipeline.review.publishing import Posting, postings
from pagemill.pipeline.review.queue import Claim, claim_on, take_claim
from pagemill.pipeline.review.redoing import documents_in, file_of
from pagemill.pipeline.review.request import Draft, Edits
from pagemill.pipeline.review.reviewing import undoable
from pagemill.pipeline.review.revising import flagged
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.direction import Direction
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import NotFoundError
from pagemill.pipeline.types.record import Frozen, Record, RecordStatus


class PartOfFile(Frozen):
    document_id: str
    first_page: int
    page_count: int
    kind: str | None
    status: RecordStatus | None
    posting: Posting | None


class File(Frozen):
    """As it is cut now. One that is not split is its own only part."""

    document_id: str
    version: int
    revision: int
    page_count: int
    parts: list[PartOfFile]


class UnderReview(Frozen):
    """`check` is that of the caller's `draft`, or of no edits. It is None for a record that takes no decision.

    `first_copy` is the record that this one repeats.
    """

    record: Record
    direction: Direction | None
    flagged: list[str]
    forms: dict[str, FieldForm]
    surroundings: dict[str, Surroundings]
    draft: Draft | None
    check: Check | None
    claim: Claim | None
    first_copy: Record | None
    file: File
    posting: Posting | None
    can_undo: bool


def open_record(desk: Desk, document: Document) -> UnderReview:
    """It claims nothing."""
    record = desk.catalog.record(document)
    whole = file_of(desk, document)
    with desk.catalog.reading() as tx:
        stored_draft = tx.reviews.drafts.find(document.key, desk.by)
        claim = claim_on(tx, desk, document.key)
        posting = postings(tx, desk, [document.document_id]).get(document.document_id)
        can_undo = undoable(tx, document, record) is not None
        file = _file(tx, desk, whole)
    draft = Draft(**stored_draft) if stored_draft else None
    edits = draft or Edits(expected_revision=record.revision)
    checked = None if refusal(record) else check_record(desk, document, record, edits)
    validator = desk.validator(record)
    names = flagged(record, validator.schema.critical(validator.policy))
    in_prose = names if validator.schema.type.is_prose else []
    return UnderReview(
        record=record,
        direction=type_of(record).direction(record),
        flagged=names,
        forms={name: form for name, form in forms_of(validator).items() if name in record.fields},
        surroundings={name: surroundings(desk.source(document, record), record.fields[name]) for name in in_prose},
        draft=draft,
        check=checked,
        claim=claim,
        first_copy=_first_copy(desk, record, checked),
        file=file,
        posting=posting,
        can_undo=can_undo,
    )


def save_draft(desk: Desk, document: Document, draft: Draft) -> Claim:
    """In the place of the reviewer's last one for this record. It renews their claim, unless another has it."""
    with desk.catalog.transaction() as tx:
        if tx.documents.find(document) is None:
            raise NotFoundError("no_document", "The document has been deleted.")
        tx.reviews.drafts.put(document.key, desk.by, draft.model_dump(mode="json"))
        return take_claim(tx, desk, document.key)


def discard_draft(desk: Desk, document: Document) -> None:
    with desk.catalog.transaction() as tx:
        tx.reviews.drafts.discard(document.key, desk.by)


def _first_copy(desk: Desk, record: Record, checked: Check | None) -> Record | None:
    """That which it repeats now, or else that which it was held for and which may have been rejected since."""
    ids = [link.document_id for link in record.links if link.relation == "duplicate_of"]
    if checked and checked.duplicate_of:
        ids.insert(0, checked.duplicate_of)
    return next(filter(None, map(desk.catalog.listed_record, ids)), None)


def _file(tx: Transaction, desk: Desk, file: Document) -> File:
    entries = documents_in(tx, file)
    posted = postings(tx, desk, [entry.document.document_id for entry in entries])
    parts = [
        PartOfFile(
            **document._asdict(), kind=record.schema, status=record.status, posting=posted.get(document.document_id)
        )
        for document, record, *_ in entries
    ]
    return File(**file._asdict(), revision=tx.documents.get(file).record.revision, parts=parts)
