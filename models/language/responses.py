"""What an endpoint's response says: the answer, why there is none, or how long to wait."""

import re
import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus

from requests import Response

from pagemill.models.language.protocol import CallError

_TRANSIENT = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS)
_NO_CREDIT = "insufficient_quota"  # OpenAI sends it as a 429, though waiting does not cure it
_ADVICE: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "check `language_model.api_key`",
    HTTPStatus.NOT_FOUND: "check `language_model.url` and `.model`",
}
_UNFINISHED = {
    "length": "its answer was cut off by `language_model.answer_tokens`, which reasoning uses up too",
    "content_filter": "the endpoint's content filter withheld its answer",
}
_IDENTIFIER = re.compile(r"[A-Za-z_.]{1,50}")


def answer_in(response: Response) -> str:
    try:
        choice = response.json()["choices"][0]
        refusal = choice["message"].get("refusal")
        content = choice["message"].get("content")
        unfinished = _UNFINISHED.get(choice.get("finish_reason"))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise CallError("the endpoint's answer is not a chat completion") from error
    if refusal:
        raise CallError("it refused to answer", retryable=False)
    if unfinished:
        raise CallError(unfinished, retryable=False)
    if not content or not isinstance(content, str):
        raise CallError("its answer held no text")
    return content


def error_in(response: Response) -> CallError:
    status = response.status_code
    names = _error_names(response)
    message = f"the endpoint answered {status}"
    if names:
        message += f" ({', '.join(names)})"
    if status in _ADVICE:
        message += f"; {_ADVICE[status]}"
    is_transient = status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in _TRANSIENT
    return CallError(message, retryable=is_transient and _NO_CREDIT not in names)


def _error_names(response: Response) -> list[str]:
    """Its type, its code and the parameter at fault. Never its message, which may quote the document or the key."""
    try:
        error = response.json()["error"]
        given = [error.get(key) for key in ("type", "code", "param")]
    except (ValueError, LookupError, TypeError, AttributeError):
        return []
    names = [name for name in given if isinstance(name, str) and _IDENTIFIER.fullmatch(name)]
    return list(dict.fromkeys(names))


def seconds_to_wait(response: Response) -> float:
    """`Retry-After` is seconds or a date. OpenAI and Azure may add a finer `retry-after-ms`."""
    with suppress(KeyError, ValueError):
        return float(response.headers["retry-after-ms"]) / 1000
    retry_after = response.headers.get("Retry-After", "0")
    with suppress(ValueError):
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return mktime_tz(date) - time.time()
    return 0
