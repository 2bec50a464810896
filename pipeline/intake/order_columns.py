"""Which columns of a list of orders hold what, and the figures in them."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache

from pagemill.pipeline.text.figures import ParsedFigure, parse_figure
from pagemill.pipeline.text.languages import languages
from pagemill.pipeline.text.words import fold

DECIMALS = 6
_UNIT = re.compile(r"[(\[].*?[)\]]|\b(in |en )?(eur|usd|gbp|chf)\b|[€$£]")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[#%]")  # "PONumber" is two
_FIGURE = re.compile(r"(?P<before>[^\d#]*?)(?P<figure>\d(?:[\d.,' ]*\d)?)(?:[.,]-+)?(?P<after>[^\d]*)")
_COMPUTED = re.compile(r"-?\d{1,15}\.\d{4,}|-?\d(\.\d+)?[eE](-\d\d?|\+?[01]?\d)")  # as programs write results


@cache
def _wording(meaning: str) -> frozenset[str]:
    phrases = (phrase for language in languages().values() for phrase in language.order_columns.get(meaning, ()))
    return frozenset(map(fold, phrases))


def is_worded(meaning: str, text: str) -> bool:
    return fold(text).strip(" .:") in _wording(meaning)


def heading_key(heading: str) -> str:
    """Equal for "PO No.", "po_number" and "P.O. #", and for "N° de commande" and "Numéro commande"."""
    words = [fold(word) for word in _WORD.findall(re.sub("[º°]", " ", heading))]
    own = [word for word in words if word not in _wording("numbering") | _wording("filler")]
    is_numbering = any(word in _wording("numbering") for word in words)
    return "".join(own) + ("#" if is_numbering else "")


@cache
def heading_keys(meaning: str) -> tuple[str, ...]:
    """Best first: the first phrase of each language, then the second of each, and so on."""
    ranked = [
        (rank, heading_key(phrase))
        for language in languages().values()
        for rank, phrase in enumerate(language.order_columns.get(meaning, ()))
    ]
    return tuple(key for _, key in sorted(ranked))


def columns_of(headings: Iterable[str], meanings: Sequence[str]) -> dict[str, str]:
    """The heading for each meaning that has one. A unit beside it, as in "Net (EUR)", is passed over."""
    by_key: dict[str, str] = {}
    for heading in headings:
        by_key.setdefault(_known_key(heading, meanings), heading)
    columns = {}
    for meaning in meanings:
        if key := next((key for key in heading_keys(meaning) if key in by_key), None):
            columns[meaning] = by_key[key]
    return columns


def _known_key(heading: str, meanings: Sequence[str]) -> str:
    """Brackets are kept if the whole heading is a known one, as "Total (net)" is."""
    whole = heading_key(heading)
    if any(whole in heading_keys(meaning) for meaning in meanings):
        return whole
    return heading_key(_UNIT.sub(" ", fold(heading)))


def figure_in(cell: str) -> ParsedFigure | None:
    """Without its sign, its currency or its unit."""
    match = _FIGURE.fullmatch(cell)
    return parse_figure(match["figure"]) if match else None


def decimal_mark_of(cells: Iterable[str], is_workbook: bool) -> str | None:
    """The mark that the unambiguous figures show, if they agree. A workbook's own numbers have a point."""
    figures = filter(None, map(figure_in, cells))
    shown = {figure.shown_thousands_mark for figure in figures} - {None}
    if len(shown) == 1:
        return "," if shown == {"."} else "."
    return "." if is_workbook and not shown else None


def value_of(cell: str, decimal_mark: str | None) -> Decimal:
    """Raises ValueError with the reason."""
    if _COMPUTED.fullmatch(cell):
        return Decimal(f"{round(Decimal(cell), DECIMALS).normalize():f}")
    match = _FIGURE.fullmatch(cell)
    figure = figure_in(cell)
    if not (match and figure):
        raise ValueError(f"{cell!r} is no number")
    if figure.is_ambiguous and not decimal_mark:
        raise ValueError(f"{cell!r} can be read in two ways; write it like 1234.50, with no mark for thousands")
    is_negative = bool(re.search("[-−(]", match["before"])) or match["after"].strip().startswith("-")
    value = figure.value(decimal_mark)
    return -value if is_negative else value
