"""The driver's bookkeeping: what each result means for the catalog.

Nothing here changes the driver's memory, so a transaction that fails can simply be run again.
"""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from sqlalchemy import Connection

from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.extraction.lessons import Lesson
from pagemill.pipeline.extraction.provenance import RETRY, bare_record
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.intake.formats import CONTAINERS
from pagemill.pipeline.jobs.admission import placeholder
from pagemill.pipeline.jobs.recipes import Recipes, is_overtaken, is_served, schema_key_for
from pagemill.pipeline.jobs.tasks import Admit, Admitted, Extracted, Site
from pagemill.pipeline.store.decisions import lessons_of
from pagemill.pipeline.store.entries import Input, Published, Receipt, Standing
from pagemill.pipeline.store.history import history_of
from pagemill.pipeline.store.ledger import Ledger
from pagemill.pipeline.store.queue import SET_ASIDE, Queue
from pagemill.pipeline.types.document import Document, ReadDocument
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.record import Field, Issue, Link, Record, RecordStatus


class Opened(NamedTuple):
    """A document that needs work. `standing` has only the receipts that hold.

    If it `replaces_pages`, the catalog names the old pages until the new record is published, so that the evidence of
    the current record always fits the current pages.
    """

    input: Input
    standing: Standing
    schema_key: str
    schema: Schema
    recipe: str
    attachments: Sequence[Standing]
    corrected: Mapping[str, Field]
    lessons: Sequence[Lesson]
    cuts: tuple[int, ...]
    replaces_pages: bool


class Ended(NamedTuple):
    """An input that has its records. `queued` is how many inputs it gave rise to."""

    input: Input
    document: Document
    statuses: Sequence[RecordStatus]
    cause: str | None = None
    was_known: bool = False
    queued: int = 0
    has_amendments: bool = False


