"""Alembic runs this, on the connection that `database.py` hands it.

A migration knows only the tables of its own day. What present code must work out is filled in here, after the last.
"""

from alembic import context
from sqlalchemy import Connection, select, tuple_

from pagemill.pipeline.jobs.families import save_table_keys, save_terms
from pagemill.pipeline.store.families import Families
from pagemill.pipeline.store.sql import update_all
from pagemill.pipeline.store.table_keys import table_keys
from pagemill.pipeline.store.tables import FORMAT, documents, links, records
from pagemill.pipeline.types.record import Record

BATCH = 500
FIRST_WITH_TABLE_KEYS = "0007"


def fill_table_keys(connection: Connection) -> None:
    key = documents.c["document_id", "version"]
    is_current = [records.c[name] == documents.c[name] for name in ("document_id", "version", "revision")]
    query = select(*key, documents.c.direction, records.c.body).where(*is_current).order_by(*key).limit(BATCH)
    last = ("", 0)
    while rows := connection.execute(query.where(tuple_(*key) > last)).all():
        filled = []
        for row in rows:
            keys = table_keys(Record.model_validate_json(row.body), row.direction)
            filled.append(dict(keys._asdict(), document_id=row.document_id, version=row.version))
        update_all(connection, documents, filled)
        last = (rows[-1].document_id, rows[-1].version)


def fill_terms(connection: Connection) -> None:
    """Only a document's type can say what its terms are, so this reaches above the store."""
    families = Families(connection)
    amended = set(connection.scalars(select(links.c.target_id).filter_by(relation="amends")))
    no_bills = select(documents.c.document_id).where(
        documents.c.latest, documents.c.direction.is_(None), documents.c.schema != "none"
    )
    for record in filter(None, map(families.record, connection.scalars(no_bills).all())):
        save_terms(families, record)
        if record.document_id in amended:
            save_table_keys(families, record)


def migrate(connection: Connection) -> None:
    context.configure(connection=connection, render_as_batch=True)
    before = context.get_context().get_current_revision()
    context.run_migrations()
    if before and before < FIRST_WITH_TABLE_KEYS and context.get_context().get_current_revision() == FORMAT:
        fill_table_keys(connection)
        fill_terms(connection)


migrate(context.config.attributes["connection"])
