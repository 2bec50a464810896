"""The numbers on an invoice that may be amounts, quantities or rates. Most have no currency beside them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby, permutations
from typing import NamedTuple

from pagemill.pipeline.doctypes.invoice.currency import Currency
from pagemill.pipeline.doctypes.invoice.sheet import Cell, Sheet
from pagemill.pipeline.text.amounts import figure_span
from pagemill.pipeline.text.currencies import USUAL_DECIMALS, decimals_of, home_decimal_mark
from pagemill.pipeline.text.prose import Mention, Prose

MOST_IN_A_ROW = 12
# Groups are of three digits, or of two as in India. OCR mixes up the marks, so only their places count.
_NUMBER = re.compile(r"(?P<whole>0|[1-9]\d{0,11}|[1-9]\d{0,2}(?:[.,' ]\d{2,3})*[.,' ]\d{3})(?:[.,](?P<part>\d{1,6}))?")
_CENTS = re.compile(r"\d([.,])\d\d$")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_THOUSANDTHS = re.compile(r"(?:0|\d{4,}|[\d,]+,\d{3}(?=\.)|[\d.]+\.\d{3}(?=,))([.,])\d{3}")  # plainly so
_MINUS = ("-", "−")


class Figure(NamedTuple):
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

    @property
    def has_currency(self) -> bool:
        return self.currency_word is not None

    @property
    def signed(self) -> Decimal:
        return -self.value if self.is_negative else self.value

    @property
    def mention(self) -> Mention:
        return Mention(self.first, self.stop, (str(self.value.normalize()),))


class Rounding(NamedTuple):
    """How far amounts may be off. `unit` is the currency's smallest."""

    unit: Decimal

    @classmethod
    def of(cls, currency: str | None) -> "Rounding":
        return cls(Decimal(1).scaleb(-decimals_of(currency)))

    def is_close(self, one: Decimal, other: Decimal, roundings: int = 1) -> bool:
        return abs(one - other) <= roundings * self.unit

    def is_product(self, quantity: Decimal, price: Decimal, amount: Decimal) -> bool:
        """The printed price may itself be rounded."""
        return abs(quantity * price - amount) <= min(self.unit * (Decimal("1.1") + abs(quantity) / 2), abs(amount) / 50)


def number_of(text: str, decimal_mark: str | None) -> Decimal | None:
    """With three digits after a lone mark, the invoice's other figures say whether that is its `decimal_mark`."""
    if not (match := _NUMBER.fullmatch(text)):
        return None
    whole, part = match["whole"], match["part"] or ""
    marks = re.findall(r"[.,]", text)
    if len(text) > 4 and text[-4] in ".," and whole != "0":
        is_decimal = len(set(marks)) > 1 or (marks == [decimal_mark])
        digits = re.sub(r"\D", "", text)
        whole, part = (digits[:-3], digits[-3:]) if is_decimal or len(whole) > 3 == len(part) else (digits, "")
    return Decimal(re.sub(r"\D", "", whole) + "." + part)


def figures_on(sheet: Sheet, dates: Sequence[Mention], currency: Currency) -> list[Figure]:
    reader = _FigureReader(sheet, currency)
    dated = {index for date in dates for index in range(date.first, date.stop)}
    spans = _spans(sheet.prose, decimals_of(currency.code))
    figures = [figure for words in spans if words.start not in dated and (figure := reader.read(words))]
    rows = (list(row) for _, row in groupby(figures, lambda figure: figure.cell.row))
    return [figure for row in rows for figure in reader.parted(row)]


def _spans(prose: Prose, decimals: int) -> Iterator[range]:
    reached = 0
    for index in range(len(prose.words)):
        if index >= reached and (words := figure_span(prose, index, 1, decimals)):
            reached = words.stop
            yield words


def _decimal_mark(sheet: Sheet, currency: str | None) -> str | None:
    words = sheet.prose.words
    cents = Counter(match[1] for word in words if (match := _CENTS.search(word)) and _NUMBER.fullmatch(word))
    unclear = Counter(word[-4] for word in words if _THOUSANDS.fullmatch(word))
    if currency and decimals_of(currency) == 3:
        shown = Counter(match[1] for word in words if (match := _THOUSANDTHS.fullmatch(word)))
        mark = next((mark for mark, _ in (shown or unclear + cents).most_common(1)), ".")
        is_english_comma = not shown and sheet.languages == ("en",) and home_decimal_mark(currency) == "."
        return "." if is_english_comma else mark
    # One stray "600.00" must not turn an invoice in whole pesos, 60.690, into one with three decimals.
    return next((mark for mark, count in cents.most_common(1) if 2 * count > unclear[mark]), None)


