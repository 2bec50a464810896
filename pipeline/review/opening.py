"""All that a reviewer needs of one record at once, and the draft that they come back to."""

from pagemill.pipeline.doctypes.registry import type_of
from pagemill.pipeline.review.checking import Check, check_record, refusal
from pagemill.pipeline.review.context import Surroundings, surroundings
from pagemill.pipeline.review.describing import FieldForm, forms_of
from pagemill.pipeline.review.desk import Desk
from pagemill.pipeline.review.drafts import KeptDraft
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
    """`check` is that of the caller's `draft`, or of no edits. It is None where a `refusal` says why.

    The draft is on the record's revision, unless the check has a conflict. `also_edited_by` are the others who have
    one. `first_copy` is the record that this one repeats.
    """

    record: Record
    direction: Direction | None
    flagged: list[str]
    forms: dict[str, FieldForm]
    surroundings: dict[str, Surroundings]
    draft: Draft | None
    check: Check | None
    refusal: str | None
    claim: Claim | None
    also_edited_by: list[str]
    first_copy: Record | None
    file: File
    posting: Posting | None
    can_undo: bool


def open_record(desk: Desk, document: Document, draft: Draft | None = None) -> UnderReview:
    """With this draft, or else the reviewer's own. It claims nothing."""
    record = desk.catalog.record(document)
    whole = file_of(desk, document)
    with desk.catalog.reading() as tx:
        drafts = {by: Draft(**body) for by, body in tx.reviews.drafts.by_reviewer(document.key).items()}
        claim = claim_on(tx, desk, document.key)
        posting = postings(tx, desk, [document.document_id]).get(document.document_id)
        can_undo = undoable(tx, document, record) is not None
        file = _file(tx, desk, whole)
    draft = draft or drafts.get(desk.by)
    refused = refusal(record)
    checked = None if refused else _check(desk, document, record, draft)
    if draft and draft.expected_revision != record.revision and checked and not checked.conflict:
        with desk.catalog.reading() as tx:
            draft = KeptDraft(tx, document.key, desk.by).moved(draft, record.revision)
        checked = _check(desk, document, record, draft)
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
        refusal=refused.message if refused else None,
        claim=claim,
        also_edited_by=[by for by, other in drafts.items() if by != desk.by and other.names],
        first_copy=_first_copy(desk, record, checked),
        file=file,
        posting=posting,
        can_undo=can_undo,
    )


def save_draft(desk: Desk, document: Document, draft: Draft) -> Claim:
    """In the place of the reviewer's last one for this record. It renews their claim, unless another has it."""
    with desk.catalog.transaction() as tx:
        _require(tx, document)
        tx.reviews.drafts.put(document.key, desk.by, draft.model_dump(mode="json"))
        return take_claim(tx, desk, document.key)


def merge_draft(desk: Desk, document: Document, sent: Draft, reconciled: int | None = None) -> Draft:
    """As `save_draft`, but field by field. The draft is to stand against the revision that it is `reconciled` with."""
    with desk.catalog.transaction() as tx:
        _require(tx, document)
        kept = KeptDraft(tx, document.key, desk.by)
        draft = kept.merged_with(sent)
        if reconciled:
            draft = kept.moved(draft, reconciled)
        kept.put(draft)
        take_claim(tx, desk, document.key)
    return draft


def discard_draft(desk: Desk, document: Document) -> None:
    with desk.catalog.transaction() as tx:
        tx.reviews.drafts.discard(document.key, desk.by)


def _require(tx: Transaction, document: Document) -> None:
    if tx.documents.find(document) is None:
        raise NotFoundError("no_document", "The document has been deleted.")


def _check(desk: Desk, document: Document, record: Record, draft: Draft | None) -> Check:
    """What was typed for another kind's fields stays in the draft, in case that kind is given back."""
    edits = draft.only(record.fields) if draft else Edits(expected_revision=record.revision)
    return check_record(desk, document, record, edits)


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
