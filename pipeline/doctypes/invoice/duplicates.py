"""Find the other documents about an invoice's debt: its copies, and its receipt."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from rapidfuzz import fuzz

from pagemill.pipeline.text.identifiers import compact
from pagemill.pipeline.text.matching import comparable
from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.facets import Facets
from pagemill.pipeline.types.history import Duplicate, History, NewRecord, PastRecord
from pagemill.pipeline.types.record import Fields

_LOOK_ALIKE = str.maketrans("OQDILSBZ", "00011582")
MAX_GROUPS = 6  # of letters or digits in a quoted number
SHORTEST_QUOTED = 3  # characters; a shorter number stands on any page by chance
QUOTING_PAGES = 3  # the first of a receipt, on which the invoice's number is looked for


def duplicate_key(fields: Fields) -> str | None:
    """The same for a rescan or a photograph, in which OCR may take an O for a zero."""
    number = fields["invoice_number"].value
    total = fields["total"].value
    if not (number and total):
        return None
    return f"{fields['document_type'].value} {_plain_number(str(number))} {comparable('total', total)}"


def duplicates_of(record: NewRecord, history: History) -> Iterator[Duplicate]:
    facets = record.facets
    if facets.direction is None or facets.amount is None:
        return

    @cache
    def numbers_quoted_by(document: DocumentKey) -> set[str]:
        texts = dict(history.page_texts(document))
        if document == record.document:
            texts.update(record.page_texts)
        return _numbers_quoted(texts)

    if facets.looks_unpayable:
        others = history.bills(facets.amount)
    elif facets.duplicate_key:
        others = history.bills(facets.amount, _keys_of_any_type(facets.duplicate_key))
    else:
        others = history.bills_of_day(facets.amount, facets.invoice_date)
    for other in others:
        if not (_go_the_same_way(facets, other.facets) and _is_same_vendor(facets, other.facets)):
            continue
        if reason := _likeness(record, other, numbers_quoted_by):
            yield Duplicate(other.document.document_id, reason, field="invoice_number")


def _likeness(record: NewRecord, other: PastRecord, numbers_quoted_by: Callable[[DocumentKey], set[str]]) -> str | None:
    number = _number_in(record.facets.duplicate_key)
    other_number = _number_in(other.facets.duplicate_key)
    both_numbered = number is not None and other_number is not None
    is_receipt_pair = record.facets.looks_unpayable != other.facets.looks_unpayable
    if both_numbered and number == other_number:
        return "has the same vendor, number and total"
    if record.facets.invoice_date == other.facets.invoice_date and (is_receipt_pair or not both_numbered):
        return "has the same vendor, date and total"
    if record.facets.looks_unpayable and other_number in numbers_quoted_by(record.document):
        return "has the same vendor and total, and this one quotes its number"
    if other.facets.looks_unpayable and number in numbers_quoted_by(other.document):
        return "has the same vendor and total, and quotes this one's number"
    return None


def _go_the_same_way(one: Facets, other: Facets) -> bool:
    """A credit note is no duplicate of its invoice."""
    if "unsettled" in (one.direction, other.direction):
        return True
    return (one.direction == "credit") == (other.direction == "credit")


def _is_same_vendor(one: Facets, other: Facets) -> bool:
    """For two invoices that already share an amount and a number or date, so a likeness is enough, or a name unread."""
    return not (one.vendor and other.vendor) or fuzz.partial_ratio(one.vendor, other.vendor) >= 70


def _number_in(key: str | None) -> str | None:
    """The invoice number in a `duplicate_key`."""
    return key.split(" ")[-2] if key else None


def _keys_of_any_type(key: str) -> list[str]:
    """The `duplicate_key` of the same number and total, for each type that a copy may have been read as."""
    _, number_and_total = key.split(" ", 1)
    return [f"{kind} {number_and_total}" for kind in ("invoice", "credit_note", None)]


def _numbers_quoted(page_texts: Mapping[int, str]) -> set[str]:
    """All that could be an invoice's number, however it is spaced, in the form that `_number_in` gives."""
    text = " ".join(page_texts[page] for page in sorted(page_texts)[:QUOTING_PAGES])
    groups = re.findall(r"[^\W_]+", text)
    numbers = set()
    for start in range(len(groups)):
        for count in range(1, MAX_GROUPS + 1):
            joined = "".join(groups[start : start + count])
            if not joined.isalpha():
                numbers.add(_plain_number(joined))
    return {number for number in numbers if len(number) >= SHORTEST_QUOTED}


def _plain_number(number: str) -> str:
    return compact(number).translate(_LOOK_ALIKE).lstrip("0")
