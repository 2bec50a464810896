"""Pages and records that are held in memory: during a call of `pagemill.read`, or until their batch is saved."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from pagemill.pipeline.store.entries import FIELDS_PAGE, RecordEntry
from pagemill.pipeline.store.files import Files, pages_among
from pagemill.pipeline.store.page_files import PageKey
from pagemill.pipeline.types.document import Document, DocumentKey, ReadDocument
from pagemill.pipeline.types.history import PastRecord, Related
from pagemill.pipeline.types.orders import ORDERS, Order
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.record import Record


class ScratchFiles(Files):
    """Parsers want a file, so originals and renditions lie in the folder. Pages stay in memory."""

    def __init__(self, folder: str) -> None:
        super().__init__(folder, outage_seconds=0)
        self._pieces: dict[str, Mapping[PageKey, Page]] = {}

    def write_piece(self, piece: str, pages: Mapping[PageKey, Page]) -> None:
        self._pieces[piece] = pages

    def read_pages(self, document: Document, pieces: Mapping[int, str], text_only: bool = False) -> ReadDocument:
        return pages_among(self._pieces, document, pieces, text_only)

    def _sync(self, name: str, is_new: bool) -> None:
        """Nothing here outlasts the call."""


class ScratchHistory:
    """The records made so far. It implements `types.history.History`, as `StoredHistory` does."""

    def __init__(self, listed_orders: Mapping[str, str], arrived_at: datetime) -> None:
        self.memo: dict[Hashable, Any] = {}
        self._listed_orders = listed_orders
        self._arrived_at = arrived_at
        self._entries: dict[DocumentKey, RecordEntry] = {}
        self._bills: dict[float | None, dict[DocumentKey, RecordEntry]] = defaultdict(dict)  # by amount
        self._by_key: dict[str, list[RecordEntry]] = {}
        self._parsed: dict[DocumentKey, Related] = {}

    def add(self, entry: RecordEntry, duplicate_of: str | None) -> None:
        if not duplicate_of:  # a third copy repeats the first, and not the second
            self._entries[entry.document.key] = entry
            if entry.facets.direction:
                self._bills[entry.facets.amount][entry.document.key] = entry
        if entry.status in ("accepted", "needs_review"):
            for key in set(entry.keys.own):
                self._by_key.setdefault(key, []).append(entry)

    def placed(self, record: Record) -> Related:
        return Related(record, self._arrived_at, is_posted=False)

    def known_as(self, key: str) -> list[Related]:
        entries = sorted(self._by_key.get(key, []), key=lambda entry: entry.document.document_id)
        for entry in entries:
            if entry.document.key not in self._parsed:
                self._parsed[entry.document.key] = self.placed(entry.parse())
        return [self._parsed[entry.document.key] for entry in entries]

    def listed_orders(self, key: str) -> list[Order] | None:
        return ORDERS.validate_json(self._listed_orders.get(key, "[]")) if self._listed_orders else None

    def with_key(self, type_name: str, duplicate_key: str) -> list[PastRecord]:
        return [
            PastRecord(key, entry.facets)
            for key, entry in self._entries.items()
            if entry.type_name == type_name and entry.facets.duplicate_key == duplicate_key
        ]

    def bills(self, amount: float, keys: Sequence[str] | None = None) -> list[PastRecord]:
        return [
            PastRecord(key, entry.facets)
            for key, entry in self._bills[amount].items()
            if keys is None or entry.facets.looks_unpayable or entry.facets.duplicate_key in (None, *keys)
        ]

    def bills_of_day(self, amount: float, day: str | None) -> list[PastRecord]:
        return [bill for bill in self.bills(amount) if bill.facets.invoice_date == day]

    def page_texts(self, document: DocumentKey) -> dict[int, str]:
        passages = self._entries[document].passages if document in self._entries else {}
        return {page: text for page, text in passages.items() if page != FIELDS_PAGE}

    def accepted_layouts(self, vendor: str) -> Iterator[str]:
        for entry in self._entries.values():
            if entry.layout and entry.status == "accepted" and entry.facets.vendor == vendor:
                yield entry.layout
