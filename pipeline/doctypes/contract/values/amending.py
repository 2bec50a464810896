"""What an amendment changes. It states little else, so a value that the rankers pass over still counts here."""

from itertools import zip_longest
from typing import NamedTuple

from pagemill.pipeline.doctypes.contract.values.candidates import KINDS
from pagemill.pipeline.doctypes.contract.values.ranking import is_replaced
from pagemill.pipeline.extraction.source import Source, ambiguous
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Field


class Topic(NamedTuple):
    """The concepts of a sentence that gives a field's value."""

    any_of: set[str]
    none_of: set[str]


TOPICS = {
    "contract_value": Topic(any_of={"price", "total"}, none_of={"liability", "recurring", "penalty", "capital"}),
    "liability_cap": Topic(any_of={"liability"}, none_of=set()),
    "expiration_date": Topic(any_of={"term", "end"}, none_of={"earlier", "pay"}),
    "renewal_notice": Topic(any_of={"notice"}, none_of={"breach", "freely", "pay"}),
    "payment_terms": Topic(any_of={"pay", "invoice"}, none_of={"notice", "term"}),
}
CHANCE = 0.6  # stands in for a measured one, and is low enough to send the amendment to review


def changed_value(source: Source, name: str) -> Field | None:
    prose, topic = source.prose, TOPICS[name]
    mentions = source.mentions(KINDS[name])
    by_value: dict[str, Mention] = {}
    for mention, following in zip_longest(mentions, mentions[1:]):
        concepts = source.sentence_concepts(mention.first)
        if not concepts & topic.any_of or concepts & topic.none_of:
            continue
        if name == "expiration_date" and not prose.concepts(mention.first - 3, mention.first) & {"until", "end"}:
            continue
        if not (following and is_replaced(prose, mention, following)):
            by_value.setdefault(str(mention.readings), mention)
    values = list(by_value.values())
    if len(values) > 1:
        readings = [reading for mention in values for reading in source.candidates(mention)]
        return ambiguous(readings, "The amendment gives several values for it.")
    return source.field(values[0], CHANCE) if values else None


def extension_of(source: Source) -> Mention | None:
    """The duration in "the term is extended by twelve months", which is neither a term nor a renewal."""
    prose = source.prose
    for mention in source.mentions("durations"):
        concepts = source.sentence_concepts(mention.first)
        adds = "extended" in concepts and "extended_by" in prose.concepts(mention.first - 5, mention.first)
        if adds and not concepts & {"unless", "notice", "pay"}:
            return mention
    return None
