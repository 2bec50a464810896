"""Documents, their arrivals, pages, records and links."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _required(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def _create_child(name: str, key: list[str], **types: Any) -> None:
    op.create_table(
        name,
        *_required(document_id=sa.String, version=sa.Integer, **types),
        sa.PrimaryKeyConstraint(*key),
        sa.ForeignKeyConstraint(["document_id", "version"], ["documents.document_id", "documents.version"]),
    )


def upgrade() -> None:
    text, number, moment = sa.String, sa.Integer, sa.DateTime(timezone=True)
    op.create_table(
        "documents",
        *_required(document_id=text, version=number, tenant=text, name=text, page_count=number, revision=number),
        sa.Column("sha256", text),
        sa.Column("format", text),
        sa.PrimaryKeyConstraint("document_id", "version"),
    )
    op.create_index("documents_by_name", "documents", ["tenant", "name", "document_id"])
    _create_child("arrivals", ["id"], id=number, uri=text, received_at=moment, metadata=sa.JSON)
    op.create_index("arrivals_by_document", "arrivals", ["document_id"])
    _create_child(
        "pages", ["document_id", "version", "page"], page=number, status=text, route=text, poor=sa.Boolean, piece=text
    )
    _create_child(
        "records",
        ["document_id", "version", "revision"],
        revision=number,
        status=text,
        schema=text,
        recipe=text,
        audit=sa.Boolean,
        published_at=moment,
        body=sa.Text,
    )
    op.create_table(
        "links",
        *_required(document_id=text, relation=text, target_id=text),
        sa.PrimaryKeyConstraint("document_id", "relation", "target_id"),
    )
    op.create_index("links_by_target", "links", ["target_id"])
