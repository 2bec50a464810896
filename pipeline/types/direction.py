"""Which way a document's money goes."""

from typing import Literal

# A `refund` is an invoice whose balance is owed to the buyer.
Direction = Literal["bill", "refund", "credit", "not_payable", "unsettled"]
SIGNS: dict[str | None, int] = {"bill": 1, "refund": 1, "credit": -1}


def signed_amount(amount: float | None, direction: str | None) -> float | None:
    """None where the direction gives it no sign."""
    if amount is None or direction is None:
        return amount
    return amount * SIGNS[direction] if direction in SIGNS else None
