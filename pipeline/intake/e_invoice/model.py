"""What an e-invoice says, whatever its syntax. Amounts have the XML's signs, and a text that it lacks is empty."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from pagemill.pipeline.intake.e_invoice.type_codes import CREDIT_NOTES

Facts = Mapping[str, Sequence[str]]  # texts that are shown and give no field, by the keys of their labels
_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z\d]{10,30}")


class Address(NamedTuple):
    lines: Sequence[str]
    postcode: str
    city: str
    country: str  # ISO 3166


class Party(NamedTuple):
    name: str
    trading_name: str
    address: Address
    vat_id: str
    tax_number: str
    registration: str
    contact: Sequence[str]


class Adjustment(NamedTuple):
    """An allowance or a charge."""

    is_charge: bool
    amount: Decimal
    reason: str = ""
    is_shipping: bool = False

    @property
    def signed(self) -> Decimal:
        return self.amount if self.is_charge else -self.amount


class Line(NamedTuple):
    """`price` is that of `base_quantity` units. A line without a `total` is a remark, or a part of another."""

    number: str
    name: str
    details: Sequence[str]
    quantity: Decimal | None
    unit: str  # UN/ECE Recommendation 20
    price: Decimal | None
    base_quantity: Decimal
    adjustments: Sequence[Adjustment]
    rate: Decimal | None
    total: Decimal | None
    order_number: str = ""


class Tax(NamedTuple):
    rate: Decimal | None
    basis: Decimal | None
    amount: Decimal | None
    exemption: str


class Totals(NamedTuple):
    """What is `collected` for third parties is due on top of the gross amount."""

    lines: Decimal | None
    net: Decimal | None
    tax: Decimal | None
    gross: Decimal | None
    prepaid: Decimal | None
    rounding: Decimal | None
    due: Decimal | None
    accounting_tax: Decimal | None
    accounting_currency: str
    collected: Decimal | None = None


class DueDate(NamedTuple):
    day: date
    description: str = ""
    has_discount: bool = False


class Attachment(NamedTuple):
    """A supporting document: a file that is embedded, a `link` to one, or only a reference."""

    reference: str
    description: str
    file_name: str
    link: str
    is_embedded: bool


class EInvoice(NamedTuple):
    number: str
    type_code: str  # UNTDID 1001
    issued: date | None
    currency: str
    seller: Party
    buyer: Party
    other_parties: Mapping[str, Party]  # by the keys of their labels
    order_number: str
    preceding_invoices: Sequence[str]
    delivered: Sequence[date | str]
    period: Sequence[date | str]
    references: Facts
    notes: Sequence[str]
    lines: Sequence[Line]
    adjustments: Sequence[Adjustment]
    taxes: Sequence[Tax]
    totals: Totals
    terms: Sequence[str]
    due_dates: Sequence[DueDate]
    accounts: Sequence[str]
    payment_reference: str
    payment: Facts
    attachments: Sequence[Attachment]
    language: str = ""
    is_test: bool = False

    @property
    def is_negative(self) -> bool:
        return (self.totals.gross or 0) < 0

    @property
    def is_credit(self) -> bool:
        return self.type_code in CREDIT_NOTES or self.is_negative

    @property
    def ibans(self) -> dict[str, int]:
        """The accounts that look like one, whatever their check digits, each with its index."""
        codes = [re.sub(r"^IBAN|[\W_]", "", account.upper()) for account in self.accounts]
        return {code: index for index, code in enumerate(codes) if _IBAN.fullmatch(code)}


def as_totalled(listed: Sequence[Adjustment], allowed: Decimal | None, charged: Decimal | None) -> list[Adjustment]:
    """The XML gives allowances and charges twice: one by one, and as two totals.

    Older senders give only a total, or give its parts the other sign. Any other difference is left to the checks.
    """
    adjustments = []
    for is_charge, total in ((False, allowed), (True, charged)):
        parts = [part for part in listed if part.is_charge == is_charge]
        if total and not parts:
            parts = [Adjustment(is_charge, total)]
        elif total and sum(part.amount for part in parts) == -total:
            parts = [part._replace(amount=-part.amount) for part in parts]
        adjustments += parts
    return adjustments
