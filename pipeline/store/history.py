"""Hold an invoice against the tenant's others. This runs under the write lock, so of two twins one is always first."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from pagemill.pipeline.extraction.invoice.history import is_new_layout, is_same_vendor
from pagemill.pipeline.record import Issue
from pagemill.pipeline.store.entries import Published
from pagemill.pipeline.store.tables import documents

HISTORY_CODES = ("duplicate", "layout_changed")
KNOWN_AFTER = 3  # accepted invoices make a vendor known, where there is no list of vendors
_OTHERS = (
    (documents.c.tenant == bindparam("own_tenant")) & documents.c.latest & (documents.c.document_id != bindparam("own"))
)
_TWINS = select(documents.c.document_id, documents.c.vendor).where(
    documents.c.duplicate_key == bindparam("key"),
    _OTHERS,
    documents.c.duplicate_of.is_(None),
    documents.c.status != "rejected",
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


def history_of(connection: Connection, tenant: str, record: Published, has_vendor_list: bool) -> History:
    facets, issues, first = record.facets, [], None
    values = {"own_tenant": tenant, "own": record.document.document_id}
    if facets.duplicate_key:
        twins = connection.execute(_TWINS, values | {"key": facets.duplicate_key}).all()
        if first := next((twin for twin, vendor in twins if is_same_vendor(vendor, facets.vendor)), None):
            message = f"The document {first} has the same vendor, number and total."
            issues.append(Issue(code="duplicate", field="invoice_number", message=message))
    if facets.vendor and record.layout:
        with connection.execute(_LAYOUTS, values | {"key": facets.vendor}) as result:
            known = list(result.scalars().fetchmany(KNOWN_AFTER))
            is_known = len(known) >= (1 if has_vendor_list else KNOWN_AFTER)
            if is_known and is_new_layout(record.layout, known) and is_new_layout(record.layout, result.scalars()):
                message = "It is laid out unlike any accepted invoice of this vendor."
                issues.append(Issue(code="layout_changed", field="vendor_name", message=message))
    return History(issues, first)
