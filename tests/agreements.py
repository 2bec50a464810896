"""Contract records with given values, made without reading a page."""

from pagemill.pipeline.doctypes.contract.document_type import Contract
from pagemill.pipeline.jobs.linking import Linker
from pagemill.pipeline.jobs.publishing import entry_for
from pagemill.pipeline.jobs.states import Event
from pagemill.pipeline.store.families import FamilyLink
from pagemill.pipeline.types.document import new_document
from pagemill.pipeline.types.record import Candidate, Evidence, Field, Record
from pagemill.pipeline.types.terms import Family, LinkedRecord

RENEWING = {"effective_date": "2020-01-01", "expiration_date": "2020-12-31", "auto_renews": True}
RENEWING |= {"renewal_term": "P1Y", "renewal_notice": "P3M"}


def agreement(name="base.pdf", status="accepted", party="Alder LLC", **values):
    """A tuple gives the readings of an ambiguous field, and None one that was not found."""
    document_id = new_document("default", name, name).document_id
    evidence = [
        Evidence(document_id=document_id, version=1, page=1, span_id="1:0-1", quotation=name, bbox=(0, 0, 1, 1))
    ]
    fields = dict.fromkeys(Contract.fields, Field(status="not_found"))
    for key, value in {"parties": [{"name": party}], **values}.items():
        if isinstance(value, tuple):
            fields[key] = Field(
                status="ambiguous", candidates=[Candidate(value=one, evidence=evidence) for one in value]
            )
        elif value is not None:
            fields[key] = Field(status="found", value=value, evidence=evidence)
    return Record(document_id=document_id, name=name, sha256=name, schema="contract", status=status, fields=fields)


def terms_of(base, day, *amendments):
    family = Family([LinkedRecord(record, "amends", base.document_id) for record in amendments])
    return Contract().terms_in_force(base, family, day)


def publish(catalog, *records, amending=None):
    with catalog.transaction() as tx:
        linker = Linker(tx, catalog.tenant)
        for record in records:
            stored = tx.documents.get_or_add(new_document("default", record.name, record.name), catalog.tenant)
            if amending:
                tx.families.link(FamilyLink(record.document_id, "amends", amending.document_id))
            linker.publish(Event.PUBLISH, entry_for(stored.document, record), stored.record)
        linker.recheck()
