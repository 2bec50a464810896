"""Facets by the names of a record's fields. A type that uses these names is searchable with no code of its own."""

from collections.abc import Iterator

from pagemill.pipeline.text.amounts import decimal_of
from pagemill.pipeline.text.matching import comparable
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.types.facets import Facets
from pagemill.pipeline.types.record import Record

NAMES = ("vendor_name", "buyer_name")
STAKES = ("total", "contract_value")
DEADLINES = ("due_date", "notice_deadline", "expiration_date")


def text_of(record: Record, name: str) -> str | None:
    """A user's own field may have one of these names, and any type."""
    value = record.value(name)
    return value if isinstance(value, str) else None


def texts_of(record: Record, name: str) -> list[str]:
    """Its value, or each that an ambiguous field could have."""
    readings = record.fields[name].readings if name in record.fields else []
    return [reading for reading in readings if isinstance(reading, str)]


def usual_facets(record: Record) -> Facets:
    law = text_of(record, "governing_law")
    deadlines = filter(None, (text_of(record, name) for name in DEADLINES))
    amount, currency = max(_stakes(record), key=lambda stake: stake[0], default=(None, None))
    return Facets(
        parties=" ".join(map(name_key, _names(record))) or None,
        governing_law=law and comparable("governing_law", law),
        notice_deadline=text_of(record, "notice_deadline"),
        expiration_date=text_of(record, "expiration_date"),
        deadline=next(deadlines, None),
        amount=amount,
        currency=currency,
    )


def _names(record: Record) -> Iterator[str]:
    parties = record.value("parties")
    if isinstance(parties, list):
        yield from (party["name"] for party in parties if isinstance(party.get("name"), str))
    yield from filter(None, (text_of(record, name) for name in NAMES))


def _stakes(record: Record) -> Iterator[tuple[float, str | None]]:
    """An unclear amount is at stake too."""
    fields = [record.fields[name] for name in STAKES if name in record.fields]
    readings = [field.value for field in fields]
    readings += [candidate.value for field in fields for candidate in field.candidates]
    for money in readings:
        if isinstance(money, dict):
            amount = abs(decimal_of(money))
            currency = str(money["currency"]) if money["currency"] else None
            yield float(amount), currency
