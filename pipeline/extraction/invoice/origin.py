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
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import Phrasebook

DOLLAR = "$"
_ZIP_CODE = re.compile(r"[a-z],? (?!DE |FR |ES |AT |CH )[A-Z]{2},? \d{5}(?:-\d{4})?(?![ -]?\w)")
_VAT_PREFIX = re.compile(r"\b([A-Z]{2}) ?[A-Z]?\d[\d ]{7,}")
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
    votes.update({"US": len(_ZIP_CODE.findall(text))})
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
    for hit in prose.lexicon.currencies.longest(prose.words):
        word = prose.words[hit.first]
        leads_figure = (
            prose.is_capitalised(hit.first) and prose.word(hit.stop + (prose.word(hit.stop) == "."))[:1].isdigit()
        )
        # "Q", "L" and "Bs" are currencies only in their own language, and only before a figure.
        is_letter = len(word) < 3 and word.isalpha() and hit.stop - hit.first == 1 and word not in ("dm", "rs")
        is_word = (
            word.isalpha()
            and word.upper() == hit.meaning
            and not prose.printed(hit.first, hit.stop).isupper()
            and word != "eur"
        )
        if (
            sheet.is_one_cell(hit.first, hit.stop)
            and not is_word
            and (not is_letter or (leads_figure and sheet.languages == ("es",)))
        ):
            found[hit.first] = Mention(hit.first, hit.stop, (hit.meaning,))
    for index, word in enumerate(prose.words):
        if len(word) == 3 and index not in found and (code := prose.printed(index, index + 1)) in _all_codes():
            is_priced = any(re.search(r"\d[.,]\d{2,3}$", prose.word(index + side)) for side in (-1, 1))
            if (is_priced and code in _codes()) or "currency" in sheet.cues(range(index - 4, index)):
                found[index] = Mention(index, index + 1, (code,))
    return list(found.values())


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
