"""A stand-in for OpenAI and Azure on the loopback interface. It refuses what their docs say that they refuse."""

import json
import time
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

from tests.servers import Handler, stand_in

KEY = "the-key"
API_VERSION = "2025-04-01-preview"
ANSWER = '{"quotation": "$2,000,000"}'
REASONING_TOKENS = 900
PARAMETERS = set(CompletionCreateParamsNonStreaming.__annotations__)


class Reply(NamedTuple):
    status: int
    body: object
    headers: dict[str, str] = {}


def error(status, code=None, param=None, message=""):
    return Reply(status, {"error": {"message": message, "type": "invalid_request_error", "param": param, "code": code}})


def completion(content, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return Reply(200, {"choices": [{"index": 0, "finish_reason": finish_reason, "message": message}]})


class HostedModel:
    """A reasoning model. `scripted` replies go out first; then it answers 429 until `limited_until`."""

    def __init__(self):
        self.url = ""
        self.statuses = []
        self.scripted = []
        self.limited_until = 0

    def reply(self, target, headers, request):
        if self.scripted:
            return self.scripted.pop(0)
        if time.time() < self.limited_until:
            return error(429, "rate_limit_exceeded")
        return _access_error(target, headers) or _request_error(request) or _answer(request)


def _access_error(target, headers):
    address = urlsplit(target)
    by_bearer = headers["Authorization"] == f"Bearer {KEY}"
    by_header = headers["api-key"] == KEY
    is_let_in = {"/v1/chat/completions": by_bearer, "/openai/v1/chat/completions": by_bearer or by_header}
    if parse_qs(address.query).get("api-version") == [API_VERSION]:
        is_let_in["/openai/deployments/ours/chat/completions"] = by_header
    if address.path not in is_let_in:
        return error(404)
    return None if is_let_in[address.path] else error(401, "invalid_api_key")


def _request_error(request):
    if unknown := set(request) - PARAMETERS:
        return error(400, "unknown_parameter", min(unknown))
    if "max_tokens" in request:
        return error(400, "unsupported_parameter", "max_tokens")
    if request.get("temperature", 1) != 1:
        return error(400, "unsupported_value", "temperature")
    named = request["response_format"]["json_schema"]
    schema = named["schema"]
    is_closed = schema.get("type") == "object" and schema.get("additionalProperties") is False
    if not (named.get("name") and is_closed and set(schema["required"]) == set(schema["properties"])):
        return error(400, param="response_format")
    return None


def _answer(request):
    if request.get("max_completion_tokens", float("inf")) <= REASONING_TOKENS:
        return completion("", "length")
    return completion(ANSWER)


@contextmanager
def hosted_model():
    model = HostedModel()

    class Endpoint(Handler):
        def do_POST(self):
            reply = model.reply(self.path, self.headers, json.loads(self.body()))
            model.statuses.append(reply.status)
            self.reply_json(*reply)

    with stand_in(Endpoint) as model.url:
        yield model
