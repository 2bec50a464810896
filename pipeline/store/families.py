"""Agreements with their amendments and exhibits, as the catalog knows them."""

from datetime import date

from sqlalchemy import Engine

from pagemill.pipeline import family
from pagemill.pipeline.errors import UsageError
from pagemill.pipeline.record import Record
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import writing
from pagemill.pipeline.store.ledger import Ledger


def _members(catalog: Catalog, base: Record) -> tuple[list[Record], list[family.Member]]:
    """The amendments, those of amendments too, and every declared member."""
    amendments, amended = [], [base.document_id]
    members: dict[str, family.Member] = {}
    for target in amended:
        for record in list(catalog.linked_to(target)):
            if record.document_id not in (*members, base.document_id):
                relation = next(link.relation for link in record.links if link.document_id == target)
                members[record.document_id] = family.member(record, relation)
                if relation == "amends":
                    amendments.append(record)
                    amended.append(record.document_id)
    return amendments, list(members.values())


def terms_in_force(catalog: Catalog, base: Record, day: date) -> family.TermsInForce:
    if "parties" not in base.fields:
        raise UsageError("not_a_contract", f"{base.name} has no contract fields. Ingest it with `--schema contract`.")
    amendments, members = _members(catalog, base)
    naming = [record for known in family.dates_of(base) for record in catalog.mentioning(f'"agreement_date":"{known}"')]
    return family.terms_in_force(base, amendments, members + family.suggested_members(base, naming), day)


def check_precedence(catalog: Catalog, engine: Engine) -> None:
    """Send to review each agreement whose amendments contradict each other."""
    for base in catalog.amended():
        if "parties" in base.fields and base.status != "failed":
            checked = family.with_precedence_checked(base, _members(catalog, base)[0])
            if checked is not base:
                with writing(engine) as connection:
                    Ledger(connection).revise(catalog.find(base.document_id), checked)
