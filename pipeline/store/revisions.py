"""Write records. Each new one is a revision, and takes its place with all the rows that are derived from it."""

from collections.abc import Container, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from pagemill.pipeline.store.documents import body_of
from pagemill.pipeline.store.entries import Publication, RecordEntry
from pagemill.pipeline.store.sql import insert_all, is_postgres, update_all
from pagemill.pipeline.store.tables import documents, passage_text, passages, records
from pagemill.pipeline.types.document import Document

_PASSAGES = select(passages.c.page, passages.c.rowid).filter_by(
    document_id=bindparam("document_id"), version=bindparam("version")
)
_LAST_PASSAGE = select(func.coalesce(func.max(passages.c.rowid), 0))
_NEXT_PASSAGES = select(func.array_agg(func.nextval("passage_ids"))).select_from(
    func.generate_series(1, bindparam("count"))
)


class _Revision(NamedTuple):
    revision: int
    status: str
    published_at: datetime
    reviewed: bool


class Revisions:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def save(self, publications: Sequence[Publication], reviewed: bool) -> None:
        """Make each its document's current record, with its search text. One that says nothing new is no revision."""
        now = datetime.now(UTC)
        document_rows = []
        record_rows = []
        revised = []
        for entry, before, origin, columns in publications:
            identity = entry.document.key._asdict()
            changes = dict(columns)
            if origin:
                changes.update(input_id=origin.input_id, schema_key=origin.schema_key, recipe=origin.config_hash)
            if not before.revision or body_of(self._connection, entry.document) != entry.body:
                if before.revision:
                    self.unindex(entry.document, entry.passages)
                revision = _Revision(before.revision + 1, entry.status, now, reviewed)._asdict()
                record_rows.append(dict(identity, **revision, body=entry.body))
                changes.update(revision, **_repeated_columns(entry))
                revised.append(entry)
            if changes:
                document_rows.append(identity | changes)
        insert_all(self._connection, records, record_rows)
        self._index(revised)
        update_all(self._connection, documents, document_rows)

    def unindex(self, document: Document, pages: Container[int]) -> None:
        """Take them out of the search text."""
        indexed = self._execute(_PASSAGES, document.key._asdict())
        if stale := [{"stale": passage.rowid} for passage in indexed if passage.page in pages]:
            for table in (passages, passage_text):
                self._execute(table.delete().where(table.c.rowid == bindparam("stale")), stale)

    def _index(self, entries: Sequence[RecordEntry]) -> None:
        rowids = iter(self._new_rowids(sum(len(entry.passages) for entry in entries)))
        places = []
        contents = []
        for entry in entries:
            document_id, version = entry.document.key
            for page, text in entry.passages.items():
                rowid = next(rowids)
                places.append({"rowid": rowid, "document_id": document_id, "version": version, "page": page})
                terms = entry.index_terms.get(page, "")
                contents.append({"rowid": rowid, "text": text, "terms": terms})
        insert_all(self._connection, passages, places)
        insert_all(self._connection, passage_text, contents)

    def _new_rowids(self, count: int) -> Sequence[int]:
        """PostgreSQL has several writers at once, so there they come from a sequence."""
        if is_postgres(self._connection):
            return self._execute(_NEXT_PASSAGES, {"count": count}).scalar_one() or []
        first = self._execute(_LAST_PASSAGE).scalar_one() + 1
        return range(first, first + count)


def _repeated_columns(entry: RecordEntry) -> dict[str, Any]:
    """Those of `documents` that repeat parts of the current record."""
    columns = dict(entry.facets._asdict(), **entry.table_keys._asdict(), schema=entry.schema, audit=entry.audit)
    if entry.layout:
        columns["layout"] = entry.layout
    return columns
