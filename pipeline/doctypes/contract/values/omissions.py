"""A field is `not_found` only when no passage seems to speak of it. If one does, a person must read that passage."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from pagemill.pipeline.doctypes.contract.values.amount_features import role_of
from pagemill.pipeline.doctypes.contract.wording.cap_statements import WITHHELD
from pagemill.pipeline.doctypes.contract.wording.front import dates_of_the_amended
from pagemill.pipeline.extraction.source import Kind, Source, ambiguous
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Fields

REASON = "No value was found, but this passage seems to speak of it."
OPENING_WORDS = 150
CLOSING_WORDS = 120
LONGEST_QUOTATION = 90  # words
BLANK_REACH = 5
_SIGNING = frozenset({"closing", "signed", "dated_at"})
_YEAR = re.compile(r"(19|20)\d\d?")


def with_omissions_marked(source: Source, fields: Fields) -> Fields:
    """Each `not_found` that a passage calls into question becomes `ambiguous`, with that passage as its evidence."""
    marked = dict(fields)
    for name, passages in _Passages(source, fields).by_field().items():
        if fields[name].status != "not_found" or fields[name].reviewed:
            continue
        if passage := next(passages(), None):
            marked[name] = ambiguous([], REASON, source.evidence(passage[:LONGEST_QUOTATION]))
    return marked


class _Passages:
    def __init__(self, source: Source, fields: Fields) -> None:
        self._source = source
        self._prose = source.prose
        self._fields = fields

    def by_field(self) -> dict[str, Callable[[], Iterator[range]]]:
        return {
            "agreement_date": self._agreement_date,
            "effective_date": self._effective_date,
            "term": self._term,
            "expiration_date": self._expiration_date,
            "renewal_term": self._renewal_term,
            "renewal_notice": self._renewal_notice,
            "governing_law": self._governing_law,
            "contract_value": self._contract_value,
        }

    def _agreement_date(self) -> Iterator[range]:
        """A date at the head or at the signatures that no other field accounts for."""
        prose = self._prose
        taken = {self._fields[name].value for name in ("effective_date", "expiration_date")}
        taken |= {date.value for date in dates_of_the_amended(self._source)}
        for date in self._source.mentions("dates"):
            if date.value not in taken and self._is_at_head_or_foot(date.first):
                yield self._around(date)
        in_dates = {index for date in self._source.mentions("dates") for index in range(date.first, date.stop)}
        for hit in self._source.hits_of("made"):
            if self._is_at_head_or_foot(hit.first):
                following = range(hit.stop, min(hit.stop + 14, len(prose.words)))
                if any(_YEAR.fullmatch(prose.words[index]) and index not in in_dates for index in following):
                    yield range(hit.first, following.stop)  # a date that is partly blank, or that could not be read

    def _is_at_head_or_foot(self, index: int) -> bool:
        prose = self._prose
        if index < OPENING_WORDS or index > len(prose.words) - CLOSING_WORDS:
            return True
        hits = prose.hits(index - CLOSING_WORDS, index + 10)
        return any(hit.meaning in _SIGNING and not prose.printed(hit.first, hit.stop)[0].islower() for hit in hits)

    def _effective_date(self) -> Iterator[range]:
        for date, concepts in self._mentions("dates"):
            is_own = date.first < 2 * OPENING_WORDS or concepts & {"this_agreement", "term"}
            if is_own and "effective" in self._near(date, before=8, after=6):
                yield self._around(date)

    def _term(self) -> Iterator[range]:
        """A length of time that the agreement runs for or ends after."""
        for unit, concepts in self._long_units:
            near = self._near(unit, before=14)
            is_about_it = concepts & {"this_agreement", "term"} and near & {"term", "end", "remain"}
            is_other = near & {"renew", "notice", "within"} or "survive" in self._near(unit, after=3)
            if is_about_it and not is_other:
                yield self._around(unit)
        yield from self._redacted("term")

    def _expiration_date(self) -> Iterator[range]:
        for date, concepts in self._mentions("dates"):
            if concepts & {"this_agreement", "term"} and self._near(date, before=8) & {"end", "until"}:
                yield self._around(date)
        if self._fields["term"].status != "found":
            yield from self._term()

    def _renewal_term(self) -> Iterator[range]:
        for unit, concepts in self._long_units:
            if "renew" in self._near(unit, before=16, after=5) and concepts & {"this_agreement", "term", "automatic"}:
                yield self._around(unit)
        for period in self._source.mentions("durations"):
            if "remain" in self._near(period, before=12) and not self._is_counted(period):
                yield self._around(period)  # "and shall continue thereafter from year to year"
        for sentence, concepts in self._renewal_sentences:
            if {"automatic", "unless"} <= concepts:
                yield sentence
        yield from self._redacted("renew")

    def _renewal_notice(self) -> Iterator[range]:
        for sentence, concepts in self._renewal_sentences:
            if "notice" in concepts and concepts & {"unless", "before", "at_least"}:
                yield sentence
        if self._fields["renewal_term"].status != "not_found":
            for duration, concepts in self._mentions("durations"):
                if {"notice", "end", "term"} <= concepts and "before" in self._near(duration, after=8):
                    yield self._around(duration)
        yield from self._redacted("renew")

    def _governing_law(self) -> Iterator[range]:
        prose = self._prose
        for hit in self._source.hits_of("choice_of_law"):
            if "law" in prose.concepts(hit.first - 8, hit.stop + 14):
                yield prose.sentence_at(hit.first)
        for place, concepts in self._mentions("places"):
            if {"law", "governed"} <= concepts and "organised" not in self._near(place, before=12):
                yield self._around(place)

    def _contract_value(self) -> Iterator[range]:
        """A sum that is called the whole price, though the ranker chose none."""
        for amount, concepts in self._mentions("amounts"):
            if role_of(self._source, amount) == "whole" and not concepts & {"liability", "penalty"}:
                yield self._around(amount, after=0)
        yield from self._withheld_prices()

    def _withheld_prices(self) -> Iterator[range]:
        """As in "a total fee of $[***]"."""
        prose = self._prose
        for total in prose.hits_of("total"):
            for hit in prose.lexicon.value_wording.find(prose.words, total.first, total.stop):
                words = range(hit.first, min(hit.stop + BLANK_REACH, prose.sentence_at(hit.first).stop))
                is_money = any(prose.lexicon.currencies.find(prose.words, words.start, words.stop))
                is_withheld = WITHHELD.search(prose.text, *prose.offsets(words.start, words.stop))
                if hit.meaning in ("whole", "principal") and is_money and is_withheld:
                    yield words

    @cached_property
    def _renewal_sentences(self) -> list[tuple[range, set[str]]]:
        sentences = dict.fromkeys(self._prose.sentence_at(hit.first) for hit in self._source.hits_of("renew"))
        return [(sentence, self._prose.concepts(sentence.start, sentence.stop)) for sentence in sentences]

    @cached_property
    def _long_units(self) -> list[tuple[Mention, set[str]]]:
        """The words for years and months that end a length of time, or would but for a blank or a redaction."""
        prose = self._prose
        ends = {duration.stop for duration in self._source.mentions("durations")}
        return [
            self._in_sentence(Mention(hit.first, hit.stop, ()))
            for hit in prose.longest(prose.lexicon.units)
            if hit.meaning in "YM" and (hit.stop in ends or not prose.word(hit.first - 1).isalpha())
        ]

    def _redacted(self, concept: str) -> Iterator[range]:
        """As in "Term and Renewal. [***]"."""
        prose = self._prose
        for hit in self._source.hits_of(concept):
            if prose.is_capitalised(hit.first) and "*" in prose.words[hit.stop : hit.stop + 6]:
                yield range(hit.first, min(hit.stop + 12, len(prose.words)))

    def _is_counted(self, duration: Mention) -> bool:
        """True for "two years", and false for "from year to year"."""
        return not any(self._prose.lexicon.periods.find(self._prose.words, duration.first, duration.first + 1))

    def _mentions(self, kind: Kind) -> Iterator[tuple[Mention, set[str]]]:
        return map(self._in_sentence, self._source.mentions(kind))

    def _in_sentence(self, mention: Mention) -> tuple[Mention, set[str]]:
        return mention, self._source.sentence_concepts(mention.first)

    def _near(self, mention: Mention, *, before: int = 0, after: int = 0) -> set[str]:
        words = self._around(mention, before, after)
        return self._prose.concepts(words.start, words.stop)

    def _around(self, mention: Mention, before: int = 40, after: int = 30) -> range:
        """Within its sentence."""
        first = max(self._prose.sentence_at(mention.first).start, mention.first - before)
        stop = min(self._prose.sentence_at(mention.stop - 1).stop, mention.stop + after)
        return range(first, stop)
