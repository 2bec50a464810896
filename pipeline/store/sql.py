"""What differs between SQLite and PostgreSQL: locks, and statements for many rows at once."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from operator import itemgetter
from typing import Any

from pydantic_core import to_json
from sqlalchemy import (
    ARRAY,
    JSON,
    Column,
    Connection,
    Dialect,
    Engine,
    Row,
    Select,
    Table,
    TableClause,
    TypeDecorator,
    any_,
    bindparam,
    cast,
    func,
    literal,
    text,
)

AnyRow = Row[*tuple[Any, ...]]
Rows = Sequence[Mapping[str, Any]]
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


class _Array(TypeDecorator[Collection[Any]]):
    """A parameter that is sent as text, since psycopg is slow to write a list."""

    impl = ARRAY
    cache_ok = True

    def __init__(self, item_type: Any) -> None:
        super().__init__(item_type)
        self.item_type = item_type  # for SQLAlchemy's cache of statements

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], str]:
        return _array_text


def _array_text(values: Collection[Any]) -> str:
    escaped = [str(value).replace("\\", "\\\\").replace('"', '\\"') for value in values]
    return '{"' + '","'.join(escaped) + '"}' if escaped else "{}"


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
                connection.execute(_LOCK_KEYS, {"tenant": tenant, "keys": _array_text(keys)})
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
        return column == any_(cast(values, _Array(column.type)))
    return column.in_(values)


def rows_among(
    connection: Connection, query: Select[*tuple[Any, ...]], column: Column[Any], values: Collection[Any]
) -> Sequence[AnyRow]:
    """With `is_among`, for a query that is a constant: building a statement costs more than running it."""
    if not values:
        return []
    return connection.execute(_narrowed(query, column, is_postgres(connection)), {"among": list(values)}).all()


@cache
def _narrowed(query: Select[*tuple[Any, ...]], column: Column[Any], on_postgres: bool) -> Any:
    if on_postgres:
        return query.where(column == any_(cast(bindparam("among"), _Array(column.type))))
    return query.where(column.in_(bindparam("among", expanding=True)))


def as_table(connection: Connection, column: Column[Any], values: Collection[Any]) -> Any:
    """With one column, `value`, of the type of `column`."""
    if is_postgres(connection):
        return func.unnest(cast(values, _Array(column.type))).table_valued("value").render_derived()
    return func.json_each(literal(list(values), JSON)).table_valued("value")


def insert_all(connection: Connection, table: TableClause, rows: Rows) -> None:
    """Straight to the database's driver: SQLAlchemy would take longer over each row than the database does."""
    if not rows:
        return
    names = list(rows[0])
    target = _target(table, names)
    values = _values(connection, table, names, rows)
    with closing(connection.connection.cursor()) as cursor:
        if is_postgres(connection):
            with cursor.copy(f"COPY {target} FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types([table.c[name].type.compile(connection.dialect).lower() for name in names])
                for row in values:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {target} VALUES ({_placeholders(names)})", list(values))


def insert_missing(connection: Connection, table: Table, rows: Rows) -> None:
    """A row is passed over if the table has one with the same key."""
    if not rows:
        return
    names = list(rows[0])
    target = _target(table, names)
    if is_postgres(connection):
        source, sent = _as_query(connection, table, rows)
        connection.exec_driver_sql(f"INSERT INTO {target} {source} ON CONFLICT DO NOTHING", sent)
    else:
        statement = f"INSERT INTO {target} VALUES ({_placeholders(names)}) ON CONFLICT DO NOTHING"
        connection.exec_driver_sql(statement, list(_values(connection, table, names, rows)))


def update_all(connection: Connection, table: Table, rows: Rows) -> None:
    """Each row is found by its primary key. It takes a statement for each set of columns among them."""
    keys = table.primary_key.columns.keys()
    alike = defaultdict(list)
    for row in rows:
        alike[tuple(row)].append(row)
    for given, group in alike.items():
        names = [name for name in given if name not in keys]
        if is_postgres(connection):
            source, sent = _as_query(connection, table, group)
            changes = ", ".join(f'"{name}" = sent."{name}"' for name in names)
            is_same = " AND ".join(f'{table.name}."{key}" = sent."{key}"' for key in keys)
            statement = f"UPDATE {table.name} SET {changes} FROM ({source}) AS sent WHERE {is_same}"
            connection.exec_driver_sql(statement, sent)
        else:
            changes = ", ".join(f'"{name}" = ?' for name in names)
            is_same = " AND ".join(f'"{key}" = ?' for key in keys)
            values = list(_values(connection, table, [*names, *keys], group))
            connection.exec_driver_sql(f"UPDATE {table.name} SET {changes} WHERE {is_same}", values)


def _target(table: TableClause, names: Sequence[str]) -> str:
    quoted = ", ".join(f'"{name}"' for name in names)
    return f"{table.name} ({quoted})"


def _placeholders(names: Sequence[str]) -> str:
    return ", ".join("?" for _ in names)


def _values(connection: Connection, table: TableClause, names: Sequence[str], rows: Rows) -> Iterator[tuple[Any, ...]]:
    """As the database's driver takes them."""
    dialect = connection.dialect
    columns = []
    for name in names:
        values = map(itemgetter(name), rows)
        converter = table.c[name].type.dialect_impl(dialect).bind_processor(dialect)
        columns.append(map(converter, values) if converter else values)
    return zip(*columns, strict=True)


def _as_query(connection: Connection, table: Table, rows: Rows) -> tuple[str, tuple[str]]:
    """A query that gives PostgreSQL the rows, and its one parameter. JSON is far quicker to write than its arrays."""
    columns = [table.c[name] for name in rows[0]]
    if nested := [column.name for column in columns if isinstance(column.type, JSON)]:
        rows = [{**row, **{name: json.dumps(row[name]) for name in nested}} for row in rows]  # they may hold a NUL
    typed = ", ".join(f'CAST("{column.name}" AS {column.type.compile(connection.dialect)})' for column in columns)
    texts = ", ".join(f'"{column.name}" text' for column in columns)
    query = f"SELECT {typed} FROM json_to_recordset(%s) AS texts({texts})"
    return query, (to_json(rows, inf_nan_mode="strings").decode(),)
