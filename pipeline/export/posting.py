"""Post each accepted, payable record to a webhook exactly once. docs/posting.md says what the receiver must do.

The keys follow draft-ietf-httpapi-idempotency-key-header.
"""

import hashlib
import logging
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from typing import NamedTuple

import requests
from pydantic_core import to_json
from tenacity import RetryError, Retrying, retry_if_result, stop_after_attempt

from pagemill.pipeline.doctypes.registry import type_of
from pagemill.pipeline.extraction.provenance import short_hash
from pagemill.pipeline.jobs.publishing import duplicates_of, entry_for
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.outbox import ALREADY_BOOKED, BOOKED, PENDING, REFUSED, UNKNOWN, OutboxEntry
from pagemill.pipeline.types.direction import SIGNS
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.history import DUPLICATE
from pagemill.pipeline.types.record import Record

log = logging.getLogger(__name__)
NOT_PAYABLE = "not_payable"
NO_TYPE = "no_document_type"
NO_TOTAL = "no_total"
UNFINISHED = frozenset({PENDING, UNKNOWN, REFUSED, NO_TYPE, NO_TOTAL})  # each needs another run, or a person
RETRIES = 2
MAX_UNANSWERED = 5  # in a row, after which the receiver is taken to be down
_TURNED_AWAY = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS)  # whatever the body


class Webhook(NamedTuple):
    """A post whose outcome is unknown may still be on its way, so it is left to `settle` before it is sent again."""

    url: str
    seconds: float = 30
    settle: float = 60
    headers: Mapping[str, str] = {}


class Poster:
    def __init__(self, catalog: Catalog, webhook: Webhook) -> None:
        if not webhook.url.startswith(("http://", "https://")):
            raise UsageError("bad_webhook", f"{webhook.url} is not an http or https URL.")
        self._catalog = catalog
        self._webhook = webhook
        self._unanswered = 0

    def post(self) -> Counter[str]:
        """How many records are now in each state. `changed` ones were booked, and have been corrected since."""
        obstacles = self._stage()
        self._send_all([PENDING, UNKNOWN, REFUSED, ALREADY_BOOKED])
        # What is still open after the last round is counted, and is no error.
        retrying = Retrying(retry=retry_if_result(bool), stop=stop_after_attempt(RETRIES))
        with suppress(RetryError):
            retrying(self._send_open)
        states = {entry.document_id: entry.state for entry in self._entries()}
        states.update(obstacles)
        counts = Counter(states.values())
        booked = {entry.document_id: entry.digest for entry in self._entries([BOOKED])}
        for record in self._catalog.revised_since_sent():
            if record.document_id in booked and booked[record.document_id] != _digest(record):
                counts["changed"] += 1
        return counts

    def _stage(self) -> dict[str, str]:
        """Put each payable record in the outbox, or else return by its id why it cannot be posted."""
        entries = []
        obstacles = {}
        for record in self._catalog.unsent_bills():
            if not type_of(record).is_payable:
                continue
            if obstacle := _obstacle(record):
                obstacles[record.document_id] = obstacle
            else:
                entries.append(OutboxEntry(_key(record), self._catalog.tenant, record.document_id, _identity(record)))
        if entries:
            with self._catalog.transaction() as tx:
                tx.outbox.add(entries)
        return obstacles

    def _entries(self, states: list[str] | None = None) -> list[OutboxEntry]:
        with self._catalog.reading() as tx:
            return tx.outbox.entries(self._catalog.tenant, states)

    def _send_open(self) -> bool:
        """True while any post is still unsent or unanswered."""
        self._send_all([PENDING, UNKNOWN])
        return bool(self._entries([PENDING, UNKNOWN]))

    def _send_all(self, states: list[str]) -> None:
        for entry in self._entries(states):
            if self._unanswered >= MAX_UNANSWERED:
                log.info("The webhook does not answer, so the rest waits for another run")
                return
            if entry.state != UNKNOWN or self._is_surely_absent(entry):
                self._send(entry)

    def _is_surely_absent(self, entry: OutboxEntry) -> bool:
        if self._look_up(entry) != HTTPStatus.NOT_FOUND:
            return False
        assert entry.tried_at
        settled = entry.tried_at + timedelta(seconds=self._webhook.settle)
        time.sleep(max(0, (settled - datetime.now(UTC)).total_seconds()))
        return self._look_up(entry) == HTTPStatus.NOT_FOUND

    def _look_up(self, entry: OutboxEntry) -> int | None:
        address, mark, query = self._webhook.url.partition("?")
        status = self._call("GET", f"{address.rstrip('/')}/{_idempotency_key(entry)}{mark}{query}")
        log.info("Asked whether document %s is booked: %s", entry.document_id, status or "no answer")
        if status == HTTPStatus.OK:
            self._set_answer(entry, BOOKED, "reconciled")
        return status

    def _send(self, entry: OutboxEntry) -> None:
        record = self._catalog.listed_record(entry.document_id)
        if record is None or record.status != "accepted" or _obstacle(record):
            return
        if duplicate := self._sent_duplicate(record, entry.key):
            self._compare_and_set(entry, entry._replace(state=ALREADY_BOOKED, answer=duplicate))
            return
        body_hash = _body_hash(record)
        in_flight = entry._replace(
            state=UNKNOWN,
            attempts=entry.attempts + 1,
            tried_at=datetime.now(UTC),
            digest=_digest(record),
            identity=_identity(record),
            body_hash=entry.body_hash if entry.attempts else body_hash,
        )
        if entry.state == REFUSED and entry.body_hash != body_hash:
            # The receiver will not know a new key for a repeat, so first make sure that the old one booked nothing.
            if self._look_up(entry) in (HTTPStatus.OK, None):
                return
            in_flight = in_flight._replace(renewals=entry.renewals + 1, body_hash=body_hash)
        if self._compare_and_set(entry, in_flight):  # or else another sender has it
            self._post(record, entry, in_flight)

    def _post(self, record: Record, before: OutboxEntry, in_flight: OutboxEntry) -> None:
        key = _idempotency_key(in_flight)
        headers = {"Idempotency-Key": f'"{key}"', "Content-Type": "application/json"}  # a structured-field string
        status = self._call("POST", self._webhook.url, headers, _body(record, key))
        log.info("Posted document %s, attempt %d: %s", record.document_id, in_flight.attempts, status or "no answer")
        may_know_key = status == HTTPStatus.UNPROCESSABLE_ENTITY
        is_key_taken = may_know_key and in_flight.body_hash != _body_hash(record)
        if before.state == UNKNOWN and (is_key_taken or status in _TURNED_AWAY):
            # This post was not taken, but that says nothing of the one before it.
            self._compare_and_set(in_flight, before._replace(attempts=in_flight.attempts, answer=str(status)))
        elif state := _state_after(status):
            self._set_answer(in_flight, state, str(status))
        if may_know_key:
            self._look_up(in_flight)  # it may be booked with another body, say from before a backup was restored

    def _sent_duplicate(self, record: Record, key: str) -> str | None:
        """A reviewer who accepted it in spite of its `duplicate` issue has said that it is a debt of its own."""
        if record.review and any(issue.code == DUPLICATE for issue in record.issues):
            return None
        tenant = self._catalog.tenant
        entry = entry_for(self._catalog.version(record.document_id, record.version), record)
        with self._catalog.reading() as tx:
            history = tx.history(tenant, record.document_id, with_duplicates=True)
            duplicate_ids = [duplicate.document_id for duplicate in duplicates_of(entry, history)]
            # A file that is split anew, or deleted and scanned again, gives a booked debt another document.
            sent = tx.outbox.sent(tenant, _identity(record), duplicate_ids)
        return next((other.document_id for other in sent if other.key != key), None)

    def _call(self, method: str, url: str, headers: Mapping[str, str] = {}, body: bytes | None = None) -> int | None:
        try:
            sent = {**self._webhook.headers, **headers}
            status = requests.request(
                method, url, headers=sent, data=body, timeout=self._webhook.seconds, allow_redirects=False
            ).status_code
        except requests.RequestException:
            self._unanswered += 1
            return None
        self._unanswered = 0
        return status

    def _set_answer(self, entry: OutboxEntry, state: str, answer: str) -> None:
        with self._catalog.transaction() as tx:
            tx.outbox.set_answer(entry.key, state, answer)

    def _compare_and_set(self, old: OutboxEntry, new: OutboxEntry) -> bool:
        with self._catalog.transaction() as tx:
            return tx.outbox.compare_and_set(old, new)


