"""What made a record, and whether making it again could change it."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from pagemill.models.contracts import ranker
from pagemill.models.ocr import runtime
from pagemill.pipeline.document import Document
from pagemill.pipeline.errors import UnreadableError
from pagemill.pipeline.extraction.schemas import Schema
from pagemill.pipeline.record import Issue, Record
from pagemill.pipeline.settings import Settings
from pagemill.pipeline.store.entries import Published, Standing
from pagemill.pipeline.tasks import Job

RETRY = "retry"  # stands for the recipe of a record that the next job should make again
MODEL_FAILED, SECOND_READING_FAILED = "The language model failed", "The second reading failed"


@cache
def _release() -> str:
    return version("pagemill")


def provenance_of(schema: Schema, settings: Settings) -> dict[str, Any]:
    """No password, key or address is in it."""
    models = {"fast_ocr": runtime.fingerprint(), "careful_ocr": settings.careful_weights or "PP-OCRv6-small"}
    models |= {"vision": "surya"} if settings.vision.enabled else {}
    models |= {"contract_reader": ranker.fingerprint()} if schema.is_contract else {}
    models |= (
        {"language_model": settings.language_model.model}
        if settings.language_model.enabled and schema.has_fields
        else {}
    )
    made_by = {"pagemill": _release(), "models": models, "policy": settings.policy.model_dump(mode="json")}
    return made_by | ({"field_types": {name: spec.type for name, spec in schema.own.items()}} if schema.own else {})


def recipe_of(job: Job, attachments: Sequence[Standing]) -> str:
    parts = [
        repr(job.schema),
        provenance_of(job.schema, job.settings),
        [sorted(other.receipts) + [other.document] for other in attachments],
    ]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def serves(record: Published, job: Job, attachments: Sequence[Standing]) -> bool:
    """Whether a stored record is what this job would make. A job that names no schema never takes fields away."""
    if record.status == "rejected" or record.recipe == RETRY:
        return False
    if record.schema != "none" and (
        job.schema.name == "none" or (job.schema.name == "auto" and record.schema != "contract")
    ):
        return True
    return record.recipe == recipe_of(job, attachments)


def met_passing_failure(record: Record) -> bool:
    reasons = [field.reason or "" for field in record.fields.values()] + [rule.reason for rule in record.rules.values()]
    return record.status == "failed" or any(
        reason.startswith((MODEL_FAILED, SECOND_READING_FAILED)) for reason in reasons
    )


def rejected_record(document: Document, schema: Schema, rejection: UnreadableError) -> Record:
    return Record(
        document_id=document.document_id,
        name=document.name,
        sha256=document.sha256,
        schema="none" if schema.name == "auto" else schema.name,
        status="rejected",
        issues=[Issue(code=rejection.code, message=rejection.message)],
    )
