"""From a file's pages to its records: choose a schema, split, read the fields, verify them, and pass the gate."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from pagemill.models.calibration import PRECISION
from pagemill.models.language.protocol import ChatModel
from pagemill.pipeline.document import Document, ReadDocument
from pagemill.pipeline.extraction import gate, second_opinion
from pagemill.pipeline.extraction.choosing import unconfirmed
from pagemill.pipeline.extraction.classify import kind_of_document
from pagemill.pipeline.extraction.contract.reader import ContractReader
from pagemill.pipeline.extraction.invoice.boundaries import Part, parts_of
from pagemill.pipeline.extraction.invoice.embedded import compared
from pagemill.pipeline.extraction.invoice.history import layout_of
from pagemill.pipeline.extraction.invoice.reader import InvoiceReader
from pagemill.pipeline.extraction.invoice.vendors import Vendors
from pagemill.pipeline.extraction.language_tier import LanguageTier
from pagemill.pipeline.extraction.lessons import Lesson
from pagemill.pipeline.extraction.own_fields import own_field
from pagemill.pipeline.extraction.provenance import bare_record, provenance_of
from pagemill.pipeline.extraction.references import Dossier
from pagemill.pipeline.extraction.schemas import Schema
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.extraction.validation import Validator
from pagemill.pipeline.record import Field, Issue, Record, Verdict
from pagemill.pipeline.settings import Settings
from pagemill.pipeline.text.lexicon import OTHER

NO_MODEL = "It needs a language model, and none is configured."
_UNREAD = Field(status="processing_failed", reason="It was not found, but some pages were not read well.")
_OTHER_LANGUAGE = Issue(
    code=gate.UNSUPPORTED_LANGUAGE,
    message="Much of the text is in a language other than English, German, French or Spanish.",
)
_UNKNOWN_KIND = Issue(
    code="unknown_document_type",
    message="It is not plainly a contract or an invoice, so no fields were extracted. `--schema` can say which it is.",
)


class Context(NamedTuple):
    """What is known beside a document's own pages. `corrected` are the fields that a reviewer has settled."""

    attachments: Sequence[ReadDocument] = ()
    embedded_xml: Callable[[], bytes | None] = lambda: None
    corrected: Mapping[str, Field] = {}
    lessons: Sequence[Lesson] = ()
    vendors: Vendors | None = None
    cuts: Sequence[int] = ()  # the pages on which parts must begin


class Made(NamedTuple):
    document: Document
    record: Record
    layout: str | None = None


