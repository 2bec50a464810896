"""Link a stored document to an agreement as its amendment or exhibit, and unlink it."""

import uuid

from pagemill.pipeline.doctypes.registry import named_schema, type_of
from pagemill.pipeline.jobs.families import refresh_families
from pagemill.pipeline.jobs.forgetting import Gone, forget_in_past, forget_in_present
from pagemill.pipeline.jobs.freshness import PAGES_ONLY
from pagemill.pipeline.jobs.linking import Linker
from pagemill.pipeline.jobs.schemas import save_schema
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.entries import Input
from pagemill.pipeline.store.families import Families, FamilyLink
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.errors import ConflictError, NotFoundError, UsageError
from pagemill.pipeline.types.record import Record
from pagemill.pipeline.types.terms import Family


def link(catalog: Catalog, wanted: FamilyLink, job_id: int) -> None:
    """The job reads an agreement again with its new exhibit, and an amendment that was stored without fields."""
    _check_stored(catalog, wanted.target_id, wanted.document_id)
    with catalog.transaction() as tx:
        agreement = _record(tx.families, wanted.target_id)
        member = _record(tx.families, wanted.document_id)
        _check_fit(tx.families, agreement, member, wanted)
        existing = _links_between(tx.families, wanted.target_id, wanted.document_id)
        if wanted in existing:
            return
        if existing:
            raise ConflictError("already_linked", f"{member.name} is linked to it in another way. Unlink it first.")
        tx.families.link(wanted)
        refresh_families(tx, tx.families.with_amendments([wanted.document_id]))
        if wanted.relation == "attached_to":
            _queue(tx, catalog.tenant, job_id, agreement, PAGES_ONLY)
        elif not member.fields:
            _queue(tx, catalog.tenant, job_id, member, type_of(agreement).name)


def unlink(catalog: Catalog, agreement_id: str, member_id: str, job_id: int) -> None:
    """The agreement keeps nothing of it, since a later deletion could no longer tell where it is quoted."""
    _check_stored(catalog, agreement_id, member_id)
    with catalog.transaction() as tx:
        links = _links_between(tx.families, agreement_id, member_id)
        if not links:
            raise NotFoundError("no_link", "That document is not linked to this one.")
        is_exhibit = any(one.relation == "attached_to" for one in links)
        if is_exhibit and tx.queue.is_in_progress([agreement_id]):
            raise ConflictError("in_progress", "The agreement is being read. Let that finish.")
        family = tx.families.with_amendments([agreement_id])
        for one in links:
            tx.families.unlink(one)
        refresh_families(tx, family)
        gone = Gone([member_id], tx.dependents.names([member_id]))
        linker = Linker(tx, catalog.tenant)
        for document_id in sorted({*tx.keys.with_parts(agreement_id), *family} - {member_id}):
            forget_in_present(tx, linker, document_id, gone)
            forget_in_past(tx, document_id, gone)
        linker.recheck()
        if is_exhibit and (agreement := tx.families.record(agreement_id)):
            _queue(tx, catalog.tenant, job_id, agreement, PAGES_ONLY)


def _check_stored(catalog: Catalog, *document_ids: str) -> None:
    """Another tenant's documents are not found."""
    for document_id in document_ids:
        catalog.version(document_id)


def _record(families: Families, document_id: str) -> Record:
    if record := families.record(document_id):
        return record
    raise ConflictError("no_record", f"{document_id} has no record yet, or is a file of several documents.")


def _links_between(families: Families, agreement_id: str, member_id: str) -> list[FamilyLink]:
    return [one for one in families.links_to([agreement_id]) if one.document_id == member_id]


def _check_fit(families: Families, agreement: Record, member: Record, wanted: FamilyLink) -> None:
    if not type_of(agreement).schedule(agreement, Family()):
        raise UsageError("not_a_contract", f"{agreement.name} is no contract, so nothing can belong to it.")
    if wanted.relation == "amends" and member.fields and type_of(member) is not type_of(agreement):
        raise UsageError("not_a_contract", f"{member.name} was read as {member.schema_name}, which amends nothing.")
    if wanted.relation == "attached_to" and agreement.parent_id:
        raise UsageError("is_a_part", f"{agreement.name} is part of a file, and cannot be read with an exhibit.")
    below = {member.document_id}
    while new := {one.document_id for one in families.links_to(below)} - below:
        below |= new
    if agreement.document_id in below:
        raise UsageError("circular_link", f"{member.name} cannot belong to itself, or to what belongs to it.")


def _queue(tx: Transaction, tenant: str, job_id: int, record: Record, schema: str) -> None:
    document = tx.documents.get(DocumentKey(record.document_id, record.version)).document
    if document.page_count and not document.parent_id:
        job_input = Input(
            job_id, document.document_id, tenant, save_schema(tx, named_schema(schema)), document, force=True
        )
        tx.queue.add([(job_input, uuid.uuid4().hex)])