class _FigureReader:
    def __init__(self, sheet: Sheet, currency: Currency) -> None:
        self._sheet, self._prose, self._signs = sheet, sheet.prose, currency.signs
        self._mark, self._rounding = _decimal_mark(sheet, currency.code), Rounding.of(currency.code)
        self._cent_places = {USUAL_DECIMALS, decimals_of(currency.code)} - {0}

    def read(self, words: range) -> Figure | None:
        prose, first, stop = self._prose, words.start, words.stop
        value = number_of(" ".join(prose.words[first:stop]), self._mark)
        if value is None:
            return None
        currency_word = self._currency_word(words)
        is_glued = not prose.gap_before(first) and prose.word(first - 1).isalpha()
        if is_glued and currency_word is None and not _CENTS.search(prose.words[stop - 1]):
            return None  # part of a code
        decimals = max(0, -int(value.as_tuple().exponent))
        has_cents = decimals in self._cent_places
        is_negative = self._has_minus(words, has_cents)
        if has_cents or currency_word is not None:
            is_negative = is_negative or self._is_in_parentheses(words) or self._is_marked_as_credit(words)
        cell, is_percent = self._sheet.cell_at(first), prose.word(stop) == "%"
        return Figure(first, stop, cell, value, decimals, has_cents, is_negative, is_percent, currency_word)

    def parted(self, row: list[Figure]) -> list[Figure]:
        """In tight columns, "2 415,00" is a quantity and a price if that gives the row a product."""
        joined = [figure for figure in row[:-1] if figure.stop - figure.first > 1]
        if not joined or len(row) > MOST_IN_A_ROW or self._has_product(row):
            return row
        for figure in joined:
            for cut in range(figure.first + 1, figure.stop):
                left, right = self.read(range(figure.first, cut)), self.read(range(cut, figure.stop))
                if left and right:
                    at = row.index(figure)
                    if self._has_product(parted := [*row[:at], left, right, *row[at + 1 :]]):
                        return parted
        return row

    def _has_product(self, row: list[Figure]) -> bool:
        values = [figure.value for figure in row if figure.value and not figure.is_percent]
        return any(
            self._rounding.is_product(*factors, amount)
            for at, amount in enumerate(values)
            for factors in permutations(values[:at], 2)
        )

    def _before(self, index: int) -> int:
        """The word before, past any currency."""
        index -= 1
        while index in self._signs or (self._prose.word(index) == "." and index - 1 in self._signs):
            index -= 1
        return index

    def _after(self, index: int) -> int:
        """The word at `index`, or the first past any currency there."""
        while index in self._signs or (self._prose.word(index) == "." and index - 1 in self._signs):
            index += 1
        return index

    def _currency_word(self, words: range) -> int | None:
        prose, cell = self._prose, self._sheet.cell_at(words.start)
        before, after = words.start - 1, words.stop
        before -= prose.word(before) in ("(", *_MINUS) and before in cell.words
        before -= prose.word(before) == "."
        after += prose.word(after) in (")", *_MINUS) and after in cell.words
        beside = [index for index in (before, after) if index in self._signs]
        return min(beside, key=lambda index: index not in cell.words, default=None)

    def _has_minus(self, words: range, has_cents: bool) -> bool:
        prose, cell = self._prose, self._sheet.cell_at(words.start).words
        before = self._before(words.start)
        if prose.word(before) in _MINUS and before in cell:
            is_hyphen = not prose.gap_before(before) and prose.word(before - 1).isalnum()
            is_set_close = self._before(before) < cell.start or not prose.gap_before(before + 1)
            if is_set_close and (not is_hyphen or before - 1 in self._signs):
                return True
        after = self._after(words.stop)
        if prose.word(after) not in _MINUS or after not in cell:
            return False
        if prose.gap_before(after):
            return has_cents and self._after(after + 1) >= cell.stop
        return bool(prose.gap_before(after + 1)) or after + 1 in self._signs

    def _is_in_parentheses(self, words: range) -> bool:
        """Those that follow other words, as in "ten dollars ($10.00)", only explain them."""
        prose, cell = self._prose, self._sheet.cell_at(words.start).words
        before, after = self._before(words.start), self._after(words.stop)
        if (prose.word(before), prose.word(after)) not in (("(", ")"), ("<", ">")):
            return False
        leading = range(cell.start, self._before(before) + 1)
        is_label = len(leading) <= 4 and bool(self._sheet.cues(leading) & {"total", "sub", "due", "balance"})
        return not leading or is_label or prose.word(leading[-1]) == ":"

    def _is_marked_as_credit(self, words: range) -> bool:
        """By "CR" or "Haben". In the middle of a row, a lone "H" is hours."""
        sheet, cell = self._sheet, self._sheet.cell_at(words.start)
        row, after, before = sheet.row_words(cell.row), self._after(words.stop), self._before(words.start)
        after += self._prose.word(after) == "("
        if after in row and sheet.worded("credit_mark", range(after, after + 1)):
            following = self._after(after + 1 + (self._prose.word(after + 1) in (".", ")")))
            if self._prose.word(after) == "h":
                return following >= row.stop and self._prose.is_capitalised(after) and sheet.languages != ("en",)
            return following >= row.stop or following == cell.words.stop
        return before == cell.words.start and self._prose.word(before) == "cr"
