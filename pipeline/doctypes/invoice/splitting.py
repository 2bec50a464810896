"""Find where each invoice begins in a file that may hold many."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pagemill.models.fields.ranker import Rankers
from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.kinds import kind_of
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.extraction.choosing import pooled
from pagemill.pipeline.layout.patterns import PAGE_NUMBER_IN_TEXT
from pagemill.pipeline.text.identifiers import compact
from pagemill.pipeline.types.document import ReadDocument
from pagemill.pipeline.types.page import Page

SURE_NUMBER, SURE_DATE = 1.5, 0.5  # odds
COPY = 0.85  # of two pages' words in common
_CLOSING = frozenset({"total", "due", "gross", "balance"})
_FIGURE = re.compile(r"\d[\d.,']{0,15}[.,]\d\d(?![\d.,])")
MONEY = re.compile(r"\d[.,]\d\d|[$€£] ?\d|\d ?[$€£]")


class Signs(NamedTuple):
    opening: float
    counted: int | None  # as in "page 2 of 3"
    number: str | None
    codes: frozenset[str]
    words: frozenset[str]
    has_total: bool
    total: int  # the largest figure in a row of totals, by its digits
    is_headed: bool  # with a date of its own, and no sum carried over
    is_credit: bool


def _closing_rows(sheet: Sheet) -> list[str]:
    rows = map(sheet.row_words, range(len(sheet.rows)))
    closing = (sheet.prose.printed(words.start, words.stop) for words in rows if sheet.cues(words) & _CLOSING)
    return list(filter(MONEY.search, closing))


def _largest_figure(rows: list[str]) -> int:
    figures = (re.sub(r"\D", "", figure) for row in rows for figure in _FIGURE.findall(row))
    return max(map(int, figures), default=0)


def signs_of(read: ReadDocument, page: Page, rankers: Rankers) -> Signs:
    sheet = Sheet(read._replace(pages=[page]))
    kind = kind_of(sheet, rankers)
    opening, number, codes, is_dated = kind.opening, None, frozenset[str](), False
    if opening > 0.02:
        found = Candidates(sheet, rankers)
        ranked = pooled(
            zip(found.odds("invoice_number"), found.mentions["codes"], strict=True),
            lambda code: compact(str(code.value)),
        )
        is_dated = max(found.odds("invoice_date"), default=0) > SURE_DATE
        codes = frozenset(compact(str(code.value)) for odds, code in ranked if odds > 0.05)
        number = next(
            (
                compact(str(code.value))
                for odds, code in ranked[:1]
                if odds > SURE_NUMBER and not str(code.value).isalpha()
            ),
            None,
        )
    label = match["label"] if (match := PAGE_NUMBER_IN_TEXT.search(sheet.prose.text)) else page.label
    counted = int(label) if label and re.fullmatch(r"\d{1,3}", label) else None
    is_headed = is_dated and "carried" not in sheet.cues(range(min(60, len(sheet.prose.words))))
    closing = _closing_rows(sheet)
    return Signs(
        opening=opening,
        counted=counted,
        number=number,
        codes=codes,
        words=frozenset(sheet.prose.words),
        has_total=bool(closing),
        total=_largest_figure(closing),
        is_headed=is_headed,
        is_credit=kind.credit > 0.5,
    )


def _chance_of_new(first: Signs, before: Signs, page: Signs) -> float:
    """That a page opens an invoice other than the one which `first` opened."""
    if page.opening > 0.5 and len(page.words & first.words) > COPY * len(page.words | first.words):
        return 1  # the same invoice again, which the check for duplicates will hold
    if first.number and first.number in page.codes and page.number in (None, first.number):
        return 0
    is_renumbered = bool(page.number and page.number not in first.codes)
    # Pages that are numbered through a whole batch say nothing against a new invoice number.
    if (page.counted or 0) > 1 and not (is_renumbered and first.number and page.opening > 0.3):
        return 0
    odds = page.opening / (1.01 - page.opening) * (8 if is_renumbered else 0.15 if first.number else 0.5)
    odds *= 4 if page.counted == 1 and before.counted else 1
    odds *= (1 if first.has_total else 0.1) * (1 if page.is_headed else 0.05)
    # An invoice that has not come to a total is not cut short, though a person may have to look.
    return min(odds / (1 + odds), 1 if first.has_total or page.counted == 1 else 0.45)


def chances_of_new(signs: dict[int, Signs]) -> Iterator[tuple[int, float]]:
    """For each page after the first invoice's first, the chance that it begins another."""
    # "Page 3" of an invoice that began two pages ago says that the page between belongs to it too.
    inner = {
        between
        for number, own in signs.items()
        if own.number and (start := number + 1 - (own.counted or 1)) in signs and signs[start].number == own.number
        for between in range(start + 1, number + 1)
    }
    first = before = None
    for number, own in signs.items():
        if first and before:
            yield number, (chance := 0 if number in inner else _chance_of_new(first, before, own))
            first = own if chance > 0.5 else first._replace(has_total=first.has_total or own.has_total)
        elif own.opening > 0.2 or own.number:
            first = own
        before = own
