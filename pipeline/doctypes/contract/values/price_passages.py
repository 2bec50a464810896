"""Passages that give a contract's whole price, though the ranker may have chosen none."""

from collections.abc import Iterator

from pagemill.pipeline.doctypes.contract.values.amount_features import role_of
from pagemill.pipeline.doctypes.contract.wording.cap_statements import WITHHELD
from pagemill.pipeline.extraction.source import Source

BLANK_REACH = 5  # words


def passages_on_the_price(source: Source) -> Iterator[range]:
    prose = source.prose
    for amount in source.mentions("amounts"):
        if role_of(source, amount) == "whole" and not source.sentence_concepts(amount.first) & {"liability", "penalty"}:
            yield range(max(prose.sentence_at(amount.first).start, amount.first - 40), amount.stop)
    yield from _withheld_prices(source)


def _withheld_prices(source: Source) -> Iterator[range]:
    """As in "a total fee of $[***]"."""
    prose = source.prose
    for total in source.hits_of("total"):
        for hit in prose.lexicon.value_wording.find(prose.words, total.first, total.stop):
            words = range(hit.first, min(hit.stop + BLANK_REACH, prose.sentence_at(hit.first).stop))
            is_money = any(prose.lexicon.currencies.find(prose.words, words.start, words.stop))
            is_withheld = WITHHELD.search(prose.text, *prose.offsets(words.start, words.stop))
            if hit.meaning in ("whole", "principal") and is_money and is_withheld:
                yield words
