"""The numbers on an invoice that may be amounts, quantities or rates. Most have no currency beside them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from itertools import groupby, permutations

from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.currency import Currency
from pagemill.pipeline.doctypes.invoice.minus_signs import MINUS, MinusSigns
from pagemill.pipeline.doctypes.invoice.rounding import Rounding
from pagemill.pipeline.text.currencies import USUAL_DECIMALS, decimals_of, home_decimal_mark
from pagemill.pipeline.text.figures import ParsedFigure, figure_span, parse_figure
from pagemill.pipeline.text.languages import languages
from pagemill.pipeline.text.prose import Mention, Prose

MOST_IN_A_ROW = 12
_CODE = re.compile(r"0(?!(?:[.,]\d+)?$)|\d{13}")  # no amount has leading zeros, or so many digits


@dataclass(slots=True, eq=False)
class Figure:
    """`value` has no sign. `decimals` is how many digits follow its decimal mark."""

    first: int
    stop: int
    cell: Cell
    value: Decimal
    decimals: int
    has_cents: bool  # two decimals, or the three that its currency has
    is_negative: bool
    is_percent: bool
    currency_word: int | None
    mention: Mention = field(init=False)

    def __post_init__(self) -> None:
        self.mention = Mention(self.first, self.stop, (str(self.value.normalize()),))

    @property
    def has_currency(self) -> bool:
        return self.currency_word is not None

    @property
    def signed(self) -> Decimal:
        return -self.value if self.is_negative else self.value


def number_of(text: str, decimal_mark: str | None) -> Decimal | None:
    """With three digits after a lone mark, the invoice's other figures say whether that is its `decimal_mark`."""
    figure = _parsed(text)
    return figure.value(decimal_mark) if figure else None


def plain_number(number: Decimal) -> str:
    """As records give a quantity or a rate: "1.5" for 1.500, and "100" for 1E+2."""
    return f"{number.normalize():f}"


def figures_on(sheet: Sheet, dates: Sequence[Mention], currency: Currency) -> list[Figure]:
    reader = _FigureReader(sheet, currency)
    dated = {index for date in dates for index in range(date.first, date.stop)}
    spans = [words for words in _spans(sheet.prose, decimals_of(currency.code)) if words.start not in dated]
    figures = reader.with_cents_joined(list(filter(None, map(reader.read, spans))))
    rows = [list(row) for _, row in groupby(figures, lambda figure: figure.cell.row)]
    return [figure for row in rows for figure in reader.split_tight_columns(row)]


@lru_cache(256)  # each is parsed for the vote on the decimal mark, and then for its value
def _parsed(text: str) -> ParsedFigure | None:
    return None if _CODE.match(text) else parse_figure(text, strict=False)


def _spans(prose: Prose, decimals: int) -> Iterator[range]:
    reached = 0
    for index, word in enumerate(prose.words):
        if word[0].isdecimal() and index >= reached and (words := figure_span(prose, index, 1, decimals)):
            reached = words.stop
            yield words


def _decimal_mark(sheet: Sheet, currency: str | None) -> str | None:
    """By a vote of the invoice's figures."""
    cents = Counter[str]()
    thousandths = Counter[str]()
    ambiguous = Counter[str]()
    for figure in filter(None, (_parsed(word) for word in sheet.prose.words if word[0].isdecimal())):
        if figure.lone_mark and len(figure.groups) == 2:
            votes = ambiguous if figure.is_ambiguous else thousandths
            votes[figure.lone_mark] += 1
        elif figure.decimal_mark and len(figure.fraction) == 2:
            cents[figure.decimal_mark] += 1
        elif figure.decimal_mark and len(figure.fraction) == 3:
            thousandths[figure.decimal_mark] += 1

    if currency and decimals_of(currency) == 3:
        if thousandths:
            return _commonest(thousandths)
        language = languages().get(sheet.languages[0])
        if language and language.thousands == "," and home_decimal_mark(currency) == ".":
            return "."
        return _commonest(ambiguous + cents) or "."
    mark = _commonest(cents)
    # One stray "600.00" must not turn an invoice in whole pesos, 60.690, into one with three decimals.
    return mark if mark and 2 * cents[mark] > ambiguous[mark] else None


