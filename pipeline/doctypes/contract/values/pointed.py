"""Values that stand elsewhere: "the price is set out in Exhibit A"."""

from collections.abc import Iterator
from typing import NamedTuple

from pagemill.pipeline.doctypes.contract.values.amount_features import running_payments
from pagemill.pipeline.doctypes.contract.values.candidates import KINDS
from pagemill.pipeline.extraction.references import Dossier, Passage
from pagemill.pipeline.extraction.source import Source, ambiguous
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Field, Issue


class Topic(NamedTuple):
    subject: str  # the concept that a pointing sentence is about
    label: str  # the concept that picks among several values where it points


class Located(NamedTuple):
    passage: Passage
    mention: Mention


TOPICS = {
    "contract_value": Topic(subject="price", label="total"),
    "term": Topic(subject="term", label="term"),
    "governing_law": Topic(subject="law", label="governed"),
    "liability_cap": Topic(subject="cap", label="cap"),
}
SUBJECT_WORDS = 7
LONGEST_POINTER = 45  # words
MANY_RUNNING_PAYMENTS = 3
MOST_CANDIDATES = 4  # more are a price list
CHANCE = 0.9  # stands in for a measured one: too few labelled documents give a value this way


def pointed_to(dossier: Dossier, name: str) -> tuple[Field, list[Issue]] | None:
    """None when no sentence says that the value stands elsewhere."""
    subject = TOPICS[name].subject
    main = dossier.main
    sentences = [sentence for sentence in _pointing_sentences(main, subject) if _is_about(name, main, sentence)]
    reaches = {sentence: dossier.follow(main, sentence, subject) for sentence in sentences}
    found = [
        Located(passage, mention)
        for reach in reaches.values()
        for passage in reach.passages
        for mention in passage.source.mentions(KINDS[name], passage.words)
    ]
    if found:
        field = _value_among(found, name)
        return (field, []) if field else None
    for sentence, reach in reaches.items():
        # A section that layout did not number is no proof that a value is missing.
        issues = [
            Issue(code=dead_end.code, field=name, message=dead_end.message)
            for dead_end in dict.fromkeys(reach.dead_ends)
            if dead_end.code != "missing_section"
        ]
        if issues:
            return ambiguous([], issues[0].message, main.evidence(sentence)), issues
    return None


def _value_among(found: list[Located], name: str) -> Field | None:
    for concept in (TOPICS[name].label, TOPICS[name].subject):
        labelled = [one for one in found if _follows(one.passage, one.mention, concept)]
        if labelled:
            return _chosen(labelled, may_be_ambiguous=True)
    # An exhibit that a price is referred to may hold nothing but that price.
    return _chosen(found, may_be_ambiguous=False) if name == "contract_value" else None


def _pointing_sentences(source: Source, subject: str) -> Iterator[range]:
    prose = source.prose
    for sentence in dict.fromkeys(prose.sentence_at(hit.first) for hit in source.hits_of("set_out")):
        if subject in prose.concepts(sentence.start, sentence[:SUBJECT_WORDS].stop):
            yield sentence


def _is_about(name: str, source: Source, sentence: range) -> bool:
    concepts = source.prose.concepts(sentence.start, sentence.stop)
    if name == "liability_cap":
        return "liability" in concepts
    if name != "contract_value":
        return True
    # Most sentences that point to fees point to a price list, or only to where a term is defined.
    if "means" in concepts or len(sentence) > LONGEST_POINTER:
        return False
    return "total" in concepts or ("recurring" not in concepts and running_payments(source) < MANY_RUNNING_PAYMENTS)


def _chosen(found: list[Located], may_be_ambiguous: bool) -> Field | None:
    values = {
        str(mention.readings): (passage, mention)
        for passage, mention in reversed(found)
        if "recurring" not in passage.source.prose.concepts(mention.first - 4, mention.stop + 2)
    }
    if len(values) == 1:
        ((passage, mention),) = values.values()
        field = passage.source.field(mention, CHANCE)
        return field.model_copy(update={"evidence": field.evidence + passage.trail()})
    if may_be_ambiguous and 1 < len(values) <= MOST_CANDIDATES:
        readings = [reading for passage, mention in values.values() for reading in passage.source.candidates(mention)]
        return ambiguous(readings, "The text that it is referred to gives several values.")
    return None


def _follows(passage: Passage, mention: Mention, concept: str) -> bool:
    prose = passage.source.prose
    first = max(prose.sentence_at(mention.first).start, mention.first - 10)
    line = next((index for index in range(mention.first, first, -1) if "\n" in prose.gap_before(index)), first)
    return concept in prose.concepts(line, mention.first)
