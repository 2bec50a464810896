"""What differs between SQLite and PostgreSQL: the write lock, and an insert that skips existing rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Engine, Row, Table

AnyRow = Row[*tuple[Any, ...]]
_WRITE_LOCK = int.from_bytes(b"pagemil")


def is_postgres(bound: Engine | Connection) -> bool:
    return bound.dialect.name == "postgresql"


@contextmanager
def writing(engine: Engine) -> Iterator[Connection]:
    """A transaction that holds the write lock from its start, so what it reads is still true when it writes."""
    with engine.connect() as connection, connection.execution_options(writes=True).begin():
        yield connection


def on_begin(connection: Connection) -> None:
    writes = connection.get_execution_options().get("writes")
    if not is_postgres(connection):
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
    elif writes:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})")


def insert_or_ignore(connection: Connection, table: Table) -> Any:
    if not is_postgres(connection):
        return table.insert().prefix_with("OR IGNORE")
    from sqlalchemy.dialects.postgresql import insert

    return insert(table).on_conflict_do_nothing()
