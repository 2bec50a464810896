"""What a document type may ask about a tenant's other records."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.facets import Facets

DUPLICATE = "duplicate"
LAYOUT_CHANGED = "layout_changed"


class NewRecord(NamedTuple):
    """The record that is being compared. `page_texts` has those of its pages that are not yet in the history."""

    document: DocumentKey
    facets: Facets
    layout: str | None
    page_texts: Mapping[int, str]


class PastRecord(NamedTuple):
    document: DocumentKey
    facets: Facets


class Duplicate(NamedTuple):
    """`reason` completes "The document 1f3a…". A reviewer is shown the `field`."""

    document_id: str
    reason: str
    field: str | None = None


class History(Protocol):
    """Read-only. Records come in the order of their arrival, and rejected ones are left out."""

    def with_key(self, type_name: str, duplicate_key: str) -> Sequence[PastRecord]: ...

    def bills(self, amount: float, keys: Sequence[str] | None = None) -> Sequence[PastRecord]:
        """Records that have a direction. With `keys`, a payable one that has another duplicate key is left out."""

    def page_texts(self, document: DocumentKey) -> Mapping[int, str]: ...

    def accepted_layouts(self, vendor: str) -> Iterator[str]: ...