class Extractor:
    def __init__(
        self, settings: Settings, read_again: second_opinion.ReadAgain, model: ChatModel | None = None
    ) -> None:
        self._settings, self._read_again, self._model = settings, read_again, model

    def records(self, read: ReadDocument, schema: Schema, context: Context) -> list[Made]:
        """The file's own record, and then one for each part if it holds several invoices."""
        try:
            return self._records(read, schema, context)
        except Exception as error:  # noqa: BLE001 - one odd document must not stop a job of a million
            failure = Issue(code=gate.EXTRACTION_FAILED, message=f"Extraction failed: {type(error).__name__}: {error}")
            fields = dict.fromkeys(schema.fields, Field(status="processing_failed", reason=failure.message))
            issues = [failure, *gate.coverage_issues(read)]
            return [
                Made(read.document, self._record(Source(read), schema, issues, fields=fields | {**context.corrected}))
            ]

    def _records(self, read: ReadDocument, schema: Schema, context: Context) -> list[Made]:
        source, issues = Source(read), list(gate.coverage_issues(read))
        if schema.base == "auto":
            kind = kind_of_document(source) or ("invoice" if context.embedded_xml() else None)
            schema = Schema(kind or "none", kind or "none")
            issues += [] if kind else [*[_OTHER_LANGUAGE] * (OTHER in source.languages), _UNKNOWN_KIND]
        if not schema.has_fields:
            return [Made(read.document, self._record(source, schema, issues))]
        if schema.base != "invoice":
            return [self._extracted(source, schema, context, issues)]

        xml = context.embedded_xml()
        cuts = context.cuts or ([read.document.first_page] if xml or context.corrected else [])
        parts = [self._invoice(part, schema, context, xml) for part in parts_of(read, cuts)]
        if len(parts) == 1:
            return parts
        parent = bare_record(read, schema, "split", parts=[part.document.document_id for part in parts])
        return [Made(read.document, parent), *parts]

    def _invoice(self, part: Part, schema: Schema, context: Context, xml: bytes | None) -> Made:
        sheet = part.sheet
        issues = [*gate.coverage_issues(ReadDocument(sheet.document, sheet.pages)), *part.issues]
        reader = InvoiceReader(sheet, lessons=context.lessons)
        fields = reader.stated()
        issues += reader.issues
        if xml:
            fields, differences = compared(reader, fields, xml)
            issues += differences
        return self._extracted(sheet, schema, context, issues, fields)._replace(layout=layout_of(sheet, fields))

    def _extracted(
        self, source: Source, schema: Schema, context: Context, issues: list[Issue], stated: Mapping[str, Field] = {}
    ) -> Made:
        policy, dossier = self._settings.policy, Dossier(source, [Source(other) for other in context.attachments])
        issues += [_OTHER_LANGUAGE] * (OTHER in source.languages)
        for other in context.attachments:
            issues += gate.coverage_issues(other, f"{other.document.name}: ")
        all_read = gate.all_pages_read(issues)

        contract = ContractReader(dossier) if schema.base == "contract" else None
        fields = contract.stated() if contract else dict(stated)
        for name, spec in schema.own.items():
            fields[name] = own_field(dossier, spec) if spec.near else Field(status="processing_failed", reason=NO_MODEL)
        questions = {name: rule.question for name, rule in schema.rules.items() if rule.question}
        judged = dict.fromkeys(questions, Verdict(answer="unknown", reason=NO_MODEL))
        if self._language_tier:
            fields |= self._language_tier.fields(dossier, fields, schema, policy, context.lessons)
            judged = self._language_tier.verdicts(dossier, questions)
        critical = schema.critical(policy)
        fields = {
            name: self._verified(field, schema.fields[name].type if name in critical else None, dossier)
            for name, field in fields.items()
        }
        for name in schema.own.keys() - critical:
            if fields[name].status == "found" and (fields[name].confidence or 0) < PRECISION:
                fields[name] = unconfirmed(fields[name])
        fields |= context.corrected
        fields = contract.completed(fields) | dict(context.corrected) if contract else fields
        # What was not found may stand on a page that we could not read.
        fields = {
            name: _UNREAD
            if not all_read and fields[name].status == "not_found" and not fields[name].reviewed
            else fields[name]
            for name in schema.fields
        }

        content: dict[str, Any] = {"fields": fields}
        if schema.base != "invoice":
            content["sections"], absent = dossier.account(fields)
            issues += contract.issues if contract else ()
            issues += [issue for issue in absent if not any(issue.message == other.message for other in issues)]
        rules, found, error = Validator(schema, policy, context.vendors).findings(fields, judged, issues)
        return Made(
            source.document, self._record(source, schema, issues + found, rules=rules, error_estimate=error, **content)
        )

    def _record(self, source: Source, schema: Schema, issues: list[Issue], **content: Any) -> Record:
        read = ReadDocument(source.document, source.pages)
        status = gate.status_of(read, issues)
        is_sampled = schema.has_fields and gate.is_audited(source.document.document_id, self._settings.policy)
        return bare_record(
            read,
            schema,
            status,
            languages=list(source.languages),
            audit=status == "accepted" and is_sampled,
            issues=issues,
            provenance=provenance_of(schema, self._settings, source.pages),
            **content,
        )

    def _verified(self, field: Field, critical_type: second_opinion.ValueType | None, dossier: Dossier) -> Field:
        sources = [dossier.main, *dossier.attachments]
        by_id = {source.document.document_id: source for source in sources}
        for piece in field.evidence:
            if by_id[piece.document_id].page(piece.page).text[slice(*piece.offsets)] != piece.quotation:
                return Field(status="processing_failed", reason="Its quotation does not stand on its page.")
        if field.status != "found" or critical_type is None:
            return field
        if critical_type in second_opinion.REREAD_TYPES:
            return second_opinion.confirmed(field, critical_type, sources, self._read_again)
        if field.confidence is None:
            return field
        confidence = field.confidence * second_opinion.legibility(field, sources)
        return field.model_copy(update={"confidence": round(confidence, 4)})

    @cached_property
    def _language_tier(self) -> LanguageTier | None:
        settings = self._settings.language_model
        return LanguageTier(settings, self._model) if settings.enabled else None
