"""Questions to one tenant's part of the catalog."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC
from typing import Any, NamedTuple

from sqlalchemy import Connection, Engine, Row, Select, func, select

from pagemill.pipeline.document import Document
from pagemill.pipeline.errors import UsageError
from pagemill.pipeline.record import Record
from pagemill.pipeline.store.tables import arrivals, documents, links, pages, records

BATCH = 200
SHORTEST_ID = 6
_CURRENT = documents.join(
    records,
    (records.c.document_id == documents.c.document_id)
    & (records.c.version == documents.c.version)
    & (records.c.revision == documents.c.revision),
)


class Status(NamedTuple):
    """Documents by their record's status, and pages by status and route. `unfinished` ones have no record yet."""

    documents: dict[str, int]
    pages: dict[str, int]
    routes: dict[str, int]
    unfinished: int
    audit: int


class Catalog:
    def __init__(self, engine: Engine, tenant: str) -> None:
        self._engine, self._mine = engine, documents.c.tenant == tenant

    def find(self, wanted: str) -> Document:
        """By id, by the start of an id, or by file name."""
        by_id = documents.c.document_id.between(wanted, wanted + "g") if len(wanted) >= SHORTEST_ID else False
        found = list(self._documents(self._select().where((documents.c.name == wanted) | by_id).limit(10)))
        if not found:
            raise UsageError("no_document", f"The store has no document with the id or name {wanted!r}.")
        if len(found) > 1:
            ids = ", ".join(document.document_id for document in found)
            raise UsageError("ambiguous_document", f"{wanted!r} fits several documents. Give one of their ids: {ids}")
        return found[0]

    def documents(self) -> Iterator[Document]:
        """Those that have a record, by name."""
        return self._documents(self._select().where(documents.c.revision > 0))

    def has_record(self, document_id: str) -> bool:
        return bool(list(self.records(documents.c.document_id == document_id)))

    def pieces(self, document: Document) -> dict[int, str]:
        query = select(pages.c.page, pages.c.piece).filter_by(
            document_id=document.document_id, version=document.version
        )
        with self._engine.connect() as connection:
            return dict(connection.execute(query).all())

    def record(self, document: Document) -> Record:
        for record in self.records(documents.c.document_id == document.document_id):
            return record
        raise UsageError(
            "unfinished", f"{document.name} has no record yet. Run `pagemill ingest` on it again to finish."
        )

    def accepted(self) -> Iterator[Record]:
        return self.records(records.c.status == "accepted")

    def linked_to(self, document_id: str) -> Iterator[Record]:
        return self.records(documents.c.document_id.in_(select(links.c.document_id).filter_by(target_id=document_id)))

    def one_of_each_recipe(self) -> Iterator[Record]:
        firsts = (
            select(func.min(records.c.document_id)).select_from(_CURRENT).where(self._mine).group_by(records.c.recipe)
        )
        return self.records(documents.c.document_id.in_(firsts.correlate(None)))

    def amended(self) -> Iterator[Record]:
        return self.records(documents.c.document_id.in_(select(links.c.target_id).filter_by(relation="amends")))

    def mentioning(self, text: str) -> Iterator[Record]:
        return self.records(records.c.body.contains(text, autoescape=True))

    def records(self, *conditions: Any) -> Iterator[Record]:
        """Current records, by name, from one snapshot of the catalog."""
        query = select(documents.c.document_id, records.c.revision, records.c.body).select_from(_CURRENT)
        query = query.where(self._mine, *conditions).order_by(documents.c.name, documents.c.document_id)
        with self._engine.connect() as connection:
            for rows in connection.execute(query).partitions(BATCH):
                ids = [row.document_id for row in rows]
                sources, linked = (_by_document(connection, table, ids) for table in (arrivals, links))
                for key, revision, body in rows:
                    yield Record.model_validate(
                        json.loads(body)
                        | {
                            "revision": revision,
                            "sources": [
                                row._asdict() | {"received_at": row.received_at.replace(tzinfo=UTC)}
                                for row in sources[key]
                            ],
                            "links": [{"relation": row.relation, "document_id": row.target_id} for row in linked[key]],
                        }
                    )

    def status(self) -> Status:
        with self._engine.connect() as connection:

            def counts(column: Any, source: Any) -> dict[Any, int]:
                query = select(column, func.count()).select_from(source).where(self._mine).group_by(column)
                return dict(connection.execute(query).all())

            return Status(
                counts(records.c.status, _CURRENT),
                counts(pages.c.status, documents.join(pages)),
                counts(pages.c.route, documents.join(pages)),
                counts(documents.c.revision, documents).get(0, 0),
                counts(records.c.audit, _CURRENT).get(True, 0),
            )

    def _select(self) -> Select[Any]:
        return (
            select(*documents.c[*Document._fields])
            .where(self._mine)
            .order_by(documents.c.name, documents.c.document_id)
        )

    def _documents(self, query: Select[Any]) -> Iterator[Document]:
        with self._engine.connect() as connection:
            yield from (Document._make(row) for row in connection.execute(query))


def _by_document(connection: Connection, table: Any, ids: list[str]) -> dict[str, list[Row[Any]]]:
    grouped = defaultdict(list)
    for row in connection.execute(select(table).where(table.c.document_id.in_(ids)).order_by(*table.primary_key)):
        grouped[row.document_id].append(row)
    return grouped
