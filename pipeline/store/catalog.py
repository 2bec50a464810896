"""Questions to one tenant's part of the catalog."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from sqlalchemy import Column, Connection, Select, func, select

from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.files import reader_of
from pagemill.pipeline.store.filters import EVERYTHING, Filters, conditions_of
from pagemill.pipeline.store.outbox import IS_SENT
from pagemill.pipeline.store.queue import SET_ASIDE
from pagemill.pipeline.store.sql import AnyRow
from pagemill.pipeline.store.tables import (
    IS_ACCEPTED_BILL,
    IS_LISTED,
    arrivals,
    decisions,
    documents,
    inputs,
    links,
    name_links,
    outbox,
    pages,
    records,
)
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.document import Document, ReadDocument
from pagemill.pipeline.types.errors import NotFoundError, UsageError
from pagemill.pipeline.types.record import Link, Record, Source

BATCH = 200
SHORTEST_ID = 6
_SAME_VERSION = (records.c.document_id == documents.c.document_id) & (records.c.version == documents.c.version)
_IS_CURRENT = records.c.revision == documents.c.revision
_IS_FROM_LATEST = (
    select(documents.c.version)
    .filter_by(document_id=name_links.c.document_id, version=name_links.c.version, latest=True)
    .exists()
)
_IS_WHOLE_FILE = documents.c.latest & documents.c.parent_id.is_(None) & (documents.c.page_count > 0)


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
        self.storage = storage
        self.tenant = tenant
        self.of_tenant = documents.c.tenant == tenant  # for the store's own queries
        self.of_tenant_by_id = documents.c.tenant.concat("") == tenant  # keeps the planner on the index of ids

    def transaction(self) -> AbstractContextManager[Transaction]:
        return self.storage.transaction(self.tenant)

    def reading(self) -> AbstractContextManager[Transaction]:
        return self.storage.reading()

    def find(self, wanted: str) -> Document:
        """By id, by the start of an id, or by file name."""
        by_id = documents.c.document_id.between(wanted, wanted + "g") if len(wanted) >= SHORTEST_ID else False
        by_name = self.of_tenant & (documents.c.name == wanted) & documents.c.parent_id.is_(None)
        query = select(*documents.c[*Document._fields]).where(self.of_tenant_by_id, by_name | by_id, documents.c.latest)
        found = list(self._documents(query.limit(10)))
        if not found:
            raise NotFoundError("no_document", f"The store has no document with the id or name {wanted!r}.")
        if len(found) > 1:
            ids = ", ".join(document.document_id for document in found)
            raise UsageError("ambiguous_document", f"{wanted!r} fits several documents. Give one of their ids: {ids}")
        return found[0]

    def version(self, document_id: str, version: int | None = None) -> Document:
        """The one that is named, or else the newest that is not broken. It may have no record yet."""
        query = select(*documents.c[*Document._fields]).filter_by(document_id=document_id).where(self.of_tenant_by_id)
        is_current = documents.c.latest | (documents.c.revision == 0)
        for document in list(self._documents(query.order_by(is_current.desc(), documents.c.version.desc()))):
            if version in (None, document.version):
                return document
        raise NotFoundError("no_document", "There is no such document or version.")

    def versions(self, document_id: str) -> list[Document]:
        query = select(*documents.c[*Document._fields]).filter_by(document_id=document_id).where(self.of_tenant_by_id)
        return list(self._documents(query.order_by(documents.c.version)))

    def documents(self, filters: Filters = EVERYTHING) -> Iterator[Document]:
        """Those that `records` lists."""
        return self._documents(self._select(IS_LISTED, *conditions_of(filters)))

    def whole_files(self, kind: str | None = None) -> Iterator[Document]:
        """Documents that have pages and are no part of another. `kind` is their record's schema."""
        query = self._select(_IS_WHOLE_FILE)
        if kind:
            query = query.where(documents.c.schema == kind)
        return self._documents(query)

    def mixed_files(self, kind: str) -> Iterator[Document]:
        """Those that hold a document of this kind among others."""
        parts = select(documents.c.parent_id).where(self.of_tenant, IS_LISTED, documents.c.schema == kind)
        has_part = documents.c.document_id.in_(parts.correlate(None))
        return self._documents(self._select(_IS_WHOLE_FILE, documents.c.schema != kind, has_part))

    def whole_files_with_failures(self, config_hash: str) -> Iterator[Document]:
        """Those with a failed page, and those whose record has this `config_hash`."""
        has_failed_page = documents.c.file_key.in_(select(pages.c.file_key).filter_by(status="failed"))
        return self._documents(self._select(_IS_WHOLE_FILE, (documents.c.recipe == config_hash) | has_failed_page))

    def read(self, document: Document, numbers: Iterable[int] | None = None) -> ReadDocument:
        wanted = set(document.page_numbers)
        if numbers is not None:
            wanted.intersection_update(numbers)
        with self.storage.engine.connect() as connection:
            rows = connection.execute(select(pages.c.page, pages.c.piece).filter_by(file_key=document.file_key)).all()
        return self.storage.files.read_pages(document, {number: piece for number, piece in rows if number in wanted})

    def read_all(self, wanted: Sequence[Document]) -> list[ReadDocument]:
        """Several times as quick as a `read` of each, if they are short."""
        with self.storage.engine.connect() as connection:
            rows = _grouped(connection, pages.c.file_key, [document.file_key for document in wanted])
        pieces = {
            document: {row.page: row.piece for row in rows[document.file_key] if row.page in document.page_numbers}
            for document in wanted
        }
        return self.storage.files.read_all(pieces)

    def page_reader(self, document: Document, number: int) -> str | None:
        """The fingerprint of what read a page. None until it has been read."""
        with self.storage.engine.connect() as connection:
            piece = connection.scalar(select(pages.c.piece).filter_by(file_key=document.file_key, page=number))
        return reader_of(piece) if piece else None

    def revisions(self, document: Document) -> list[Record]:
        """Oldest first."""
        return list(self._records(_is_version(document)))

    def record(self, document: Document) -> Record:
        found = list(self._records(_is_version(document), _IS_CURRENT))
        if found:
            return found[0]
        raise NotFoundError("unfinished", f"{document.name} has no record yet. Run the job again to finish it.")

    def unreviewed(self, document: Document) -> Record:
        """The record as it was before any person corrected it."""
        for record in reversed(self.revisions(document)):
            if not record.review and not any(field.reviewed for field in record.fields.values()):
                return record
        return self.record(document)

    def records(self, filters: Filters = EVERYTHING) -> Iterator[Record]:
        """Current records, by name, from one snapshot of the catalog."""
        return self._listed(*conditions_of(filters))

    def records_with_ids(self, document_ids: Sequence[str]) -> Iterator[Record]:
        """Current records in the order of their ids, without any that has been deleted meanwhile."""
        for start in range(0, len(document_ids), BATCH):
            ids = document_ids[start : start + BATCH]
            listed = self._records(IS_LISTED, _IS_CURRENT, documents.c.document_id.in_(ids), by_name=False)
            found = {record.document_id: record for record in listed}
            yield from (found[document_id] for document_id in ids if document_id in found)

    def listed_record(self, document_id: str) -> Record | None:
        """The current record of its latest version, unless that is split."""
        found = list(self._listed(documents.c.document_id == document_id))
        return found[0] if found else None

    def accepted(self) -> Iterator[Record]:
        return self._listed(documents.c.status == "accepted")

    def reviewed(self) -> Iterator[Record]:
        return self._listed(documents.c.document_id.in_(select(decisions.c.document_id)))

    def unsent_bills(self) -> Iterator[Record]:
        sent = select(outbox.c.document_id).where(IS_SENT)
        return self._listed(IS_ACCEPTED_BILL, documents.c.document_id.not_in(sent))

    def revised_since_sent(self) -> Iterator[Record]:
        sent_at = select(outbox.c.tried_at).where(outbox.c.document_id == documents.c.document_id).scalar_subquery()
        return self._listed(documents.c.published_at > sent_at)

    def linked_to(self, document_id: str) -> Iterator[Record]:
        return self._listed(documents.c.document_id.in_(select(links.c.document_id).filter_by(target_id=document_id)))

    def status(self) -> Status:
        files = select(documents.c.file_key).where(self.of_tenant)
        with self.storage.engine.connect() as connection:

            def counts(column: Column[Any], *conditions: Any) -> dict[Any, int]:
                return dict(connection.execute(select(column, func.count()).where(*conditions).group_by(column)).all())

            return Status(
                documents=counts(documents.c.status, self.of_tenant, IS_LISTED),
                pages=counts(pages.c.status, pages.c.file_key.in_(files)),
                routes=counts(pages.c.route, pages.c.file_key.in_(files)),
                unfinished=counts(documents.c.revision, self.of_tenant).get(0, 0),
                audit=counts(documents.c.audit, self.of_tenant, IS_LISTED).get(True, 0),
                set_aside=counts(inputs.c.state, inputs.c.tenant == self.tenant).get(SET_ASIDE, 0),
            )

    def _listed(self, *conditions: Any) -> Iterator[Record]:
        return self._records(IS_LISTED, _IS_CURRENT, *conditions)

    def _records(self, *conditions: Any, by_name: bool = True) -> Iterator[Record]:
        query = select(*documents.c["document_id", "version", "file_key", "duplicate_of"])
        query = query.add_columns(records.c.revision, records.c.body)
        query = query.select_from(documents.join(records, _SAME_VERSION)).where(*conditions)
        if by_name:
            query = query.where(self.of_tenant).order_by(
                *documents.c["name", "file_key", "first_page"], records.c.revision
            )
        else:
            query = query.where(self.of_tenant_by_id)
        with self.storage.engine.connect() as connection:
            for rows in connection.execute(query.execution_options(yield_per=BATCH)).partitions():
                sources = _grouped(connection, arrivals.c.file_key, [row.file_key for row in rows])
                linked = _links(connection, rows)
                for row in rows:
                    yield _record(row, sources[row.file_key], linked[row.document_id, row.version])

    def _select(self, *conditions: Any) -> Select[Any]:
        query = select(*documents.c[*Document._fields]).where(self.of_tenant, *conditions)
        return query.order_by(*documents.c["name", "file_key", "first_page"])

    def _documents(self, query: Select[Any]) -> Iterator[Document]:
        with self.storage.engine.connect() as connection:
            yield from (Document._make(row) for row in connection.execute(query.execution_options(yield_per=BATCH)))


