"""Who is reviewing, and in which store. Every function that a front end calls starts from a desk."""

from functools import lru_cache
from typing import NamedTuple

from pagemill.pipeline.doctypes.registry import schema_of, type_of
from pagemill.pipeline.extraction.document_type import DocumentType
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.extraction.validation import Validator, policy_of
from pagemill.pipeline.intake.vendor_list import Vendors
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.record import Record
from pagemill.pipeline.types.settings import Settings

OPEN_DOCUMENTS = 8  # whose words stay in memory, so that a check while typing reads no file


class Desk(NamedTuple):
    """`by` is the reviewer's name. Claims and drafts go by it."""

    catalog: Catalog
    by: str
    settings: Settings
    vendors: Vendors | None = None

    def validator(self, record: Record) -> Validator:
        """By the schema and the policy that made the record."""
        return Validator(schema_of(record), policy_of(record), self.vendors)

    def source(self, document: Document, record: Record) -> Source:
        return _source(self.catalog.storage, self.catalog.tenant, document, type_of(record), record.revision)


@lru_cache(OPEN_DOCUMENTS)
def _source(storage: Storage, tenant: str, document: Document, kind: DocumentType, revision: int) -> Source:
    """Pages change only with a new `revision`."""
    return kind.source(Catalog(storage, tenant).read(document))
