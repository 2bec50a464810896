"""Numbers in digits, with grouping marks and a decimal mark. Contracts, invoices and typed values share this parser."""

import re
from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple

from pagemill.pipeline.text.currencies import USUAL_DECIMALS, decimals_of, home_decimal_mark
from pagemill.pipeline.text.prose import Prose

DECIMAL_MARKS = (".", ",")
GROUP_DIGITS = 3
_MOST_STRICT_DECIMALS = 4
_GROUP_MARK = re.compile(r"[.,' ]")
# Groups are of three digits, or of two as in India.
_FIGURE = re.compile(
    r"(?P<whole>\d{1,3}(?:[.,' ]\d{2,3})*[.,' ]\d{3}|\d{1,15})(?:(?P<decimal_mark>[.,])(?P<fraction>\d{1,6}))?"
)
# Some countries mark millions with an apostrophe and thousands with another sign: 1'250,000.00
_MILLIONS_MARK = re.compile(r"'(?P<thousands>\d{3})(?P<mark>[.,])(?=\d{3})")
_SPACED_GROUP = re.compile(r"\d{3}(?:[.,](?P<fraction>\d{1,3}))?")


class ParsedFigure(NamedTuple):
    """1,234.50 has the `groups` 1 and 234, the `group_marks` "," and the `fraction` 50."""

    groups: list[str]
    group_marks: list[str]
    decimal_mark: str | None
    fraction: str

    @property
    def lone_mark(self) -> str | None:
        """The only point or comma, if three digits follow: 1.200 is twelve hundred in Berlin, and 1.2 in London."""
        marks = [mark for mark in self.group_marks if mark in DECIMAL_MARKS]
        if self.decimal_mark is None and len(marks) == 1 and marks[0] == self.group_marks[-1]:
            return marks[0]
        return None

    @property
    def is_ambiguous(self) -> bool:
        """No thousands start with a zero."""
        return self.lone_mark is not None and not self.groups[0].startswith("0")

    @property
    def shown_thousands_mark(self) -> str | None:
        """Which of point and comma it shows to part thousands, if it does."""
        if self.decimal_mark:
            return "," if self.decimal_mark == "." else "."
        if self.lone_mark:
            return None
        return next((mark for mark in self.group_marks if mark in DECIMAL_MARKS), None)

    def value(self, decimal_mark: str | None = None) -> Decimal:
        """With its printed decimals. An ambiguous figure has none, unless its mark is `decimal_mark`."""
        figure = self
        if self.lone_mark and (self.lone_mark == decimal_mark or not self.is_ambiguous):
            figure = self.with_last_group_as_fraction()
        return Decimal(f"{''.join(figure.groups)}.{figure.fraction}")

    def with_last_group_as_fraction(self) -> "ParsedFigure":
        return ParsedFigure(self.groups[:-1], self.group_marks[:-1], self.group_marks[-1], self.groups[-1])


class Convention(NamedTuple):
    """The marks that part thousands: in a document's clear figures, and as a rule in its languages."""

    shown: Collection[str]
    usual: Collection[str]


def parse_figure(text: str, *, strict: bool = True) -> ParsedFigure | None:
    """A figure without its sign. Unless `strict`, its groups may be uneven, and their marks mixed up as by OCR."""
    if strict:
        text = _MILLIONS_MARK.sub(r"\g<mark>\g<thousands>\g<mark>", text)
    match = _FIGURE.fullmatch(text)
    if not match:
        return None
    figure = ParsedFigure(
        groups=_GROUP_MARK.split(match["whole"]),
        group_marks=_GROUP_MARK.findall(match["whole"]),
        decimal_mark=match["decimal_mark"],
        fraction=match["fraction"] or "",
    )
    if _ends_in_thousandths(figure, strict):
        figure = figure.with_last_group_as_fraction()
    if strict and not _is_regular(figure):
        return None
    return figure


def _ends_in_thousandths(figure: ParsedFigure, strict: bool) -> bool:
    """As in 1,234.567, where the last mark differs from one before it."""
    if figure.decimal_mark or not figure.group_marks or figure.group_marks[-1] not in DECIMAL_MARKS:
        return False
    trusted_marks = {mark for mark in figure.group_marks if strict or mark in DECIMAL_MARKS}
    return len(trusted_marks) > 1


def _is_regular(figure: ParsedFigure) -> bool:
    return (
        len(set(figure.group_marks)) <= 1
        and all(len(group) == GROUP_DIGITS for group in figure.groups[1:])
        and len(figure.fraction) <= _MOST_STRICT_DECIMALS
    )


def possible_values(
    figure: ParsedFigure, currency: str | None, convention: Convention, is_scaled: bool = False
) -> list[Decimal]:
    """Two, where nothing settles an ambiguous figure. `is_scaled` says that a word such as "million" follows."""
    mark = figure.lone_mark
    as_thousands = figure.value()
    if mark is None or not figure.is_ambiguous:
        return [as_thousands]
    as_decimal = figure.value(mark)
    if len(convention.shown) == 1:
        return [as_thousands if mark in convention.shown else as_decimal]
    decimals = decimals_of(currency)
    if decimals == 0 and not is_scaled:
        return [as_thousands]
    if decimals == GROUP_DIGITS:
        if mark not in convention.usual:
            return [as_decimal]
        # Dinars are written with a decimal point in any language, and with a comma where that is the custom.
        if mark == "." or (currency and mark == home_decimal_mark(currency)):
            return [as_thousands, as_decimal]
    if set(convention.usual) == {mark}:
        return [as_thousands]
    return [as_thousands, as_decimal]


def figure_span(prose: Prose, index: int, step: int, decimals: int = USUAL_DECIMALS) -> range | None:
    """The words of a figure that starts (`step` 1) or ends (`step` -1) at a word. Spaces may part its thousands."""
    if not prose.word(index)[:1].isdecimal():
        return None
    first = last = index
    while step > 0 and _continues_after(prose, last, decimals):
        last += 1
    while step < 0 and _continues_after(prose, first - 1, decimals):
        first -= 1
    return range(first, last + 1)


def _continues_after(prose: Prose, index: int, decimals: int) -> bool:
    word = prose.word(index)
    if not (word.isdecimal() and len(word) <= GROUP_DIGITS and prose.gap_before(index + 1) == " "):
        return False
    group = _SPACED_GROUP.fullmatch(prose.word(index + 1))
    return group is not None and len(group["fraction"] or "") <= max(decimals, USUAL_DECIMALS)
