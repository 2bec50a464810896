"""Upload a document, a new version of one, or an exhibit."""

import json
from typing import Any

from fastapi import APIRouter, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from pagemill.pipeline.store import listings
from pagemill.pipeline.types.errors import UsageError
from pagemill.serve.access import Caller, Submitter
from pagemill.serve.uploads import Accepted, Sent, Upload, accept

router = APIRouter(tags=["documents"])
_FORM: dict[str, Any] = Upload.model_json_schema()
_FORM["$defs"] = {}
_FORM["properties"]["file"] = {"type": "string", "format": "binary"}
_FORM["properties"]["metadata"] = {"type": "object"}
_UPLOAD: dict[str, Any] = {
    "status_code": 202,
    "responses": {429: {"description": "The queue is full. See Retry-After."}},
    "openapi_extra": {
        "requestBody": {"content": {kind: {"schema": _FORM} for kind in ("multipart/form-data", "application/json")}}
    },
}


class Uploaded(Accepted):
    """With `is_repeat`, these bytes had come before, under this `name`, and no document was added."""

    name: str
    is_repeat: bool


async def _upload(caller: Caller, request: Request, version_of: str | None = None, **fixed: str) -> Uploaded:
    """One route takes both a form and JSON, which FastAPI cannot declare."""
    async with request.form(max_files=101) as form:
        sent = [(key, value) for key, value in form.multi_items() if isinstance(value, UploadFile)]
        texts = {key: value for key, value in form.items() if isinstance(value, str) and value}
        ids = [value for value in form.getlist("attachments") if isinstance(value, str)]
        if len(ids) > 1:
            texts["attachments"] = ",".join(ids)
        try:
            is_json = request.headers.get("content-type", "").startswith("application/json")
            content = json.loads(await request.body()) if is_json else texts
            upload = Upload.model_validate(content).model_copy(update=fixed)
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from error
        except ValueError as error:
            raise UsageError("bad_request", "The body is not JSON.") from error
        files = [Sent.of(part.filename, part.file) for key, part in sent if key == "file"]
        attached = [Sent.of(part.filename, part.file) for key, part in sent if key == "attachments"]
        if len(files) > 1 or len(files) + len(attached) < len(sent):
            raise UsageError("bad_upload", "Send one `file`, and any others as `attachments`.")
        file = files[0] if files else None
        accepted = await run_in_threadpool(accept, caller.service, caller, upload, file, attached, version_of)
    return await run_in_threadpool(_uploaded, caller, accepted)


def _uploaded(caller: Caller, accepted: Accepted) -> Uploaded:
    document = caller.version(accepted.document_id, accepted.version)
    return Uploaded(**dict(accepted), name=document.name, is_repeat=listings.count_arrivals(caller, document) > 1)


@router.post("/documents", **_UPLOAD)
async def upload(caller: Submitter, request: Request) -> Uploaded:
    """Upload a document. It is durable before the answer, and a repeated `request_id` gets the first answer."""
    return await _upload(caller, request)


@router.post("/documents/{document_id}/versions", **_UPLOAD)
async def upload_version(caller: Submitter, document_id: str, request: Request) -> Uploaded:
    """Upload a new version. The older ones keep their records."""
    await run_in_threadpool(caller.version, document_id)
    return await _upload(caller, request, document_id)


@router.post("/documents/{document_id}/attachments", **_UPLOAD)
async def upload_attachment(caller: Submitter, document_id: str, request: Request) -> Uploaded:
    """Upload an exhibit. The agreement then gets a new revision, which keeps any corrections."""
    await run_in_threadpool(caller.version, document_id)
    return await _upload(caller, request, attached_to=document_id)
