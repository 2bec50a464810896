"""Documents with their pages, records, links and search text."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, bindparam, func, select

from pagemill.pipeline.store.entries import DocumentEntry, Origin, PageEntry, RecordEntry, RecordInfo
from pagemill.pipeline.store.sql import AnyRow, insert_or_ignore
from pagemill.pipeline.store.tables import IS_BROKEN, arrivals, documents, links, pages, passage_text, passages, records
from pagemill.pipeline.types.document import Document, DocumentKey
from pagemill.pipeline.types.record import Link, Record, Relation


class LinkEntry(NamedTuple):
    document_id: str
    relation: Relation
    target_id: str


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
_BY_FILE = _ENTRIES.where(_OF_FILE, documents.c.parent_id.is_(None)).order_by(documents.c.latest.desc()).limit(1)
_PARTS = _ENTRIES.where(_OF_FILE, documents.c.parent_id == bindparam("key"), documents.c.latest)
_BODY = select(records.c.body).where(_has_key(records)).order_by(records.c.revision.desc()).limit(1)
_PAGES = select(*pages.c[*PageEntry._fields]).where(pages.c.file_key == bindparam("file"))
_LINKS = select(links).where((links.c.target_id == bindparam("key")) | (links.c.document_id == bindparam("key")))
_OF_SAME_FILE = select(documents.c.document_id).where(_OF_FILE)
_AGREEMENTS = select(links.c.target_id).where(links.c.relation == "attached_to", links.c.document_id.in_(_OF_SAME_FILE))
_REVIEWS = select(records.c.revision).where(records.c.reviewed).limit(1)
_OWN_REVIEWS = _REVIEWS.where(
    records.c.document_id == documents.c.document_id, records.c.version == documents.c.version, _OF_FILE
)
_AGREEMENT_REVIEWS = _REVIEWS.where(records.c.document_id.in_(_AGREEMENTS))
_UPDATE = documents.update().where(_has_key(documents))
_DELETE_PAGES = pages.delete().where(
    pages.c.file_key == bindparam("file"), pages.c.page.in_(bindparam("numbers", expanding=True))
)
_PASSAGES = select(passages.c.page, passages.c.rowid).where(_has_key(passages))
_LAST_PASSAGE = select(func.coalesce(func.max(passages.c.rowid), 0))
_INSERT = {table: table.insert() for table in (documents, arrivals, pages, records, passages, passage_text)}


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

    def current(self, document_id: str) -> DocumentEntry | None:
        """The latest version that is not broken."""
        return self._first(_CURRENT, {"key": document_id})

    def pages(self, document: Document) -> tuple[PageEntry, ...]:
        return tuple(map(PageEntry._make, self._execute(_PAGES, {"file": document.file_key})))

    def with_pages(self, entry: DocumentEntry) -> DocumentEntry:
        return entry._replace(pages=self.pages(entry.document))

    def parts(self, document: Document) -> list[DocumentEntry]:
        rows = self._execute(_PARTS, {"file": document.file_key, "key": document.document_id})
        return list(map(_entry, rows))

    def has_reviewed_pages(self, document: Document) -> bool:
        """A reviewer has worked on a record that may cite them: its own, a part's, or its agreement's."""
        values = {"file": document.file_key}
        return any(self._execute(query, values).first() for query in (_OWN_REVIEWS, _AGREEMENT_REVIEWS))

    def record(self, document: Document) -> Record:
        return Record.model_validate_json(self._body(document))

    def links(self, document: Document) -> list[LinkEntry]:
        """Both those from it and those to it."""
        return list(map(LinkEntry._make, self._execute(_LINKS, {"key": document.document_id})))

    def get_or_add(self, document: Document, tenant: str, batch_at: datetime | None = None) -> DocumentEntry:
        """The document that these bytes already are, or else this new one. It keeps the name that it first had."""
        return self._first(_BY_FILE, {"file": document.file_key}) or self.add(document, tenant, batch_at)

    def add(self, document: Document, tenant: str, batch_at: datetime | None = None) -> DocumentEntry:
        row = dict(document._asdict(), batch_at=batch_at)
        row.update(tenant=tenant, revision=0, latest=document.version == 1, received_at=datetime.now(UTC))
        self._execute(_INSERT[documents], row)
        return DocumentEntry(document, RecordInfo())

    def update_format(self, document: Document) -> None:
        """With its number of pages."""
        self._update(document, format=document.format, page_count=document.page_count)

    def add_arrival(
        self, document: Document, uri: str, metadata: Mapping[str, Any], container: Document | None = None
    ) -> None:
        row = {
            "file_key": document.file_key,
            "uri": uri,
            "received_at": datetime.now(UTC),
            "metadata": dict(metadata),
            "container_key": container.file_key if container else None,
        }
        self._execute(_INSERT[arrivals], row)

    def add_link(self, document: Document, link: Link) -> None:
        if document.document_id != link.document_id:
            entry = LinkEntry(document.document_id, link.relation, target_id=link.document_id)
            self._execute(insert_or_ignore(self._connection, links), entry._asdict())

    def save_pages(self, document: Document, entries: Sequence[PageEntry]) -> None:
        if entries:
            self._execute(_DELETE_PAGES, {"file": document.file_key, "numbers": [entry.page for entry in entries]})
            self._execute(_INSERT[pages], [dict(entry._asdict(), file_key=document.file_key) for entry in entries])

    def replace_pages(self, document: Document, entries: Sequence[PageEntry]) -> None:
        """A DOCX file that is converted anew may have more pages than it had, or fewer."""
        self._execute(pages.delete().filter_by(file_key=document.file_key))
        self.save_pages(document, entries)
        self.update_format(document)
        indexed = self._execute(_PASSAGES, _key(document))
        self._unindex([passage.rowid for passage in indexed if passage.page > document.page_count])

    def save_record(
        self,
        entry: RecordEntry,
        before: RecordInfo,
        origin: Origin | None = None,
        reviewed: bool = False,
        **columns: str | bool | None,
    ) -> None:
        """Make this the current record, with its search text. One that says nothing new is no revision.

        `columns` may set `duplicate_of` and `latest`.
        """
        changes: dict[str, Any] = dict(columns)
        if origin:
            changes.update(input_id=origin.input_id, schema_key=origin.schema_key, recipe=origin.config_hash)
        if not before.revision or self._body(entry.document) != entry.body:
            revision = {
                "revision": before.revision + 1,
                "status": entry.status,
                "published_at": datetime.now(UTC),
                "reviewed": reviewed,
            }
            self._execute(_INSERT[records], {**_identity(entry.document), **revision, "body": entry.body})
            self._index(entry.document, entry.passages, entry.index_terms, is_new=not before.revision)
            changes.update(revision, **entry.facets._asdict(), schema=entry.schema, audit=entry.audit)
            changes.update(entry.table_keys._asdict())
            if entry.layout:
                changes["layout"] = entry.layout
        if changes:
            self._update(entry.document, **changes)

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

    def _index(self, document: Document, texts: Mapping[int, str], terms: Mapping[int, str], is_new: bool) -> None:
        if not is_new:
            indexed = self._execute(_PASSAGES, _key(document))
            self._unindex([passage.rowid for passage in indexed if passage.page in texts])
        first_rowid = self._execute(_LAST_PASSAGE).scalar_one() + 1
        identity = _identity(document)
        places = [dict(identity, rowid=rowid, page=page) for rowid, page in enumerate(texts, first_rowid)]
        contents = [{"rowid": place["rowid"], "text": texts[place["page"]].replace("\0", " ")} for place in places]
        for content, page in zip(contents, texts, strict=True):
            content["terms"] = terms.get(page, "")
        self._execute(_INSERT[passages], places)
        self._execute(_INSERT[passage_text], contents)

    def _unindex(self, rowids: list[int]) -> None:
        if not rowids:
            return
        stale = [{"stale": rowid} for rowid in rowids]
        for table in (passages, passage_text):
            self._execute(table.delete().where(table.c.rowid == bindparam("stale")), stale)

    def _body(self, document: Document) -> str:
        return self._execute(_BODY, _key(document)).scalar_one()

    def _update(self, document: Document, **columns: Any) -> None:
        self._execute(_UPDATE, {**_key(document), **columns})

    def _first(self, query: Any, values: dict[str, Any]) -> DocumentEntry | None:
        row = self._execute(query, values).first()
        return _entry(row) if row else None


def _key(document: Document | DocumentKey) -> dict[str, Any]:
    return {"key": document.document_id, "key_version": document.version}


def _identity(document: Document) -> dict[str, Any]:
    return {"document_id": document.document_id, "version": document.version}


def _entry(row: AnyRow) -> DocumentEntry:
    width = len(Document._fields)
    return DocumentEntry(Document._make(row[:width]), RecordInfo._make(row[width:]))
