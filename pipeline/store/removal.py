"""Delete documents: their originals, pages, records, search entries and what reviewers said of them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, bindparam, func, select

from pagemill.pipeline.intake.inputs import name_in
from pagemill.pipeline.store import tables
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.containers import containers_of, files_only_in
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.store.sql import is_postgres, rows_among, writing
from pagemill.pipeline.store.tables import arrivals, documents, inputs, links, passage_text, passages
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.document import Document, DocumentKey
from pagemill.pipeline.types.errors import ConflictError, UsageError

DELETED_AT_ONCE = 200  # so that a piece is not written again for each of its documents
_REJECTED_ARRIVALS = (
    select(arrivals.c.uri, documents.c.document_id, documents.c.tenant)
    .join(documents, documents.c.file_key == arrivals.c.file_key)
    .filter_by(page_count=0, version=1, latest=True)
    .where((documents.c.status == "rejected") | (documents.c.status == "failed"))
)
_REJECTED_FROM_URI = _REJECTED_ARRIVALS.where(
    arrivals.c.uri == bindparam("uri"), documents.c.tenant == bindparam("tenant")
)
# Each deletion runs inside it, in the same transaction. It is given the tenant, and the ids that are to go.
Mending = Callable[[Transaction, str, list[str]], AbstractContextManager[None]]


def delete(catalog: Catalog, document_id: str, mending: Mending) -> int:
    """Every version of it, its parts, and what came only inside it. Returns how many documents that made."""
    if parent := catalog.version(document_id).parent_id:
        raise UsageError("is_a_part", f"It is part of one file with others. Delete that file: {parent}.")
    return _delete_all(catalog.storage, {catalog.tenant: [document_id]}, mending, skip_busy=False)


def expire(storage: Storage, days: int, tenant: str | None, mending: Mending) -> int:
    """Delete the documents whose last arrival is more than so many days ago."""
    last = func.max(arrivals.c.received_at)
    old = select(*documents.c["tenant", "document_id"]).join(arrivals, arrivals.c.file_key == documents.c.file_key)
    old = old.where(documents.c.parent_id.is_(None))
    if tenant:
        old = old.where(documents.c.tenant == tenant)
    old = old.group_by(*documents.c["tenant", "document_id"]).having(last < datetime.now(UTC) - timedelta(days))
    ids_by_tenant = defaultdict(list)
    with storage.engine.connect() as connection:
        for row in connection.execute(old.order_by(last)):  # those that came together share their pieces
            ids_by_tenant[row.tenant].append(row.document_id)
    return _delete_all(storage, ids_by_tenant, mending, skip_busy=True)


def uris_of_rejections(tx: Transaction, tenant: str, uris: Collection[str]) -> set[str]:
    """Those from which a file came that could not be opened."""
    rows = rows_among(tx.connection, _REJECTED_ARRIVALS, arrivals.c.uri, uris)
    return {row.uri for row in rows if row.tenant == tenant}


def forget_rejections(
    tx: Transaction, files: Files, tenant: str, uri: str, successor: Document
) -> list[tuple[Document, str]]:
    """Delete what came from `uri` before and could not be opened, unless the same bytes came from elsewhere too.

    Returns each of those that now has a name which none of its sources has, with the URI of one of them.
    """
    misnamed = []
    rejected = tx.connection.execute(_REJECTED_FROM_URI, {"tenant": tenant, "uri": uri})
    for document_id in {row.document_id for row in rejected} - {successor.document_id}:
        tx.require_tenant_lock()
        document = tx.documents.get(DocumentKey(document_id, 1)).document
        if tx.queue.is_in_progress([document_id]):
            continue
        of_file = arrivals.c.file_key == document.file_key
        tx.connection.execute(arrivals.delete().where(of_file, arrivals.c.uri == uri))
        others = tx.connection.scalars(select(arrivals.c.uri).where(of_file).order_by(arrivals.c.id)).all()
        if not others:
            _delete_files(tx, files, tenant, _delete_rows(tx.connection, [document_id]))
        elif document.name not in map(name_in, others):
            misnamed.append((document, others[0]))
    return misnamed


def erase_files(tx: Transaction, files: Files, tenant: str, file_keys: Collection[str]) -> None:
    """The originals and pages of files that no document has. It needs the tenant's lock."""
    if file_keys:
        files.erase_pages(file_keys, tx.pieces.remove(file_keys) | tx.pieces.unknown(files.pieces_of(tenant)))
        _delete_files(tx, files, tenant, file_keys)


