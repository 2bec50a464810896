"""An invoice's currency, among all those that it names."""

import unicodedata
from collections import Counter
from typing import NamedTuple

from pagemill.pipeline.doctypes.forms.cues import covered_by
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.currency_mentions import (
    DOLLAR,
    MAJOR_CURRENCIES,
    currency_mentions,
    is_beside_a_figure,
)
from pagemill.pipeline.doctypes.invoice.origin import home_currencies, home_currency
from pagemill.pipeline.extraction.source import ambiguous, not_found
from pagemill.pipeline.text.currencies import meanings_of, sharing
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Field

# Confidences.
SURE = 0.995
FIRST_OF_TWO = 0.97
NONE_SHOWN = 0.9
MAY_BE_MISREAD = 0.7
LEAST_BY_VOTE = 0.55
IN_PASSING = 0.5
UNREAD = 0.3
# A mention's weight.
IN_A_CONVERSION = 1
PLAIN = 10
# What is added to a plain one's.
BESIDE_A_FIGURE = 20
IN_A_ROW_OF_TOTALS = 40
DECLARED = 60
_WRITTEN_WITH_DOLLAR = frozenset("USD CAD AUD NZD SGD HKD MXN ARS COP CLP UYU DOP".split())


class Currency(NamedTuple):
    field: Field
    signs: frozenset[int]  # the words that name a currency
    foreign: frozenset[int]  # those of them that name another than the invoice's own

    @property
    def code(self) -> str | None:
        return str(self.field.value) if self.field.value else None


class _Use(NamedTuple):
    """One place where a currency is named."""

    mention: Mention
    weight: int
    is_on_a_total: bool
    is_declared: bool  # as in "Currency: EUR"

    @property
    def code(self) -> str:
        return str(self.mention.value)


def currency_of(sheet: Sheet, votes: Counter[str]) -> Currency:
    """`votes` are for the countries that the invoice shows."""
    uses = [_weighed(sheet, mention) for mention in currency_mentions(sheet, votes)]
    uses = _with_shared_signs_resolved(sheet, uses, votes)
    signs = frozenset(covered_by(use.mention for use in uses))
    if not any(use.weight for use in uses):
        return Currency(not_found(UNREAD if _speaks_of_currency(sheet) else NONE_SHOWN), signs, frozenset())

    code, confidence = _leading_code(uses)
    own = [use for use in uses if use.code == code]
    if code not in home_currencies(votes):
        confidence = min(confidence, _ceiling_away_from_home(sheet, code, own))
    best = max(own, key=lambda use: use.weight).mention
    foreign = frozenset(covered_by(use.mention for use in uses if use.code != code))
    if code == DOLLAR:
        reason = "The invoice does not show which dollar or peso it means."
        return Currency(ambiguous([], reason, sheet.quoted(best)), signs, foreign)
    return Currency(sheet.field(best, round(confidence, 3)), signs, foreign)


def _leading_code(uses: list[_Use]) -> tuple[str, float]:
    """With its confidence."""
    on_totals = {use.code for use in uses if use.is_on_a_total}
    if len(on_totals) > 1:  # the totals are repeated in a second currency, which comes after the first
        rivals = [use for use in uses if use.code in on_totals and use.weight >= PLAIN]
        declared = [use for use in rivals if use.is_declared]
        return (declared or rivals)[0].code, FIRST_OF_TWO
    weights = Counter[str]()
    for use in uses:
        weights[use.code] += use.weight
    code, weight = weights.most_common(1)[0]
    return code, min(SURE, LEAST_BY_VOTE + weight / weights.total() / 2)


def _ceiling_away_from_home(sheet: Sheet, code: str, uses: list[_Use]) -> float:
    """The most confidence in a currency that belongs to no country on the invoice."""
    is_prominent = len(uses) > 2 or any(use.is_on_a_total or use.is_declared for use in uses)
    if not (is_prominent or code in MAJOR_CURRENCIES):
        return IN_PASSING
    if all(_is_a_scanned_sign(sheet, use.mention) for use in uses):
        return MAY_BE_MISREAD
    return SURE


def _is_a_scanned_sign(sheet: Sheet, mention: Mention) -> bool:
    """OCR knows few signs. Both tiers can be sure of a € for a ₡, or of an R for a ₪."""
    return len(sheet.prose.printed(mention.first, mention.stop)) == 1 and sheet.was_read_by_ocr(mention.first)


def _speaks_of_currency(sheet: Sheet) -> bool:
    has_symbol = any(len(word) == 1 and unicodedata.category(word) == "Sc" for word in sheet.prose.words)
    return has_symbol or "currency" in sheet.cues(sheet.all_words)


def _weighed(sheet: Sheet, mention: Mention) -> _Use:
    cell = sheet.cell_at(mention.first)
    row = sheet.row_words(cell.row)
    is_a_rate = "=" in sheet.prose.words[cell.words.start : row.stop]
    if is_a_rate or sheet.worded("conversion", range(row.start, mention.first)):
        return _Use(mention, IN_A_CONVERSION, is_on_a_total=False, is_declared=False)

    cues = sheet.cues(row)
    is_in_totals = bool(cues & {"total", "due"})
    support = 0
    if is_beside_a_figure(sheet.prose, mention.first, mention.stop):
        support += BESIDE_A_FIGURE
    if is_in_totals:
        support += IN_A_ROW_OF_TOTALS
    if "currency" in cues:
        support += DECLARED

    printed = sheet.prose.printed(mention.first, mention.stop)
    if len(printed) == 1 and printed.isalpha():  # a lone letter may be anything
        return _Use(mention, support // 2, is_on_a_total=False, is_declared=False)
    ends_in_figure = any(word[0].isdigit() for word in sheet.prose.words[row.stop - 2 : row.stop])
    return _Use(
        mention,
        PLAIN + support,
        is_on_a_total=is_in_totals and ends_in_figure,
        is_declared="currency" in cues and "tax" not in cues,
    )


def _with_shared_signs_resolved(sheet: Sheet, uses: list[_Use], votes: Counter[str]) -> list[_Use]:
    """With each sign such as "$" or "kr" replaced by the currencies that it may mean here."""
    named = Counter(use.code for use in uses if use.weight >= PLAIN)
    resolved = []
    for use in uses:
        codes = [use.code]
        if use.code == DOLLAR:
            codes = [_which_dollar(sheet, named, votes) or DOLLAR]
        elif sharing(use.code):
            codes = meanings_of(use.code, named, votes)
        mention = use.mention._replace(readings=tuple(codes))
        resolved.append(use._replace(mention=mention))
    return resolved


def _which_dollar(sheet: Sheet, named: Counter[str], votes: Counter[str]) -> str | None:
    """One that is named, or else that of a country that is shown, or else the language's usual one."""
    codes = [code for code, _ in named.most_common()]
    codes += [home_currency(country) for country, _ in votes.most_common()]
    return next((code for code in codes if code in _WRITTEN_WITH_DOLLAR), sheet.prose.lexicon.dollar)
