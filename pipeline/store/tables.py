"""The catalog's tables. A change here needs a migration, and a test checks that the two agree."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    ForeignKeyConstraint,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
)

FORMAT = "0001"  # the newest migration

metadata = MetaData()


def _of_document(primary_key: bool = True) -> tuple[Any, ...]:
    return (
        Column("document_id", String, primary_key=primary_key, nullable=False),
        Column("version", Integer, primary_key=primary_key, nullable=False),
        ForeignKeyConstraint(["document_id", "version"], ["documents.document_id", "documents.version"]),
    )


documents = Table(
    "documents",
    metadata,
    Column("document_id", String, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("name", String, nullable=False),
    Column("sha256", String),
    Column("format", String),
    Column("page_count", Integer, nullable=False),
    Column("revision", Integer, nullable=False),  # of the current record; 0 until there is one
    Index("documents_by_name", "tenant", "name", "document_id"),
)

arrivals = Table(
    "arrivals",
    metadata,
    Column("id", Integer, primary_key=True),
    *_of_document(primary_key=False),
    Column("uri", String, nullable=False),
    Column("received_at", DateTime(timezone=True), nullable=False),
    Column("metadata", JSON, nullable=False),
    Index("arrivals_by_document", "document_id"),
)

pages = Table(
    "pages",
    metadata,
    *_of_document(),
    Column("page", Integer, primary_key=True),
    Column("status", String, nullable=False),
    Column("route", String, nullable=False),
    Column("poor", Boolean, nullable=False),
    Column("piece", String, nullable=False),
)

records = Table(
    "records",
    metadata,
    *_of_document(),
    Column("revision", Integer, primary_key=True),
    Column("status", String, nullable=False),
    Column("schema", String, nullable=False),
    Column("recipe", String, nullable=False),  # a hash of all that would make another record of the same pages
    Column("audit", Boolean, nullable=False),
    Column("published_at", DateTime(timezone=True), nullable=False),
    Column("body", Text, nullable=False),
)

links = Table(
    "links",
    metadata,
    Column("document_id", String, primary_key=True),
    Column("relation", String, primary_key=True),
    Column("target_id", String, primary_key=True),
    Index("links_by_target", "target_id"),
)
