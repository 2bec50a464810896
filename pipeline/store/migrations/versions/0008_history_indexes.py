"""Index a vendor's layouts and the duplicate keys, so that comparing a new record does not read the others."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.drop_index("documents_by_vendor", "documents")
    _index_where_set("documents_by_layout", ["vendor", "tenant", "status", "reviewed", "received_at"], "layout")
    _index_where_set("documents_by_duplicate_key", ["duplicate_key", "tenant", "amount"], "duplicate_key")


def _index_where_set(name: str, columns: list[str], column: str) -> None:
    is_set = sa.text(f"{column} IS NOT NULL")
    op.create_index(name, "documents", columns, sqlite_where=is_set, postgresql_where=is_set)
