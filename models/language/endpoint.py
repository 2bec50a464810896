"""A model behind an endpoint that speaks OpenAI's chat completions: OpenAI, Azure, vLLM, llama.cpp or Ollama."""

import time
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qs, urlsplit

import requests

from pagemill.models.language.protocol import CallError, Messages
from pagemill.models.language.responses import answer_in, error_in, seconds_to_wait

ROUTE = "/chat/completions"
LONGEST_WAIT = 120  # seconds


@dataclass
class Endpoint:
    url: str
    model: str
    api_key: str | None = field(repr=False)
    answer_tokens: int
    seconds: float
    temperature: float | None = None
    reasoning_effort: str | None = None
    _resume_at: float = field(default=0, init=False, repr=False)

    def complete(self, messages: Messages, schema: dict[str, Any]) -> str:
        while (pause := self._resume_at - time.monotonic()) > 0:
            time.sleep(pause)
        try:
            response = requests.post(
                self._address(),
                json=self._body(messages, schema),
                headers=self._key_header(),
                timeout=self.seconds,
                allow_redirects=False,  # the text goes to the configured address and no other
            )
        except requests.RequestException as error:
            raise CallError(f"the endpoint did not answer ({type(error).__name__})") from error
        if response.status_code == HTTPStatus.OK:
            return answer_in(response)
        failure = error_in(response)
        if failure.retryable:
            self._pause(seconds_to_wait(response), failure)
        raise failure

    def _pause(self, seconds: float, failure: CallError) -> None:
        """A rate limit is on the account, so every call waits, and not only the one that met it."""
        if seconds > LONGEST_WAIT:
            raise CallError(f"{failure}, and asked for a wait of over {LONGEST_WAIT} seconds", retryable=False)
        self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    def _address(self) -> str:
        """Azure's portal gives the address with its route, and with a query."""
        parts = urlsplit(self.url)
        base = parts.path.rstrip("/").removesuffix(ROUTE)
        return parts._replace(path=base + ROUTE).geturl()

    def _key_header(self) -> dict[str, str]:
        """Azure's dated APIs take a bearer for an Entra token only. Its v1 API takes a key as all others do."""
        if not self.api_key:
            return {}
        if "api-version" in parse_qs(urlsplit(self.url).query):
            return {"api-key": self.api_key}
        return {"Authorization": f"Bearer {self.api_key}"}

    def _body(self, messages: Messages, schema: dict[str, Any]) -> dict[str, Any]:
        """Reasoning models refuse `max_tokens` and a temperature, and the others refuse an effort."""
        body = {
            "model": self.model,
            "messages": messages,
            "max_completion_tokens": self.answer_tokens,
            "temperature": self.temperature,
            "reasoning_effort": self.reasoning_effort,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
        }
        return {name: value for name, value in body.items() if value is not None}
