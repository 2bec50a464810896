"""What is written to the catalog about documents. Each method is part of the caller's transaction."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from pagemill.pipeline.store.database import insert_new
from pagemill.pipeline.store.entries import Current, Published, Receipt, Standing
from pagemill.pipeline.store.tables import arrivals, documents, links, pages, passage_text, passages, records
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.record import Link, Record, RecordStatus


# Statements are built once: building one costs more than running it.
def _own(table: Any) -> Any:
    return (table.c.document_id == bindparam("key")) & (table.c.version == bindparam("key_version"))


_STANDING = select(*documents.c[*Document._fields], *documents.c[*Current._fields])
_BY_KEY = _STANDING.where(_own(documents))
_LATEST = _STANDING.where(documents.c.document_id == bindparam("key")).order_by(documents.c.version.desc()).limit(1)
_OF_FILE = documents.c.file_key == bindparam("file")
_BY_FILE = _STANDING.where(_OF_FILE, documents.c.parent_id.is_(None)).order_by(documents.c.latest.desc()).limit(1)
_PARTS = _STANDING.where(_OF_FILE, documents.c.parent_id == bindparam("key"), documents.c.latest)
_BODY = select(records.c.body).where(_own(records)).order_by(records.c.revision.desc()).limit(1)
_RECEIPTS = select(*pages.c[*Receipt._fields]).where(pages.c.file_key == bindparam("file"))
_LINKS = select(links).where((links.c.target_id == bindparam("key")) | (links.c.document_id == bindparam("key")))
_OF_SAME_FILE = select(documents.c.document_id).where(_OF_FILE)
_AGREEMENTS = select(links.c.target_id).where(links.c.relation == "attached_to", links.c.document_id.in_(_OF_SAME_FILE))
_REVIEWS = select(records.c.revision).where(records.c.reviewed).limit(1)
_OWN_REVIEWS = _REVIEWS.where(
    records.c.document_id == documents.c.document_id, records.c.version == documents.c.version, _OF_FILE
)
_AGREEMENT_REVIEWS = _REVIEWS.where(records.c.document_id.in_(_AGREEMENTS))
_UPDATE_DOCUMENT = documents.update().where(_own(documents))
_FORGET_PAGES = pages.delete().where(
    pages.c.file_key == bindparam("file"), pages.c.page.in_(bindparam("numbers", expanding=True))
)
_PASSAGES = select(passages.c.page, passages.c.rowid).where(_own(passages))
_LAST_PASSAGE = select(func.coalesce(func.max(passages.c.rowid), 0))
_ADD = {table: table.insert() for table in (documents, arrivals, pages, records, passages, passage_text)}
_NO_RECORD = Current(0, None, None, None, None, None, None)


def _key(document: Document) -> dict[str, Any]:
    return {"key": document.document_id, "key_version": document.version}


def _identity(document: Document) -> dict[str, Any]:
    return {"document_id": document.document_id, "version": document.version}


class Ledger:
    def __init__(self, connection: Connection) -> None:
        self.connection, self._run = connection, connection.execute

    def standing(self, document: Document) -> Standing | None:
        return self._first(_BY_KEY, _key(document))

    def latest(self, document_id: str) -> Standing | None:
        return self._first(_LATEST, {"key": document_id})

    def receipts(self, document: Document) -> tuple[Receipt, ...]:
        return tuple(Receipt(*row) for row in self._run(_RECEIPTS, {"file": document.file_key}))

    def with_receipts(self, standing: Standing) -> Standing:
        return standing._replace(receipts=self.receipts(standing.document))

    def parts(self, document: Document) -> list[Standing]:
        return [_standing(row) for row in self._run(_PARTS, {"file": document.file_key, "key": document.document_id})]

    def has_reviewed_pages(self, document: Document) -> bool:
        """A reviewer has worked on a record that may cite them: its own, a part's, or its agreement's."""
        values = {"file": document.file_key}
        return any(self._run(query, values).first() for query in (_OWN_REVIEWS, _AGREEMENT_REVIEWS))

    def statuses(self, standing: Standing) -> list[RecordStatus]:
        """Of its record, or of its parts' records."""
        own = self.parts(standing.document) if standing.current.status == "split" else [standing]
        return [one.current.status for one in own if one.current.status]

    def record(self, document: Document) -> Record:
        return Record.model_validate_json(self._run(_BODY, _key(document)).scalar_one())

    def links(self, document: Document) -> Sequence[Any]:
        """Both those from it and those to it."""
        return self._run(_LINKS, {"key": document.document_id}).all()

    def register(self, document: Document, tenant: str) -> Standing:
        """The document that these bytes already are, or else this new one. It keeps the name that it first had."""
        return self._first(_BY_FILE, {"file": document.file_key}) or self.add(document, tenant)

    def add(self, document: Document, tenant: str) -> Standing:
        row = {"tenant": tenant, "revision": 0, "latest": document.version == 1, "received_at": datetime.now(UTC)}
        self._run(_ADD[documents], document._asdict() | row)
        return Standing(document, _NO_RECORD)

    def note_opened(self, document: Document) -> None:
        self._run(_UPDATE_DOCUMENT, _key(document) | {"format": document.format, "page_count": document.page_count})

    def note_arrival(
        self, document: Document, uri: str, metadata: Mapping[str, Any], container: Document | None = None
    ) -> None:
        row = {"file_key": document.file_key, "uri": uri, "received_at": datetime.now(UTC), "metadata": dict(metadata)}
        self._run(_ADD[arrivals], row | {"container_key": container and container.file_key})

    def link(self, document: Document, link: Link) -> None:
        if document.document_id != link.document_id:
            row = {"document_id": document.document_id, "relation": link.relation, "target_id": link.document_id}
            self._run(insert_new(self.connection, links), row)

    def tick_off(self, document: Document, receipts: list[Receipt]) -> None:
        if receipts:
            self._run(_FORGET_PAGES, {"file": document.file_key, "numbers": [receipt.page for receipt in receipts]})
            self._run(_ADD[pages], [receipt._asdict() | {"file_key": document.file_key} for receipt in receipts])

    def replace_pages(self, document: Document, receipts: list[Receipt]) -> None:
        """A DOCX file that is converted anew may have more pages than it had, or fewer."""
        self._run(pages.delete().filter_by(file_key=document.file_key))
        self.tick_off(document, receipts)
        self.note_opened(document)
        indexed = self._run(_PASSAGES, _key(document))
        self._unindex([rowid for page, rowid in indexed if page > document.page_count])

    def publish(self, record: Published, before: Current, **columns: Any) -> None:
        """Make this the current record, with its manifest and search text. One that says nothing new is no revision."""
        document, key = record.document, _key(record.document)
        if not before.revision or self._run(_BODY, key).scalar_one() != record.body:
            revision = {"revision": before.revision + 1, "status": record.status, "published_at": datetime.now(UTC)}
            revision["reviewed"] = columns.pop("reviewed", False)
            self._run(_ADD[records], _identity(document) | revision | {"body": record.body})
            columns |= revision | record.facets._asdict() | {"schema": record.schema, "audit": record.audit}
            columns |= {"layout": record.layout} if record.layout else {}
            self._index(document, record.passages, is_new=not before.revision)
        if columns:
            self._run(_UPDATE_DOCUMENT, key | columns)

    def make_latest(self, document: Document) -> bool:
        """Put it before its earlier versions and parts. False if a later version already has a record."""
        own = documents.c.document_id == document.document_id
        files = dict(
            self._run(select(documents.c.version, documents.c.file_key).where(own, documents.c.revision > 0)).all()
        )
        if max(files, default=0) > document.version:
            return False
        former = own | (documents.c.file_key.in_(files.values()) & (documents.c.parent_id == document.document_id))
        self._run(documents.update().where(former).values(latest=False))
        self._run(_UPDATE_DOCUMENT, _key(document) | {"latest": True})
        return True

    def _unindex(self, rowids: list[int]) -> None:
        for table in (passages, passage_text) if rowids else ():
            self._run(table.delete().where(table.c.rowid == bindparam("stale")), [{"stale": one} for one in rowids])

    def _index(self, document: Document, texts: Mapping[int, str], is_new: bool) -> None:
        if not is_new:
            self._unindex([rowid for page, rowid in self._run(_PASSAGES, _key(document)) if page in texts])
        numbered = list(enumerate(texts.items(), self._run(_LAST_PASSAGE).scalar_one() + 1))
        self._run(
            _ADD[passages], [_identity(document) | {"rowid": rowid, "page": page} for rowid, (page, _) in numbered]
        )
        self._run(
            _ADD[passage_text], [{"rowid": rowid, "text": text.replace("\0", " ")} for rowid, (_, text) in numbered]
        )

    def _first(self, query: Any, values: dict[str, Any]) -> Standing | None:
        row = self._run(query, values).first()
        return _standing(row) if row else None


def _standing(row: Any) -> Standing:
    return Standing(Document(*row[: len(Document._fields)]), Current(*row[len(Document._fields) :]))
