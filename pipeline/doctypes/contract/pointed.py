"""Values that stand elsewhere: "the price is set out in Exhibit A"."""

from collections.abc import Iterator

from pagemill.pipeline.doctypes.contract.ranking import KINDS
from pagemill.pipeline.extraction.references import Dossier, Passage
from pagemill.pipeline.extraction.source import ambiguous
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.types.record import Field, Issue

# The concept that a pointing sentence is about, and the one that picks among several values where it points.
TOPICS = {
    "contract_value": ("price", "total"),
    "term": ("term", "term"),
    "governing_law": ("law", "governed"),
    "liability_cap": ("cap", "cap"),
}
SUBJECT_WORDS = 7
MOST_CANDIDATES = 4  # more are a price list
CHANCE = 0.9  # stands in for a measured one: too few labelled documents give a value this way


def pointed_to(dossier: Dossier, name: str) -> tuple[Field, list[Issue]] | None:
    """None when no sentence says that the value stands elsewhere."""
    (topic, decisive), main = TOPICS[name], dossier.main
    reaches = {sentence: dossier.follow(main, sentence, topic) for sentence in _pointing_sentences(main.prose, topic)}
    passages = [passage for reach in reaches.values() for passage in reach.passages]
    found = [(there, mention) for there in passages for mention in there.source.mentions(KINDS[name], there.words)]
    if found:
        marked = [pair for pair in found if _follows(*pair, decisive)] or [
            pair for pair in found if _follows(*pair, topic)
        ]
        # An exhibit that a price is referred to may hold nothing but that price.
        field = _chosen(marked or (found if name == "contract_value" else []), may_be_ambiguous=bool(marked))
        return (field, []) if field else None
    for sentence, reach in reaches.items():
        # A section that layout did not number is no proof that a value is missing.
        issues = [
            Issue(code=code, field=name, message=message)
            for code, message in dict.fromkeys(reach.dead_ends)
            if code != "missing_section"
        ]
        if issues:
            return ambiguous([], issues[0].message, main.evidence(sentence)), issues
    return None


def _pointing_sentences(prose: Prose, topic: str) -> Iterator[range]:
    for sentence in prose.sentences:
        is_about = topic in prose.concepts(sentence.start, min(sentence.stop, sentence.start + SUBJECT_WORDS))
        if is_about and "set_out" in prose.concepts(sentence.start, sentence.stop):
            yield sentence


def _chosen(found: list[tuple[Passage, Mention]], may_be_ambiguous: bool) -> Field | None:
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
