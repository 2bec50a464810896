"""What an amendment changes. It states little else, so a value that the rankers pass over still counts here."""

from pagemill.pipeline.doctypes.contract.ranking import KINDS, is_replaced
from pagemill.pipeline.extraction.source import Source, ambiguous
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Field

# For each field: concepts of which its sentence has one, and those of which it has none.
TOPICS = {
    "contract_value": ({"price", "total"}, {"liability", "recurring", "penalty", "capital"}),
    "liability_cap": ({"liability"}, set()),
    "expiration_date": ({"term", "end"}, {"earlier", "pay"}),
    "renewal_notice": ({"notice"}, {"breach", "freely", "pay"}),
    "payment_terms": ({"pay", "invoice"}, {"notice", "term"}),
}
CHANCE = 0.6  # stands in for a measured one, and is low enough to send the amendment to review


def changed_value(source: Source, name: str) -> Field | None:
    prose, (wanted, unwanted), mentions = source.prose, TOPICS[name], source.mentions(KINDS[name])
    found: dict[str, Mention] = {}
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        sentence = prose.sentence_at(mention.first)
        concepts = prose.concepts(sentence.start, sentence.stop)
        is_end = name != "expiration_date" or prose.concepts(mention.first - 3, mention.first) & {"until", "end"}
        is_old = following and is_replaced(prose, mention, following)
        if concepts & wanted and not concepts & unwanted and is_end and not is_old:
            found.setdefault(str(mention.readings), mention)
    if len(found) > 1:
        readings = [reading for mention in found.values() for reading in source.candidates(mention)]
        return ambiguous(readings, "The amendment gives several values for it.")
    return source.field(found.popitem()[1], CHANCE) if found else None


def extension_of(source: Source) -> Mention | None:
    """The duration in "the term is extended by twelve months", which is neither a term nor a renewal."""
    prose = source.prose
    for mention in source.mentions("durations"):
        sentence = prose.sentence_at(mention.first)
        concepts = prose.concepts(sentence.start, sentence.stop)
        adds = "extended" in concepts and "extended_by" in prose.concepts(mention.first - 5, mention.first)
        if adds and not concepts & {"unless", "notice", "pay"}:
            return mention
    return None
