"""Fill in the columns that migrations have added, where present code must work out their values."""

from sqlalchemy import Connection, select, tuple_

from pagemill.pipeline.jobs.families import save_table_keys, save_terms
from pagemill.pipeline.store.families import Families
from pagemill.pipeline.store.sql import update_all
from pagemill.pipeline.store.table_keys import table_keys
from pagemill.pipeline.store.tables import documents, links, records
from pagemill.pipeline.types.record import Record

BATCH = 500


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