def _delete_all(storage: Storage, ids_by_tenant: Mapping[str, list[str]], mending: Mending, skip_busy: bool) -> int:
    storage.files.sweep()
    count = 0
    for tenant, ids in ids_by_tenant.items():
        for start in range(0, len(ids), DELETED_AT_ONCE):
            with storage.transaction(tenant) as tx:
                idle = _idle_with_contents(tx, ids[start : start + DELETED_AT_ONCE], skip_busy)
                with mending(tx, tenant, idle):
                    _delete(tx, storage.files, tenant, idle)
            count += len(idle)
    if count and not is_postgres(storage.engine):
        with writing(storage.engine) as connection:  # until it is merged, the index still holds the words
            connection.exec_driver_sql("PRAGMA secure_delete = ON")
            connection.exec_driver_sql("INSERT INTO passage_text (passage_text) VALUES ('optimize')")
        with storage.engine.connect() as connection:
            connection.connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return count


def _idle_with_contents(tx: Transaction, ids: Sequence[str], skip_busy: bool) -> list[str]:
    idle = set()
    for document_id in ids:
        with_contents = _with_contents(tx.connection, document_id)
        # A job at work on an exhibit's agreement would quote the exhibit again.
        if not tx.queue.is_in_progress([*with_contents, *tx.families.targets(with_contents, "attached_to")]):
            idle.update(with_contents)
        elif not skip_busy:
            raise ConflictError("in_progress", "A job was at work on it in the last 15 minutes. Let that finish.")
    return sorted(idle)


def _with_contents(connection: Connection, document_id: str) -> list[str]:
    own = select(documents.c.file_key).filter_by(document_id=document_id).correlate(None)
    parts = documents.c.file_key.in_(own) & (documents.c.parent_id == document_id)
    members = documents.c.file_key.in_(files_only_in(connection, set(connection.scalars(own))))
    query = select(documents.c.document_id).where((documents.c.document_id == document_id) | parts | members)
    return list(connection.scalars(query.distinct()))


def _delete(tx: Transaction, files: Files, tenant: str, ids: list[str]) -> None:
    """Files go before the commit: should that fail, the deletion can be repeated, and no file is left unnamed."""
    connection = tx.connection
    job_ids = set(connection.scalars(select(inputs.c.job_id).where(inputs.c.document_id.in_(ids))))
    keys = _delete_rows(connection, ids)
    # The mail or archive that it came in holds a copy of it.
    containers = containers_of(connection, keys)
    connection.execute(arrivals.delete().where(arrivals.c.file_key.in_(keys)))
    connection.execute(tables.pages.delete().where(tables.pages.c.file_key.in_(keys)))
    erase_files(tx, files, tenant, keys)
    _delete_files(tx, files, tenant, containers)
    for job_id in job_ids:
        files.delete_report(job_id)


def _delete_files(tx: Transaction, files: Files, tenant: str, file_keys: Collection[str]) -> None:
    tx.leases.note_deletion(tenant, file_keys)
    for key in file_keys:
        files.delete(key)


def _delete_rows(connection: Connection, ids: list[str]) -> set[str]:
    """Returns the file keys that no document has any more."""
    if not is_postgres(connection):
        connection.exec_driver_sql("PRAGMA secure_delete = ON")
    keys = set(connection.scalars(select(documents.c.file_key).where(documents.c.document_id.in_(ids))))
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
    return keys - set(connection.scalars(select(documents.c.file_key).where(documents.c.file_key.in_(keys))))
