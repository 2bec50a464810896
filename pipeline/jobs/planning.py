"""What a job must do for a document, given what the catalog already holds of it. Nothing here writes."""

from collections.abc import Sequence
from typing import NamedTuple

from pagemill.pipeline.extraction.lessons import Lesson
from pagemill.pipeline.intake.formats import CONTAINERS, RENDERED
from pagemill.pipeline.jobs.freshness import Freshness, is_superseded, is_up_to_date, schema_key_for
from pagemill.pipeline.jobs.tasks import Brief, Extract, Extracted, PagesRead, StoredPages
from pagemill.pipeline.store.entries import DocumentEntry, Input, PageEntry
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.record import Fields

MAX_LESSONS = 1000  # they travel with each batch


class Plan(NamedTuple):
    """For a document that needs work. `stored` has only the pages that need not be read again.

    If it `replaces_pages`, the catalog names the old pages until the new record is published, so that the evidence of
    the current record always fits the current pages. `read` is what its admission has already read of it.
    """

    input: Input
    stored: DocumentEntry
    schema_key: str
    brief: Brief
    config_hash: str
    attachments: Sequence[DocumentEntry]
    corrected: Fields
    cuts: tuple[int, ...]
    replaces_pages: bool
    read: PagesRead | None = None

    @property
    def document(self) -> Document:
        return self.stored.document

    def is_as_briefed(self, extracted: Extracted) -> bool:
        """It asks for no more than the worker knew, which extracted the document as soon as it was admitted."""
        is_same = self.document == extracted.document and self.schema_key == self.input.schema_key
        return is_same and not (self.attachments or self.corrected or self.cuts)

    def extract_task(self, pages: Sequence[PageEntry]) -> Extract:
        has_no_new_page = len(self.stored.pages) == self.document.page_count
        return Extract(
            stored=StoredPages.of(self.document, pages),
            tenant=self.input.tenant,
            brief=self.brief,
            attachments=tuple(StoredPages.of(other.document, other.pages) for other in self.attachments),
            corrected=self.corrected or None,
            is_indexed=has_no_new_page and self.stored.record.status in ("accepted", "needs_review"),
            cuts=self.cuts,
        )


class Planner:
    def __init__(self, tx: Transaction, freshness: Freshness) -> None:
        self._tx = tx
        self._documents = tx.documents
        self._freshness = freshness
        self._briefs: dict[tuple[str, str], Brief] = {}

    def brief(self, tenant: str, schema_key: str) -> Brief:
        if (tenant, schema_key) not in self._briefs:
            schema = self._freshness.schema(self._tx, schema_key)
            lessons = self._tx.reviews.newest_lessons(tenant, MAX_LESSONS) if schema.has_fields else []
            self._briefs[tenant, schema_key] = Brief(schema, list(map(Lesson.from_json, lessons)))
        return self._briefs[tenant, schema_key]

    def needs_admission(self, stored: DocumentEntry) -> bool:
        """The installed reader must count its pages before they can be read."""
        lacks_rendition = stored.document.format in RENDERED and not stored.pages
        return lacks_rendition or self._needs_new_pages(stored)

    def plan(self, job_input: Input, stored: DocumentEntry, page_count: int | None) -> Plan | None:
        """None if its record can stay. Stale pages are read again only with the installed reader's `page_count`.

        `stored` has its pages and links.
        """
        document = stored.document
        replaces_pages = page_count is not None and self._needs_new_pages(stored)
        if page_count and page_count != document.page_count and (replaces_pages or not stored.pages):
            document = document._replace(page_count=page_count)
            replaces_pages = True
        kept = DocumentEntry(document, stored.record, self._freshness.reusable_pages(stored, replaces_pages))

        schema_key = schema_key_for(job_input, stored.record)
        schema = self._freshness.schema(self._tx, schema_key)
        attachments = self._attachments(stored) if schema.has_fields else []
        config_hash = self._freshness.config_hash(schema_key, schema, job_input.tenant, attachments)
        if is_up_to_date(job_input, kept, schema_key, config_hash):
            return None

        cuts = self._reviewed_cuts(kept)
        if len(cuts) > 1 and not any(kind.is_splittable for kind in schema.types):
            return None
        if stored.record.given_kind and [kind.name for kind in schema.types] != [stored.record.given_kind]:
            return None
        return Plan(
            input=job_input,
            stored=kept,
            schema_key=schema_key,
            brief=self.brief(job_input.tenant, schema_key),
            config_hash=config_hash,
            attachments=attachments,
            corrected=self._corrected_fields(kept) if schema.has_fields else {},
            cuts=cuts,
            replaces_pages=replaces_pages,
        )

    def is_outdated(self, plan: Plan, stored: DocumentEntry) -> bool:
        """Another job or a reviewer has been at the document or its attachments since the plan was made."""
        record = stored.record
        return (
            bool(record.reviewed and record.revision != plan.stored.record.revision)
            or (plan.replaces_pages and self._documents.has_reviewed_pages(stored.document))
            or self._reviewed_cuts(stored) != plan.cuts
            or is_superseded(plan.input, record)
            or schema_key_for(plan.input, record) != plan.schema_key
            or (plan.brief.schema.has_fields and _pages_of(self._attachments(stored)) != _pages_of(plan.attachments))
        )

    def _needs_new_pages(self, stored: DocumentEntry) -> bool:
        """Pages that a reviewer has worked on stay as they are, since their evidence is offsets into that text."""
        is_stale = any(map(self._freshness.is_stale, stored.pages))
        return is_stale and not self._documents.has_reviewed_pages(stored.document)

    def _reviewed_cuts(self, stored: DocumentEntry) -> tuple[int, ...]:
        """Once a part is reviewed, its file is never cut elsewhere."""
        if stored.record.status != "split":
            return (1,) if stored.record.is_whole else ()
        parts = self._documents.parts(stored.document)
        if not any(part.record.reviewed for part in parts):
            return ()
        return tuple(sorted(part.document.first_page for part in parts))

    def _corrected_fields(self, stored: DocumentEntry) -> Fields:
        if not stored.record.revision:
            return {}
        fields = self._documents.record(stored.document).fields
        return {name: field for name, field in fields.items() if field.reviewed}

    def _attachments(self, stored: DocumentEntry) -> list[DocumentEntry]:
        attachments = []
        for link in sorted(stored.links):
            if link.relation != "attached_to" or link.target_id != stored.document.document_id:
                continue
            attachment = self._documents.current(link.document_id)
            if attachment and attachment.record.revision and attachment.document.format not in CONTAINERS:
                attachments.append(self._documents.with_pages(attachment))
        return attachments


def _pages_of(entries: Sequence[DocumentEntry]) -> dict[Document, set[PageEntry]]:
    return {entry.document: set(entry.pages) for entry in entries}
