"""The log of reviewers' decisions, and what is learnt from it."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, select

from pagemill.pipeline.extraction.lessons import Lesson, Spot
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.tables import decisions, documents, lessons

MOST_LESSONS = 1000  # they travel with each batch


def lessons_of(connection: Connection, tenant: str) -> list[Lesson]:
    """The newest, oldest first."""
    newest = select(lessons.c.lesson).filter_by(tenant=tenant).order_by(lessons.c.id.desc()).limit(MOST_LESSONS)
    return [
        Lesson(field, text, vendor, spot and Spot(*spot)) for field, text, vendor, spot in connection.scalars(newest)
    ][::-1]


def decision_log(catalog: Catalog, **where: str) -> Iterator[dict[str, Any]]:
    with catalog.engine.connect() as connection:
        query = select(decisions).filter_by(tenant=catalog.tenant, **where).order_by(decisions.c.id)
        yield from (row._asdict() for row in connection.execute(query))


def labels_of(catalog: Catalog) -> Iterator[dict[str, Any]]:
    """Each field that a reviewer confirmed, corrected or marked absent, as `evaluate` reads labels."""
    for record in catalog.records(documents.c.document_id.in_(select(decisions.c.document_id))):
        values = {
            name: field.value for name, field in record.fields.items() if field.reviewed and field.status != "ambiguous"
        }
        items = values.pop("line_items", None)
        values |= {"line_count": len(items)} if isinstance(items, list) else {}
        if values:
            yield {"document_id": record.document_id, "fields": values}
