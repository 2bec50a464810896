"""Each tenant's list of orders, as it was last given. `StoredHistory` looks orders up in it."""

from collections.abc import Mapping

from sqlalchemy import Connection, bindparam, select

from pagemill.pipeline.store.tables import listed_orders


class OrderLists:
    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def exists(self, tenant: str) -> bool:
        return bool(self._execute(select(listed_orders.c.key).filter_by(tenant=tenant).limit(1)).first())

    def replace(self, tenant: str, bodies: Mapping[str, str]) -> list[str]:
        """`bodies` are lists of orders in JSON, by key. Returns the keys whose orders are new or have changed."""
        before = {row.key: row.body for row in self._execute(select(listed_orders).filter_by(tenant=tenant))}
        if outdated := [{"outdated": key} for key, body in before.items() if bodies.get(key) != body]:
            self._execute(listed_orders.delete().filter_by(tenant=tenant, key=bindparam("outdated")), outdated)
        changed = [key for key, body in bodies.items() if before.get(key) != body]
        if changed:
            rows = [{"tenant": tenant, "key": key, "body": bodies[key]} for key in changed]
            self._execute(listed_orders.insert(), rows)
        return changed