def _state_after(status: int | None) -> str | None:
    """None if the answer to a post leaves open whether it was booked."""
    if status is None or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT):
        return None
    if 200 <= status < 300:
        return BOOKED
    return REFUSED if 400 <= status < 500 else None


def _obstacle(record: Record) -> str | None:
    """Why an accepted invoice cannot be posted."""
    direction = type_of(record).direction(record)
    if direction not in SIGNS:
        return NOT_PAYABLE if direction == "not_payable" else NO_TYPE
    return None if record.value("total") else NO_TOTAL


def _body(record: Record, key: str) -> bytes:
    signed = type_of(record).signed_values(record)
    added = {
        "idempotency_key": key,
        "direction": type_of(record).direction(record),
        "amount_to_book": signed["total"],
        "amount_to_pay": signed.get("amount_due") or signed["total"],
    }
    return to_json(record.model_dump() | added)


def _body_hash(record: Record) -> str:
    return hashlib.sha256(_body(record, key="")).hexdigest()


def _idempotency_key(entry: OutboxEntry) -> str:
    """Not random, so that a store that is restored or built again repeats its keys."""
    return _key_from(f"{entry.key} renewal {entry.renewals}") if entry.renewals else entry.key


def _key(record: Record) -> str:
    return _key_from(f"book {record.document_id}")


def _key_from(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _identity(record: Record) -> str:
    return short_hash(*type_of(record).debt_identity(record))


def _digest(record: Record) -> str:
    return short_hash({name: field.value for name, field in record.fields.items() if not isinstance(field.value, list)})
