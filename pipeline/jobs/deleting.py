"""Delete documents, and in the same transaction mend all that depended on them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial

from pagemill.pipeline.doctypes.registry import type_of
from pagemill.pipeline.extraction.gate import is_audited
from pagemill.pipeline.extraction.validation import policy_of
from pagemill.pipeline.jobs.families import refresh_families
from pagemill.pipeline.jobs.forgetting import Gone, forget_in_past, forget_in_present, forget_matches
from pagemill.pipeline.jobs.linking import Linker
from pagemill.pipeline.jobs.publishing import duplicate_issue, duplicates_of, entry_for
from pagemill.pipeline.jobs.states import Event, allows, record_state
from pagemill.pipeline.store import removal
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.dependents import Copy
from pagemill.pipeline.store.families import Families, FamilyLink
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.history import DUPLICATE, is_held_as_duplicate
from pagemill.pipeline.types.record import Issue, Record


def delete(catalog: Catalog, document_id: str) -> int:
    """Returns how many documents went with it."""
    return removal.delete(catalog, document_id, partial(_mending, keeps_holds=False))


def expire(storage: Storage, days: int, tenant: str | None = None) -> int:
    """That its order or its first copy has grown old is no reason to let a held invoice go."""
    return removal.expire(storage, days, tenant, partial(_mending, keeps_holds=True))


@contextmanager
def _mending(tx: Transaction, tenant: str, ids: list[str], keeps_holds: bool) -> Iterator[None]:
    gone = Gone(ids, tx.dependents.names(ids))
    keys = tx.keys.own(ids).union(_earlier_keys(tx, ids))
    family = tx.families.with_amendments(ids)
    bridges = list(_bridges(tx.families, ids))
    quoting = family | tx.dependents.containing(ids)
    for agreement_id in tx.families.targets(ids, "attached_to"):
        quoting.update(tx.keys.with_parts(agreement_id))
    matched = tx.dependents.naming(tenant, keys).difference(ids)
    copies = tx.dependents.copies(ids)

    yield

    for link in bridges:
        tx.families.link(link)
    refresh_families(tx, family)
    linker = Linker(tx, tenant)
    for document_id in sorted(quoting):
        forget_in_present(tx, linker, document_id, gone)
    for copy in copies:
        _compare_again(tx, linker, tenant, copy, keeps_holds)
    linker.touch(keys)
    linker.recheck(keeps_holds)
    for document_id in sorted(quoting | matched):
        forget_in_past(tx, document_id, gone)
    for document_id in sorted(matched):
        forget_matches(tx, document_id, keys, keeps_holds)


def _earlier_keys(tx: Transaction, ids: Collection[str]) -> Iterator[str]:
    """An order may have been matched by a number that a reviewer has since corrected."""
    for document_id in ids:
        for revision in tx.dependents.revisions(document_id):
            yield from type_of(revision.record).keys(revision.record).own


def _bridges(families: Families, ids: Collection[str]) -> Iterator[FamilyLink]:
    """An amendment of a deleted amendment still amends the agreement."""
    for link in families.links_to(ids):
        if link.relation != "amends" or link.document_id in ids:
            continue
        chain = [link.target_id]
        for deleted in chain:  # it grows while the amended ones are deleted too
            for target in families.targets([deleted], "amends"):
                if target not in (*ids, link.document_id):
                    yield link._replace(target_id=target)
                elif target in ids and target not in chain:
                    chain.append(target)


def _compare_again(tx: Transaction, linker: Linker, tenant: str, copy: Copy, keeps_holds: bool) -> None:
    """The earliest copy takes the deleted one's place, and the others are found to repeat that."""
    stored = tx.documents.get(copy.document)
    record = tx.documents.record(stored.document)
    entry = entry_for(stored.document, record)
    duplicate = next(duplicates_of(entry, tx.history(tenant, record.document_id)), None)
    duplicate_of = duplicate.document_id if duplicate else None
    if not (is_held_as_duplicate(record) and allows(record_state(record.status), Event.RECHECK)):
        tx.dependents.set_duplicate_of(copy.document, duplicate_of)
        return
    issues = [issue for issue in record.issues if issue.code != DUPLICATE]
    if duplicate:
        issues.append(duplicate_issue(duplicate))
    elif copy.first_was_posted or keeps_holds:
        fate = "was posted, and has since been deleted" if copy.first_was_posted else "has expired"
        issues.append(Issue(code=DUPLICATE, message=f"It repeats a document that {fate}."))
    entry = entry_for(stored.document, _with_issues(record, issues))
    linker.publish(Event.RECHECK, entry, stored.record, duplicate_of=duplicate_of)


def _with_issues(record: Record, issues: list[Issue]) -> Record:
    if any(issue.blocking for issue in issues):
        return record.model_copy(update={"issues": issues})
    audit = not record.review and is_audited(record.document_id, policy_of(record))
    return record.model_copy(update={"issues": issues, "status": "accepted", "audit": audit})
