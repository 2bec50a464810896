"""Questions to one tenant's part of the catalog."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Column, Connection, Row, Select, func, select

from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.files import reader_of
from pagemill.pipeline.store.queue import SET_ASIDE
from pagemill.pipeline.store.tables import arrivals, documents, inputs, links, pages, records
from pagemill.pipeline.types.document import Document, ReadDocument
from pagemill.pipeline.types.errors import NotFoundError, UsageError
from pagemill.pipeline.types.record import Record

BATCH = 200
SHORTEST_ID = 6
_SAME_VERSION = (records.c.document_id == documents.c.document_id) & (records.c.version == documents.c.version)
_CURRENT = records.c.revision == documents.c.revision
LISTED = documents.c.latest & (documents.c.status != "split")  # what stands for the parts, and for older versions


class Status(NamedTuple):
    """Documents by their record's status, and pages by status and route. `unfinished` ones have no record yet."""

    documents: dict[str, int]
    pages: dict[str, int]
    routes: dict[str, int]
    unfinished: int
    audit: int
    set_aside: int


class Catalog:
    def __init__(self, storage: Storage, tenant: str) -> None:
        self.storage, self.engine, self.tenant, self.mine = (
            storage,
            storage.engine,
            tenant,
            documents.c.tenant == tenant,
        )

    def find(self, wanted: str) -> Document:
        """By id, by the start of an id, or by file name."""
        by_id = documents.c.document_id.between(wanted, wanted + "g") if len(wanted) >= SHORTEST_ID else False
        by_name = (documents.c.name == wanted) & documents.c.parent_id.is_(None)
        found = list(self._documents(self._select(by_name | by_id, documents.c.latest).limit(10)))
        if not found:
            raise NotFoundError("no_document", f"The store has no document with the id or name {wanted!r}.")
        if len(found) > 1:
            ids = ", ".join(document.document_id for document in found)
            raise UsageError("ambiguous_document", f"{wanted!r} fits several documents. Give one of their ids: {ids}")
        return found[0]

    def version(self, document_id: str, version: int | None = None) -> Document:
        """The newest one, unless another is named."""
        for document in reversed(self.versions(document_id)):
            if version in (None, document.version):
                return document
        raise NotFoundError("no_document", "There is no such document or version.")

    def versions(self, document_id: str) -> list[Document]:
        return sorted(
            self._documents(self._select(documents.c.document_id == document_id)), key=lambda one: one.version
        )

    def documents(self, *conditions: Any) -> Iterator[Document]:
        """Those that `records` lists, unless there are conditions."""
        return self._documents(self._select(*conditions or [LISTED]))

    def read(self, document: Document, numbers: Iterable[int] | None = None) -> ReadDocument:
        wanted = set(document.page_numbers).intersection(document.page_numbers if numbers is None else numbers)
        with self.engine.connect() as connection:
            rows = connection.execute(select(pages.c.page, pages.c.piece).filter_by(file_key=document.file_key)).all()
        return self.storage.files.read_pages(document, {number: piece for number, piece in rows if number in wanted})

    def paged(self, document: Document, number: int) -> Path:
        """The file in which a page looks as it did when it was read."""
        with self.engine.connect() as connection:
            piece = connection.scalar(select(pages.c.piece).filter_by(file_key=document.file_key, page=number))
        return self.storage.files.paged(document, reader_of(piece) if piece else None)

    def history(self, document: Document, *conditions: Any) -> list[Record]:
        """Each revision, oldest first."""
        own = documents.c.document_id == document.document_id, documents.c.version == document.version
        return list(self._records(*own, *conditions))

    def record(self, document: Document) -> Record:
        for record in self.history(document, _CURRENT):
            return record
        raise NotFoundError("unfinished", f"{document.name} has no record yet. Run the job again to finish it.")

    def unreviewed(self, document: Document) -> Record:
        """The record as it was before any person corrected it."""
        made = [record for record in self.history(document) if not any(one.reviewed for one in record.fields.values())]
        return next((record for record in reversed(made) if not record.review), None) or self.record(document)

    def records(self, *conditions: Any) -> Iterator[Record]:
        """Current records, by name, from one snapshot of the catalog."""
        return self._records(LISTED, _CURRENT, *conditions)

    def accepted(self) -> Iterator[Record]:
        return self.records(documents.c.status == "accepted")

    def linked_to(self, document_id: str) -> Iterator[Record]:
        return self.records(documents.c.document_id.in_(select(links.c.document_id).filter_by(target_id=document_id)))

    def one_of_each_schema(self) -> Iterator[Record]:
        firsts = (
            select(func.min(documents.c.document_id))
            .where(self.mine, LISTED)
            .group_by(documents.c.schema_key, documents.c.schema)
        )
        return self.records(documents.c.document_id.in_(firsts.correlate(None)))

    def mentioning(self, text: str) -> Iterator[Record]:
        return self.records(records.c.body.contains(text, autoescape=True))

    def status(self) -> Status:
        files = select(documents.c.file_key).where(self.mine)
        with self.engine.connect() as connection:

            def counts(column: Column[Any], *conditions: Any) -> dict[Any, int]:
                return dict(connection.execute(select(column, func.count()).where(*conditions).group_by(column)).all())

            return Status(
                counts(documents.c.status, self.mine, LISTED),
                counts(pages.c.status, pages.c.file_key.in_(files)),
                counts(pages.c.route, pages.c.file_key.in_(files)),
                counts(documents.c.revision, self.mine).get(0, 0),
                counts(documents.c.audit, self.mine, LISTED).get(True, 0),
                counts(inputs.c.state, inputs.c.tenant == self.tenant).get(SET_ASIDE, 0),
            )

    def _records(self, *conditions: Any) -> Iterator[Record]:
        query = select(*documents.c["document_id", "file_key", "duplicate_of"], records.c.revision, records.c.body)
        query = query.select_from(documents.join(records, _SAME_VERSION)).where(self.mine, *conditions)
        query = query.order_by(*documents.c["name", "file_key", "first_page"], records.c.revision)
        with self.engine.connect() as connection:
            for rows in connection.execute(query.execution_options(yield_per=BATCH)).partitions():
                sources = _grouped(connection, arrivals.c.file_key, [row.file_key for row in rows])
                linked = _grouped(connection, links.c.document_id, [row.document_id for row in rows])
                for key, file_key, first, revision, body in map(tuple, rows):
                    own = [(row.relation, row.target_id) for row in linked[key]] + [("duplicate_of", first)] * bool(
                        first
                    )
                    yield Record.model_validate(
                        json.loads(body)
                        | {"revision": revision, "sources": [row._asdict() for row in sources[file_key]]}
                        | {"links": [{"relation": relation, "document_id": target} for relation, target in own]}
                    )

    def _select(self, *conditions: Any) -> Select[Any]:
        query = select(*documents.c[*Document._fields]).where(self.mine, *conditions)
        return query.order_by(*documents.c["name", "file_key", "first_page"])

    def _documents(self, query: Select[Any]) -> Iterator[Document]:
        with self.engine.connect() as connection:
            yield from (Document._make(row) for row in connection.execute(query.execution_options(yield_per=BATCH)))


def _grouped(connection: Connection, column: Column[Any], keys: list[str]) -> dict[str, list[Row[Any]]]:
    grouped = defaultdict(list)
    for row in connection.execute(select(column.table).where(column.in_(keys)).order_by(*column.table.primary_key)):
        grouped[row._mapping[column]].append(row)
    return grouped
