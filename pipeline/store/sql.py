"""What differs between SQLite and PostgreSQL: locks, and statements for many rows at once."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

from sqlalchemy import (
    ARRAY,
    JSON,
    Column,
    Connection,
    Engine,
    Row,
    Table,
    TableClause,
    any_,
    bindparam,
    cast,
    func,
    literal,
    text,
)

AnyRow = Row[*tuple[Any, ...]]
_STORE = int.from_bytes(b"pagemil")
_LOCK_STORE = text(f"SELECT pg_advisory_xact_lock({_STORE})")
_SHARE_STORE = f"SELECT pg_advisory_xact_lock_shared({_STORE})"
_LOCK_TENANT = text(f"{_SHARE_STORE}, pg_advisory_xact_lock(0, hashtext(:tenant))")
_SHARE_TENANT = text(f"{_SHARE_STORE}, pg_advisory_xact_lock_shared(0, hashtext(:tenant))")
# Always in one order, so that no two writers can wait for each other.
_LOCK_KEYS = text(
    "SELECT count(pg_advisory_xact_lock(hash)) FROM (SELECT DISTINCT hashtextextended(key, hashtext(:tenant)) AS hash"
    " FROM unnest(CAST(:keys AS text[])) AS key ORDER BY hash) AS hashes"
)
MAX_LOCKED_KEYS = 1500  # PostgreSQL has room for 6,400 locks in all, unless it is told otherwise


def is_postgres(bound: Engine | Connection) -> bool:
    return bound.dialect.name == "postgresql"


@contextmanager
def writing(engine: Engine, tenant: str | None = None, keys: Collection[str] | None = None) -> Iterator[Connection]:
    """A transaction that holds its locks from its start, so what it reads is still true when it writes.

    It locks the whole store, or all of a `tenant`'s, or only some of that tenant's `keys`. SQLite has one lock for all.
    """
    by_keys = is_postgres(engine) and tenant is not None and keys is not None and len(keys) <= MAX_LOCKED_KEYS
    with engine.connect() as connection, connection.execution_options(writes=True, by_keys=by_keys).begin():
        if by_keys:
            connection.execute(_SHARE_TENANT, {"tenant": tenant})
            if keys:
                connection.execute(_LOCK_KEYS, {"tenant": tenant, "keys": list(keys)})
        elif is_postgres(engine):
            connection.execute(_LOCK_STORE if tenant is None else _LOCK_TENANT, {"tenant": tenant})
        yield connection


def locks_only_keys(connection: Connection) -> bool:
    return connection.get_execution_options().get("by_keys", False)


def on_begin(connection: Connection) -> None:
    if not is_postgres(connection):
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")


def is_among(connection: Connection, column: Column[Any], values: Collection[Any]) -> Any:
    """As `in_`, but on PostgreSQL with one parameter for them all, which costs a fraction as much."""
    if is_postgres(connection):
        return column == any_(literal(list(values), ARRAY(column.type)))
    return column.in_(values)


def as_table(connection: Connection, column: Column[Any], values: Collection[Any]) -> Any:
    """With one column, `value`, of the type of `column`."""
    if is_postgres(connection):
        return func.unnest(cast(list(values), ARRAY(column.type))).table_valued("value").render_derived()
    return func.json_each(literal(list(values), JSON)).table_valued("value")


def insert_all(connection: Connection, table: TableClause, rows: Sequence[Mapping[str, Any]]) -> None:
    """Straight to the database's driver: SQLAlchemy would take longer over each row than the database does."""
    if not rows:
        return
    dialect = connection.dialect
    columns = []
    for name in rows[0]:
        values = [row[name] for row in rows]
        converter = table.c[name].type.dialect_impl(dialect).bind_processor(dialect)
        columns.append(list(map(converter, values)) if converter else values)
    target = f"{table.name} ({', '.join(map(dialect.identifier_preparer.quote, rows[0]))})"
    with closing(connection.connection.cursor()) as cursor:
        if is_postgres(connection) and len(rows) > 1:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in zip(*columns, strict=True):
                    copy.write_row(row)
        else:
            placeholders = ", ".join("%s" if is_postgres(connection) else "?" for _ in columns)
            cursor.executemany(f"INSERT INTO {target} VALUES ({placeholders})", list(zip(*columns, strict=True)))


def update_all(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Each row is found by its `id`."""
    if not rows:
        return
    names = [name for name in rows[0] if name != "id"]
    if not is_postgres(connection):
        by_id = table.update().where(table.c.id == bindparam("key"))
        connection.execute(by_id, [{"key": row["id"], **{name: row[name] for name in names}} for row in rows])
        return
    arrays = [cast([row[name] for row in rows], ARRAY(table.c[name].type)) for name in rows[0]]
    new = func.unnest(*arrays).table_valued(*rows[0]).render_derived()
    connection.execute(table.update().where(table.c.id == new.c.id).values({name: new.c[name] for name in names}))


def insert_or_ignore(connection: Connection, table: Table) -> Any:
    if not is_postgres(connection):
        return table.insert().prefix_with("OR IGNORE")
    from sqlalchemy.dialects.postgresql import insert

    return insert(table).on_conflict_do_nothing()
