"""Cut a file anew, or give a document its kind. Later jobs keep to both."""

import logging
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from pagemill.pipeline.extraction.provenance import bare_record
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.jobs.publishing import compared, entry_for
from pagemill.pipeline.jobs.schemas import save_schema, stored_schema
from pagemill.pipeline.jobs.states import Event
from pagemill.pipeline.review.desk import Desk
from pagemill.pipeline.review.extracting import extract_again
from pagemill.pipeline.review.publishing import (
    WITHDRAWN,
    log_decision,
    postings,
    publish,
    require_current,
    saying_if_posted,
)
from pagemill.pipeline.review.queue import take_claim
from pagemill.pipeline.store.entries import DocumentEntry, Origin, RecordEntry
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import ConflictError, UsageError
from pagemill.pipeline.types.record import Issue, Record

log = logging.getLogger(__name__)


def file_of(desk: Desk, document: Document) -> Document:
    """The file that it is a part of, or else itself."""
    if document.parent_id is None:
        return document
    versions = desk.catalog.versions(document.parent_id)
    return next(file for file in reversed(versions) if file.file_key == document.file_key)


def documents_in(tx: Transaction, file: Document) -> list[DocumentEntry]:
    """Its parts in their order, or else itself."""
    return sorted(tx.documents.parts(file), key=lambda part: part.document.first_page) or [tx.documents.get(file)]


def split(desk: Desk, document: Document, starts: Sequence[int], expected_revision: int) -> list[Record]:
    """Cut the document's file so that a document begins on its first page and on each of `starts`.

    `expected_revision` is the file's. A part whose pages stay is not touched. Returns the file's records.
    """
    file = file_of(desk, document)
    stored = _redoable(desk, file, expected_revision)
    wanted = _cut(file, starts)
    with desk.catalog.reading() as tx:
        present = [entry.document for entry in documents_in(tx, file)]
        schema = stored_schema(tx, stored.record.schema_key or "")
    if wanted != present:
        new = [part for part in wanted if part not in present]
        entries = extract_again(desk, new, schema, f"{desk.by} cut the file anew, so it was extracted again.")
        ids = [part.document_id for part in wanted]
        manifest = bare_record(desk.catalog.read(file), schema._replace(choices=()), "split", parts=ids)
        with desk.catalog.transaction() as tx:
            require_current(tx, file, expected_revision)
            gone = [old for old in present if old not in wanted]
            was_audit = any(tx.documents.record(old).audit for old in gone)
            for part in gone:
                if part != file:
                    _withdraw(tx, desk, part)
            if wanted != [file]:
                entry = entry_for(file, saying_if_posted(tx, desk, manifest))
                publish(tx, desk, Event.PUBLISH, entry, duplicate_of=None, is_whole=False)
            origin = Origin(stored.record.input_id, stored.record.schema_key or "", stored.record.config_hash or "")
            for entry in entries:
                _publish_extracted(tx, desk, entry, origin, latest=True)
            change = {"before": [old.first_page for old in present], "after": [part.first_page for part in wanted]}
            log_decision(tx, desk, file, "split", changes={"starts": change}, corrected=True, was_audit=was_audit)
        log.info("Document %s was cut into %d", file.document_id, len(wanted))
    return [desk.catalog.record(part) for part in wanted]


def give_kind(desk: Desk, document: Document, schema: Schema, expected_revision: int) -> Record:
    """Corrections stay, for the fields that both kinds have."""
    if schema.choices:
        raise UsageError("unknown_schema", f"Name a kind: {schema.name} is none.")
    stored = _redoable(desk, document, expected_revision)
    before = desk.catalog.record(document)
    if before.status == "split":
        raise UsageError("is_split", "The file holds several documents. Give each part its kind, or join them.")
    (entry,) = extract_again(desk, [document], schema, f"{desk.by} gave it its kind, so it was extracted again.")
    with desk.catalog.transaction() as tx:
        require_current(tx, document, expected_revision)
        origin = Origin(stored.record.input_id, save_schema(tx, schema), stored.record.config_hash or "")
        _publish_extracted(tx, desk, entry, origin, given_kind=schema.type.name)
        change = {"before": before.schema_name, "after": schema.name}
        log_decision(tx, desk, document, "kind", changes={"schema": change}, corrected=True, was_audit=before.audit)
    log.info("Document %s was given the kind %s", document.document_id, schema.name)
    return desk.catalog.record(document)


def _redoable(desk: Desk, document: Document, expected_revision: int) -> DocumentEntry:
    record = desk.catalog.record(document)
    file = file_of(desk, document)
    with desk.catalog.reading() as tx:
        require_current(tx, document, expected_revision)
        stored = tx.documents.with_pages(tx.documents.get(document))
    if not record.coverage.pages or len(stored.pages) < file.page_count:
        raise UsageError("not_reviewable", "It has no stored pages to extract from.")
    if document.format == "xml":
        raise UsageError("not_reviewable", "It is an e-invoice, whose data says what it is.")
    if file != desk.catalog.version(file.document_id) or any(issue.code == WITHDRAWN for issue in record.issues):
        raise ConflictError(WITHDRAWN, "A later version or a new cut has taken its place.")
    return stored


def _cut(file: Document, starts: Sequence[int]) -> list[Document]:
    numbers = file.page_numbers
    if outside := [start for start in starts if start not in numbers]:
        raise UsageError("bad_split", f"The file has no page {outside[0]}: it has {file.page_count}.")
    edges = [*sorted({numbers.start, *starts}), numbers.stop]
    parts = [file.part(range(start, stop)) for start, stop in pairwise(edges)]
    return parts if len(parts) > 1 else [file]


def _withdraw(tx: Transaction, desk: Desk, part: Document) -> None:
    """It is no longer listed, exported or posted. Its id still gives a record, which says why."""
    record = saying_if_posted(tx, desk, tx.documents.record(part))
    issue = Issue(code=WITHDRAWN, message=f"{desk.by} cut its file anew, and its pages now belong to others.")
    withdrawn = record.held(issue).model_copy(update={"status": "rejected"})
    publish(tx, desk, Event.REDO, entry_for(part, withdrawn), latest=False)


def _posted_pages(tx: Transaction, desk: Desk, document: Document) -> Iterator[Issue]:
    """Under any earlier cut, its pages may have gone into the books as another document."""
    others = [
        other
        for other in tx.keys.with_parts(document.parent_id or document.document_id)
        if other != document.document_id
    ]
    for document_id in sorted(postings(tx, desk, others)):
        posted = tx.documents.latest(document_id)
        if posted and not set(posted.document.page_numbers).isdisjoint(document.page_numbers):
            yield Issue(code="pages_posted", message=f"Some of its pages were posted as the document {document_id}.")


def _publish_extracted(tx: Transaction, desk: Desk, entry: RecordEntry, origin: Origin, **columns: Any) -> None:
    document, tenant = entry.document, desk.catalog.tenant
    if tx.documents.find(document) is None:
        tx.documents.add(document, tenant)
    record = saying_if_posted(tx, desk, entry.parse()).held(*_posted_pages(tx, desk, document))
    entry = entry_for(document, record, entry.passages, entry.layout)
    entry, duplicate_of = compared(entry, tx.history(tenant, document.document_id), desk.vendors)
    publish(tx, desk, Event.REDO, entry, origin=origin, duplicate_of=duplicate_of, is_whole=True, **columns)
    take_claim(tx, desk, document.key)
