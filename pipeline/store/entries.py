"""What the catalog keeps of pages and records, in the form that passes between workers and the driver."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pagemill.pipeline.doctypes.registry import type_of
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.facets import Facets
from pagemill.pipeline.types.record import Link, Record, RecordStatus

FIELDS_PAGE = 0


class Receipt(NamedTuple):
    page: int
    status: str
    route: str
    poor: bool
    piece: str


class Published(NamedTuple):
    """A record, ready to store without being parsed again. `passages` is its search text, by page."""

    document: Document
    status: RecordStatus
    schema: str
    audit: bool
    body: str
    facets: Facets
    passages: Mapping[int, str]
    layout: str | None = None

    @classmethod
    def of(
        cls, document: Document, record: Record, pages: Mapping[int, str] = {}, layout: str | None = None
    ) -> "Published":
        body = record.model_dump_json(exclude={"revision", "sources", "links"})
        passages = {FIELDS_PAGE: "\n".join([record.name, *_searchable(record)]), **pages}
        return cls(
            document,
            record.status,
            record.schema_name,
            record.audit,
            body,
            type_of(record).facets(record),
            passages,
            layout,
        )


def _searchable(record: Record) -> Iterator[str]:
    for value in type_of(record).signed_values(record).values():
        for item in value if isinstance(value, list) else [value]:
            shown = item.get("name") or item.get("amount") if isinstance(item, dict) else item
            if isinstance(shown, str):
                yield shown


class Current(NamedTuple):
    """Of a document's current record. `recipe` is a hash of all that would make another of the same pages."""

    revision: int
    status: RecordStatus | None
    schema: str | None
    schema_key: str | None
    recipe: str | None
    reviewed: bool | None
    input_id: int | None


class Standing(NamedTuple):
    """What the catalog already holds of a document."""

    document: Document
    current: Current
    receipts: tuple[Receipt, ...] = ()


class Input(NamedTuple):
    """A file that a job is to turn into a record. It has a `document` once its bytes are in the store.

    `again` asks for a new record even where a reviewer has settled the present one; their corrections are kept.
    """

    id: int
    job_id: int
    uri: str
    tenant: str
    schema_key: str
    document: Document | None = None
    metadata: Mapping[str, Any] = {}
    links: tuple[Link, ...] = ()
    again: bool = False
