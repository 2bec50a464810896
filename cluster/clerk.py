"""The driver's bookkeeping: what each result means for the catalog.

Nothing here changes the driver's memory, so a transaction that fails can simply be run again.
"""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from sqlalchemy import Connection

from pagemill.cluster.recipes import Recipes, is_overtaken, is_served, schema_key_for
from pagemill.pipeline.document import Document, ReadDocument
from pagemill.pipeline.errors import UnreadableError
from pagemill.pipeline.extraction.lessons import Lesson
from pagemill.pipeline.extraction.provenance import RETRY, bare_record
from pagemill.pipeline.extraction.schemas import Schema
from pagemill.pipeline.intake import placeholder
from pagemill.pipeline.pages import Page
from pagemill.pipeline.reading.documents import CONTAINERS
from pagemill.pipeline.record import Field, Issue, Link, Record, RecordStatus
from pagemill.pipeline.store.decisions import lessons_of
from pagemill.pipeline.store.entries import Input, Published, Standing
from pagemill.pipeline.store.history import history_of
from pagemill.pipeline.store.ledger import Ledger
from pagemill.pipeline.store.queue import SET_ASIDE, Queue
from pagemill.pipeline.tasks import Admitted, Extracted, Site


class Opened(NamedTuple):
    """A document that needs work. `standing` has only the receipts that hold."""

    input: Input
    standing: Standing
    schema_key: str
    schema: Schema
    recipe: str
    attachments: Sequence[Standing]
    corrected: Mapping[str, Field]
    lessons: Sequence[Lesson]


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
            return self.open(given)
        if is_new := standing.current.status in (None, "rejected", "failed") and not standing.current.reviewed:
            self._reject(given, standing, rejection)
        self.queue.end([given])
        statuses: list[RecordStatus] = ["rejected"] if is_new else self.ledger.statuses(standing)
        return Ended(given, standing.document, statuses, rejection.message if is_new else None, not is_new)

    def open(self, given: Input) -> Opened | Ended:
        """`given` is a document in the store, whose pages are counted."""
        assert given.document
        standing = self.ledger.standing(given.document)
        assert standing
        current, document = standing.current, standing.document
        receipts = self.ledger.with_receipts(standing).receipts
        standing = standing._replace(receipts=tuple(filter(self._recipes.holds, receipts)))
        key = schema_key_for(given, current)
        schema = self._recipes.schema(self.queue, key)
        attachments = self._attachments(document) if schema.has_fields else []
        recipe = self._recipes.recipe(key, schema, given.tenant, attachments)
        parts = self.ledger.parts(document) if current.status == "split" else []
        if is_served(given, standing, parts, key, recipe):
            self.queue.end([given])
            return Ended(
                given,
                document,
                self.ledger.statuses(standing),
                was_known=True,
                queued=self._refresh_agreements(given, given.links),
            )
        fields = self.ledger.record(document).fields if current.revision and schema.has_fields else {}
        corrected = {name: field for name, field in fields.items() if field.reviewed}
        lessons = self._lessons(given.tenant) if schema.has_fields else ()
        return Opened(given, standing, key, schema, recipe, attachments, corrected, lessons)

    def publish(self, opened: Opened, extracted: Extracted) -> Opened | Ended:
        given, (own, *parts), ledger = opened.input, extracted.records, self.ledger
        standing = ledger.standing(own.document)
        assert standing
        current = standing.current
        former = ledger.parts(own.document) if current.status == "split" else []
        is_reviewed = current.reviewed and current.revision != opened.standing.current.revision
        is_settled = is_overtaken(given, current) or any(part.current.reviewed for part in former)
        if is_reviewed or is_settled or schema_key_for(given, current) != opened.schema_key:
            return self.open(given)  # a later job or a reviewer has been at it meanwhile
        is_latest = ledger.make_latest(own.document) if former or parts or own.document.version > 1 else None
        made = {
            "input_id": given.id,
            "schema_key": opened.schema_key,
            "recipe": RETRY if extracted.may_pass else opened.recipe,
        }
        published = [self._publish_checked(given, own, standing, **made)]
        for part in parts:
            before = ledger.standing(part.document) or ledger.add(part.document, given.tenant)
            published.append(self._publish_checked(given, part, before, latest=is_latest, **made))
        self.queue.end([given])
        cause = Record.model_validate_json(own.body).issues[0].message if own.status == "failed" else None
        links = ledger.links(own.document)
        has_amendments = opened.schema.has_fields and any(link.relation == "amends" for link in links)
        upward = [Link(relation=one.relation, document_id=one.target_id) for one in links if not given.again]
        queued = self._refresh_agreements(given, upward)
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
            self.queue.schema_key(Schema("none"))
            self.queue.add(again)
        return len(again)
