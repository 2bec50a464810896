"""Let several drivers write at once, and let documents share a file of pages."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("inputs", sa.Column("driver_id", sa.String))
    op.create_table(
        "drivers",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "deletions",
        sa.Column("tenant", sa.String, primary_key=True),
        sa.Column("key_start", sa.String, primary_key=True),
        sa.Column("number", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "piece_contents",
        sa.Column("file_key", sa.String, nullable=False),
        sa.Column("piece", sa.String, nullable=False),
    )
    op.create_index("piece_contents_by_file", "piece_contents", ["file_key"])
    op.create_index("piece_contents_by_piece", "piece_contents", ["piece"])
    op.create_index("arrivals_by_uri", "arrivals", ["uri"], postgresql_using="hash")
    if op.get_bind().dialect.name == "postgresql":
        op.execute("CREATE SEQUENCE passage_ids")
        op.execute("SELECT setval('passage_ids', max(rowid)) FROM passages")
