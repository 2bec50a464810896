"""From a language model's answer to a field or a verdict. Code finds its quotation, and reads the value from that."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict

from pagemill.models.language.protocol import CallError
from pagemill.pipeline.extraction.cued.statements import is_affirmed
from pagemill.pipeline.extraction.excerpts import Excerpt, locate
from pagemill.pipeline.extraction.field_spec import FieldSpec
from pagemill.pipeline.extraction.provenance import MODEL_FAILED
from pagemill.pipeline.extraction.source import ambiguous, as_candidate
from pagemill.pipeline.text.matching import comparable_as
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.typed import FINDERS
from pagemill.pipeline.text.words import Hit
from pagemill.pipeline.types.record import Candidate, Field, Verdict


class Quotation(BaseModel):
    model_config = ConfigDict(extra="forbid")
    quotation: str


class Judgement(Quotation):
    answer: Literal["true", "false", "unknown"]


def _values_in(quoted: Excerpt, spec: FieldSpec) -> list[Mention]:
    words = quoted.words
    prose = quoted.source.prose
    if spec.type not in FINDERS and not spec.choices:
        return [Mention(words.start, words.stop, (quoted.text,))]
    mentions = [
        mention for mention in spec.mentions(prose) if mention.first < words.stop and mention.stop > words.start
    ]
    if spec.type == "yes_no" and not mentions:
        # The whole sentence counts, since the quotation may have left out its "not".
        answer = is_affirmed(prose, prose.sentence_at(words.start), Hit(words.stop - 1, words.stop - 1, ""))
        return [Mention(words.start, words.stop, (True, False) if answer is None else (answer,))]
    return mentions


def failed_field(error: CallError, before: Field) -> Field:
    return Field(status="processing_failed", reason=f"{MODEL_FAILED}: {error}.", candidates=candidates_of(before))


def candidates_of(field: Field) -> list[Candidate]:
    return [as_candidate(field)] if field.status == "found" else field.candidates


def field_from(answer: Quotation | CallError, excerpts: Sequence[Excerpt], spec: FieldSpec, before: Field) -> Field:
    if isinstance(answer, CallError):
        return failed_field(answer, before)
    place = locate(answer.quotation, excerpts)
    if place and (mentions := _values_in(place, spec)):
        readings = [reading for mention in mentions for reading in place.source.candidates(mention)]
        return _with_proposals(before, readings, spec)
    if before.status != "processing_failed":
        return before
    if answer.quotation.strip():
        reason = "The language model's quotation is not in the document, or holds no such value."
        return Field(status="processing_failed", reason=reason)
    return ambiguous([], "The language model proposes no value, but nothing confirms that there is none.")


def _with_proposals(before: Field, readings: list[Candidate], spec: FieldSpec) -> Field:
    """The model's values go first. One that the built-in reader has too is offered as that reader gave it."""

    def key(candidate: Candidate) -> str:
        return comparable_as(spec.type, candidate.value)

    earlier = candidates_of(before)
    quoted = set(map(key, readings))
    seconded = [candidate for candidate in earlier if key(candidate) in quoted]
    if before.status == "found" and seconded:
        return before
    known = set(map(key, earlier))
    new = {str(reading.value): reading for reading in readings if key(reading) not in known}
    proposals = [*seconded, *new.values()]
    rivals = [candidate for candidate in earlier if key(candidate) not in quoted]

    texts = dict.fromkeys(f"“{proposal.text}”" for proposal in proposals)
    reason = f"The language model proposes {' or '.join(texts)}, which nothing confirms."
    if before.status == "ambiguous":
        reason = f"{before.reason} {reason}"
    return ambiguous(proposals + rivals, reason)


def verdict_from(answer: Quotation | CallError, excerpts: Sequence[Excerpt]) -> Verdict:
    if isinstance(answer, CallError):
        return Verdict(answer="unknown", reason=f"{MODEL_FAILED}: {answer}.")
    place = locate(answer.quotation, excerpts)
    if not place or not isinstance(answer, Judgement):
        return Verdict(answer="unknown", reason="The language model quoted nothing that stands in the document.")
    reason = "The language model judges so, and nothing confirms it."
    return Verdict(answer=answer.answer, reason=reason, evidence=place.source.evidence(place.words))
