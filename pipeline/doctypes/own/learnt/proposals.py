"""All that could be a field's value on a sheet."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.cues import covered_by
from pagemill.pipeline.doctypes.invoice.currency import Currency, currency_of
from pagemill.pipeline.doctypes.invoice.figures import Figure, figures_on
from pagemill.pipeline.doctypes.invoice.origin import countries_in
from pagemill.pipeline.doctypes.own.learnt.wrapping import MOST_LINES, WrappingSheet
from pagemill.pipeline.extraction.field_spec import FieldSpec
from pagemill.pipeline.text.amounts import amounts_in, as_negative, money
from pagemill.pipeline.text.dates import dates_in
from pagemill.pipeline.text.prose import Mention

FREE_TEXT = ("text", "name")
LONGEST_BRACKETED = 6  # words of a cell


class Proposals:
    """`month_first` is the order in which the labelled documents write their dates, if they agree on one."""

    def __init__(self, sheet: WrappingSheet, month_first: bool | None) -> None:
        self._sheet = sheet
        self._prose = sheet.prose
        self._month_first = month_first

    def typed(self, spec: FieldSpec, is_signed: bool) -> list[Mention]:
        """The built-in types keep their amounts without a sign."""
        if spec.type == "date":
            return self.dates
        if spec.type == "money":
            return self._signed_amounts if is_signed else self._amounts
        return spec.mentions(self._prose)

    @cached_property
    def dates(self) -> list[Mention]:
        return dates_in(self._prose, self._month_first)

    @cached_property
    def _currency(self) -> Currency:
        return currency_of(self._sheet, countries_in(self._prose.text))

    @cached_property
    def _figures(self) -> list[Figure]:
        return [figure for figure in figures_on(self._sheet, self.dates, self._currency) if not figure.is_percent]

    @cached_property
    def _amounts(self) -> list[Mention]:
        """Forms print most amounts bare, and those are in the sheet's currency."""
        priced = [one for one in amounts_in(self._prose) if self._sheet.is_one_text(one.first, one.stop)]
        taken = covered_by(priced)
        bare = [
            Mention(figure.first, figure.stop, (money(figure.value, self._currency.code),))
            for figure in self._figures
            if figure.first not in taken
        ]
        return sorted([*priced, *bare], key=lambda mention: mention.first)

    @cached_property
    def _signed_amounts(self) -> list[Mention]:
        negative = {figure.first for figure in self._figures if self._is_negative(figure)}
        return [one if negative.isdisjoint(range(one.first, one.stop)) else _negated(one) for one in self._amounts]

    def _is_negative(self, figure: Figure) -> bool:
        """In a sentence, brackets only repeat an amount: "five dollars ($5.00)"."""
        return figure.is_negative and ("(" not in figure.cell.text or len(figure.cell.words) <= LONGEST_BRACKETED)

    def spans(self, cell: Cell, longest: int) -> Iterator[Mention]:
        """Each stretch of at most `longest` words that starts in the cell. It may wrap into the cells below."""
        lines = [line.words for line in self._sheet.block(cell, MOST_LINES)]
        column = list(chain(*lines))
        for first in filter(self._may_start, cell.words):
            words = column[first - cell.words.start :][:longest]
            for last in filter(self._may_end, words):
                text = self._sheet.printed(first, last + 1)
                if text.count("(") == text.count(")"):
                    yield Mention(first, last + 1, (text,))

    def _may_start(self, index: int) -> bool:
        prose = self._prose
        if not prose.words[index][0].isalnum():
            return False
        return bool(prose.gap_before(index)) or not prose.words[index - 1][0].isalnum()

    def _may_end(self, index: int) -> bool:
        prose = self._prose
        word = prose.words[index]
        if not (word[0].isalnum() or word in ").%"):
            return False
        return bool(prose.gap_before(index + 1)) or not prose.words[index + 1][0].isalnum()


def _negated(mention: Mention) -> Mention:
    return mention._replace(readings=tuple(map(as_negative, mention.readings)))
