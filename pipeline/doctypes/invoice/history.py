"""What an invoice is held against among the tenant's others: its identity and its vendor's layouts."""

import json
import re
from collections.abc import Iterable
from math import dist

from rapidfuzz import fuzz

from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.identifiers import compact
from pagemill.pipeline.text.matching import comparable
from pagemill.pipeline.types.record import Field

_LOOK_ALIKE = str.maketrans("OQDILSBZ", "00011582")
_ANCHORS = ("document_type", "vendor_name", "buyer_name", "invoice_number", "invoice_date", "due_date")
NEAR = 0.1  # of the page
MOST_GROUPS = 6  # of letters or digits in a quoted number
SHORTEST_QUOTED = 3  # characters; a shorter number stands on any page by chance


def duplicate_key(fields: dict[str, Field]) -> str | None:
    """The same for a rescan or a photograph, in which OCR may take an O for a zero."""
    kind, number, total = (fields[name].value for name in ("document_type", "invoice_number", "total"))
    if not (number and total):
        return None
    return f"{kind} {_plain_number(str(number))} {comparable('total', total)}"


def number_in(key: str | None) -> str | None:
    """The invoice number in a `duplicate_key`."""
    return key.split(" ")[-2] if key else None


def keys_of_any_type(key: str) -> list[str]:
    """The `duplicate_key` of the same number and total, for each type that a copy may have been read as."""
    _, number_and_total = key.split(" ", 1)
    return [f"{kind} {number_and_total}" for kind in ("invoice", "credit_note", None)]


def numbers_quoted(text: str) -> set[str]:
    """All that could be an invoice's number, however it is spaced, in the form that `number_in` gives."""
    groups = re.findall(r"[^\W_]+", text)
    spelt = (
        "".join(groups[start : start + count]) for start in range(len(groups)) for count in range(1, MOST_GROUPS + 1)
    )
    numbers = {_plain_number(one) for one in spelt if not one.isalpha()}
    return {number for number in numbers if len(number) >= SHORTEST_QUOTED}


def _plain_number(number: str) -> str:
    return compact(number).translate(_LOOK_ALIKE).lstrip("0")


def is_same_vendor(one: str | None, other: str | None) -> bool:
    """For two invoices that already share an amount and a number or date, so a likeness is enough, or a name unread."""
    return not (one and other) or fuzz.partial_ratio(one, other) >= 70


def layout_of(source: Source, fields: dict[str, Field]) -> str:
    """Where the head's fields stand, in shares of the page."""
    places = {}
    for name in _ANCHORS:
        for piece in fields[name].evidence[:1]:
            page, (left, top, right, bottom) = source.page(piece.page), piece.bbox
            if abs(page.angle) < 45 and page is source.pages[0]:
                places[name] = round((left + right) / 2 / page.width, 2), round((top + bottom) / 2 / page.height, 2)
    return json.dumps(places)


def is_new_layout(layout: str, known: Iterable[str]) -> bool:
    def is_alike(own: dict[str, list[float]], other: dict[str, list[float]]) -> bool:
        near = [dist(own[name], other[name]) < NEAR for name in own.keys() & other.keys()]
        return 2 * sum(near) > len(near) or len(near) < 2

    return not any(is_alike(json.loads(layout), json.loads(other)) for other in known)
