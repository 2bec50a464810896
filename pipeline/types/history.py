"""What a document type may ask about a tenant's other records."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.facets import Facets
from pagemill.pipeline.types.orders import Order
from pagemill.pipeline.types.record import Issue, Record

DUPLICATE = "duplicate"
LAYOUT_CHANGED = "layout_changed"


def is_held_as_duplicate(record: Record) -> bool:
    """No reviewer has said that it is a document of its own."""
    return any(issue.code == DUPLICATE and issue.blocking for issue in record.issues)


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
    """`reason` follows "The document 1f3a…" in a message. A reviewer is shown the `field`."""

    document_id: str
    reason: str
    field: str | None = None


class Keys(NamedTuple):
    """Others find a record by its `own` keys, and it looks for those that it has `named`.

    All types share a tenant's keys, so each begins with what it is the key of: "order 4711".
    """

    own: Collection[str] = ()
    named: Collection[str] = ()


class Related(NamedTuple):
    """A record, without its `sources` and `links`. All those of one bulk job arrived at the same moment."""

    record: Record
    arrived_at: datetime
    is_posted: bool


class CrossCheck(NamedTuple):
    """`links` are the ids of the records that one names. `depends_on` are any further keys that its issues rest on."""

    links: Collection[str] = ()
    issues: Sequence[Issue] = ()
    depends_on: Collection[str] = ()


class History(Protocol):
    """Read-only. Records come in the order of their arrival, and rejected ones are left out.

    Records that are checked together share one history, and may keep in its `memo` what they all need.
    """

    memo: dict[Hashable, Any]

    def known_as(self, key: str) -> Sequence[Related]:
        """Records that have it among their own keys. The one that is being checked may be among them."""

    def listed_orders(self, key: str) -> Sequence[Order] | None:
        """None if the tenant has no list of orders."""

    def with_key(self, type_name: str, duplicate_key: str) -> Sequence[PastRecord]: ...

    def bills(self, amount: float, keys: Sequence[str] | None = None) -> Sequence[PastRecord]:
        """Records that have a direction. With `keys`, a payable one that has another duplicate key is left out."""

    def page_texts(self, document: DocumentKey) -> Mapping[int, str]: ...

    def accepted_layouts(self, vendor: str) -> Iterator[str]:
        """Of a vendor with many records, a few hundred that stand for them all."""
