"""The documents that depend on others, and the places where their past keeps what they took from them."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, select

from pagemill.pipeline.store.containers import containers_of
from pagemill.pipeline.store.outbox import IS_SENT
from pagemill.pipeline.store.sql import is_among
from pagemill.pipeline.store.tables import decisions, documents, drafts, lessons, outbox, record_keys, records
from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.record import Record


class Copy(NamedTuple):
    """A document that was found to repeat another."""

    document: DocumentKey
    first_was_posted: bool


class Revision(NamedTuple):
    number: int
    record: Record
    is_current: bool  # of its version
    is_latest: bool  # its version is


class Dependents:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def names(self, document_ids: Collection[str]) -> set[str]:
        return set(self._connection.scalars(select(documents.c.name).where(documents.c.document_id.in_(document_ids))))

    def naming(self, tenant: str, keys: Collection[str]) -> set[str]:
        """Those that name any of the keys, or ever did."""
        query = select(record_keys.c.document_id).filter_by(tenant=tenant, is_own=False)
        return set(self._connection.scalars(query.where(is_among(self._connection, record_keys.c.key, keys))))

    def containing(self, document_ids: Collection[str]) -> set[str]:
        """The mails and archives that they came in."""
        files = self._connection.scalars(select(documents.c.file_key).where(documents.c.document_id.in_(document_ids)))
        keys = containers_of(self._connection, set(files))
        return set(self._connection.scalars(select(documents.c.document_id).where(documents.c.file_key.in_(keys))))

    def copies(self, document_ids: Collection[str]) -> list[Copy]:
        """In the order of their arrival."""
        was_posted = select(outbox.c.key).where(outbox.c.document_id == documents.c.duplicate_of, IS_SENT).exists()
        query = select(documents.c.document_id, documents.c.version, was_posted.label("was_posted"))
        query = query.where(documents.c.duplicate_of.in_(document_ids), documents.c.document_id.not_in(document_ids))
        rows = self._execute(query.order_by(documents.c.received_at, documents.c.first_page))
        return [Copy(DocumentKey(row.document_id, row.version), row.was_posted) for row in rows]

    def revisions(self, document_id: str) -> list[Revision]:
        """Of all its versions."""
        query = select(records.c.revision, records.c.body, documents.c.revision.label("current"), documents.c.latest)
        query = query.where(*(records.c[name] == documents.c[name] for name in ("document_id", "version")))
        return [
            Revision(row.revision, Record.model_validate_json(row.body), row.revision == row.current, row.latest)
            for row in self._execute(query.where(documents.c.document_id == document_id)).all()
        ]

    def rewrite(self, document: DocumentKey, revision: int, body: str) -> None:
        self._execute(records.update().filter_by(**document._asdict(), revision=revision).values(body=body))

    def set_recipe(self, document_id: str, config_hash: str) -> None:
        self._execute(documents.update().filter_by(document_id=document_id).values(recipe=config_hash))

    def set_duplicate_of(self, document: DocumentKey, first_id: str | None) -> None:
        self._execute(documents.update().filter_by(**document._asdict()).values(duplicate_of=first_id))

    def forget_reviews(self, document_id: str, fields: Collection[str]) -> None:
        """What reviewers did to these fields, and what was learnt from it. Whatever they typed may quote them too."""
        for row in self._execute(select(decisions).filter_by(document_id=document_id)).all():
            kept = {name: change for name, change in row.changes.items() if name not in fields}
            self._execute(decisions.update().filter_by(id=row.id).values(changes=kept, edits=None))
        self._execute(drafts.delete().filter_by(document_id=document_id))
        about_one = lessons.c.lesson[0].as_string().in_(fields)
        self._execute(lessons.delete().where(lessons.c.document_id == document_id, about_one))
