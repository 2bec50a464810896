"""From a file's pages to its records: split and classify, read the fields, verify them, and pass the gate."""

import logging
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cached_property
from typing import Any, NamedTuple

from pagemill.models.fields.calibration import PRECISION
from pagemill.models.language.protocol import ChatModel
from pagemill.pipeline.extraction import gate, second_opinion
from pagemill.pipeline.extraction.choosing import unconfirmed
from pagemill.pipeline.extraction.cued_fields import NO_MODEL, read_cued_fields
from pagemill.pipeline.extraction.deadline import Deadline, Overdue
from pagemill.pipeline.extraction.document_type import Context, Part, Reading, classify
from pagemill.pipeline.extraction.handwritten import as_handwritten
from pagemill.pipeline.extraction.language_tier import LanguageTier
from pagemill.pipeline.extraction.provenance import bare_record, provenance_of
from pagemill.pipeline.extraction.references import Dossier
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.extraction.source import ReadAgain, Source
from pagemill.pipeline.extraction.validation import Validator
from pagemill.pipeline.types.document import Document, ReadDocument
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.logs import log_unexpected
from pagemill.pipeline.types.outages import raise_if_outage
from pagemill.pipeline.types.record import Field, Fields, Issue, Record, Verdict
from pagemill.pipeline.types.settings import Settings

log = logging.getLogger(__name__)
PAGES_IN_A_DEADLINE = 100
_UNREAD = Field(status="processing_failed", reason="It was not found, but some pages were not read well.")
_MISQUOTED = Field(status="processing_failed", reason="Its quotation does not stand on its page.")


class Extraction(NamedTuple):
    document: Document
    record: Record
    layout: str | None = None


