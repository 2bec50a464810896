"""What a reviewer sends."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue

from pagemill.pipeline.types.page import Box
from pagemill.pipeline.types.record import Decision
from pagemill.pipeline.types.user_files import keyword

_DECISIONS = dict.fromkeys(["accepted", "approve", "approved", "confirm"], "accept") | {"rejected": "reject"}
_DECISIONS |= dict.fromkeys(["needs_review", "correct", "save"], "keep_in_review")


class Pointer(BaseModel):
    """A place in the document: by its span, its words or its box. A record's own evidence will do."""

    page: int | None = None
    span_id: str | None = None
    quotation: str | None = None
    bbox: Box | None = None


Pointers = Annotated[list[Pointer], BeforeValidator(lambda one: [one] if isinstance(one, dict) else one)]


class Correction(BaseModel):
    """A `value` as one would type it, or only `evidence` to take it from the page, or a `status` without a value."""

    model_config = ConfigDict(extra="ignore")

    status: Literal["found", "not_found", "ambiguous"] = "found"
    value: JsonValue = None
    evidence: Pointers = []


def _as_correction(given: Any) -> Any:
    if isinstance(given, dict) and given.keys() & Correction.model_fields.keys():
        return given
    return {"status": "not_found"} if given is None else {"value": given}


class ReviewRequest(BaseModel):
    """`confirmed` are fields that are right as they stand. `seconds` is how long the review took."""

    model_config = ConfigDict(extra="forbid")

    expected_revision: int
    corrections: dict[str, Annotated[Correction, BeforeValidator(_as_correction)]] = {}
    evidence: dict[str, Pointers] | list[Pointer] = {}
    confirmed: list[str] = []
    decision: Annotated[Decision, BeforeValidator(lambda one: _DECISIONS.get(keyword(str(one)), keyword(str(one))))] = (
        "accept"
    )
    note: str = Field(default="", max_length=2000)
    seconds: float | None = Field(default=None, ge=0, le=86_400)

    def pointers(self, name: str) -> list[Pointer]:
        return self.corrections[name].evidence or (
            self.evidence.get(name, []) if isinstance(self.evidence, dict) else self.evidence
        )
