"""Expressions that SQLite and PostgreSQL spell differently."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ARRAY, BigInteger, Connection, Integer, Select, String, cast, func, literal, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from pagemill.pipeline.store.sql import is_postgres


def as_rows(connection: Connection, numbers: Collection[int]) -> Select[Any]:
    """Thousands of numbers in one parameter."""
    listed = ",".join(map(str, numbers))
    if is_postgres(connection):
        return select(func.unnest(cast(literal(f"{{{listed}}}", String), ARRAY(BigInteger))))
    return select(func.json_each(f"[{listed}]").table_valued("value").c.value)


class Position(FunctionElement[int]):
    """Where a text first holds another, from 1, or else 0."""

    type = Integer()
    inherit_cache = True


class Entry(FunctionElement[str]):
    """What follows a marker in a text, or null. It ends at the next tab, or in SQLite after so many characters."""

    type = String()
    inherit_cache = True


class InByteOrder(FunctionElement[str]):
    """A text that sorts the same in both databases, whatever their locale."""

    type = String()
    inherit_cache = True


@compiles(Position)
def _position(element: Position, compiler: SQLCompiler, **options: Any) -> str:
    name = "strpos" if compiler.dialect.name == "postgresql" else "instr"
    return f"{name}({compiler.process(element.clauses, **options)})"


@compiles(Entry)
def _entry(element: Entry, compiler: SQLCompiler, **options: Any) -> str:
    text, marker = (compiler.process(clause, **options) for clause in element.clauses.clauses[:2])
    if compiler.dialect.name == "postgresql":  # where counting characters is slow
        return f"nullif(split_part(split_part({text}, {marker}, 2), chr(9), 1), '')"
    length = compiler.process(element.clauses.clauses[2], **options)
    return f"substr({text}, nullif(instr({text}, {marker}), 0) + length({marker}), {length})"


@compiles(InByteOrder)
def _in_byte_order(element: InByteOrder, compiler: SQLCompiler, **options: Any) -> str:
    collation = '"C"' if compiler.dialect.name == "postgresql" else "BINARY"
    return f"{compiler.process(element.clauses, **options)} COLLATE {collation}"
