"""What the catalog keeps of pages and records, in the form that passes between workers and the driver."""

from typing import NamedTuple

from pagemill.pipeline.document import Document
from pagemill.pipeline.record import Record, RecordStatus


class Receipt(NamedTuple):
    page: int
    status: str
    route: str
    poor: bool
    piece: str


class Published(NamedTuple):
    """A record, ready to store without being parsed again."""

    status: RecordStatus
    schema: str
    recipe: str
    audit: bool
    body: str

    @classmethod
    def of(cls, record: Record, recipe: str) -> "Published":
        body = record.model_dump_json(exclude={"revision", "sources", "links"})
        return cls(record.status, record.schema_name, recipe, record.audit, body)


class Standing(NamedTuple):
    """What the catalog already holds of a document."""

    document: Document
    record: Published | None = None
    receipts: tuple[Receipt, ...] = ()
