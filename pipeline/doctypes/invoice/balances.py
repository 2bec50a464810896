"""What is left to pay: an invoice's own total, with any earlier balance, less any payments."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, product
from typing import NamedTuple

from pagemill.pipeline.doctypes.invoice.amount_features import looks_like_money
from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.figures import Figure

MOST_ENTRIES, MOST_TOGETHER = 6, 4
_TOTALLING = frozenset({"total", "sub", "gross"})
_OWING = frozenset({"due", "balance"})


class Entry(NamedTuple):
    """A payment, or a balance from before this invoice."""

    figure: Figure
    is_payment: bool

    @property
    def effects(self) -> tuple[Decimal, ...]:
        return (-self.figure.value,) if self.is_payment else (self.figure.signed, -self.figure.value)


class Balance(NamedTuple):
    """`entries` lead from `total` to `due`."""

    total: Figure
    entries: tuple[Entry, ...]
    due: Figure
    is_refund: bool


class Account:
    def __init__(self, found: Candidates) -> None:
        self._sheet = found.sheet
        money = [figure for figure in found.amounts if looks_like_money(figure) and figure not in found.converted]
        self._labels = {figure: found.label_of(figure) for figure in money if not found.grid.factors(figure)}
        self._cues = {figure: found.sheet.cues(label) for figure, label in self._labels.items()}
        self._grid = found.grid
        self.entries = list({(entry.figure.value, entry.is_payment): entry for entry in self._entries()}.values())
        self.balances = list(self._balances())

    def balance_after(self, total: Decimal) -> Balance | None:
        own = (balance for balance in self.balances if balance.total.value == total)
        return max(own, key=lambda one: (len(one.entries), "due" in self._cues[one.due]), default=None)

    def is_in_favour(self, figure: Figure) -> bool:
        """Whether its label, or the words after it, say that it is owed to the customer."""
        label = self._labels.get(figure, range(0))
        stretches = label, range(figure.stop, min(figure.cell.words.stop, figure.stop + 6))
        is_bracketed = self._sheet.prose.word(label.stop - 2) == "(" and self._sheet.prose.word(label.stop) == ")"
        is_marked = is_bracketed and bool(self._sheet.worded("credit_mark", label[-1:]))  # "Total (CR)"
        is_set_off = any(self._sheet.worded("set_off", words) for words in stretches)
        return is_marked or (not is_set_off and any(self._sheet.worded("in_favour", words) for words in stretches))

    def _entries(self) -> Iterator[Entry]:
        carried = {figure.value for figure, cues in self._cues.items() if "carried" in cues}
        for figure, cues in self._cues.items():
            is_called_payment = self._is_called_payment(self._labels[figure])
            if not figure.value or figure.value in carried or ("discount" in cues and not is_called_payment):
                continue
            if "paid" in cues or (is_called_payment and (figure.is_negative or "balance" not in cues)):
                yield Entry(figure, is_payment=True)
            elif "former" in cues:
                yield Entry(figure, is_payment=False)

    def _is_called_payment(self, label: range) -> bool:
        """ "Payment, 2 May" is one that was made, and "Payment due" is not."""
        payments = {hit.first for hit in self._sheet.worded("payment", label)}
        dues = {hit.first for hit in self._sheet.hits(label) if hit.meaning == "due"}
        return bool(payments) and dues <= payments

    def _balances(self) -> Iterator[Balance]:
        entered = {entry.figure for entry in self.entries}
        others = {figure: cues for figure, cues in self._cues.items() if figure not in entered}
        rows = {figure.cell.row for figure in entered}
        totals = [figure for figure in others if self._may_be_total(figure, rows)]
        by_value: dict[Decimal, list[Figure]] = {}
        for figure in others:
            by_value.setdefault(figure.value, []).append(figure)
        for entries, effect in self._effects():
            for total in totals[-12:]:
                left = total.value + effect
                for due in by_value.get(abs(left), ()):
                    if total.value and due is not total and self._may_be_due(due, total, entries):
                        yield Balance(total, entries, due, is_refund=left < 0)

    def _effects(self) -> Iterator[tuple[tuple[Entry, ...], Decimal]]:
        for count in range(1, MOST_TOGETHER + 1):
            for entries in combinations(self.entries[-MOST_ENTRIES:], count):
                sums = {sum(effects, Decimal(0)) for effects in product(*(entry.effects for entry in entries))}
                yield from ((entries, effect) for effect in sorted(sums) if effect)

    def _may_be_total(self, figure: Figure, entry_rows: set[int]) -> bool:
        row, cues = figure.cell.row, self._cues[figure]
        if cues & _TOTALLING or figure in self._grid.sums:
            return True
        is_beside_entries = bool(entry_rows & {row - 1, row + 1})
        return is_beside_entries and len(self._grid.figures_in(row)) == 1 and not cues & {"tax", "shipping", *_OWING}

    def _may_be_due(self, due: Figure, total: Figure, entries: tuple[Entry, ...]) -> bool:
        cues = self._cues[due]
        comes_last = all(due.first > figure.first for figure in (total, *(entry.figure for entry in entries)))
        if cues & _OWING or self.is_in_favour(due):
            return comes_last or not self._cues[total] & _OWING
        return comes_last and bool(cues & {"total", "amount"}) and not cues & {"net", "sub", "tax"}
