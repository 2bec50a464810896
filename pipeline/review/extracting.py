"""Extract a document again from its stored pages, taking them for one document as a reviewer has said."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import cache, partial

from pagemill.pipeline.doctypes.registry import schema_of
from pagemill.pipeline.extraction.document_type import Context
from pagemill.pipeline.extraction.extractor import Extractor
from pagemill.pipeline.extraction.lessons import Lesson
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.jobs.planning import MAX_LESSONS
from pagemill.pipeline.jobs.publishing import entry_for
from pagemill.pipeline.jobs.renditions import paged_file
from pagemill.pipeline.reading.processes import isolated_reader
from pagemill.pipeline.reading.reader import Reader
from pagemill.pipeline.review.desk import Desk
from pagemill.pipeline.review.revising import EXTRACTED_AGAIN
from pagemill.pipeline.store.entries import RecordEntry
from pagemill.pipeline.types.document import Document, ReadDocument
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.record import Fields, Issue, Record
from pagemill.pipeline.types.settings import LanguageModel


def extract_again(desk: Desk, documents: Sequence[Document], schema: Schema, reason: str) -> list[RecordEntry]:
    """Each is held, since nobody has seen its values. No language model is asked while the reviewer waits."""
    catalog = desk.catalog
    files = catalog.storage.files
    with catalog.reading() as tx:
        lessons = list(map(Lesson.from_json, tx.reviews.newest_lessons(catalog.tenant, MAX_LESSONS)))
    with ExitStack() as stack:
        reader = cache(lambda: stack.enter_context(closing(isolated_reader(desk.settings, catalog.tenant))))

        def read_again(document: Document, page: Page, words: slice) -> str:
            return reader().call(Reader.read_again, paged_file(files, document, page.reader), page, words)

        def embedded_xml(document: Document) -> bytes | None:
            """It speaks of the whole file."""
            if document.format != "pdf" or document.parent_id:
                return None
            return reader().call(Reader.embedded_invoice, files.original(document))

        extractor = Extractor(desk.settings.model_copy(update={"language_model": LanguageModel()}), read_again)
        entries = []
        for document in documents:
            read = catalog.read(document)
            context = Context(
                attachments=_attachments(desk, document),
                embedded_xml=cache(partial(embedded_xml, document)),
                lessons=lessons,
                vendors=desk.vendors,
                cuts=[document.first_page],
            )
            (extraction,) = extractor.records(read, schema, context)
            if corrected := _corrections(desk, document, schema_of(extraction.record)):  # now that its kind is known
                (extraction,) = extractor.records(read, schema, context._replace(corrected=corrected))
            record = extraction.record.held(Issue(code=EXTRACTED_AGAIN, message=reason))
            texts = {page.number: page.text for page in read.pages}
            entries.append(entry_for(document, record, texts, extraction.layout))
    return entries


def _attachments(desk: Desk, document: Document) -> list[ReadDocument]:
    catalog = desk.catalog
    with catalog.reading() as tx:
        links = sorted(tx.documents.links(document))
    ids = [
        link.document_id for link in links if (link.relation, link.target_id) == ("attached_to", document.document_id)
    ]
    attached = [catalog.version(document_id) for document_id in ids]
    return [catalog.read(attachment) for attachment in attached if attachment.page_count]


def _corrections(desk: Desk, document: Document, schema: Schema) -> Fields:
    """What reviewers settled of these same pages, as whatever kind, for the fields that this kind has too."""
    settled: Fields = {}
    last_of_each_kind: dict[str, Record] = {}
    for record in desk.catalog.revisions(document):
        if record.fields:
            last_of_each_kind.pop(record.schema_name, None)
            last_of_each_kind[record.schema_name] = record
    for record in last_of_each_kind.values():
        specs = schema_of(record).fields
        for name, field in record.fields.items():
            is_shared = name in schema.fields and schema.fields[name].type == specs[name].type
            if is_shared and field.reviewed and not field.derived_from:
                settled[name] = field
    return settled
