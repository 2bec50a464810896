"""Gather an agreement's amendments and exhibits from the catalog. Its document type says what follows from them."""

from datetime import date

from pagemill.pipeline.doctypes.registry import type_of
from pagemill.pipeline.jobs.publishing import entry_for, publish
from pagemill.pipeline.jobs.states import Event, allows, record_state
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.record import Record
from pagemill.pipeline.types.terms import Family, LinkedRecord, TermsInForce


def family_of(catalog: Catalog, base: Record) -> Family:
    """With what belongs to its amendments too."""
    members: dict[str, LinkedRecord] = {}
    targets = [base.document_id]
    for target in targets:  # it grows as amendments are found
        for record in list(catalog.linked_to(target)):
            if record.document_id in members or record.document_id == base.document_id:
                continue
            relation = next(link.relation for link in record.links if link.document_id == target)
            members[record.document_id] = LinkedRecord(record, relation)
            if relation == "amends":
                targets.append(record.document_id)
    return Family(list(members.values()), catalog.mentioning)


def terms_in_force(catalog: Catalog, base: Record, day: date) -> TermsInForce:
    terms = type_of(base).terms_in_force(base, family_of(catalog, base), day)
    if terms is None:
        raise UsageError("not_a_contract", f"{base.name} has no contract fields. Ingest it with `--schema contract`.")
    return terms


def check_amendments(catalog: Catalog, document_id: str) -> None:
    """Check a document against its amendments, and likewise each agreement that it amends."""
    document_ids = [document_id]
    for base_id in document_ids:  # it grows as agreements are found
        base = catalog.listed_record(base_id)
        if base is None:
            continue
        amended = [link.document_id for link in base.links if link.relation == "amends"]
        document_ids += [target for target in amended if target not in document_ids]
        if allows(record_state(base.status), Event.AMEND) and not base.review:
            _check(catalog, base)


def _check(catalog: Catalog, base: Record) -> None:
    checked = type_of(base).check_amendments(base, family_of(catalog, base))
    if checked is base:
        return
    document = catalog.version(base.document_id, base.version)
    with catalog.transaction() as tx:
        stored = tx.documents.find(document)
        if stored and stored.record.revision == base.revision:
            publish(tx, Event.AMEND, entry_for(document, checked), stored.record)
