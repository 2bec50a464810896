"""The schemas of queued inputs. The catalog keeps them, so that a stopped job can go on without their files."""

from pagemill.pipeline.doctypes.registry import schema_from
from pagemill.pipeline.extraction.provenance import short_hash
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.store.transaction import Transaction


def save_schema(tx: Transaction, schema: Schema) -> str:
    """Returns its key."""
    key = f"{schema.name} {short_hash(schema.definition)}" if schema.is_users else schema.name
    tx.queue.add_schema(key, schema.definition)
    return key


def stored_schema(tx: Transaction, key: str) -> Schema:
    return schema_from(tx.queue.schema_definition(key))
