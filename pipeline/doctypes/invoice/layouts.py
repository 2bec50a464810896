"""Notice an invoice that looks unlike its vendor's earlier ones."""

import json
from collections.abc import Iterator
from math import dist

from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.types.history import LAYOUT_CHANGED, History, NewRecord
from pagemill.pipeline.types.record import Fields, Issue

_ANCHORS = ("document_type", "vendor_name", "buyer_name", "invoice_number", "invoice_date", "due_date")
NEAR = 0.1  # of the page
KNOWN_AFTER = 3  # accepted invoices make a vendor known, where there is no list of vendors

Layout = dict[str, list[float]]


def layout_of(source: Source, fields: Fields) -> str:
    """Where the head's fields stand, in shares of the page."""
    places = {}
    for name in _ANCHORS:
        if not fields[name].evidence:
            continue
        evidence = fields[name].evidence[0]
        page = source.page(evidence.page)
        left, top, right, bottom = evidence.bbox
        if abs(page.angle) < 45 and page is source.pages[0]:
            places[name] = round((left + right) / 2 / page.width, 2), round((top + bottom) / 2 / page.height, 2)
    return json.dumps(places)


def layout_issues(record: NewRecord, history: History, has_vendor_list: bool) -> Iterator[Issue]:
    if not (record.facets.vendor and record.layout):
        return
    layout = json.loads(record.layout)
    unlike = 0
    for other in history.accepted_layouts(record.facets.vendor):
        if _is_alike(layout, json.loads(other)):
            return
        unlike += 1
    if unlike >= (1 if has_vendor_list else KNOWN_AFTER):
        message = "It is laid out unlike any accepted invoice of this vendor."
        yield Issue(code=LAYOUT_CHANGED, field="vendor_name", message=message)


def _is_alike(layout: Layout, other: Layout) -> bool:
    shared = layout.keys() & other.keys()
    near = [name for name in shared if dist(layout[name], other[name]) < NEAR]
    return len(shared) < 2 or len(near) > len(shared) / 2
