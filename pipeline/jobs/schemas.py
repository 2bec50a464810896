"""The schemas of queued inputs. The catalog keeps them, so that a stopped job can go on without their files."""

from typing import TYPE_CHECKING, Any

from pagemill.pipeline.doctypes.own.learnt.reader import unpacked
from pagemill.pipeline.doctypes.registry import schema_from
from pagemill.pipeline.extraction.provenance import short_hash
from pagemill.pipeline.extraction.schema import Schema

if TYPE_CHECKING:  # workers load no SQL
    from pagemill.pipeline.store.transaction import Transaction

_READER = "reader"


def save_schema(tx: "Transaction", schema: Schema) -> str:
    """Returns its key."""
    key = f"{schema.name} {short_hash(schema.definition)}" if schema.is_users else schema.name
    tx.queue.add_schema(key, definition_of(schema))
    return key


def stored_schema(tx: "Transaction", key: str) -> Schema:
    return schema_of_definition(tx.queue.schema_definition(key))


def definition_of(schema: Schema) -> dict[str, Any]:
    """With all of a learnt reader."""
    reader = {_READER: schema.learnt.packed} if schema.learnt else {}
    return schema.definition | reader


def schema_of_definition(definition: dict[str, Any]) -> Schema:
    schema = schema_from(definition)
    return schema._replace(learnt=unpacked(definition[_READER])) if _READER in definition else schema
