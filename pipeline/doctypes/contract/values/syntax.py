"""A candidate's part in its sentence, as far as the order of concepts shows it. These hold in any language."""

from itertools import pairwise

from pagemill.pipeline.extraction.steps import plain
from pagemill.pipeline.text.prose import Mention, Prose

REACH = 60  # words
_ACTS = frozenset(
    "renew by_itself option non_renewal end lasts remain survive terminate cure breach pay notice restraint effective"
    " made warranty means no_cause insolvency late governed organised".split()
)
_SUBJECTS = frozenset(
    "this_agreement agreement term secret restraint warranty invoice pay notice any_party breach amendment".split()
)
_ORIGINS = frozenset(
    "start own_date start_label end end_of_term invoice notice secret breach restraint pay terminate"
    " future_event".split()
)
_GROUNDS = frozenset("no_cause freely breach cure insolvency special_ground late condition other_payment".split())


def syntax_features(prose: Prose, mention: Mention) -> list[str]:
    sentence = prose.sentence_at(mention.first)
    start = max(sentence.start, mention.first - REACH)
    stop = min(sentence.stop, mention.stop + REACH)
    before = [hit.meaning for hit in prose.hits(start, mention.first)]
    after = [hit.meaning for hit in prose.hits(mention.stop, stop)]
    acts_before = [concept for concept in before if concept in _ACTS]
    acts_after = [concept for concept in after if concept in _ACTS]
    act = acts_before[-1] if acts_before else None
    next_act = acts_after[0] if acts_after else None
    subject = next((concept for concept in before if concept in _SUBJECTS), None)
    origin = _origin(prose, mention, stop)
    grounds = sorted(_GROUNDS.intersection(before + after))
    return [
        f"act {act}",
        f"acts {acts_before[-2:]}",
        f"next act {next_act}",
        f"next acts {acts_after[:2]}",
        f"between acts {act} {next_act}",
        f"subject {subject}",
        f"subject {subject} act {act}",
        f"origin {origin}",
        f"origin {origin} act {act}",
        f"grounds {grounds[:3]} {'terminate' in before + after}",
        *[f"ground {ground} act {act} {next_act}" for ground in grounds],
        *[f"order {one} {other}" for one, other in pairwise([*before[-5:], "*", *after[:4]])],
        *_defined_as(prose, mention, range(start, stop)),
        *_lead_in(prose, sentence),
    ]


def _origin(prose: Prose, mention: Mention, stop: int) -> str | None:
    """What a length of time counts from, as in "two years from the Effective Date"."""
    ways = prose.concepts(mention.stop, min(stop, mention.stop + 4)) & {"after", "before", "effective"}
    if not ways:
        return None
    following = prose.hits(mention.stop + 1, min(stop, mention.stop + 12))
    return f"{min(ways)} {next((hit.meaning for hit in following if hit.meaning in _ORIGINS), 'event')}"


def _defined_as(prose: Prose, mention: Mention, words: range) -> list[str]:
    """The term that the sentence defines: (the "Initial Term") after the value, or "Term" means before it."""
    quotes = [index for index in words if prose.words[index] == '"']
    later = [index for index in quotes if index >= mention.stop]
    if len(later) > 1 and "(" in prose.words[later[0] - 4 : later[0]]:
        opening, closing = later[:2]
        side = "near" if opening - mention.stop < 6 else "far"
    elif len(quotes) > 1 and "means" in prose.concepts(quotes[1], min(quotes[1] + 3, mention.first)):
        opening, closing = quotes[:2]
        side = "before"
    else:
        return []
    concepts = prose.concepts(opening, closing) or {"other"}
    return [
        *[f"defines {concept}" for concept in concepts],
        *[f"defines {concept} {side}" for concept in concepts],
        *[f"w defines {plain(word)}" for word in prose.words[opening + 1 : closing][:4]],
    ]


def _lead_in(prose: Prose, sentence: range) -> list[str]:
    """An item of a list takes its sense from the paragraph that ends in a colon."""
    own = prose.paragraph_of(sentence.start)
    for number in range(own - 1, max(0, own - 5), -1):
        end = prose.paragraph(number).stop
        if prose.word(end - 1) == ":":
            concepts = prose.concepts(max(prose.sentence_at(end - 1).start, end - 30), end)
            return [f"lead-in {concept}" for concept in concepts & (_ACTS | _GROUNDS)]
    return []
