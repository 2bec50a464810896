"""An error as an answer: its status, and a body with its code and message."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from pagemill.pipeline.types.errors import ConflictError, NotFoundError, PagemillError, UnreadableError, UsageError
from pagemill.pipeline.types.outages import outage_behind

RETRY_SECONDS = 10
_BY_CODE = {"forbidden": 403, "too_large": 413, "queue_full": 429}
_BY_STATUS = {408: "stalled", 413: "too_large"}
_BY_KIND = {NotFoundError: 404, ConflictError: 409, UsageError: 422, UnreadableError: 422}


def problem(status: int, code: str, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"code": code, "message": message}, status, headers)


def as_problem(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        if outage := outage_behind(error):  # FastAPI takes a full disk for a body that it cannot parse
            return as_problem(request, outage)
        code = _BY_STATUS.get(error.status_code, "bad_request")
        return problem(error.status_code, code, str(error.detail), dict(error.headers or {}))
    if isinstance(error, RequestValidationError | ValidationError):
        causes = [f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()]
        return problem(422, "bad_request", "; ".join(causes))
    assert isinstance(error, PagemillError)
    status = _BY_CODE.get(error.code) or _BY_KIND.get(type(error), 503)
    headers = {"Retry-After": str(RETRY_SECONDS)} if status in (429, 503) else None
    return problem(status, error.code, error.message, headers)
