"""Documents with their arrivals, pages and links. `revisions.py` writes their records."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Table, bindparam, func, select

from pagemill.pipeline.store.entries import Arrival, DocumentEntry, LinkEntry, PageEntry, RecordInfo
from pagemill.pipeline.store.sql import AnyRow, insert_all, insert_missing, rows_among
from pagemill.pipeline.store.tables import IS_BROKEN, arrivals, documents, links, pages, records
from pagemill.pipeline.types.document import Document, DocumentKey
from pagemill.pipeline.types.record import Link, Record, RecordStatus


def _has_key(table: Table) -> Any:
    return (table.c.document_id == bindparam("key")) & (table.c.version == bindparam("key_version"))


# Statements are built once: building one costs more than running it.
_RECORD_INFO = documents.c[
    "revision", "status", "schema", "schema_key", "recipe", "reviewed", "input_id", "given_kind", "is_whole"
]
_ENTRIES = select(*documents.c[*Document._fields], *_RECORD_INFO)
_OF_FILE = documents.c.file_key == bindparam("file")
_BY_KEY = _ENTRIES.where(_has_key(documents))
_LATEST = _ENTRIES.where(documents.c.document_id == bindparam("key")).order_by(documents.c.version.desc()).limit(1)
_CURRENT = _LATEST.where(documents.c.latest | documents.c.status.is_(None))
_PARTS = _ENTRIES.where(_OF_FILE, documents.c.parent_id == bindparam("key"), documents.c.latest)
_BODY = select(records.c.body).where(_has_key(records)).order_by(records.c.revision.desc()).limit(1)
_PAGES = select(pages.c.file_key, *pages.c[*PageEntry._fields])
_PAGE_COUNTS = select(pages.c.file_key, pages.c.piece, func.count()).group_by(pages.c.file_key, pages.c.piece)
_LINKS = select(links)
_WHOLE_FILES = _ENTRIES.where(documents.c.parent_id.is_(None)).order_by(documents.c.latest)
_UNPUBLISHED = (
    select(documents.c.document_id)
    .group_by(documents.c.document_id)
    .having(func.max(documents.c.version) == 1, func.max(documents.c.revision) == 0)
)
_OF_SAME_FILE = select(documents.c.document_id).where(_OF_FILE)
_AGREEMENTS = select(links.c.target_id).where(links.c.relation == "attached_to", links.c.document_id.in_(_OF_SAME_FILE))
_REVIEWS = select(records.c.revision).where(records.c.reviewed).limit(1)
_OWN_REVIEWS = _REVIEWS.where(
    records.c.document_id == documents.c.document_id, records.c.version == documents.c.version, _OF_FILE
)
_AGREEMENT_REVIEWS = _REVIEWS.where(records.c.document_id.in_(_AGREEMENTS))
_UPDATE = documents.update().where(_has_key(documents))


class Documents:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def find(self, document: Document) -> DocumentEntry | None:
        return self._first(_BY_KEY, _key(document))

    def get(self, document: Document | DocumentKey) -> DocumentEntry:
        """For a document that is known to be in the catalog."""
        return _entry(self._execute(_BY_KEY, _key(document)).one())

    def latest(self, document_id: str) -> DocumentEntry | None:
        return self._first(_LATEST, {"key": document_id})

    def find_all(self, wanted: Sequence[Document]) -> dict[DocumentKey, DocumentEntry]:
        """With their other versions."""
        rows = rows_among(
            self._connection, _ENTRIES, documents.c.document_id, {document.document_id for document in wanted}
        )
        return {entry.document.key: entry for entry in map(_entry, rows)}

    def of_files(self, file_keys: Collection[str]) -> dict[str, DocumentEntry]:
        """The document that each of these files already is."""
        rows = rows_among(self._connection, _WHOLE_FILES, documents.c.file_key, file_keys)
        return {row.file_key: _entry(row) for row in rows}

    def untouched(self, document_ids: Collection[str]) -> set[str]:
        """Those that have one version, no record and no link."""
        rows = rows_among(self._connection, _UNPUBLISHED, documents.c.document_id, document_ids)
        unpublished = {row.document_id for row in rows}
        return unpublished - self._links(unpublished).keys()

    def current(self, document_id: str) -> DocumentEntry | None:
        """The latest version that is not broken."""
        return self._first(_CURRENT, {"key": document_id})

    def pages(self, document: Document) -> tuple[PageEntry, ...]:
        return tuple(self._pages([document.file_key])[document.file_key])

    def count_pages(self, file_keys: Collection[str]) -> dict[str, dict[str, int]]:
        """By file and piece."""
        counts: dict[str, dict[str, int]] = defaultdict(dict)
        for file_key, piece, count in rows_among(self._connection, _PAGE_COUNTS, pages.c.file_key, file_keys):
            counts[file_key][piece] = count
        return counts

    def with_pages(self, entry: DocumentEntry) -> DocumentEntry:
        return entry._replace(pages=self.pages(entry.document))

    def with_pages_and_links(self, entries: Sequence[DocumentEntry]) -> list[DocumentEntry]:
        read = self._pages({entry.document.file_key for entry in entries})
        linked = self._links({entry.document.document_id for entry in entries})
        return [
            entry._replace(pages=tuple(read[entry.document.file_key]), links=linked[entry.document.document_id])
            for entry in entries
        ]

    def statuses(self, stored: DocumentEntry) -> list[RecordStatus]:
        """Of its record, or of its parts' records."""
        entries = self.parts(stored.document) if stored.record.status == "split" else [stored]
        return [entry.record.status for entry in entries if entry.record.status]

    def parts(self, document: Document) -> list[DocumentEntry]:
        rows = self._execute(_PARTS, {"file": document.file_key, "key": document.document_id})
        return list(map(_entry, rows))

    def has_reviewed_pages(self, document: Document) -> bool:
        """A reviewer has worked on a record that may cite them: its own, a part's, or its agreement's."""
        values = {"file": document.file_key}
        return any(self._execute(query, values).first() for query in (_OWN_REVIEWS, _AGREEMENT_REVIEWS))

    def record(self, document: Document) -> Record:
        return Record.model_validate_json(body_of(self._connection, document))

    def links(self, document: Document) -> list[LinkEntry]:
        """Both those from it and those to it."""
        return self._links([document.document_id])[document.document_id]

    def get_or_add(self, document: Document, tenant: str) -> DocumentEntry:
        return self.get_or_add_all([document], tenant)[document.file_key]

    def get_or_add_all(
        self, wanted: Sequence[Document], tenant: str, batch_at: datetime | None = None
    ) -> dict[str, DocumentEntry]:
        """By file key: the document that those bytes already are, or else a new one. It keeps its first name."""
        entries = self.of_files({document.file_key for document in wanted})
        rows = []
        for document in wanted:
            if document.file_key not in entries:
                entries[document.file_key] = DocumentEntry(document, RecordInfo())
                rows.append(_document_row(document, tenant, batch_at))
        insert_all(self._connection, documents, rows)
        return entries

    def add(self, document: Document, tenant: str, batch_at: datetime | None = None) -> DocumentEntry:
        insert_all(self._connection, documents, [_document_row(document, tenant, batch_at)])
        return DocumentEntry(document, RecordInfo())

    def update_format(self, document: Document) -> None:
        """With its number of pages."""
        self._update(document, format=document.format, page_count=document.page_count)

    def add_arrival(self, document: Document, uri: str, metadata: Mapping[str, Any]) -> None:
        self.add_arrivals([Arrival(document, uri, metadata)])

    def add_arrivals(self, new: Iterable[Arrival]) -> None:
        insert_all(self._connection, arrivals, list(map(_arrival_row, new)))

    def add_link(self, document: Document, link: Link) -> None:
        if document.document_id != link.document_id:
            entry = LinkEntry(document.document_id, link.relation, target_id=link.document_id)
            insert_missing(self._connection, links, [entry._asdict()])

    def add_pages(self, read: Iterable[tuple[Document, Sequence[PageEntry]]]) -> None:
        """A page that has been read before stays, since a record's evidence may point into it."""
        rows = [dict(entry._asdict(), file_key=document.file_key) for document, entries in read for entry in entries]
        insert_missing(self._connection, pages, rows)

    def replace_pages(self, document: Document, entries: Sequence[PageEntry]) -> None:
        """For a new record. A DOCX file that is converted anew may have more pages than it had, or fewer."""
        self._execute(pages.delete().filter_by(file_key=document.file_key))
        self.add_pages([(document, entries)])
        self.update_format(document)

    def make_latest(self, document: Document) -> bool:
        """Put it before its earlier versions and parts. False if a later version already has a good record."""
        is_version = documents.c.document_id == document.document_id
        with_records = select(documents.c.version, documents.c.file_key).where(is_version, documents.c.revision > 0)
        file_keys = dict(self._execute(with_records).all())
        if self._execute(with_records.where(documents.c.version > document.version, ~IS_BROKEN)).first():
            return False
        is_part = documents.c.file_key.in_(file_keys.values()) & (documents.c.parent_id == document.document_id)
        self._execute(documents.update().where(is_version | is_part).values(latest=False))
        self._update(document, latest=True)
        return True

    def _pages(self, file_keys: Collection[str]) -> dict[str, list[PageEntry]]:
        found = defaultdict(list)
        for file_key, *entry in rows_among(self._connection, _PAGES, pages.c.file_key, file_keys):
            found[file_key].append(PageEntry._make(entry))
        return found

    def _links(self, document_ids: Collection[str]) -> dict[str, list[LinkEntry]]:
        """Each under both of its ends."""
        found: dict[str, list[LinkEntry]] = defaultdict(list)
        for end in links.c["document_id", "target_id"]:
            for row in rows_among(self._connection, _LINKS, end, document_ids):
                found[row._mapping[end]].append(LinkEntry._make(row))
        return found

    def _update(self, document: Document, **columns: Any) -> None:
        self._execute(_UPDATE, {**_key(document), **columns})

    def _first(self, query: Any, values: dict[str, Any]) -> DocumentEntry | None:
        row = self._execute(query, values).first()
        return _entry(row) if row else None


def body_of(connection: Connection, document: Document) -> str:
    """Of its current record."""
    return connection.execute(_BODY, _key(document)).scalar_one()


def _document_row(document: Document, tenant: str, batch_at: datetime | None) -> dict[str, Any]:
    row = dict(document._asdict(), tenant=tenant, batch_at=batch_at)
    row.update(revision=0, latest=document.version == 1, received_at=datetime.now(UTC))
    return row


def _arrival_row(arrival: Arrival) -> dict[str, Any]:
    return {
        "file_key": arrival.document.file_key,
        "uri": arrival.uri,
        "received_at": datetime.now(UTC),
        "metadata": dict(arrival.metadata),
        "container_key": arrival.container.file_key if arrival.container else None,
    }


def _key(document: Document | DocumentKey) -> dict[str, Any]:
    return {"key": document.document_id, "key_version": document.version}


def _entry(row: AnyRow) -> DocumentEntry:
    width = len(Document._fields)
    return DocumentEntry(Document._make(row[:width]), RecordInfo._make(row[width:]))
