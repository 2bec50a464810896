"""A record as tables and spreadsheets show it: an agreement has its terms in force, and amounts have their sign."""

from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import Any, NamedTuple

from pagemill.pipeline.doctypes.registry import type_of
from pagemill.pipeline.jobs.families import own_terms, with_terms
from pagemill.pipeline.store.catalog import BATCH, Catalog
from pagemill.pipeline.store.families import Families
from pagemill.pipeline.store.table_keys import MainValues, main_values
from pagemill.pipeline.text.amounts import money
from pagemill.pipeline.types.direction import Direction
from pagemill.pipeline.types.record import Evidence, Record
from pagemill.pipeline.types.terms import Family, TermsInForce


class Shown(NamedTuple):
    record: Record
    as_stated: Record
    terms: TermsInForce | None
    values: dict[str, Any]
    direction: Direction | None
    main: MainValues

    @property
    def main_amount(self) -> Any:
        return None if self.main.amount is None else money(self.main.amount, self.main.currency)

    @property
    def duplicate_of(self) -> str | None:
        return next((link.document_id for link in self.record.links if link.relation == "duplicate_of"), None)

    def evidence(self, name: str) -> list[Evidence]:
        return self.record.fields[name].evidence if name in self.record.fields else []


def as_shown(catalog: Catalog, records: Iterator[Record]) -> Iterator[Shown]:
    while batch := list(islice(records, BATCH)):
        with catalog.reading() as tx:
            in_families = tx.families.with_amendments([record.document_id for record in batch])
            shown = [_shown(tx.families, record, record.document_id in in_families) for record in batch]
        yield from shown


def _shown(families: Families, record: Record, is_in_family: bool) -> Shown:
    document_type = type_of(record)
    if is_in_family:
        terms = own_terms(families, record)
    else:
        terms = document_type.terms_in_force(record, Family(), date.today())
    direction = document_type.direction(record)
    in_force = with_terms(record, terms)
    values = document_type.signed_values(in_force)
    return Shown(in_force, record, terms, values, direction, main_values(in_force, direction))
