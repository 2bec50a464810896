"""Add reviewers' drafts and claims, undone decisions, and what a reviewer said of a file's kind and cuts."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("documents", sa.Column("given_kind", sa.String))
    op.add_column("documents", sa.Column("is_whole", sa.Boolean))
    op.add_column("decisions", sa.Column("undone", sa.Boolean, nullable=False, server_default="0"))
    op.add_column("decisions", sa.Column("request_id", sa.String))
    op.add_column("decisions", sa.Column("edits", sa.JSON))
    op.create_index("lessons_by_document", "lessons", ["document_id"])
    op.create_table(
        "drafts",
        sa.Column("document_id", sa.String, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("by", sa.String, primary_key=True),
        sa.Column("body", sa.JSON, nullable=False),
    )
    op.create_table(
        "claims",
        sa.Column("document_id", sa.String, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("by", sa.String, nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
    )
