"""One document as the readers see it, and the way from its words back to evidence."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, wraps
from typing import Any, Literal, TypeVar

from pydantic import JsonValue

from pagemill.pipeline.extraction.flow import Flow, Paragraph
from pagemill.pipeline.extraction.outline import Outline
from pagemill.pipeline.text.amounts import amounts_in
from pagemill.pipeline.text.dates import dates_in
from pagemill.pipeline.text.durations import counts_working_days, durations_in
from pagemill.pipeline.text.lexicon import languages_of, lexicon_for
from pagemill.pipeline.text.names import names_in
from pagemill.pipeline.text.places import places_of_law_in
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit
from pagemill.pipeline.types.document import Document, ReadDocument
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.record import Candidate, Evidence, Field

Kind = Literal["dates", "durations", "amounts", "places", "names"]
FINDERS: dict[Kind, Callable[[Prose], list[Mention]]] = {
    "dates": dates_in,
    "durations": durations_in,
    "amounts": amounts_in,
    "places": places_of_law_in,
    "names": names_in,
}
EVEN = 0.5  # the chance that a reader gives when it has none of its own, for calibration to start from
# How much of its sentence a value's quotation takes in.
WORDS_BEFORE = 9
WORDS_AFTER = 4
ReadAgain = Callable[[Document, Page, slice], str]  # some words of a scanned line, by the other OCR tier
T = TypeVar("T")
AnySource = TypeVar("AnySource", bound="Source")


class Source:
    def __init__(self, read: ReadDocument) -> None:
        self.read = read
        self.document = read.document
        self.pages = read.pages
        self.languages = languages_of([page.text for page in self.pages])
        self.results: dict[Callable[..., Any], Any] = {}  # see `cached_per_source`
        self._mentions: dict[Kind, list[Mention]] = {}

    def page(self, number: int) -> Page:
        return self.pages[number - self.pages[0].number]

    @cached_property
    def flow(self) -> Flow:
        return Flow(self.read)

    @cached_property
    def prose(self) -> Prose:
        breaks = [paragraph.start for paragraph in self.flow.paragraphs]
        return Prose(self.flow.text, lexicon_for(self.languages), breaks)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.prose, self.flow.paragraphs)

    def mentions(self, kind: Kind, words: range | None = None) -> list[Mention]:
        if kind not in self._mentions:
            self._mentions[kind] = FINDERS[kind](self.prose)
        return [mention for mention in self._mentions[kind] if words is None or mention.first in words]

    def hits_of(self, concept: str) -> Sequence[Hit]:
        """Each place where the document has a phrase for the concept, in order."""
        return self._hits_by_concept.get(concept, ())

    @cached_property
    def _hits_by_concept(self) -> dict[str, list[Hit]]:
        grouped = defaultdict(list)
        for hit in self.prose.hits(0, len(self.prose.words)):
            grouped[hit.meaning].append(hit)
        return grouped

    def sentence_concepts(self, index: int) -> set[str]:
        sentence = self.prose.sentence_at(index)
        return self.prose.concepts(sentence.start, sentence.stop)

    def paragraph_at(self, index: int) -> Paragraph:
        return self.flow.paragraphs[self.prose.paragraph_of(index)]

    def evidence(self, words: range) -> list[Evidence]:
        return self.flow.evidence(*self.prose.offsets(words.start, words.stop))

    def quoted(self, mention: Mention) -> list[Evidence]:
        """The value with the few words around it that say what it is."""
        prose = self.prose
        first = max(prose.sentence_at(mention.first).start, mention.first - WORDS_BEFORE)
        stop = min(prose.sentence_at(mention.stop - 1).stop, mention.stop + WORDS_AFTER)
        while first < mention.first and not (prose.gap_before(first) and prose.words[first].isalnum()):
            first += 1
        while stop > mention.stop and not prose.gap_before(stop):
            stop -= 1
        return self.evidence(range(first, stop))

    def candidates(self, mention: Mention) -> list[Candidate]:
        text = self.prose.printed(mention.first, mention.stop)
        evidence = self.quoted(mention)
        return [Candidate(value=reading, text=text, evidence=evidence) for reading in mention.readings]

    def field(self, mention: Mention, confidence: float | None = None) -> Field:
        """Found, unless the document leaves open how to read the value."""
        readings = self.candidates(mention)
        if len(readings) > 1:
            return ambiguous(readings, f"“{readings[0].text}” can be read in more than one way.")
        if counts_working_days(mention.value):
            return ambiguous(readings, "It is counted in working days, which are no fixed length of time.")
        return Field(status="found", confidence=confidence, **dict(readings[0]))


def cached_per_source(function: Callable[[AnySource], T]) -> Callable[[AnySource], T]:
    """Unlike `functools.cache`, it keeps no document alive. Callers share the result, and must not change it."""

    @wraps(function)
    def cached(source: AnySource) -> T:
        if function not in source.results:
            source.results[function] = function(source)
        return source.results[function]

    return cached


def ambiguous(candidates: list[Candidate], reason: str, evidence: list[Evidence] | None = None) -> Field:
    return Field(status="ambiguous", candidates=candidates, evidence=evidence or [], reason=reason)


def as_candidate(field: Field) -> Candidate:
    return Candidate(value=field.value, text=field.text, evidence=field.evidence)


def not_found(confidence: float | None = None) -> Field:
    return Field(status="not_found", confidence=confidence)


def listed(items: list[tuple[dict[str, JsonValue], list[Evidence]]], confidence: float | None = None) -> Field:
    """A list field: each item has its own evidence. The field's own is that of all items, or the first ten."""
    if not items:
        return not_found(confidence)
    value: list[JsonValue] = []
    for item, pieces in items:
        value.append({**item, "evidence": [piece.model_dump(mode="json") for piece in pieces]})
    evidence = [piece for _, pieces in items[:10] for piece in pieces]
    return Field(status="found", value=value, evidence=evidence, confidence=confidence)
