"""Jobs and their inputs: all that a stopped job needs to go on. Each method is part of the caller's transaction."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from pagemill.pipeline.doctypes.registry import schema_from
from pagemill.pipeline.extraction.provenance import recipe_of
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.store.database import insert_new
from pagemill.pipeline.store.entries import Input
from pagemill.pipeline.store.tables import documents, inputs, jobs, schemas
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.record import Link, RecordStatus

WAITING, DONE, SET_ASIDE = "waiting", "done", "set_aside"
SERVICE = "service"  # the signature of its standing job
SILENCE = timedelta(minutes=15)
SAME_VERSION = (inputs.c.document_id == documents.c.document_id) & (inputs.c.version == documents.c.version)
_INPUTS = select(*inputs.c["id", "job_id", "uri", "tenant", "schema_key", "details"], *documents.c[*Document._fields])
_INPUTS = _INPUTS.select_from(inputs.outerjoin(documents, SAME_VERSION)).order_by(inputs.c.id)
_WAITING = _INPUTS.where(inputs.c.job_id == bindparam("job"), inputs.c.state == WAITING)
_UPDATE = inputs.update().where(inputs.c.id == bindparam("key"))
_CLAIM = _UPDATE.where(inputs.c.document_id.is_(None))


class Queue:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._run = connection, connection.execute

    def job(self, tenant: str, signature: str) -> int:
        """The unfinished job that the same call began, or else a new one."""
        unfinished = select(jobs.c.id).where(jobs.c.signature == signature, jobs.c.finished_at.is_(None))
        now = datetime.now(UTC)
        new = jobs.insert().values(tenant=tenant, signature=signature, started_at=now, seen_at=now).returning(jobs.c.id)
        job_id = self._connection.scalar(unfinished) or self._run(new).scalar_one()
        self._run(jobs.update().filter_by(id=job_id).values(seen_at=now))
        return job_id

    def note_figures(self, job_id: int, figures: Mapping[str, Any], finished: bool) -> None:
        now = datetime.now(UTC)
        self._run(
            jobs.update()
            .filter_by(id=job_id)
            .values(figures=figures, seen_at=now, finished_at=now if finished else None)
        )

    def is_at_work_on(self, document_ids: Sequence[str]) -> bool:
        """A job that was stopped and left does not count. The service always comes back."""
        is_alive = (jobs.c.signature == SERVICE) | (jobs.c.seen_at > datetime.now(UTC) - SILENCE)
        waiting = (
            select(inputs.c.id).join(jobs, jobs.c.id == inputs.c.job_id).where(inputs.c.state == WAITING, is_alive)
        )
        return bool(self._connection.scalar(waiting.where(inputs.c.document_id.in_(document_ids)).limit(1)))

    def schema_key(self, schema: Schema) -> str:
        key = f"{schema.name} {recipe_of(schema.definition)}" if schema.is_users else schema.name
        self._run(insert_new(self._connection, schemas), {"key": key, "definition": schema.definition})
        return key

    def schema(self, key: str) -> Schema:
        return schema_from(self._run(select(schemas.c.definition).filter_by(key=key)).scalar_one())

    def add(self, stamped: Iterable[tuple[Input, str]]) -> None:
        """A stamp tells one content of a URI from the next. An input that its job already has is passed over."""
        rows = [
            {"job_id": new.job_id, "uri": new.uri, "stamp": stamp, "tenant": new.tenant, "schema_key": new.schema_key}
            | {"details": {"metadata": dict(new.metadata), "links": list(map(dict, new.links)), "again": new.again}}
            | dict(zip(("document_id", "version"), new.document.key if new.document else (None, None), strict=True))
            | {"state": WAITING, "attempts": 0}
            for new, stamp in stamped
        ]
        if rows:
            self._run(insert_new(self._connection, inputs), rows)

    def waiting(self, job_id: int, after: int, most: int) -> list[Input]:
        return self._inputs(_WAITING.where(inputs.c.id > after).limit(most), job=job_id)

    def spread(self, job_id: int, count: int) -> list[Input]:
        """Waiting inputs from all over a job."""
        bounds = select(func.min(inputs.c.id), func.max(inputs.c.id)).filter_by(job_id=job_id, state=WAITING)
        first, last = self._run(bounds).one()
        ids = {first + (last - first + 1) * step // count for step in range(count)} if first else set()
        return self._inputs(_WAITING.where(inputs.c.id.in_(ids)), job=job_id)

    def set_aside(self, tenant: str) -> list[Input]:
        return self._inputs(_INPUTS.where(inputs.c.tenant == tenant, inputs.c.state == SET_ASIDE))

    def count(self, job_id: int, **where: str) -> int:
        counted = select(func.count()).select_from(inputs).filter_by(job_id=job_id, state=WAITING, **where)
        return self._run(counted).scalar_one()

    def ended(self, job_id: int) -> Counter[RecordStatus]:
        """What became of the inputs that earlier runs of the job saw to."""
        query = select(documents.c.status, func.count()).select_from(inputs.join(documents, SAME_VERSION))
        query = query.where(inputs.c.job_id == job_id, inputs.c.state != WAITING).group_by(documents.c.status)
        return Counter(dict(self._run(query).all()))

    def is_waiting(self, given: Input) -> bool:
        return self._connection.scalar(select(inputs.c.state).filter_by(id=given.id)) == WAITING

    def claim(self, given: Input, document: Document) -> bool:
        """False if another run of the job has already taken this input in."""
        return bool(
            self._run(
                _CLAIM, {"key": given.id, "document_id": document.document_id, "version": document.version}
            ).rowcount
        )

    def end(self, ended: Sequence[Input], state: str = DONE, cause: str | None = None) -> None:
        if ended:
            self._run(_UPDATE, [{"key": given.id, "state": state, "cause": cause} for given in ended])

    def count_failure(self, given: Input, cause: str) -> None:
        self._run(_UPDATE.values(attempts=inputs.c.attempts + 1), {"key": given.id, "cause": cause})

    def _inputs(self, query: Any, **values: int) -> list[Input]:
        return [
            Input(*row[:5])._replace(
                document=Document(*row[6:]) if row.document_id else None,
                metadata=row.details["metadata"],
                links=tuple(Link(**link) for link in row.details["links"]),
                again=row.details["again"],
            )
            for row in self._run(query, values)
        ]
