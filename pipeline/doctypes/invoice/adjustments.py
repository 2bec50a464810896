"""Discounts, charges and withholdings: the labelled figures that lead from one sum to the next."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import combinations, product
from typing import NamedTuple

from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.figures import Figure

LAST_AMOUNTS = 150  # on the invoice, among which its sums stand
MOST_CONSIDERED = 8
MOST_TOGETHER = 3
_ADJUSTING_CUES = frozenset({"discount", "shipping", "charge", "withheld", "delivery"})


class Adjustment(NamedTuple):
    sign: int
    figure: Figure
    cues: set[str]  # of its label

    @property
    def is_shipping(self) -> bool:
        return bool(self.cues & {"shipping", "delivery"})


Adjustments = tuple[Adjustment, ...]


def sum_of(adjustments: Iterable[Adjustment]) -> Decimal:
    return sum((adjustment.sign * adjustment.figure.value for adjustment in adjustments), Decimal(0))


def adjustments_by_sum(candidates: Candidates) -> dict[Decimal, Adjustments]:
    """What a few labelled discounts and charges can come to. Of several ways to one sum, the shortest is kept."""
    readings_by_value: dict[Decimal, list[Adjustment]] = {}
    for figure in candidates.amounts[-LAST_AMOUNTS:]:
        if readings := _readings(candidates, figure):
            readings_by_value[figure.value] = readings
    considered = list(readings_by_value.values())[-MOST_CONSIDERED:]

    by_sum: dict[Decimal, Adjustments] = {}
    for count in range(MOST_TOGETHER, 0, -1):
        for together in combinations(considered, count):
            for adjustments in product(*together):
                by_sum[sum_of(adjustments)] = adjustments
    return by_sum


def _readings(candidates: Candidates, figure: Figure) -> list[Adjustment]:
    """A discount is always taken off. A charge may be added or refunded."""
    sheet = candidates.sheet
    cues = sheet.cues(candidates.labels.beside_or_over(figure.mention)) & _ADJUSTING_CUES
    if not cues and figure.is_negative:  # "Discount, 10% of 147.30: -14.73"
        cues = sheet.row_cues(figure.cell.row) & {"discount"}
    if not cues and figure.is_negative and _is_a_voucher(candidates, figure):
        cues = {"discount"}
    if not cues & {"withheld"} and _is_a_base(candidates, figure):
        return []
    if not (figure.value and cues):
        return []
    signs = [-1] if cues & {"discount", "withheld"} else [1, -1]
    return [Adjustment(sign, figure, cues) for sign in signs]


def _is_a_voucher(candidates: Candidates, figure: Figure) -> bool:
    """Under any name, such as "SPRING10", what is taken off right after the sum of the lines."""
    row = figure.cell.row
    follows_the_sum = any(other in candidates.grid.sums for other in candidates.grid.amounts_in(row - 1))
    is_unknown = not candidates.sheet.row_cues(row) & {"paid", "tax", "total", "due", "balance", "former"}
    return follows_the_sum and is_unknown and not candidates.grid.factors(figure)


def _is_a_base(candidates: Candidates, figure: Figure) -> bool:
    """As the first amount of "Discount, 10% of 147.30: 14.73"."""
    row = candidates.grid.figures_in(figure.cell.row)
    later = [other for other in row if other.first > figure.first and other.has_cents and not other.is_percent]
    label = candidates.labels.beside(figure.mention).words
    return bool(label and later) and candidates.labels.beside(later[0].mention).words == label
