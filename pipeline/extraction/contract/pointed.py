"""Values that stand elsewhere: "the price is set out in Exhibit A"."""

from pagemill.pipeline.extraction.contract.ranking import KINDS
from pagemill.pipeline.extraction.references import Dossier, Passage
from pagemill.pipeline.extraction.source import ambiguous
from pagemill.pipeline.record import Field, Issue
from pagemill.pipeline.text.prose import Mention

# The concept that a pointing sentence is about, and the one that picks among several values where it points.
TOPICS = {
    "contract_value": ("price", "total"),
    "term": ("term", "term"),
    "governing_law": ("law", "governed"),
    "liability_cap": ("cap", "cap"),
}
SUBJECT_WORDS = 7
CHANCE = 0.9  # stands in for a measured one: too few labelled documents give a value this way


def pointed_to(dossier: Dossier, name: str) -> tuple[Field, list[Issue]] | None:
    """None when no sentence says that the value stands elsewhere."""
    (topic, decisive), main = TOPICS[name], dossier.main
    prose, dead_ends, found = main.prose, [], []
    pointers = {prose.sentence_at(hit.first): None for hit in prose.hits(0, len(prose.words)) if hit.meaning == topic}
    pointers = {
        s: None
        for s in pointers
        if topic in prose.concepts(s.start, s.start + SUBJECT_WORDS) and "set_out" in prose.concepts(s.start, s.stop)
    }
    for sentence in pointers:
        reach = dossier.follow(main, sentence, topic)
        dead_ends += [(*dead_end, sentence) for dead_end in reach.dead_ends]
        found += [
            (passage, mention)
            for passage in reach.passages
            for mention in passage.source.mentions(KINDS[name], passage.words)
        ]

    marked = [pair for pair in found if _follows(*pair, decisive)] or [pair for pair in found if _follows(*pair, topic)]
    usable = [
        pair
        for pair in marked or found
        if "recurring" not in pair[0].source.prose.concepts(pair[1].first - 4, pair[1].stop + 2)
    ]
    values = {str(mention.readings): (passage, mention) for passage, mention in reversed(usable)}
    if len(values) == 1 and (marked or name == "contract_value"):
        ((passage, mention),) = values.values()
        field = passage.source.field(mention, CHANCE)
        return field.model_copy(update={"evidence": field.evidence + passage.trail()}), []
    if marked and 1 < len(values) <= 4:
        readings = [reading for passage, mention in values.values() for reading in passage.source.candidates(mention)]
        return ambiguous(readings, "The text that it is referred to gives several values."), []
    # A section that layout did not number is no proof that a value is missing.
    dead_ends = [dead_end for dead_end in dead_ends if dead_end[0] != "missing_section"]
    if dead_ends and not found:
        issues = [
            Issue(code=code, field=name, message=message)
            for code, message in dict.fromkeys(end[:2] for end in dead_ends)
        ]
        return ambiguous([], issues[0].message, main.evidence(dead_ends[0][2])), issues
    return None


def _follows(passage: Passage, mention: Mention, concept: str) -> bool:
    prose = passage.source.prose
    first = max(prose.sentence_at(mention.first).start, mention.first - 10)
    line = next((index for index in range(mention.first, first, -1) if "\n" in prose.gap_before(index)), first)
    return concept in prose.concepts(line, mention.first)
