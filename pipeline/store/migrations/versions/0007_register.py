"""Keep what tables sort and sum by, index broken and repeated words, and put no broken version before a good one."""

import json

import sqlalchemy as sa
from alembic import op

from pagemill.pipeline.store.index_terms import index_terms

revision = "0007"
down_revision = "0006"

BATCH = 500
_TABLE_INDEX = (
    "tenant latest schema schema_key main_currency status direction duplicate_of main_amount main_date"
    " term_state terms_since document_id version received_at deadline notice_deadline expiration_date"
    " governing_law name main_party parties sort_keys"
)
_IS_BROKEN = "({0}.status = 'failed' OR {0}.status = 'rejected' AND NOT {0}.reviewed)"
_HIDDEN_VERSIONS = sa.text(
    "SELECT good.document_id, good.version FROM documents broken JOIN documents good"
    " ON good.document_id = broken.document_id AND good.version < broken.version"
    f" WHERE broken.latest AND broken.version > 1 AND {_IS_BROKEN.format('broken')} AND NOT {_IS_BROKEN.format('good')}"
    " ORDER BY good.version"
)
_MAKE_LATEST = sa.text("UPDATE documents SET latest = (version = :version) WHERE document_id = :document_id")
_LAST_BODY = sa.text(
    "SELECT body FROM records WHERE document_id = :document_id AND version = :version ORDER BY revision DESC LIMIT 1"
)
_RESTORE_PART = sa.text("UPDATE documents SET latest = TRUE WHERE document_id = :part AND parent_id = :document_id")
_NEXT_TEXTS = sa.text("SELECT rowid, text FROM old_passage_text WHERE rowid > :rowid ORDER BY rowid LIMIT :most")
_ADD_TEXT = sa.text("INSERT INTO passage_text (rowid, text, terms) VALUES (:rowid, :text, :terms)")
# PostgreSQL is made to cut and fold words as SQLite does. Without a locale it takes curly quotes for letters.
_NEW_INDEX = {
    "sqlite": [
        "PRAGMA secure_delete = ON",
        "ALTER TABLE passage_text RENAME TO old_passage_text",
        "CREATE VIRTUAL TABLE passage_text USING fts5(text, terms, tokenize = 'unicode61 remove_diacritics 2')",
    ],
    "postgresql": [
        "DROP INDEX passage_text_by_words",
        "ALTER TABLE passage_text DROP COLUMN words",
        "ALTER TABLE passage_text RENAME CONSTRAINT passage_text_pkey TO old_passage_text_pkey",
        "ALTER TABLE passage_text RENAME TO old_passage_text",
        "CREATE OR REPLACE FUNCTION plain_words(text) RETURNS text IMMUTABLE PARALLEL SAFE LANGUAGE sql RETURN"
        r" regexp_replace(lower(regexp_replace(normalize($1, NFD), '[\u0300-\u036f]', '', 'g')),"
        r" '[-_/.,@<>&:+~\u00a0-\u00a9\u00ab-\u00b1\u00b4\u00b6-\u00b8\u00bb\u00bf\u00d7\u00f7"
        r"\u2000-\u206f\u20a0-\u20cf\u2116\u2122\u2190-\u2bff]', ' ', 'g')",
        "CREATE TABLE passage_text (rowid bigint PRIMARY KEY, text text NOT NULL, terms text NOT NULL DEFAULT '',"
        " words tsvector GENERATED ALWAYS AS"
        " (to_tsvector('simple', plain_words(left(text, 200000) || ' ' || left(terms, 50000)))) STORED)",
        "CREATE INDEX passage_text_by_words ON passage_text USING gin (words)",
    ],
}


def upgrade() -> None:
    connection = op.get_bind()
    _add_table_keys(connection)
    _index_again(connection)
    _restore_hidden_versions(connection)


def _add_table_keys(connection: sa.Connection) -> None:
    """`filling.py` fills them in."""
    for name in ("main_date", "main_party", "main_currency", "sort_keys"):
        op.add_column("documents", sa.Column(name, sa.String))
    op.add_column("documents", sa.Column("main_amount", sa.BigInteger))
    is_in_table = sa.text("sort_keys IS NOT NULL")
    by_kind = ["tenant", "schema", "schema_key"]
    op.create_index("documents_by_kind", "documents", by_kind, sqlite_where=is_in_table, postgresql_where=is_in_table)
    if connection.dialect.name == "sqlite":
        op.create_index("documents_in_tables", "documents", _TABLE_INDEX.split(), sqlite_where=is_in_table)


def _index_again(connection: sa.Connection) -> None:
    for statement in _NEW_INDEX[connection.dialect.name]:
        connection.exec_driver_sql(statement)
    last = -1
    while rows := connection.execute(_NEXT_TEXTS, {"rowid": last, "most": BATCH}).all():
        connection.execute(_ADD_TEXT, [dict(row._asdict(), terms=index_terms(row.text)) for row in rows])
        last = rows[-1].rowid
    op.drop_table("old_passage_text")


def _restore_hidden_versions(connection: sa.Connection) -> None:
    newest_good = {row.document_id: row._asdict() for row in connection.execute(_HIDDEN_VERSIONS)}
    for version in newest_good.values():
        connection.execute(_MAKE_LATEST, version)
        for part in json.loads(connection.execute(_LAST_BODY, version).scalar_one()).get("parts", []):
            connection.execute(_RESTORE_PART, version | {"part": part})
