"""The record: what pagemill says about one document. docs/records.md describes it for users."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal, Self

import pydantic
from pydantic import BaseModel, ConfigDict, JsonValue, model_validator

from pagemill.pipeline.types.page import Box, PageStatus, Quality, Route

RecordStatus = Literal["accepted", "needs_review", "failed", "rejected", "split", "processing"]
FieldStatus = Literal["found", "not_found", "ambiguous", "processing_failed"]
Relation = Literal["amends", "attached_to", "duplicate_of", "names", "named_by"]
Decision = Literal["accept", "reject", "keep_in_review", "request_attachment", "reopen"]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)


class Evidence(Frozen):
    """`quotation` is a verbatim part of the page's text; `span_id` is `page:start-end`, its offsets there."""

    document_id: str
    version: int
    page: int
    span_id: str
    quotation: str
    bbox: Box

    @property
    def offsets(self) -> tuple[int, int]:
        start, end = self.span_id.partition(":")[2].split("-")
        return int(start), int(end)


class Candidate(Frozen):
    value: JsonValue
    text: str | None = None
    evidence: list[Evidence] = []


class Field(Frozen):
    """`text` is the value as the document spells it. `confidence` is the chance that status and value are right."""

    status: FieldStatus
    value: JsonValue = None
    text: str | None = None
    evidence: list[Evidence] = []
    confidence: float | None = None
    candidates: list[Candidate] = []
    derived_from: list[str] = []
    reason: str | None = None
    reviewed: bool = False

    @model_validator(mode="after")
    def _only_found_has_a_value(self) -> Self:
        is_found = self.status == "found"
        if is_found != (self.value is not None) or (is_found and not self.evidence):
            raise ValueError("a field has a value exactly when it is found, and then it has evidence")
        return self

    @property
    def readings(self) -> list[JsonValue]:
        """Its value, or else what its value could be."""
        return [candidate.value for candidate in self.candidates] if self.value is None else [self.value]


Fields = dict[str, Field]


class Verdict(Frozen):
    """The answer to one of a user's rules."""

    answer: Literal["true", "false", "unknown"]
    reason: str
    evidence: list[Evidence] = []


class Issue(Frozen):
    """An issue that is not `blocking` is for information, and does not hold the record back."""

    code: str
    field: str | None = None
    message: str
    blocking: bool = True


def issues_for(fields: Iterable[str], code: str, message: str) -> list[Issue]:
    """One for each field, since a reviewer is shown just the fields that an issue names."""
    return [Issue(code=code, field=name, message=message) for name in fields]


class Source(Frozen):
    uri: str
    received_at: datetime
    metadata: dict[str, Any] = {}


class PageCoverage(Frozen):
    page: int
    label: str | None = None
    status: PageStatus
    quality: Quality | None = None
    route: Route
    reason: str
    detail: str | None = None
    signals: dict[str, float] = {}


class Coverage(Frozen):
    page_count: int = 0
    pages: list[PageCoverage] = []

    @model_validator(mode="after")
    def _lists_every_page(self) -> Self:
        first = self.pages[0].page if self.pages else 1
        if [line.page for line in self.pages] != list(range(first, first + self.page_count)):
            raise ValueError("the manifest must list each page once, in order")
        return self


class Sections(Frozen):
    """Names of sections: those that gave evidence, the others, those on failed pages, and references to none."""

    used: list[str] = []
    left_out: list[str] = []
    failed: list[str] = []
    unresolved: list[str] = []


class Link(Frozen):
    relation: Relation
    document_id: str


class Review(Frozen):
    by: str
    at: datetime
    decision: Decision
    note: str = ""


class Record(Frozen):
    document_id: str
    version: int = 1
    revision: int = 1
    name: str
    sha256: str | None
    parent_id: str | None = None
    page_range: tuple[int, int] | None = None
    parts: list[str] = []
    sources: list[Source] = []
    links: list[Link] = []
    schema_name: str = pydantic.Field(alias="schema")
    languages: list[str] = []
    status: RecordStatus
    error_estimate: float | None = None
    audit: bool = False
    review: Review | None = None
    coverage: Coverage = Coverage()
    fields: Fields = {}
    rules: dict[str, Verdict] = {}
    issues: list[Issue] = []
    sections: Sections = Sections()
    provenance: dict[str, Any] = {}

    @model_validator(mode="after")
    def _accepted_means_whole(self) -> Self:
        # A person can vouch for a page that was read poorly, but not for one that was not read.
        flawed = any(
            line.status == "failed" or (line.quality == "poor" and not self.review) for line in self.coverage.pages
        )
        if self.status == "accepted" and (flawed or any(issue.blocking for issue in self.issues)):
            raise ValueError("a record with a failed or poor page, or a blocking issue, cannot be accepted")
        return self

    def value(self, name: str) -> Any:
        """The field's value, or None unless it was found."""
        return self.fields[name].value if name in self.fields else None

    def held(self, *issues: Issue) -> "Record":
        status = "needs_review" if self.status == "accepted" else self.status
        return self.model_copy(update={"status": status, "audit": False, "issues": [*self.issues, *issues]})


if __name__ == "__main__":
    print(json.dumps(Record.model_json_schema(mode="serialization"), indent=1))
