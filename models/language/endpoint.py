"""A model behind an OpenAI-compatible endpoint, such as vLLM's or llama.cpp's."""

from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import requests

from pagemill.models.language.protocol import CallError, Messages


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    api_key: str | None = field(repr=False)
    answer_tokens: int
    seconds: float

    def complete(self, messages: Messages, schema: dict[str, Any]) -> str:
        request = {
            "model": self.model,
            "messages": messages,
            "temperature": 0,
            "max_tokens": self.answer_tokens,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
        }
        try:
            response = requests.post(
                f"{self.url.rstrip('/')}/chat/completions",
                json=request,
                headers={"Authorization": f"Bearer {self.api_key}"} if self.api_key else {},
                timeout=self.seconds,
                allow_redirects=False,  # the text goes to the configured address and no other
            )
        except requests.RequestException as error:
            raise CallError(f"the endpoint did not answer ({type(error).__name__})") from error
        status = response.status_code
        if status != HTTPStatus.OK:
            retryable = status >= 500 or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
            raise CallError(f"the endpoint answered {status}", retryable=retryable)
        try:
            return str(response.json()["choices"][0]["message"]["content"])
        except (ValueError, LookupError, TypeError) as error:
            raise CallError("the endpoint's answer is not a chat completion") from error
