"""What reviewers do, and what is posted afterwards."""

from sqlalchemy import JSON, Boolean, Column, Double, Index, Integer, String, Table

from pagemill.pipeline.store.tables.columns import Serial, UtcDateTime, metadata

decisions = Table(
    "decisions",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("document_id", String, nullable=False),
    Column("version", Integer, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("at", UtcDateTime, nullable=False),
    Column("changes", JSON, nullable=False),
    Column("tenant", String, nullable=False),
    Column("by", String, nullable=False),
    Column("decision", String, nullable=False),
    Column("schema", String, nullable=False),
    Column("was_audit", Boolean, nullable=False),
    Column("corrected", Boolean, nullable=False),
    Column("seconds", Double),
    Column("vendor", String),
    Column("undone", Boolean, nullable=False, server_default="0"),
    Column("request_id", String),
    Column("edits", JSON),
    Index("decisions_by_document", "document_id"),
    Index("decisions_by_tenant", "tenant", "id"),
    sqlite_autoincrement=True,
)

drafts = Table(
    "drafts",
    metadata,
    Column("document_id", String, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("by", String, primary_key=True),
    Column("body", JSON, nullable=False),
)

claims = Table(
    "claims",
    metadata,
    Column("document_id", String, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("by", String, nullable=False),
    Column("expires_at", UtcDateTime, nullable=False),
)

lessons = Table(
    "lessons",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("document_id", String, nullable=False),
    Column("lesson", JSON, nullable=False),
    Index("lessons_by_document", "document_id"),
    Index("lessons_by_tenant", "tenant", "id"),
    sqlite_autoincrement=True,
)

outbox = Table(
    "outbox",
    metadata,
    Column("key", String, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("document_id", String, nullable=False),
    Column("identity", String, nullable=False),
    Column("state", String, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("tried_at", UtcDateTime),
    Column("digest", String),
    Column("answer", String),
    Column("renewals", Integer, nullable=False, server_default="0"),
    Column("body_hash", String),
    Index("outbox_by_document", "document_id"),
    Index("outbox_by_identity", "identity"),
)
