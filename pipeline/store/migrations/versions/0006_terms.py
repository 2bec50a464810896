"""Keep each agreement's schedule beside its facets, which are now those in force. `filling.py` fills them in."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_TIMELINE = ["tenant", "deadline", "term_state", "document_id", "status", "latest", "terms_since", "terms_until"]


def upgrade() -> None:
    for name in ("terms_since", "terms_until", "term_state", "belongs_to"):
        op.add_column("documents", sa.Column(name, sa.String))
    op.add_column("documents", sa.Column("schedule", sa.Text))
    _index("documents_by_agreement", ["belongs_to", "tenant"], where_set="belongs_to")
    _index("documents_by_deadline", _TIMELINE, where_set="term_state")


def _index(name: str, columns: list[str], where_set: str) -> None:
    is_set = sa.text(f"{where_set} IS NOT NULL")
    op.create_index(name, "documents", columns, sqlite_where=is_set, postgresql_where=is_set)
