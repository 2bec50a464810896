"""Sentences that put a ceiling on liability.

In `[cap_wording]`, such a sentence has a subject (`liability`, or the weaker `redress`), then a `limit` or a `denial`
of an `excess`, then what it is limited to: a sum, a `measure` such as fees, a `choice` of these, or else a `remedy`,
which is no cap. A `ceiling` is subject and limit in one, with its measure after `equals`. A `limit_last` follows its
measure. `general` and `narrow` tell the cap on all claims from one on some. `insurance`, `threshold` and `unrelated`
mark sentences that only look like caps.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pagemill.pipeline.extraction.source import Source, cached_per_source
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit

SUBJECT_REACH = 150  # words
REDRESS_REACH = 45
MEASURE_REACH = 16
CEILING_REACH = 60  # "the maximum liability of ... for ... is ..."
CHOICE_REACH = 45
THRESHOLD_REACH = 25
INSURANCE_REACH = 25
_LIMITS = frozenset({"ceiling", "limit", "limit_last", "excess"})
WITHHELD = re.compile(r"\[\s*(?:[*●•…†]|redacted|omitted|\])|\{\s*\*|\*\s?\*|_{3,}", re.IGNORECASE)
_LARGE_FIGURE = re.compile(r"\d[.,']\d{3}\b")  # a sum whose currency could not be read
Kind = Literal["sum", "formula", "withheld"]


class Statement(NamedTuple):
    words: range
    kind: Kind
    amount: Mention | None
    signs: frozenset[str]

    @property
    def weight(self) -> int:
        """How plainly it is the cap on all claims."""
        return sum(_WEIGHTS.get(sign, 0) for sign in self.signs)


_WEIGHTS = {"of liability": 2, "general": 1, "very general": 1, "under its heading": 1, "narrow": -2}


@cached_per_source
def cap_statements(source: Source) -> list[Statement]:
    """The plainest first."""
    prose = source.prose
    by_limit: dict[int, Statement] = {}
    cues = sorted([*source.hits_of("liability"), *source.hits_of("cap")])
    for words in dict.fromkeys(_whole_sentence(prose, cue.first) for cue in cues):
        hits = _wording(prose, words)
        for hit in hits:
            if hit.meaning in _LIMITS and (statement := _statement_at(source, hit, words, hits)):
                by_limit.setdefault(hit.first, statement)
                break
    return sorted(by_limit.values(), key=lambda statement: -statement.weight)


def only_looks_like_a_cap(prose: Prose, amount: Mention) -> bool:
    """True for a limit of insurance, and for the floor in "not liable unless the claim exceeds"."""
    sentence = prose.sentence_at(amount.first)
    before = _wording(prose, range(max(sentence.start, amount.first - INSURANCE_REACH), amount.first))
    is_floor = any(hit.meaning == "excess" and _is_conditional(hit, before) for hit in before)
    return is_floor or any(hit.meaning in ("insurance", "unrelated") for hit in before)


def _wording(prose: Prose, words: range) -> list[Hit]:
    hits = list(prose.lexicon.cap_wording.find(prose.words, words.start, words.stop))
    plain = {index for hit in hits if hit.meaning == "plain" for index in range(hit.first, hit.stop)}
    return [hit for hit in hits if hit.first not in plain]


def _statement_at(source: Source, limit: Hit, words: range, hits: list[Hit]) -> Statement | None:
    before = [hit for hit in hits if hit.first < limit.first]
    if not _limits_liability(limit, before, hits):
        return None
    measured = _measure_of(source, _measured_words(limit, words, hits), words, hits)
    if measured is None:
        return None
    kind, amount = measured
    return Statement(words, kind, amount, frozenset(_signs(source, limit, words, hits)))


def _whole_sentence(prose: Prose, index: int) -> range:
    """A list or a page's end may break a sentence into paragraphs."""
    first, stop = prose.sentence_at(index).start, prose.sentence_at(index).stop
    while first > max(0, index - SUBJECT_REACH) and _is_unfinished(prose, prose.sentence_at(first - 1)):
        first = prose.sentence_at(first - 1).start
    while stop < min(len(prose.words), index + CEILING_REACH) and _is_unfinished(prose, range(first, stop)):
        stop = prose.sentence_at(stop).stop
    return range(first, stop)


def _is_unfinished(prose: Prose, sentence: range) -> bool:
    last = prose.words[sentence.stop - 1]
    return last in ":;," or (len(sentence) > 12 and last.isalpha())


