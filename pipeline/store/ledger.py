"""What a job writes to the catalog. Each method is part of the caller's transaction."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, bindparam, select

from pagemill.pipeline.document import Document
from pagemill.pipeline.record import Link, Record
from pagemill.pipeline.store.entries import Published, Receipt, Standing
from pagemill.pipeline.store.tables import arrivals, documents, links, pages, records


# Statements are built once: building one costs more than running it.
def _own(table: Any) -> Any:
    return (table.c.document_id == bindparam("key")) & (table.c.version == bindparam("key_version"))


_DOCUMENT = select(*documents.c[*Document._fields]).where(_own(documents))
_RECORD = select(records.c.revision, *records.c[*Published._fields]).where(_own(records))
_RECORD = _RECORD.order_by(records.c.revision.desc()).limit(1)
_RECEIPTS = select(*pages.c[*Receipt._fields]).where(_own(pages))
_URIS = select(arrivals.c.uri).where(_own(arrivals))
_ATTACHMENTS = select(links.c.document_id).where(
    links.c.target_id == bindparam("key"), links.c.relation == "attached_to"
)
_UPDATE_DOCUMENT = documents.update().where(_own(documents))
_FORGET_PAGES = pages.delete().where(_own(pages), pages.c.page.in_(bindparam("numbers", expanding=True)))
_ADD = {table: table.insert() for table in (documents, arrivals, pages, records, links)}


def _key(document_id: str, version: int = 1) -> dict[str, Any]:
    return {"key": document_id, "key_version": version}


class Ledger:
    def __init__(self, connection: Connection) -> None:
        self._run = connection.execute

    def standing(self, document_id: str) -> Standing | None:
        key = _key(document_id)
        if (row := self._run(_DOCUMENT, key).first()) is None:
            return None
        record = self._run(_RECORD, key).first()
        receipts = tuple(Receipt(*receipt) for receipt in self._run(_RECEIPTS, key))
        return Standing(Document(*row), Published(*record[1:]) if record else None, receipts)

    def arrive(self, document: Document, tenant: str, uri: str, metadata: Mapping[str, Any]) -> Standing:
        """Note that these bytes came from `uri`. A document keeps the name of its first arrival."""
        key, standing = _key(document.document_id), self.standing(document.document_id)
        if standing is None:
            self._run(_ADD[documents], document._asdict() | {"tenant": tenant, "revision": 0})
            standing = Standing(document)
        elif document.format and not standing.document.format:  # rejected before, for want of a password, say
            self._run(_UPDATE_DOCUMENT, key | {"format": document.format, "page_count": document.page_count})
            standing = standing._replace(document=document._replace(name=standing.document.name))
        elif standing.record is None and uri in self._run(_URIS, key).scalars():
            return standing  # a stopped job is taken up again: this is still the same arrival
        arrival = {"uri": uri, "received_at": datetime.now(UTC), "metadata": dict(metadata)}
        self._run(_ADD[arrivals], arrival | _identity(document))
        return standing

    def link(self, document: Document, link: Link) -> None:
        row = {"document_id": document.document_id, "relation": link.relation, "target_id": link.document_id}
        if document.document_id != link.document_id and not self._run(select(links).filter_by(**row)).first():
            self._run(_ADD[links], row)

    def attachments(self, document: Document) -> list[Standing]:
        found = map(self.standing, sorted(self._run(_ATTACHMENTS, {"key": document.document_id}).scalars()))
        return [standing for standing in found if standing and standing.record]

    def tick_off(self, document: Document, receipts: list[Receipt]) -> None:
        if receipts:
            self._run(_FORGET_PAGES, _key(document.document_id) | {"numbers": [receipt.page for receipt in receipts]})
            self._run(_ADD[pages], [receipt._asdict() | _identity(document) for receipt in receipts])

    def revise(self, document: Document, record: Record) -> None:
        """Publish a changed copy of the current record, unless a newer one has come since it was read."""
        last = self._run(_RECORD, _key(document.document_id)).one()
        if last.revision == record.revision:
            self.publish(document, Published.of(record, last.recipe))

    def publish(self, document: Document, record: Published) -> None:
        """Make this the current record, manifest and all. One that says nothing new makes no revision."""
        key = _key(document.document_id)
        last = self._run(_RECORD, key).first()
        if last is None or Published(*last[1:]) != record:
            revision = {"revision": last.revision + 1 if last else 1}
            self._run(
                _ADD[records], record._asdict() | _identity(document) | revision | {"published_at": datetime.now(UTC)}
            )
            self._run(_UPDATE_DOCUMENT, key | revision)


def _identity(document: Document) -> dict[str, Any]:
    return {"document_id": document.document_id, "version": document.version}
