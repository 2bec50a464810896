"""Jobs and their inputs: all that a stopped job needs to go on."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from pagemill.pipeline.store.entries import Input
from pagemill.pipeline.store.sql import AnyRow, insert_missing, rows_among, update_all
from pagemill.pipeline.store.tables import documents, inputs, jobs, requests, schemas
from pagemill.pipeline.types.document import Document, DocumentKey
from pagemill.pipeline.types.record import Link, RecordStatus

WAITING = "waiting"
DONE = "done"
SET_ASIDE = "set_aside"
RETRIED = "retried"  # it was set aside, and a later job has an input in its place

SERVICE = "service"  # the signature of the service's permanent job
HEARTBEAT_TIMEOUT = timedelta(minutes=15)
SAME_VERSION = (inputs.c.document_id == documents.c.document_id) & (inputs.c.version == documents.c.version)
INPUTS = (
    select(*documents.c[*Document._fields], *inputs.c["id", "job_id", "uri", "tenant", "schema_key", "details"])
    .select_from(inputs.outerjoin(documents, SAME_VERSION))
    .order_by(inputs.c.id)
)
WAITING_INPUTS = INPUTS.where(inputs.c.job_id == bindparam("job"), inputs.c.state == WAITING)
_STATES = select(*inputs.c["id", "state", "document_id"])
_SIGNATURE = select(jobs.c.signature).filter_by(id=bindparam("job"))
_TENANTS = select(inputs.c.tenant).filter_by(job_id=bindparam("job"), state=WAITING)
_ALL_TENANTS = _TENANTS.distinct()
_FIRST_TENANT = _TENANTS.limit(1)


class Queue:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def start_job(self, tenant: str, signature: str) -> int:
        """The unfinished job that the same call began, or else a new one."""
        now = datetime.now(UTC)
        unfinished = select(jobs.c.id).where(jobs.c.signature == signature, jobs.c.finished_at.is_(None))
        new = jobs.insert().values(tenant=tenant, signature=signature, started_at=now, seen_at=now).returning(jobs.c.id)
        job_id = self._connection.scalar(unfinished) or self._execute(new).scalar_one()
        self._execute(jobs.update().filter_by(id=job_id).values(seen_at=now))
        return job_id

    def save_figures(self, job_id: int, figures: Mapping[str, Any], finished: bool) -> None:
        now = datetime.now(UTC)
        finished_at = now if finished else None
        self._execute(jobs.update().filter_by(id=job_id).values(figures=figures, seen_at=now, finished_at=finished_at))

    def is_in_progress(self, document_ids: Sequence[str]) -> bool:
        """A job that was stopped and left does not count. The service always comes back."""
        is_alive = (jobs.c.signature == SERVICE) | (jobs.c.seen_at > datetime.now(UTC) - HEARTBEAT_TIMEOUT)
        waiting = (
            select(inputs.c.id)
            .join(jobs, jobs.c.id == inputs.c.job_id)
            .where(inputs.c.state == WAITING, is_alive, inputs.c.document_id.in_(document_ids))
        )
        return bool(self._connection.scalar(waiting.limit(1)))

    def add_schema(self, key: str, definition: Mapping[str, Any]) -> None:
        insert_missing(self._connection, schemas, [{"key": key, "definition": definition}])

    def schema_definition(self, key: str) -> dict[str, Any]:
        return self._execute(select(schemas.c.definition).filter_by(key=key)).scalar_one()

    def add(self, stamped: Iterable[tuple[Input, str]]) -> None:
        """A stamp tells one content of a URI from the next. An input that its job already has is passed over."""
        insert_missing(self._connection, inputs, [_as_row(job_input, stamp) for job_input, stamp in stamped])

    def waiting_tenants(self, job_id: int) -> list[str]:
        """Only the service's job has several, and only its queue is short enough to look through."""
        job = {"job": job_id}
        is_service = self._connection.scalar(_SIGNATURE, job) == SERVICE
        return list(self._connection.scalars(_ALL_TENANTS if is_service else _FIRST_TENANT, job))

    def sample(self, job_id: int, count: int) -> list[Input]:
        """Waiting inputs from all over a job."""
        bounds = select(func.min(inputs.c.id), func.max(inputs.c.id)).filter_by(job_id=job_id, state=WAITING)
        first, last = self._execute(bounds).one()
        if first is None:
            return []
        ids = {first + (last - first + 1) * step // count for step in range(count)}
        return self._inputs(WAITING_INPUTS.where(inputs.c.id.in_(ids)), job=job_id)

    def set_aside_inputs(self, tenant: str) -> list[Input]:
        return self._inputs(INPUTS.where(inputs.c.tenant == tenant, inputs.c.state == SET_ASIDE))

    def count_waiting(self, job_id: int, tenant: str | None = None) -> int:
        query = select(func.count()).select_from(inputs).filter_by(job_id=job_id, state=WAITING)
        if tenant is not None:
            query = query.filter_by(tenant=tenant)
        return self._execute(query).scalar_one()

    def count_finished(self, job_id: int) -> Counter[RecordStatus]:
        """What became of the inputs that earlier runs of the job saw to."""
        query = select(documents.c.status, func.count()).select_from(inputs.join(documents, SAME_VERSION))
        query = query.where(inputs.c.job_id == job_id, inputs.c.state != WAITING).group_by(documents.c.status)
        return Counter(dict(self._execute(query).all()))

    def waiting(self, job_inputs: Sequence[Input]) -> set[int]:
        """The ids of those that are neither finished nor deleted."""
        return {row.id for row in self._rows_of(job_inputs) if row.state == WAITING}

    def claim(self, job_inputs: Sequence[Input]) -> list[Input]:
        """Note the document that each has turned out to be. Returns those of which that was not known."""
        known = {row.id: row.document_id for row in self._rows_of(job_inputs)}
        claimed = []
        rows = []
        for job_input in job_inputs:
            document = job_input.document
            if document and known[job_input.id] != document.document_id:
                claimed.append(job_input)
                rows.append({"id": job_input.id, "document_id": document.document_id, "version": document.version})
        update_all(self._connection, inputs, rows)
        return claimed

    def finish(self, job_input: Input, state: str = DONE, cause: str | None = None) -> None:
        self.finish_all([job_input], state, cause)

    def finish_all(self, job_inputs: Sequence[Input], state: str = DONE, cause: str | None = None) -> None:
        update_all(self._connection, inputs, [{"id": one.id, "state": state, "cause": cause} for one in job_inputs])

    def count_failure(self, job_input: Input, cause: str) -> None:
        self._execute(inputs.update().filter_by(id=job_input.id).values(attempts=inputs.c.attempts + 1, cause=cause))

    def add_request(self, tenant: str, request_id: str, answer: DocumentKey) -> None:
        self._execute(requests.insert(), dict(answer._asdict(), tenant=tenant, request_id=request_id))

    def find_request(self, tenant: str, request_id: str) -> DocumentKey | None:
        """The document that an earlier upload with this id became."""
        row = self._execute(select(requests).filter_by(tenant=tenant, request_id=request_id)).first()
        return DocumentKey(row.document_id, row.version) if row else None

    def _rows_of(self, job_inputs: Sequence[Input]) -> Sequence[AnyRow]:
        return rows_among(self._connection, _STATES, inputs.c.id, [job_input.id for job_input in job_inputs])

    def _inputs(self, query: Any, **values: int) -> list[Input]:
        return list(map(as_input, self._execute(query, values)))


def _as_row(job_input: Input, stamp: str) -> dict[str, Any]:
    document = job_input.document
    details = {
        "metadata": dict(job_input.metadata),
        "links": [dict(link) for link in job_input.links],
        "again": job_input.force,
    }
    return {
        "job_id": job_input.job_id,
        "uri": job_input.uri,
        "stamp": stamp,
        "tenant": job_input.tenant,
        "schema_key": job_input.schema_key,
        "details": details,
        "document_id": document.document_id if document else None,
        "version": document.version if document else None,
        "state": WAITING,
        "attempts": 0,
    }


def as_input(row: AnyRow) -> Input:
    details = row.details
    return Input(
        id=row.id,
        job_id=row.job_id,
        uri=row.uri,
        tenant=row.tenant,
        schema_key=row.schema_key,
        document=Document._make(row[: len(Document._fields)]) if row.document_id else None,
        metadata=details["metadata"],
        links=tuple(Link(**link) for link in details["links"]),
        force=details["again"],
    )