class Extractor:
    def __init__(self, settings: Settings, read_again: ReadAgain, model: ChatModel | None = None) -> None:
        self._settings = settings
        self._deadline = Deadline()
        self._read_again = self._deadline.paused()(read_again)
        self._model = model

    def records(self, read: ReadDocument, schema: Schema, context: Context) -> list[Extraction]:
        """The file's own record, and then one for each part if it holds several documents."""
        seconds = self._settings.limits.page_seconds * (1 + len(read.pages) // PAGES_IN_A_DEADLINE)
        try:
            with self._deadline.of(seconds) if schema.has_fields else nullcontext():
                return self._records(Source(read), schema, context)
        except Overdue as overdue:
            timeout = TimeoutError(f"it took more than {seconds:g} seconds").with_traceback(overdue.__traceback__)
            return [self._failed(Source(read), schema, context, timeout)]
        except Exception as error:  # noqa: BLE001 - one odd document must not stop a job of a million
            return [self._failed(Source(read), schema, context, error)]

    def _records(self, source: Source, schema: Schema, context: Context) -> list[Extraction]:
        if not schema.has_fields:
            return [Extraction(source.document, self._record(source, schema, gate.coverage_issues(source.read)))]

        parts = [_whole(source, schema, context)] if len(context.cuts) == 1 else schema.type.split(source, context)
        if len(parts) == 1:
            return [self._extract(parts[0], _schema_of(parts, schema), context)]
        extractions = [self._extract_one_of_many(part, _schema_of([part], schema), context) for part in parts]
        ids = [extraction.document.document_id for extraction in extractions]
        common = _schema_of(parts, schema)._replace(choices=())  # a file of several types is `auto`
        parent = bare_record(source.read, common, "split", parts=ids)
        return [Extraction(source.document, parent), *extractions]

    def _extract_one_of_many(self, part: Part, schema: Schema, context: Context) -> Extraction:
        try:
            return self._extract(part, schema, context)
        except Exception as error:  # noqa: BLE001 - one odd document must not take the rest of its stack with it
            return self._failed(part.source, schema, context, error)

    def _extract(self, part: Part, schema: Schema, context: Context) -> Extraction:
        source = part.source
        if schema.choices:
            return Extraction(source.document, self._unclassified(part, schema))
        dossier = Dossier(source, [Source(other) for other in context.attachments])
        reading = schema.type.read(dossier, context._replace(read_again=self._read_again))
        issues = [*_input_issues(part, context), *reading.issues]
        fields = self._fields(reading, dossier, schema, context)
        if not gate.all_pages_read(issues):
            fields = _with_absences_unproven(fields)

        content: dict[str, Any] = {"fields": fields}
        if schema.type.is_prose:
            content["sections"], missing_exhibits = dossier.section_coverage(fields)
            known = {issue.message for issue in issues}
            issues += [issue for issue in missing_exhibits if issue.message not in known]
        validator = Validator(schema, self._settings.policy, context.vendors)
        findings = validator.findings(fields, self._verdicts(dossier, schema), issues)
        issues += findings.issues
        record = self._record(
            source, schema, issues, rules=findings.rules, error_estimate=findings.error_estimate, **content
        )
        return Extraction(source.document, record, reading.layout)

    def _fields(self, reading: Reading, dossier: Dossier, schema: Schema, context: Context) -> Fields:
        fields = {**reading.fields, **read_cued_fields(dossier, schema.own)}
        if schema.learnt:
            fields.update(schema.learnt.fields(dossier.main.read, schema, fields))
        if self._settings.language_model.enabled:
            with self._deadline.paused():
                policy = self._settings.policy
                fields.update(self._language_tier.fields(dossier, fields, schema, policy, context.lessons))
        reread = {name for name in reading.reread if fields[name] is reading.fields[name]}
        fields = {name: self._verified(name, field, schema, dossier, name in reread) for name, field in fields.items()}
        # A reviewer's word stands before anything is derived, and over anything that is.
        fields.update(context.corrected)
        fields = {**reading.derive(fields), **context.corrected}
        return {name: fields[name] for name in schema.fields}

    def _verified(self, name: str, field: Field, schema: Schema, dossier: Dossier, is_reread: bool) -> Field:
        sources = dossier.sources
        by_id = {source.document.document_id: source for source in sources}
        for piece in field.evidence:
            page = by_id[piece.document_id].page(piece.page)
            start, end = piece.offsets
            if page.text[start:end] != piece.quotation:
                return _MISQUOTED
        if field.status != "found":
            return field
        is_critical = name in schema.critical(self._settings.policy)
        if handwritten := as_handwritten(field, sources, is_critical):
            return handwritten
        if is_reread:
            return field
        if not is_critical:
            is_often_wrong = name in schema.own and (field.confidence or 0) < PRECISION
            return unconfirmed(field) if is_often_wrong else field
        kind = schema.fields[name].type
        if kind in second_opinion.REREAD_TYPES:
            return second_opinion.confirmed(field, kind, sources, self._read_again)
        if field.confidence is None:
            return field
        confidence = field.confidence * second_opinion.legibility(field, sources)
        try:
            confidence *= second_opinion.agreement(field, sources, self._read_again)
        except UnreadableError as error:
            return second_opinion.not_read_again(field, error)
        return field.model_copy(update={"confidence": round(confidence, 4)})

    def _verdicts(self, dossier: Dossier, schema: Schema) -> dict[str, Verdict]:
        questions = {name: rule.question for name, rule in schema.rules.items() if rule.question}
        if self._settings.language_model.enabled:
            with self._deadline.paused():
                return self._language_tier.verdicts(dossier, questions)
        return dict.fromkeys(questions, Verdict(answer="unknown", reason=NO_MODEL))

    def _unclassified(self, part: Part, schema: Schema) -> Record:
        names = ", ".join(sorted(choice.name for choice in schema.choices))
        message = (
            f"It is not plainly of one type ({names}), so no fields were extracted. A reviewer can give it its kind."
        )
        issues = _input_issues(part, Context())
        issues.append(Issue(code="unknown_document_type", message=message))
        return self._record(part.source, Schema(schema.type.name, schema.type), issues)

    def _failed(self, source: Source, schema: Schema, context: Context, error: Exception) -> Extraction:
        raise_if_outage(error)
        if isinstance(error, UnreadableError):
            cause = error.message
        else:
            log_unexpected(log, error, f"Extraction failed for document {source.document.document_id}")
            cause = f"{type(error).__name__}: {error}"
        failure = Issue(code=gate.EXTRACTION_FAILED, message=f"Extraction failed: {cause}")
        fields = dict.fromkeys(schema.fields, Field(status="processing_failed", reason=failure.message))
        fields.update(context.corrected)
        issues = [failure, *gate.coverage_issues(source.read)]
        return Extraction(source.document, self._record(source, schema, issues, fields=fields))

    def _record(self, source: Source, schema: Schema, issues: list[Issue], **content: Any) -> Record:
        status = gate.status_of(source.read, issues)
        is_sampled = schema.has_fields and gate.is_audited(source.document.document_id, self._settings.policy)
        return bare_record(
            source.read,
            schema,
            status,
            languages=list(source.languages),
            audit=status == "accepted" and is_sampled,
            issues=issues,
            provenance=provenance_of(schema, self._settings, source.pages),
            **content,
        )

    @cached_property
    def _language_tier(self) -> LanguageTier:
        return LanguageTier(self._settings.language_model, self._model)


def _whole(source: Source, schema: Schema, context: Context) -> Part:
    """For pages that a reviewer has said are one document."""
    kind = classify(source, context, schema.choices) if schema.choices else schema.type
    return Part(kind.source(source.read) if kind else source, type=kind)


def _schema_of(parts: Sequence[Part], schema: Schema) -> Schema:
    """Where the job's schema leaves the choice, that of the type which the parts are all of, if there is one."""
    kind, *others = {part.type for part in parts}
    return Schema(kind.name, kind) if schema.choices and kind and not others else schema


def _input_issues(part: Part, context: Context) -> list[Issue]:
    """What is wrong with the pages, before any field is read."""
    issues = [*gate.coverage_issues(part.source.read), *part.issues, *gate.language_issues(part.source)]
    for attachment in context.attachments:
        issues += gate.coverage_issues(attachment, f"{attachment.document.name}: ")
    return issues


def _with_absences_unproven(fields: Fields) -> Fields:
    """What was not found may stand on a page that we could not read."""
    absent = [name for name, field in fields.items() if field.status == "not_found" and not field.reviewed]
    return fields | dict.fromkeys(absent, _UNREAD)
