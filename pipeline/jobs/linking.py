"""Keep the links and issues of records that name others true, whichever of them arrives, changes or goes.

A document type gives the keys and decides what follows from them. What follows may reach any record of the
tenant, so a transaction that finds a link needs the tenant's lock.
"""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from pagemill.pipeline.doctypes.registry import type_of
from pagemill.pipeline.extraction.gate import is_audited
from pagemill.pipeline.extraction.validation import policy_of
from pagemill.pipeline.jobs.families import refresh_families
from pagemill.pipeline.jobs.publishing import entry_for, publish
from pagemill.pipeline.jobs.states import Event, State, allows
from pagemill.pipeline.store.entries import Origin, RecordEntry, RecordInfo
from pagemill.pipeline.store.scratch import ScratchHistory
from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.history import CrossCheck, History, Keys, Related
from pagemill.pipeline.types.record import Issue, Record, RecordStatus

if TYPE_CHECKING:  # `pagemill.read` loads no SQL
    from pagemill.pipeline.store.transaction import Transaction


class Change(NamedTuple):
    """Of a record that was checked again."""

    arrived_at: datetime
    before: RecordStatus
    after: RecordStatus


class Linker:
    """For one tenant, within one transaction, which must end with `recheck`."""

    def __init__(self, tx: "Transaction", tenant: str) -> None:
        self._tx = tx
        self._tenant = tenant
        self._touched: set[str] = set()
        self.changed: set[str] = set()  # documents that were published or linked

    def publish(
        self, event: Event, entry: RecordEntry, before: RecordInfo, origin: Origin | None = None, **columns: Any
    ) -> RecordStatus:
        """As `publishing.publish`, with what the records that it names say against it. Returns its status."""
        document = entry.document
        keys = entry.keys
        found = CrossCheck()
        may_name_others = keys.named or event is Event.REVIEW  # or have done so, before a correction
        if may_name_others and allows(State(entry.status), Event.RECHECK):
            history = self._tx.history(self._tenant, document.document_id)
            own = history.placed(entry.parse())
            checked, found = cross_checked(own, history)
            if checked is not own.record:
                entry = entry_for(document, checked, entry.passages, entry.layout)
        publish(self._tx, event, entry, before, origin, **columns)
        self.changed.add(document.document_id)
        if before.revision or document.version > 1:  # it may take the place of a version, or of parts
            self._tx.require_tenant_lock()
            self.touch(self._tx.keys.own(self._tx.keys.with_parts(document.document_id)))
            self._tx.keys.remove(document.key)
        self._add_keys(document.key, keys, found)
        self.touch(keys.own)
        return entry.status

    def touch(self, keys: Collection[str]) -> None:
        """What is known by these keys has changed."""
        self._touched.update(keys)

    def recheck(self, keeps_holds: bool = False) -> list[Change]:
        """Each record that names a key that was touched. With `keeps_holds`, those in review stay as they are."""
        if families := self._tx.families.with_amendments(self.changed):
            self._tx.require_tenant_lock()
            refresh_families(self._tx, families)
        self.changed.clear()
        keys, self._touched = self._touched, set()
        history = self._tx.history(self._tenant)
        changes = []
        for related in history.naming(keys):
            self._tx.require_tenant_lock()
            record = related.record
            if keeps_holds and record.status == "needs_review":
                continue
            checked, found = cross_checked(related, history)
            key = DocumentKey(record.document_id, record.version)
            self._tx.keys.remove(key)
            self._add_keys(key, type_of(record).keys(record), found)
            if checked is not record:
                stored = self._tx.documents.get(key)
                publish(self._tx, Event.RECHECK, entry_for(stored.document, checked), stored.record)
                changes.append(Change(related.arrived_at, record.status, checked.status))
        return changes

    def _add_keys(self, document: DocumentKey, keys: Keys, found: CrossCheck) -> None:
        if found.links or found.depends_on:
            self._tx.require_tenant_lock()
        watched = keys._replace(named=[*keys.named, *found.depends_on])
        self._tx.keys.add(self._tenant, [(document, watched)])
        self._tx.keys.add_links(document, found.links)


def stands_alone(record: Record) -> bool:
    """Its cross-check finds nothing to say when none of what it names is there."""
    history = ScratchHistory({}, datetime.now(UTC))
    checked, found = cross_checked(history.placed(record), history)
    return checked is record and not found.depends_on


def cross_checked(own: Related, history: History) -> tuple[Record, CrossCheck]:
    """The record is the same object, if it had the same issues."""
    record = own.record
    document_type = type_of(record)
    policy = policy_of(record)
    found = document_type.cross_check(own, history, policy)
    codes = {*document_type.cross_check_codes, *(issue.code for issue in found.issues)}
    before = [issue for issue in record.issues if issue.code in codes]
    after = [_as_it_stands(issue, before, own.is_posted) for issue in found.issues]
    if after == before:
        return record, found
    issues = [issue for issue in record.issues if issue.code not in codes] + after
    is_held = any(issue.blocking for issue in issues)
    update = {
        "issues": issues,
        "status": "needs_review" if is_held else "accepted",
        "audit": not (is_held or record.review) and is_audited(record.document_id, policy),
    }
    return record.model_copy(update=update), found


def _as_it_stands(issue: Issue, before: Sequence[Issue], is_posted: bool) -> Issue:
    """It holds nothing back once a reviewer has overruled it, or the record has been booked."""
    for_information = issue.model_copy(update={"blocking": False})
    return for_information if is_posted or for_information in before else issue
