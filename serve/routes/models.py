"""Call one model by itself. Nothing is stored."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, UploadFile
from pydantic import BaseModel, Field

from pagemill.models.language.protocol import CallError
from pagemill.pipeline.intake.limits import check_size
from pagemill.pipeline.types.errors import NotFoundError, PagemillError, UsageError
from pagemill.pipeline.types.record import Record
from pagemill.serve.access import Submitter

router = APIRouter(prefix="/models", tags=["models"])
LARGEST_PAGE = 64 * 1024**2


class Text(BaseModel):
    text: str = Field(min_length=1, max_length=1_000_000)
    document_family: str = "auto"


class Message(BaseModel):
    role: str
    content: str = Field(max_length=200_000)


class Chat(BaseModel):
    """OpenAI's request, of which the messages and the JSON schema count."""

    messages: list[Message] = Field(min_length=1)
    response_format: dict[str, Any] = {}


def _unless_error(answer: Any) -> Any:
    if isinstance(answer, CallError):
        kind = PagemillError if answer.retryable else UsageError  # only a 503 tells the caller to wait and ask again
        raise kind("model_failed", f"The language model failed: {answer}.")
    if isinstance(answer, PagemillError):
        raise answer
    return answer


@router.post("/ocr")
def read_page(caller: Submitter, file: UploadFile, page: Annotated[int, Query(ge=1)] = 1) -> dict[str, Any]:
    """A picture or a PDF's page in, words with boxes out, through as many OCR tiers as it needs."""
    check_size(file.size or 0, LARGEST_PAGE)
    return _unless_error(caller.service.ask("ocr", "words", file.file.read(), page, caller.tenant))


@router.post("/extraction")
def extract(caller: Submitter, body: Text) -> Record:
    """Text in, fields out."""
    schema = caller.service.schema(body.document_family)
    return _unless_error(caller.service.ask("extraction", "fields", body.text, schema))


@router.post("/chat/completions")
def complete(caller: Submitter, chat: Chat) -> dict[str, Any]:
    """The self-hosted language model, as an OpenAI-compatible endpoint that answers in JSON."""
    settings = caller.service.settings.language_model
    if not settings.enabled or settings.url:
        raise NotFoundError("no_model", "This service hosts no language model.")
    schema = chat.response_format.get("json_schema", {}).get("schema", {"type": "object"})
    answer = _unless_error(caller.service.ask("language_model", "complete", (list(map(dict, chat.messages)), schema)))
    return {
        "model": settings.model,
        "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": answer}}],
    }
