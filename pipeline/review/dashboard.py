"""How review is going for one tenant."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from math import sqrt
from statistics import median

from sqlalchemy import func, select

from pagemill.pipeline.store.catalog import LISTED, Catalog
from pagemill.pipeline.store.tables import decisions, documents, records
from pagemill.pipeline.types.record import Frozen
from pagemill.pipeline.types.settings import Prices, Rates

RECENT_DAYS = 7
FEWEST_CORRECTIONS = 3


class Kind(Frozen):
    """`sent_to_review` counts those that ever needed review, whatever became of them."""

    kind: str
    documents: int
    sent_to_review: int
    accepted: int


class VendorWarning(Frozen):
    """Shares of the vendor's invoices that were corrected: in the last week, and before."""

    vendor: str
    recent: float
    before: float


class Dashboard(Frozen):
    kinds: list[Kind]
    reviews: int
    median_review_seconds: float | None
    audited: int
    escaped_errors: int
    cost_per_accepted_record: float | None
    vendor_warnings: list[VendorWarning]


def dashboard(catalog: Catalog, prices: Prices, rates: Rates) -> Dashboard:
    column, count = documents.c, func.count
    was_held = select(records.c.revision).where(
        records.c.document_id == column.document_id,
        records.c.version == column.version,
        records.c.status == "needs_review",
    )
    by_kind = select(
        column.schema, count(), count().filter(was_held.exists()), count().filter(column.status == "accepted")
    )
    was_corrected = column.document_id.in_(select(decisions.c.document_id).where(decisions.c.corrected))
    is_recent = column.received_at > datetime.now(UTC) - timedelta(RECENT_DAYS)
    tallies = (
        count().filter(when & also) for when in (is_recent, ~is_recent) for also in (was_corrected, column.latest)
    )
    with catalog.engine.connect() as connection:
        rows = connection.execute(by_kind.where(catalog.mine, LISTED).group_by(column.schema)).all()
        made = connection.execute(
            select(*decisions.c["seconds", "was_audit", "corrected", "decision"]).filter_by(tenant=catalog.tenant)
        ).all()
        vendors = connection.execute(
            select(column.vendor, *tallies)
            .where(catalog.mine, LISTED, column.vendor.is_not(None))
            .group_by(column.vendor)
        ).all()
    kinds = [Kind.model_validate(dict(zip(Kind.model_fields, row, strict=True))) for row in rows]
    routes = defaultdict(int, catalog.status().routes)
    core_seconds = sum(routes.values()) * (rates.native + rates.extraction) + routes["ocr"] * (
        rates.ocr + rates.careful
    )
    review_seconds = sum(60 * prices.review_minutes if one.seconds is None else one.seconds for one in made)
    cost, accepted = (
        (core_seconds * prices.core_hour + review_seconds * prices.reviewer_hour) / 3600,
        sum(kind.accepted for kind in kinds),
    )
    timed = [one.seconds for one in made if one.seconds is not None]
    return Dashboard(
        kinds=kinds,
        reviews=len(made),
        median_review_seconds=median(timed) if timed else None,
        audited=sum(one.was_audit for one in made),
        escaped_errors=sum(one.was_audit and (one.corrected or one.decision == "reject") for one in made),
        cost_per_accepted_record=cost / accepted if accepted else None,
        vendor_warnings=[
            VendorWarning(vendor=vendor, recent=new / of_new, before=old / of_old)
            for vendor, new, of_new, old, of_old in vendors
            if has_jumped(new, of_new, old, of_old)
        ],
    )


def has_jumped(new: int, of_new: int, old: int, of_old: int) -> bool:
    """The recent share of corrections is two standard errors above the earlier one."""
    if new < FEWEST_CORRECTIONS or not of_old:
        return False
    share = (new + old) / (of_new + of_old)
    return new / of_new - old / of_old > 2 * sqrt(share * (1 - share) * (1 / of_new + 1 / of_old))
