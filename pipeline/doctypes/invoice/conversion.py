"""Amounts that only repeat others in a second currency, as tax law often asks for."""

from collections.abc import Sequence
from decimal import Decimal

from pagemill.pipeline.doctypes.invoice.currency import Currency
from pagemill.pipeline.doctypes.invoice.features import Labels
from pagemill.pipeline.doctypes.invoice.figures import Figure

LAST_FIGURES = 40  # that are compared with each other
TOLERANCE = Decimal("0.02")


def converted_among(amounts: Sequence[Figure], currency: Currency, labels: Labels) -> set[Figure]:
    """Those that are marked with another currency, or are an earlier amount at a printed rate."""
    if not currency.foreign:
        return set()
    converted, unmarked = set(), []
    for figure in amounts:
        word = _currency_word(figure, currency, labels)
        if word in currency.foreign:
            converted.add(figure)
        elif word is None:
            unmarked.append(figure)
    rates = {figure.value for figure in amounts if figure.decimals > 1 and _is_a_rate(figure, currency)} - {0, 1}
    for figure in unmarked[-LAST_FIGURES:]:
        earlier = {other.value for other in amounts[-LAST_FIGURES:] if other.first < figure.first and other.has_cents}
        copies = (copy for value in earlier - rates for rate in rates for copy in (value * rate, value / rate))
        if figure.value > 1 and any(abs(copy - figure.value) <= TOLERANCE for copy in copies):
            converted.add(figure)
    return converted


def _is_a_rate(figure: Figure, currency: Currency) -> bool:
    return figure.decimals > 2 or len(currency.signs.intersection(figure.cell.words)) > 1


def _currency_word(figure: Figure, currency: Currency, labels: Labels) -> int | None:
    """The one beside it, or else in its label, or else in its column's heading."""
    if figure.currency_word is not None and figure.currency_word in figure.cell.words:
        return figure.currency_word
    label, passed = labels.beside(figure.mention)
    if label and not passed and (named := currency.signs.intersection(range(label.start, figure.first))):
        return max(named)
    return None
