"""Gather an agreement's amendments and exhibits from the catalog. Its document type says what follows from them."""

from collections.abc import Collection
from datetime import date
from typing import TYPE_CHECKING

from pagemill.pipeline.doctypes.registry import type_of
from pagemill.pipeline.jobs.publishing import entry_for, publish
from pagemill.pipeline.jobs.states import Event, allows, record_state
from pagemill.pipeline.store.table_keys import table_keys
from pagemill.pipeline.text.deadlines.counting import checked_day
from pagemill.pipeline.text.deadlines.outlook import facets_on
from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.record import Record
from pagemill.pipeline.types.terms import Family, LinkedRecord, TermsInForce

if TYPE_CHECKING:  # `pagemill.read` loads no SQL
    from pagemill.pipeline.store.catalog import Catalog
    from pagemill.pipeline.store.families import Families
    from pagemill.pipeline.store.transaction import Transaction

# An amendment's dates are its agreement's business.
_NO_TERMS_OF_ITS_OWN = dict.fromkeys(["notice_deadline", "expiration_date", "term_state", "schedule"])


def family_of(families: "Families", base: Record, with_exhibits: bool = False) -> Family:
    """With what belongs to its amendments too."""
    members = []
    seen = {base.document_id}
    targets = [base.document_id]
    while targets:
        links = [link for link in families.links_to(targets) if with_exhibits or link.relation == "amends"]
        targets = []
        for link in links:
            if link.document_id in seen:
                continue
            seen.add(link.document_id)
            if record := families.record(link.document_id):
                members.append(LinkedRecord(record, link.relation, link.target_id))
            if link.relation == "amends":
                targets.append(link.document_id)
    return Family(members)


def agreement_of(families: "Families", record: Record) -> Record:
    """The one at the head of its chain of amendments, or else the record itself, as where the chain is a circle."""
    chain = {record.document_id: record}
    head = record
    while amended := _amended_by(families, head):
        if amended.document_id in chain:
            return record
        head = chain[amended.document_id] = amended
    return head


def _amended_by(families: "Families", amendment: Record) -> Record | None:
    records = filter(None, map(families.record, families.targets([amendment.document_id], "amends")))
    return next((record for record in records if type_of(record).schedule(record, Family())), None)


def terms_in_force(catalog: "Catalog", record: Record, day: date | None) -> TermsInForce:
    """For an amendment, those of its agreement."""
    with catalog.reading() as tx:
        base = agreement_of(tx.families, record)
        family = family_of(tx.families, base, with_exhibits=True)
        if schedule := type_of(base).schedule(base, family):
            claims = tx.families.undeclared(catalog.tenant, {base.document_id: schedule})[base.document_id]
            suggested = [tx.families.record(claim.document_id) for claim in claims]
            family = family._replace(suggested=list(filter(None, suggested)))
    terms = type_of(base).terms_in_force(base, family, checked_day(day))
    if terms is None:
        raise UsageError("not_a_contract", f"{base.name} has no contract fields. Ingest it with `--schema contract`.")
    return terms


def refresh_families(tx: "Transaction", document_ids: Collection[str]) -> None:
    """Check each against its amendments, and save its terms. Give every document that a change may bear on."""
    for record in filter(None, map(tx.families.record, sorted(document_ids))):
        checked = record
        if allows(record_state(record.status), Event.AMEND) and not record.review:
            checked = type_of(record).check_amendments(record, family_of(tx.families, record))
        if checked is not record:
            stored = tx.documents.get(DocumentKey(record.document_id, record.version))
            publish(tx, Event.AMEND, entry_for(stored.document, checked), stored.record)
        save_terms(tx.families, checked)
        save_table_keys(tx.families, checked)


def save_terms(families: "Families", record: Record) -> None:
    """Make its facets those that its place in its family gives it today."""
    document_type = type_of(record)
    schedule = document_type.schedule(record, family_of(families, record))
    if schedule is None:
        return
    facets = dict(facets_on(schedule, date.today()), belongs_to=document_type.facets(record).belongs_to)
    if agreement_of(families, record) is not record:
        facets.update(_NO_TERMS_OF_ITS_OWN)
    families.save_facets({DocumentKey(record.document_id, record.version): facets})


def save_table_keys(families: "Families", record: Record) -> None:
    """So that tables sort and sum it by its terms in force."""
    keys = table_keys(with_terms(record, own_terms(families, record)), type_of(record).direction(record))
    families.save_facets({DocumentKey(record.document_id, record.version): keys._asdict()})


def own_terms(families: "Families", record: Record) -> TermsInForce | None:
    """Today's. An amendment has none of its own."""
    if agreement_of(families, record) is not record:
        return None
    return type_of(record).terms_in_force(record, family_of(families, record), date.today())


def with_terms(record: Record, terms: TermsInForce | None) -> Record:
    return record.model_copy(update={"fields": {**record.fields, **terms.terms}}) if terms else record
