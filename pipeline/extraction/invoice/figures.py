"""The numbers on an invoice that may be amounts, quantities or rates. Most have no currency beside them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from pagemill.pipeline.extraction.invoice.sheet import Cell, Sheet
from pagemill.pipeline.text.amounts import figure_span
from pagemill.pipeline.text.prose import Mention, Prose

# Groups are of three digits, or of two as in India. OCR mixes up the marks, so only their places count.
_NUMBER = re.compile(r"(?P<whole>0|[1-9]\d{0,11}|[1-9]\d{0,2}(?:[.,' ]\d{2,3})*[.,' ]\d{3})(?:[.,](?P<part>\d{1,6}))?")
_CENTS = re.compile(r"\d([.,])\d\d$")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_MINUS = ("-", "−")


class Figure(NamedTuple):
    """`value` has no sign. `decimals` is how many digits follow its decimal mark."""

    first: int
    stop: int
    cell: Cell
    value: Decimal
    decimals: int
    is_negative: bool
    is_percent: bool
    has_currency: bool

    @property
    def signed(self) -> Decimal:
        return -self.value if self.is_negative else self.value

    @property
    def mention(self) -> Mention:
        return Mention(self.first, self.stop, (str(self.value.normalize()),))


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


def figures_on(sheet: Sheet, dates: Sequence[Mention], currency_signs: frozenset[int]) -> list[Figure]:
    prose = sheet.prose
    marks = Counter(match[1] for word in prose.words if (match := _CENTS.search(word)) and _NUMBER.fullmatch(word))
    # One stray "600.00" must not turn an invoice in whole pesos, 60.690, into one with three decimals.
    grouped = Counter(word[-4] for word in prose.words if _THOUSANDS.fullmatch(word))
    decimal_mark = next((mark for mark, count in marks.most_common(1) if 2 * count > grouped[mark]), None)
    dated = {index for date in dates for index in range(date.first, date.stop)}
    figures = []
    for words in _spans(prose):
        first, stop, cell = words.start, words.stop, sheet.cell_at(words.start)
        value = number_of(" ".join(prose.words[first:stop]), decimal_mark)
        if value is None or first in dated:
            continue
        before, after = first - 1, stop
        while before in currency_signs or (prose.word(before) == "." and before - 1 in currency_signs):
            before -= 1
        has_currency = before < first - 1 or after in currency_signs
        if (
            not has_currency
            and not prose.gap_before(first)
            and prose.word(before).isalpha()
            and not _CENTS.search(prose.words[stop - 1])
        ):
            continue  # part of a code
        is_negative = (
            (
                prose.word(before) in _MINUS
                and before in cell.words
                and not prose.word(before - 1).isalnum() * (not prose.gap_before(before))
            )
            and (before == cell.words.start or not prose.gap_before(before + 1))
        ) or ((prose.word(before), prose.word(after)) == ("(", ")") and has_currency)
        is_negative = is_negative or (
            prose.word(after) in _MINUS and not prose.gap_before(after) and bool(prose.gap_before(after + 1))
        )
        decimals = max(0, -int(value.as_tuple().exponent))
        figures.append(Figure(first, stop, cell, value, decimals, is_negative, prose.word(after) == "%", has_currency))
    return figures


def _spans(prose: Prose) -> Iterator[range]:
    reached = 0
    for index in range(len(prose.words)):
        if index >= reached and (words := figure_span(prose, index, 1)):
            reached = words.stop
            yield words


def is_close(one: Decimal, other: Decimal, roundings: int = 1) -> bool:
    """Each rounding may be off by a cent, or by a unit where there are no cents."""
    in_units = one >= 1000 and one % 1 == 0 and other % 1 == 0 and int(one.as_tuple().exponent) >= 0
    return abs(one - other) <= roundings * (1 if in_units else Decimal("0.01"))
