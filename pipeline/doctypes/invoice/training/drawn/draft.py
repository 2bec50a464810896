"""An invoice that is being drawn: its dice, its wording, and the labels of what has been written so far."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from functools import cache
from random import Random
from typing import Any

from babel.dates import format_date

from pagemill.models.fields.ranker import WEIGHTS

WORDING = WEIGHTS.with_name("training") / "invoices" / "wording"
_OFTEN_ABSENT = (
    "vendor_tax_id buyer_tax_id due_date po_number payment_reference discount shipping subtotal tax amount_due"
)


@cache
def _wording(variant: str) -> dict[str, list[str]]:
    """A variant such as "en-US" overrules its language's file, and that the common one."""
    choices = {}
    for name in ("common", variant.partition("-")[0], variant):
        for key, text in tomllib.loads((WORDING / f"{name}.toml").read_text(encoding="utf-8")).items():
            choices[key] = [choice.strip() for choice in text.split("|")]
    return choices


class Draft:
    def __init__(self, variant: str, seed: str) -> None:
        self.random = Random(seed)
        self.language = variant.partition("-")[0]
        self._wording = _wording(variant)
        self.day = date(2012, 1, 1) + timedelta(self.random.randrange(5400))
        self.locale = self.word("locale")
        self.currency = self.word("currency")
        self.is_credit = self.chance(0.07)
        self._date_pattern = self.word("date_pattern")

        self.fields: dict[str, Any] = dict.fromkeys(_OFTEN_ABSENT.split())
        self.fields["document_type"] = "credit_note" if self.is_credit else "invoice"
        self.fields["invoice_date"] = self.day.isoformat()
        self.line_totals: list[str] = []
        self.derived: list[str] = []  # the fields whose value is not printed

    def word(self, key: str, **facts: object) -> str:
        """One of a key's choices, with the keys that it names drawn in turn unless `facts` has them."""
        facts.setdefault("year", self.day.year)

        def filled(match: re.Match[str]) -> str:
            return str(facts[match[1]]) if match[1] in facts else self.word(match[1], **facts)

        text = re.sub(r"\{(\w+)\}", filled, self.random.choice(self._wording[key]))
        return re.sub("~", lambda _: str(self.random.randrange(10)), text)

    def chance(self, chance: float) -> bool:
        return self.random.random() < chance

    def maybe(self, chance: float, *lines: str) -> list[str]:
        return list(lines) if self.chance(chance) else []

    def printed_day(self, days_later: int = 0) -> str:
        return format_date(self.day + timedelta(days_later), self._date_pattern, self.locale)


def table(rows: Iterable[Sequence[str]], style: str = "") -> str:
    body = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    return f'<table style="{style}">{body}</table>'


def across(*blocks: str) -> str:
    cells = "".join(f"<div>{block}</div>" for block in blocks)
    return f"<div class=across>{cells}</div>"


def stacked(lines: Iterable[str]) -> str:
    return "<br>".join(lines)


def transposed(rows: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    return list(zip(*rows, strict=True))
