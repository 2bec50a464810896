"""From a document's pages to its record: read the fields, verify them, and pass them through the gate."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from pagemill.pipeline.document import ReadDocument
from pagemill.pipeline.extraction import gate, second_opinion
from pagemill.pipeline.extraction.contract.checks import contract_issues
from pagemill.pipeline.extraction.contract.reader import ContractReader, reads_like_a_contract
from pagemill.pipeline.extraction.language_tier import LanguageTier
from pagemill.pipeline.extraction.own_fields import own_field
from pagemill.pipeline.extraction.provenance import provenance_of
from pagemill.pipeline.extraction.references import Dossier
from pagemill.pipeline.extraction.rules import verdict_of
from pagemill.pipeline.extraction.schemas import Schema
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.record import Coverage, Field, Issue, PageCoverage, Record, Verdict
from pagemill.pipeline.settings import Settings
from pagemill.pipeline.text.lexicon import OTHER

NO_MODEL = "It needs a language model, and none is configured."


class Extractor:
    def __init__(self, schema: Schema, settings: Settings, read_again: second_opinion.ReadAgain) -> None:
        self._schema, self._settings, self._read_again = schema, settings, read_again

    def record(self, read: ReadDocument, attachments: Sequence[ReadDocument] = ()) -> Record:
        document, schema, source = read.document, self._schema, Source(read)
        issues = list(gate.coverage_issues(read))
        content: dict[str, Any] = {"schema": "contract" if schema.name == "auto" else schema.name}
        if schema.has_fields and OTHER in source.languages:
            message = "Much of the text is in a language other than English, German, French or Spanish."
            issues.append(Issue(code="unsupported_language", message=message))
        try:
            if schema.name == "auto" and not reads_like_a_contract(source):
                content["schema"] = "none"
                message = (
                    "It does not read like a contract, so no fields were extracted. `--schema contract` would try."
                )
                issues.append(Issue(code="unknown_document_type", message=message))
            elif schema.has_fields:
                issues += [
                    issue for other in attachments for issue in gate.coverage_issues(other, f"{other.document.name}: ")
                ]
                content |= self._extracted(Dossier(source, [Source(other) for other in attachments]), issues)
        except Exception as error:  # noqa: BLE001 - one odd document must not stop a job of a million
            failure = Issue(code=gate.EXTRACTION_FAILED, message=f"Extraction failed: {type(error).__name__}: {error}")
            issues.insert(0, failure)
            content["fields"] = dict.fromkeys(schema.fields, Field(status="processing_failed", reason=failure.message))
        status = gate.status_of(read, issues)
        return Record(
            document_id=document.document_id,
            version=document.version,
            name=document.name,
            sha256=document.sha256,
            languages=list(source.languages),
            status=status,
            audit=status == "accepted"
            and schema.has_fields
            and gate.is_audited(document.document_id, self._settings.policy),
            coverage=Coverage(
                page_count=document.page_count, pages=[PageCoverage(**page.coverage()) for page in read.pages]
            ),
            issues=issues,
            provenance=provenance_of(schema, self._settings),
            **content,
        )

    def _extracted(self, dossier: Dossier, issues: list[Issue]) -> dict[str, Any]:
        """Adds to `issues`."""
        schema, policy = self._schema, self._settings.policy
        all_read = not any(issue.code.startswith(("page_", "attachment_")) for issue in issues)
        contract = ContractReader(dossier) if schema.is_contract else None
        fields = contract.stated() if contract else {}
        for name, spec in schema.own.items():
            fields[name] = own_field(dossier, spec) if spec.near else Field(status="processing_failed", reason=NO_MODEL)
        if self._language_tier:
            fields |= self._language_tier.fields(dossier, fields, schema, policy)
        fields = {name: self._verified(name, field, dossier) for name, field in fields.items()}
        if contract:
            fields = contract.with_derived(fields)
            issues += [*contract.issues, *contract_issues(fields)]
        # What was not found may stand on a page that we could not read.
        unsure = Field(status="processing_failed", reason="It was not found, but some pages were not read well.")
        fields = {
            name: fields[name] if all_read or fields[name].status != "not_found" else unsure for name in schema.fields
        }

        rules = {
            name: verdict_of(rule, fields, schema, all_read) for name, rule in schema.rules.items() if not rule.question
        }
        questions = {name: rule.question for name, rule in schema.rules.items() if rule.question}
        if self._language_tier:
            rules |= self._language_tier.verdicts(dossier, questions)
        else:
            rules |= dict.fromkeys(questions, Verdict(answer="unknown", reason=NO_MODEL))
        sections, absent = dossier.account(fields)
        issues += [issue for issue in absent if not any(issue.message == other.message for other in issues)]
        issues += gate.policy_issues(fields, rules, schema, policy)
        error = gate.error_estimate(fields, schema.critical(policy))
        return {"fields": fields, "rules": rules, "sections": sections, "error_estimate": error}

    def _verified(self, name: str, field: Field, dossier: Dossier) -> Field:
        sources = [dossier.main, *dossier.attachments]
        pages = {source.document.document_id: source.pages for source in sources}
        for piece in field.evidence:
            if pages[piece.document_id][piece.page - 1].text[slice(*piece.offsets)] != piece.quotation:
                return Field(status="processing_failed", reason="Its quotation does not stand on its page.")
        if field.status != "found" or name not in self._schema.critical(self._settings.policy):
            return field
        if (kind := self._schema.fields[name].type) in second_opinion.REREAD_TYPES:
            return second_opinion.confirmed(field, kind, sources, self._read_again)
        legibility = second_opinion.legibility(field, sources)
        return (
            field
            if legibility == 1
            else field.model_copy(update={"confidence": round((field.confidence or 1) * legibility, 3)})
        )

    @cached_property
    def _language_tier(self) -> LanguageTier | None:
        return LanguageTier(self._settings.language_model) if self._settings.language_model.enabled else None
