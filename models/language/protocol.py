"""What a language model must be able to do."""

from typing import Any, Protocol

Messages = list[dict[str, str]]


class CallError(Exception):
    """A `retryable` failure is worth another try. The message never holds the document's text."""

    def __init__(self, message: str, retryable: bool = True) -> None:
        super().__init__(message)
        self.retryable = retryable


class ChatModel(Protocol):
    def complete(self, messages: Messages, schema: dict[str, Any]) -> str:
        """JSON text that should fit `schema`. Raises `CallError`."""
