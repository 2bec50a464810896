"""What is left to pay: an invoice's own total, with any earlier balance, less any payments."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, product
from typing import NamedTuple

from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.invoice.grid import looks_like_money

MOST_ENTRIES = 6
MOST_TOGETHER = 4
MOST_TOTALS = 12
FOLLOWING_WORDS = 6  # after a figure, that may say whom it is owed to
_TOTAL_CUES = frozenset({"total", "sub", "gross"})
_OWING_CUES = frozenset({"due", "balance"})


class Entry(NamedTuple):
    """A payment, or a balance from before this invoice."""

    figure: Figure
    is_payment: bool

    @property
    def effects(self) -> tuple[Decimal, ...]:
        """What it may add to the total. An earlier balance may be a credit, though it has no minus."""
        if self.is_payment:
            return (-self.figure.value,)
        return self.figure.signed, -self.figure.value


class Balance(NamedTuple):
    """`entries` lead from `total` to `due`."""

    total: Figure
    entries: tuple[Entry, ...]
    due: Figure
    is_refund: bool


class Account:
    def __init__(self, candidates: Candidates) -> None:
        self._sheet = candidates.sheet
        self._grid = candidates.grid
        self._labels = {
            figure: candidates.label_of(figure)
            for figure in candidates.amounts
            if looks_like_money(figure) and figure not in candidates.converted and not self._grid.factors(figure)
        }
        self._cues = {figure: self._sheet.cues(label) for figure, label in self._labels.items()}
        distinct = {(entry.figure.value, entry.is_payment): entry for entry in self._entries()}
        self.entries = list(distinct.values())
        self.balances = list(self._balances())

    def balance_after(self, total: Decimal) -> Balance | None:
        """The one that accounts for the most entries."""
        own = (balance for balance in self.balances if balance.total.value == total)
        return max(own, key=lambda balance: (len(balance.entries), "due" in self._cues[balance.due]), default=None)

    def is_in_favour(self, figure: Figure) -> bool:
        """Whether its label, or the words after it, say that it is owed to the customer."""
        sheet = self._sheet
        label = self._labels.get(figure, range(0))
        ends_in_brackets = sheet.prose.word(label.stop - 2) == "(" and sheet.prose.word(label.stop) == ")"
        if ends_in_brackets and sheet.worded("credit_mark", label[-1:]):  # "Total (CR)"
            return True
        following = range(figure.stop, figure.cell.words.stop)[:FOLLOWING_WORDS]

        def says(meaning: str) -> bool:
            return bool(sheet.worded(meaning, label) or sheet.worded(meaning, following))

        return says("in_favour") and not says("set_off")

    def _entries(self) -> Iterator[Entry]:
        carried = {figure.value for figure, cues in self._cues.items() if "carried" in cues}
        for figure, cues in self._cues.items():
            is_called_payment = self._is_called_payment(self._labels[figure])
            if not figure.value or figure.value in carried or ("discount" in cues and not is_called_payment):
                continue
            if self._sheet.worded("early_payment", self._sheet.row_words(figure.cell.row)) and "paid" not in cues:
                continue  # an offer, and no payment
            if "paid" in cues or (is_called_payment and (figure.is_negative or "balance" not in cues)):
                yield Entry(figure, is_payment=True)
            elif "former" in cues:
                yield Entry(figure, is_payment=False)

    def _is_called_payment(self, label: range) -> bool:
        """The label "Payment, 2 May" is of one that was made, and "Payment due" is not."""
        payments = {hit.first for hit in self._sheet.worded("payment", label)}
        dues = {hit.first for hit in self._sheet.hits(label) if hit.meaning == "due"}
        return bool(payments) and dues <= payments

    def _balances(self) -> Iterator[Balance]:
        entered = {entry.figure for entry in self.entries}
        entry_rows = {figure.cell.row for figure in entered}
        others = [figure for figure in self._labels if figure not in entered]
        totals = [figure for figure in others if self._may_be_total(figure, entry_rows)][-MOST_TOTALS:]
        by_value = defaultdict(list)
        for figure in others:
            by_value[figure.value].append(figure)
        for entries, effect in self._combined_effects():
            for total in totals:
                left = total.value + effect
                for due in by_value.get(abs(left), ()):
                    if total.value and due is not total and self._may_be_due(due, total, entries):
                        yield Balance(total, entries, due, is_refund=left < 0)

    def _combined_effects(self) -> Iterator[tuple[tuple[Entry, ...], Decimal]]:
        """Each few entries, with each amount that they may add to the total."""
        for count in range(1, MOST_TOGETHER + 1):
            for entries in combinations(self.entries[-MOST_ENTRIES:], count):
                choices = product(*(entry.effects for entry in entries))
                sums = {sum(effects, Decimal(0)) for effects in choices}
                for effect in sorted(sums - {Decimal(0)}):
                    yield entries, effect

    def _may_be_total(self, figure: Figure, entry_rows: set[int]) -> bool:
        row, cues = figure.cell.row, self._cues[figure]
        if cues & _TOTAL_CUES or figure in self._grid.sums:
            return True
        is_beside_entries = bool(entry_rows & {row - 1, row + 1})
        return (
            is_beside_entries and len(self._grid.figures_in(row)) == 1 and not cues & {"tax", "shipping", *_OWING_CUES}
        )

    def _may_be_due(self, due: Figure, total: Figure, entries: tuple[Entry, ...]) -> bool:
        cues = self._cues[due]
        comes_last = all(due.first > figure.first for figure in (total, *(entry.figure for entry in entries)))
        if cues & _OWING_CUES or self.is_in_favour(due):
            return comes_last or not self._cues[total] & _OWING_CUES
        return comes_last and bool(cues & {"total", "amount"}) and not cues & {"net", "sub", "tax"}
