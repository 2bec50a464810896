"""The three things that a worker is asked to do, and what it answers."""

import json
import logging
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from pagemill.pipeline.extraction.lessons import Lesson
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.intake.order_list import OrderList, read_orders
from pagemill.pipeline.intake.vendor_list import Vendors, read_vendors
from pagemill.pipeline.jobs.schemas import definition_of, schema_of_definition
from pagemill.pipeline.store.entries import PageEntry, RecordEntry
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.logs import LOGGER, LogLine
from pagemill.pipeline.types.record import Fields
from pagemill.pipeline.types.settings import DEFAULT_TENANT, Settings

# What fits one task.
NATIVE_PAGES = 64
SCANNED_PAGES = 3


class WorkerConfig(NamedTuple):
    """All that a worker is told, since it may share no disk with the driver. It never talks to the catalog.

    `tenant` is the one that a job runs for. In the service, each task names its own. `order_lists` are by tenant.
    """

    store: str
    settings: Settings
    vendor_lists: Mapping[str, Vendors] = {}
    tenant: str = DEFAULT_TENANT
    log_level: int = logging.WARNING
    order_lists: Mapping[str, OrderList] = {}

    @classmethod
    def of(cls, store: str, settings: Settings, tenant: str = DEFAULT_TENANT) -> "WorkerConfig":
        paths = {settings.vendors, *(tenant.vendors for tenant in settings.tenants)}
        lists = {str(path): read_vendors(path) for path in paths if path}
        tenants = map(settings.tenant, {DEFAULT_TENANT, *(tenant.name for tenant in settings.tenants)})
        orders = {tenant.name: read_orders(tenant.orders) for tenant in tenants if tenant.orders}
        without_catalog = settings.model_copy(update={"catalog": None})
        return cls(store, without_catalog, lists, tenant, LOGGER.getEffectiveLevel(), orders)

    def vendors(self, tenant: str) -> Vendors | None:
        return self.vendor_lists.get(str(self.settings.tenant(tenant).vendors))


class Brief(NamedTuple):
    """What to extract, and what the tenant's reviewers have taught."""

    schema: Schema
    lessons: Sequence[Lesson] = ()

    def to_json(self) -> str:
        return json.dumps([definition_of(self.schema), self.lessons])

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker's process takes its own document types, with the models that they have loaded, and no copies."""
        return brief_from_json, (self.to_json(),)


@lru_cache(16)
def brief_from_json(text: str) -> Brief:
    definition, lessons = json.loads(text)
    return Brief(schema_of_definition(definition), list(map(Lesson.from_json, lessons)))


class StoredPages(NamedTuple):
    """A document whose pages are all read, with the piece that holds each."""

    document: Document
    pieces: dict[int, str]

    @classmethod
    def of(cls, document: Document, pages: Sequence[PageEntry]) -> "StoredPages":
        return cls(document, {entry.page: entry.piece for entry in pages})


class Admit(NamedTuple):
    """`kept` is given when the original is already in the store.

    With a `brief`, the worker goes on to read and extract a new document that fits one task.
    """

    input_id: int
    uri: str
    tenant: str
    kept: Document | None = None
    brief: Brief | None = None


class Read(NamedTuple):
    document: Document
    pages: tuple[int, ...]
    ocr: bool
    tenant: str


class Extract(NamedTuple):
    """`is_indexed` when the search text of its pages is already in the catalog.

    `cuts` are the pages on which its parts must begin, because a reviewer has settled one of them.
    """

    stored: StoredPages
    tenant: str
    brief: Brief
    attachments: tuple[StoredPages, ...] = ()
    corrected: Fields | None = None
    is_indexed: bool = False
    cuts: tuple[int, ...] = ()

    @property
    def document(self) -> Document:
        return self.stored.document


Task = Admit | Read | Extract


def describe(task: Task) -> str:
    """For the log."""
    match task:
        case Admit():
            return f"the admission of input {task.input_id}"
        case Read():
            return f"the reading of pages {task.pages[0]} to {task.pages[-1]} of document {task.document.document_id}"
        case Extract():
            return f"the extraction of document {task.document.document_id}"


class PagesRead(NamedTuple):
    """Each page that was asked for has an entry or needs OCR."""

    document: Document
    pages: Sequence[PageEntry]
    need_ocr: Sequence[int]


class Extracted(NamedTuple):
    """The file's own record, and its parts'. `failure` is the cause of the first that is worth another job.

    Its own record `stands_alone` if it needs no change for as long as nothing that it names is in the store.
    """

    record: RecordEntry
    parts: Sequence[RecordEntry] = ()
    failure: str | None = None
    stands_alone: bool = False

    @property
    def document(self) -> Document:
        return self.record.document


class Rejection(NamedTuple):
    code: str
    message: str


class Member(NamedTuple):
    """A file inside a message or an archive."""

    uri: str
    document: Document
    rejection: Rejection | None = None


class Admitted(NamedTuple):
    """`was_stored` if the store had these bytes before. `read` and `extracted` are as far as the worker went on."""

    document: Document
    rejection: Rejection | None = None
    members: Sequence[Member] = ()
    was_stored: bool = False
    read: PagesRead | None = None
    extracted: Extracted | None = None


class Failed(NamedTuple):
    cause: str


Result = Admitted | PagesRead | Extracted | Failed


class Receipt(NamedTuple):
    """A task's result, with the seconds that it spent in each stage, and what a remote worker logged meanwhile."""

    result: Result
    seconds: Mapping[str, float] = {}
    logs: Sequence[LogLine] = ()


def pages_in(result: Result) -> PagesRead | None:
    if isinstance(result, Admitted):
        return result.read
    return result if isinstance(result, PagesRead) else None
