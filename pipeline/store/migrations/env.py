"""Alembic runs this, on the connection that `database.py` hands it.

A migration knows only the tables of its own day. What present code must work out is filled in here, after the last.
"""

from alembic import context
from sqlalchemy import Connection

from pagemill.pipeline.store.migrations.filling import fill_table_keys, fill_terms
from pagemill.pipeline.store.tables import FORMAT

FIRST_WITH_TABLE_KEYS = "0007"


def migrate(connection: Connection) -> None:
    context.configure(connection=connection, render_as_batch=True)
    before = context.get_context().get_current_revision()
    context.run_migrations()
    if before and before < FIRST_WITH_TABLE_KEYS and context.get_context().get_current_revision() == FORMAT:
        fill_table_keys(connection)
        fill_terms(connection)


migrate(context.config.attributes["connection"])