def _commonest(votes: Counter[str]) -> str | None:
    return max(votes, key=votes.__getitem__, default=None)


class _FigureReader:
    def __init__(self, sheet: Sheet, currency: Currency) -> None:
        self._sheet = sheet
        self._prose = sheet.prose
        self._currency_words = currency.signs
        self._signs = MinusSigns(sheet, currency.signs)
        self._decimal_mark = _decimal_mark(sheet, currency.code)
        self._rounding = Rounding.of(currency.code)
        self._cent_places = {USUAL_DECIMALS, decimals_of(currency.code)} - {0}

    def read(self, words: range) -> Figure | None:
        prose = self._prose
        value = number_of(" ".join(prose.words[words.start : words.stop]), self._decimal_mark)
        if value is None:
            return None
        decimals = max(0, -int(value.as_tuple().exponent))
        currency_word = self._currency_word(words)
        follows_letter = not prose.gap_before(words.start) and prose.word(words.start - 1).isalpha()
        if follows_letter and currency_word is None and decimals != USUAL_DECIMALS:
            return None  # part of a code
        has_cents = decimals in self._cent_places
        return Figure(
            first=words.start,
            stop=words.stop,
            cell=self._sheet.cell_at(words.start),
            value=value,
            decimals=decimals,
            has_cents=has_cents,
            is_negative=self._signs.is_negative(words, has_cents, has_currency=currency_word is not None),
            is_percent=prose.word(words.stop) == "%",
            currency_word=currency_word,
        )

    def with_cents_joined(self, figures: list[Figure]) -> list[Figure]:
        """The currency's sign may stand for the decimal mark: "91€50"."""
        prose = self._prose
        joined: list[Figure] = []
        for figure in figures:
            sign, cents = figure.stop, prose.word(figure.stop + 1)
            is_glued = sign in self._currency_words and not (prose.gap_before(sign) or prose.gap_before(sign + 1))
            if is_glued and not figure.decimals and len(cents) == USUAL_DECIMALS and cents.isdecimal():
                value = Decimal(f"{figure.value}.{cents}")
                joined.append(replace(figure, stop=sign + 2, value=value, decimals=USUAL_DECIMALS, has_cents=True))
            elif not joined or figure.first >= joined[-1].stop:
                joined.append(figure)
        return joined

    def split_tight_columns(self, row: list[Figure]) -> list[Figure]:
        """In tight columns, "2 415,00" is a quantity and a price if that gives the row a product."""
        spaced = [figure for figure in row[:-1] if figure.stop - figure.first > 1]
        if not spaced or len(row) > MOST_IN_A_ROW or self._has_product(row):
            return row
        for figure in spaced:
            position = row.index(figure)
            for cut in range(figure.first + 1, figure.stop):
                left = self.read(range(figure.first, cut))
                right = self.read(range(cut, figure.stop))
                if not (left and right):
                    continue
                split_row = [*row[:position], left, right, *row[position + 1 :]]
                if self._has_product(split_row):
                    return split_row
        return row

    def _has_product(self, row: list[Figure]) -> bool:
        values = [figure.value for figure in row if figure.value and not figure.is_percent]
        return any(
            self._rounding.is_product(quantity, price, amount)
            for position, amount in enumerate(values)
            for quantity, price in permutations(values[:position], 2)
        )

    def _currency_word(self, words: range) -> int | None:
        """The one beside the figure, and rather in its own cell than in the next."""
        prose = self._prose
        cell = self._sheet.cell_at(words.start).words
        before = words.start - 1
        if before in cell:
            before = prose.past(before, ("(", *MINUS), step=-1)
        before = prose.past(before, (".",), step=-1)
        after = words.stop
        if after in cell:
            after = prose.past(after, (")", *MINUS))
        beside = [index for index in (before, after) if index in self._currency_words]
        return min(beside, key=lambda index: index not in cell, default=None)
