"""Delete documents: their originals, pages, records, search entries and what reviewers said of them."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, func, select

from pagemill.pipeline.store import tables
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.containers import containers_of, files_only_in
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.sql import is_postgres, writing
from pagemill.pipeline.store.tables import arrivals, documents, inputs, links, passage_text, passages
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.errors import ConflictError, UsageError

# Each deletion runs inside it, in the same transaction. It is given the tenant, and the ids that are to go.
Mending = Callable[[Transaction, str, list[str]], AbstractContextManager[None]]


def delete(catalog: Catalog, document_id: str, mending: Mending) -> int:
    """Every version of it, its parts, and what came only inside it. Returns how many documents that made."""
    if parent := catalog.version(document_id).parent_id:
        raise UsageError("is_a_part", f"It is part of one file with others. Delete that file: {parent}.")
    return _delete_all(catalog.storage, [document_id], mending, skip_busy=False)


def expire(storage: Storage, days: int, tenant: str | None, mending: Mending) -> int:
    """Delete the documents whose last arrival is more than so many days ago."""
    last = func.max(arrivals.c.received_at)
    old = select(documents.c.document_id).join(arrivals, arrivals.c.file_key == documents.c.file_key)
    old = old.where(documents.c.parent_id.is_(None))
    if tenant:
        old = old.where(documents.c.tenant == tenant)
    old = old.group_by(documents.c.document_id).having(last < datetime.now(UTC) - timedelta(days))
    with storage.engine.connect() as connection:
        ids = connection.scalars(old).all()
    return _delete_all(storage, ids, mending, skip_busy=True)


def _delete_all(storage: Storage, ids: Iterable[str], mending: Mending, skip_busy: bool) -> int:
    count = 0
    for document_id in ids:
        with writing(storage.engine) as connection:
            ids_to_delete = _with_contents(connection, document_id)
            tx = Transaction(connection)
            # A job at work on an exhibit's agreement would quote the exhibit again.
            if not tx.queue.is_in_progress([*ids_to_delete, *tx.families.targets(ids_to_delete, "attached_to")]):
                tenant = connection.scalar(select(documents.c.tenant).filter_by(document_id=document_id))
                with mending(tx, tenant or "", ids_to_delete):
                    count += _delete(connection, storage, ids_to_delete)
            elif not skip_busy:
                raise ConflictError("in_progress", "A job was at work on it in the last 15 minutes. Let that finish.")
    if count and not is_postgres(storage.engine):
        with writing(storage.engine) as connection:  # until it is merged, the index still holds the words
            connection.exec_driver_sql("PRAGMA secure_delete = ON")
            connection.exec_driver_sql("INSERT INTO passage_text (passage_text) VALUES ('optimize')")
        with storage.engine.connect() as connection:
            connection.connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return count


def _with_contents(connection: Connection, document_id: str) -> list[str]:
    own = select(documents.c.file_key).filter_by(document_id=document_id).correlate(None)
    parts = documents.c.file_key.in_(own) & (documents.c.parent_id == document_id)
    members = documents.c.file_key.in_(files_only_in(connection, set(connection.scalars(own))))
    query = select(documents.c.document_id).where((documents.c.document_id == document_id) | parts | members)
    return list(connection.scalars(query.distinct()))


def _delete(connection: Connection, storage: Storage, ids: list[str]) -> int:
    """Files go before the commit: should that fail, the deletion can be repeated, and no file is left unnamed."""
    if not is_postgres(connection):
        connection.exec_driver_sql("PRAGMA secure_delete = ON")
    keys = set(connection.scalars(select(documents.c.file_key).where(documents.c.document_id.in_(ids))))
    job_ids = set(connection.scalars(select(inputs.c.job_id).where(inputs.c.document_id.in_(ids))))
    rowids = select(passages.c.rowid).where(passages.c.document_id.in_(ids))
    connection.execute(passage_text.delete().where(passage_text.c.rowid.in_(rowids)))
    for table in (
        passages,
        tables.records,
        tables.decisions,
        tables.lessons,
        tables.drafts,
        tables.claims,
        tables.requests,
        tables.record_keys,
        tables.name_links,
        inputs,
        links,
        documents,
    ):
        connection.execute(table.delete().where(table.c.document_id.in_(ids)))
    for table in (links, tables.name_links):
        connection.execute(table.delete().where(table.c.target_id.in_(ids)))
    keys -= set(connection.scalars(select(documents.c.file_key).where(documents.c.file_key.in_(keys))))
    # The mail or archive that it came in holds a copy of it.
    containers = containers_of(connection, keys)
    connection.execute(arrivals.delete().where(arrivals.c.file_key.in_(keys)))
    connection.execute(tables.pages.delete().where(tables.pages.c.file_key.in_(keys)))
    for key in filter(None, keys | containers):
        storage.files.delete(key)
    for job_id in job_ids:
        storage.files.delete_report(job_id)
    return len(ids)
