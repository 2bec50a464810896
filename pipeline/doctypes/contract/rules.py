"""A user's rules, answered for the values that amendments have set."""

from collections.abc import Mapping

from pagemill.pipeline.extraction.document_type import DocumentType
from pagemill.pipeline.extraction.gate import all_pages_read
from pagemill.pipeline.extraction.rules import verdict_of
from pagemill.pipeline.extraction.schema import Schema, SchemaFile
from pagemill.pipeline.types.record import Record, Verdict
from pagemill.pipeline.types.terms import Term


def rules_in_force(document_type: DocumentType, base: Record, terms: Mapping[str, Term]) -> dict[str, Verdict]:
    """A language model's answer to a question stays that for the agreement's own text."""
    amended = {name: term for name, term in terms.items() if term.since}
    if not (amended and base.rules):
        return base.rules
    definition = base.provenance["schema"]
    written = SchemaFile(fields=definition.get("fields", {}), rules=definition["rules"])
    schema = Schema(base.schema_name, document_type, written.fields, written.rules)
    fields = {**base.fields, **amended}
    all_read = all_pages_read(base.issues)
    return {
        name: verdict_of(rule, fields, schema, all_read, base.rules[name] if rule.question else None)
        for name, rule in schema.rules.items()
    }
