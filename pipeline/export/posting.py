"""Post each accepted invoice to a webhook exactly once. docs/invoices.md says what the receiver must do."""

import hashlib
import time
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from typing import Any, NamedTuple

import requests
from pydantic_core import to_json
from sqlalchemy import select

from pagemill.pipeline.doctypes.registry import type_of
from pagemill.pipeline.extraction.provenance import recipe_of
from pagemill.pipeline.store.catalog import LISTED, Catalog
from pagemill.pipeline.store.database import insert_new, writing
from pagemill.pipeline.store.entries import Published
from pagemill.pipeline.store.history import twins_of
from pagemill.pipeline.store.tables import documents, outbox
from pagemill.pipeline.types.direction import SIGNS
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.record import Record

PENDING, UNKNOWN, BOOKED, REFUSED = "pending", "unknown", "booked", "refused"
ALREADY_BOOKED, NOT_PAYABLE, NO_TYPE, NO_TOTAL = "already_booked", "not_payable", "no_document_type", "no_total"
UNFINISHED = frozenset({PENDING, UNKNOWN, REFUSED, NO_TYPE, NO_TOTAL})  # each needs another run, or a person
ROUNDS = 3
MOST_SILENCES = 5  # in a row, after which the receiver is taken to be down
_ACCEPTED = documents.c.status == "accepted", documents.c.direction.is_not(None)
_TAKEN = outbox.c.state.in_([UNKNOWN, BOOKED])


class Webhook(NamedTuple):
    """A post whose outcome is unknown may still be on its way, so it is left to `settle` before it is sent again."""

    url: str
    seconds: float = 30
    settle: float = 60
    headers: Mapping[str, str] = {}