def _limits_liability(limit: Hit, before: list[Hit], hits: list[Hit]) -> bool:
    def within(reach: int) -> set[str]:
        return {hit.meaning for hit in before if limit.first - hit.stop <= reach}

    just_after = {hit.meaning for hit in hits if 0 <= hit.first - limit.stop <= 4}
    is_unrelated = any(hit.meaning == "unrelated" and abs(hit.first - limit.first) < CEILING_REACH for hit in hits)
    subjects = [hit.meaning for hit in before if hit.meaning in ("liability", "insurance")]
    is_insurance = "insurance" in within(INSURANCE_REACH) and subjects[-1] == "insurance"
    if is_unrelated or is_insurance or "insurance" in just_after:
        return False
    is_denied = "denial" in within(SUBJECT_REACH) | just_after and not _is_conditional(limit, before)
    if limit.meaning == "excess" and not is_denied:
        return False
    has_subject = within(SUBJECT_REACH) & {"liability", "ceiling"} or "redress" in within(REDRESS_REACH)
    return bool(has_subject) or limit.meaning == "ceiling" or "liability" in just_after


def _is_conditional(excess: Hit, hits: list[Hit]) -> bool:
    """True in "is not liable until losses exceed", which sets a floor."""
    leads = [hit for hit in hits if hit.meaning in ("denial", "threshold") and hit.first < excess.first]
    return bool(leads) and leads[-1].meaning == "threshold" and excess.first - leads[-1].stop < THRESHOLD_REACH


def _measured_words(limit: Hit, words: range, hits: list[Hit]) -> range:
    """Where it says what liability is limited to."""
    stop = limit.stop
    if limit.meaning == "ceiling":
        verbs = [hit.stop for hit in hits if hit.meaning == "equals" and 0 <= hit.first - stop < CEILING_REACH]
        stop = min(verbs, default=words.stop)
    first = max(words.start, limit.first - MEASURE_REACH) if limit.meaning == "limit_last" else stop
    return range(first, min(words.stop, stop + MEASURE_REACH))


def _measure_of(source: Source, span: range, words: range, hits: list[Hit]) -> tuple[Kind, Mention | None] | None:
    """What comes first after the limit decides: a sum, a blank, a measure or a remedy."""
    prose = source.prose
    if not span:
        return None
    amounts = source.mentions("amounts", span)
    offsets = prose.offsets(span.start, span.stop)
    blank = WITHHELD.search(prose.text, *offsets)
    if not amounts:
        blank = blank or _LARGE_FIGURE.search(prose.text, *offsets)
    values = [amount.first for amount in amounts] + ([prose.index_at(blank.start())] if blank else [])
    value = min(values, default=span.stop)
    leading = [hit for hit in hits if span.start <= hit.first < value and hit.meaning in ("measure", "remedy")]
    if leading and leading[0].meaning == "remedy" and not amounts:
        return None
    sequel = range(span.start, min(words.stop, span.start + CHOICE_REACH))
    is_choice = any(hit.meaning == "choice" and hit.first in sequel for hit in hits)
    if not values:
        return ("formula", None) if leading or is_choice else None
    is_share = any(hit.meaning == "measure" and 0 < hit.first - value < 13 for hit in hits) and not amounts
    # In "the sum of $50" or "the price, being $50" the measure only names the sum.
    is_named_sum = not leading or value - leading[-1].stop <= 5
    if is_choice or is_share or not is_named_sum or _is_listed(prose, value):
        return "formula", None
    if amounts and amounts[0].first == value:
        return ("formula", None) if _is_first_option(prose, amounts[0], hits) else ("sum", amounts[0])
    return "withheld", None


def _is_listed(prose: Prose, value: int) -> bool:
    """As in "the fees or $500", and "(a) $500 for ...; and (b) ..."."""
    is_item = prose.word(value - 3) == "(" and prose.word(value - 1) == ")"
    return is_item or prose.word(value - 1) in prose.lexicon.main.list_joiners


def _is_first_option(prose: Prose, amount: Mention, hits: list[Hit]) -> bool:
    """As in "$500 or the fees paid"."""
    is_listed = prose.word(amount.stop) in prose.lexicon.main.list_joiners
    return is_listed and any(hit.meaning == "measure" and 0 < hit.first - amount.stop < 5 for hit in hits)


def _signs(source: Source, limit: Hit, words: range, hits: list[Hit]) -> Iterator[str]:
    prose = source.prose
    near = [hit.meaning for hit in hits if abs(hit.first - limit.first) < CEILING_REACH]
    meanings = [hit.meaning for hit in hits]
    section = source.outline.section_at(words.start).words.start
    opening = prose.paragraph_around(words.start).start
    if {"liability", "ceiling"} & set(meanings):
        yield "of liability"
    if "general" in meanings or limit.meaning == "ceiling":
        yield "general"
    if meanings.count("general") > 2:
        yield "very general"
    if "liability" in prose.concepts(section, section + 8) | prose.concepts(opening - 6, min(opening + 8, words.start)):
        yield "under its heading"
    if "narrow" in near:
        yield "narrow"
    if limit.meaning == "excess":
        yield "by denial"
