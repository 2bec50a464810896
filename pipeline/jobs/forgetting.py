"""Take out of a document's records, past and present, all that they took from documents which it no longer has."""

import re
from collections.abc import Collection, Set
from typing import NamedTuple

from pagemill.pipeline.doctypes.registry import type_of
from pagemill.pipeline.extraction.provenance import RETRY
from pagemill.pipeline.jobs.linking import Linker
from pagemill.pipeline.jobs.publishing import entry_for
from pagemill.pipeline.jobs.states import Event, allows, record_state
from pagemill.pipeline.store.dependents import Revision
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.record import Field, Frozen, Issue, Record, Sections, Verdict

REMOVED = "a document that has been removed"
REASON = f"It stood in {REMOVED}."


class Gone(NamedTuple):
    """Documents that were deleted or unlinked."""

    ids: Collection[str]
    names: Collection[str]

    @property
    def prefixes(self) -> tuple[str, ...]:
        """A record puts one before each section and issue of an attachment."""
        return tuple(f"{name}: " for name in self.names)

    def is_cited_by(self, part: Frozen) -> bool:
        content = part.model_dump_json()
        return any(document_id in content for document_id in self.ids)

    def unnamed(self, message: str) -> str:
        for name in self.names:
            message = re.sub(rf"(?<!\S){re.escape(name)}(?![\w-])", REMOVED, message)
        return message


def forget_in_present(tx: Transaction, linker: Linker, document_id: str, gone: Gone) -> None:
    """A new revision of each version that changes, and so new search text. It is held for the values that it lost."""
    for revision in tx.dependents.revisions(document_id):
        record = revision.record
        events = [event for event in (Event.RECHECK, Event.REVIEW) if allows(record_state(record.status), event)]
        if not (revision.is_current and events) or (purged := _without(record, gone)) == record:
            continue
        lost = [name for name in _citing(record, gone) if not record.fields[name].derived_from]
        issues = [Issue(code="missing_exhibit", field=name, message=f"{name}: {REASON}") for name in lost]
        stored = tx.documents.get(DocumentKey(document_id, record.version))
        linker.publish(events[0], entry_for(stored.document, purged.held(*issues) if lost else purged), stored.record)
        tx.dependents.set_recipe(document_id, RETRY)


def forget_in_past(tx: Transaction, document_id: str, gone: Gone) -> None:
    """Revisions are rewritten in place."""
    fields: set[str] = set()
    for revision in tx.dependents.revisions(document_id):
        fields.update(_citing(revision.record, gone))
        _rewrite(tx, revision, _without(revision.record, gone))
    if fields:
        tx.dependents.forget_reviews(document_id, fields)


def forget_matches(tx: Transaction, document_id: str, keys: Set[str], keeps_holds: bool) -> None:
    """The issues of a revision may quote whatever was known by its keys, unless it has just been checked again."""
    for revision in tx.dependents.revisions(document_id):
        record = revision.record
        is_held = keeps_holds and record.status == "needs_review"
        can_be_rechecked = allows(record_state(record.status), Event.RECHECK) and not is_held
        if revision.is_current and revision.is_latest and can_be_rechecked:
            continue
        own, named = type_of(record).keys(record)
        if not keys.isdisjoint([*own, *named]):
            _rewrite(tx, revision, _without_matches(record))


def _rewrite(tx: Transaction, revision: Revision, purged: Record) -> None:
    if purged != revision.record:
        key = DocumentKey(purged.document_id, purged.version)
        tx.dependents.rewrite(key, revision.number, entry_for(tx.documents.get(key).document, purged).body)


def _citing(record: Record, gone: Gone) -> list[str]:
    return [name for name, field in record.fields.items() if gone.is_cited_by(field)]


def _without(record: Record, gone: Gone) -> Record:
    lost = _citing(record, gone)
    fields = record.fields | {name: _lost(record.fields[name], gone) for name in lost}
    unknown = Verdict(answer="unknown", reason=f"It rested on {REMOVED}.")
    rules = {name: unknown if gone.is_cited_by(verdict) else verdict for name, verdict in record.rules.items()}
    # A check that compares fields gives each of them the same message, with all their values.
    about_lost = {issue.message for issue in record.issues if issue.field in lost}
    issues = [
        issue.model_copy(update={"message": gone.unnamed(issue.message)})
        for issue in record.issues
        if issue.message not in about_lost and not issue.message.startswith(gone.prefixes)
    ]
    sections = {kind: [one for one in names if not one.startswith(gone.prefixes)] for kind, names in record.sections}
    parts = [part for part in record.parts if part not in gone.ids]
    update = {"fields": fields, "rules": rules, "issues": issues, "sections": Sections(**sections), "parts": parts}
    return record.model_copy(update=update)


def _lost(field: Field, gone: Gone) -> Field:
    """It keeps the document's own sentence that pointed there."""
    evidence = [piece for piece in field.evidence if piece.document_id not in gone.ids]
    return Field(status="ambiguous", evidence=evidence, derived_from=field.derived_from, reason=REASON)


def _without_matches(record: Record) -> Record:
    codes = type_of(record).cross_check_codes
    blank = {"message": f"It was compared with {REMOVED}."}
    issues = [issue.model_copy(update=blank) if issue.code in codes else issue for issue in record.issues]
    return record.model_copy(update={"issues": issues})