def _is_version(document: Document) -> Any:
    return (documents.c.document_id == document.document_id) & (documents.c.version == document.version)


def _record(row: AnyRow, arrival_rows: list[AnyRow], linked: list[Link]) -> Record:
    """Its revision, sources and links change without it, so they are not in its stored body."""
    sources = [Source(**arrival._asdict()) for arrival in arrival_rows]
    stored = Record.model_validate_json(row.body)
    return stored.model_copy(update={"revision": row.revision, "sources": sources, "links": linked})


def _links(connection: Connection, rows: Sequence[AnyRow]) -> dict[tuple[str, int], list[Link]]:
    """By document and version."""
    ids = [row.document_id for row in rows]
    given = _grouped(connection, links.c.document_id, ids)
    names = _grouped(connection, name_links.c.document_id, ids)
    named_by = _grouped(connection, name_links.c.target_id, ids, _IS_FROM_LATEST)
    linked = {}
    for row in rows:
        own = row.document_id
        found = [Link(relation=link.relation, document_id=link.target_id) for link in given[own]]
        if row.duplicate_of:
            found.append(Link(relation="duplicate_of", document_id=row.duplicate_of))
        found += [Link(relation="names", document_id=one.target_id) for one in names[own] if one.version == row.version]
        found += [Link(relation="named_by", document_id=one.document_id) for one in named_by[own]]
        linked[own, row.version] = found
    return linked


def _grouped(connection: Connection, column: Column[Any], keys: list[str], *only: Any) -> dict[str, list[AnyRow]]:
    grouped = defaultdict(list)
    query = select(column.table).where(column.in_(keys), *only).order_by(*column.table.primary_key)
    for row in connection.execute(query):
        grouped[row._mapping[column]].append(row)
    return grouped
