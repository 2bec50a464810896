"""The fields that a reviewer's edits make, with all that is worked out from them."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from pagemill.pipeline.extraction.document_type import DocumentType
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.review.correcting import CorrectionError, Corrector, Problem
from pagemill.pipeline.review.request import Edits
from pagemill.pipeline.types.record import Field, Fields, Record

WAIVED = "A reviewer waived it"


class Edited(NamedTuple):
    """A field that has a problem is left as it was."""

    fields: Fields
    problems: list[Problem]


def edited(record: Record, shown: Record, edits: Edits, source: Callable[[], Source], schema: Schema) -> Edited:
    """The edits were made on `shown`, which is the `record` or an earlier revision of it."""
    known = [name for name in edits.names if name in record.fields and name in shown.fields]
    problems = [
        Problem(field=name, message="the record has no such field") for name in edits.names if name not in known
    ]
    corrected = {}
    for name in filter(edits.corrections.__contains__, known):
        try:
            corrector = Corrector(source(), shown, schema, name)
            corrected[name] = corrector.field(edits.corrections[name], edits.pointers(name))
        except CorrectionError as error:
            problems.append(error.problem)
    for name in filter(edits.waived.__contains__, known):
        if not edits.waived[name].strip():
            problems.append(Problem(field=name, message="say why it is left empty"))
        elif corrected.get(name, record.fields[name]).status != "found":
            corrected[name] = Field(status="not_found", reason=f"{WAIVED}: {edits.waived[name]}", reviewed=True)

    fields = record.fields | corrected
    if corrected:
        changed_since = [name for name in record.fields if record.value(name) != shown.value(name)]
        fields = _with_derived(fields, {*corrected, *changed_since}, schema.type)
    for name in known:
        if name not in edits.confirmed or name in edits.corrections or name in corrected:
            continue
        if fields[name].status == "processing_failed":
            problems.append(Problem(field=name, message="it was not read, so there is nothing to confirm"))
        else:
            fields[name] = fields[name].model_copy(update={"reviewed": True, "confidence": 1.0})
    return Edited(fields, problems)


def is_waived(field: Field) -> bool:
    return field.reviewed and (field.reason or "").startswith(WAIVED)


def _with_derived(fields: Fields, corrected: Collection[str], kind: DocumentType) -> Fields:
    """To confirm a value that was worked out is not to type it: it still follows its parts."""
    confirmed = {name: field for name, field in fields.items() if field.reviewed and field.derived_from}
    released = {name: field.model_copy(update={"reviewed": False}) for name, field in confirmed.items()}
    derived = kind.after_correction(fields | released, corrected)
    return derived | {name: field for name, field in confirmed.items() if derived[name].value == field.value}
