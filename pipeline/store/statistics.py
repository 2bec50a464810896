"""Counts for the dashboard and for a job's report."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import func, select

from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.queue import SAME_VERSION, SET_ASIDE
from pagemill.pipeline.store.tables import IS_IN_TABLE, IS_LISTED, decisions, documents, inputs, jobs, pages, records
from pagemill.pipeline.types.errors import NotFoundError
from pagemill.pipeline.types.record import Record


class KindCounts(NamedTuple):
    kind: str
    documents: int
    sent_to_review: int
    accepted: int


class VendorCounts(NamedTuple):
    vendor: str
    recent_corrected: int
    recent: int
    earlier_corrected: int
    earlier: int


class DecisionRow(NamedTuple):
    document_id: str
    seconds: float | None
    was_audit: bool
    corrected: bool
    decision: str


class JobRow(NamedTuple):
    id: int
    tenant: str
    started_at: datetime
    finished_at: datetime | None
    figures: dict[str, Any]


class PageCount(NamedTuple):
    route: str
    status: str
    poor: bool
    pages: int


class JobStatistics(NamedTuple):
    """`failures` are records that failed, were rejected, or have a failed page."""

    job: JobRow
    statuses: dict[str, int]
    page_counts: list[PageCount]
    failures: list[Record]
    set_aside: int
    retries: int


def count_by_kind(catalog: Catalog) -> list[KindCounts]:
    was_held = select(records.c.revision).where(
        records.c.document_id == documents.c.document_id,
        records.c.version == documents.c.version,
        records.c.status == "needs_review",
    )
    query = select(
        documents.c.schema,
        func.count(),
        func.count().filter((documents.c.status == "needs_review") | ((documents.c.revision > 1) & was_held.exists())),
        func.count().filter(documents.c.status == "accepted"),
    )
    query = query.where(catalog.of_tenant, IS_LISTED).group_by(documents.c.schema)
    return list(map(KindCounts._make, _rows(catalog, query)))


def count_by_status(catalog: Catalog) -> dict[str, int]:
    query = select(documents.c.status, func.count()).where(catalog.of_tenant, IS_LISTED, IS_IN_TABLE)
    return dict(_rows(catalog, query.group_by(documents.c.status)))


def count_by_vendor(catalog: Catalog, recent_since: datetime) -> list[VendorCounts]:
    """Of the vendors that have had a record corrected."""
    was_corrected = documents.c.document_id.in_(select(decisions.c.document_id).filter_by(corrected=True, undone=False))
    vendors = select(documents.c.vendor).where(was_corrected).correlate(None)
    is_recent = documents.c.received_at > recent_since
    query = select(
        documents.c.vendor,
        func.count().filter(is_recent & was_corrected),
        func.count().filter(is_recent),
        func.count().filter(~is_recent & was_corrected),
        func.count().filter(~is_recent),
    )
    query = query.where(catalog.of_tenant, IS_LISTED, documents.c.vendor.in_(vendors)).group_by(documents.c.vendor)
    return list(map(VendorCounts._make, _rows(catalog, query)))


def decision_rows(catalog: Catalog) -> list[DecisionRow]:
    query = select(*decisions.c[*DecisionRow._fields]).filter_by(tenant=catalog.tenant, undone=False)
    return list(map(DecisionRow._make, _rows(catalog, query.order_by(decisions.c.id))))


def find_job(catalog: Catalog, job_id: int | None) -> int:
    """The tenant's job of that number, or else its last."""
    query = select(func.max(jobs.c.id)).where(jobs.c.tenant == catalog.tenant)
    if job_id:
        query = query.where(jobs.c.id == job_id)
    with catalog.storage.engine.connect() as connection:
        found = connection.scalar(query)
    if not found:
        raise NotFoundError("no_job", "The store has no such job.")
    return found


def job_statistics(storage: Storage, job_id: int, max_failures: int) -> JobStatistics:
    of_job = inputs.c.job_id == job_id
    files = select(documents.c.file_key).select_from(inputs.join(documents, SAME_VERSION)).where(of_job)
    is_own = documents.c.file_key.in_(files.correlate(None)) & IS_LISTED
    by_status = select(documents.c.status, func.count()).where(is_own).group_by(documents.c.status)
    page_kind = pages.c["route", "status", "poor"]
    by_page_kind = select(*page_kind, func.count()).where(pages.c.file_key.in_(files)).group_by(*page_kind)
    with_failed_page = select(pages.c.file_key).where(pages.c.status == "failed", pages.c.file_key.in_(files))
    has_failure = documents.c.status.in_(["failed", "rejected"]) | documents.c.file_key.in_(with_failed_page)
    is_current = [records.c[name] == documents.c[name] for name in ("document_id", "version", "revision")]
    failures = select(records.c.body).where(is_own, has_failure, *is_current).limit(max_failures)
    attempts = select(func.count().filter(inputs.c.state == SET_ASIDE), func.sum(inputs.c.attempts)).where(of_job)
    with storage.engine.connect() as connection:
        job = connection.execute(select(*jobs.c[*JobRow._fields]).filter_by(id=job_id)).first()
        if job is None or job.figures is None:
            raise NotFoundError("no_job", f"Job {job_id} has no figures yet.")
        set_aside, retries = connection.execute(attempts).one()
        return JobStatistics(
            job=JobRow._make(job),
            statuses=dict(connection.execute(by_status).all()),
            page_counts=list(map(PageCount._make, connection.execute(by_page_kind))),
            failures=list(map(Record.model_validate_json, connection.scalars(failures))),
            set_aside=set_aside,
            retries=retries or 0,
        )


def _rows(catalog: Catalog, query: Any) -> list[Any]:
    with catalog.storage.engine.connect() as connection:
        return list(connection.execute(query))
