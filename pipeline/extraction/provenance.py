"""What made a record, and whether making it again could change it."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from pagemill.pipeline.extraction import fingerprints
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.types.document import ReadDocument
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.record import Coverage, PageCoverage, Record, RecordStatus
from pagemill.pipeline.types.settings import Settings

RETRY = "retry"  # stands for the config hash of a record that the next job should make again
MODEL_FAILED = "The language model failed"
SECOND_READING_FAILED = "The second reading failed"


@cache
def _release() -> str:
    return version("pagemill")


def provenance_of(schema: Schema, settings: Settings, pages: Sequence[Page] = ()) -> dict[str, Any]:
    """No password, key or address is in it. `page_readers` read the pages; all else made the fields of them."""
    models = {"fast_ocr": fingerprints.fast_ocr(), "careful_ocr": fingerprints.careful_ocr(settings.careful_weights)}
    if settings.vision.enabled:
        models["vision"] = "surya"
    for document_type in schema.types:
        if fingerprint := document_type.fingerprint():
            models[f"{document_type.name}_reader"] = fingerprint
    if settings.language_model.enabled and schema.has_fields:
        models["language_model"] = settings.language_model.model
    policy = settings.policy.model_dump(mode="json")
    policy["max_error"] = schema.max_error(settings.policy)
    made_by = {
        "pagemill": _release(),
        "code": fingerprints.field_code(),
        "language_files": fingerprints.language_files(),
        "models": models,
        "page_readers": _page_readers(pages, settings),
        "policy": policy,
    }
    if schema.is_users:
        made_by["schema"] = schema.definition
    return made_by


def _page_readers(pages: Sequence[Page], settings: Settings) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for page in pages:
        numbers.setdefault(page.reader or _installed_reader(page, settings), []).append(page.number)
    return numbers


def _installed_reader(page: Page, settings: Settings) -> str:
    if page.route == "native":
        return fingerprints.text_reader()
    return fingerprints.scan_reader(settings.careful_weights)


def short_hash(*parts: object) -> str:
    """Of anything that JSON can hold. These hashes are stored, so their form must not change."""
    return hashlib.sha256(json.dumps(parts, default=sorted).encode()).hexdigest()[:16]


def transient_failure(record: Record) -> str | None:
    """The cause of a failure that another job might not meet."""
    if record.status == "failed":
        return record.issues[0].message
    reasons = [field.reason or "" for field in record.fields.values()]
    reasons += [rule.reason for rule in record.rules.values()]
    return next((reason for reason in reasons if reason.startswith((MODEL_FAILED, SECOND_READING_FAILED))), None)


def bare_record(read: ReadDocument, schema: Schema, status: RecordStatus, **content: Any) -> Record:
    """What every record has, whatever became of its document: its identity and its manifest."""
    document = read.document
    numbers = document.page_numbers
    content.setdefault("provenance", {"schema": schema.definition} if schema.is_users else {})
    return Record(
        document_id=document.document_id,
        version=document.version,
        name=document.name,
        sha256=document.sha256,
        parent_id=document.parent_id,
        page_range=(numbers[0], numbers[-1]) if document.parent_id else None,
        schema=schema.type.name if schema.choices else schema.name,
        status=status,
        coverage=Coverage(page_count=len(read.pages), pages=[PageCoverage(**page.coverage()) for page in read.pages]),
        **content,
    )
