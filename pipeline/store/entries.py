"""What the catalog keeps of pages and records, in the form that passes between workers and the driver."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from pagemill.pipeline.document import Document
from pagemill.pipeline.extraction.invoice.direction import Direction, direction_of, looks_unpayable, signed_values
from pagemill.pipeline.extraction.invoice.history import duplicate_key
from pagemill.pipeline.extraction.invoice.vendors import vendor_key
from pagemill.pipeline.matching import comparable
from pagemill.pipeline.record import Link, Record, RecordStatus
from pagemill.pipeline.text.names import name_key

FIELDS_PAGE = 0


class Receipt(NamedTuple):
    page: int
    status: str
    route: str
    poor: bool
    piece: str


class Facets(NamedTuple):
    """What search, the review queue and the check for duplicates ask of a record. `amount` has no sign."""

    parties: str | None
    governing_law: str | None
    notice_deadline: str | None
    expiration_date: str | None
    deadline: str | None
    amount: float | None
    currency: str | None
    vendor: str | None
    duplicate_key: str | None
    direction: Direction | None
    invoice_date: str | None
    looks_unpayable: bool

    @classmethod
    def of(cls, record: Record) -> "Facets":
        def value(name: str) -> str | None:
            """A user's own field may have one of these names, and any type."""
            return found if isinstance(found := record.value(name), str) else None

        direction = direction_of(record)
        parties = record.value("parties") if isinstance(record.value("parties"), list) else []
        names = filter(None, [*(party["name"] for party in parties), value("vendor_name"), value("buyer_name")])
        stakes = [record.fields[name] for name in ("total", "contract_value") if name in record.fields]
        readings = [field.value for field in stakes] + [one.value for field in stakes for one in field.candidates]
        sums = [(float(abs(Decimal(str(one["amount"])))), one["currency"]) for one in readings if isinstance(one, dict)]
        amount, currency = max(sums, key=lambda pair: pair[0], default=(None, None))
        return cls(
            " ".join(map(name_key, names)) or None,
            (law := value("governing_law")) and comparable("governing_law", law),
            value("notice_deadline"),
            value("expiration_date"),
            value("due_date") or value("notice_deadline") or value("expiration_date"),
            amount,
            str(currency) if currency else None,
            vendor_key(vendor) if direction and (vendor := value("vendor_name")) else None,
            duplicate_key(record.fields) if direction else None,
            direction,
            value("invoice_date") if direction else None,
            looks_unpayable(record),
        )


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
        return cls(document, record.status, record.schema_name, record.audit, body, Facets.of(record), passages, layout)


def _searchable(record: Record) -> Iterator[str]:
    for value in signed_values(record).values():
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
