"""The one way by which a record enters the catalog, whether a job or a reviewer made it."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pagemill.pipeline.doctypes.registry import installed_type, type_of
from pagemill.pipeline.intake.vendor_list import Vendors
from pagemill.pipeline.jobs.states import Event, State, check_move, record_state
from pagemill.pipeline.store.entries import FIELDS_PAGE, Origin, Publication, RecordEntry, RecordInfo
from pagemill.pipeline.store.index_terms import index_terms
from pagemill.pipeline.store.table_keys import table_keys
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.history import DUPLICATE, Duplicate, History, NewRecord
from pagemill.pipeline.types.record import Issue, Record

if TYPE_CHECKING:  # `pagemill.read` loads no SQL
    from pagemill.pipeline.store.transaction import Transaction

log = logging.getLogger(__name__)


def entry_for(
    document: Document, record: Record, page_texts: Mapping[int, str] = {}, layout: str | None = None
) -> RecordEntry:
    document_type = type_of(record)
    values = [*_searchable(document_type.signed_values(record)), *_searchable_cells(record)]
    passages = {FIELDS_PAGE: "\n".join([record.name, *values]), **page_texts}
    return RecordEntry(
        document=document,
        status=record.status,
        schema=record.schema_name,
        type_name=document_type.name,
        audit=record.audit,
        body=_body(record),
        facets=document_type.facets(record),
        passages={page: text.replace("\0", " ") for page, text in passages.items()},  # PostgreSQL refuses a NUL
        layout=layout,
        keys=document_type.keys(record),
        table_keys=table_keys(record, document_type.direction(record)),
        index_terms={page: index_terms(text) for page, text in page_texts.items() if page != FIELDS_PAGE},
    )


def publish(
    tx: "Transaction",
    event: Event,
    entry: RecordEntry,
    before: RecordInfo,
    origin: Origin | None = None,
    **columns: Any,
) -> None:
    keeps_review = event is Event.RECHECK and bool(before.reviewed)
    reviewed = event in (Event.REVIEW, Event.REDO) or keeps_review
    publish_all(tx, event, [Publication(entry, before, origin, columns)], reviewed)


def publish_all(tx: "Transaction", event: Event, publications: Sequence[Publication], reviewed: bool = False) -> None:
    for publication in publications:
        entry = publication.entry
        state = record_state(publication.before.status)
        check_move(state, event, State(entry.status))
        log.debug("Record %s: %s, from %s to %s", entry.document.document_id, event, state, entry.status)
    tx.revisions.save(publications, reviewed)


def compared(entry: RecordEntry, history: History, vendors: Vendors | None) -> tuple[RecordEntry, str | None]:
    """A new record, held if the others speak against it, and the id of the document that it repeats."""
    duplicate = next(duplicates_of(entry, history), None)
    issues = [duplicate_issue(duplicate)] if duplicate else []
    issues += installed_type(entry.type_name).check_history(as_new_record(entry), history, vendors)
    if issues:
        entry = _held(entry, issues)
    return entry, duplicate.document_id if duplicate else None


def _held(entry: RecordEntry, issues: Sequence[Issue]) -> RecordEntry:
    """Its values stay, and so does all that was worked out from them: the driver has no time to do that again."""
    record = entry.parse().held(*issues)
    return entry._replace(
        status=record.status, audit=record.audit, body=_body(record), facets=type_of(record).facets(record)
    )


def _body(record: Record) -> str:
    """Without what changes while the record does not."""
    return record.model_dump_json(exclude={"revision", "sources", "links"})


def as_new_record(entry: RecordEntry) -> NewRecord:
    page_texts = {page: text for page, text in entry.passages.items() if page != FIELDS_PAGE}
    return NewRecord(entry.document.key, entry.facets, entry.layout, page_texts)


def duplicates_of(entry: RecordEntry, history: History) -> Iterator[Duplicate]:
    return iter(installed_type(entry.type_name).duplicates(as_new_record(entry), history))


def duplicate_issue(duplicate: Duplicate) -> Issue:
    message = f"The document {duplicate.document_id} {duplicate.reason}."
    return Issue(code=DUPLICATE, field=duplicate.field, message=message)


def _searchable_cells(record: Record) -> Iterator[str]:
    """Of the user's own tables."""
    for name, spec in record.provenance.get("schema", {}).get("fields", {}).items():
        for row in (record.value(name) or []) if "columns" in spec else []:
            yield from _searchable({column: row[column] for column in spec["columns"] if column in row})


def _searchable(values: Mapping[str, Any]) -> Iterator[str]:
    for value in values.values():
        items = value if isinstance(value, list) else [value]
        for item in items:
            if isinstance(item, dict):
                item = item.get("name") or item.get("amount")
            if isinstance(item, str):
                yield item
