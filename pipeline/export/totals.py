"""What some records come to. Kinds are never added together, so a quote or a reminder adds nothing to the invoices."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.store.register import LeftOut, Sum, Tally
from pagemill.pipeline.text.amounts import decimal_of, money
from pagemill.pipeline.types.record import Frozen


class Total(Frozen):
    """`amount` is the sum of `accepted` and `in_review`."""

    kind: str
    is_payable: bool
    currency: str | None
    records: int
    amount: Decimal
    accepted: Decimal
    in_review: Decimal


class Totals(Frozen):
    """`left_out` counts the records that are in no sum, by the reason."""

    sums: list[Total]
    left_out: dict[LeftOut, int]


def totals_of(tally: Tally, schemas: Sequence[Schema]) -> Totals:
    payable = {schema.name for schema in schemas if schema.type.is_payable}
    grouped = defaultdict(list)
    for one in tally.sums:
        grouped[one.kind, one.currency].append(one)
    totals = [
        Total(
            kind=kind,
            is_payable=kind in payable,
            currency=currency,
            records=sum(one.records for one in sums),
            amount=_sum(sums, currency),
            accepted=_sum([one for one in sums if one.status == "accepted"], currency),
            in_review=_sum([one for one in sums if one.status != "accepted"], currency),
        )
        for (kind, currency), sums in grouped.items()
    ]
    totals.sort(key=lambda total: (not total.is_payable, total.kind, total.currency or "~"))
    return Totals(sums=totals, left_out=tally.left_out)


def _sum(sums: Sequence[Sum], currency: str | None) -> Decimal:
    """With the currency's own decimals."""
    total = sum((one.amount for one in sums), Decimal(0))
    return decimal_of(money(total, currency))
