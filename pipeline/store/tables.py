"""The catalog's tables. A change here needs a migration, and a test checks that the two agree."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
    column,
    table,
)

FORMAT = "0002"  # the newest migration

metadata = MetaData()
Serial = BigInteger().with_variant(Integer, "sqlite")


class Moment(TypeDecorator[datetime]):
    """Always in UTC, which SQLite does not remember."""

    impl, cache_ok = DateTime(timezone=True), True

    def process_result_value(self, value: datetime | None, dialect: Any) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


def _table(name: str, key: str, required: dict[str, Any], optional: dict[str, Any], **indexes: str) -> Table:
    """An index whose name starts with `one` is unique."""
    columns = [Column(own, kind, primary_key=own in key.split(), nullable=False) for own, kind in required.items()]
    columns += [Column(own, kind) for own, kind in optional.items()]
    listed = [Index(f"{name}_{own}", *on.split(), unique=own.startswith("one")) for own, on in indexes.items()]
    return Table(name, metadata, *columns, *listed, sqlite_autoincrement=key == "id")


_VERSION = {"document_id": String, "version": Integer}

# A row for each version. `revision` is its current record's, or 0. The optional columns repeat parts of that record.
documents = _table(
    "documents",
    "document_id version",
    _VERSION
    | dict.fromkeys(["tenant", "name", "file_key"], String)
    | dict.fromkeys(["page_count", "first_page", "revision"], Integer)
    | {"latest": Boolean, "received_at": Moment},
    dict.fromkeys(["sha256", "format", "parent_id", "status", "schema", "schema_key", "recipe", "duplicate_of"], String)
    | dict.fromkeys(["parties", "governing_law", "notice_deadline", "expiration_date", "deadline", "currency"], String)
    | dict.fromkeys(["vendor", "duplicate_key", "layout", "direction", "invoice_date"], String)
    | {"looks_unpayable": Boolean}
    | {"amount": Double, "audit": Boolean, "reviewed": Boolean, "input_id": BigInteger, "published_at": Moment},
    by_name="tenant name document_id",
    by_file="file_key",
    by_status="tenant status",
    by_vendor="vendor",
    by_amount="amount tenant looks_unpayable duplicate_key",
)
arrivals = _table(
    "arrivals",
    "id",
    {"id": Serial, "file_key": String, "uri": String, "received_at": Moment, "metadata": JSON},
    {"container_key": String},
    by_file="file_key",
    by_container="container_key",
)
pages = _table(
    "pages",
    "file_key page",
    {"file_key": String, "page": Integer, "status": String, "route": String, "poor": Boolean, "piece": String},
    {},
)
records = _table(
    "records",
    "document_id version revision",
    _VERSION | {"revision": Integer, "status": String, "reviewed": Boolean, "published_at": Moment, "body": Text},
    {},
)
links = _table(
    "links",
    "document_id relation target_id",
    dict.fromkeys(["document_id", "relation", "target_id"], String),
    {},
    by_target="target_id",
)
# Page 0 holds a record's values. The text itself is in `passage_text`, which each database indexes in its own way.
passages = _table(
    "passages", "rowid", {"rowid": BigInteger, **_VERSION, "page": Integer}, {}, by_document="document_id"
)
passage_text = table("passage_text", column("rowid"), column("text"))

schemas = _table("schemas", "key", {"key": String, "definition": JSON}, {})
jobs = _table(
    "jobs",
    "id",
    {"id": Serial, "tenant": String, "signature": String, "started_at": Moment, "seen_at": Moment},
    {"finished_at": Moment, "figures": JSON},
    by_signature="signature",
)
inputs = _table(
    "inputs",
    "id",
    {"id": Serial, "job_id": BigInteger, "details": JSON, "attempts": Integer}
    | dict.fromkeys(["uri", "stamp", "tenant", "schema_key", "state"], String),
    _VERSION | {"cause": String},
    one_of_each="job_id uri stamp",
    by_state="job_id state id",
    by_document="document_id",
)
requests = _table("requests", "tenant request_id", {"tenant": String, "request_id": String, **_VERSION}, {})
tokens = _table(
    "tokens",
    "token_id",
    dict.fromkeys(["token_id", "digest", "tenant", "role", "name"], String) | {"created_at": Moment},
    {"revoked_at": Moment},
    one_digest="digest",
)
decisions = _table(
    "decisions",
    "id",
    {"id": Serial, **_VERSION, "revision": Integer, "at": Moment, "changes": JSON}
    | dict.fromkeys(["tenant", "by", "decision", "schema"], String)
    | dict.fromkeys(["was_audit", "corrected"], Boolean),
    {"seconds": Double, "vendor": String},
    by_tenant="tenant id",
    by_document="document_id",
)
lessons = _table(
    "lessons", "id", {"id": Serial, "tenant": String, "document_id": String, "lesson": JSON}, {}, by_tenant="tenant id"
)
outbox = _table(
    "outbox",
    "key",
    dict.fromkeys(["key", "tenant", "document_id", "identity", "state"], String) | {"attempts": Integer},
    {"tried_at": Moment, "digest": String, "answer": String},
    by_document="document_id",
    by_identity="identity",
)
