"""An invoice's lines and totals."""

from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple

from babel.numbers import format_currency, format_decimal

from pagemill.pipeline.doctypes.invoice.training.drawn.draft import Draft, table, transposed

Entry = tuple[str, Decimal]  # a label and its amount
_OPTIONAL_COLUMNS = {"position": 0.3, "article": 0.2, "unit": 0.2, "rebate": 0.12, "rate": 0.25}  # with their chances


class _Line(NamedTuple):
    quantity: int
    price: Decimal
    rebate: int  # percent
    rate: Decimal

    @property
    def amount(self) -> Decimal:
        return round(self.quantity * self.price * (100 - self.rebate) / 100, 2)


class Sums:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        styles = {"one rate": 56, "two rates": 16, "untaxed": 16, "zero": 5, "included": 7}
        self._taxing = draft.random.choices(list(styles), list(styles.values()))[0]
        self._rates = [Decimal(rate) for rate in draft.word("rates").split(",")]
        if self._taxing != "two rates":
            self._rates = [Decimal(0)] if self._taxing in ("untaxed", "zero") else self._rates[:1]
        self._columns = self._drawn_columns()
        self._lines = [self._drawn_line() for _ in range(draft.random.choice([1, 1, 2, 2, 3, 3, 4, 5, 7]))]
        if len(self._lines) > 1 and draft.chance(0.08):
            self._lines[-1] = self._lines[-1]._replace(price=Decimal(0))
        draft.line_totals = [str(line.amount) for line in self._lines]
        draft.fields["currency"] = draft.currency

    def html(self) -> str:
        return self._table_of_lines() + self._table_of_totals()

    def _drawn_columns(self) -> list[str]:
        draft = self._draft
        if draft.chance(0.12):
            return [*draft.maybe(0.3, "position"), "description", "amount"]
        middle = draft.random.choices(
            [
                "description quantity unit price",
                "description price quantity unit",
                "quantity unit description price",
            ],
            [6, 2, 2],
        )[0]
        columns = f"position article {middle} rebate {draft.random.choice(['rate amount', 'amount rate'])}".split()
        columns = [column for column in columns if draft.chance(_OPTIONAL_COLUMNS.get(column, 1))]
        if self._taxing in ("one rate", "two rates") and draft.chance(0.1):
            columns += [*draft.maybe(0.5, "tax"), "gross"]
        return columns

    def _drawn_line(self) -> _Line:
        random = self._draft.random
        return _Line(
            quantity=random.choice([1, 1, 1, 2, 3, random.randint(2, 40)]),
            price=Decimal(random.randrange(500, 60_000, random.choice([1, 50, 500]))) / 100,
            rebate=random.choice([0, 5, 10]) if "rebate" in self._columns else 0,
            rate=random.choice(self._rates),
        )

    def _plain(self, amount: Decimal) -> str:
        return format_decimal(amount, "#,##0.00", self._draft.locale)

    def _money(self, amount: Decimal) -> str:
        return format_currency(amount, self._draft.currency, locale=self._draft.locale)

    def _percent(self, rate: Decimal | int) -> str:
        return f"{format_decimal(rate, locale=self._draft.locale)}%"

    def _table_of_lines(self) -> str:
        draft = self._draft
        printed = self._money if draft.chance(0.5) else self._plain
        has_details = draft.chance(0.3)
        rows = [[f"<b>{draft.word('tax' if column == 'tax' else f'{column}_heading')}</b>" for column in self._columns]]
        for position, line in enumerate(self._lines, 1):
            tax = round(line.amount * line.rate / 100, 2)
            detail = f"<br>{draft.word('detail')}" if has_details and draft.chance(0.7) else ""
            cells = {
                "position": str(position),
                "article": draft.word("article"),
                "description": draft.word("item") + detail,
                "quantity": str(line.quantity),
                "unit": draft.word("unit"),
                "price": printed(line.price),
                "rebate": self._percent(line.rebate),
                "rate": self._percent(line.rate),
                "amount": printed(line.amount),
                "tax": printed(tax),
                "gross": printed(line.amount + tax),
            }
            rows.append([cells[column] for column in self._columns])
        return table(rows, "width:100%;margin:6mm 0 3mm")

    def _table_of_totals(self) -> str:
        draft = self._draft
        bases: dict[Decimal, Decimal] = defaultdict(Decimal)
        for line in self._lines:
            bases[line.rate] += line.amount
        entries = self._adjust(bases)
        taxes = {rate: round(base * rate / 100, 2) for rate, base in bases.items()}
        breakdown = ""
        if self._taxing in ("untaxed", "included"):
            total = sum(bases.values(), Decimal(0))
            entries += self._gross_entries(total)
        else:
            has_breakdown = draft.chance(0.2 * len(bases))
            breakdown = self._breakdown(bases, taxes) if has_breakdown else ""
            entries += self._net_entries(sum(bases.values(), Decimal(0)), taxes, is_by_rate=not has_breakdown)
            total = entries[-1][1]
        draft.fields["total"] = str(total)
        entries += self._balance(total)

        colon = draft.random.choice(["", "", ":"])
        if draft.chance(0.08) and len(entries) > 2:  # forms print their rows even where they are empty
            entries.insert(1, (draft.word(draft.random.choice(["discount", "shipping"])), Decimal(0)))
        rows = [[label + colon, self._money(amount)] for label, amount in entries]
        if len(rows) <= 4 and draft.chance(0.12):
            return breakdown + table(transposed(rows), "margin-left:auto")
        return breakdown + table(rows, draft.random.choice(["margin-left:auto;text-align:right"] * 3 + ["width:100%"]))

    def _adjust(self, bases: dict[Decimal, Decimal]) -> list[Entry]:
        """Add a discount or shipping to the first base."""
        draft = self._draft
        rate = next(iter(bases))
        entries = [(draft.word("line_sum"), sum(bases.values(), Decimal(0)))]
        offers = {
            "discount": -round(bases[rate] / 10, 2),
            "shipping": Decimal(draft.random.randrange(390, 4000, 10)) / 100,
        }
        for name, amount in offers.items():
            if draft.chance(0.1):
                bases[rate] += amount
                draft.fields[name] = str(abs(amount))
                entries.append((draft.word(name), amount if draft.chance(0.6) else abs(amount)))
        return entries if len(entries) > 1 else []

    def _gross_entries(self, total: Decimal) -> list[Entry]:
        draft = self._draft
        entries = [(draft.word("total"), total)]
        if self._taxing == "included":
            rate = self._rates[0]
            tax = round(total * rate / (100 + rate), 2)
            draft.fields.update(subtotal=str(total - tax), tax=str(tax))
            return [*entries, (f"{draft.word('included')} {draft.word('tax')} {self._percent(rate)}", tax)]
        is_adjusted = draft.fields["discount"] or draft.fields["shipping"]
        if is_adjusted or draft.chance(0.4):
            draft.fields["subtotal"] = str(total)
            return entries if is_adjusted else [(draft.word("net"), total), *entries]
        return entries

    def _net_entries(self, net: Decimal, taxes: dict[Decimal, Decimal], is_by_rate: bool) -> list[Entry]:
        draft = self._draft
        tax = sum(taxes.values(), Decimal(0))
        draft.fields.update(subtotal=str(net), tax=str(tax))
        is_adjusted = draft.fields["discount"] or draft.fields["shipping"]
        if not is_by_rate and draft.chance(0.3):  # the breakdown alone has the net and the tax
            return [(draft.word("total"), net + tax)]
        entries = [] if is_adjusted and draft.chance(0.5) else [(draft.word("net"), net)]
        if is_by_rate:
            pattern = draft.random.choice(["{tax} {rate}", "{tax} ({rate})", "{rate} {tax}", "{tax} {rate}", "{tax}"])
            name = draft.word("tax")
            entries += [(pattern.format(tax=name, rate=self._percent(rate)), amount) for rate, amount in taxes.items()]
        if not is_by_rate or (len(taxes) > 1 and draft.chance(0.3)):
            entries.append((draft.word("tax_total"), tax))
        return [*entries, (draft.word("total"), net + tax)]

    def _breakdown(self, bases: dict[Decimal, Decimal], taxes: dict[Decimal, Decimal]) -> str:
        draft = self._draft
        rows = [[draft.word(key) for key in ("rate_heading", "base_heading", "tax", "gross_heading")]]
        printed_rate = self._percent if draft.chance(0.7) else self._plain
        for rate, base in bases.items():
            rows.append([printed_rate(rate), *map(self._plain, (base, taxes[rate], base + taxes[rate]))])
        width = draft.random.choice([3, 4])
        return table([row[:width] for row in rows], "margin:3mm 0")

    def _balance(self, total: Decimal) -> list[Entry]:
        draft = self._draft
        if draft.is_credit or draft.chance(0.6):
            return []
        entry = round(total * draft.random.randint(20, 110) / 100, 0)
        paid = draft.word("paid")
        entries, left = draft.random.choice(
            [
                ([], total),
                ([(paid, Decimal(0))], total),
                ([(paid, draft.random.choice([entry, -entry]))], total - entry),
                ([(draft.word("earlier"), entry)], total + entry),
            ]
        )
        draft.fields["amount_due"] = str(abs(left))
        return [*entries, (draft.word("left"), left)]
