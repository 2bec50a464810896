"""Agreements with their amendments and exhibits, as the catalog knows them."""

from datetime import date

from pagemill.pipeline.doctypes.contract import family
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import writing
from pagemill.pipeline.store.entries import Published
from pagemill.pipeline.store.ledger import Ledger
from pagemill.pipeline.store.tables import documents
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.record import Record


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


def check_precedence(catalog: Catalog, document_id: str) -> None:
    """Send an agreement to review if its amendments contradict each other. `document_id` is any of the family."""
    upward = [document_id]
    for own in upward:
        for base in list(catalog.records(documents.c.document_id == own)):
            upward += [
                link.document_id for link in base.links if link.relation == "amends" and link.document_id not in upward
            ]
            if "parties" not in base.fields or base.status in ("failed", "rejected") or base.review:
                continue
            if (checked := family.with_precedence_checked(base, _members(catalog, base)[0])) is not base:
                document = catalog.version(own, base.version)
                with writing(catalog.engine) as connection:
                    standing = (ledger := Ledger(connection)).standing(document)
                    if standing and standing.current.revision == base.revision:
                        ledger.publish(Published.of(document, checked), standing.current)
