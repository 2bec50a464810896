"""An invoice's currency, among all those that it names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from babel import Locale
from babel.numbers import get_territory_currencies, list_currencies

from pagemill.pipeline.doctypes.invoice.origin import countries
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.extraction.source import ambiguous, not_found
from pagemill.pipeline.text.currencies import meanings_of, sharing
from pagemill.pipeline.text.languages import phrases
from pagemill.pipeline.text.lexicon import lexicon_for
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit, Phrasebook
from pagemill.pipeline.types.record import Field

DOLLAR = "$"
SURE, FIRST_OF_TWO, NONE_SHOWN, IN_PASSING, UNREAD = 0.995, 0.97, 0.9, 0.5, 0.3  # confidences
_LETTER_SIGN = re.compile(r"[A-Za-z]{1,2}(?:/\.?)?")
_FIGURE, _SUM = re.compile(r"\.?\s?\d"), re.compile(r"\s?\d[\d ,]*[.,]\d\d\b(?![./-]\d)")
_MAJOR = frozenset({"EUR", "USD", "GBP", "CHF", "JPY", DOLLAR})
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
    weight: float
    is_on_a_total: bool
    is_declared: bool  # as in "Currency: EUR"


def currency_of(sheet: Sheet, votes: Counter[str]) -> Currency:
    """`votes` are for the countries that the invoice shows."""
    uses = _resolved(sheet, [_use(sheet, mention) for mention in _mentions(sheet, votes)], votes)
    signs = frozenset(index for use in uses for index in range(use.mention.first, use.mention.stop))
    weights = Counter[str]()
    for use in uses:
        weights[str(use.mention.value)] += round(10 * use.weight)
    if not +weights:
        return Currency(not_found(UNREAD if _speaks_of_currency(sheet) else NONE_SHOWN), signs, frozenset())

    code = weights.most_common(1)[0][0]
    confidence = min(SURE, 0.55 + weights[code] / weights.total() / 2)
    totalled = {use.mention.value for use in uses if use.is_on_a_total}
    if len(totalled) > 1:  # the totals are repeated in a second currency, which comes after the first
        rivals = [use for use in uses if use.mention.value in totalled and use.weight >= 1]
        code = str(next((use for use in rivals if use.is_declared), rivals[0]).mention.value)
        confidence = FIRST_OF_TWO
    own = [use for use in uses if use.mention.value == code]
    is_expected = code in _MAJOR or any(countries()[country]["currency"] == code for country in votes)
    if not (is_expected or len(own) > 2 or any(use.is_on_a_total or use.is_declared for use in own)):
        confidence = min(confidence, IN_PASSING)
    best = max(own, key=lambda use: use.weight).mention
    others = (use.mention for use in uses if use.mention.value != code)
    foreign = frozenset(index for mention in others for index in range(mention.first, mention.stop))
    if code == DOLLAR:
        reason = "The invoice does not show which dollar or peso it means."
        return Currency(ambiguous([], reason, sheet.quoted(best)), signs, foreign)
    return Currency(sheet.field(best, round(confidence, 3)), signs, foreign)


def _speaks_of_currency(sheet: Sheet) -> bool:
    has_symbol = any(len(word) == 1 and unicodedata.category(word) == "Sc" for word in sheet.prose.words)
    return has_symbol or "currency" in sheet.cues(range(len(sheet.prose.words)))


_all_codes = cache(list_currencies)


@cache
def _codes() -> frozenset[str]:
    """Of the currencies that are in use today."""
    in_use = (get_territory_currencies(str(code)) for code in Locale("en").territories)
    return frozenset(code for codes in in_use for code in codes) - {"ALL", "TOP", "CUP", "GEL"}  # also words


@cache
def _abbreviations(country: str) -> Phrasebook:
    facts = countries()[country]
    return Phrasebook((sign, facts["currency"]) for sign in phrases(facts.get("abbreviations", "")))


def _mentions(sheet: Sheet, votes: Counter[str]) -> list[Mention]:
    prose, found = sheet.prose, {}
    own = {hit[:2]: hit for hit in lexicon_for(sheet.languages[:1]).currencies.longest(prose.words)}
    reached = 0
    for hit in prose.lexicon.currencies.find(prose.words):
        if hit.first < reached or not sheet.is_one_cell(hit.first, hit.stop) or _is_in_other_word(prose, hit):
            continue
        if _is_meant_as_currency(prose, hit, hit[:2] in own):
            found[hit.first] = Mention(hit.first, hit.stop, (own.get(hit[:2], hit).meaning,))
            reached = hit.stop
    for country in votes:
        for hit in _abbreviations(country).longest(prose.words):
            if prose.printed(hit.first, hit.stop).isupper() and _marks_a_sum(prose, hit):
                found[hit.first] = Mention(hit.first, hit.stop, (hit.meaning,))
    found |= {mention.first: mention for mention in _other_codes(sheet) if mention.first not in found}
    return [found[first] for first in sorted(found)]


def _other_codes(sheet: Sheet) -> Iterator[Mention]:
    prose = sheet.prose
    for index, word in enumerate(prose.words):
        if len(word) == 3 and (code := prose.printed(index, index + 1)) in _all_codes():
            is_priced = any(re.search(r"\d[.,]\d{2,3}$", prose.word(index + side)) for side in (-1, 1))
            is_priced &= not _is_in_other_word(prose, Hit(index, index + 1, code))
            if (is_priced and code in _codes()) or "currency" in sheet.cues(range(index - 4, index)):
                yield Mention(index, index + 1, (code,))


def _is_in_other_word(prose: Prose, hit: Hit) -> bool:
    """In a code such as "GS010" or "S/7451871", in "Sdn Bhd", or the article of "A $25 fee"."""
    word, following = prose.words[hit.first], prose.word(hit.stop)
    if not word.isalpha():
        return False
    if len(word) == 1 and prose.word(hit.first + 1) == DOLLAR:
        return bool(prose.gap_before(hit.first + 1))
    if prose.word(hit.stop - 1) != DOLLAR and following.isdecimal() and not prose.gap_before(hit.stop):
        return (len(word) == 3 and hit.meaning not in _MAJOR) or following[0] == "0" or len(following) > 6
    is_unit = len(word) == 1 and prose.word(hit.first - 1).isdecimal() and prose.gap_before(hit.first) in ("", " ")
    return is_unit or prose.word(hit.first - 1 - (prose.word(hit.first - 1) == ".")) == "sdn"


def _is_priced(prose: Prose, first: int, stop: int) -> bool:
    before = next((word for word in map(prose.word, range(first - 1, first - 4, -1)) if word not in ",:-)"), "")
    after = next((word for word in map(prose.word, range(stop, stop + 3)) if word not in ".-("), "")
    return before[:1].isdigit() or after[:1].isdigit()


def _marks_a_sum(prose: Prose, hit: Hit) -> bool:
    """Beside a figure, or at the end of a heading: "Amount (kr)"."""
    ends_heading = prose.word(hit.stop) == ")" or prose.gap_before(hit.stop) in ("\t", "\n")
    return ends_heading or _is_priced(prose, hit.first, hit.stop)


def _is_meant_as_currency(prose: Prose, hit: Hit, is_of_its_language: bool) -> bool:
    word, printed = prose.words[hit.first], prose.printed(hit.first, hit.stop)
    if hit.meaning == "kr":  # "KR-104" is a code
        return _marks_a_sum(prose, hit) and not (printed.isupper() and prose.word(hit.stop) == "-")
    # "R", "Bs" and "S/" are currencies only in their own language, and only before a sum. "S/Pedido" is none.
    if _LETTER_SIGN.fullmatch(printed) and word not in ("dm", "rs"):
        leads_sum = (_SUM if word == "r" else _FIGURE).match(prose.text, prose.offsets(hit.first, hit.stop)[1])
        ends_heading = "/" in printed and not prose.word(hit.stop).isalpha()
        return is_of_its_language and printed[0].isupper() and bool(leads_sum or ends_heading)
    if word.upper() != hit.meaning or word in ("eur", DOLLAR):
        return True
    # A code may be an ordinary word too: "BALLPOINT PEN MED."
    return printed.isupper() and (hit.meaning in _MAJOR or _marks_a_sum(prose, hit) or prose.word(hit.stop) in ".,")


def _use(sheet: Sheet, mention: Mention) -> _Use:
    row = sheet.row_words(sheet.cell_at(mention.first).row)
    is_a_rate = "=" in sheet.prose.words[sheet.cell_at(mention.first).words.start : row.stop]
    if is_a_rate or sheet.worded("conversion", range(row.start, mention.first)):
        return _Use(mention, 0.1, is_on_a_total=False, is_declared=False)
    cues = sheet.cues(row)
    is_priced = _is_priced(sheet.prose, mention.first, mention.stop)
    is_totalled, is_declared = bool(cues & {"total", "due"}), "currency" in cues
    weight = 1 + 2 * is_priced + 4 * is_totalled + 6 * is_declared
    printed = sheet.prose.printed(mention.first, mention.stop)
    if len(printed) == 1 and printed.isalpha():
        return _Use(mention, (weight - 1) // 2, is_on_a_total=False, is_declared=False)
    ends_in_figure = any(word[0].isdigit() for word in sheet.prose.words[row.stop - 2 : row.stop])
    return _Use(mention, weight, is_totalled and ends_in_figure, is_declared and "tax" not in cues)


def _resolved(sheet: Sheet, uses: list[_Use], votes: Counter[str]) -> list[_Use]:
    """With each shared sign, such as "$" or "kr", replaced by the currencies that it may mean here."""
    named = Counter(str(use.mention.value) for use in uses if use.weight >= 1)
    resolved = []
    for use in uses:
        sign = str(use.mention.value)
        codes = [sign]
        if sign == DOLLAR:
            codes = [_which_dollar(sheet, named, votes) or DOLLAR]
        elif sharing(sign):
            codes = meanings_of(sign, named, votes)
        resolved.append(use._replace(mention=use.mention._replace(readings=tuple(codes))))
    return resolved


def _which_dollar(sheet: Sheet, named: Counter[str], votes: Counter[str]) -> str | None:
    implied = (countries()[country]["currency"] for country, _ in votes.most_common())
    likely = (code for code in (*(code for code, _ in named.most_common()), *implied) if code in _WRITTEN_WITH_DOLLAR)
    return next(likely, sheet.prose.lexicon.dollar)
