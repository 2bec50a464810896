"""Documents, their pages and their records, with the search text."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    String,
    Table,
    Text,
    column,
    table,
    text,
)

from pagemill.pipeline.store.tables.columns import Serial, UtcDateTime, metadata


def _index_where_set(name: str, columns: list[str], column_name: str) -> Index:
    is_set = text(f"{column_name} IS NOT NULL")
    return Index(name, *columns, sqlite_where=is_set, postgresql_where=is_set)


# A row for each version. `revision` is its current record's, or 0. The nullable columns repeat parts of that record.
documents = Table(
    "documents",
    metadata,
    Column("document_id", String, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("tenant", String, nullable=False),
    Column("name", String, nullable=False),
    Column("file_key", String, nullable=False),
    Column("page_count", Integer, nullable=False),
    Column("first_page", Integer, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("latest", Boolean, nullable=False),
    Column("received_at", UtcDateTime, nullable=False),
    Column("sha256", String),
    Column("format", String),
    Column("parent_id", String),
    Column("status", String),
    Column("schema", String),
    Column("schema_key", String),
    Column("recipe", String),
    Column("duplicate_of", String),
    Column("parties", String),
    Column("governing_law", String),
    Column("notice_deadline", String),
    Column("expiration_date", String),
    Column("deadline", String),
    Column("currency", String),
    Column("vendor", String),
    Column("duplicate_key", String),
    Column("layout", String),
    Column("direction", String),
    Column("invoice_date", String),
    Column("looks_unpayable", Boolean),
    Column("amount", Double),
    Column("audit", Boolean),
    Column("reviewed", Boolean),
    Column("given_kind", String),  # the type that a reviewer said it is of
    Column("is_whole", Boolean),  # a reviewer said that the file is one document
    Column("input_id", BigInteger),
    Column("published_at", UtcDateTime),
    Column("batch_at", UtcDateTime),  # the start of the bulk job that brought it
    Column("terms_since", String),
    Column("terms_until", String),
    Column("term_state", String),
    Column("belongs_to", String),
    Column("schedule", Text),
    Column("main_date", String),
    Column("main_party", String),
    Column("main_currency", String),
    Column("sort_keys", String),
    Column("main_amount", BigInteger),
    _index_where_set("documents_by_agreement", ["belongs_to", "tenant"], "belongs_to"),
    _index_where_set(
        "documents_by_deadline",
        ["tenant", "deadline", "term_state", "document_id", "status", "latest", "terms_since", "terms_until"],
        "term_state",
    ),
    Index("documents_by_amount", "amount", "tenant", "looks_unpayable", "duplicate_key"),
    Index("documents_by_file", "file_key"),
    Index("documents_by_name", "tenant", "name", "document_id"),
    Index("documents_by_status", "tenant", "status"),
    _index_where_set("documents_by_layout", ["vendor", "tenant", "status", "reviewed", "received_at"], "layout"),
    _index_where_set("documents_by_duplicate_key", ["duplicate_key", "tenant", "amount"], "duplicate_key"),
    # All that a table asks about, in the order of its totals. PostgreSQL is as quick from the table itself.
    Index(
        "documents_in_tables",
        *"tenant latest schema schema_key main_currency status direction duplicate_of main_amount main_date".split(),
        *"term_state terms_since document_id version received_at deadline notice_deadline expiration_date".split(),
        *"governing_law name main_party parties sort_keys".split(),
        sqlite_where=text("sort_keys IS NOT NULL"),
    ).ddl_if(dialect="sqlite"),
    _index_where_set("documents_by_kind", ["tenant", "schema", "schema_key"], "sort_keys"),
)

arrivals = Table(
    "arrivals",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("file_key", String, nullable=False),
    Column("uri", String, nullable=False),
    Column("received_at", UtcDateTime, nullable=False),
    Column("metadata", JSON, nullable=False),
    Column("container_key", String),
    Index("arrivals_by_container", "container_key"),
    Index("arrivals_by_file", "file_key"),
    Index("arrivals_by_uri", "uri", postgresql_using="hash"),
    sqlite_autoincrement=True,
)

pages = Table(
    "pages",
    metadata,
    Column("file_key", String, primary_key=True),
    Column("page", Integer, primary_key=True),
    Column("status", String, nullable=False),
    Column("route", String, nullable=False),
    Column("poor", Boolean, nullable=False),
    Column("piece", String, nullable=False),
)

# Each piece that holds pages of a file, even pages that `pages` no longer names or never did.
piece_contents = Table(
    "piece_contents",
    metadata,
    Column("file_key", String, nullable=False),
    Column("piece", String, nullable=False),
    Index("piece_contents_by_file", "file_key"),
    Index("piece_contents_by_piece", "piece"),
)

records = Table(
    "records",
    metadata,
    Column("document_id", String, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("status", String, nullable=False),
    Column("reviewed", Boolean, nullable=False),
    Column("published_at", UtcDateTime, nullable=False),
    Column("body", Text, nullable=False),
)

# Page 0 holds a record's values. The text itself is in `passage_text`, which each database indexes in its own way.
passages = Table(
    "passages",
    metadata,
    Column("rowid", BigInteger, primary_key=True),
    Column("document_id", String, nullable=False),
    Column("version", Integer, nullable=False),
    Column("page", Integer, nullable=False),
    Index("passages_by_document", "document_id"),
)
passage_text = table("passage_text", column("rowid", BigInteger), column("text", Text), column("terms", Text))

# Its parts stand for a split file, and the latest version for the older ones.
IS_LISTED = documents.c.latest & (documents.c.status != "split")
# True of every record. Only a query that says so gets the index for tables, which would suit no other.
IS_IN_TABLE = documents.c.sort_keys.is_not(None)
# A version whose file could not be read. It does not take the place of an earlier one.
IS_BROKEN = (documents.c.status == "failed") | ((documents.c.status == "rejected") & ~documents.c.reviewed)
IS_ACCEPTED_BILL = (documents.c.status == "accepted") & documents.c.direction.is_not(None)
