"""How records bear on one another."""

from sqlalchemy import Boolean, Column, Index, Integer, String, Table, Text

from pagemill.pipeline.store.tables.columns import metadata

links = Table(
    "links",
    metadata,
    Column("document_id", String, primary_key=True),
    Column("relation", String, primary_key=True),
    Column("target_id", String, primary_key=True),
    Index("links_by_target", "target_id"),
)

# The keys by which a record is known, and those that it names.
record_keys = Table(
    "record_keys",
    metadata,
    Column("document_id", String, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("is_own", Boolean, primary_key=True),
    Column("key", String, primary_key=True),
    Column("tenant", String, nullable=False),
    Index("record_keys_by_key", "key", "tenant", "is_own"),
)

# The records that one was found to name. Unlike `links`, which users make, they follow from its fields.
name_links = Table(
    "name_links",
    metadata,
    Column("document_id", String, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("target_id", String, primary_key=True),
    Index("name_links_by_target", "target_id"),
)

listed_orders = Table(
    "listed_orders",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("key", String, primary_key=True),
    Column("body", Text, nullable=False),
)
