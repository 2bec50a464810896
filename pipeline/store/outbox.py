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

from pagemill.pipeline.errors import UsageError
from pagemill.pipeline.extraction.provenance import recipe_of
from pagemill.pipeline.record import Record
from pagemill.pipeline.store.catalog import LISTED, Catalog
from pagemill.pipeline.store.database import insert_new, writing
from pagemill.pipeline.store.entries import Facets
from pagemill.pipeline.store.tables import documents, outbox

PENDING, UNKNOWN, BOOKED, REFUSED = "pending", "unknown", "booked", "refused"
ROUNDS = 3
MOST_SILENCES = 5  # in a row, after which the receiver is taken to be down
_BOOKABLE = documents.c.status == "accepted", documents.c.duplicate_key.is_not(None)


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
        self._stage()
        for attempt in range(ROUNDS):
            due = self._rows(outbox.c.state.in_([PENDING, UNKNOWN, *[REFUSED] * (attempt == 0)]))
            for row in due:
                if self._silences < MOST_SILENCES and (row.state != UNKNOWN or self._is_surely_absent(row)):
                    self._send(row)
        counts = Counter(row.state for row in self._rows())
        booked = {row.document_id: row.digest for row in self._rows(outbox.c.state == BOOKED)}
        since = (
            documents.c.published_at
            > select(outbox.c.tried_at).where(outbox.c.document_id == documents.c.document_id).scalar_subquery()
        )
        counts["changed"] = sum(
            booked.get(one.document_id, _digest(one)) != _digest(one) for one in self._catalog.records(since)
        )
        return +counts

    def _stage(self) -> None:
        new = self._catalog.records(*_BOOKABLE, documents.c.document_id.not_in(select(outbox.c.document_id)))
        rows = [
            {
                "key": _key(one),
                "tenant": self._catalog.tenant,
                "document_id": one.document_id,
                "identity": _identity(one),
            }
            | {"state": PENDING, "attempts": 0}
            for one in new
        ]
        if rows:
            with writing(self._catalog.engine) as connection:
                connection.execute(insert_new(connection, outbox), rows)

    def _rows(self, *conditions: Any) -> list[Any]:
        """One that was never sent drops out when its record is no longer accepted."""
        accepted = select(documents.c.version).where(
            documents.c.document_id == outbox.c.document_id, LISTED, *_BOOKABLE
        )
        is_live = outbox.c.state.in_([UNKNOWN, BOOKED]) | accepted.exists()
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
        for record in list(self._catalog.records(documents.c.document_id == row.document_id, *_BOOKABLE)):
            # A file that is split anew, or deleted and scanned again, gives a booked invoice another document.
            same = self._rows(
                outbox.c.identity == _identity(record), outbox.c.key != row.key, outbox.c.state.in_([UNKNOWN, BOOKED])
            )
            if same and not (record.review and any(issue.code == "duplicate" for issue in record.issues)):
                self._note(row, "already_booked", answer=same[0].document_id)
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
            status = self._call(
                "POST", self._webhook.url, headers, to_json(record.model_dump() | {"idempotency_key": row.key})
            )
            if state := _state_after(status):
                self._note(row, state, answer=str(status))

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


def _key(record: Record) -> str:
    return hashlib.sha256(f"book {record.document_id}".encode()).hexdigest()[:32]


def _identity(record: Record) -> str:
    facets = Facets.of(record)
    return recipe_of(facets.vendor, facets.duplicate_key)


def _digest(record: Record) -> str:
    return recipe_of({name: field.value for name, field in record.fields.items() if not isinstance(field.value, list)})
