"""A tenant's other records, for a document type to compare a new one with. It implements `types.history.History`."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Boolean, Connection, bindparam, false, func, select, true, union

from pagemill.pipeline.store.entries import FIELDS_PAGE
from pagemill.pipeline.store.sql import AnyRow
from pagemill.pipeline.store.tables import documents, passage_text, passages, schemas
from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.facets import Facets
from pagemill.pipeline.types.history import PastRecord

_IS_OTHER = (
    (documents.c.tenant == bindparam("own_tenant")) & documents.c.latest & (documents.c.document_id != bindparam("own"))
)
_RECORDS = select(*documents.c["document_id", "version", "received_at", *Facets._fields]).where(
    _IS_OTHER,
    documents.c.status != "rejected",
    documents.c.duplicate_of.is_(None) | bindparam("with_duplicates", type_=Boolean),
)
_TYPE_NAME = func.coalesce(schemas.c.definition["extends"].as_string(), documents.c.schema)
_WITH_KEY = _RECORDS.select_from(documents.outerjoin(schemas, schemas.c.key == documents.c.schema_key)).where(
    documents.c.duplicate_key == bindparam("wanted_key"), bindparam("type_name") == _TYPE_NAME
)
_BILLS = _RECORDS.where(documents.c.amount == bindparam("amount"), documents.c.direction.is_not(None))
_PAYABLE = _BILLS.where(documents.c.looks_unpayable == false())
# Three looks into an index, so that the cost does not grow with thousands of other bills of one amount.
_BILLS_WITH_KEYS = union(
    _PAYABLE.where(documents.c.duplicate_key.in_(bindparam("keys", expanding=True))),
    _PAYABLE.where(documents.c.duplicate_key.is_(None)),
    _BILLS.where(documents.c.looks_unpayable == true()),
)
_TEXTS = (
    select(passages.c.page, passage_text.c.text)
    .join(passage_text, passages.c.rowid == passage_text.c.rowid)
    .where(passages.c.document_id == bindparam("document_id"), passages.c.version == bindparam("version"))
)
_LAYOUTS = select(documents.c.layout).where(
    documents.c.vendor == bindparam("vendor"),
    _IS_OTHER,
    documents.c.status.concat("") == "accepted",  # keeps the planner on the vendor's index
    documents.c.layout.is_not(None),
)


class StoredHistory:
    def __init__(self, connection: Connection, tenant: str, document_id: str, with_duplicates: bool) -> None:
        self._connection = connection
        self._scope = {"own_tenant": tenant, "own": document_id, "with_duplicates": with_duplicates}

    def with_key(self, type_name: str, duplicate_key: str) -> list[PastRecord]:
        return self._records(_WITH_KEY, type_name=type_name, wanted_key=duplicate_key)

    def bills(self, amount: float, keys: Sequence[str] | None = None) -> list[PastRecord]:
        if keys is None:
            return self._records(_BILLS, amount=amount)
        return self._records(_BILLS_WITH_KEYS, amount=amount, keys=keys)

    def page_texts(self, document: DocumentKey) -> dict[int, str]:
        rows = self._connection.execute(_TEXTS, document._asdict())
        return {row.page: row.text for row in rows if row.page != FIELDS_PAGE}

    def accepted_layouts(self, vendor: str) -> Iterator[str]:
        with self._connection.execute(_LAYOUTS, dict(self._scope, vendor=vendor)) as result:
            yield from result.scalars()

    def _records(self, query: Any, **values: Any) -> list[PastRecord]:
        rows = self._connection.execute(query, {**self._scope, **values})
        return [_past_record(row) for row in sorted(rows, key=lambda row: row.received_at)]


def _past_record(row: AnyRow) -> PastRecord:
    document_id, version, _, *facets = row
    return PastRecord(DocumentKey(document_id, version), Facets._make(facets))
