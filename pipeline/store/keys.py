"""The keys by which records are known and name one another, and the links that were found by them."""

from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import BindParameter, Connection, bindparam, select

from pagemill.pipeline.store.sql import insert_all, insert_missing, is_among
from pagemill.pipeline.store.tables import documents, name_links, record_keys
from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.history import Keys

_IDS: BindParameter[list[str]] = bindparam("ids", expanding=True)
_OWN = select(record_keys.c.key).where(record_keys.c.document_id.in_(_IDS), record_keys.c.is_own)
_NAMED = select(record_keys.c.key).where(record_keys.c.document_id.in_(_IDS), ~record_keys.c.is_own)
_FILES = select(documents.c.file_key).where(documents.c.document_id == bindparam("key")).correlate(None)
_PARTS = select(documents.c.document_id).where(
    documents.c.file_key.in_(_FILES), documents.c.parent_id == bindparam("key")
)
_DELETE = [
    statement.filter_by(document_id=bindparam("key"), version=bindparam("number"))
    for statement in (record_keys.delete().where(record_keys.c.is_own), name_links.delete())
]


class RecordKeys:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def with_parts(self, document_id: str) -> list[str]:
        """Its id, and those of the parts of any of its versions."""
        return [document_id, *self._connection.scalars(_PARTS, {"key": document_id})]

    def own(self, document_ids: Sequence[str]) -> set[str]:
        return set(self._connection.scalars(_OWN, {"ids": document_ids}))

    def named(self, document_ids: Sequence[str]) -> set[str]:
        return set(self._connection.scalars(_NAMED, {"ids": document_ids}))

    def in_use(self, tenant: str, keys: Collection[str]) -> Keys:
        """Which of them some record is known by, and which some record names."""
        is_wanted = is_among(self._connection, record_keys.c.key, keys)
        query = select(record_keys.c.key, record_keys.c.is_own).filter_by(tenant=tenant).where(is_wanted)
        rows = self._connection.execute(query.distinct()).all() if keys else []
        return Keys(own={row.key for row in rows if row.is_own}, named={row.key for row in rows if not row.is_own})

    def add(self, tenant: str, keys_of_records: Iterable[tuple[DocumentKey, Keys]]) -> None:
        rows = []
        for document, keys in keys_of_records:
            identity = dict(document._asdict(), tenant=tenant)
            rows += [dict(identity, key=key, is_own=True) for key in set(keys.own)]
            rows += [dict(identity, key=key, is_own=False) for key in set(keys.named)]
        insert_missing(self._connection, record_keys, rows)

    def add_links(self, document: DocumentKey, linked: Collection[str]) -> None:
        insert_all(self._connection, name_links, [dict(document._asdict(), target_id=target) for target in set(linked)])

    def remove(self, document: DocumentKey) -> None:
        """The keys that it has named stay, so that a deletion finds the earlier revisions that may quote another."""
        for statement in _DELETE:
            self._connection.execute(statement, {"key": document.document_id, "number": document.version})