class Clerk:
    def __init__(self, connection: Connection, site: Site, recipes: Recipes) -> None:
        self._connection, self._site, self._recipes = connection, site, recipes
        self.ledger, self.queue = Ledger(connection), Queue(connection)
        self._lessons = cache(partial(lessons_of, connection))

    def admit(self, admitted: Admitted) -> Opened | Ended:
        given, document, rejection, members = admitted
        if rejection and given.document and given.document.page_count:
            return self._open(given, None)  # it no longer opens, say for want of its password: its pages must do
        standing = self._arrive(given, document)
        if document.format and document.format != standing.document.format:
            standing = standing._replace(
                document=standing.document._replace(format=document.format, page_count=document.page_count)
            )
            self.ledger.note_opened(standing.document)
        given = given._replace(document=standing.document)
        if document.format in CONTAINERS:
            return self._unpack(given, standing, members)
        if not rejection:
            return self._open(given, document.page_count)
        if is_new := standing.current.status in (None, "rejected", "failed") and not standing.current.reviewed:
            self._reject(given, standing, rejection)
        self.queue.end([given])
        statuses: list[RecordStatus] = ["rejected"] if is_new else self.ledger.statuses(standing)
        return Ended(given, standing.document, statuses, rejection.message if is_new else None, not is_new)

    def open(self, given: Input) -> Opened | Ended | Admit:
        """`given` is a document in the store. If its pages are stale, the installed reader must count them first."""
        assert given.document
        standing = self.ledger.with_receipts(self._standing(given.document))
        lacks_rendition = standing.document.format == "docx" and not standing.receipts
        return Admit(given) if lacks_rendition or self._needs_new_pages(standing) else self._open(given, None)

    def _open(self, given: Input, page_count: int | None) -> Opened | Ended:
        """Stale pages are read again only with a `page_count` from the installed reader."""
        assert given.document
        stored = self.ledger.with_receipts(self._standing(given.document))
        current, document = stored.current, stored.document
        replaces_pages = page_count is not None and self._needs_new_pages(stored)
        if page_count and (replaces_pages or not stored.receipts) and page_count != document.page_count:
            document, replaces_pages = document._replace(page_count=page_count), True
        standing = Standing(document, current, self._kept_receipts(stored, replaces_pages))
        key = schema_key_for(given, current)
        schema = self._recipes.schema(self.queue, key)
        attachments = self._attachments(document) if schema.has_fields else []
        recipe = self._recipes.recipe(key, schema, given.tenant, attachments)
        cuts = self._settled_cuts(standing)
        splittable = next((one for one in schema.types if one.is_splittable), None)
        if is_served(given, standing, key, recipe) or (cuts and not splittable):
            self.queue.end([given])
            queued = self._refresh_agreements(given, given.links)
            return Ended(given, stored.document, self.ledger.statuses(standing), was_known=True, queued=queued)
        if cuts and splittable and schema.choices:
            schema = Schema(splittable.name, splittable)
        fields = self.ledger.record(document).fields if current.revision and schema.has_fields else {}
        corrected = {name: field for name, field in fields.items() if field.reviewed}
        lessons = self._lessons(given.tenant) if schema.has_fields else ()
        return Opened(given, standing, key, schema, recipe, attachments, corrected, lessons, cuts, replaces_pages)

    def publish(self, opened: Opened, extracted: Extracted, receipts: list[Receipt]) -> Opened | Ended | Admit:
        """`receipts` are of the pages that the records were made from."""
        given, (own, *parts), ledger = opened.input, extracted.records, self.ledger
        standing = self._standing(own.document)
        current = standing.current
        if self._is_outdated(opened, standing):
            return self.open(given)
        if opened.cuts and not parts:  # its failed record would hide the reviewed part
            return self.set_aside(given, Record.model_validate_json(own.body).issues[0].message)
        if opened.replaces_pages:
            ledger.replace_pages(own.document, receipts)
        is_latest: bool | None = True
        if not opened.cuts:
            is_split = parts or current.status == "split"
            is_latest = ledger.make_latest(own.document) if is_split or own.document.version > 1 else None
        made = {
            "input_id": given.id,
            "schema_key": opened.schema_key,
            "recipe": RETRY if extracted.may_pass else opened.recipe,
        }
        published = [self._publish_checked(given, own, standing, **made)]
        for part in parts:
            before = ledger.standing(part.document) or ledger.add(part.document, given.tenant)
            if before.current.reviewed and before.current.status:
                published.append(before.current.status)
            else:
                published.append(self._publish_checked(given, part, before, latest=is_latest, **made))
        self.queue.end([given])
        cause = Record.model_validate_json(own.body).issues[0].message if own.status == "failed" else None
        links = ledger.links(own.document)
        has_amendments = opened.schema.has_fields and any(link.relation == "amends" for link in links)
        upward = [Link(relation=one.relation, document_id=one.target_id) for one in links if not given.again]
        has_new_pages = not current.revision or set(receipts) != set(opened.standing.receipts)
        queued = self._refresh_agreements(given, upward if has_new_pages else given.links)
        return Ended(given, own.document, published[bool(parts) :], cause, False, queued, has_amendments)

    def set_aside(self, given: Input, cause: str) -> Ended:
        """It gets a failed record too, unless it has an earlier one, so that no input is without."""
        standing = self._arrive(given, given.document or placeholder(given))
        document, message = standing.document, f"It was set aside after repeated failures: {cause}"
        if not standing.current.revision:
            pages = [Page(number, "failed", "native", SET_ASIDE, detail=cause) for number in document.page_numbers]
            record = self._bare(
                given, ReadDocument(document, pages), "failed", issues=[Issue(code=SET_ASIDE, message=message)]
            )
            self.ledger.publish(record, standing.current, recipe=RETRY, schema_key=given.schema_key)
        statuses: list[RecordStatus] = ["failed"] * self.queue.is_waiting(given)  # it may have several such tasks
        self.queue.end([given], SET_ASIDE, cause)
        return Ended(given, document, statuses, message if statuses else None)

    def _standing(self, document: Document) -> Standing:
        standing = self.ledger.standing(document)
        assert standing
        return standing

    def _needs_new_pages(self, standing: Standing) -> bool:
        """Pages that a reviewer has worked on stay as they are, since their evidence is offsets into that text."""
        is_stale = any(map(self._recipes.is_stale, standing.receipts))
        return is_stale and not self.ledger.has_reviewed_pages(standing.document)

    def _kept_receipts(self, stored: Standing, replaces_pages: bool) -> tuple[Receipt, ...]:
        fresh = [receipt for receipt in stored.receipts if not self._recipes.is_stale(receipt)]
        if stored.document.format == "docx" and len(fresh) < len(stored.receipts):
            return () if replaces_pages else stored.receipts  # pages of two renditions do not fit together
        return tuple(filter(self._recipes.holds, fresh if replaces_pages else stored.receipts))

    def _settled_cuts(self, standing: Standing) -> tuple[int, ...]:
        """Once a part is reviewed, its file is never cut elsewhere."""
        parts = self.ledger.parts(standing.document) if standing.current.status == "split" else []
        if not any(part.current.reviewed for part in parts):
            return ()
        return tuple(sorted(part.document.first_page for part in parts))

    def _is_outdated(self, opened: Opened, standing: Standing) -> bool:
        """A later job or a reviewer has been at the document since it was opened."""
        given, current = opened.input, standing.current
        return (
            bool(current.reviewed and current.revision != opened.standing.current.revision)
            or (opened.replaces_pages and self.ledger.has_reviewed_pages(standing.document))
            or self._settled_cuts(standing) != opened.cuts
            or is_overtaken(given, current)
            or schema_key_for(given, current) != opened.schema_key
        )

    def _arrive(self, given: Input, document: Document, container: Document | None = None) -> Standing:
        known = self.ledger.standing(given.document) if given.document and not container else None
        standing = known or self.ledger.register(document, given.tenant)
        if container or (not known and self.queue.claim(given, standing.document)):
            self.ledger.note_arrival(standing.document, given.uri, given.metadata, container)
        for link in given.links:
            self.ledger.link(standing.document, link)
        return standing

    def _unpack(self, given: Input, standing: Standing, members: Sequence[Admitted]) -> Ended:
        parts, kept, container = [], [], standing.document
        for own, document, rejection, _ in members if self.queue.is_waiting(given) else ():
            member = self._arrive(own, document, container)
            parts.append(member.document.document_id)
            if rejection:
                self._reject(own, member, rejection)
            else:
                kept.append((own._replace(uri=parts[-1], document=member.document), str(given.id)))
        if parts:
            self.queue.add(kept)
            self.queue.end([given])
            record = self._bare(given, ReadDocument(container, []), "split", parts=list(dict.fromkeys(parts)))
            self.ledger.publish(record, standing.current)
            self.ledger.make_latest(container)
        causes = [member.rejection.message for member in members if member.rejection]
        return Ended(given, container, ["rejected"] * len(causes), " ".join(causes[:3]) or None, queued=len(kept))

    def _reject(self, given: Input, standing: Standing, rejection: UnreadableError) -> None:
        issues = [Issue(code=rejection.code, message=rejection.message)]
        record = self._bare(given, ReadDocument(standing.document, []), "rejected", issues=issues)
        self.ledger.publish(record, standing.current)
        self.ledger.make_latest(standing.document)

    def _bare(self, given: Input, read: ReadDocument, status: RecordStatus, **content: object) -> Published:
        schema = self._recipes.schema(self.queue, given.schema_key)
        return Published.of(read.document, bare_record(read, schema, status, **content))

    def _publish_checked(self, given: Input, record: Published, before: Standing, **columns: object) -> RecordStatus:
        issues, first = history_of(self._connection, given.tenant, record, bool(self._site.vendors(given.tenant)))
        if issues:
            held = Record.model_validate_json(record.body).held(*issues)
            record = Published.of(record.document, held, record.passages, record.layout)
        self.ledger.publish(record, before.current, duplicate_of=first, **columns)
        return record.status

    def _attachments(self, document: Document) -> list[Standing]:
        links = self.ledger.links(document)
        attached = sorted(
            link.document_id
            for link in links
            if (link.relation, link.target_id) == ("attached_to", document.document_id)
        )
        found = map(self.ledger.latest, attached)
        return [
            self.ledger.with_receipts(one)
            for one in found
            if one and one.current.revision and one.document.format not in CONTAINERS
        ]

    def _refresh_agreements(self, given: Input, links: Sequence[Link]) -> int:
        """An agreement's values may stand in its new attachment."""
        targets = (self.ledger.latest(link.document_id) for link in links if link.relation == "attached_to")
        again = [
            (
                Input(0, given.job_id, target.document.document_id, given.tenant, "none", target.document, again=True),
                str(given.id),
            )
            for target in targets
            if target and target.document.page_count and target.document.key != (given.document and given.document.key)
        ]
        if again:
            self.queue.schema_key(named_schema("none"))
            self.queue.add(again)
        return len(again)
