"""Which files came inside which mails and archives, at any depth. Files are named by their keys."""

from collections.abc import Set

from sqlalchemy import Connection, select

from pagemill.pipeline.store.tables import arrivals


def containers_of(connection: Connection, files: Set[str]) -> set[str]:
    found: set[str] = set()
    while files:
        holding = connection.scalars(select(arrivals.c.container_key).where(arrivals.c.file_key.in_(files)))
        files = set(filter(None, holding)) - found
        found |= files
    return found


def files_only_in(connection: Connection, containers: Set[str]) -> set[str]:
    """Those that never came any other way."""
    found = set(containers)
    while True:
        inside = select(arrivals.c.file_key).where(arrivals.c.container_key.in_(found)).correlate(None)
        query = select(arrivals.c.file_key, arrivals.c.container_key).where(arrivals.c.file_key.in_(inside))
        rows = connection.execute(query).all()
        elsewhere = {row.file_key for row in rows if row.container_key not in found}
        new = {row.file_key for row in rows} - elsewhere - found
        if not new:
            return found - containers
        found |= new
