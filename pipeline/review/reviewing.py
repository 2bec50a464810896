"""The review queue, and the transaction that publishes a review."""

from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any, Literal

from sqlalchemy import case, func, select

from pagemill.pipeline.doctypes.registry import schema_of
from pagemill.pipeline.extraction.validation import Validator
from pagemill.pipeline.intake.vendor_list import Vendors
from pagemill.pipeline.review.request import ReviewRequest
from pagemill.pipeline.review.revising import corrected_fields, lessons_from, revised
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import writing
from pagemill.pipeline.store.entries import Published
from pagemill.pipeline.store.history import history_of
from pagemill.pipeline.store.ledger import Ledger
from pagemill.pipeline.store.tables import decisions, documents, lessons
from pagemill.pipeline.types.direction import Direction, signed_amount
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import ConflictError, UsageError
from pagemill.pipeline.types.record import Frozen, Record
from pagemill.pipeline.types.settings import Policy, Urgency

BANDS = ("urgent", "normal", "audit", "parked")
LONG_PAST = 90  # days after which a missed deadline is no longer pressing


class Waiting(Frozen):
    """`review_by` is the top band's time limit. A `parked` record has been looked at, and left in review."""

    document_id: str
    version: int
    revision: int
    name: str
    kind: str
    amount: float | None
    currency: str | None
    direction: Direction | None
    deadline: str | None
    band: Literal["urgent", "normal", "audit", "parked"]
    review_by: datetime | None
    is_late: bool


class ReviewQueue(Frozen):
    count: int
    late: int
    items: list[Waiting]


def review_queue(catalog: Catalog, urgency: Urgency, most: int) -> ReviewQueue:
    """By band, and within one by money at stake, whichever way it goes, and then by deadline."""
    column, now, allowed = documents.c, datetime.now(UTC), timedelta(hours=urgency.hours)
    soon = column.deadline.between(
        str(date.today() - timedelta(LONG_PAST)), str(date.today() + timedelta(urgency.days))
    )
    band = case((column.audit, 2), (column.reviewed, 3), ((column.amount >= urgency.amount) | soon, 0), else_=1)
    waiting = catalog.mine & column.latest & ((column.status == "needs_review") | column.audit)
    shown = column[
        "document_id", "version", "revision", "name", "amount", "currency", "direction", "deadline", "published_at"
    ]
    query = select(*shown, column.schema.label("kind"), band.label("band")).where(waiting).limit(most)
    query = query.order_by("band", column.amount.desc().nulls_last(), column.deadline.nulls_last(), column.published_at)
    is_late = (band == 0) & (column.published_at < now - allowed)
    with catalog.engine.connect() as connection:
        count, late = connection.execute(select(func.count(), func.count().filter(is_late)).where(waiting)).one()
        rows = connection.execute(query).all()
    limits = [row.published_at + allowed if row.band == 0 else None for row in rows]
    items = [
        Waiting.model_validate(
            row._asdict()
            | {"amount": signed_amount(row.amount, row.direction), "band": BANDS[row.band]}
            | {"review_by": limit, "is_late": bool(limit and limit < now)}
        )
        for row, limit in zip(rows, limits, strict=True)
    ]
    return ReviewQueue(count=count, late=late, items=items)


def validator_of(record: Record, vendors: Vendors | None) -> Validator:
    """By the schema and the policy that made the record."""
    return Validator(schema_of(record), Policy(**record.provenance.get("policy", {})), vendors)


def review(catalog: Catalog, document: Document, request: ReviewRequest, by: str, vendors: Vendors | None) -> Record:
    record = catalog.record(document)
    stale = ConflictError("stale_revision", "The record has changed since it was loaded. Load it again.")
    if record.revision != request.expected_revision:
        raise stale
    if record.status in ("split", "failed") or not record.coverage.pages:
        raise UsageError("not_reviewable", f"A record that is {record.status} has nothing to review.")
    validator = validator_of(record, vendors)
    source = cache(lambda: validator.schema.type.source(catalog.read(document)))
    fields = corrected_fields(record, request, source, validator)
    learnt = [
        {"tenant": catalog.tenant, "document_id": document.document_id, "lesson": one}
        for one in lessons_from(record, fields, source)
    ]
    changes: dict[str, Any] = {
        name: {"before": record.value(name), "after": fields[name].value, "status": fields[name].status}
        for name in (*request.confirmed, *request.corrections)
    }
    with writing(catalog.engine) as connection:
        ledger = Ledger(connection)
        standing = ledger.standing(document)
        if standing is None or standing.current.revision != request.expected_revision:
            raise stale
        draft = Published.of(document, record.model_copy(update={"fields": fields}))
        history, first = history_of(connection, catalog.tenant, draft, bool(vendors))
        history += [issue for issue in record.issues if issue.code == "layout_changed"]
        ledger.publish(
            Published.of(document, revised(record, fields, request, by, validator, history)),
            standing.current,
            reviewed=True,
            duplicate_of=first,
        )
        logged = {"tenant": catalog.tenant, "document_id": document.document_id, "version": document.version, "by": by}
        logged |= {
            "revision": record.revision + 1,
            "at": datetime.now(UTC),
            "decision": request.decision,
            "changes": changes,
        }
        logged |= {
            "schema": record.schema_name,
            "was_audit": record.audit,
            "seconds": request.seconds,
            "vendor": draft.facets.vendor,
        }
        connection.execute(
            decisions.insert(), logged | {"corrected": any(one["before"] != one["after"] for one in changes.values())}
        )
        if learnt:
            connection.execute(lessons.insert(), learnt)
    return catalog.record(document)
