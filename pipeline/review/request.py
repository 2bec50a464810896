"""What a reviewer sends."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue

from pagemill.pipeline.types.page import Box
from pagemill.pipeline.types.record import Decision
from pagemill.pipeline.types.user_files import keyword

_SYNONYMS = {
    "accepted": "accept",
    "approve": "accept",
    "approved": "accept",
    "confirm": "accept",
    "rejected": "reject",
    "needs_review": "keep_in_review",
    "correct": "keep_in_review",
    "save": "keep_in_review",
}


class Pointer(BaseModel):
    """A place in the document: by its span, its words or its box. A record's own evidence will do."""

    page: int | None = None
    span_id: str | None = None
    quotation: str | None = None
    bbox: Box | None = None


def _as_list(sent: Any) -> Any:
    return [sent] if isinstance(sent, dict) else sent


Pointers = Annotated[list[Pointer], BeforeValidator(_as_list)]


class Correction(BaseModel):
    """A `value` as one would type it, or only `evidence` to take it from the page, or a `status` without a value."""

    model_config = ConfigDict(extra="ignore")

    status: Literal["found", "not_found", "ambiguous"] = "found"
    value: JsonValue = None
    evidence: Pointers = []


def _as_correction(sent: Any) -> Any:
    if isinstance(sent, dict) and sent.keys() & Correction.model_fields.keys():
        return sent
    return {"status": "not_found"} if sent is None else {"value": sent}


def _as_decision(sent: Any) -> str:
    word = keyword(str(sent))
    return _SYNONYMS.get(word, word)


class ReviewRequest(BaseModel):
    """`confirmed` are fields that are right as they stand. `seconds` is how long the review took."""

    model_config = ConfigDict(extra="forbid")

    expected_revision: int
    corrections: dict[str, Annotated[Correction, BeforeValidator(_as_correction)]] = {}
    evidence: dict[str, Pointers] | list[Pointer] = {}
    confirmed: list[str] = []
    decision: Annotated[Decision, BeforeValidator(_as_decision)] = "accept"
    note: str = Field(default="", max_length=2000)
    seconds: float | None = Field(default=None, ge=0, le=86_400)

    def pointers(self, name: str) -> list[Pointer]:
        if self.corrections[name].evidence:
            return self.corrections[name].evidence
        return self.evidence.get(name, []) if isinstance(self.evidence, dict) else self.evidence
