"""How review is going for one tenant."""

from datetime import UTC, datetime, timedelta
from math import sqrt
from statistics import median

from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.listings import count_by_route
from pagemill.pipeline.store.statistics import VendorCounts, count_by_kind, count_by_vendor, decision_rows
from pagemill.pipeline.types.record import Frozen
from pagemill.pipeline.types.settings import Prices, Rates

RECENT_DAYS = 7
FEWEST_CORRECTIONS = 3
REVIEWS = ("accept", "reject", "keep_in_review", "request_attachment")  # the log has undoing, reopening and cutting too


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
    kinds = [Kind(**counts._asdict()) for counts in count_by_kind(catalog)]
    standing = decision_rows(catalog)
    decisions = [decision for decision in standing if decision.decision in REVIEWS]
    vendors = count_by_vendor(catalog, recent_since=datetime.now(UTC) - timedelta(RECENT_DAYS))
    timed = [decision.seconds for decision in decisions if decision.seconds is not None]
    review_seconds = sum(timed) + (len(decisions) - len(timed)) * 60 * prices.review_minutes
    cost = (_core_seconds(catalog, rates) * prices.core_hour + review_seconds * prices.reviewer_hour) / 3600
    accepted = sum(kind.accepted for kind in kinds)
    audited = {decision.document_id for decision in standing if decision.was_audit}
    last_decisions = {decision.document_id: decision.decision for decision in decisions}
    wrong = {decision.document_id for decision in standing if decision.corrected}
    wrong.update(document_id for document_id, decision in last_decisions.items() if decision == "reject")
    return Dashboard(
        kinds=kinds,
        reviews=len(decisions),
        median_review_seconds=median(timed) if timed else None,
        audited=len(audited),
        escaped_errors=len(audited & wrong),
        cost_per_accepted_record=cost / accepted if accepted else None,
        vendor_warnings=[_warning(counts) for counts in vendors if has_jumped(counts)],
    )


def has_jumped(counts: VendorCounts) -> bool:
    """The recent share of corrections is two standard errors above the earlier one."""
    if counts.recent_corrected < FEWEST_CORRECTIONS or not counts.earlier:
        return False
    pooled = (counts.recent_corrected + counts.earlier_corrected) / (counts.recent + counts.earlier)
    standard_error = sqrt(pooled * (1 - pooled) * (1 / counts.recent + 1 / counts.earlier))
    shares = _warning(counts)
    return shares.recent - shares.before > 2 * standard_error


def _core_seconds(catalog: Catalog, rates: Rates) -> float:
    """That the tenant's pages took, by the capacity model."""
    routes = count_by_route(catalog)
    every_page = sum(routes.values()) * (rates.native + rates.extraction)
    return every_page + routes.get("ocr", 0) * (rates.ocr + rates.careful)


def _warning(counts: VendorCounts) -> VendorWarning:
    recent = counts.recent_corrected / counts.recent
    return VendorWarning(vendor=counts.vendor, recent=recent, before=counts.earlier_corrected / counts.earlier)
