"""Keep each agreement's schedule beside its facets, which are now those in force."""

import sqlalchemy as sa
from alembic import op

from pagemill.pipeline.jobs.families import save_terms
from pagemill.pipeline.store.families import Families

revision = "0006"
down_revision = "0005"

_TIMELINE = ["tenant", "deadline", "term_state", "document_id", "status", "latest", "terms_since", "terms_until"]
_NO_BILLS = sa.text("SELECT document_id FROM documents WHERE latest AND direction IS NULL AND schema <> 'none'")


def upgrade() -> None:
    for name in ("terms_since", "terms_until", "term_state", "belongs_to"):
        op.add_column("documents", sa.Column(name, sa.String))
    op.add_column("documents", sa.Column("schedule", sa.Text))
    _index("documents_by_agreement", ["belongs_to", "tenant"], where_set="belongs_to")
    _index("documents_by_deadline", _TIMELINE, where_set="term_state")

    # Only a document's type can say what its terms are, so this reaches above the store.
    families = Families(op.get_bind())
    for document_id in op.get_bind().scalars(_NO_BILLS).all():
        if record := families.record(document_id):
            save_terms(families, record)


def _index(name: str, columns: list[str], where_set: str) -> None:
    is_set = sa.text(f"{where_set} IS NOT NULL")
    op.create_index(name, "documents", columns, sqlite_where=is_set, postgresql_where=is_set)
