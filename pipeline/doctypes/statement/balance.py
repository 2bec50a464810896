"""A statement's closing balance, and whether its rows come to that."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from pagemill.pipeline.doctypes.forms.account import Entry, has_running_balance
from pagemill.pipeline.doctypes.forms.paper import Paper
from pagemill.pipeline.doctypes.forms.sums_owed import (
    ADDS_UP,
    GUESSED,
    best_labelled,
    outside_rows,
    said_of,
    sums_on,
)
from pagemill.pipeline.extraction.source import not_found
from pagemill.pipeline.types.record import Field


class Balance(NamedTuple):
    field: Field
    adds_up: bool


def closing_balance(paper: Paper, entries: Sequence[Entry]) -> Balance:
    """Negative when it is in the customer's favour."""
    sums = sums_on(paper, entries)
    last = entries[-1].balance if has_running_balance(entries) else None
    figures = [one.figure for one in sorted(sums, key=lambda one: not one.is_called_owed)]
    if last and not any(one.is_called_owed for one in sums):
        figures.append(last)
    if entries:
        result = _sum_of_rows(paper, entries)
        for figure in figures:
            if figure.value == abs(result):
                return Balance(paper.money_field(figure, result, ADDS_UP), adds_up=True)

    if last and (same := next((figure for figure in figures if figure.value == last.value), None)):
        return Balance(paper.money_field(same, last.signed, GUESSED if same is last else ADDS_UP), adds_up=False)
    if not sums:
        return Balance(not_found(GUESSED), adds_up=False)
    figure, confidence = best_labelled(sums)
    return Balance(paper.money_field(figure, figure.signed, confidence), adds_up=False)


def _sum_of_rows(paper: Paper, entries: Sequence[Entry]) -> Decimal:
    """What the rows come to: those of a ledger by their amounts, and open items by what is left of each."""
    if not has_running_balance(entries) and any(entry.balance for entry in entries if entry.kind != "opening"):
        return sum((entry.signed(entry.balance) for entry in entries), Decimal(0))
    first, *rest = entries
    # A later page may bring the balance forward again.
    moves = sum((entry.signed(entry.amount) for entry in rest if entry.kind != "opening"), Decimal(0))
    moves += first.signed(first.amount or first.balance)
    if first.kind == "opening":
        return moves
    openings = [figure for figure in outside_rows(paper, entries) if "opening" in said_of(paper, figure)]
    return moves + openings[0].signed if openings else moves
