"""The catalog's rows, as they pass between the store, the driver and workers."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pagemill.pipeline.store.table_keys import TableKeys
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.facets import Facets
from pagemill.pipeline.types.history import Keys
from pagemill.pipeline.types.record import Link, Record, RecordStatus, Relation

FIELDS_PAGE = 0  # in the search index, it holds a record's values


class PageEntry(NamedTuple):
    """A page that has been read. `piece` names the Parquet file that holds it."""

    page: int
    status: str
    route: str
    poor: bool
    piece: str


class RecordEntry(NamedTuple):
    """A record, ready to store without being parsed again. `passages` is its search text, by page."""

    document: Document
    status: RecordStatus
    schema: str
    type_name: str
    audit: bool
    body: str
    facets: Facets
    passages: Mapping[int, str]
    layout: str | None = None
    keys: Keys = Keys()
    table_keys: TableKeys = TableKeys()
    index_terms: Mapping[int, str] = {}

    def parse(self) -> Record:
        return Record.model_validate_json(self.body)


class RecordInfo(NamedTuple):
    """Of a document's current record. Its `revision` is 0 while it has none.

    `config_hash` covers all that would make another record of the same pages.
    """

    revision: int = 0
    status: RecordStatus | None = None
    schema: str | None = None
    schema_key: str | None = None
    config_hash: str | None = None
    reviewed: bool | None = None
    input_id: int | None = None
    given_kind: str | None = None
    is_whole: bool | None = None


class LinkEntry(NamedTuple):
    document_id: str
    relation: Relation
    target_id: str


class DocumentEntry(NamedTuple):
    """What the catalog holds of a document. `pages`, and `links` from it and to it, are loaded only on request."""

    document: Document
    record: RecordInfo
    pages: tuple[PageEntry, ...] = ()
    links: Sequence[LinkEntry] = ()


class Origin(NamedTuple):
    """The input and the configuration that made a record."""

    input_id: int | None
    schema_key: str
    config_hash: str


class Publication(NamedTuple):
    """A record that is to follow the one `before` it. `columns` are others of its document's that change with it."""

    entry: RecordEntry
    before: RecordInfo
    origin: Origin | None = None
    columns: Mapping[str, Any] = {}


class Input(NamedTuple):
    """A file that a job is to turn into a record. It has a `document` once its bytes are in the store.

    `force` asks for a new record even where a reviewer has settled the present one; their corrections are kept.
    `last_deletion` is the number of the tenant's last one when the input was leased.
    """

    job_id: int
    uri: str
    tenant: str
    schema_key: str
    document: Document | None = None
    metadata: Mapping[str, Any] = {}
    links: tuple[Link, ...] = ()
    force: bool = False
    id: int = 0  # the queue assigns it
    last_deletion: int = 0

    @property
    def is_admitted(self) -> bool:
        """Its original is in the store, and its pages have been counted."""
        return bool(self.document and self.document.page_count)


class Arrival(NamedTuple):
    """Where a document came from, and in which mail or archive."""

    document: Document
    uri: str
    metadata: Mapping[str, Any]
    container: Document | None = None

    @classmethod
    def of(cls, job_input: Input) -> "Arrival":
        assert job_input.document
        return cls(job_input.document, job_input.uri, job_input.metadata)
