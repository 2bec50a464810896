"""Hold an invoice against the tenant's others. This runs under the write lock, so of two twins one is always first."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Boolean, Connection, bindparam, false, select, true, union

from pagemill.pipeline.doctypes.invoice.history import (
    is_new_layout,
    is_same_vendor,
    keys_of_any_type,
    number_in,
    numbers_quoted,
)
from pagemill.pipeline.store.entries import FIELDS_PAGE, Published
from pagemill.pipeline.store.tables import documents, passage_text, passages
from pagemill.pipeline.types.facets import Facets
from pagemill.pipeline.types.record import Issue

HISTORY_CODES = ("duplicate", "layout_changed")
KNOWN_AFTER = 3  # accepted invoices make a vendor known, where there is no list of vendors
QUOTING_PAGES = 3  # the first of a receipt, on which the invoice's number is looked for
_OTHERS = (
    (documents.c.tenant == bindparam("own_tenant")) & documents.c.latest & (documents.c.document_id != bindparam("own"))
)
_SAME_AMOUNT = select(*documents.c["document_id", "version", "received_at", *Facets._fields]).where(
    documents.c.amount == bindparam("amount"),
    _OTHERS,
    documents.c.direction.is_not(None),
    documents.c.status != "rejected",
    documents.c.duplicate_of.is_(None) | bindparam("with_duplicates", type_=Boolean),
)
_PAYABLE = _SAME_AMOUNT.where(documents.c.looks_unpayable == false())
# Three looks into an index, so that a numbered invoice costs no more for thousands of others of its amount.
_FOR_NUMBERED_INVOICE = union(
    _PAYABLE.where(documents.c.duplicate_key.in_(bindparam("keys", expanding=True))),
    _SAME_AMOUNT.where(documents.c.looks_unpayable == true()),
    _PAYABLE.where(documents.c.duplicate_key.is_(None)),
)
_TEXTS = (
    select(passages.c.page, passage_text.c.text)
    .join(passage_text, passages.c.rowid == passage_text.c.rowid)
    .where(passages.c.document_id == bindparam("key"), passages.c.version == bindparam("key_version"))
)
_LAYOUTS = select(documents.c.layout).where(
    documents.c.vendor == bindparam("key"),
    _OTHERS,
    documents.c.status.concat("") == "accepted",
    documents.c.layout.is_not(None),
)


class History(NamedTuple):
    issues: list[Issue]
    duplicate_of: str | None


class Twin(NamedTuple):
    """Another document about the same debt."""

    document_id: str
    likeness: str


def twins_of(connection: Connection, tenant: str, record: Published, with_duplicates: bool = False) -> Iterator[Twin]:
    """Copies of an invoice, and an invoice and its receipt, whichever of the two `record` is.

    Those that are themselves held as duplicates count only `with_duplicates`.
    """
    own = record.facets
    if own.direction is None or own.amount is None:
        return
    own_number = number_in(own.duplicate_key)
    own_quotes = cache(lambda: _quoted(connection, record.document.key, record.passages))
    values = {"own_tenant": tenant, "own": record.document.document_id, "amount": own.amount}
    values["with_duplicates"] = with_duplicates

    def likeness(other: Any) -> str | None:
        number = number_in(other.duplicate_key)
        is_numbered = number is not None and own_number is not None
        is_receipt_pair = own.looks_unpayable != other.looks_unpayable
        if is_numbered and number == own_number:
            return "has the same vendor, number and total"
        if own.invoice_date == other.invoice_date and (is_receipt_pair or not is_numbered):
            return "has the same vendor, date and total"
        if own.looks_unpayable and number in own_quotes():
            return "has the same vendor and total, and this one quotes its number"
        if other.looks_unpayable and own_number in _quoted(connection, (other.document_id, other.version)):
            return "has the same vendor and total, and quotes this one's number"
        return None

    if own.duplicate_key and not own.looks_unpayable:
        others = connection.execute(_FOR_NUMBERED_INVOICE, values | {"keys": keys_of_any_type(own.duplicate_key)})
    else:
        others = connection.execute(_SAME_AMOUNT, values)
    for other in sorted(others, key=lambda row: row.received_at):
        is_comparable = _go_the_same_way(own.direction, other.direction) and is_same_vendor(own.vendor, other.vendor)
        if is_comparable and (found := likeness(other)):
            yield Twin(other.document_id, found)


def _go_the_same_way(one: str, other: str) -> bool:
    """A credit note is no duplicate of its invoice."""
    return "unsettled" in (one, other) or (one == "credit") == (other == "credit")


def _quoted(connection: Connection, key: tuple[str, int], unstored: Mapping[int, str] = {}) -> set[str]:
    document_id, version = key
    stored = connection.execute(_TEXTS, {"key": document_id, "key_version": version})
    texts = {row.page: row.text for row in stored} | dict(unstored)
    numbers = sorted(texts.keys() - {FIELDS_PAGE})[:QUOTING_PAGES]
    return numbers_quoted(" ".join(texts[number] for number in numbers))


def history_of(connection: Connection, tenant: str, record: Published, has_vendor_list: bool) -> History:
    facets, issues, first = record.facets, [], None
    values = {"own_tenant": tenant, "own": record.document.document_id}
    if twin := next(twins_of(connection, tenant, record), None):
        first = twin.document_id
        issues.append(Issue(code="duplicate", field="invoice_number", message=f"The document {first} {twin.likeness}."))
    if facets.vendor and record.layout:
        with connection.execute(_LAYOUTS, values | {"key": facets.vendor}) as result:
            known = list(result.scalars().fetchmany(KNOWN_AFTER))
            is_known = len(known) >= (1 if has_vendor_list else KNOWN_AFTER)
            if is_known and is_new_layout(record.layout, known) and is_new_layout(record.layout, result.scalars()):
                message = "It is laid out unlike any accepted invoice of this vendor."
                issues.append(Issue(code="layout_changed", field="vendor_name", message=message))
    return History(issues, first)
