"""Expressions that SQLite and PostgreSQL spell differently."""

import json
from collections.abc import Collection
from typing import Any

from sqlalchemy import ARRAY, BigInteger, Connection, Integer, String, cast, func, literal, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from pagemill.pipeline.store.sql import is_postgres


def is_one_of(connection: Connection, column: Any, numbers: Collection[int]) -> Any:
    """For thousands of numbers. SQLite must not look each up, since its text index would start anew every time."""
    if is_postgres(connection):
        array = "{" + ",".join(map(str, numbers)) + "}"
        return column.in_(select(func.unnest(cast(literal(array, String), ARRAY(BigInteger)))))
    listed = func.json_each(json.dumps(list(numbers))).table_valued("value")
    return (column + 0).in_(select(listed.c.value))


class Position(FunctionElement[int]):
    """Where a text first holds another, from 1, or else 0."""

    type = Integer()
    inherit_cache = True


class InByteOrder(FunctionElement[str]):
    """A text that sorts the same in both databases, whatever their locale."""

    type = String()
    inherit_cache = True


@compiles(Position)
def _position(element: Position, compiler: SQLCompiler, **options: Any) -> str:
    name = "strpos" if compiler.dialect.name == "postgresql" else "instr"
    return f"{name}({compiler.process(element.clauses, **options)})"


@compiles(InByteOrder)
def _in_byte_order(element: InByteOrder, compiler: SQLCompiler, **options: Any) -> str:
    collation = '"C"' if compiler.dialect.name == "postgresql" else "BINARY"
    return f"{compiler.process(element.clauses, **options)} COLLATE {collation}"