class Outbox:
    def __init__(self, catalog: Catalog, webhook: Webhook) -> None:
        if not webhook.url.startswith(("http://", "https://")):
            raise UsageError("bad_webhook", f"{webhook.url} is not an http or https URL.")
        self._catalog, self._webhook, self._silences = catalog, webhook, 0

    def post(self) -> Counter[str]:
        """How many invoices are now in each state. `changed` ones were booked, and have been corrected since."""
        obstacles = self._stage()
        for attempt in range(ROUNDS):
            states = [PENDING, UNKNOWN] if attempt else [PENDING, UNKNOWN, REFUSED, ALREADY_BOOKED]
            for row in self._rows(outbox.c.state.in_(states)):
                if self._silences < MOST_SILENCES and (row.state != UNKNOWN or self._is_surely_absent(row)):
                    self._send(row)
        counts = Counter(({row.document_id: row.state for row in self._rows()} | obstacles).values())
        booked = {row.document_id: row.digest for row in self._rows(outbox.c.state == BOOKED)}
        since = (
            documents.c.published_at
            > select(outbox.c.tried_at).where(outbox.c.document_id == documents.c.document_id).scalar_subquery()
        )
        counts["changed"] = sum(
            booked.get(one.document_id, _digest(one)) != _digest(one) for one in self._catalog.records(since)
        )
        return +counts

    def _stage(self) -> dict[str, str]:
        """Give each accepted invoice a row, or else return by its id why it cannot be posted."""
        rows, obstacles = [], {}
        untaken = documents.c.document_id.not_in(select(outbox.c.document_id).where(_TAKEN))
        for record in self._catalog.records(*_ACCEPTED, untaken):
            if obstacle := _obstacle(record):
                obstacles[record.document_id] = obstacle
                continue
            row = {"key": _key(record), "tenant": self._catalog.tenant, "document_id": record.document_id}
            rows.append(row | {"identity": _identity(record), "state": PENDING, "attempts": 0})
        if rows:
            with writing(self._catalog.engine) as connection:
                connection.execute(insert_new(connection, outbox), rows)
        return obstacles

    def _rows(self, *conditions: Any) -> list[Any]:
        """One that was never sent drops out when its record is no longer accepted."""
        accepted = select(documents.c.version).where(
            documents.c.document_id == outbox.c.document_id, LISTED, *_ACCEPTED
        )
        is_live = _TAKEN | accepted.exists()
        with self._catalog.engine.connect() as connection:
            return list(
                connection.execute(select(outbox).where(outbox.c.tenant == self._catalog.tenant, is_live, *conditions))
            )

    def _is_surely_absent(self, row: Any) -> bool:
        def ask() -> int | None:
            address, mark, query = self._webhook.url.partition("?")
            status = self._call("GET", f"{address.rstrip('/')}/{row.key}{mark}{query}")
            if status == HTTPStatus.OK:
                self._note(row, BOOKED, answer="reconciled")
            return status

        if ask() != HTTPStatus.NOT_FOUND:
            return False
        settled = row.tried_at + timedelta(seconds=self._webhook.settle)
        time.sleep(max(0, (settled - datetime.now(UTC)).total_seconds()))
        return ask() == HTTPStatus.NOT_FOUND

    def _send(self, row: Any) -> None:
        for record in list(self._catalog.records(documents.c.document_id == row.document_id, *_ACCEPTED)):
            if _obstacle(record):
                return
            if twin := self._booked_twin(record, row.key):
                self._note(row, ALREADY_BOOKED, outbox.c.state == row.state, answer=twin)
                return
            tried = {
                "attempts": row.attempts + 1,
                "tried_at": datetime.now(UTC),
                "digest": _digest(record),
                "identity": _identity(record),
            }
            if not self._note(row, UNKNOWN, outbox.c.attempts == row.attempts, outbox.c.state == row.state, **tried):
                return  # another sender has it
            headers = {"Idempotency-Key": row.key, "Content-Type": "application/json"}
            status = self._call("POST", self._webhook.url, headers, _body(record, row.key))
            if state := _state_after(status):
                self._note(row, state, answer=str(status))

    def _booked_twin(self, record: Record, key: str) -> str | None:
        """A reviewer who accepted it in spite of its `duplicate` issue has said that it is a debt of its own."""
        if record.review and any(issue.code == "duplicate" for issue in record.issues):
            return None
        published = Published.of(self._catalog.version(record.document_id, record.version), record)
        with self._catalog.engine.connect() as connection:
            twins = list(twins_of(connection, self._catalog.tenant, published, with_duplicates=True))
        # A file that is split anew, or deleted and scanned again, gives a booked invoice another document.
        is_same = (outbox.c.identity == _identity(record)) | outbox.c.document_id.in_(
            [twin.document_id for twin in twins]
        )
        return next((row.document_id for row in self._rows(is_same, outbox.c.key != key, _TAKEN)), None)

    def _call(self, method: str, url: str, headers: Mapping[str, str] = {}, body: bytes | None = None) -> int | None:
        try:
            sent = {**self._webhook.headers, **headers}
            status = requests.request(
                method, url, headers=sent, data=body, timeout=self._webhook.seconds, allow_redirects=False
            ).status_code
        except requests.RequestException:
            self._silences += 1
            return None
        self._silences = 0
        return status

    def _note(self, row: Any, state: str, *conditions: Any, **columns: Any) -> bool:
        with writing(self._catalog.engine) as connection:
            return bool(
                connection.execute(
                    outbox.update().where(outbox.c.key == row.key, *conditions).values(state=state, **columns)
                ).rowcount
            )


def _state_after(status: int | None) -> str | None:
    """None if the answer to a post leaves open whether it was booked."""
    if status is None or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT):
        return None
    return {2: BOOKED, 4: REFUSED}.get(status // 100)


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
        "amount_to_pay": signed["amount_due"] or signed["total"],
    }
    return to_json(record.model_dump() | added)


def _key(record: Record) -> str:
    return hashlib.sha256(f"book {record.document_id}".encode()).hexdigest()[:32]


def _identity(record: Record) -> str:
    facets = type_of(record).facets(record)
    return recipe_of(facets.vendor, facets.duplicate_key or [facets.direction, facets.amount, facets.invoice_date])


def _digest(record: Record) -> str:
    return recipe_of({name: field.value for name, field in record.fields.items() if not isinstance(field.value, list)})
