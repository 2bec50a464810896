"""The first format: documents and their records, jobs, search, review and the outbox."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_TYPES: dict[str, Any] = {
    "": sa.String,
    "big": sa.BigInteger,
    "flag": sa.Boolean,
    "json": sa.JSON,
    "long": sa.Text,
    "moment": sa.DateTime(timezone=True),
    "number": sa.Integer,
    "real": sa.Double,
    "serial": sa.BigInteger().with_variant(sa.Integer, "sqlite"),
}
# PostgreSQL is made to cut and fold words as SQLite does, so that a search finds the same in both.
_SEARCH = {
    "sqlite": ["CREATE VIRTUAL TABLE passage_text USING fts5(text, tokenize = 'unicode61 remove_diacritics 2')"],
    "postgresql": [
        "CREATE FUNCTION plain_words(text) RETURNS text IMMUTABLE LANGUAGE sql RETURN translate(lower($1),"
        " 'àâáäçèéêëíîïñóôöùúûüÀÂÁÄÇÈÉÊËÍÎÏÑÓÔÖÙÚÛÜ-_/.,@<>&:+~',"
        " 'aaaaceeeeiiinooouuuuaaaaceeeeiiinooouuuu' || repeat(' ', 12))",
        "CREATE TABLE passage_text (rowid bigint PRIMARY KEY, text text NOT NULL, words tsvector"
        " GENERATED ALWAYS AS (to_tsvector('simple', plain_words(left(text, 200000)))) STORED)",
        "CREATE INDEX passage_text_by_words ON passage_text USING gin (words)",
    ],
}


def _create(name: str, key: str, columns: str, **indexes: str) -> None:
    """A column is `name:type`, with `?` if it may be null."""
    described = [(*column.rstrip("?").partition(":")[::2], column.endswith("?")) for column in columns.split()]
    op.create_table(
        name,
        *(sa.Column(own, _TYPES[kind], nullable=nullable) for own, kind, nullable in described),
        sa.PrimaryKeyConstraint(*key.split()),
        sqlite_autoincrement=key == "id",
    )
    for index, on in indexes.items():
        op.create_index(f"{name}_{index}", name, on.split(), unique=index.startswith("one"))


def upgrade() -> None:
    _create(
        "documents",
        "document_id version",
        "document_id version:number tenant name file_key page_count:number first_page:number revision:number"
        " latest:flag received_at:moment sha256? format? parent_id? status? schema? schema_key? recipe? duplicate_of?"
        " parties? governing_law? notice_deadline? expiration_date? deadline? currency? vendor? duplicate_key? layout?"
        " amount:real? audit:flag? reviewed:flag? input_id:big? published_at:moment?",
        by_duplicate_key="duplicate_key",
        by_file="file_key",
        by_name="tenant name document_id",
        by_status="tenant status",
        by_vendor="vendor",
    )
    _create(
        "arrivals",
        "id",
        "id:serial file_key uri received_at:moment metadata:json container_key?",
        by_container="container_key",
        by_file="file_key",
    )
    _create(
        "pages",
        "file_key page",
        "file_key page:number status route poor:flag piece",
    )
    _create(
        "records",
        "document_id version revision",
        "document_id version:number revision:number status reviewed:flag published_at:moment body:long",
    )
    _create(
        "links",
        "document_id relation target_id",
        "document_id relation target_id",
        by_target="target_id",
    )
    _create(
        "passages",
        "rowid",
        "rowid:big document_id version:number page:number",
        by_document="document_id",
    )
    _create(
        "schemas",
        "key",
        "key definition:json",
    )
    _create(
        "jobs",
        "id",
        "id:serial tenant signature started_at:moment seen_at:moment finished_at:moment? figures:json?",
        by_signature="signature",
    )
    _create(
        "inputs",
        "id",
        "id:serial job_id:big details:json attempts:number uri stamp tenant schema_key state document_id?"
        " version:number? cause?",
        by_document="document_id",
        by_state="job_id state id",
        one_of_each="job_id uri stamp",
    )
    _create(
        "requests",
        "tenant request_id",
        "tenant request_id document_id version:number",
    )
    _create(
        "tokens",
        "token_id",
        "token_id digest tenant role name created_at:moment revoked_at:moment?",
        one_digest="digest",
    )
    _create(
        "decisions",
        "id",
        "id:serial document_id version:number revision:number at:moment changes:json tenant by decision schema"
        " was_audit:flag corrected:flag seconds:real? vendor?",
        by_document="document_id",
        by_tenant="tenant id",
    )
    _create(
        "lessons",
        "id",
        "id:serial tenant document_id lesson:json",
        by_tenant="tenant id",
    )
    _create(
        "outbox",
        "key",
        "key tenant document_id identity state attempts:number tried_at:moment? digest? answer?",
        by_document="document_id",
        by_identity="identity",
    )
    for statement in _SEARCH[op.get_bind().dialect.name]:
        op.get_bind().exec_driver_sql(statement)
