"""Where an invoice comes from, which settles its currency and the order of day and month."""

import re
from collections import Counter
from functools import cache
from typing import Any, NamedTuple

from babel import Locale
from babel.numbers import get_territory_currencies, list_currencies

from pagemill.pipeline.extraction.invoice.sheet import Sheet
from pagemill.pipeline.extraction.source import ambiguous, not_found
from pagemill.pipeline.languages import common, languages, phrases
from pagemill.pipeline.record import Field
from pagemill.pipeline.text.lexicon import lexicon_for
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit, Phrasebook

DOLLAR = "$"
_ZIP_CODE = re.compile(r"[a-z],? (?!DE |FR |ES |AT |CH )[A-Z]{2},? \d{5}(?:-\d{4})?(?![ -]?\w)")
_CANADIAN_POSTCODE = re.compile(r"\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b")
_VAT_PREFIX = re.compile(r"\b([A-Z]{2}) ?[A-Z]?\d[\d ]{7,}")
_LETTER_SIGN = re.compile(r"[A-Za-z]{1,2}(?:/\.?)?")
_FIGURE, _SUM = re.compile(r"\.?\s?\d"), re.compile(r"\s?\d[\d ,]*[.,]\d\d\b(?![./-]\d)")
_WRITTEN_WITH_DOLLAR = frozenset("USD CAD AUD NZD SGD HKD MXN ARS COP CLP UYU DOP".split())


class Origin(NamedTuple):
    country: str | None
    currency: Field
    month_first: bool | None
    signs: frozenset[int]  # the words that name a currency


def countries() -> dict[str, Any]:
    return common("countries")


@cache
def _country_signs() -> Phrasebook:
    names = [(Locale(language).territories[code], code) for language in languages() for code in countries()]
    return Phrasebook(
        names + [(sign, code) for code, facts in countries().items() for sign in phrases(facts.get("signs", ""))]
    )


_all_codes = cache(list_currencies)


@cache
def _codes() -> frozenset[str]:
    """Of the currencies that are in use today."""
    in_use = (get_territory_currencies(str(code)) for code in Locale("en").territories)
    return frozenset(code for codes in in_use for code in codes) - {"ALL", "TOP", "CUP", "GEL"}  # also words


def origin_of(sheet: Sheet) -> Origin:
    text = sheet.prose.text
    votes = Counter(hit.meaning for hit in _country_signs().longest(sheet.prose.words))
    votes.update({"US": len(_ZIP_CODE.findall(text)), "CA": len(_CANADIAN_POSTCODE.findall(text))})
    votes.update(code for code in _VAT_PREFIX.findall(text) if code in countries())
    country = next((code for code, _ in (+votes).most_common(1)), None)
    named = _currency_mentions(sheet)
    currency = _currency(sheet, named, +votes)
    signs = frozenset(index for mention in named for index in range(mention.first, mention.stop))
    return Origin(country, currency, _month_first(sheet, country, currency.value), signs)


def _month_first(sheet: Sheet, country: str | None, currency: object) -> bool | None:
    if sheet.languages != ("en",) or currency not in ("USD", "CAD", None):
        return False
    if country in ("US", None):
        return True if country or currency == "USD" else None
    return None if country == "CA" or currency == "USD" else False


def _currency_mentions(sheet: Sheet) -> list[Mention]:
    prose, found = sheet.prose, {}
    own = {hit[:2]: hit for hit in lexicon_for(sheet.languages[:1]).currencies.longest(prose.words)}
    for hit in prose.lexicon.currencies.longest(prose.words):
        if sheet.is_one_cell(hit.first, hit.stop) and _is_meant_as_currency(prose, hit, hit[:2] in own):
            found[hit.first] = Mention(hit.first, hit.stop, (own.get(hit[:2], hit).meaning,))
    for index, word in enumerate(prose.words):
        if len(word) == 3 and index not in found and (code := prose.printed(index, index + 1)) in _all_codes():
            is_priced = any(re.search(r"\d[.,]\d{2,3}$", prose.word(index + side)) for side in (-1, 1))
            if (is_priced and code in _codes()) or "currency" in sheet.cues(range(index - 4, index)):
                found[index] = Mention(index, index + 1, (code,))
    return list(found.values())


def _is_meant_as_currency(prose: Prose, hit: Hit, is_of_its_language: bool) -> bool:
    word, printed = prose.words[hit.first], prose.printed(hit.first, hit.stop)
    # "R", "Bs" and "S/" are currencies only in their own language, and only before a sum. "S/Pedido" is none.
    if _LETTER_SIGN.fullmatch(printed) and word not in ("dm", "rs"):
        leads_sum = (_SUM if word == "r" else _FIGURE).match(prose.text, prose.offsets(hit.first, hit.stop)[1])
        ends_heading = "/" in printed and not prose.word(hit.stop).isalpha()
        return is_of_its_language and printed[0].isupper() and bool(leads_sum or ends_heading)
    is_ordinary_word = word.isalpha() and word.upper() == hit.meaning and not printed.isupper()
    return word == "eur" or not is_ordinary_word


def _currency(sheet: Sheet, named: list[Mention], votes: Counter[str]) -> Field:
    prose, weights, best = sheet.prose, Counter[str](), dict[str, tuple[int, Mention]]()
    for mention in named:
        code, cues = str(mention.value), sheet.cues(sheet.row_words(sheet.cell_at(mention.first).row))
        is_priced = (
            prose.word(mention.first - 1)[:1].isdigit()
            or prose.word(mention.stop + (prose.word(mention.stop) == "."))[:1].isdigit()
        )
        weight = 1 + 2 * is_priced + 4 * bool(cues & {"total", "due"}) + 6 * ("currency" in cues)
        if len(printed := prose.printed(mention.first, mention.stop)) < 3 and printed.isalpha() and code != "INR":
            weight = (weight - 1) // 2
        weights[code] += weight
        best[code] = max(best.get(code, (0, mention)), (weight, mention), key=lambda pair: pair[0])
    if dollars := weights.pop(DOLLAR, 0):
        meant = _which_dollar(sheet, weights, votes)
        if meant is None and dollars >= max(weights.values(), default=0):
            reason = "The invoice does not show which dollar or peso it means."
            return ambiguous([], reason, sheet.quoted(best[DOLLAR][1]))
        if meant:
            weights[meant] += dollars
            best.setdefault(meant, best[DOLLAR])
    if not +weights:
        return not_found()
    code, weight = weights.most_common(1)[0]
    share = weight / weights.total()
    return sheet.field(best[code][1]._replace(readings=(code,)), round(min(0.995, 0.55 + share / 2), 3))


def _which_dollar(sheet: Sheet, named: Counter[str], votes: Counter[str]) -> str | None:
    implied = (countries()[country]["currency"] for country, _ in votes.most_common())
    likely = (code for code in (*(code for code, _ in named.most_common()), *implied) if code in _WRITTEN_WITH_DOLLAR)
    return next(likely, sheet.prose.lexicon.dollar)
