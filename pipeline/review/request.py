"""What a reviewer sends."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue

from pagemill.pipeline.types.page import Box
from pagemill.pipeline.types.record import Decision, Issue
from pagemill.pipeline.types.user_files import keyword

NOTE = "@note"  # its name among a draft's changes, which no field can have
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
Note = Annotated[str, Field(max_length=2000)]


class Correction(BaseModel):
    """A `value` as one would type it, or only `evidence` to take it from the page, or a `status` without a value."""

    model_config = ConfigDict(extra="ignore")

    status: Literal["found", "not_found", "ambiguous"] = "found"
    value: JsonValue = None
    evidence: Pointers = []


def _as_correction(sent: Any) -> Any:
    if isinstance(sent, Correction) or (isinstance(sent, dict) and sent.keys() & Correction.model_fields.keys()):
        return sent
    return {"status": "not_found"} if sent is None else {"value": sent}


def _as_decision(sent: Any) -> str:
    word = keyword(str(sent))
    return _SYNONYMS.get(word, word)


class Edits(BaseModel):
    """What a reviewer has made of the revision that they were shown.

    `confirmed` are fields that are right as they stand. `waived` says, for a required field, why the paper lacks it.
    `overruled` are issues that came up in a check, and that accepting is to set aside too.
    `seconds` is how long the review has taken.
    """

    model_config = ConfigDict(extra="forbid")

    expected_revision: int
    corrections: dict[str, Annotated[Correction, BeforeValidator(_as_correction)]] = {}
    evidence: dict[str, Pointers] | list[Pointer] = {}
    confirmed: list[str] = []
    waived: dict[str, Note] = {}
    overruled: list[Issue] = []
    note: Note = ""
    seconds: float | None = Field(default=None, ge=0, le=86_400)

    @property
    def names(self) -> list[str]:
        """Of the fields that they deal with."""
        return list(dict.fromkeys([*self.confirmed, *self.corrections, *self.waived]))

    @property
    def is_empty(self) -> bool:
        return not (self.names or self.note)

    def pointers(self, name: str) -> list[Pointer]:
        if self.corrections[name].evidence:
            return self.corrections[name].evidence
        return self.evidence.get(name, []) if isinstance(self.evidence, dict) else self.evidence

    def only(self, names: Collection[str]) -> Self:
        """Without what they say of any other field."""
        corrections = {
            name: correction.model_copy(update={"evidence": self.pointers(name)})
            for name, correction in self.corrections.items()
            if name in names
        }
        kept = {
            "corrections": corrections,
            "evidence": {},
            "confirmed": [name for name in self.confirmed if name in names],
            "waived": {name: reason for name, reason in self.waived.items() if name in names},
        }
        return self.model_copy(update=kept)

    def as_draft(self) -> "Draft":
        return Draft(**{name: getattr(self, name) for name in Edits.model_fields})


class Draft(Edits):
    """Its values need not be valid. `view` is whatever else a front end needs to come back to where it was.

    `changed_at` says when each field, or `@note`, was last changed or put back, in milliseconds.
    """

    view: JsonValue = None
    changed_at: dict[str, Annotated[int, Field(ge=0)]] = {}

    @property
    def times(self) -> dict[str, int]:
        """An edit without one is older than any other."""
        edited = [*self.names, NOTE] if self.note else self.names
        return dict.fromkeys(edited, 0) | self.changed_at


class ReviewRequest(Edits):
    """With `merge`, a stale `expected_revision` is refused only if what happened since contradicts this review.

    One whose `request_id` has been seen decides nothing.
    """

    decision: Annotated[Decision, BeforeValidator(_as_decision)] = "accept"
    merge: bool = False
    request_id: str | None = Field(default=None, pattern=r"^[!-~]{1,200}$")
