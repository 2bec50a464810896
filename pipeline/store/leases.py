"""Which driver is at work on which inputs, so that several can share a job.

A lease only saves work. Should two drivers ever take the same input, the second finds it finished and leaves it.
"""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from pagemill.pipeline.store.entries import Input
from pagemill.pipeline.store.queue import WAITING_INPUTS, as_input
from pagemill.pipeline.store.sql import insert_all, update_all
from pagemill.pipeline.store.tables import deletions, drivers, inputs
from pagemill.pipeline.types.document import Document

LEASE = timedelta(seconds=10)  # so long do the inputs of a driver that was killed stay out of reach
KEY_START = 2  # characters
_HOLDERS = select(drivers.c.id).where(
    drivers.c.seen_at > bindparam("alive_since"), drivers.c.id != bindparam("idle_driver")
)
_FREE = (
    WAITING_INPUTS.where(inputs.c.tenant == bindparam("tenant"))
    .where(inputs.c.driver_id.is_(None) | inputs.c.driver_id.not_in(_HOLDERS))
    .limit(bindparam("most"))
    .with_for_update(of=inputs, skip_locked=True)
)
_DELETIONS = select(deletions.c.key_start, deletions.c.number).filter_by(tenant=bindparam("tenant"))


class Deletions(NamedTuple):
    """A deletion cannot wait for an input whose bytes nobody knows yet, so the driver has to notice it afterwards."""

    numbers: Mapping[str, int]  # by the start of a file key

    @property
    def last(self) -> int:
        return max(self.numbers.values(), default=0)

    def may_have_hit(self, document: Document, leased: Input) -> bool:
        return self.numbers.get(document.file_key[:KEY_START], 0) > leased.last_deletion


class Leases:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def renew(self, driver_id: str) -> None:
        """All that the driver holds."""
        now = datetime.now(UTC)
        if not self._connection.execute(drivers.update().filter_by(id=driver_id).values(seen_at=now)).rowcount:
            self._connection.execute(drivers.insert().values(id=driver_id, seen_at=now))

    def release(self, driver_id: str) -> None:
        """Drivers that were killed are forgotten here too."""
        is_long_gone = drivers.c.seen_at < datetime.now(UTC) - timedelta(days=1)
        self._connection.execute(drivers.delete().where((drivers.c.id == driver_id) | is_long_gone))

    def take(self, driver_id: str, job_id: int, tenant: str, limit: int, is_idle: bool) -> list[Input]:
        """The tenant's oldest free inputs. A driver that `is_idle` also gets those that it has lost track of."""
        wanted = {"job": job_id, "tenant": tenant, "most": limit, "alive_since": datetime.now(UTC) - LEASE}
        rows = self._connection.execute(_FREE, dict(wanted, idle_driver=driver_id if is_idle else "")).all()
        if not rows:
            return []
        update_all(self._connection, inputs, [{"id": row.id, "driver_id": driver_id} for row in rows])
        last_deletion = self.deletions(tenant).last
        return [as_input(row)._replace(last_deletion=last_deletion) for row in rows]

    def deletions(self, tenant: str) -> Deletions:
        return Deletions(dict(self._connection.execute(_DELETIONS, {"tenant": tenant}).all()))

    def note_deletion(self, tenant: str, file_keys: Collection[str]) -> None:
        """Under the tenant's lock."""
        number = self.deletions(tenant).last + 1
        starts = {key[:KEY_START] for key in file_keys}
        self._connection.execute(deletions.delete().filter_by(tenant=tenant).where(deletions.c.key_start.in_(starts)))
        rows = [{"tenant": tenant, "key_start": start, "number": number} for start in starts]
        insert_all(self._connection, deletions, rows)
