"""When two amounts agree, though each may have been rounded."""

from decimal import Decimal
from typing import NamedTuple

from pagemill.pipeline.text.currencies import decimals_of


class Rounding(NamedTuple):
    """How far amounts may be off. `unit` is the currency's smallest."""

    unit: Decimal

    @classmethod
    def of(cls, currency: str | None) -> "Rounding":
        return cls(Decimal(1).scaleb(-decimals_of(currency)))

    def is_close(self, one: Decimal, other: Decimal, roundings: int = 1) -> bool:
        return abs(one - other) <= roundings * self.unit

    def is_product(self, quantity: Decimal, price: Decimal, amount: Decimal) -> bool:
        """The printed price may itself be rounded."""
        error = abs(quantity * price - amount)
        return 50 * error <= abs(amount) and error <= self.unit * (Decimal("1.1") + abs(quantity) / 2)
