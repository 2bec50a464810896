"""Jobs, their queues and their drivers, and the service's callers."""

from sqlalchemy import JSON, BigInteger, Column, Index, Integer, String, Table

from pagemill.pipeline.store.tables.columns import Serial, UtcDateTime, metadata

schemas = Table(
    "schemas",
    metadata,
    Column("key", String, primary_key=True),
    Column("definition", JSON, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("signature", String, nullable=False),
    Column("started_at", UtcDateTime, nullable=False),
    Column("seen_at", UtcDateTime, nullable=False),
    Column("finished_at", UtcDateTime),
    Column("figures", JSON),
    Index("jobs_by_signature", "signature"),
    sqlite_autoincrement=True,
)

inputs = Table(
    "inputs",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("job_id", BigInteger, nullable=False),
    Column("details", JSON, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("uri", String, nullable=False),
    Column("stamp", String, nullable=False),
    Column("tenant", String, nullable=False),
    Column("schema_key", String, nullable=False),
    Column("state", String, nullable=False),
    Column("document_id", String),
    Column("version", Integer),
    Column("cause", String),
    Column("driver_id", String),  # that has leased it
    Index("inputs_by_document", "document_id"),
    Index("inputs_by_state", "job_id", "state", "id"),
    Index("inputs_one_of_each", "job_id", "uri", "stamp", unique=True),
    sqlite_autoincrement=True,
)

drivers = Table(
    "drivers",
    metadata,
    Column("id", String, primary_key=True),
    Column("seen_at", UtcDateTime, nullable=False),
)

# The number of a tenant's last deletion of a file key that starts so. It names no document, and yet a driver sees
# from it whether a file may have gone since a worker wrote it.
deletions = Table(
    "deletions",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("key_start", String, primary_key=True),
    Column("number", BigInteger, nullable=False),
)

requests = Table(
    "requests",
    metadata,
    Column("tenant", String, primary_key=True),
    Column("request_id", String, primary_key=True),
    Column("document_id", String, nullable=False),
    Column("version", Integer, nullable=False),
)

tokens = Table(
    "tokens",
    metadata,
    Column("token_id", String, primary_key=True),
    Column("digest", String, nullable=False),
    Column("tenant", String, nullable=False),
    Column("role", String, nullable=False),
    Column("name", String, nullable=False),
    Column("created_at", UtcDateTime, nullable=False),
    Column("revoked_at", UtcDateTime),
    Index("tokens_one_digest", "digest", unique=True),
)
